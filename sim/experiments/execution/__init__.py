"""This package carries an experiment out. Read `runner.py` first."""
