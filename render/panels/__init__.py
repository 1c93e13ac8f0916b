"""A panel draws a few values into a box, and leaves regions that say what a click there does.

common/ has the panels of every layout. watch/, compare.py and debug/ have those of one layout, and
pages/ has Debug's questions. render/layouts gives each panel its box and its values.
"""
