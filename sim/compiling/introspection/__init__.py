"""Finds out about code without running it.

owners.py says whose code a function is. references.py finds everything that a function refers to.
On these, constants.py hashes what machine code depends on, and mentions.py finds which fields a
method may read.
"""
