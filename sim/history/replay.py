"""Replays a stretch of a run on a copy, and hands over what a recorder saw of it."""

from collections.abc import Callable
from typing import NamedTuple

from sim.history.timeline import Timeline
from sim.running.map_edit import ChangeMap
from sim.running.recording import Columns, Recording, Taps
from sim.running.simulation import Simulation
from sim.scenarios.scenario import Scenario
from sim.support.errors import UserError
from sim.support.slicing import Job, SliceSizer
from sim.support.slicing import part_of as part_of  # SHIM
from sim.support.slicing import silently as silently  # SHIM

RECENT_EPISODES = 100  # that a question about habits looks at, unless told otherwise


class Stretch(NamedTuple):
    """A stretch is the steps after `start`, up to and including `end`."""

    start: int
    end: int


def replaying(
    timeline: Timeline,
    stretch: Stretch,
    taps: Callable[[Simulation], Taps],
    take: Callable[[Simulation, Columns], None],
    *,
    with_edits: bool = False,
    slice_seconds: float | None = None,
) -> Job[None]:
    """Give `take` each slice of the stretch. `taps` is asked again after every edit.

    No edit lies inside a slice. `with_edits` adds a slice of one line for the state at the start,
    and for the state after each step's edits.
    """
    log, sizer = timeline.log, SliceSizer(slice_seconds)
    playhead = yield from silently(timeline.visiting(stretch.start))
    playhead.drop_mark()
    simulation, start = playhead.simulation, playhead.step
    while True:
        views = taps(simulation)
        if with_edits:
            take(simulation, {name: view[None].copy() for name, view in views.items()})
        edits = log[playhead.applied : playhead.applied + 1]
        stop = min([stretch.end, *(entry.step for entry in edits)])
        recording = Recording(simulation, views)
        while simulation.step < stop:
            with sizer.slice() as steps:
                with recording.running():
                    simulation.advance(min(steps, recording.room, stop - simulation.step))
                take(simulation, recording.take())
            yield (simulation.step - start) / (stretch.end - start)
        applied = playhead.applied
        playhead.advance(log, 0)
        changed_map = any(isinstance(e.edit, ChangeMap) for e in log[applied : playhead.applied])
        if playhead.step >= stretch.end and (changed_map or playhead.applied == applied):
            return


def era(
    timeline: Timeline, alike: Callable[[Scenario, Scenario], bool] = lambda *_: False
) -> Stretch:
    """Return the steps round the present with no edit of the map, but between `alike` maps."""
    start, scenario = timeline.start, timeline.simulation.first_scenario
    for number, entry in enumerate(timeline.log):
        if isinstance(entry.edit, ChangeMap):
            before, scenario = scenario, entry.edit.changed(scenario)
            if alike(before, scenario):
                continue
            if number >= timeline.playhead.applied:
                return Stretch(start, entry.step)
            start = max(start, entry.step)
    return Stretch(start, timeline.end)


def finding_episodes(timeline: Timeline, first: int, last: int) -> Job[Stretch]:
    """Return the steps of some episodes, as far as they were played on the present map."""
    bounds, ends = era(timeline), []
    for episode in first - 1, last:
        reached = yield from silently(timeline.visiting(bounds.end, max(episode, 0)))
        ends.append(max(reached.step, bounds.start))
    if ends[0] >= ends[1]:
        raise UserError(
            f"this run holds no step of episodes {first:,} to {last:,} on this map. "
            "Choose other episodes, or play on."
        )
    return Stretch(*ends)


def latest_episodes(simulation: Simulation, count: int) -> tuple[int, int]:
    """Return the first and the last of `count` episodes that end with the one on show."""
    return max(simulation.episode - count + 1, 1), simulation.episode
