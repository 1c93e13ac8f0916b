"""The rules for NumPy arrays.

Read basics.py first. creation.py makes and reshapes arrays, ufuncs.py works number by number, and
reductions.py has sums, extremes, searches and products.
"""
