"""Everything that a person or a storyboard can ask of a run.

table.py names the commands and their keys. Each other file is one group of commands, as a class
that holds only the state that those commands need. None of them needs a window.
"""
