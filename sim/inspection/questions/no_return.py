"""When was an agent doomed? A better learner takes it over at many steps of an episode.

The point of no return is the step in which what that learner could still earn falls by over half,
and for good. A learner is often lost off its own routes, so a search finds its first moves.
Where a gauge such as a battery runs down, an agent is not lost while that search can refill it.

In a crowd there is time only for the agent's own learner, at a few steps of one episode.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from sim.engine.layout import agent_label
from sim.history.playhead import Playhead
from sim.history.timeline import Timeline
from sim.inspection.replays.budget import COPY_STEPS, affordable_steps
from sim.inspection.replays.rescuers import (
    CROWD_REPLAYS,
    HORIZON,
    Rescuer,
    Rescuers,
    Takeover,
    earned_so_far,
)
from sim.inspection.replays.rollouts import Interval, clearly_best
from sim.inspection.replays.sandbox import finding_openings, is_hopeless, runs_down
from sim.inspection.replays.stretches import finding_stretch
from sim.inspection.wording import Printed, columns, figure, listed
from sim.running.edits import ChangeMap
from sim.running.simulation import Simulation
from sim.support.errors import UserError
from sim.support.slicing import Job, SliceSizer, chained, scaled, silently

_POINTS = 24  # spread evenly over the episode, before a fall is narrowed down
_CROWD_POINTS = range(4, 13)
_LOST = 0.25  # of the best rate of earning in the episode. Below this, the agent counts as lost.
_WORTH_TELLING = 0.1  # of the most that could be earned, or of the episode. Less is not counted.
_RECENT = 20  # episodes


class Outlook(NamedTuple):
    """What could still be earned after one step."""

    step: int  # of the run
    episode_step: int
    possible: Interval  # if the rescuer takes over
    actual: float  # what the agent itself went on to earn
    gauges: dict[str, int]
    hopeless: bool  # No reward is in reach, or no way to raise a gauge that must be kept up.
    did: str  # in that step, as in "turned right"

    @property
    def best(self) -> float:
        return max(self.possible.mean, self.actual)


@dataclass(frozen=True)
class NoReturn(Printed):
    agent: str
    episode: int
    rescuer: str  # the title of the learner that takes over
    outlooks: list[Outlook]
    last_step: int  # of the episode
    step: int | None  # after which the agent was doomed, if there is such a step
    headline: str
    detail: str
    method: str  # which learner takes over, and why

    def __str__(self) -> str:
        rows = (
            [each.step, each.episode_step, each.possible, each.actual] for each in self.outlooks
        )
        header = "step", "of the episode", f"{self.rescuer} could earn [95%]", f"{self.agent} did"
        return f"{columns(header, rows)}\n{self.method}\n{self.headline} {self.detail}"


def finding_no_return(timeline: Timeline, agent: int, rescuers: Rescuers) -> Job[NoReturn]:
    """Look in the present episode, which is played to its end, and then in the worst recent one."""
    if timeline.end <= timeline.start:
        raise UserError("No step has been taken yet. Play or train first.")
    now = timeline.simulation.copy()
    trained = yield from scaled(rescuers.training(now, agent, timeline.log), 0, 0.4)
    looking = _Inquest(timeline, agent, trained).looking_at(now.episode)
    if now.scenario.is_crowd:
        return (yield from looking)
    found = yield from scaled(looking, 0.4, 0.7)
    worst = _worst_episode(timeline, now, agent)
    if found.step is not None or worst in (None, now.episode):
        return found
    assert worst
    other = yield from scaled(_Inquest(timeline, agent, trained).looking_at(worst), 0.7, 1)
    if other.step is None:
        also = f"None was found in its worst recent episode, {worst:,}, either."
        return replace(found, detail=f"{found.detail} {also}")
    why = f"This is its worst recent episode. Episode {now.episode:,} has no such step."
    return replace(other, detail=f"{other.detail} {why}")


def _points(simulation: Simulation) -> int:
    """Return at how many steps of an episode to measure. Raise if even a few take too long."""
    if not simulation.scenario.is_crowd:
        return _POINTS
    each = COPY_STEPS + CROWD_REPLAYS * min(simulation.world.setting_max_steps, HORIZON) // 2
    affordable = affordable_steps(simulation) / each
    if affordable < 1:
        raise UserError(
            "Cannot tell when it was doomed: replaying this crowd often enough would take minutes. "
            "Ask whether a single choice was right, or use fewer agents or shorter episodes."
        )
    return min(max(round(affordable), _CROWD_POINTS[0]), _CROWD_POINTS[-1])


def _worst_episode(timeline: Timeline, now: Simulation, agent: int) -> int | None:
    """Return the recent episode, on the present map, in which the agent earned least."""
    recent = now.state.recent_episodes(_RECENT)
    log = timeline.log[: timeline.playhead.applied]
    edits = [entry for entry in log if isinstance(entry.edit, ChangeMap)]
    first = max([timeline.origin.episodes, *(each.episodes + 1 for each in edits[-1:])])
    earned = recent.earned[:, agent] @ np.array(now.weights(agent))
    known = [
        (each, n) for each, n in zip(earned, recent.episodes.tolist(), strict=True) if n > first
    ]
    return min(known)[1] if known else None


class _Inquest:
    """Measures the outlooks of one agent in one episode."""

    def __init__(self, timeline: Timeline, agent: int, trained: list[Rescuer]) -> None:
        self._timeline, self._log, self._agent = timeline, timeline.log, agent
        self._trained, self._who = trained, agent_label(agent)
        self._weights = np.array(timeline.simulation.weights(agent))
        self._runs_down = runs_down(timeline.simulation.world)
        self._in_crowd, self._points = (
            timeline.simulation.world.is_crowd,
            _points(timeline.simulation),
        )
        self._unsure: set[int] = set()  # steps at which a crowd's short search found no answer
        self._rescuer: Rescuer | None = None
        self._outlooks: dict[int, Outlook] = {}

    def looking_at(self, episode: int) -> Job[NoReturn]:
        yield from silently(self._finding_ends(episode))
        title, method = yield from silently(self._choosing_rescuer())
        steps = np.unique(np.linspace(self._first.step, self._end - 1, self._points).astype(int))
        yield from scaled(chained(map(self._measuring, steps.tolist())), 0, 0.8)
        fall = yield from silently(self._narrowing(), 0.8)
        outlooks = [self._outlooks[step] for step in sorted(self._outlooks)]
        words = self._describe(episode, title, fall)
        step = fall[1].step if fall else None
        return NoReturn(self._who, episode, title, outlooks, self._end, step, *words, method)

    def _finding_ends(self, episode: int) -> Job[None]:
        timeline = self._timeline
        start, end = yield from finding_stretch(timeline, (episode, episode))
        self._first = yield from timeline.visiting(start)
        self._first.drop_rewind_point()
        last = yield from self._visiting(end - 1)
        new_map = any(isinstance(each.edit, ChangeMap) for each in self._log if each.step == end)
        if end == timeline.end and not new_map:  # The rest is played as the run would play it.
            last = yield from self._visiting(end + HORIZON, episode)
        else:
            last.simulation.advance(1)  # without the edits there, which may change the map
        self._end, self._max_steps = last.step, last.simulation.world.setting_max_steps
        self._total = earned_so_far(last.simulation, self._agent, self._weights)

    def _visiting(self, step: int, episode: int | None = None) -> Job[Playhead]:
        playhead, sizer = self._first.copy(), SliceSizer()
        last_episode = episode or playhead.simulation.episodes + 1
        while playhead.step < step and playhead.simulation.episodes < last_episode:
            with sizer.slice() as steps:
                playhead.advance(self._log, min(steps, step - playhead.step), last_episode)
            yield 0.0
        return playhead

    def _choosing_rescuer(self) -> Job[tuple[str, str]]:
        """Pick the learner that clearly earns most from the episode's start, and say so."""
        start, rescuers, totals = self._first.simulation, [None, *self._trained], {}
        if self._in_crowd:
            return start.learner(self._agent).title, (
                f"Among a crowd no other learner is trained in {self._who}'s seat, so its own "
                "goes on, after a short search for the best first moves."
            )
        for number, each in enumerate(rescuers):
            takeover = Takeover(start.copy(), self._agent, self._weights, each)
            totals[number] = yield from takeover.playing_on(takeover.sandbox.start)
        best = clearly_best(totals, 0)[0]
        self._rescuer, own = rescuers[best], start.learner(self._agent).title
        if not self._rescuer:
            return own, (
                f"No other learner clearly earns more in {self._who}'s seat, "
                "so its own goes on, after a search for the best first moves."
            )
        title = start.learners[self._rescuer.learner].title
        return title, (
            f"{title} is the best of {len(totals)} learners in {self._who}'s seat, with "
            f"{figure(totals[best].mean())} an episode. Its first moves are found by search."
        )

    def _measuring(self, step: int) -> Job[Outlook]:
        if step not in self._outlooks:
            copy = (yield from self._visiting(step)).simulation
            yield 0.0
            takeover = Takeover(copy, self._agent, self._weights, self._rescuer)
            sandbox, body, within = (
                takeover.sandbox,
                copy.agents[self._agent],
                copy.world.episode_step,
            )
            action = copy.world.actions[body.action]
            did = action.did or f"chose “{action.name}”"
            gauges = {each.name: int(body[each.name]) for each in copy.world.gauges}
            openings = yield from scaled(finding_openings(sandbox, self._agent), 0, 0.5)
            possible = yield from scaled(takeover.doing_its_best(openings.found), 0.5, 1)
            actual, hopeless = self._total - takeover.earned, is_hopeless(sandbox, openings)
            if self._in_crowd and not (hopeless or any(each.refills for each in openings.found)):
                self._unsure.add(step)
            self._outlooks[step] = Outlook(step, within, possible, actual, gauges, hopeless, did)
        return self._outlooks[step]

    def _narrowing(self) -> Job[tuple[Outlook, Outlook] | None]:
        """Return the outlooks just before and after the point of no return, if there is one."""
        outlooks = self._outlooks
        most = max(each.possible.mean for each in outlooks.values())

        def share_left(each: Outlook) -> float:
            return min(self._max_steps - each.episode_step, HORIZON) / min(self._max_steps, HORIZON)

        def has_hope(each: Outlook) -> bool:
            # The bar sinks as the episode runs out, because what can be earned sinks anyway.
            # But a small windfall near the end is no recovery.
            bar = most * max(_LOST * share_left(each), _WORTH_TELLING)
            return each.best > bar or (self._runs_down and not each.hopeless)

        while True:
            hopeful = [step for step, each in outlooks.items() if has_hope(each)]
            later = sorted(step for step in outlooks if step > max(hopeful, default=self._end))
            if most <= 0 or not later:
                return None
            last = max(hopeful)
            needed = _WORTH_TELLING if self._runs_down else _LOST
            if self._in_crowd and share_left(outlooks[last]) <= needed:  # It would not count.
                return None
            # The way may be blocked for a moment only, so the next few steps are measured too.
            soon = [step for step in range(last + 1, last + 4) if step < self._end]
            if later[0] > last + 1:
                yield from self._measuring((last + later[0]) // 2)
            elif unknown := [step for step in soon if step not in outlooks]:
                yield from self._measuring(unknown[0])
            else:
                break
        before, after = outlooks[last], outlooks[last + 1]
        if self._ran_down(before, after) and share_left(after) > _WORTH_TELLING:
            return before, after
        # What the agent really collected on the way was not lost.
        kept = max(before.actual - outlooks[step].actual + outlooks[step].best for step in later)
        clear = before.actual - after.actual + after.possible.high < before.possible.low
        large = before.possible.mean - kept > max(before.possible.mean / 2, _LOST * most)
        return (before, after) if clear and large and share_left(after) > _LOST else None

    def _ran_down(self, before: Outlook, after: Outlook) -> bool:
        return self._runs_down and after.hopeless and not before.hopeless

    def _describe(
        self, episode: int, rescuer: str, fall: tuple[Outlook, Outlook] | None
    ) -> tuple[str, str]:
        who, outlooks = self._who, self._outlooks.values()
        if not fall:
            if max(each.possible.low for each in outlooks) <= 0:
                why = f"At no step of episode {episode:,} could {rescuer} clearly earn anything."
                return f"Cannot tell whether {who} was doomed.", why
            if self._in_crowd:
                return (
                    f"No point of no return was found for {who} in episode {episode:,}.",
                    f"No single step took away most of what {rescuer} could still earn. This "
                    "cannot tell what a better learner could have done.",
                )
            return (
                f"{who} has no point of no return in episode {episode:,}.",
                f"No single step took away most of what {rescuer} could still earn.",
            )
        before, after = fall
        gauges = [f"{name} {level:,}" for name, level in after.gauges.items()]
        state = f", with {listed(gauges)}" if gauges else ""
        rest = max(each.best for each in outlooks if each.step >= after.step)
        when = f"step {after.episode_step:,} of episode {episode:,}"
        if self._ran_down(before, after) and before.step in self._unsure:
            return (
                f"{who} was doomed by {when}{state}.",
                f"By then it had no way to regain {listed(after.gauges)}. A crowd has time only "
                "for a short search, which cannot tell how much earlier that began.",
            )
        did = f"In that step it {after.did}"
        if self._ran_down(before, after):
            did += f", which left it no way to regain {listed(after.gauges)}"
        better = rescuer if self._rescuer is None else f"a better learner, {rescuer},"
        detail = (
            f"{did}. One step earlier, {better} could have taken {who} over and still earned "
            f"{figure(before.possible.mean)}. After that step, {rescuer} could earn "
            f"{f'only {figure(rest)}' if rest > 0 else 'nothing'}"
        )
        return f"{who} was doomed at {when}{state}.", f"{detail}."
