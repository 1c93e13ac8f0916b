"""The contract of a strategy: the weights that it starts with, and how it changes them."""

from typing import ClassVar

from sim.compiling.hooks import HookMethod
from sim.compiling.primitives import Names
from sim.learners.contract.context import Payoffs
from sim.records.fields import link
from sim.records.record import Sealed, extended
from sim.support.memo import memoized


class Strategy(Sealed):
    """Extend this class to write a strategy. An agent learns from Σ weight × reward.

    Each agent has an instance, whose declared fields are its memory.
    """

    own_weight: ClassVar[float] = 1.0
    others_weight: ClassVar[float] = 0.0
    weight_name: ClassVar[str] = "weight"
    """What the window calls its weight on another agent."""
    names_group: ClassVar[bool] = True
    """Whether its agents in a crowd count as a group of this name. If not, their weights decide."""
    rules_version: ClassVar[int] = 1
    """Increase this whenever the same scenario, seed and edits start to give a different run."""

    def adapt(self, step: Payoffs) -> None:
        """Change the weights with `step.set_weight`, before the agent learns from a step."""

    def explain_weight(self, other: int, name: str) -> str:
        """Say why the weight on another agent last changed. This method is not compiled.

        `other` is that party's number, and `name` its letter, or in a crowd "the others".
        """
        return ""


def adapts(code: type[Strategy]) -> bool:
    """Say whether a strategy changes its weights during a run."""
    return code.adapt is not Strategy.adapt


@memoized
def strategy_hooks(code: type[Strategy]) -> dict[str, HookMethod]:
    return {"adapt": (extended(Payoffs, _instance=link(code), _SENSES=Names()), "_adapt")}
