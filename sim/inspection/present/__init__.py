"""What can be read from the present state at once, with no replay. Nothing here changes the state.

- explanation.py: why an agent did what it just did. Read this first. notebook.py adds HTML.
- choices.py: where in its tables the agent's last choice is stored.
- survey.py: the agent's values in every cell, which the board's overlays show.
- runaways.py: a warning about values that have grown far too large.
"""
