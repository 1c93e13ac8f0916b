"""Saved runs, in the format that docs/saved-runs.md gives. Read saved_runs.py first."""
