"""How did some learned numbers change over the whole run, and which of them was the best?"""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.engine.curves import Floats
from sim.engine.layout import NONE, agent_label
from sim.engine.tables import table_parts
from sim.history.timeline import Timeline
from sim.inspection.present.choices import (
    actions_in,
    chose_by_tables,
    chosen_states,
    consulted_states,
    party_labels,
)
from sim.inspection.replays.budget import affordable_steps
from sim.inspection.replays.stretches import Stretch, replaying, stretch_with_same_states
from sim.inspection.wording import Printed, columns
from sim.plugins.failures import running_code_of
from sim.running.addresses import Address
from sim.running.edits.momentary import learned_fields
from sim.running.recording import Columns, Taps, episodes_of, field_taps
from sim.running.simulation import Simulation
from sim.support.errors import counted, known_name
from sim.support.slicing import Job

MOST_POINTS = 4096
MOST_CHANGES = 1000
HIGHEST, LEAST, NO_BEST = 1, -1, 0  # Multiplied by these, the best number is the largest.
_MOST_SERIES = 32  # of an array in a learner's memory
_SHOWN_POINTS, _SHOWN_CHANGES = 10, 5


@dataclass(frozen=True)
class Subject:
    """Numbers to compare, such as the values of a state's actions, and the way to read them."""

    title: str
    names: tuple[str, ...]
    best_is: int  # HIGHEST, LEAST or NO_BEST
    views: Callable[[Simulation], Sequence[NDArray[Any]]]
    # Turns the recorded views, as (steps, views, numbers), into an array of (steps, names).
    series: Callable[[Floats], Floats] = lambda readings: readings[:, 0]


@dataclass(frozen=True)
class LeadChange:
    step: int  # after which another number was the best
    episode: int
    best: str


@dataclass(frozen=True)
class ValueHistory(Printed):
    """Each point holds until the next. A long history keeps one point for each short stretch."""

    title: str
    names: tuple[str, ...]
    steps: NDArray[np.int64]  # the first and the last are the ends of the history
    episodes: NDArray[np.int64]
    values: Floats  # (points, names)
    changes: list[LeadChange]  # the latest MOST_CHANGES, with no gaps; a tie is no change
    change_count: int

    def __getitem__(self, name: str) -> Floats:
        return self.values[:, self.names.index(known_name("name", name, self.names))]

    def __str__(self) -> str:
        marks = np.linspace(self.steps[0], self.steps[-1], _SHOWN_POINTS + 1)
        shown = np.unique(np.searchsorted(self.steps, marks, side="right") - 1)
        rows = ([self.steps[at], self.episodes[at], *self.values[at]] for at in shown)
        lines = [f"{self.title}:", columns(["step", "episode", *self.names], rows)]
        if self.changes:
            times = counted(self.change_count, "time")
            lines.append(f"Another took the lead {times}, most lately:")
        lines += [
            f"  {each.best}, in step {each.step:,} (episode {each.episode:,})"
            for each in self.changes[-_SHOWN_CHANGES:]
        ]
        return "\n".join(lines)


def subject_named(simulation: Simulation, agent: int, name: str | None) -> Subject:
    """Return the named subject: a table, "tables" (the best in each), or one of `kept_numbers`."""
    if name is None:
        return choice_values(simulation, agent)
    kept, turn = kept_numbers(simulation, agent), simulation.turns[agent]
    states = consulted_states(simulation, agent) if chose_by_tables(simulation, agent) else []
    tables = [each.table_name(simulation) for each in states]
    name = known_name("table or number", name, [*tables, "tables", *kept])
    if name in kept:
        return kept[name]
    if name in tables:
        return choice_values(simulation, agent, name)
    views = _value_views(consulted_states(simulation, agent))
    actions = actions_in(turn.allowed, simulation.world)
    title = f"The best value of this state in each of {agent_label(agent)}'s tables"
    return Subject(title, tuple(tables), HIGHEST, views, lambda seen: seen[..., actions].max(-1))


def choice_values(simulation: Simulation, agent: int, table: str | None = None) -> Subject:
    """Return the legal actions' values in the state of the agent's last choice."""
    states = chosen_states(simulation, agent, table)
    return state_values(simulation, agent, states, simulation.turns[agent].allowed)


def state_values(
    simulation: Simulation, agent: int, states: list[Address], allowed: int = -1
) -> Subject:
    """Return the actions' values in a state of one table, or combined over several tables."""
    learner = list(simulation.learners)[table_parts(states[0].table)[0]]
    memory, world = simulation.state.memories(learner)[agent], simulation.world
    actions = actions_in(allowed, world)
    names = tuple(world.action_names[each] for each in actions)

    def series(readings: Floats) -> Floats:
        with running_code_of(learner):
            values = memory.combine_tables(readings) if len(states) > 1 else readings[:, 0]
        return values[:, actions]

    if len(states) > 1:
        source = f"as the {memory.combined_name} of its tables"
    else:
        source = f"in table “{states[0].table_name(simulation)}”"
    title = f"{agent_label(agent)}'s values of this state, {source}"
    return Subject(title, names, HIGHEST, _value_views(states), series)


def kept_numbers(simulation: Simulation, agent: int) -> dict[str, Subject]:
    """Return a subject for each learned field of the agent's learner, and for its weights."""
    learner, who, names = (
        simulation.learner(agent),
        agent_label(agent),
        party_labels(simulation, agent),
    )
    fields = learned_fields(simulation.memory(agent))
    found = {name: _memory_field(simulation, agent, learner.name, name) for name in fields}
    found["weights"] = Subject(
        f"{who}'s weight on each agent's reward",
        tuple(names),
        NO_BEST,
        lambda each: [np.asarray(each.learner_state(agent).weights)[: len(names)]],
    )
    return found


def _memory_field(simulation: Simulation, agent: int, learner: str, name: str) -> Subject:
    def numbers(each: Simulation) -> NDArray[Any]:
        return each.state.memories(learner)[name][agent, ...].reshape(-1)

    world, size = simulation.world, min(numbers(simulation).size, _MOST_SERIES)
    names = [f"{name}[{place}]" for place in range(size)] if size > 1 else [name]
    best_is = NO_BEST
    if name == simulation.learners[learner].code.goal_costs:
        names, best_is = [world.goal_name(goal) for goal in range(world.goal_count)][:size], LEAST
    title = f"{agent_label(agent)}'s {name}"
    return Subject(title, tuple(names), best_is, lambda each: [numbers(each)[: len(names)]])


def _value_views(states: list[Address]) -> Callable[[Simulation], list[NDArray[Any]]]:
    def views(simulation: Simulation) -> list[NDArray[Any]]:
        # Find all the rows before taking views, because adding a row can move the others.
        rows = [each.row(simulation) for each in states]
        return [simulation.state.tables.rows["values"][row] for row in rows]

    return views


def recording_history(timeline: Timeline, subject: Subject) -> Job[ValueHistory]:
    """Follow a subject through the whole run, up to any map edit that changes what states mean.

    Of a crowd's long run, only the latest part is followed, and the title then says so.
    """
    stretch, most = stretch_with_same_states(timeline), affordable_steps(timeline.simulation)
    if stretch.end - stretch.start > most:
        stretch = Stretch(stretch.end - most, stretch.end)
        subject = replace(subject, title=f"{subject.title}, over the last {most:,} steps")
    recorder = _HistoryRecorder(subject, stretch)
    yield from replaying(timeline, stretch, recorder.taps, recorder.take, with_edits=True)
    return recorder.history()


class _HistoryRecorder:
    def __init__(self, subject: Subject, stretch: Stretch) -> None:
        self._subject = subject
        self._bin_width = (stretch.end - stretch.start) // (MOST_POINTS // 2) + 1
        self._clock = np.zeros((0, 2), np.int64)  # each point's step and episode
        self._values = np.zeros((0, len(subject.names)))
        self._thinned = False
        self._now = (0, 0)  # the last step and episode seen
        self._leader, self._change_count = NONE, 0
        self._changes: deque[LeadChange] = deque(maxlen=MOST_CHANGES)

    def taps(self, simulation: Simulation) -> Taps:
        """Tap the clock by name, and the subject's views by number."""
        views = enumerate(self._subject.views(simulation))
        return field_taps(simulation, "step episode over") | {str(at): view for at, view in views}

    def take(self, _: Simulation, seen: Columns) -> None:
        readings = np.stack([each for name, each in seen.items() if name.isdigit()], axis=1)
        moved = np.flatnonzero(readings[1:] != readings[:-1]) // readings[0].size + 1
        lines = np.unique(np.append(0, moved))  # the first, and each where a reading changed
        clock = np.column_stack([seen["step"], episodes_of(seen)])
        self._now = tuple(clock[-1])
        clock, values = clock[lines], self._subject.series(readings[lines])
        # A line becomes a point if its values differ from those before. NaN differs from all.
        last = self._values[-1] if len(self._values) else np.full(values.shape[1], np.nan)
        new = (values != np.vstack([last, values[:-1]])).any(axis=1)
        clock, values = clock[new], values[new]
        if self._subject.best_is != NO_BEST:
            self._note_changes(clock, values * self._subject.best_is)
        self._clock = np.concatenate([self._clock, clock])
        self._values = np.concatenate([self._values, values])
        if len(self._clock) >= MOST_POINTS:
            self._thin_out()

    def _thin_out(self) -> None:
        """Keep only the first point, and the last point in each bin of steps."""
        bins = self._clock[:, 0] // self._bin_width
        kept = np.append(bins[1:] != bins[:-1], True)
        kept[0] = True
        self._clock, self._values, self._thinned = self._clock[kept], self._values[kept], True

    def _note_changes(self, clock: NDArray[np.int64], merits: Floats) -> None:
        """Note each point at which another number has the highest merit, with no tie."""
        alone = (merits == merits.max(axis=1, keepdims=True)).sum(axis=1) == 1
        leaders = np.append(self._leader, merits.argmax(axis=1)[alone])
        if not len(self._clock) and alone[0]:
            leaders[0] = leaders[1]  # Leading from the start is no change.
        changed = np.flatnonzero(np.diff(leaders))
        self._leader, self._change_count = leaders[-1], self._change_count + len(changed)
        changed = changed[-MOST_CHANGES:]
        moments = zip(clock[alone][changed].tolist(), leaders[1:][changed].tolist(), strict=True)
        for (step, episode), best in moments:
            self._changes.append(LeadChange(step, episode, self._subject.names[best]))

    def history(self) -> ValueHistory:
        if self._thinned:  # Otherwise the last points would depend on where the slices ended.
            self._thin_out()
        clock, values = self._clock, self._values
        if clock[-1, 0] < self._now[0]:
            clock, values = np.vstack([clock, self._now]), np.vstack([values, values[-1]])
        title, names, changes = self._subject.title, self._subject.names, list(self._changes)
        steps, episodes = clock.T
        return ValueHistory(title, names, steps, episodes, values, changes, self._change_count)
