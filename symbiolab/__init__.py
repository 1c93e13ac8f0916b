"""Watch, question and film agents learning to cooperate.

`Run` builds, trains, changes, explains, draws and saves a simulation. Extend `Learner` to write a
learner of your own. `parallel_env` gives either world as a PettingZoo environment.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from symbiolab.packages import import_ours

if TYPE_CHECKING:
    from sim.inspection.explanation import Explanation
    from sim.learners.python.base import PythonLearner as Learner
    from sim.learners.python.experience import Situation, Transition
    from sim.support.errors import LearnerError, UserError
    from sim.support.settings import Setting
    from symbiolab.building import scenarios
    from symbiolab.environments import parallel_env, with_strategy
    from symbiolab.run import AgentStatus, Run

__all__ = [
    "AgentStatus",
    "Explanation",
    "Learner",
    "LearnerError",
    "Run",
    "Setting",
    "Situation",
    "Transition",
    "UserError",
    "parallel_env",
    "scenarios",
    "with_strategy",
]

import_ours("assets")
import_ours("sim")

# Each name is loaded on first use, so that a command pays only for what it needs.
_HOMES = {
    "AgentStatus": "symbiolab.run",
    "Explanation": "sim.inspection.explanation",
    "Learner": "sim.learners.python.base:PythonLearner",
    "LearnerError": "sim.support.errors",
    "Run": "symbiolab.run",
    "Setting": "sim.support.settings",
    "Situation": "sim.learners.python.experience",
    "Transition": "sim.learners.python.experience",
    "UserError": "sim.support.errors",
    "parallel_env": "symbiolab.environments",
    "scenarios": "symbiolab.building",
    "with_strategy": "symbiolab.environments",
}

if not TYPE_CHECKING:  # so that a type checker still finds a misspelt name

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        module, _, original = _HOMES[name].partition(":")
        return getattr(import_module(module), original or name)


def __dir__() -> list[str]:
    return __all__
