"""A layout divides the frame into boxes, and hands each panel the values that it shows.

Start with frame.py. This is the only drawing code that sees a session.
"""
