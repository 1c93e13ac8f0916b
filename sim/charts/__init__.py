"""Charts as plain data, which the window, exported figures and reports all share.

Read description.py first: it says what a chart holds. axis.py and curves.py have the arithmetic.
drawer.py draws a description with matplotlib, as render/charts does with pygame.
"""
