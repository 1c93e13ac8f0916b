"""Decides which arrays a run holds for its learners, and fills them as they start.

A learner's `shared_arrays` are one record for all its agents, or one for each agent that does not
share. Its `own_arrays` are one record for each agent.
"""

import math
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from sim.engine.layout import NONE
from sim.learners.contract.arrays import (
    _CACHE_LINE,
    PARTS,
    SHARED,
    Arrays,
    RandomField,
    arrays_class,
    as_fields,
    new_arrays,
)
from sim.learners.contract.base import SHARING, Learner
from sim.learners.contract.building import learner_settings
from sim.plugins.failures import running_code_of
from sim.records.fields import Field, Role
from sim.records.record import fields_of, size_of
from sim.running.alike import firsts, models, per_scenario
from sim.scenarios.scenario import Scenario
from sim.support.errors import UserError
from sim.support.memo import memoized
from sim.support.settings import Value
from sim.worlds.contract.building import AnyWorld


class ArraysKey(NamedTuple):
    learner: str
    part: str  # SHARED or OWN
    owner: int  # an agent, or NONE for all the agents that share


@per_scenario
def sharers(scenario: Scenario, learner: str) -> frozenset[int]:
    """Return the agents that share a learner's arrays whenever they have that learner."""
    if SHARED not in array_parts(scenario, learner):
        return frozenset()
    sharing = {
        each for each in set(models(scenario)) if scenario.value(SHARING.name, each, learner)
    }
    return frozenset(agent for agent, model in enumerate(models(scenario)) if model in sharing)


def shares(scenario: Scenario, agent: int, learner: str) -> bool:
    return agent in sharers(scenario, learner)


@per_scenario
def array_parts(scenario: Scenario, learner: str) -> list[str]:
    return scenario.learners[learner].code.array_parts()


@per_scenario
def arrays_keys(scenario: Scenario, learner: str, agent: int) -> list[ArraysKey]:
    """Return the keys of the records that an agent has with a learner. Most learners have none."""
    parts = array_parts(scenario, learner)
    owners = {SHARED: NONE} if parts and shares(scenario, agent, learner) else {}
    return [ArraysKey(learner, part, owners.get(part, agent)) for part in parts]


def array_fields(scenario: Scenario, agent: int, learner: str) -> dict[str, dict[str, Field]]:
    """Return the fields that a learner declares for an agent, for each of its parts."""
    return _model_fields(scenario, models(scenario)[agent], learner)


@per_scenario
def _model_fields(scenario: Scenario, agent: int, learner: str) -> dict[str, dict[str, Field]]:
    code = scenario.learners[learner].code
    names = (each.name for each in learner_settings(code) if each.fixed)
    fixed = tuple((name, scenario.value(name, agent, learner)) for name in names)
    with running_code_of(learner):
        return _declared(code, scenario.world, fixed)


@memoized
def _declared(
    code: type[Learner], world: AnyWorld, fixed: tuple[tuple[str, Value], ...]
) -> dict[str, dict[str, Field]]:
    def setting(name: str) -> Value:
        if name not in dict(fixed):
            raise UserError(f"arrays can depend only on its own fixed settings, not on {name!r}.")
        return dict(fixed)[name]

    methods = {part: getattr(code, f"{part}_arrays") for part in code.array_parts()}
    return {part: as_fields(declare(world, setting)) for part, declare in methods.items()}


def record_class(scenario: Scenario, key: ArraysKey, agent: int) -> type[Arrays]:
    return _model_class(scenario, models(scenario)[agent], key.learner, key.part)


@per_scenario
def _model_class(scenario: Scenario, agent: int, learner: str, part: str) -> type[Arrays]:
    return arrays_class(_model_fields(scenario, agent, learner)[part])


def _users(scenario: Scenario, key: ArraysKey) -> list[int]:
    """Return the agents that have a record whenever they have its learner."""
    agents = range(len(scenario.agents))
    owners = agents if key.owner == NONE else [key.owner] if key.owner in agents else []
    return [each for each in owners if key in arrays_keys(scenario, key.learner, each)]


def check_arrays(scenario: Scenario, keys: Iterable[ArraysKey]) -> None:
    """Raise if these records would pass the memory limit, or if sharers need different shapes."""
    size = 0
    for key in set(keys):
        kinds = {record_class(scenario, key, each) for each in _users(scenario, key)}
        if len(kinds) > 1:
            raise UserError(
                f"agents that share the arrays of {key.learner} need the same shapes. "
                f"Give them the same settings, or set {SHARING.name}=false."
            )
        size += sum(map(size_of, kinds))
    if size > (limit := int(scenario.value("memory_limit"))) << 20:
        raise UserError(
            f"the learners' arrays need {math.ceil(size / 2**20):,} MB, and memory_limit is "
            f"{limit:,}. Make them smaller, or raise memory_limit."
        )


def user_of(scenario: Scenario, key: ArraysKey) -> int:
    """Return the agent whose settings and warm start decide a record, or NONE if none has it."""

    def standing(agent: int) -> tuple[bool, bool]:
        plan = scenario.agents[agent]
        return bool(plan.start_for(key.learner)), plan.learner == key.learner

    return max(_users(scenario, key), key=standing, default=NONE)


def starting_arrays(scenario: Scenario, seed: int, key: ArraysKey) -> Arrays:
    """Return a record as it starts: blank, or with what a warm start brings."""
    agent = user_of(scenario, key)
    fields = array_fields(scenario, agent, key.learner)[key.part]
    made = new_arrays(fields, [seed, PARTS.index(key.part), key.owner + 1])
    if start := scenario.agents[agent].start_for(key.learner):
        fill(made, key.part, start.memory)
    return made


def starting_records(
    scenario: Scenario, seed: int, keys: Sequence[ArraysKey]
) -> dict[ArraysKey, Arrays]:
    """Return many `starting_arrays`. Those that start alike are made once, and then copied."""

    def likeness(key: ArraysKey) -> Hashable:
        if key.owner == NONE:
            return key
        fields = array_fields(scenario, key.owner, key.learner)[key.part].values()
        if any(isinstance(each, RandomField) for each in fields):
            return key
        start = scenario.agents[key.owner].start
        return key.learner, key.part, models(scenario)[key.owner], id(start)

    originals = firsts(map(likeness, keys))
    made = {at: starting_arrays(scenario, seed, keys[at]) for at in set(originals)}
    copied = [at for at in range(len(keys)) if at not in made]
    made |= zip(copied, copies_of([made[originals[at]] for at in copied]), strict=True)
    return {key: made[at] for at, key in enumerate(keys)}


def copies_of(originals: Sequence[Arrays]) -> list[Arrays]:
    """Return copies that lie in one block, as the system maps one large block much sooner."""
    sizes = [len(each._bytes) for each in originals]
    starts = [0, *accumulate(size + -size % _CACHE_LINE for size in sizes)]
    block, copies = np.empty(starts[-1] + _CACHE_LINE, np.uint8), []
    block = block[-block.ctypes.data % _CACHE_LINE :]
    for original, start, size in zip(originals, starts, sizes, strict=False):
        data = block[start : start + size]
        data[:] = original._bytes
        copies.append(type(original)._over(data))
    return copies


def learned_arrays(record: Arrays, part: str) -> Iterator[tuple[str, Any]]:
    """Yield the numbers and arrays that can be carried over, under names such as "own/buffer"."""
    for name, each in fields_of(type(record)).items():
        if each.role is Role.STATE:
            yield f"{part}/{name}", record[name]


def fits(fields: Mapping[str, Any], part: str, learned: Mapping[str, Any]) -> bool:
    """Say whether learned arrays have the shapes of these fields. Half a network is of no use."""
    found = ((learned.get(f"{part}/{name}"), each) for name, each in fields.items())
    return all(given is None or np.shape(given) == each.shape for given, each in found)


def fill(record: Arrays, part: str, learned: Mapping[str, Any]) -> None:
    """Copy learned arrays into a record, if they fit it."""
    fields = fields_of(type(record))
    for name, each in fields.items() if fits(fields, part, learned) else ():
        given = learned.get(f"{part}/{name}")
        if given is not None and np.can_cast(np.asarray(given).dtype, each.dtype, "same_kind"):
            record[name] = given
