"""The contract between a world and the engine. Read base.py first, for the class `World`.

declarations.py has what a world declares. cells.py and operations.py have what its rules can call.
"""
