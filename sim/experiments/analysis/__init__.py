"""The analysis turns trained runs into numbers. Read `measures.py` first."""
