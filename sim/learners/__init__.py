"""The built-in learners, and the contract that they and users' learners are written in.

Read q.py first. sociality.py is Nagayuki's learner, symbiotic.py is Mabu's, and team/ is ours.

- equations.py has the arithmetic that all learners share.
- contract/ has the class `Learner`, and the objects that its methods are given.
- external/ connects policies that were trained with other libraries.
"""
