"""Debug's questions are worked out between frames, and each answer is kept while it holds.

Before each frame, whatever is about to be drawn asks its questions again. Work goes on only for
the questions that were asked, so turning to another page cancels the old page's work.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from time import perf_counter
from typing import Any, Generic, TypeVar

from render.state.player import Player
from render.state.view import View
from sim.engine.tables import LARGE
from sim.history.timeline import Timeline
from sim.inspection.questions.events import LANE_STEPS, Lane, listing_events
from sim.inspection.questions.habits import AgentRoutes, following_routes
from sim.inspection.questions.sways import Sways, finding_sways
from sim.inspection.replays.budget import agents_on_show
from sim.inspection.replays.stretches import RECENT_EPISODES, latest_episodes, recent_episodes
from sim.running.edits import ChangeMap
from sim.support.errors import UserError
from sim.support.slicing import Job, SlicedJob

Result = TypeVar("Result")
Span = tuple[int, int]  # the first and the last episode

_LARGE_CROWD, _TRAIL_STEPS = 8 * LARGE, 8
_REFRESHES = 2  # of an answer, while the run plays through as many episodes as the answer covers


@dataclass
class Answer(Generic[Result]):
    """An answer is the result of a question so far, or the reason why there is none."""

    timeline: Timeline
    history: object  # the run's edits and map. If they change, the answer is void.
    topic: object  # what was asked. If that changes, the answer is void.
    step: int | None  # If the answer is about one step, leaving that step makes it void.
    moment: object = field(default_factory=object)  # If this changes, the answer is refreshed.
    result: Result | None = None  # While `job` goes on, this is from an earlier moment.
    job: SlicedJob[None] | None = None
    problem: str = ""
    cancelled: bool = False
    on_hold: bool = False  # Its work waits until the run stands still.
    unasked: bool = False  # The person did not ask for it, so Esc does not cancel it.

    @property
    def working(self) -> bool:
        return self.job is not None and not self.on_hold

    @property
    def is_void(self) -> bool:
        timeline = self.timeline
        return self.history != _history(timeline) or self.step not in (None, timeline.step)


class Questions:
    def __init__(self, player: Player, view: View) -> None:
        self._run, self._player, self._view = player.run, player, view
        self._answers: dict[str, Answer[Any]] = {}
        self._on_show: dict[str, Answer[Any]] = {}
        self._waits = False
        self._digest_cache: tuple[object, str] = None, ""

    @property
    def busy(self) -> bool:
        return any(each.working for each in self._on_show.values())

    def begin_frame(self, *, wait: bool = False) -> None:
        """Get ready for the next frame's questions. With `wait`, each is answered when asked."""
        # A job that was left half done can hold a copy of the tables, so it is dropped.
        old = self._answers.items()
        self._answers = {name: each for name, each in old if name in self._on_show or not each.job}
        self._on_show, self._waits = {}, wait

    # Asking. A question's `name` is unique, and `topic` holds whatever else it depends on.

    def about_this_step(
        self, name: str, question: Callable[[], Job[Result]], topic: object
    ) -> Answer[Result]:
        """Ask about the step on show, once the run stands still."""
        return self._ask(name, question, topic, step=self._run.timeline.step)

    def about_the_run(
        self, name: str, question: Callable[[], Job[Result]], topic: object, moment: object = None
    ) -> Answer[Result]:
        """Ask about the run's history, once it stands still, and again when `moment` changes."""
        return self._ask(name, question, topic, moment)

    def about_episodes(
        self, name: str, question: Callable[[Timeline, int, Span], Job[Result]]
    ) -> Answer[Result]:
        """Ask about the chosen agent in the chosen episodes, even while the run plays."""
        timeline, view = self._run.timeline, self._view
        span = chosen_episodes(timeline, view.episodes)
        bound = partial(question, timeline, view.agent, span)
        moment = self._moment(timeline, span)
        return self._ask(name, bound, (view.agent, view.episodes), moment, may_start=True)

    def routes(self, board: int) -> Answer[list[AgentRoutes]]:
        """Ask where the agents of a board went in the chosen episodes."""
        timeline, episodes = self._run.boards[board], self._view.episodes
        span = chosen_episodes(timeline, episodes)
        topic: object = episodes
        if timeline.simulation.world.setting("new_maps"):  # Only these routes fit the map on show.
            topic = span = timeline.simulation.episode, timeline.simulation.episode
        agents = agents_on_show(timeline.simulation, self._view.focus(timeline.simulation).agent)
        name, question = f"routes {board}", partial(following_routes, timeline, span, agents)
        moment = self._moment(timeline, span)
        return self._ask(name, question, (topic, agents), moment, timeline=timeline, may_start=True)

    def lanes(self) -> Answer[list[Lane]]:
        """Ask for the events of the episode on show, unless that would copy large tables."""
        timeline, simulation = self._run.timeline, self._run.simulation
        # The furthest state may be held without its tables, so both sizes are looked at.
        size = max(simulation.state.size, timeline.furthest_simulation.state.size)
        small, end = size <= LARGE, timeline.end
        if simulation.scenario.is_crowd:  # Its replay is slow, and the trail has the latest steps.
            small, end = size <= _LARGE_CROWD, end // _TRAIL_STEPS
        unfinished = simulation.episode >= timeline.furthest_simulation.episode
        moment = timeline.step // (LANE_STEPS // 2), end if unfinished else None
        agents, may_start = (
            agents_on_show(simulation, self._view.agent),
            self._player.at_rest and small,
        )
        question, topic = partial(listing_events, timeline, agents), (simulation.episode, agents)
        answer = self._ask("lanes", question, topic, moment, may_start=may_start)
        answer.unasked = True
        return answer

    def sways(self) -> Answer[Sways]:
        """Ask what swayed the chosen agent's last choice, once the run stands still."""
        question = partial(finding_sways, self._run.timeline, self._view.agent)
        answer = self.about_this_step("sways", question, self._view.agent)
        answer.unasked = True
        return answer

    def digest(self) -> str:
        """Return the run's digest, which is kept, as hashing can take longer than a frame."""
        moment = self._run.timeline.step, self._run.timeline.log
        if self._digest_cache[0] != moment:
            self._digest_cache = moment, self._run.simulation.digest()
        return self._digest_cache[1]

    # Working

    def work(self, budget: float) -> None:
        """Work on the answers in the order they were asked for, for about `budget` seconds."""
        deadline = perf_counter() + budget
        for answer in self._on_show.values():
            if answer.on_hold or not answer.job:
                continue
            if answer.is_void:
                answer.topic = object()
            elif not answer.job.work(deadline - perf_counter()):
                return
            answer.job = None

    def cancel(self) -> bool:
        """Stop the work that the person is waiting for, and say whether there was any."""
        running = [each for each in self._on_show.values() if each.working and not each.unasked]
        for answer in running:
            answer.job, answer.result, answer.cancelled = None, None, True
        return bool(running)

    def resume(self) -> None:
        """Let the cancelled questions be asked again."""
        self._answers = {name: each for name, each in self._answers.items() if not each.cancelled}

    def _ask(
        self,
        name: str,
        question: Callable[[], Job[Result]],
        topic: object,
        moment: object = None,
        *,
        step: int | None = None,
        timeline: Timeline | None = None,
        may_start: bool | None = None,
    ) -> Answer[Result]:
        timeline = timeline or self._run.timeline
        answer = self._answers.get(name)
        if not answer or answer.is_void or (answer.timeline, answer.topic) != (timeline, topic):
            answer = Answer(timeline, _history(timeline), topic, step)
        answer.on_hold = not (self._player.at_rest if may_start is None else may_start)
        if answer.moment != moment and not (answer.on_hold or answer.job):
            answer.moment, answer.problem, answer.cancelled = moment, "", False
            answer.job = SlicedJob(_answering(answer, question))
        self._answers[name] = self._on_show[name] = answer
        if self._waits:
            self.work(math.inf)
        return answer

    def _moment(self, timeline: Timeline, span: Span) -> object:
        """Return a value that changes when an answer about these episodes needs refreshing."""
        first, last = span
        if not self._player.at_rest:  # only now and then
            return last // 2 ** ((last - first) // _REFRESHES).bit_length()
        return span, timeline.end if last >= timeline.furthest_simulation.episode else None


def _history(timeline: Timeline) -> object:
    return timeline.log, timeline.simulation.scenario.map


def _answering(answer: Answer[Result], question: Callable[[], Job[Result]]) -> Job[None]:
    try:
        answer.result = yield from question()
    except UserError as error:
        words = str(error)
        answer.result, answer.problem = None, words[:1].upper() + words[1:]


def episodes_on_this_map(timeline: Timeline) -> Span:
    """Return the episodes since the last change of the map, and up to the next one."""
    first, last = timeline.origin.episodes + 1, timeline.furthest_simulation.episode
    for number, entry in enumerate(timeline.log):
        if isinstance(entry.edit, ChangeMap):
            if number >= timeline.playhead.applied:
                last = entry.episodes + 1
                break
            first = max(first, entry.episodes + 1)
    return min(first, last), last


def within_this_map(timeline: Timeline, span: Span) -> Span:
    """Cut a span down to this map's episodes. One wholly outside is left to be refused later."""
    first, last = episodes_on_this_map(timeline)
    return span if span[1] < first or span[0] > last else (max(span[0], first), min(span[1], last))


def chosen_episodes(timeline: Timeline, choice: int | Span) -> Span:
    """Return the episodes that a choice stands for. A single number means the latest so many.

    The usual number stands for fewer in a crowd.
    """
    if isinstance(choice, tuple):
        return within_this_map(timeline, choice)
    latest = recent_episodes if choice == RECENT_EPISODES else latest_episodes
    return within_this_map(timeline, latest(timeline.simulation, choice))
