"""Turns the methods of records into machine code, which the engine calls by address.

Read hooks.py first: it is how the rest of the program asks for machine code. Then:

- with_numba/ compiles our own code, and exact/ compiles users' code. linking.py joins the two.
- primitives.py has the few operations that our rules need and plain Python cannot express.
- reflection.py finds out whose code a function is, and what it reads.
- cache.py stores and loads machine code, and symbols.py names what that code refers to.
- modes.py says when code runs in plain Python, and watchdog.py stops loops that never end.

Importing numba is slow. Only linking.py, with_numba/ and exact/ do so, when code must be compiled.
"""
