"""A dialog opens on top of the window, and is given only the parts of the app that it needs.

Read base.py first, and then branches.py, which is a short example.
"""
