"""Each kind of experiment chooses its conditions and writes its report. Read `training.py` first.

`training.py`, `sweep.py`, `tournament.py`, `evaluation.py` and `reproduction.py` each serve one
command. The last runs the studies that are listed in `papers.py`, and `claims.py` judges them.
"""
