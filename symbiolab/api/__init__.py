"""The Python API. symbiolab/__init__.py lists its public names. Read run.py first.

`Run` is made of run.py, editing.py and questions.py, on run_base.py. experiments.py has `sweep`,
`tournament` and `evaluate`, and results.py has what they return. arguments.py turns a caller's
arguments into a scenario, and the other files serve one of those.
"""
