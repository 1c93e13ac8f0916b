"""Edits that overwrite a number which an agent has learned."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
import pydantic

from sim.engine import journal
from sim.engine.layout import FIRST_SIDE_VIEW, MADE_VIEW, STATE
from sim.engine.tables import table_parts
from sim.learners.contract.base import Learner
from sim.learners.contract.explanations import number
from sim.records.record import fields_of
from sim.running.addresses import Address, first_table
from sim.running.edits.base import BaseEdit, check_action
from sim.running.simulation import Simulation
from sim.running.table_keys import view_names
from sim.support.errors import UserError, known_name
from sim.support.settings import Setting

VALUE = Setting("a value", "", 0.0, -1e12, 1e12)

_Word = Annotated[int, pydantic.Field(ge=-(2**63), lt=2**63)]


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
        cls,
        simulation: Simulation,
        agent: int,
        states: Iterable[Address],
        action: int,
        value: float,
    ) -> "SetValue":
        """Make the edit from the addresses of states, which must all belong to one learner."""
        states = list(states)
        learner = list(simulation.learners)[table_parts(states[0].table)[0]]
        named = tuple((each.table_name(simulation), each.low, each.high) for each in states)
        return cls((agent,), learner, named, action, float(VALUE.parse(value)))

    def addresses(self, simulation: Simulation) -> list[Address]:
        learner = simulation.scenario.find_learner(self.learner)
        views = {
            name: view
            for view, name in view_names(simulation.world, learner.code).items()
            if not FIRST_SIDE_VIEW <= view < MADE_VIEW
        }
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
        low, high = (
            given if isinstance(given, int | float) else widest
            for given, widest in ((declared.low, VALUE.low), (declared.high, VALUE.high))
        )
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
