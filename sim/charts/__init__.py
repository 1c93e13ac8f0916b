"""A chart is plain data that the window and figures both draw. Read description.py first."""
