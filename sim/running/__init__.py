"""A simulation under way, and the edits that change it."""
