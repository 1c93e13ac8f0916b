"""The four built-in worlds, and the contract that they and users' worlds are written in.

Read coins/world.py first, as it is the shortest world, and then contract/base.py.
"""
