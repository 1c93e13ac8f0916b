"""A plug-in is the class of a world, a learner or a strategy, whether built in or a user's.

Read plugin.py first. built_in.py lists our own. loading.py runs a user's file, with modules.py
for the files that it imports, and checks.py refuses a class with mistakes. failures.py reports an
exception from users' code, and advice.py says how to rewrite code that does not compile.
"""
