"""Builds the records and the hooks that the engine needs to run a learner's class."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from sim.compiling.hooks import HookMethod
from sim.compiling.primitives import Names
from sim.engine.layout import LearnerState, setting_fields
from sim.learners.contract.base import SHARING, VIEW, Learner
from sim.learners.contract.inputs import Inputs, inputs_of
from sim.learners.contract.observation import Observation
from sim.learners.contract.situation import Situation
from sim.learners.contract.tableless import TablelessSituation, TablelessTransition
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
    view = [VIEW] if code.tables == "one" else []
    sharing = [SHARING] if "shared" in code.array_parts() else []
    return (*view, *sharing, *code.settings)


def learner_settings(code: type[Learner]) -> tuple[Setting, ...]:
    return (*LEARNING_SETTINGS, *own_settings(code))


@memoized
def learner_records(code: type[Learner]) -> LearnerRecords:
    memory = {name: _memory_field(start) for name, start in code.starting_memory.items()}
    learner_state = extended(LearnerState, setting_fields(LearnerState, learner_settings(code)))
    return LearnerRecords(learner_state, extended(code, memory))


def learner_inputs(code: type[Learner], world: AnyWorld) -> Inputs:
    """Return a learner's inputs. One with tables may mean something else by `view_radius`."""
    return inputs_of(world, (code if code.tables == "none" else Learner).view_radius)


def learner_hooks(kinds: Mapping[str, type[Record]], world: AnyWorld) -> dict[str, HookMethod]:
    """Return the method that the engine calls for each hook, fitted to a learner and a world.

    `kinds` has the class of each of the learner's records, by the name of a context's link to it.
    """
    code: Any = kinds["_instance"]
    sights = learner_inputs(code, world).sights
    names = world.plan.sensing.names
    return _learner_hooks(tuple(kinds.items()), world.action_count, names, sights)


@memoized
def _learner_hooks(
    kinds: tuple[tuple[str, Any], ...], actions: int, senses: Names, sights: Names
) -> dict[str, HookMethod]:
    code = dict(kinds)["_instance"]
    has_tables = code.tables != "none"
    common: dict[str, Any] = {name: link(kind) for name, kind in kinds} | {"_SENSES": senses}
    seen = extended(Observation, **common, _SIGHTS=sights)

    def fitted(context: type[Record]) -> type[Record]:
        return extended(
            context,
            **common,
            _observation=link(seen),
            _ACTIONS=tuple(range(actions)),
            _SIDE_TABLES=Names(code.side_tables),
            _USUAL_TABLES={"one": 1, "tasks": 3}.get(code.tables, 0),
            _LEAST_EPSILON=0.0 if has_tables else float(code.least_epsilon),
        )

    hooks = {
        "choose": (fitted(Situation if has_tables else TablelessSituation), "_take_turn"),
        "learn": (fitted(Transition if has_tables else TablelessTransition), "_learn"),
    }
    if code.tables == "made":
        hooks["make_state"] = seen, "_make_state"
    if not has_tables:
        hooks["action_values"] = seen, "_trace_values"
    return hooks


def _memory_field(start: Any) -> Any:
    if (start := np.asarray(start)).shape:
        return array(start)
    return field(float(start)) if start.dtype.kind == "f" else field(int(start))
