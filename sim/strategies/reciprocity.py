"""Reciprocity, our own strategy: an agent helps another as much as the other has helped it.

It starts as a mutualist. After each episode, its weight on another agent moves by

    rate × (forgiveness + (received − given) / (|received| + |given| + |kept|))

and stays between 0 and 1. The three amounts are running means: what the other's actions paid this
agent, what this agent's actions paid the other, and what they paid this agent. Because of the
last, an accident that is small beside the agents' earnings does not end their cooperation.

In a crowd it judges all the others as one party.
"""

from typing import ClassVar

import numpy as np

from sim.engine.layout import MAX_PARTIES, TRACE
from sim.learners.contract.context import Payoffs
from sim.learners.contract.explanations import number
from sim.records.fields import array, field
from sim.strategies.base import Strategy


class Reciprocity(Strategy):
    """A reciprocator's trust falls if it is treated worse than it treats others."""

    own_weight, others_weight = 1.0, 1.0
    weight_name = "trust"
    rate: ClassVar[float] = 0.05
    forgiveness: ClassVar[float] = 0.05
    newest_share: ClassVar[float] = 0.1  # the weight of the latest episode in a running mean

    given = array(np.zeros(MAX_PARTIES))  # the entry for the agent itself is what it kept
    received = array(np.zeros(MAX_PARTIES))
    # For the inspector.
    has_judged: bool = field(False, role=TRACE)
    old_weights = array(np.zeros(MAX_PARTIES), role=TRACE)
    new_weights = array(np.zeros(MAX_PARTIES), role=TRACE)

    def adapt(self, step: Payoffs) -> None:
        if not (step.terminated or step.truncated):
            return
        for other in range(step.party_count):
            self.given[other] += self.newest_share * (step.given_to(other) - self.given[other])
            change = step.received_from(other) - self.received[other]
            self.received[other] += self.newest_share * change
        for other in range(step.party_count):
            if other != step.own_party:
                self.judge(step, other)
        self.has_judged = True

    def judge(self, step: Payoffs, other: int) -> None:
        """Move the weight on another agent by the formula above."""
        given, received = self.given[other], self.received[other]
        stakes = abs(received) + abs(given) + abs(self.given[step.own_party])
        balance = (received - given) / stakes if stakes else 0.0
        old = self.old_weights[other] = step.weight_on(other)
        self.new_weights[other] = min(max(old + self.rate * (self.forgiveness + balance), 0.0), 1.0)
        step.set_weight(other, self.new_weights[other])

    def explain_weight(self, other: int, name: str) -> str:
        if not self.has_judged:
            return f"It will first judge {name} as this episode ends."
        old, new = float(self.old_weights[other]), float(self.new_weights[other])
        given, received = float(self.given[other]), float(self.received[other])
        verb = "Rose" if new > old else "Fell"
        move = f"Stayed at {new:g}" if new == old else f"{verb} by {number(abs(new - old), 2)}"
        if not (given or received):
            return f"{move}: neither has paid the other anything."
        forgiven = ", a gap that it forgives" if received < given and new >= old and new > 0 else ""
        return (
            f"{move}: lately {name} has {_effect(received, 'it')} an episode, "
            f"and it has {_effect(given, name)}{forgiven}."
        )


def _effect(mean: float, whom: str) -> str:
    amount = round(mean, 3)  # A running mean never quite returns to 0.
    return f"{'cost' if amount < 0 else 'paid'} {whom} {number(abs(amount), 3)}"
