"""Replays a stretch of a run on a copy, and records chosen numbers after each step.

The caller gives two functions. `taps` returns views of the numbers to record, by name. `take` then
receives each recorded slice as columns with the same names, and with one line for each step.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from sim.history.timeline import Timeline
from sim.inspection.replays.budget import affordable_episodes
from sim.running.edits import ChangeMap
from sim.running.recording import Columns, Recording, Taps
from sim.running.simulation import Simulation
from sim.scenarios.scenario import Scenario
from sim.support.errors import UserError
from sim.support.slicing import Job, SliceSizer, silently

RECENT_EPISODES = 100  # how many a question about habits reads by default

EpisodeRange = tuple[int, int]  # the first and the last, counted from 1
ChooseTaps = Callable[[Simulation], Taps]
TakeSlice = Callable[[Simulation, Columns], None]


class Stretch(NamedTuple):
    """The steps after `start`, up to and including `end`."""

    start: int
    end: int


def replaying(
    timeline: Timeline,
    stretch: Stretch,
    taps: ChooseTaps,
    take: TakeSlice,
    *,
    with_edits: bool = False,
    slice_seconds: float | None = None,
) -> Job[None]:
    """Replay a stretch. `take` must copy what it keeps, as the next slice overwrites the columns.

    A slice ends at each edit, and `taps` is then called again. `with_edits` adds slices of one line
    for the state at the start, and for the state after each step's edits.
    """
    log, sizer = timeline.log, SliceSizer(slice_seconds)
    playhead = yield from silently(timeline.visiting(stretch.start))
    playhead.drop_rewind_point()
    simulation, start = playhead.simulation, playhead.step
    while True:
        views = taps(simulation)
        if with_edits:
            take(simulation, {name: view[None].copy() for name, view in views.items()})
        stop = min(stretch.end, playhead.next_edit_step(log))
        recording = Recording(simulation, views)
        while simulation.step < stop:
            with sizer.slice() as steps:
                with recording.running():
                    simulation.advance(min(steps, recording.room, stop - simulation.step))
                take(simulation, recording.take())
            yield (simulation.step - start) / (stretch.end - start)
        applied = playhead.applied
        playhead.advance(log, 0)
        edits = [entry.edit for entry in log[applied : playhead.applied]]
        # Edits at the last step get one more round, unless they put the run on another map.
        changed_map = any(isinstance(edit, ChangeMap) for edit in edits)
        if playhead.step >= stretch.end and (changed_map or not edits):
            return


def replaying_episodes(
    timeline: Timeline, episodes: EpisodeRange, taps: ChooseTaps, take: TakeSlice
) -> Job[None]:
    stretch = yield from finding_stretch(timeline, episodes)
    yield from replaying(timeline, stretch, taps, take)


def gathering(
    timeline: Timeline, stretch: Stretch, taps: ChooseTaps, keep: Callable[[Columns], Columns]
) -> Job[Columns]:
    """Replay a stretch, and join the columns that `keep` makes from each slice."""
    slices: list[Columns] = []

    def take(_: Simulation, seen: Columns) -> None:
        slices.append({name: each.copy() for name, each in keep(seen).items()})

    yield from replaying(timeline, stretch, taps, take)
    return {name: np.concatenate([each[name] for each in slices]) for name in slices[0]}


def copying_before(timeline: Timeline, step: int) -> Job[Simulation]:
    """Return a copy of the run as it was just before it took `step`."""
    if step <= timeline.start:
        raise UserError(f"this run's history starts at step {timeline.start:,}. Take a step first.")
    playhead = yield from timeline.visiting(step - 1)
    playhead.drop_rewind_point()
    return playhead.simulation


# Choosing a stretch


def latest_episodes(simulation: Simulation, count: int) -> EpisodeRange:
    """Return the range of `count` episodes that ends with the present episode."""
    return max(simulation.episode - count + 1, 1), simulation.episode


def recent_episodes(simulation: Simulation, wanted: int = RECENT_EPISODES) -> EpisodeRange:
    """Return the latest episodes, and of a crowd only as many as can be replayed in seconds."""
    return latest_episodes(simulation, affordable_episodes(simulation, wanted))


def finding_stretch(timeline: Timeline, episodes: EpisodeRange) -> Job[Stretch]:
    """Return the steps of some episodes, as far as they were played on the present map."""
    first, last = episodes
    bounds, ends = _between_map_edits(timeline, lambda before, after: False), []
    for episode in first - 1, last:
        reached = yield from silently(timeline.visiting(bounds.end, max(episode, 0)))
        ends.append(max(reached.step, bounds.start))
    if ends[0] >= ends[1]:
        raise UserError(
            f"this run holds no step of episodes {first:,} to {last:,} on this map. "
            "Choose other episodes, or play on."
        )
    return Stretch(*ends)


def stretch_with_same_states(timeline: Timeline) -> Stretch:
    """Return the steps around the present in which the tables' states keep their meaning."""

    def meaning(scenario: Scenario) -> object:
        plan = scenario.world.plan
        return len(scenario.agents), plan.tasks, plan.sensing.packings()

    return _between_map_edits(timeline, lambda before, after: meaning(before) == meaning(after))


def _between_map_edits(
    timeline: Timeline, can_cross: Callable[[Scenario, Scenario], bool]
) -> Stretch:
    """Return the steps around the present, up to the map edits that the caller cannot cross."""
    start, scenario = timeline.start, timeline.simulation.first_scenario
    for number, entry in enumerate(timeline.log):
        if isinstance(entry.edit, ChangeMap):
            before, scenario = scenario, entry.edit.changed(scenario)
            if can_cross(before, scenario):
                continue
            if number >= timeline.playhead.applied:
                return Stretch(start, entry.step)
            start = max(start, entry.step)
    return Stretch(start, timeline.end)
