"""The rules for NumPy arrays. Read basics.py first, as the other files are built on it."""
