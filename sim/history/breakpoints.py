"""A breakpoint is a condition to stop on, or to search for. The engine checks it as a *watch*."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sim.engine import watches
from sim.engine.grid import cell_at
from sim.engine.layout import NONE, agent_label
from sim.engine.watches import Watch, Watches
from sim.plugins.built_in import WORLDS
from sim.records.record import Records, fields_of
from sim.running.simulation import Simulation
from sim.running.stepping.binding import EngineBinding
from sim.scenarios.scenario import Scenario
from sim.support.errors import UserError, known_name, quoted
from sim.support.settings import Setting
from sim.worlds.contract.building import AnyWorld
from sim.worlds.contract.maps import Position


@dataclass(frozen=True)
class StopCondition:
    """A kind of breakpoint that a world offers, such as `energy-below`."""

    name: str
    words: str  # what happened, with {} in place of the breakpoint's number or cell
    kind: int = watches.EVENT
    number: Setting | None = None  # the range of the breakpoint's number, if it takes one
    events: int = 0  # the event's bit
    offsets: tuple[int, int] = (0, 0)  # in an agent: of a gauge, and of its value before the step

    @property
    def of_an_agent(self) -> bool:
        return self.kind not in (watches.EPISODE, watches.STEP)


def conditions(world: AnyWorld | type[AnyWorld]) -> dict[str, StopCondition]:
    """Return the conditions that a world offers, by name."""
    offsets = {name: each.offset for name, each in fields_of(world.agent_class).items()}
    size = Setting("the change", "", world.reward_scale / 10, 0, 1e12)
    count = Setting("the number", "", 100, 1, 10**15)
    found = []
    for gauge in world.gauges:
        name, words = f"{gauge.name}-below", f"fell below {gauge.name} {{}}"
        level = Setting(f"the {gauge.name} level", "", gauge.usual, 1, 1_000_000)
        places = offsets[gauge.name], offsets[gauge.before]
        found.append(StopCondition(name, words, watches.GAUGE_BELOW, level, offsets=places))
    for bit, event in world.event_bits().items():
        if event.stops:
            found.append(StopCondition(event.name, event.words, events=bit))
    found += [
        StopCondition("cell-entered", "entered cell {}", watches.CELL_ENTERED),
        StopCondition("large-update", "changed a value by {} or more", watches.LARGE_UPDATE, size),
        StopCondition("episode", "episode {} begins", watches.EPISODE, count),
        StopCondition("step", "step {} of the run", watches.STEP, count),
    ]
    return {each.name: each for each in found}


def built_in_condition_names() -> list[str]:
    return list(dict.fromkeys(name for each in WORLDS.values() for name in conditions(each.code)))


@dataclass(frozen=True)
class Breakpoint:
    """A condition with its number or cell, for one agent or for any agent."""

    condition: StopCondition
    value: float | Position | None = None
    agent: int | None = None

    @classmethod
    def parse(cls, text: str, scenario: Scenario) -> "Breakpoint":
        """Read text such as `stranded`, `b.energy-below=20` or `cell-entered=3,4`."""
        name, _, given = text.partition("=")
        agent, name = scenario.split_agent(name)
        known = conditions(scenario.world)
        if name not in known:
            name = known_name("breakpoint", name, [*built_in_condition_names(), *known])
        if name not in known:
            raise UserError(f"{name} cannot happen in the {scenario.world_name} world.")
        condition = known[name]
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
        words = self.condition.words.replace("{}", self.value_text)
        return f"{agent_label(agent)} {words}" if self.condition.of_an_agent else words


def to_watches(breakpoints: Sequence[Breakpoint]) -> Watches:
    array = np.zeros(len(breakpoints), watches.WATCH)
    for watch, each in zip(_records(array), breakpoints, strict=True):
        condition = each.condition
        watch.kind, watch.number, watch.stops = condition.kind, condition.events, True
        watch.agent = NONE if each.agent is None else each.agent
        if isinstance(each.value, tuple):
            watch.number = cell_at(*each.value)
        elif each.value is not None:
            watch.number, watch.level = int(each.value), each.value
        if condition.kind == watches.GAUGE_BELOW:
            watch.number, watch.before = condition.offsets
    return array


def hits(breakpoints: Sequence[Breakpoint], simulation: Simulation) -> list[tuple[Breakpoint, int]]:
    """Return each breakpoint that holds in the present step, with the agent that it holds for."""
    engine = EngineBinding(simulation.state, (), ()).engine
    engine.watches = _records(to_watches(breakpoints))
    engine.check_watches()
    checked = zip(breakpoints, engine.watches, strict=True)
    return [(each, watch.hit_agent) for each, watch in checked if watch.hit_step]


def _records(array: Watches) -> Records[Watch]:
    return Records(Watch, array.view(np.uint8))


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
