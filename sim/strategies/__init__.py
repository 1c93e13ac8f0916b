"""A strategy decides how much each agent's reward counts in what an agent learns from.

Read base.py first, for the class `Strategy`. weights.py has Mabu's six strategies, and reads the
weights that a user gives. reciprocity.py and imitation.py have our own strategies.
"""
