"""Watch, question and film agents learning to cooperate."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sim.errors import LearnerError, UserError
    from sim.learners.python.base import PythonLearner as Learner
    from sim.learners.python.experience import Situation, Transition
    from sim.settings import Setting

__all__ = ["Learner", "LearnerError", "Setting", "Situation", "Transition", "UserError"]

# Each name is loaded on first use, so that a command pays only for what it needs.
_HOMES = {
    "Learner": "sim.learners.python.base:PythonLearner",
    "LearnerError": "sim.errors",
    "Setting": "sim.settings",
    "Situation": "sim.learners.python.experience",
    "Transition": "sim.learners.python.experience",
    "UserError": "sim.errors",
}

if not TYPE_CHECKING:  # so that a type checker still finds a misspelt name

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        module, _, original = _HOMES[name].partition(":")
        return getattr(import_module(module), original or name)


def __dir__() -> list[str]:
    return __all__
