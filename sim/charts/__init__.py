"""A chart is described as plain data, for the window, exported figures and reports alike.

Read description.py first. drawer.py draws it with matplotlib, as render/charts does with pygame.
"""
