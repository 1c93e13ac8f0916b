"""The contract of a strategy: the weights that it starts with, and how it changes them."""

from typing import ClassVar

from sim.compiling.fields import link
from sim.compiling.hooks import Method
from sim.compiling.primitives import Names
from sim.compiling.records import Sealed, extended
from sim.learners.seat import Payoffs
from sim.support.memo import memoized


class Strategy(Sealed):
    """Extend this class to write a strategy. An agent learns from Σ weight × reward.

    Each agent has an instance, whose declared fields are its memory.
    """

    own_weight: ClassVar[float] = 1.0
    others_weight: ClassVar[float] = 0.0
    rules_version: ClassVar[int] = 1
    """Raise this whenever the same scenario, seed and edits come to give another run."""

    def adapt(self, step: Payoffs) -> None:
        """Change the weights with `step.set_weight`, before the agent learns from a step."""

    def explain_weight(self, other: int, name: str) -> str:
        """Say from its fields why its weight on another agent last moved. This stays in Python.

        `other` is that agent's number, and `name` its letter.
        """
        return ""


def adapts(code: type[Strategy]) -> bool:
    return code.adapt is not Strategy.adapt


@memoized
def strategy_hooks(code: type[Strategy]) -> dict[str, Method]:
    return {"adapt": (extended(Payoffs, _kept=link(code), _SENSES=Names()), "_adapt")}
