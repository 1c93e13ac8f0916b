"""A panel asks its questions as it is drawn. They are worked out between frames, and kept."""

from collections.abc import Callable
from dataclasses import dataclass
from time import perf_counter
from typing import Any, Generic

from render.session.background import SlicedJob
from sim.history.timeline import Job, Result, Timeline
from sim.support.errors import UserError


@dataclass
class Answer(Generic[Result]):
    timeline: Timeline
    footing: object  # the run's edits and map, without which it means nothing
    topic: object
    moment: object = None
    step: int | None = None  # that the run must stay at while it is worked out
    result: Result | None = None  # which may be of an earlier moment, while `job` goes on
    problem: str = ""
    cancelled: bool = False
    job: SlicedJob | None = None
    on_hold: bool = False  # while the run moves
    quiet: bool = False  # nobody asked for it, so Esc is not for it


def _footing(timeline: Timeline) -> object:
    return timeline.log, timeline.simulation.scenario.map


class Answers:
    def __init__(self) -> None:
        self._kept: dict[str, Answer[Any]] = {}
        self._on_show: dict[str, Answer[Any]] = {}
        self._deferring = False  # a film waits for each answer, and the window does not

    @property
    def busy(self) -> bool:
        return any(each.job and not each.on_hold for each in self._on_show.values())

    def begin_frame(self) -> None:
        """Note that the window is about to draw. Work goes on only for what it then asks."""
        # A job that was left half done can hold a copy of the tables.
        self._kept = {
            name: each for name, each in self._kept.items() if name in self._on_show or not each.job
        }
        self._deferring, self._on_show = True, {}

    def ask(
        self,
        name: str,
        timeline: Timeline,
        question: Callable[[], Job[Result]],
        topic: object,
        moment: object = None,
        *,
        of_this_step: bool = False,
        may_start: bool = True,
        quiet: bool = False,
    ) -> Answer[Result]:
        """Return the answer as it stands. One on the same `topic` serves until the next is in."""
        step = timeline.step if of_this_step else None
        answer = self._kept.get(name)
        known = answer and (answer.timeline, answer.footing, answer.topic, answer.step)
        if not answer or known != (timeline, _footing(timeline), topic, step):
            answer = Answer(timeline, _footing(timeline), topic, object(), step, quiet=quiet)
        if may_start and answer.moment != moment and not answer.job:
            answer.moment, answer.problem, answer.cancelled = moment, "", False
            answer.job = SlicedJob(name, _answering(answer, question))
        answer.on_hold = not may_start
        self._kept[name] = self._on_show[name] = answer
        if not self._deferring:
            self.work(float("inf"))
        return answer

    def work(self, budget: float) -> None:
        deadline = perf_counter() + budget
        for answer in self._on_show.values():
            if answer.on_hold or not (job := answer.job):
                continue
            timeline = answer.timeline
            if answer.footing != _footing(timeline) or answer.step not in (None, timeline.step):
                answer.job, answer.topic = None, object()
                continue
            job.work(deadline - perf_counter())
            if not job.done:
                return
            answer.job = None

    def cancel(self) -> bool:
        """Stop what a person is waiting for, and say whether there was any."""
        running = [
            each for each in self._on_show.values() if each.job and not (each.quiet or each.on_hold)
        ]
        for answer in running:
            answer.job, answer.result, answer.cancelled = None, None, True
        return bool(running)

    def resume(self) -> None:
        self._kept = {name: each for name, each in self._kept.items() if not each.cancelled}


def _answering(answer: Answer[Result], question: Callable[[], Job[Result]]) -> Job[None]:
    try:
        answer.result = yield from question()
    except UserError as error:
        words = str(error)
        answer.result, answer.problem = None, words[:1].upper() + words[1:]
