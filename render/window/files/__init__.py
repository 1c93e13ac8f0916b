"""The files that the window writes: on request in exporter.py, and by itself in recovery.py."""
