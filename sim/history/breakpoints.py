"""Breakpoints: conditions to stop on, going forwards, or to search for, going backwards."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sim.engine import events, watches
from sim.engine.grid import cell_at
from sim.engine.layout import Records, agent_label
from sim.running.simulation import Simulation
from sim.scenarios.scenario import Scenario
from sim.support.errors import UserError, known_name, quoted
from sim.support.settings import Setting
from sim.worlds import WORLDS
from sim.worlds.maps import Position


@dataclass(frozen=True)
class Condition:
    name: str
    words: str  # what an agent did, with {} for the number or cell
    kind: int = watches.EVENT
    events: int = 0
    worlds: tuple[str, ...] = tuple(WORLDS)
    number: Setting | None = None

    @property
    def of_an_agent(self) -> bool:
        return self.kind not in (watches.EPISODE, watches.STEP)


def _event(name: str, event: int, worlds: tuple[str, ...] = tuple(WORLDS)) -> Condition:
    return Condition(name, events.WORDS[event], events=event, worlds=worlds)


_GARBAGE = ("garbage",)
_LEVEL = Setting("the energy level", "", 30, 1, 1_000_000)
_CHANGE = Setting("the change", "", {"goals": 0.1, "garbage": 10.0}, 0, 1e12)
_COUNT = Setting("the number", "", 100, 1, 10**15)
CONDITIONS = {
    condition.name: condition
    for condition in (
        Condition(
            "energy-below", "fell below energy {}", watches.ENERGY_BELOW, 0, _GARBAGE, _LEVEL
        ),
        _event("stranded", events.STRANDED, _GARBAGE),
        _event("pick-up", events.PICKED_UP, _GARBAGE),
        _event("delivery-own", events.DELIVERED_OWN, _GARBAGE),
        _event("delivery-other", events.DELIVERED_OTHER, _GARBAGE),
        _event("blocked", events.BLOCKED_BY_AGENT, _GARBAGE),
        _event("goal-claimed", events.CLAIMED, ("goals",)),
        _event("aim-changed", events.AIM_CHANGED),
        _event("exploring", events.EXPLORED),
        Condition("cell-entered", "entered cell {}", watches.CELL_ENTERED),
        Condition(
            "large-update", "changed a value by {} or more", watches.LARGE_UPDATE, number=_CHANGE
        ),
        Condition("episode", "episode {} begins", watches.EPISODE, number=_COUNT),
        Condition("step", "step {} of the run", watches.STEP, number=_COUNT),
    )
}


@dataclass(frozen=True)
class Breakpoint:
    condition: Condition
    value: float | Position | None = None
    agent: int | None = None  # or any

    @classmethod
    def parse(cls, text: str, scenario: Scenario) -> "Breakpoint":
        """From text such as `stranded`, `b.energy-below=20` or `cell-entered=3,4`."""
        name, _, given = text.partition("=")
        agent, name = scenario.split_agent(name)
        condition = CONDITIONS[known_name("breakpoint", name, CONDITIONS)]
        if scenario.world_name not in condition.worlds:
            raise UserError(f"{condition.name} cannot happen in the {scenario.world_name} world.")
        if condition.kind == watches.CELL_ENTERED:
            return cls(condition, _parse_cell(given, scenario), agent)
        if condition.number:
            return cls(condition, float(condition.number.parse(given)), agent)
        if given:
            raise UserError(f"{condition.name} takes no value. Remove {quoted('=' + given)}.")
        return cls(condition, None, agent)

    @property
    def value_text(self) -> str:
        if isinstance(self.value, tuple):
            return f"{self.value[0]},{self.value[1]}"
        return "" if self.value is None else f"{self.value:.15g}"

    def describe(self, agent: int) -> str:
        words = self.condition.words.format(self.value_text)
        return f"{agent_label(agent)} {words}" if self.condition.of_an_agent else words


def to_watches(breakpoints: Sequence[Breakpoint]) -> Records:
    array = np.zeros(len(breakpoints), watches.WATCH)
    for watch, each in zip(array, breakpoints, strict=True):
        watch.kind, watch.number, watch.stops = each.condition.kind, each.condition.events, True
        watch.agents = -1 if each.agent is None else 1 << each.agent
        if isinstance(each.value, tuple):
            watch.number = cell_at(*each.value)
        elif each.value is not None:
            watch.number, watch.level = int(each.value), each.value
    return array


def hits(breakpoints: Sequence[Breakpoint], simulation: Simulation) -> list[tuple[Breakpoint, int]]:
    """Those that hold for the step on show, each with the agent that it holds for."""
    array = to_watches(breakpoints)
    watches.check(simulation.world, simulation.agents, array)
    checked = zip(breakpoints, array, strict=True)
    return [(each, int(watch.hit_agent)) for each, watch in checked if watch.hit_step]


def _parse_cell(text: str, scenario: Scenario) -> Position:
    row, comma, column = text.strip("() ").partition(",")
    if not comma:
        raise UserError(
            f"a cell is ROW,COLUMN, counted from 0 at the top left, not {quoted(text)}."
        )
    layout = scenario.map
    return (
        int(Setting("the row", "", 0, 0, layout.height - 1).parse(row)),
        int(Setting("the column", "", 0, 0, layout.width - 1).parse(column)),
    )
