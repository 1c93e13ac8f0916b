"""One run as a person works with it: all that a frame is drawn from, and no window."""

from dataclasses import dataclass

from render.drawing.canvas import Layers
from render.session import view as views
from render.session.background import Band, SlicedJob
from render.session.player import Player
from render.session.view import View
from sim.history.comparison import Comparison
from sim.history.timeline import Job, Timeline
from sim.running.edits import Agents, ChangeSetting, Edit, Forget, SetStrategy, Steer, SwapLearner
from sim.running.simulation import Simulation
from sim.strategies.weights import STRATEGIES, Stance, stance_of
from sim.support.errors import UserError
from sim.support.settings import Value

_AT_ONCE = 0.03  # seconds: most jumps end within this, before the next frame
_UNTRAINED_SHARE = 0.05


@dataclass
class Notice:
    text: str
    is_error: bool = False
    command: str = ""  # offered on a button
    seconds: float = 7.0


def is_untrained(simulation: Simulation, agent: int) -> bool:
    return bool(simulation.mind(agent).episodes < simulation.scenario.episodes * _UNTRAINED_SHARE)


class Session:
    def __init__(self, timeline: Timeline, view: View | None = None) -> None:
        self.run = Comparison(timeline)
        self.player = Player(self.run)
        self.view = view or View()
        self.layers: Layers = {}
        self.job: SlicedJob | None = None
        self.band: Band | None = None
        self.notice: Notice | None = None
        self.controlled: int | None = None  # the agent that a person steers
        self._digest: tuple[object, str] = None, ""

    @property
    def timeline(self) -> Timeline:
        return self.run.timeline

    @property
    def simulation(self) -> Simulation:
        return self.run.simulation

    @property
    def targets(self) -> Agents:
        """Whom an edit applies to."""
        everyone = tuple(range(len(self.simulation.agents)))
        return (self.view.agent,) if self.view.only_that_agent else everyone

    @property
    def marked_range(self) -> tuple[int, int] | None:
        """An end that is not marked is the present."""
        marks = self.view.range_start, self.view.range_end
        if marks == (None, None):
            return None
        timeline = self.timeline
        first, last = sorted(
            timeline.step if mark is None else min(mark, timeline.end) for mark in marks
        )
        return first, last

    def digest(self) -> str:
        """Kept until the run changes, as hashing large tables takes longer than a frame."""
        moment = self.timeline.step, self.timeline.log
        if self._digest[0] != moment:
            self._digest = moment, self.simulation.digest()
        return self._digest[1]

    def update(self, seconds: float, budget: float) -> None:
        if self.job and not self.job.done:
            self.job.work(budget)
        else:
            self.job = None
            try:
                self.player.update(seconds, budget)
            except UserError:
                self.player.pause()
                raise
        if self.player.stopped_agent is not None:
            # Not while changes or the arrows go to one agent: that would change whom they go to.
            if not self.view.only_that_agent and self.controlled is None:
                self.pick(self.player.stopped_agent)
            self.player.stopped_agent = None
        if self.band and (error := self.band.error):
            self.band = None
            raise error

    def say(self, text: str) -> None:
        self.notice = Notice(text)

    def halt(self) -> None:
        """Stop playing, training and seeking."""
        self.player.pause()
        self.drop_job()

    def escape(self) -> None:
        """Cancel what is under way, or else leave one mode."""
        view = self.view
        if self.job or self.player.training:
            self.drop_job()
            self.player.training = None
        elif self.player.outcomes:
            self.player.settle()
            self.notice = None
        elif self.controlled is not None:
            self.controlled = None
        elif self.notice:
            self.notice = None
        elif self.marked_range:
            view.range_start = view.range_end = None
        else:
            view.overlay, view.zoomed_steps, view.camera = views.OFF, None, views.Camera()

    def drop_band(self) -> None:
        if self.band:
            self.band.cancel()
        self.band = None

    def drop_job(self) -> None:
        if self.job:
            self.job.cancel()
        self.job = None

    # Playing

    def toggle_play(self) -> None:
        player = self.player
        if player.outcome_over:
            player.settle()
            player.play()
        elif player.playing or player.training or self.job:
            self.halt()
        else:
            self.controlled = None
            player.play()

    def step(self) -> None:
        self.halt()
        if not self.player.outcome_over:
            self.player.step()
            self.player.phase = 0.0

    def train(self) -> None:
        self.drop_job()
        self.player.train()

    def toggle_outcome(self) -> None:
        self.drop_job()
        self.controlled = None
        if self.player.outcomes and not self.player.outcome_over:
            self.player.settle()
        else:
            self.player.show_outcome()

    # Edits

    def edit(self, edit: Edit, *, continuing: bool = False) -> None:
        self.drop_job()
        self.player.settle()
        if self.timeline.step < self.timeline.end:
            self.notice = Notice("A new future starts here. The old one is kept.", command="undo")
        self.run.edit(edit, continuing=continuing)
        self.drop_band()  # it was of the set-up before this edit

    def swap(self, learner: str) -> None:
        if any(self.simulation.learner(agent).name != learner for agent in self.targets):
            self.edit(SwapLearner(self.targets, learner))
            self.view.table = None

    def set_stance(self, stance: Stance, continuing: bool = False) -> None:
        count = len(self.simulation.agents)
        self.edit(SetStrategy.to(stance, self.targets, count), continuing=continuing)

    def toggle_mutualism(self) -> None:
        mutual = self._stance == STRATEGIES["mutualism"]
        self.set_stance(STRATEGIES["self-improvement" if mutual else "mutualism"])

    def cycle_strategy(self, direction: int) -> None:
        stances = list(STRATEGIES.values())
        if len(self.simulation.agents) == 1:
            stances = [stance for stance in stances if not stance.others]
        place = stances.index(self._stance) + direction if self._stance in stances else 0
        self.set_stance(stances[place % len(stances)])

    def change(self, name: str, value: Value, continuing: bool = False) -> None:
        self.edit(ChangeSetting(self.targets, name, value), continuing=continuing)

    def forget(self) -> None:
        self.edit(Forget(self.targets))
        self.notice = Notice("This learner's tables are blank again.", command="undo")

    def toggle_control(self) -> None:
        self.halt()
        self.player.settle()
        self.controlled = self.view.agent if self.controlled is None else None

    def steer(self, action: int) -> None:
        if self.controlled is not None:
            self.edit(Steer((self.controlled,), action))
            self.step()

    @property
    def _stance(self) -> Stance:
        return stance_of(self.simulation.weights(self.view.agent), self.view.agent)

    # Looking

    def pick(self, agent: int) -> None:
        self.view.agent, self.view.table = agent, None
        if self.controlled is not None:
            self.controlled = agent

    @property
    def tabs(self) -> list[str]:
        """The inspector takes in the strategy pad when a second board needs its room."""
        return [tab for tab in views.TABS if tab != views.STRATEGY or self.run.forked]

    # Jumps and forks

    def jump(self, label: str, job: Job[object]) -> None:
        self.halt()
        self.player.settle()
        self.player.phase, self.player.blurred = 1.0, False
        self.job = SlicedJob(label, job)
        self.job.work(_AT_ONCE)
        if self.job.done:
            self.job = None

    def toggle_fork(self) -> None:
        if self.run.forked:
            self.keep(self.run.current)
        else:
            self.drop_job()
            self.player.settle()
            self.run.fork()

    def switch_board(self, side: int) -> None:
        if side != self.run.current and side < len(self.run.boards):
            self.drop_job()
            self.run.current, self.player.training = side, None

    def keep(self, side: int) -> None:
        if not self.run.forked:
            return
        self.switch_board(side)
        self.drop_job()
        self.player.settle()
        if self.run.boards[0].log != self.run.boards[1].log:
            kept = f"Kept the {views.SIDE_NAMES[side].lower()} side. Undo brings back the other."
            self.notice = Notice(kept, command="undo")
        self.run.keep(side)
