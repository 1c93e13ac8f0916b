"""A plug-in is the class of a world, a learner or a strategy, whether built in or a user's.

Read plugin.py first. built_in.py lists our own, and loading.py loads a user's.
"""
