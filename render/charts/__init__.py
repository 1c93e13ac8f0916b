"""The window's charts are given plain values, and drawing them changes nothing.

Read panels.py first: each function there builds a description (see sim/charts) and draws it.
runs.py and seeds.py build the descriptions, with words from measure.py and edits.py, and
drawer.py draws them with pygame. export.py builds them for a figure in a file.
"""
