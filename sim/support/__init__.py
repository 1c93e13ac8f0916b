"""What every other part needs: errors, files and settings."""
