"""A simulation's state: one block of plain bytes, the tables, and any learners' arrays."""

import sys
from collections.abc import Container, Iterable
from copy import copy
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.compiling.primitives import SETTING_PREFIX, setting_of, signed, write_setting
from sim.engine import curves
from sim.engine.curves import EpisodeRows, Floats
from sim.engine.grid import LEANINGS
from sim.engine.groups import GroupRows
from sim.engine.layout import MAX_PARTIES, NONE, VIEW_BITS, Agent, LearnerState, Turn
from sim.engine.tables import Tables, build_tables, copy_tables, table_number, tables_bytes
from sim.learners.contract.arrays import SHARED, Arrays, copy_arrays
from sim.learners.contract.base import Learner
from sim.learners.contract.building import learner_settings
from sim.plugins.failures import running_code_of
from sim.records.fields import LinkField, Role
from sim.records.record import Bytes, Record, Records, blank, fields_of
from sim.running.alike import grouped, models
from sim.running.blueprint import Blueprint
from sim.running.learner_arrays import (
    ArraysKey,
    array_fields,
    arrays_keys,
    check_arrays,
    copies_of,
    fits,
    record_class,
    sharers,
    starting_records,
    user_of,
)
from sim.running.table_keys import starting_rows
from sim.scenarios.pretrained import LEARNER, has_network
from sim.scenarios.scenario import PRETRAINED, Scenario, WarmStart
from sim.strategies.base import Strategy
from sim.support.errors import UserError
from sim.support.memo import memoized
from sim.worlds.contract.base import World
from sim.worlds.contract.building import AnyWorld, cell_memory, world_over

OTHER_SHAPE = (
    f"the {PRETRAINED} network has another shape than this run needs. "
    "Leave the settings that shape its senses and its layers at their defaults."
)


class State:
    """Everything about a simulation that changes. The world and other records view `data`."""

    def __init__(
        self, scenario: Scenario, data: Bytes, tables: Tables, blueprint: Blueprint | None = None
    ) -> None:
        self.scenario, self.data, self.tables = scenario, data, tables
        self.blueprint = blueprint or Blueprint.of(scenario)
        self.arrays: dict[ArraysKey, Arrays] = {}  # only of the learners that agents have had
        self._records: dict[str, Any] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        arrays = {key: each._bytes for key, each in self.arrays.items()}
        return _unpickled, (self.scenario, self.data, self.tables.rows[: self.tables.used], arrays)

    def part(self, name: str) -> Bytes:
        return self.data[self.blueprint.parts[name]]

    def records(self, name: str) -> Records[Any]:
        """Return one of the parts that have a record for each agent."""
        if name not in self._records:
            self._records[name] = Records(self.blueprint.kinds[name], self.part(name))
        return self._records[name]  # type: ignore[no-any-return]

    @cached_property
    def world(self) -> AnyWorld:
        model, data = self.scenario.world, self.part("world")
        layout = self.scenario.layout(type(model)._over(data)._seed)
        return world_over(model, data, self.agents, self.part("cells"), layout)

    @property
    def agents(self) -> Records[Agent]:
        return self.records("agents")

    @property
    def turns(self) -> Records[Turn]:
        return self.records("turns")

    def learner_states(self, learner: str) -> Records[LearnerState]:
        """Return what the engine keeps about a learner, for each agent."""
        return self.records(f"minds/{learner}")

    def memories(self, learner: str) -> Records[Learner]:
        """Return each agent's instance of a learner."""
        return self.records(f"learners/{learner}")

    def strategies(self, name: str) -> Records[Strategy]:
        """Return each agent's instance of a strategy that adapts its weights."""
        return self.records(f"strategies/{name}")

    def users(self) -> dict[str, list[int]]:
        """Return each learner that is in use, with the agents that have it."""
        numbers, names = self.turns["learner"].tolist(), list(self.scenario.learners)
        if len(set(numbers)) == 1:
            return {names[numbers[0]]: list(range(len(numbers)))}
        return {names[numbers[agents[0]]]: agents for agents in grouped(numbers)}

    def present(self, field: str) -> NDArray[Any]:
        """Return a copy of one field of `LearnerState`, from each agent's present learner."""
        columns = [(self.learner_states(name)[field], it) for name, it in self.users().items()]
        found = columns[0][0].copy()
        for values, agents in columns[1:]:
            found[agents] = values[agents]
        return found

    def setting_keys(self, learner: str) -> list[tuple[int, ...]]:
        """Return a key for each agent. Equal keys mean equal values of a learner's settings."""
        records = self.learner_states(learner)
        words = records.data.view(np.int64)[:, _setting_words(records.kind)]
        return list(map(tuple, words.tolist()))

    def arrays_of(self, learner: str, agent: int) -> dict[str, Arrays]:
        """Return an agent's "shared" and "own" arrays, if it has had this learner."""
        keys = arrays_keys(self.scenario, learner, agent)
        return {key.part: self.arrays[key] for key in keys if key in self.arrays}

    def provide_arrays(self, learner: str, agents: Iterable[int], seed: int) -> None:
        """Make the arrays that agents need with a learner, unless they have them."""
        needed = (key for agent in agents for key in arrays_keys(self.scenario, learner, agent))
        if missing := [key for key in dict.fromkeys(needed) if key not in self.arrays]:
            check_arrays(self.scenario, [*self.arrays, *missing])
            self.arrays |= starting_records(self.scenario, seed, missing)

    @property
    def array_bytes(self) -> int:
        return sum(each._bytes.nbytes for each in self.arrays.values())

    @property
    def without_curves(self) -> Bytes:
        return self.data[: self.blueprint.parts["curve"].start]

    @property
    def curve(self) -> Floats:
        """Return the sums of the measures over the whole run, with a row for each bin."""
        return self._table("curve", curves.BINS)

    @property
    def recent(self) -> Floats:
        """Return the measures of the last episodes, with a row for each, as a ring buffer."""
        return self._table("recent", int(self.scenario.value("outcome_episodes")))

    @property
    def group_curve(self) -> Floats:
        return self._table("group_curve", curves.BINS)

    @property
    def group_recent(self) -> Floats:
        return self._table("group_recent", len(self.recent))

    def _table(self, part: str, rows: int) -> Floats:
        numbers = self.part(part).view(np.float64)
        return numbers.reshape(rows, len(numbers) // rows)

    @property
    def size(self) -> int:
        """Return the size in bytes, with the tables and the arrays."""
        return self.data.nbytes + tables_bytes(self.tables) + self.array_bytes

    def copy(self, *, sharing_tables: bool = False, only: int | None = None) -> "State":
        """Return a copy. With `only`, it shares the arrays that are not that agent's."""
        tables = self.tables if sharing_tables else copy_tables(self.tables)
        twin = State(self.scenario, self.data.copy(), tables, self.blueprint)
        own = {
            key: it for key, it in self.arrays.items() if only is None or key.owner in (only, NONE)
        }
        twin.arrays = self.arrays | dict(zip(own, copies_of(list(own.values())), strict=True))
        return twin

    def become(self, other: "State") -> bool:
        """Take on another state's bytes, but not its tables. Return False if they do not fit."""
        if other.scenario is not self.scenario or other.arrays.keys() != self.arrays.keys():
            return False
        words, links = self.part("world").view(np.int64), _link_words(type(self.world))
        addresses = words[links]  # The copy's would lead to its own memory.
        self.data[:] = other.data
        words[links] = addresses
        for key, record in self.arrays.items():
            record._bytes[:] = other.arrays[key]._bytes
        return True

    def learning_curve(self) -> EpisodeRows:
        """Return the mean measures of the whole run so far, in at most BINS bins of episodes."""
        return self.columns(*self._binned(self.curve))

    def recent_episodes(self, most: int = sys.maxsize) -> EpisodeRows:
        """Return the last `outcome_episodes` episodes, or the last `most` of them, one by one."""
        return self.columns(*self._latest(self.recent, most))

    def group_history(self) -> GroupRows:
        """Return a crowd's groups over the whole run, in the bins of `learning_curve`."""
        table, episodes = self._binned(self.group_curve)
        return GroupRows.of(episodes, table, self.scenario.groups)

    def recent_groups(self, most: int = sys.maxsize) -> GroupRows:
        """Return a crowd's groups in each of the `recent_episodes`."""
        table, episodes = self._latest(self.group_recent, most)
        return GroupRows.of(episodes, table, self.scenario.groups)

    def _binned(self, curve: Floats) -> tuple[Floats, NDArray[np.int64]]:
        episodes = self.world.episode
        width = 1 << curves.bin_shift(episodes)
        ends = np.minimum(np.arange(width, episodes + width, width), episodes)
        return curve[: len(ends)] / np.diff(ends, prepend=0)[:, None], ends

    def _latest(self, recent: Floats, most: int) -> tuple[Floats, NDArray[np.int64]]:
        episodes = self.world.episode
        numbers = np.arange(max(0, episodes - min(len(recent), most)), episodes)
        return recent[numbers % len(recent)], numbers + 1

    def columns(self, table: Floats, episodes: NDArray[np.int64] | None = None) -> EpisodeRows:
        """Return views of the named parts of some rows of `curve` or `recent`."""
        episodes = np.arange(len(table)) if episodes is None else episodes
        names = tuple(each.name for each in self.world.tallies)
        return EpisodeRows.of(episodes, table, len(self.agents), names)

    def refresh(self, seed: int) -> None:
        """Work out all derived fields again, after a change from outside the engine."""
        world = self.world
        reset_fields(world, Role.DERIVED, skip=fields_of(World))
        for name, field in fields_of(self.agents.kind).items():
            if field.role is Role.DERIVED and name not in fields_of(Agent):
                self.agents[name][:] = field.start
        np.asarray(world._standing)[:], self.agents["_counted_in"][:] = 0, NONE
        world._standing_is_right = False
        with running_code_of(world.name):
            world.derive()
        world.stale = True
        for number, name in enumerate(self.scenario.learners):
            self._derive_tables(number, name)
        for name, agents in self.users().items():
            self.provide_arrays(name, agents, seed)
            sharing = sorted(sharers(self.scenario, name).intersection(agents))
            learns_last = self.learner_states(name)["learns_last"]
            learns_last[agents], learns_last[sharing[:-1]] = True, False

    def _derive_tables(self, number: int, learner: str) -> None:
        """Work out which tables each agent has with a learner, and what they count."""
        code, records = self.scenario.learners[learner].code, self.learner_states(learner)
        owners: Any = 0 if code.shared_tables else np.arange(len(records))
        records["first_table"][:] = table_number(number, owners, 0)
        for agents in grouped(self.setting_keys(learner)):
            setting = partial(setting_of, records.kind._over(records.data[agents[0]]))
            views = code.table_views(self.world, setting)
            records["views"][agents] = sum(it << at * VIEW_BITS for at, it in enumerate(views))
            records["table_count"][agents] = len(views)
            records["counts_caused"][agents] = setting("credit") == "caused"

    def begin_episode(self) -> None:
        """Reset the world for a new episode, and clear the traces of the last step."""
        with running_code_of(self.world.name):
            self.world._begin_episode()
        self.turns["chooser"][:] = self.turns["steered"][:] = NONE
        self.agents["events"][:] = 0


def initial_state(scenario: Scenario, seed: int) -> State:
    """Return the state before a run's first step."""
    blueprint, model, count = Blueprint.of(scenario), scenario.world, len(scenario.agents)
    layout = scenario.layout(seed)
    alike = grouped(models(scenario))
    for agent, *_ in alike:
        scenario.check_pairing(agent, scenario.agents[agent].learner)
    data = np.zeros(blueprint.parts["recent"].stop, np.uint8)
    state = State(scenario, data, build_tables(starting_rows(scenario)), blueprint)
    state.part("world")[:], state.part("cells")[:] = model._bytes, cell_memory(model, layout)
    type(model)._over(state.part("world"))._seed = seed
    for name, kind in blueprint.kinds.items():
        state.part(name).reshape(count, -1)[:] = blank(kind)
    streams = np.random.SeedSequence(seed).generate_state(1 + count, np.uint64).tolist()
    state.world.stream, *rest = map(signed, streams)
    state.agents["index"][:], state.turns["stream"][:] = range(count), rest
    if not model.ties_in_reading_order:
        # These draws have their own seed, so that they do not change the streams above.
        draws = np.random.SeedSequence([seed, 1]).generate_state(max(count, MAX_PARTIES) + 1)
        leanings = [LEANINGS[each % len(LEANINGS)] for each in draws.tolist()]
        state.world._rules_leaning = leanings.pop(MAX_PARTIES)
        state.agents["_leaning"][:] = leanings[:count]
    for agents in alike:
        _follow_plan(state, agents)
    for agent, start in scenario.starts.items():
        if start.leaning != NONE:
            state.agents[agent]._leaning = start.leaning
        memory = state.memories(start.learner)[agent]
        for name, value in start.memory.items():
            if name in fields_of(type(memory)):
                memory[name] = value
        if start.learned_in.map != scenario.map:
            with running_code_of(start.learner):
                memory.adapt_to_map(state.world)
    state.refresh(seed)
    state.begin_episode()
    return state


def _follow_plan(state: State, agents: list[int]) -> None:
    """Give their learner, strategy and settings to some agents whose plans are alike."""
    scenario, agent = state.scenario, agents[0]
    plan = scenario.agents[agent]
    if plan.start and plan.learner == LEARNER and has_network(plan):
        check_network(scenario, agent, plan.start)
    state.turns["learner"][agents] = list(scenario.learners).index(plan.learner)
    for name, learner in scenario.learners.items():
        records = state.learner_states(name)
        record = records.kind._over()
        set_weights(record, scenario.weights(agent, name))
        for setting in learner_settings(learner.code):
            write_setting(record, setting.name, scenario.value(setting.name, agent, name))
        if name == plan.learner:
            record.strategy = adaptation_number(scenario, plan.adaptation)
        records.data[agents] = record._bytes
    for name, owners in scenario.strategies_by_setting.items():
        for strategies in map(state.strategies, owners):
            strategy = strategies.kind._over(strategies.data[agent])
            write_setting(strategy, name, scenario.value(name, agent))
            strategies.data[agents] = strategy._bytes


def check_network(scenario: Scenario, agent: int, start: WarmStart) -> None:
    """Raise if a pretrained network does not fit an agent, which would then start blank."""
    if not fits(array_fields(scenario, agent, start.learner).get(SHARED, {}), SHARED, start.memory):
        raise UserError(OTHER_SHAPE)


@memoized
def _setting_words(kind: type[Record]) -> list[int]:
    fields = fields_of(kind).items()
    return [each.offset for name, each in fields if name.startswith(SETTING_PREFIX)]


@memoized
def _link_words(kind: type[Record]) -> list[int]:
    links = (each for each in fields_of(kind).values() if isinstance(each, LinkField))
    return [word for each in links for word in range(each.offset, each.offset + each.words)]


def reset_fields(record: Record, role: Role, skip: Container[str] = ()) -> None:
    """Set a record's fields of one role back to their starting values."""
    for name, field in fields_of(type(record)).items():
        if field.role is role and name not in skip:
            record[name] = copy(field.start)


def set_weights(learner_state: LearnerState, weights: Iterable[float]) -> None:
    given = list(weights)
    learner_state["weights"] = given + [0.0] * (len(learner_state.weights) - len(given))


def adaptation_number(scenario: Scenario, name: str) -> int:
    """Return the number of a strategy that adapts its weights, or NONE for an empty name."""
    return list(scenario.adaptations).index(name) if name else NONE


def _unpickled(scenario: Scenario, data: Bytes, rows: Any, arrays: dict[ArraysKey, Bytes]) -> State:
    state = State(scenario, data.copy(), build_tables(rows))
    for key, given in arrays.items():
        kind = record_class(scenario, key, user_of(scenario, key))
        state.arrays[key] = copy_arrays(kind._over(given.copy()))
    state.world.stale = True
    return state
