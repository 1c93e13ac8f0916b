"""A session holds all that a frame is drawn from. The modules beside it hold its commands."""

from dataclasses import dataclass
from typing import NamedTuple

from render.drawing.canvas import Layers
from render.session import view as views
from render.session.answers import Answers
from render.session.background import SlicedJob
from render.session.notice import Notice
from render.session.player import Player
from render.session.prompt import Prompt
from render.session.sampler import Sampler
from render.session.seeds import Seeds
from render.session.view import View
from sim.history.branches import Bookmarks
from sim.history.comparison import Comparison
from sim.history.playhead import Entry, Log
from sim.history.timeline import Job, Timeline, Version
from sim.inspection.misjudgements import Misjudgement
from sim.learners.policy import Policy
from sim.running.edits import Agents
from sim.running.simulation import Simulation
from sim.scenarios.scenario import Scenario
from sim.support.errors import UserError

_AT_ONCE = 0.03  # seconds: most jumps end within this, before the next frame
_FIRST_STEPS = 500  # a first episode can be long enough to learn much in


def starts_blank(simulation: Simulation, agent: int) -> bool:
    """Say whether an agent's learner has all to learn in this run."""
    learner = simulation.learner(agent)
    warm = simulation.scenario.agents[agent].start_for(learner.name)
    return not (warm or issubclass(learner.code, Policy))


def is_untrained(simulation: Simulation, agent: int) -> bool:
    """Say whether it is early in its first episode. A user's learner may know things at birth."""
    learner, early = simulation.learner(agent), simulation.world.episode_step <= _FIRST_STEPS
    sharers = range(len(simulation.agents)) if learner.code.shared_tables else [agent]
    minds = [simulation.state.minds(learner.name)[each] for each in sharers]
    fresh = not any(mind.episodes or (mind.last_step and not early) for mind in minds)
    return fresh and learner.built_in and starts_blank(simulation, agent)


@dataclass
class Awaited:
    """The boards are to go over to their typical runs, once the seeds have been trained."""

    model: Timeline  # the run before they were set up
    branches: list[tuple[Log, Bookmarks]]  # of the boards, which nobody has changed since
    opening: float | None = None  # seconds yet to show untrained, and then the training is shown


class Suspects(NamedTuple):
    """These are the worst judged choices that a search has found."""

    log: Log
    episodes: tuple[int, int]
    found: list[Misjudgement]


class Session:
    def __init__(
        self, run: Timeline | Comparison, view: View | None = None, sampler: Sampler | None = None
    ) -> None:
        self.run = Comparison.of(run)
        self.player = Player(self.run)
        self.view = view or View()
        self.layers: Layers = {}
        self.job: SlicedJob | None = None
        self.seeds = Seeds(self.run, self.view, sampler or Sampler())
        self.awaited: Awaited | None = None
        self.trained: list[tuple[Scenario, Version]] = []  # where each trained set-up was left
        self.controlled: int | None = None  # the agent that a person steers
        self.last_steer: Entry | None = None  # since the person took control
        self.answers = Answers()
        self.suspects: Suspects | None = None
        self.prompt: Prompt | None = None  # until the window has opened it
        self._map, self._log = self.simulation.scenario.map, self.timeline.log
        self._notice: Notice | None = None
        self._digest: tuple[object, str] = None, ""

    @property
    def timeline(self) -> Timeline:
        return self.run.timeline

    @property
    def simulation(self) -> Simulation:
        return self.run.simulation

    @property
    def targets(self) -> Agents:
        """Return the agents that an edit applies to."""
        everyone = tuple(range(len(self.simulation.agents)))
        return (self.view.agent,) if self.view.only_that_agent else everyone

    @property
    def marked_range(self) -> tuple[int, int] | None:
        """Return the first and last steps to export. An end that is not marked is the present."""
        marks = self.view.range_start, self.view.range_end
        if marks == (None, None):
            return None
        timeline = self.timeline
        first, last = sorted(
            timeline.step if mark is None else min(mark, timeline.end) for mark in marks
        )
        return first, last

    @property
    def tabs(self) -> list[str]:
        """Return the inspector's tabs, which take in each panel that has no room of its own."""
        panels = {views.STRATEGY: self.has_strategy_panel, views.LEARNING: self.has_curve_panel}
        return [tab for tab in views.TABS if not panels.get(tab)]

    @property
    def has_strategy_panel(self) -> bool:
        """Say whether Debug has room for one. More boards or larger text take it."""
        return not self.run.forked and self.has_curve_panel

    @property
    def has_curve_panel(self) -> bool:
        return self.view.text_scale <= 1.1

    @property
    def notice(self) -> Notice | None:
        if self._notice and self._notice.is_over:
            self._notice = None
        return self._notice

    @notice.setter
    def notice(self, notice: Notice | None) -> None:
        self._notice = notice

    def say(self, text: str) -> None:
        self.notice = Notice(text)

    def offer_undo(self, text: str) -> None:
        """Say what undo would take back, until it would take back something else."""
        offered = self.timeline.next_undo
        self.notice = Notice(text, command="undo", holds=lambda: self.timeline.next_undo is offered)

    def digest(self) -> str:
        """Return the digest, which is kept until the run changes: hashing can outlast a frame."""
        moment = self.timeline.step, self.timeline.log
        if self._digest[0] != moment:
            self._digest = moment, self.simulation.digest()
        return self._digest[1]

    def pick(self, agent: int) -> None:
        agent = min(agent, len(self.simulation.agents) - 1)
        if agent != self.view.agent:
            self.view.study = None
        self.view.agent, self.view.table = agent, None
        if self.controlled is not None:
            self.controlled = agent

    def fit_view(self) -> None:
        """Let go of what belongs to another future or map. Any step can cross an edit of that."""
        layout, view = self.simulation.scenario.map, self.view
        if self.timeline.log is not self._log and view.study and view.study.states:
            view.study = None
        self._log = self.timeline.log
        if layout is self._map:
            return
        if (layout.height, layout.width) != (self._map.height, self._map.width):
            view.camera = views.Camera()
        if (len(layout.starts), layout.goals) != (len(self._map.starts), self._map.goals):
            view.study = None
        if view.agent >= len(layout.starts):
            view.only_that_agent, self.controlled = False, None
            self.pick(0)
        self._map = layout

    def update(self, seconds: float, budget: float) -> None:
        """Let `seconds` pass, computing for no longer than `budget`."""
        if self.job and not self.job.done:
            self.job.work(budget)
        else:
            self.job = None
            try:
                self.player.update(seconds, budget)
            except UserError:
                self.player.pause()
                raise
        self.fit_view()
        if not self.job:
            self.answers.work(0 if self.player.playing or self.player.training else budget)
        if self.player.stopped_agent is not None:
            # Not while changes or the arrows go to one agent: that would change whom they go to.
            if not self.view.only_that_agent and self.controlled is None:
                self.pick(self.player.stopped_agent)
            self.player.stopped_agent = None
        self.seeds.update()

    def jump(self, label: str, job: Job[object], *, unasked: bool = False) -> None:
        """Start a job that moves the run, and show `label` if it takes a while."""
        self.halt()
        self.player.settle()
        self.player.phase, self.player.blurred = 1.0, False
        self.job = SlicedJob(label, job)
        self.job.work(0 if unasked else _AT_ONCE)
        if self.job.done:
            self.job = None
        self.fit_view()

    def halt(self) -> None:
        """Stop playing, training and seeking."""
        self.player.pause()
        self.drop_job()

    def prepare_for_change(self) -> None:
        """Drop whatever was started on the boards as they have been. Play goes on."""
        self.drop_job()
        self.drop_bands()
        self.player.settle()

    def drop_bands(self) -> None:
        self.seeds.bands = []

    def drop_job(self) -> None:
        if self.job:
            self.job.cancel()
        self.job = None
