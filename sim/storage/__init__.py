"""Writes and reads saved runs, which are `.symbio` files. docs/saved-runs.md gives the format.

Read saving.py first, and then opening.py.

    archive.py        the zip file and its size limits
    manifest.py       run.json, which lists the boards, branches and edits
    stored_state.py   one state of a simulation, as named arrays
    ranges.py         checks that every number of a stored state is in range
    compatibility.py  checks that the rules and the user's code have not changed
    replay_check.py   checks that the stored history leads to the stored states
    migrations/       everything that is needed only for files of earlier releases
"""
