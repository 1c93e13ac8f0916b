"""Compiles users' code so that it gives exactly Python's answers, or none.

numba has arithmetic, lists and arrays of its own, which often differ from Python's. So users' code
never goes through it. Here an operation compiles only if a rule has been written for it and for
the types of its operands. Where a rule is right only for some values, such as sums that fit in 64
bits, the machine code checks them and otherwise *bails out*: the step is undone and Python takes
it. Bailing out is always safe, and only slow.
"""
