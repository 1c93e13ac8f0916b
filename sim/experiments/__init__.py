"""An experiment trains many seeds, and reports what they show.

Each part imports only the parts below it. To follow a whole command, read `execution/runner.py`.

- `kinds/` has the experiments that users ask for: train, sweep, tournament, dilemma and others.
- `execution/` trains the runs that are missing, on threads, on processes or on a cluster.
- `report/` turns results into tables, figures and files.
- `store.py` is a results folder, and `samples.py` trains the seeds that the window shows.
- `kept/` keeps finished runs in the user's cache folder.
- `analysis/` measures each run, and estimates means and differences over seeds.
- `design/` says which runs an experiment consists of.
"""
