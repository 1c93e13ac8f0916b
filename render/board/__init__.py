"""The board: terrain, overlays and agents."""
