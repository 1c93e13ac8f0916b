"""The window suggests what to try next (guide.py), and warns of a run that is going wrong."""
