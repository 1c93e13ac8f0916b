"""A chart is described as plain data, for the window, exported figures and reports alike.

Read description.py first: it says what a chart holds. axis.py and curves.py have the arithmetic.
drawer.py draws a description with matplotlib, as render/charts does with pygame.
"""
