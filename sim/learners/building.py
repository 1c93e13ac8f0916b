"""From a learner's class to the records and hooks that the engine needs of it in one world."""

from typing import Any, NamedTuple

import numpy as np

from sim.compiling.fields import array, field, link
from sim.compiling.hooks import Method
from sim.compiling.primitives import Names
from sim.compiling.records import Record, extended
from sim.engine.layout import Mind
from sim.engine.settings import setting_fields
from sim.learners.base import VIEW, Learner
from sim.learners.situation import Observation, Situation
from sim.learners.transition import Transition
from sim.support.memo import memoized
from sim.support.settings import LEARNING_SETTINGS, Setting
from sim.worlds.building import AnyWorld


class LearnerRecords(NamedTuple):
    mind: type[Mind]
    memory: type[Learner]


def own_settings(code: type[Learner]) -> tuple[Setting, ...]:
    return (*[VIEW] * (code.tables == "one"), *code.settings)


def learner_settings(code: type[Learner]) -> tuple[Setting, ...]:
    return (*LEARNING_SETTINGS, *own_settings(code))


@memoized
def learner_records(code: type[Learner]) -> LearnerRecords:
    memory = {
        name: _memory_field(np.asarray(start)) for name, start in code.starting_memory.items()
    }
    mind = extended(Mind, setting_fields(Mind, learner_settings(code)))
    return LearnerRecords(mind, extended(code, memory))


def learner_hooks(records: LearnerRecords, world: AnyWorld) -> dict[str, Method]:
    return _learner_hooks(records, world.action_count, world.plan.sensing.names)


@memoized
def _learner_hooks(records: LearnerRecords, actions: int, senses: Names) -> dict[str, Method]:
    def fitted(seat: type[Record]) -> type[Record]:
        return extended(
            seat,
            _mind=link(records.mind),
            _kept=link(records.memory),
            _SENSES=senses,
            _ACTIONS=tuple(range(actions)),
            _SIDE_TABLES=Names(records.memory.side_tables),
        )

    hooks = {"choose": (fitted(Situation), "_take_turn"), "learn": (fitted(Transition), "_learn")}
    if records.memory.tables == "made":
        hooks["make_state"] = fitted(Observation), "_make_state"
    return hooks


def _memory_field(start: Any) -> Any:
    if start.shape:
        return array(start)
    return field(float(start)) if start.dtype.kind == "f" else field(int(start))
