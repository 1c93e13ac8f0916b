"""A run's past and its other futures. A run is a first state and a log of edits.

Read the files in this order:

- playhead.py: a simulation that applies the edits of a log as it steps.
- snapshots.py: copies of earlier states. To go back, we copy a snapshot and replay from it.
- timeline.py: one run, which can step, seek, be edited and undo its edits.
- branches.py: the futures that a timeline keeps after an edit in its past.
- comparison.py: up to four timelines that move together.

breakpoints.py says where to stop, and set_ups.py turns other learners and settings into a branch.
"""
