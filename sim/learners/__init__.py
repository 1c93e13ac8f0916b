"""The built-in learners, and the contract that they and users' learners are written in.

Read q.py first. sociality.py is Nagayuki's learner, symbiotic.py is Mabu's, and team/ is ours.
neural.py has a network in place of tables.
"""
