"""A plug-in is a world, learner or strategy, built in or a user's. Read plugin.py first."""
