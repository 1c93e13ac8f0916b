"""Many steps of a run as one table.

- trajectory.py: plays new steps, and returns them as NumPy columns.
- step_log.py: replays steps, and writes them as CSV. step_rows.py makes the text of its rows.
- recorded_methods.py: calls a world's or a learner's Python methods on recorded steps.
"""
