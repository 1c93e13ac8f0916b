"""The window's charts. They are given plain values, and drawing them changes nothing.

Read panels.py first: each function there builds a description (see sim/charts) and draws it.
runs.py, seeds.py and marks.py build the descriptions, and drawer.py draws them with pygame.
export.py builds the same descriptions for a figure in a file.
"""
