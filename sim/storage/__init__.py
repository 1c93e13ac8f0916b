"""Saved runs, in the format that docs/reference/saved-runs.md gives. Read saved_runs.py first."""
