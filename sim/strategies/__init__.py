"""A strategy decides how much each agent's reward counts in what an agent learns from.

Read base.py first, for the class `Strategy`. built_in.py has Mabu's six strategies, and
reciprocity.py has ours. weights.py reads and prints weights that a user gives.
"""
