"""Mabu's distributed Q-learning: one small table for each task, and the keenest one acts."""

from sim.learners.base import Learner
from sim.learners.situation import Situation
from sim.learners.transition import Transition


class Symbiotic(Learner):
    """Symbiotic agents keep a table per task and weigh each other's pay."""

    tables = "tasks"
    default_strategy = "mutualism"

    def choose(self, now: Situation) -> int:
        # The paper prints ε as the greedy action's chance, which leaves 95% of moves to chance.
        epsilon = now.setting("epsilon")
        return now.epsilon_greedy(epsilon=1.0 - epsilon if now.setting("as_printed") else epsilon)

    def learn(self, step: Transition) -> None:
        """Apply equation 1: only the winning table learns, from the best value in any table."""
        step.update()
