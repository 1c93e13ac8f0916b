"""Nagayuki's goals world. world.py has the rules, and the other files judge an episode."""
