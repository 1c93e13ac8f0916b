"""Watch, question and film agents learning to cooperate.

`Run` builds, trains, changes, explains, draws and saves a simulation. Extend `Learner`, `World` or
`Strategy` to write your own. `parallel_env` gives any world as a PettingZoo environment.
`sweep`, `tournament`, `dilemma` and `evaluate` run many seeds, and give results for pandas.
"""

# This package has api/ for Python callers, cli.py and commands/ for the command line, and
# environments/ for PettingZoo. terminal.py prints for the first two.

import ast
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from symbiolab.packages import import_ours

import_ours("assets")
import_ours("sim")

# The public names. Only type checkers run these imports. The program reads them as a list, and
# imports each name when it is first used, so that it loads only what it needs.
if TYPE_CHECKING:
    from sim.engine.layout import Agent as Agent
    from sim.inspection.present.explanation import Explanation as Explanation
    from sim.learners.contract.arrays import random_array as random_array
    from sim.learners.contract.base import Learner as Learner
    from sim.learners.contract.context import Payoffs as Payoffs
    from sim.learners.contract.inputs import Inputs as Inputs
    from sim.learners.contract.observation import Observation as Observation
    from sim.learners.contract.situation import Situation as Situation
    from sim.learners.contract.transition import Transition as Transition
    from sim.learners.external.policy import Policy as Policy
    from sim.records.fields import Role as Role
    from sim.records.fields import array as array
    from sim.records.fields import field as field
    from sim.strategies.base import Strategy as Strategy
    from sim.support.errors import LearnerError as LearnerError
    from sim.support.errors import UserError as UserError
    from sim.support.settings import Setting as Setting
    from sim.worlds.contract.base import World as World
    from sim.worlds.contract.declarations import MOVES as MOVES
    from sim.worlds.contract.declarations import Action as Action
    from sim.worlds.contract.declarations import Event as Event
    from sim.worlds.contract.declarations import Gauge as Gauge
    from sim.worlds.contract.declarations import Measure as Measure
    from sim.worlds.contract.declarations import Sense as Sense
    from sim.worlds.contract.declarations import Tally as Tally
    from sim.worlds.contract.declarations import Task as Task
    from sim.worlds.contract.declarations import Thing as Thing
    from symbiolab.api.arguments import random_map as random_map
    from symbiolab.api.arguments import scenarios as scenarios
    from symbiolab.api.experiments import dilemma as dilemma
    from symbiolab.api.experiments import evaluate as evaluate
    from symbiolab.api.experiments import sweep as sweep
    from symbiolab.api.experiments import tournament as tournament
    from symbiolab.api.results import Results as Results
    from symbiolab.api.run import AgentStatus as AgentStatus
    from symbiolab.api.run import Run as Run
    from symbiolab.environments import gym_env as gym_env
    from symbiolab.environments import parallel_env as parallel_env
    from symbiolab.environments import sb3_env as sb3_env
    from symbiolab.environments import with_strategy as with_strategy
else:
    _MODULES = {
        node.names[0].asname: node.module
        for node in ast.walk(ast.parse(Path(__file__).read_bytes()))
        if isinstance(node, ast.ImportFrom) and node.names[0].asname
    }
    __all__ = sorted(_MODULES)

    def __getattr__(name):
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_MODULES[name]), name)

    def __dir__():
        return __all__
