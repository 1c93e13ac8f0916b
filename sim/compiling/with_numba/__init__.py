"""Compiles our own code with numba: the engine and the built-in worlds, learners and strategies.

Read functions.py first. record_types.py, span_types.py and row_types.py teach numba our data, and
intrinsics.py has the machine code for sim.compiling.primitives.
"""
