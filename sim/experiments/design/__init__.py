"""The design of an experiment says which runs it consists of. Read `conditions.py` first.

- `conditions.py` defines an experiment as conditions, each a scenario with a range of seeds.
- `factors.py` checks the things that a user sets or varies, and applies them to a scenario.
- `schedules.py` does the same for changes that are made in the middle of a run.
- `labels.py` names the conditions of a sweep.
"""
