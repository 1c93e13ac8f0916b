"""This is the Python API. symbiolab/__init__.py lists its public names. Read run.py first."""
