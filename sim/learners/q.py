"""Plain Q-learning (Watkins and Dayan 1992), numbered as in section 3.2 of Nagayuki's paper.

Equation 1 there is the chance of each next state, which the world's `act` decides. A `Learner`
that overrides nothing behaves just like this class.
"""

from sim.learners.contract.base import Learner
from sim.learners.contract.situation import Situation
from sim.learners.contract.transition import Transition


class Q(Learner):
    """Q-learning repeats whatever earned most in each situation."""

    display_name = "Q-learning"

    def choose(self, now: Situation) -> int:
        """Apply equation 2, where h actions share the highest value, of |A| legal actions:

        π(a | s) = (1 − ε) / h + ε / |A|   if a has the highest value
        π(a | s) = ε / |A|                 otherwise
        """
        return now.epsilon_greedy(table=0, epsilon=now.setting("epsilon"))

    def learn(self, step: Transition) -> None:
        """Apply equation 3: Q(s, a) ← (1 − α) Q(s, a) + α (r + γ max Q(s′, a′))."""
        step.update(table=0, rate=step.setting("alpha"), next_value=step.best_next(0))
