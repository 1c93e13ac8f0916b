"""Saved runs, in the format that docs/saved-runs.md gives. Read saving.py, then opening.py."""
