"""Team has two ways of using its tables.

It pools them (pooling.py) where the tasks are parts of one job, as in the garbage world. It
follows one of them to an aim (aims.py) where the agents must share the goals out.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from types import MappingProxyType

import numpy as np
from numpy.typing import NDArray

from sim.engine.layout import OWN_VIEW, SELF_VIEW
from sim.learners.situation import Situation
from sim.learners.team import aims, pooling
from sim.learners.transition import Transition
from sim.support.settings import NAGAYUKI_DECAY, Setting, Value
from sim.worlds.building import AnyWorld

POOLING = Setting(
    "pooling", "whether team acts on the mean of its tables, or aims for one goal", True, fixed=True
)
OWN_CELL = Setting(
    "own_cell", "whether team pools a table of its own cell with its task tables", True, fixed=True
)
OWN_CONDITION = Setting(
    "own_condition", "whether that table also sees the agent's condition", True, fixed=True
)

# Its starting values are in units of the world's main reward.
_AIMING = {"alpha": 1.0, "gamma": 0.9, "epsilon_decay": NAGAYUKI_DECAY, "initial_value": 1.0}
_AIMING_WITH_SLIPS = _AIMING | {"alpha": 0.3}  # at 1, a single slip would wipe out a value
_POOLING = {"alpha": 0.1, "gamma": 0.97, "epsilon_decay": 0.999, "initial_value": 4.0}
_FAR_SIGHTED = _POOLING | {"alpha": 0.15, "gamma": 0.99, "initial_value": 10.0}


class Team(pooling.Pooling):
    """Team agents credit whole stretches of steps, and so look further ahead."""

    tables = "tasks"
    default_strategy = "mutualism"
    settings = (POOLING, OWN_CELL, OWN_CONDITION, *pooling.SETTINGS, *aims.SETTINGS)
    combined_name = "mean"
    rules_version = 2
    earlier_rules = MappingProxyType({1: {"own_condition": False, "stranding_ends": False}})

    @classmethod
    def defaults_in(cls, world: AnyWorld) -> Mapping[str, Value]:
        aiming, sensing = world.exclusive_goals, world.plan.sensing
        usual = _AIMING if aiming else _FAR_SIGHTED if world.needs_upkeep() else _POOLING
        if aiming and world.setting("slip"):
            usual = _AIMING_WITH_SLIPS
        return {
            **usual,
            "pooling": not aiming,
            "own_condition": sensing.has_condition,
            "stranding_ends": "stranded" in sensing.names,
            "epsilon": 0.1,
            "initial_value": usual["initial_value"] * world.reward_scale,
            **({"credit": "caused"} if aiming else {}),
        }

    @classmethod
    def table_views(cls, world: AnyWorld, setting: Callable[[str], Value]) -> Sequence[int]:
        if not setting(POOLING.name):
            return range(world.goal_count)
        own = SELF_VIEW if setting(OWN_CONDITION.name) else OWN_VIEW
        return [*[own] * bool(setting(OWN_CELL.name)), *range(world.task_count)]

    @classmethod
    def idle_settings(cls, setting: Callable[[str], Value]) -> Collection[str]:
        idle: tuple[Setting, ...] = (OWN_CELL, OWN_CONDITION, *pooling.SETTINGS)
        if setting(POOLING.name):
            idle = (*aims.SETTINGS, *[OWN_CONDITION] * (not setting(OWN_CELL.name)))
        return [each.name for each in idle]

    @classmethod
    def was_mended_for(cls, setting: Callable[[str], Value]) -> bool:
        beyond = (float(setting(name)) > most for name, most in pooling.BOLD_UP_TO.items())
        return bool(setting(POOLING.name)) and any(beyond)

    def choose(self, now: Situation) -> int:
        return self.choose_by_mean(now) if now.setting("pooling") else self.choose_by_aim(now)

    def learn(self, step: Transition) -> None:
        if step.setting("pooling"):
            self.learn_pooled(step)
        else:
            self.learn_aims(step)

    def end_episode(self, step: Transition) -> None:
        if not step.setting("pooling"):
            self.judge_aim(step)

    def adapt_to_map(self, world: AnyWorld) -> None:
        """Drop its latest choices and its best episode, which were made on the old map."""
        self.trail_steps[:], self.has_record = 0, False
        self.plan = max(min(self.plan, world.goal_count - 1), 0)

    def combine_tables(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.asarray(values.mean(axis=-2))
