"""Mabu's learner: Q-learning with distributed tables, on the rewards of all agents.

The steps and equations have the numbers that they have in Mabu, Obayashi and Kuremoto (2015).
The agent has a small table n for each task, which sees only the inputs of that task (section 2.1).
"""

import math

from sim.learners.contract.base import Learner
from sim.learners.contract.situation import Situation
from sim.learners.contract.transition import Transition


class Symbiotic(Learner):
    """Symbiotic agents keep a table per task and weigh each other's rewards."""

    tables = "tasks"
    default_strategy = "mutualism"

    def choose(self, now: Situation) -> int:
        """Decide on an action, by the four steps of section 2.2."""
        # Steps 1 and 2: each table finds its own state, and the value of its greedy action there.
        # Step 3: the table with the highest of these values is the winner.
        highest = -math.inf
        for table in now.tables:
            value = now.best_value(table)
            highest = value if value > highest else highest
        action = now.draw_winner(highest)

        # Step 4: with chance ε, a random action replaces the winner's. The paper prints ε and
        # 1 − ε the other way round, which would make 95% of the actions random.
        epsilon = now.setting("epsilon")
        if now.explores(1.0 - epsilon if now.setting("as_printed") else epsilon):
            action = now.random_action()
        return action

    def learn(self, step: Transition) -> None:
        """Update only the winning table w, at its state s and the action a that was taken.

        Equation 1:  Q(w, s, a) ← Q(w, s, a) + α [r + γ max Q(n, s′, a′) − Q(w, s, a)]
        Equation 2:  r = Σₗ Eₖₗ rˡ

        The max is over every table n and action a′. The symbiotic vector Eₖ is this agent's
        strategy, and rˡ is agent l's reward. So r is `step.reward`, which `update` uses.
        """
        highest = -math.inf
        for table in step.tables:
            value = step.best_next(table)
            highest = value if value > highest else highest
        step.update(table=step.winner, rate=step.setting("alpha"), next_value=highest)
