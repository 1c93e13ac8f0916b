"""Classes whose fields are plain bytes, and whose methods run both in Python and compiled."""
