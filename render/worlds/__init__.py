"""A look says how a world is drawn. A world that has no look of its own gets the general one.

Read look.py first, and then commons.py, which is a short example of a world's own look.
"""
