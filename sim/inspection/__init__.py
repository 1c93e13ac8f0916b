"""Reads a run, and says what happened in it and why.

- present/ reads the present step. Start with present/explanation.py.
- questions/ has one file for each question that a user can ask, such as "was it right?".
- replays/ has the tools with which those questions replay the past, or try other futures.
- logs/ writes many steps as a table.
- wording.py writes the numbers and tables of all of these.
"""
