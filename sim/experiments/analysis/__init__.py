"""The analysis turns trained runs into numbers. Read `measures.py` first.

- `measures.py` defines every measure. A new measure is one more entry in `_definitions`.
- `records.py` defines what is kept of each run.
- `results.py` holds all the records of an experiment, and `statistics.py` estimates their means.
- `games.py` finds the equilibria of a tournament.
- `notices.py` warns of results that should not be trusted.
"""
