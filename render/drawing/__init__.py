"""These are the basic tools for drawing at any scale. They know nothing about simulations.

Read box.py and canvas.py first, and then widgets.py, which has the buttons and other controls.
"""
