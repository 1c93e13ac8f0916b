"""Our own learner, which is in neither paper. docs/reference/team.md describes it.

It is two methods, and each is written as a learner of its own: pooling.py and aiming.py.
learner.py picks one of them, and memory.py declares the fields of both.
"""
