"""The step loop, and the plain data that it works on. The engine knows no world and no learner.

Read loop.py first, then layout.py for the records that it works on, and then tables.py.
"""
