"""Each kind of experiment chooses its conditions and its report. Read `training.py` first."""
