"""What stands out in an agent's habits? The rules read only events and rewards, in any world.

In order, it is: an unrewarded event after which the agent does nothing more; an event that costs
someone reward; a failure that takes up much of its time; an event that never happens; and its
commonest event beside its rarest.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from sim.engine.layout import agent_label, own_party
from sim.history.timeline import Timeline
from sim.inspection.questions.finishing import had_effect
from sim.inspection.replays.stretches import EpisodeRange, replaying_episodes
from sim.inspection.wording import figure, listed
from sim.running.recording import Columns, field_taps
from sim.running.simulation import Simulation
from sim.support.errors import counted
from sim.support.slicing import Job
from sim.worlds.contract.declarations import Event

_USUAL = 0.5  # A habit shows in at least this share of the episodes.
_MUCH_TIME = 0.25  # of the steps
_ALIKE = 1.25  # Two counts within this factor are "about as often".


@dataclass
class _Habit:
    """One event's totals over the episodes that have ended."""

    event: Event
    times: int = 0
    episodes: int = 0  # in which it happened
    rewarded: int = 0  # the times at which the agent earned something, for anyone
    own: float = 0.0  # what the agent earned for itself in those steps
    others: float = 0.0
    endings: int = 0  # the episodes in which the agent did nothing after it
    idle: int = 0  # the steps that were left in those


@dataclass(frozen=True)
class Standouts:
    faults: list[str]  # what wastes time or costs reward, with the gravest first
    facts: list[str]  # what else is worth saying


def finding_standouts(timeline: Timeline, agent: int, episodes: EpisodeRange) -> Job[Standouts]:
    world = timeline.simulation.world
    habits = {bit: _Habit(each) for bit, each in world.event_bits().items() if each in world.events}
    unfinished: list[Columns] = []  # the slices of an episode whose end is still to come
    ended = steps = 0

    def take(simulation: Simulation, seen: Columns) -> None:
        nonlocal ended, steps
        seen = seen | {"effect": had_effect(simulation.world, agent, seen)}
        whole = int(np.flatnonzero(seen["over"]).max(initial=-1)) + 1
        if whole:
            parts = [*unfinished, {name: each[:whole] for name, each in seen.items()}]
            joined = {name: np.concatenate([each[name] for each in parts]) for name in seen}
            _add_episodes(habits, own_party(agent, world.agent_count), joined)
            ended, steps = ended + int(joined["over"].sum()), steps + len(joined["over"])
            unfinished.clear()
        unfinished.append({name: each[whole:].copy() for name, each in seen.items()})

    taps = partial(field_taps, world="over", agents="events paid", agent=agent)
    yield from replaying_episodes(timeline, episodes, taps, take)
    if not ended:
        return Standouts([], [])
    who, found = agent_label(agent), list(habits.values())
    faults = dict([*_dead_ends(who, found, ended), *_losses(who, found, ended)])
    faults = faults or dict(_failures(who, found, steps))
    rest = [each for each in found if each.event not in faults]
    return Standouts(list(faults.values()), list(_facts(who, rest, ended)))


def _add_episodes(habits: dict[int, _Habit], own: int, seen: Columns) -> None:
    """Add some whole episodes to each event's totals."""
    events, ends = seen["events"], np.flatnonzero(seen["over"])
    starts = np.append(0, ends[:-1] + 1)
    ever = np.bitwise_or.reduceat(events, starts)
    last = np.maximum.reduceat(np.where(seen["effect"], np.arange(len(events)), -1), starts)
    final = np.where((last >= 0) & (last < ends), events[last], 0)
    for bit, habit in habits.items():
        paid, ending = seen["paid"][events & bit != 0], final & bit != 0
        habit.times += len(paid)
        habit.episodes += int(np.count_nonzero(ever & bit))
        habit.rewarded += int((paid > 0).any(axis=1).sum())
        habit.own += float(paid[:, own].sum())
        habit.others += float(np.delete(paid, own, axis=1).sum())
        habit.endings += int(ending.sum())
        habit.idle += int((ends - last)[ending].sum())


def _in_episodes(count: int, ended: int) -> str:
    if count < ended:
        return f"in {count:,} of {ended:,} episodes"
    return f"in every one of {ended:,} episodes" if ended > 1 else "in this episode"


def _dead_ends(who: str, habits: list[_Habit], ended: int) -> Iterator[tuple[Event, str]]:
    for each in habits:
        if each.endings >= _USUAL * ended and each.rewarded < each.times / 2:
            idle = counted(round(each.idle / each.endings), "step")
            words = f"{who} {each.event.words} {_in_episodes(each.endings, ended)}"
            yield each.event, f"{words}, and then did nothing for about {idle}."


def _losses(who: str, habits: list[_Habit], ended: int) -> Iterator[tuple[Event, str]]:
    harmless = [each for each in habits if each.own > 0 and each.others >= 0]
    usual = max(harmless, key=lambda each: each.times, default=None)
    for each in sorted(habits, key=lambda each: min(each.own, each.others)):
        # A failure is left out, as its steps may only have had the cost that every step has.
        loss = -min(each.own, each.others)
        if loss <= 0 or each.episodes < _USUAL * ended or each.event.failure:
            continue
        words = f"{who} {each.event.words} {figure(each.times / ended)} times an episode"
        if usual and 1 / _ALIKE <= each.times / usual.times <= _ALIKE:
            words += f", about as often as it {usual.event.words}"
        elif usual:
            words += f", and {usual.event.words} {figure(usual.times / ended)} times"
        loser = "the others" if each.others < each.own else "it"
        yield each.event, f"{words}. That cost {loser} {figure(loss / ended)} an episode."


def _failures(who: str, habits: list[_Habit], steps: int) -> Iterator[tuple[Event, str]]:
    for each in habits:
        if each.event.failure and each.times >= _MUCH_TIME * steps:
            yield each.event, f"{who} {each.event.words} in {each.times / steps:.0%} of its steps."


def _facts(who: str, habits: list[_Habit], ended: int) -> Iterator[str]:
    deeds = [each for each in habits if not each.event.failure]
    if never := [f"never {each.event.words}" for each in deeds if not each.times]:
        yield f"In {counted(ended, 'episode')}, {who} {listed(never[:2])}."
    if done := sorted((each for each in deeds if each.times), key=lambda each: each.times):
        rarest, commonest = done[0], done[-1]
        parts = [f"{rarest.event.words} {_in_episodes(rarest.episodes, ended)}"]
        if commonest.times > ended:
            often = f"{commonest.event.words} {figure(commonest.times / ended)} times an episode"
            parts = [often] if commonest is rarest else [often, *parts]
        yield f"{who} {', and '.join(parts)}."
