"""A clip is a list of scenes that is played on a run, and written to a file.

Read scenes.py first, then playback.py and export.py. The scenes come from a file (storyboard.py)
or from a run's history (film.py), and a person can edit them (draft.py).
A scene's questions and claims (quiz.py) are conditions (conditions.py)
on what the run measures (measures.py).
"""
