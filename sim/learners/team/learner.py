"""Team has two ways of using its tables.

It pools them (pooling.py) where the tasks are parts of one job, as in the garbage world. It
follows one of them to an aim (aims.py) where the agents must share the goals out.
"""

from collections.abc import Callable, Collection, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from sim.engine.layout import OWN_VIEW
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


class Team(pooling.Pooling):
    """Team agents pool their tables, or keep their part in the best episode."""

    tables = "tasks"
    default_strategy = "mutualism"
    settings = (POOLING, OWN_CELL, *pooling.SETTINGS, *aims.SETTINGS)
    combined_name = "mean"

    @classmethod
    def defaults_in(cls, world: AnyWorld) -> Mapping[str, Value]:
        aiming = world.exclusive_goals
        return {
            "pooling": not aiming,
            "alpha": 1.0 if aiming else 0.1,
            "gamma": 0.9 if aiming else 0.97,
            "epsilon": 0.1,
            "epsilon_decay": NAGAYUKI_DECAY if aiming else 0.999,
            "initial_value": (1.0 if aiming else 4.0) * world.reward_scale,
            "credit": "caused",
        }

    @classmethod
    def table_views(cls, world: AnyWorld, setting: Callable[[str], Value]) -> Sequence[int]:
        if not setting(POOLING.name):
            return range(world.goal_count)
        return [*[OWN_VIEW] * bool(setting(OWN_CELL.name)), *range(world.task_count)]

    @classmethod
    def idle_settings(cls, setting: Callable[[str], Value]) -> Collection[str]:
        idle = aims.SETTINGS if setting(POOLING.name) else (OWN_CELL, *pooling.SETTINGS)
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
