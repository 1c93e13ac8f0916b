"""Plain Q-learning (Watkins and Dayan 1992), on one table. It is what a learner does by default."""

from sim.learners.base import Learner


class Q(Learner):
    """Q-learning repeats whatever paid best in each situation."""

    display_name = "Q-learning"
