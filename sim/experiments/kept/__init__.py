"""Finished runs are kept in the user's cache folder, so none is trained twice. Read runs.py."""
