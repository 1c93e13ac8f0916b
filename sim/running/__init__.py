"""A simulation in progress, and the edits that change it. Read simulation.py first."""
