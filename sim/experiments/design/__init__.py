"""The design of an experiment says which runs it consists of. Read `conditions.py` first."""
