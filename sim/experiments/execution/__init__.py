"""This package carries an experiment out. Read `runner.py` first.

- `plan.py` says what each kind of experiment must provide.
- `runner.py` finds the runs that are missing, has them trained, and stores and reports them.
- `workload.py` cuts the runs into batches, and `timing.py` estimates how long they take.
- `workers.py` sends batches to threads, to processes or to the Dask cluster of `cluster.py`.
- `runs.py` trains one run.
- `replays.py` checks that stored runs are still valid.
"""
