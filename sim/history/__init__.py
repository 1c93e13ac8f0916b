"""A run's past and its other futures. A run is a first state and a log of edits.

Read playhead.py, snapshots.py, timeline.py, branches.py and comparison.py, in that order.
"""
