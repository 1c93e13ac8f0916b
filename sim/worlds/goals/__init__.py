"""Nagayuki's goals world. world.py has the rules, and optimum.py finds the fewest steps."""
