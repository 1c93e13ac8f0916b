"""The window's charts are given plain values, and drawing them changes nothing.

Read panels.py first: each function there builds a description (see sim/charts) and draws it.
"""
