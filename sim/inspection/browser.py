"""An agent's tables to browse: their states in words, and each table's share of the decisions."""

from collections import Counter
from dataclasses import dataclass
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from sim.engine.layout import MADE_VIEW, ONLY_CHOICE, STEERED, agent_label
from sim.engine.tables import Rows, table_parts, used_rows
from sim.history.replay import finding_episodes, replaying
from sim.history.timeline import Timeline
from sim.inspection.wording import Printed, columns, counted, episode_range, figure
from sim.learners.situation import MADE_BITS
from sim.plugins.failures import running_code_of
from sim.running.addresses import Address, tables_in_use
from sim.running.recording import Columns, Taps
from sim.running.simulation import Simulation
from sim.support.errors import known_name
from sim.support.settings import Setting
from sim.support.slicing import Job

Order = Literal["visits", "value"]
ORDERS: tuple[Order, ...] = get_args(Order)
USUAL_STATES = 10
STATES = Setting("the number of states", "", USUAL_STATES, 1, 10_000)
_ROWS_AT_ONCE = 1 << 15


@dataclass(frozen=True)
class Entry:
    state: Address
    saw: list[str]
    visits: int
    values: list[float]  # of every action, as which were legal is not kept
    written: list[int | None]  # the step that last wrote each


@dataclass(frozen=True)
class Page(Printed):
    """A page holds the leading states of one table."""

    agent: str
    table: str
    actions: tuple[str, ...]
    states: int  # that the table has met
    written_states: int  # in which it has ever written a value
    entries: list[Entry]

    def __str__(self) -> str:
        rows = (
            [f"{each.visits:,}", *map(figure, each.values), "; ".join(each.saw)]
            for each in self.entries
        )
        return (
            f"{self.agent}'s table “{self.table}” has met {counted(self.states, 'state')}, "
            f"and written values in {self.written_states:,}:\n"
            + columns(("visits", *self.actions, "state"), rows, left=(len(self.actions) + 1,))
        )


def table_names(simulation: Simulation, agent: int) -> dict[str, int]:
    """Return the number of each table of the agent's present learner, by its name."""
    numbers = tables_in_use(simulation, agent)
    return {Address(number, 0, 0).table_name(simulation): number for number in numbers}


def browsing(
    simulation: Simulation, agent: int, table: str, order: Order, count: int = USUAL_STATES
) -> Job[Page]:
    """Return a table's first states, by their visits or by their highest value."""
    tables, count = table_names(simulation, agent), int(STATES.parse(count))
    name, rows = known_name("table", table, tables), used_rows(simulation.state.tables)
    leading, states, written = rows[:0], 0, 0
    for first in range(0, len(rows), _ROWS_AT_ONCE):
        part = rows[first : first + _ROWS_AT_ONCE]
        part = part[(part["table"] == tables[name]) & (part["visits"] > 0)]
        states, written = states + len(part), written + int(part["written"].any(axis=1).sum())
        leading = _first(np.concatenate([leading, _first(part, order, count)]), order, count)
        yield first / len(rows)
    entries = []
    for number, key, visits, _, values, steps in leading.tolist():
        state, writes = Address(number, *key.tolist()), [step or None for step in steps.tolist()]
        saw = describe_state(simulation, agent, state)
        entries.append(Entry(state, saw, visits, values.tolist(), writes))
        yield 1.0
    return Page(agent_label(agent), name, simulation.world.action_names, states, written, entries)


def _first(rows: Rows, order: Order, count: int) -> Rows:
    """Return the leading rows. Keys settle ties, so that the order owes nothing to the storage."""
    merit: NDArray[Any] = rows["visits"] if order == "visits" else rows["values"].max(axis=1)
    if len(rows) > count:
        near = merit >= np.partition(merit, -count)[-count]
        rows, merit = rows[near], merit[near]
    return rows[np.lexsort([*rows["key"].T, -merit])[:count]]


def describe_state(simulation: Simulation, agent: int, state: Address) -> list[str]:
    """Return a phrase for each thing that a state's key holds."""
    # The world's model, since its wording may draw on the episode on show.
    world, view, key = simulation.scenario.world, table_parts(state.table)[2], state[1:]
    if view == MADE_VIEW:
        numbers = np.array(key, "<i8").view(f"<i{MADE_BITS // 8}").tolist()
        return [f"its own state {tuple(numbers[: simulation.turns[agent].made[2] or None])}"]
    packing = world.plan.sensing.packing(view)
    if any(word >= len(key) for word, *_ in packing.values()):
        return ["a state too large to be read back from its key"]
    seen = {
        sense: (key[word] >> shift & mask) - bias
        for sense, (word, shift, mask, bias) in packing.items()
    }
    with running_code_of(world.name):
        return world.describe_senses(seen)


@dataclass(frozen=True)
class Decisions(Printed):
    """How often each table decided. A steered step, or one with a single choice, is no decision."""

    agent: str
    episodes: tuple[int, int]
    counts: dict[str, int]  # by table; combined values go by their own name

    @property
    def shares(self) -> dict[str, float]:
        total = max(sum(self.counts.values()), 1)
        return {name: count / total for name, count in self.counts.items()}

    def __str__(self) -> str:
        rows = (
            [name, f"{self.counts[name]:,}", f"{part:.1%}"] for name, part in self.shares.items()
        )
        return (
            f"Which table decided for {self.agent} in {episode_range(*self.episodes)}:\n"
            + columns(("table", "decisions", "share"), rows, left=(0,))
        )


def counting_decisions(timeline: Timeline, agent: int, episodes: tuple[int, int]) -> Job[Decisions]:
    counts = Counter(dict.fromkeys(table_names(timeline.simulation, agent), 0))

    def taps(simulation: Simulation) -> Taps:
        return {
            name: simulation.turns[name][agent, ...] for name in ("table", "combined", "manner")
        }

    def take(simulation: Simulation, seen: Columns) -> None:
        names = [*table_names(simulation, agent), simulation.memory(agent).combined_name]
        deciders = np.where(seen["combined"], len(names) - 1, seen["table"])
        free = (seen["manner"] != STEERED) & (seen["manner"] != ONLY_CHOICE)
        for name, count in zip(names, np.bincount(deciders[free]).tolist(), strict=False):
            counts.update({name: count} if count else {})

    stretch = yield from finding_episodes(timeline, *episodes)
    yield from replaying(timeline, stretch, taps, take)
    return Decisions(agent_label(agent), episodes, dict(counts))
