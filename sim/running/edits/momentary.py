"""Edits that make sense only at one moment of one run, so they are not repeated on other seeds.

Some change the episode in progress. The next episode begins from the map, as usual.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
import pydantic

from sim.engine import grid, journal
from sim.engine.layout import FIRST_SIDE_VIEW, MADE_VIEW, NONE, STATE, agent_label
from sim.engine.tables import table_parts
from sim.learners.contract.base import Learner
from sim.learners.contract.explanations import number
from sim.records.fields import Limit
from sim.records.record import fields_of
from sim.running.addresses import Address, first_table
from sim.running.edits.base import BaseEdit, check_action
from sim.running.simulation import Simulation
from sim.running.table_keys import view_names
from sim.support.errors import UserError, known_name
from sim.support.settings import Setting
from sim.worlds.contract.building import AnyWorld
from sim.worlds.contract.declarations import Thing
from sim.worlds.contract.maps import Position

_WIDEST_GAUGE = 10**15
VALUE = Setting("a value", "", 0.0, -1e12, 1e12)

_Word = Annotated[int, pydantic.Field(ge=-(2**63), lt=2**63)]


@dataclass(frozen=True)
class Steer(BaseEdit):
    """Choose an agent's next action for it. Its learner learns from the action as usual."""

    action: int
    kind: Literal["steer"] = "steer"

    def check(self, simulation: Simulation) -> None:
        check_action(simulation, self.action)

    def apply(self, simulation: Simulation) -> None:
        simulation.turns["steered"][list(self.agents)] = self.action

    def describe(self, simulation: Simulation) -> str:
        return f"steered {simulation.world.action_names[self.action]}"


@dataclass(frozen=True)
class Move(BaseEdit):
    """Place an agent in another cell. This is not a step into that cell, so it earns nothing."""

    cell: Position
    kind: Literal["move"] = "move"
    words = "moved to {cell}"

    def check(self, simulation: Simulation) -> None:
        if len(self.agents) > 1:
            raise UserError("agents are moved one at a time. Name one.")
        _check_open(simulation, self.cell)

    def check_now(self, simulation: Simulation) -> None:
        _check_under_way(simulation)
        _check_not_wall(simulation, self.cell)
        mover = simulation.agents[self.agents[0]]
        if mover.goal != NONE:
            raise UserError(
                f"{agent_label(mover.index)} has settled on "
                f"{simulation.world.goal_name(mover.goal)}. Go back to before it did."
            )
        target = grid.cell_at(*self.cell)
        for other in simulation.agents:
            if other.cell == target and mover.cell != target:
                raise UserError(f"{agent_label(other.index)} is in {self.cell}. Use another cell.")

    def apply(self, simulation: Simulation) -> None:
        simulation.agents[self.agents[0]].cell = grid.cell_at(*self.cell)


@dataclass(frozen=True)
class Put(BaseEdit):
    """Put a thing in an empty cell, or on the trace that such a thing left there."""

    thing: str
    cell: Position
    kind: Literal["put"] = "put"
    words = "{thing} put in {cell}"

    def check(self, simulation: Simulation) -> None:
        _check_loose(self._declared(simulation.world))
        _check_open(simulation, self.cell)

    def check_now(self, simulation: Simulation) -> None:
        _check_under_way(simulation)
        _check_not_wall(simulation, self.cell)
        there = thing_in(simulation.world, self.cell)
        if there and there.trace_of != self._declared(simulation.world).name:
            raise UserError(f"{self.cell} is not empty ({there.name}). Use another cell.")

    def apply(self, simulation: Simulation) -> None:
        simulation.world.put(grid.cell_at(*self.cell), self._declared(simulation.world).name)

    def _declared(self, world: AnyWorld) -> Thing:
        things = {each.name: each for each in world.legend}
        return things[known_name("thing", self.thing, things)]


@dataclass(frozen=True)
class Remove(BaseEdit):
    """Take away the thing in a cell."""

    cell: Position
    kind: Literal["remove"] = "remove"
    words = "{cell} cleared"

    def check(self, simulation: Simulation) -> None:
        _check_open(simulation, self.cell)

    def check_now(self, simulation: Simulation) -> None:
        _check_under_way(simulation)
        if not (there := thing_in(simulation.world, self.cell)):
            raise UserError(f"{self.cell} holds nothing to remove. Use another cell.")
        _check_loose(there)

    def apply(self, simulation: Simulation) -> None:
        simulation.world.clear(grid.cell_at(*self.cell))


@dataclass(frozen=True)
class SetGauge(BaseEdit):
    """Set one of the world's gauges, such as a robot's energy."""

    name: str
    value: int
    kind: Literal["gauge"] = "gauge"
    words = "{name} = {value:,}"

    def check(self, simulation: Simulation) -> None:
        # A setting that limits the gauge may have another value at another step.
        changing = [name for name, each in simulation.scenario.catalog.items() if not each.fixed]
        gauge_range(simulation.world, self.name, changing).parse(self.value)

    def check_now(self, simulation: Simulation) -> None:
        gauge_range(simulation.world, self.name).parse(self.value)
        _check_under_way(simulation)

    def apply(self, simulation: Simulation) -> None:
        name = gauge_range(simulation.world, self.name).name
        simulation.agents[name][list(self.agents)] = self.value


def loose_things(world: AnyWorld) -> list[Thing]:
    """Return the things that can be put down and removed. A map can have any number of them."""
    return [each for each in world.legend if len(each.characters) == 1 and not each.owned]


def thing_in(world: AnyWorld, cell: Position) -> Thing | None:
    return next((each for each in world.legend if world.has(grid.cell_at(*cell), each.name)), None)


def gauge_range(world: AnyWorld, name: str, ignored: Collection[str] = ()) -> Setting:
    """Return a gauge's name and range as a `Setting`. Limits by `ignored` settings are dropped."""
    if not world.gauges:
        raise UserError(f"agents have no {name} in the {world.name} world, which has no gauge.")
    name = known_name("gauge", name, [each.name for each in world.gauges])
    declared = fields_of(world.agent_class)[name]

    def limit(given: Limit, otherwise: int) -> float:
        if given is None or given in ignored:
            return otherwise
        return world.setting(given) if isinstance(given, str) else given

    low, high = limit(declared.low, -_WIDEST_GAUGE), limit(declared.high, _WIDEST_GAUGE)
    return Setting(name, "", 0, low, high)


def _check_loose(thing: Thing) -> None:
    if not thing.characters:
        raise UserError(f"only the world's rules put down and take away {thing.many}.")
    if len(thing.characters) > 1 or thing.owned:
        raise UserError(f"the map fixes where its {thing.many} are. Edit the map instead.")


def _check_open(simulation: Simulation, cell: Position) -> None:
    layout = simulation.scenario.map
    if not layout.has_cell(*cell):
        raise UserError(
            f"{cell} is off the map. Use rows 0 to {layout.height - 1} "
            f"and columns 0 to {layout.width - 1}."
        )
    if not simulation.world.setting("new_maps"):  # or else the walls depend on the episode
        _check_not_wall(simulation, cell)


def _check_not_wall(simulation: Simulation, cell: Position) -> None:
    if simulation.world.is_wall(grid.cell_at(*cell)):
        raise UserError(f"{cell} is a wall. Use an open cell, or edit the map.")


def _check_under_way(simulation: Simulation) -> None:
    if simulation.world.over:
        raise UserError(
            f"episode {simulation.episode:,} is over, and the next begins from the map. "
            "Take a step first, or go back one."
        )


# Edits that overwrite a number which an agent has learned


@dataclass(frozen=True)
class SetValue(BaseEdit):
    """Set an action's value in some states, which may be in several tables of one learner."""

    learner: str
    states: tuple[tuple[str, _Word, _Word], ...]  # each is a table's name and a key's two words
    action: int
    value: float
    kind: Literal["value"] = "value"

    @classmethod
    def at(
        cls, run: Simulation, agent: int, states: Sequence[Address], action: int, value: float
    ) -> "SetValue":
        """Make the edit from the addresses of states, which must all belong to one learner."""
        learner = list(run.learners)[table_parts(states[0].table)[0]]
        named = tuple((each.table_name(run), each.low, each.high) for each in states)
        return cls((agent,), learner, named, action, float(VALUE.parse(value)))

    def addresses(self, simulation: Simulation) -> list[Address]:
        learner = simulation.scenario.find_learner(self.learner)
        names = view_names(simulation.world, learner.code).items()
        views = {name: view for view, name in names if not FIRST_SIDE_VIEW <= view < MADE_VIEW}
        learner_number = list(simulation.learners).index(learner.name)
        firsts = [first_table(simulation, learner_number, agent) for agent in self.agents]
        return [
            Address(first | views[known_name("table", name, views)], *key)
            for first in firsts
            for name, *key in self.states
        ]

    def check(self, simulation: Simulation) -> None:
        VALUE.parse(self.value)
        check_action(simulation, self.action)
        self.addresses(simulation)

    def check_now(self, simulation: Simulation) -> None:
        for address in self.addresses(simulation):
            address.row(simulation)  # This raises if the tables are full.

    def apply(self, simulation: Simulation) -> None:
        tables = simulation.state.tables
        for address in self.addresses(simulation):
            row = address.row(simulation)
            with journal.changing(tables, row):
                entry = tables.rows[row]
                entry["visits"] = max(entry["visits"], 1)  # only visited rows are saved
                entry["values"][self.action] = self.value
                entry["written"][self.action] = simulation.step

    def describe(self, simulation: Simulation) -> str:
        return f"{simulation.world.action_names[self.action]} is worth {number(self.value, 4)}"


@dataclass(frozen=True)
class SetMemory(BaseEdit):
    """Set a float that a learner keeps outside its tables."""

    learner: str
    name: str
    place: int  # the index in the flattened array, or 0 for a single number
    value: float
    kind: Literal["memory"] = "memory"

    def check(self, simulation: Simulation) -> None:
        memory = simulation.state.memories(simulation.scenario.find_learner(self.learner).name)[0]
        if self.name not in (names := learned_fields(memory)):
            hint = f"Choose from {', '.join(names)}." if names else "It has only its tables."
            raise UserError(f"{self.learner} keeps no {self.name}. {hint}")
        declared = fields_of(type(memory))[self.name]
        Setting(f"the place in {self.name}", "", 0, 0, declared.words - 1).parse(self.place)
        low = declared.low if isinstance(declared.low, int | float) else VALUE.low
        high = declared.high if isinstance(declared.high, int | float) else VALUE.high
        Setting(self.name, "", 0.0, low, high).parse(self.value)

    def apply(self, simulation: Simulation) -> None:
        memories = simulation.state.memories(simulation.scenario.find_learner(self.learner).name)
        for agent in self.agents:
            memories[self.name][agent, ...].flat[self.place] = self.value

    def describe(self, simulation: Simulation) -> str:
        return f"{self.name} set to {number(self.value, 4)}"


def learned_fields(memory: Learner) -> list[str]:
    """Return the names of the floats, and arrays of floats, in a learner's own state."""
    fields = fields_of(type(memory)).items()
    return [name for name, each in fields if each.role is STATE and each.dtype == np.float64]
