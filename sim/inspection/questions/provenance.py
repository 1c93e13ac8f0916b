"""Where did a value come from? This follows it back, update by update, to a reward.

A value is a weighted sum of the targets of its updates. We take the update with the largest term.
That update's target used the value of a next state, so we follow that value in the same way.
"""

import math
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

import numpy as np

from sim.engine import layout
from sim.engine.curves import Floats
from sim.engine.grid import position
from sim.engine.layout import MIXED_REWARD, NEXT_VALUE, NONE, OLD_VALUE, RATE, TARGET
from sim.history.timeline import Timeline
from sim.inspection.present.choices import actions_in, chosen_states
from sim.inspection.present.explanation import explain
from sim.inspection.replays import stretches, visits
from sim.inspection.replays.stretches import Stretch, copying_before, replaying
from sim.inspection.replays.visits import VisitFinder, Visits, surviving_shares
from sim.inspection.wording import Printed, columns, figure
from sim.learners.contract.explanations import Update
from sim.plugins.failures import running_code_of
from sim.running.addresses import Address
from sim.running.recording import Columns, Taps
from sim.running.simulation import Simulation
from sim.support.slicing import Job, silently
from sim.worlds.contract.maps import Position

MOST_LINKS = 100
_MOST_STEPS = 100_000  # that are replayed at once in the search for an update


def finding_last_write(
    timeline: Timeline, state: Address, action: int, step: int
) -> Job[int | None]:
    """Return the last step up to `step` that wrote a value, or None."""
    then = (yield from timeline.visiting(min(step, timeline.end))).simulation
    row = state.find(then)
    return None if row == NONE else int(then.state.tables.rows[row]["written"][action]) or None


class ValueOrigin(Enum):
    """What lies at the end of a chain of updates."""

    REWARD = "That reward paid for it."
    INITIAL = "Most of that is the initial value, and no reward."
    BROUGHT = "Most of that is what it began with, as it came from another run."
    UNPAID = "No reward has reached that value."
    TYPED = "Most of that was typed in."
    OWN_RULE = "The learner wrote most of that by a rule of its own."
    HISTORY = "Most of that is older than this run's history."
    TOO_LONG = f"The chain goes on beyond {MOST_LINKS} updates."


@dataclass(frozen=True)
class ChainLink:
    """The update that contributed most to a value."""

    step: int
    episode: int
    agent: str
    cell: Position  # where the agent chose
    table: str
    action: str
    events: list[str]
    update: Update
    value: float  # when the link before used it or, in the first link, at the step in question
    share: float  # how much of that value came from this update's target


@dataclass(frozen=True)
class Chain(Printed):
    title: str
    links: list[ChainLink]  # going back in time; a link's next value is the next link's `value`
    origin: ValueOrigin

    def __str__(self) -> str:
        rows = []
        for each in self.links:
            choice = each.step, each.episode, each.cell, each.table, each.action
            numbers = each.value, each.update.reward, each.update.next_value or 0.0
            rows.append([*choice, *map(figure, numbers), " and ".join(each.events)])
        header = "step", "episode", "cell", "table", "action", "value", "reward", "next", "it"
        table = [columns(header, rows, left=(2, 3, 4, 8))] if self.links else []
        return "\n".join([f"{self.title}:", *table, self.origin.value])


def following_choice(
    timeline: Timeline, agent: int, table: str | None = None, action: int | None = None
) -> Job[Chain]:
    """Follow back a value in the agent's last choice. By default, the action is the one taken."""
    simulation = timeline.simulation
    state, *others = chosen_states(simulation, agent, table)
    action = simulation.agents[agent].action if action is None else action
    combined = simulation.turns[agent].values[layout.COMBINED, action] if others else None
    return following_back(timeline, state, action, timeline.step - 1, combined)


def following_back(
    timeline: Timeline, state: Address, action: int, step: int, combined: float | None = None
) -> Job[Chain]:
    """Follow back a value as it was after `step`.

    The chain ends at its largest discounted reward, once the rest of the chain must be smaller.

    Tables that share an error move their combined value towards each target. If that `combined`
    value is given, it is followed through the updates of the one table that `state` is in.
    """
    simulation, links = timeline.simulation, list[ChainLink]()
    start = stretches.stretch_with_same_states(timeline).start
    name, table = simulation.world.action_names[action], state.table_name(simulation)
    title = (
        f"Where the value of “{name}” in table “{table}” came from"
        if combined is None
        else f"Where the combined value of “{name}” came from, by the updates of one table"
    )
    origin = ValueOrigin.TOO_LONG
    while len(links) < MOST_LINKS:
        progress = len(links) / (len(links) + 5)  # The chain's length is not known yet.
        stretch = Stretch(start, max(step, start))
        search = _finding_largest_term(timeline, state, action, stretch, combined)
        term = yield from silently(search, progress)
        if isinstance(term, ValueOrigin):
            brought = term is ValueOrigin.INITIAL and _came_from_warm_start(timeline, state, action)
            origin = ValueOrigin.BROUGHT if brought else term
            break
        copy = yield from silently(copying_before(timeline, term.step), progress)
        copy.advance(1)
        place = dict(state.readers(copy))[term.agent]
        links.append(_link(copy, term, place))
        if (paid := _paying_link(links)) is not None:
            return Chain(title, links[: paid + 1], ValueOrigin.REWARD)
        (state, action), step = _next_entry(copy, term.agent, place), term.step - 1
        combined = links[-1].update.next_value if copy.turns[term.agent].combined else None
    return Chain(title, links, origin)


def _came_from_warm_start(timeline: Timeline, state: Address, action: int) -> bool:
    first = timeline.origin.playhead.simulation
    if not timeline.simulation.scenario.starts or (row := state.find(first)) == NONE:
        return False
    return bool(first.state.tables.rows[row]["values"][action] != state.initial_value(first))


def _paying_link(links: list[ChainLink]) -> int | None:
    """Return the index of the largest discounted reward, if it outweighs all that may follow."""
    weight, rewards = math.copysign(1, links[0].value), []
    for link in links:
        rewards.append(weight * link.update.reward)
        weight *= link.update.gamma
    rest = weight * (links[-1].update.next_value or 0.0)
    return rewards.index(max(rewards)) if 0 < max(rewards) >= rest else None


class _Term(NamedTuple):
    """One update, with the share of `value` that its target makes up."""

    step: int
    agent: int
    value: float
    share: float


class _UpdateCollector:
    """Collects one value's updates in a stretch. It starts again if an edit replaces the value."""

    def __init__(self, state: Address, action: int) -> None:
        self._state, self._action, self._finder = state, action, VisitFinder(state)
        self.parts: list[Visits] = []
        self.edited: ValueOrigin | None = None
        self.first = self.last = (0.0, 0)  # at both ends: the value, and the step that wrote it

    def taps(self, simulation: Simulation) -> Taps:
        entry = self._entry(simulation)
        if not self.parts or entry != self.last:
            if self.parts:
                self.edited = ValueOrigin.TYPED if entry[1] else ValueOrigin.INITIAL
            self.parts, self.first, self.last = [visits.no_visits()], entry, entry
        return self._finder.taps(simulation)

    def take(self, simulation: Simulation, seen: Columns) -> None:
        self.parts.append(self._finder.visits_in(simulation, seen).updating(self._action))
        self.last = self._entry(simulation)

    def _entry(self, simulation: Simulation) -> tuple[float, int]:
        if (row := self._state.find(simulation)) == NONE:
            return self._state.initial_value(simulation), 0
        entry = simulation.state.tables.rows[row]
        return float(entry["values"][self._action]), int(entry["written"][self._action])


def _finding_largest_term(
    timeline: Timeline, state: Address, action: int, stretch: Stretch, combined: float | None
) -> Job[_Term | ValueOrigin]:
    """Search back a stretch at a time, until the older updates together are less than one term."""
    upper, weight, value = stretch.end, 1.0, combined
    largest = _Term(0, 0, 0.0, 0.0)
    while True:
        snapshot = timeline.snapshots.before(timeline.log, upper - 1).step
        lower = max(stretch.start, snapshot, upper - _MOST_STEPS)
        collector = _UpdateCollector(state, action)
        yield from replaying(timeline, Stretch(lower, upper), collector.taps, collector.take)
        if value is None:
            value = collector.last[0]
        if not value:
            return ValueOrigin.UNPAID
        found, (older, written) = visits.joined_visits(collector.parts), collector.first
        if combined is not None:
            if len(found.steps):
                combined = found.updates[0, layout.ESTIMATE]
            older = combined
        rates, targets = _without_fading(found)
        weights = weight * surviving_shares(rates)
        shares = weights[1:] * rates * targets / value
        if shares.max(initial=0.0) > largest.share:
            at = shares.argmax()
            largest = _Term(int(found.steps[at]), int(found.agents[at]), value, float(shares[at]))
        weight = weights[0]
        rest = weight * older / value  # the share that is older than this stretch
        if largest.share > 0 and largest.share >= abs(rest):
            return largest
        if collector.edited or written <= stretch.start:
            if max(rest, largest.share) <= 0:
                return ValueOrigin.OWN_RULE
            if largest.share >= rest:
                return largest
            return collector.edited or (ValueOrigin.HISTORY if written else ValueOrigin.INITIAL)
        upper = written


def _without_fading(found: Visits) -> tuple[Floats, Floats]:
    """Return each update's rate and target. An update that only shrinks the value gets target 0.

    Such an update has no reward, and its next value is the value itself. An agent that stands still
    makes thousands of them, and following them would explain nothing.
    """
    rates, targets, old = (found.updates[:, each] for each in (RATE, TARGET, OLD_VALUE))
    fading = found.returned & (found.updates[:, NEXT_VALUE] == old) & (old != 0)
    fading &= found.updates[:, MIXED_REWARD] == 0
    kept = np.divide(targets, old, out=np.zeros(len(old)), where=fading)
    return rates * (1 - kept), np.where(fading, 0.0, targets)


def _link(simulation: Simulation, term: _Term, place: int) -> ChainLink:
    seen = explain(simulation, term.agent)
    assert seen
    table, cell = seen.tables[place], position(simulation.agents[term.agent].cell_before)
    assert table.update
    did = table.name, seen.actions[seen.action], seen.events, table.update
    return ChainLink(seen.step, seen.episode, seen.agent, cell, *did, term.value, term.share)


def _next_entry(simulation: Simulation, agent: int, place: int) -> tuple[Address, int]:
    """Return the state and action that gave the next value in a table's last update.

    If the next value was not one stored value, such as a mean, return that table's best action.
    """
    turn, count = simulation.turns[agent], simulation.world.action_count
    rows, legal = turn.next_rows.tolist()[: turn.table_count], simulation.agents[agent].legal
    values = simulation.state.tables.rows["values"][rows]
    for table, row in enumerate(rows):
        if row == turn.rows[table]:  # The update may have changed the value that it used.
            values[table] = np.asarray(turn.values)[table, :count]
    actions = actions_in(legal, simulation.world)
    for table in place, *range(len(rows)):
        for action in actions:
            if values[table, action] == turn.updates[place, NEXT_VALUE]:
                return Address.of_row(simulation, rows[table]), action
    with running_code_of(simulation.learner(agent).name):
        worth = simulation.memory(agent).combine_tables(values) if turn.combined else values[place]
    return Address.of_row(simulation, rows[place]), max(actions, key=lambda each: worth[each])
