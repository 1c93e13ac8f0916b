"""Mabu's garbage world. world.py has the rules, and senses.py the paper's Tables 1 and 2."""
