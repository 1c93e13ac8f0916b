"""Where a value came from."""

import math
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

import numpy as np

from sim.engine.curves import Floats
from sim.engine.grid import position
from sim.engine.layout import (
    COMBINED,
    ESTIMATE,
    MIXED_REWARD,
    NEXT_VALUE,
    NONE,
    OLD_VALUE,
    RATE,
    TARGET,
)
from sim.history.replay import Stretch, era, replaying
from sim.history.timeline import Timeline
from sim.inspection.choices import chosen_states, senses_alike
from sim.inspection.explanation import explain
from sim.inspection.updates import Visits, joined, no_visits, surviving, visit_taps, visits_in
from sim.inspection.what_if import copying_before
from sim.inspection.wording import Printed, columns, figure
from sim.learners.explanations import Update
from sim.plugins.failures import running_code_of
from sim.running.addresses import Address
from sim.running.recording import Columns, Taps
from sim.running.simulation import Simulation
from sim.support.slicing import Job, silently
from sim.worlds.maps import Position

MOST_LINKS = 100
_MOST_STEPS = 100_000  # whose updates are held at once


def finding_last_write(
    timeline: Timeline, state: Address, action: int, step: int
) -> Job[int | None]:
    """Find the step that wrote a value as it stood after `step`, if any did."""
    then = (yield from timeline.visiting(min(step, timeline.end))).simulation
    row = state.find(then)
    return None if row == NONE else int(then.state.tables.rows[row]["written"][action]) or None


class Origin(Enum):
    """An origin is where the chain of a value's updates ends."""

    REWARD = "That reward paid for it."
    INITIAL = "Most of that is the initial value, and no reward."
    BROUGHT = "Most of that is what it began with, as it came from another run."
    UNPAID = "No reward has reached that value."
    TYPED = "Most of that was typed in."
    OWN_RULE = "The learner wrote most of that by a rule of its own."
    HISTORY = "Most of that is older than this run's history."
    TOO_LONG = f"The chain goes on beyond {MOST_LINKS} updates."


@dataclass(frozen=True)
class Link:
    """A link is the one update that the value which it wrote owes most to."""

    step: int
    episode: int
    agent: str
    cell: Position  # where it chose
    table: str
    action: str
    events: list[str]
    update: Update
    value: float  # as it stood when the link before drew on it, or when the question was asked
    share: float  # of that value, which this update's target makes up


@dataclass(frozen=True)
class Chain(Printed):
    title: str
    links: list[Link]  # back in time: each one's next value is the following one's `value`
    origin: Origin

    def __str__(self) -> str:
        rows = (
            [
                *(f"{each.step:,}", f"{each.episode:,}", str(each.cell), each.table, each.action),
                *map(figure, (each.value, each.update.reward, each.update.next_value or 0.0)),
                " and ".join(each.events),
            ]
            for each in self.links
        )
        header = "step", "episode", "cell", "table", "action", "value", "reward", "next", "it"
        table = [columns(header, rows, left=(2, 3, 4, 8))] * bool(self.links)
        return "\n".join([f"{self.title}:", *table, self.origin.value])


def following_choice(
    timeline: Timeline, agent: int, table: str | None = None, action: int | None = None
) -> Job[Chain]:
    """Follow back a value that the agent has just chosen by: that of its action, unless given."""
    simulation = timeline.simulation
    state, *others = chosen_states(simulation, agent, table)
    action = simulation.agents[agent].action if action is None else action
    combined = simulation.turns[agent].values[COMBINED, action] if others else None
    return following_back(timeline, state, action, timeline.step - 1, combined)


def following_back(
    timeline: Timeline, state: Address, action: int, step: int, combined: float | None = None
) -> Job[Chain]:
    """Follow a value, as it stood after `step`, from update to update back to a reward.

    A value is a weighted sum of its updates' targets, and the largest term is followed. The chain
    ends at its largest discounted reward, once all that could come after is smaller.

    Tables that share an error move their `combined` value towards each target, and not their own.
    So that value is followed, through the updates of the one table.
    """
    simulation, start, links = timeline.simulation, era(timeline, senses_alike).start, list[Link]()
    name, table = simulation.world.action_names[action], state.table_name(simulation)
    title = (
        f"Where the value of “{name}” in table “{table}” came from"
        if combined is None
        else f"Where the combined value of “{name}” came from, by the updates of one table"
    )
    origin = Origin.TOO_LONG
    while len(links) < MOST_LINKS:
        progress = len(links) / (len(links) + 5)  # the length is not known
        stretch = Stretch(start, max(step, start))
        term = yield from silently(
            _finding_largest_term(timeline, state, action, stretch, combined), progress
        )
        if isinstance(term, Origin):
            brought = term is Origin.INITIAL and _was_brought(timeline, state, action)
            origin = Origin.BROUGHT if brought else term
            break
        copy = yield from silently(copying_before(timeline, term.step), progress)
        copy.advance(1)
        place = dict(state.readers(copy))[term.agent]
        links.append(_link(copy, term, place))
        if (paid := _paying_link(links)) is not None:
            return Chain(title, links[: paid + 1], Origin.REWARD)
        (state, action), step = _next_entry(copy, term.agent, place), term.step - 1
        combined = links[-1].update.next_value if copy.turns[term.agent].combined else None
    return Chain(title, links, origin)


def _was_brought(timeline: Timeline, state: Address, action: int) -> bool:
    first = timeline.origin.playhead.simulation
    if not timeline.simulation.scenario.starts or (row := state.find(first)) == NONE:
        return False
    return bool(first.state.tables.rows[row]["values"][action] != state.initial_value(first))


def _paying_link(links: list[Link]) -> int | None:
    """Return the link whose reward weighs most, if it outweighs the rest of the chain."""
    weight, rewards = math.copysign(1, links[0].value), []
    for link in links:
        rewards.append(weight * link.update.reward)
        weight *= link.update.gamma
    rest = weight * (links[-1].update.next_value or 0.0)
    return rewards.index(max(rewards)) if 0 < max(rewards) >= rest else None


class _Term(NamedTuple):
    step: int
    agent: int
    value: float
    share: float


class _Scan:
    """Gathers one value's updates in a stretch, since any edit that replaced the value."""

    def __init__(self, state: Address, action: int) -> None:
        self._state, self._action = state, action
        self.parts: list[Visits] = []
        self.edited: Origin | None = None
        self.first = self.last = (0.0, 0)  # the value and the step that wrote it

    def taps(self, simulation: Simulation) -> Taps:
        entry = self._entry(simulation)
        if not self.parts or entry != self.last:
            if self.parts:
                self.edited = Origin.TYPED if entry[1] else Origin.INITIAL
            self.parts, self.first, self.last = [no_visits()], entry, entry
        return visit_taps(simulation, self._state)

    def take(self, simulation: Simulation, seen: Columns) -> None:
        self.parts.append(visits_in(simulation, self._state, seen).updating(self._action))
        self.last = self._entry(simulation)

    def _entry(self, simulation: Simulation) -> tuple[float, int]:
        if (row := self._state.find(simulation)) == NONE:
            return self._state.initial_value(simulation), 0
        entry = simulation.state.tables.rows[row]
        return float(entry["values"][self._action]), int(entry["written"][self._action])


def _finding_largest_term(
    timeline: Timeline, state: Address, action: int, stretch: Stretch, combined: float | None
) -> Job[_Term | Origin]:
    """Go back a stretch at a time, until all that is older weighs less than the largest term."""
    upper, weight, value = stretch.end, 1.0, combined
    largest = _Term(0, 0, 0.0, 0.0)
    while True:
        snapshot = timeline.snapshots.before(timeline.log, upper - 1).step
        lower, scan = max(stretch.start, snapshot, upper - _MOST_STEPS), _Scan(state, action)
        yield from replaying(timeline, Stretch(lower, upper), scan.taps, scan.take)
        if not (value := scan.last[0] if value is None else value):
            return Origin.UNPAID
        found, (older, written) = joined(scan.parts), scan.first
        if combined is not None:
            older = combined = found.updates[0, ESTIMATE] if len(found.steps) else combined
        rates, targets = _without_fading(found)
        weights = weight * surviving(rates)
        shares = weights[1:] * rates * targets / value
        if shares.max(initial=0.0) > largest.share:
            at = shares.argmax()
            largest = _Term(int(found.steps[at]), int(found.agents[at]), value, float(shares[at]))
        weight, rest = weights[0], weights[0] * older / value
        if largest.share > 0 and largest.share >= abs(rest):
            return largest
        if scan.edited or written <= stretch.start:
            if max(rest, largest.share) <= 0:
                return Origin.OWN_RULE
            return largest if largest.share >= rest else scan.edited or _first(written)
        upper = written


def _without_fading(found: Visits) -> tuple[Floats, Floats]:
    """Return each update's rate and target, with an unpaid one that drew on itself as mere decay.

    An agent that stands still makes thousands of those, and none brings anything new.
    """
    rates, targets, old = (found.updates[:, each] for each in (RATE, TARGET, OLD_VALUE))
    fading = found.returned & (found.updates[:, NEXT_VALUE] == old) & (old != 0)
    fading &= found.updates[:, MIXED_REWARD] == 0
    kept = np.divide(targets, old, out=np.zeros(len(old)), where=fading)
    return rates * (1 - kept), targets * ~fading


def _first(written: int) -> Origin:
    return Origin.HISTORY if written else Origin.INITIAL


def _link(simulation: Simulation, term: _Term, place: int) -> Link:
    seen = explain(simulation, term.agent)
    assert seen
    table, cell = seen.tables[place], position(simulation.agents[term.agent].cell_before)
    assert table.update
    did = table.name, seen.actions[seen.action], seen.events, table.update
    return Link(seen.step, seen.episode, seen.agent, cell, *did, term.value, term.share)


def _next_entry(simulation: Simulation, agent: int, place: int) -> tuple[Address, int]:
    """Return the entry whose value the last update of a table took as the next one.

    A next value that is no single entry, as a mean is not, leads on to that table's best action.
    """
    turn, count = simulation.turns[agent], simulation.world.action_count
    rows, legal = turn.next_rows.tolist()[: turn.table_count], simulation.agents[agent].legal
    values = simulation.state.tables.rows["values"][rows]
    for table, row in enumerate(rows):
        if row == turn.rows[table]:  # the update may have changed the very value that it drew on
            values[table] = np.asarray(turn.values)[table, :count]
    actions = [each for each in range(count) if legal >> each & 1]
    for table in place, *range(len(rows)):
        for action in actions:
            if values[table, action] == turn.updates[place, NEXT_VALUE]:
                return Address.of_row(simulation, rows[table]), action
    with running_code_of(simulation.learner(agent).name):
        worth = simulation.memory(agent).combine_tables(values) if turn.combined else values[place]
    return Address.of_row(simulation, rows[place]), max(actions, key=lambda each: worth[each])
