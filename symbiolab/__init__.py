"""Watch, question and film agents learning to cooperate.

`Run` builds, trains, changes, explains, draws and saves a simulation. Extend `Learner`, `World` or
`Strategy` to write your own. `parallel_env` gives any world as a PettingZoo environment.
`sweep`, `tournament` and `evaluate` run many seeds, and their results go straight into pandas.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from symbiolab.packages import import_ours

if TYPE_CHECKING:
    from sim.compiling.fields import Role, array, field
    from sim.engine.layout import Agent
    from sim.inspection.explanation import Explanation
    from sim.learners.base import Learner
    from sim.learners.policy import Policy
    from sim.learners.seat import Payoffs
    from sim.learners.situation import Observation, Situation
    from sim.learners.transition import Transition
    from sim.strategies.base import Strategy
    from sim.support.errors import LearnerError, UserError
    from sim.support.settings import Setting
    from sim.worlds.base import World
    from sim.worlds.declarations import (
        MOVES,
        Action,
        Event,
        Gauge,
        Measure,
        Sense,
        Tally,
        Task,
        Thing,
    )
    from symbiolab.building import scenarios
    from symbiolab.environments import parallel_env, sb3_env, with_strategy
    from symbiolab.experiments import evaluate, sweep, tournament
    from symbiolab.results import Results
    from symbiolab.run import AgentStatus, Run

__all__ = [
    "MOVES",
    "Action",
    "Agent",
    "AgentStatus",
    "Event",
    "Explanation",
    "Gauge",
    "Learner",
    "LearnerError",
    "Measure",
    "Observation",
    "Payoffs",
    "Policy",
    "Results",
    "Role",
    "Run",
    "Sense",
    "Setting",
    "Situation",
    "Strategy",
    "Tally",
    "Task",
    "Thing",
    "Transition",
    "UserError",
    "World",
    "array",
    "evaluate",
    "field",
    "parallel_env",
    "sb3_env",
    "scenarios",
    "sweep",
    "tournament",
    "with_strategy",
]

import_ours("assets")
import_ours("sim")

# Each name is loaded on first use, so that a command pays only for what it needs.
_HOMES = {
    "sim.compiling.fields": "Role array field",
    "sim.engine.layout": "Agent",
    "sim.inspection.explanation": "Explanation",
    "sim.learners.base": "Learner",
    "sim.learners.policy": "Policy",
    "sim.learners.seat": "Payoffs",
    "sim.learners.situation": "Observation Situation",
    "sim.learners.transition": "Transition",
    "sim.strategies.base": "Strategy",
    "sim.support.errors": "LearnerError UserError",
    "sim.support.settings": "Setting",
    "sim.worlds.base": "World",
    "sim.worlds.declarations": "MOVES Action Event Gauge Measure Sense Tally Task Thing",
    "symbiolab.building": "scenarios",
    "symbiolab.environments": "parallel_env sb3_env with_strategy",
    "symbiolab.experiments": "evaluate sweep tournament",
    "symbiolab.results": "Results",
    "symbiolab.run": "AgentStatus Run",
}

if not TYPE_CHECKING:  # so that a type checker still finds a misspelt name

    def __getattr__(name):
        for module, names in _HOMES.items():
            if name in names.split():
                return getattr(import_module(module), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
