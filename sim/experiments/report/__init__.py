"""A report shows what an experiment found. Read `contents.py` first."""
