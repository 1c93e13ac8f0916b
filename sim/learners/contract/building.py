"""Builds the records and the hooks that the engine needs to run a learner's class."""

from typing import Any, NamedTuple

import numpy as np

from sim.compiling.hooks import HookMethod
from sim.compiling.primitives import Names
from sim.engine.layout import LearnerState, setting_fields
from sim.learners.contract.base import VIEW, Learner
from sim.learners.contract.situation import Observation, Situation
from sim.learners.contract.transition import Transition
from sim.records.fields import array, field, link
from sim.records.record import Record, extended
from sim.support.memo import memoized
from sim.support.settings import LEARNING_SETTINGS, Setting
from sim.worlds.contract.building import AnyWorld


class LearnerRecords(NamedTuple):
    """The classes of the two records that each agent has for a learner."""

    learner_state: type[LearnerState]  # with a field for each setting
    memory: type[Learner]  # with a field for each entry of `starting_memory`


def own_settings(code: type[Learner]) -> tuple[Setting, ...]:
    """Return the settings that this learner has and others may not."""
    return (VIEW, *code.settings) if code.tables == "one" else tuple(code.settings)


def learner_settings(code: type[Learner]) -> tuple[Setting, ...]:
    return (*LEARNING_SETTINGS, *own_settings(code))


@memoized
def learner_records(code: type[Learner]) -> LearnerRecords:
    memory = {name: _memory_field(start) for name, start in code.starting_memory.items()}
    learner_state = extended(LearnerState, setting_fields(LearnerState, learner_settings(code)))
    return LearnerRecords(learner_state, extended(code, memory))


def learner_hooks(records: LearnerRecords, world: AnyWorld) -> dict[str, HookMethod]:
    """Return the method that the engine calls for each hook, fitted to this learner and world."""
    return _learner_hooks(records, world.action_count, world.plan.sensing.names)


@memoized
def _learner_hooks(records: LearnerRecords, actions: int, senses: Names) -> dict[str, HookMethod]:
    def fitted(context: type[Record]) -> type[Record]:
        return extended(
            context,
            _learner_state=link(records.learner_state),
            _instance=link(records.memory),
            _SENSES=senses,
            _ACTIONS=tuple(range(actions)),
            _SIDE_TABLES=Names(records.memory.side_tables),
        )

    hooks = {"choose": (fitted(Situation), "_take_turn"), "learn": (fitted(Transition), "_learn")}
    if records.memory.tables == "made":
        hooks["make_state"] = fitted(Observation), "_make_state"
    return hooks


def _memory_field(start: Any) -> Any:
    if (start := np.asarray(start)).shape:
        return array(start)
    return field(float(start)) if start.dtype.kind == "f" else field(int(start))
