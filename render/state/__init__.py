"""Everything that the window remembers about a run, apart from the run itself.

Start with view.py (what is being looked at) and player.py (how the run moves against the clock).
Commands change this state, and drawing only reads it.
"""
