"""The board shows one world: its floor and things, its agents, and any overlay.

Read board.py first: it draws the layers in order. geometry.py says where each cell is.
"""
