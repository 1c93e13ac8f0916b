"""One run as a person works with it: all that a frame is drawn from, and no window."""

from dataclasses import dataclass
from typing import Literal

from render import view as views
from render.drawing.canvas import Layers
from render.player import Player
from render.tasks import Band, Task
from render.view import View
from sim.edits import Agents, ChangeSetting, Edit, Forget, SetStrategy, Steer, SwapLearner
from sim.errors import UserError
from sim.history.band import other_seeds
from sim.history.breakpoints import to_watches
from sim.history.lockstep import Lockstep
from sim.history.pace import Pace
from sim.history.provenance import finding_last_write
from sim.history.timeline import Job, Timeline
from sim.settings import Value
from sim.simulation import FOREVER, Simulation
from sim.strategies import STRATEGIES, Stance, stance_of

_AT_ONCE = 0.03  # seconds: most jumps end within this, before the next frame
_UNTRAINED_SHARE = 0.05
_FEWEST_VISIBLE_STEPS = 20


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
        self.run = Lockstep(timeline)
        self.player = Player(self.run)
        self.view = view or View()
        self.layers: Layers = {}
        self.task: Task | None = None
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

    @property
    def visible_steps(self) -> tuple[int, int]:
        """The stretch on the timeline. Zoomed in, it turns the page to keep up with the present."""
        timeline = self.timeline
        first, last = self.view.zoomed_steps or (timeline.start, timeline.end)
        span = min(last - first, timeline.end - timeline.start)
        if span and not first <= timeline.step <= last and self.view.zoomed_at != timeline.step:
            first += (timeline.step - first) // span * span
        first = max(timeline.start, min(first, timeline.end - span))
        return first, first + span

    def digest(self) -> str:
        """Kept until the run changes, as hashing large tables takes longer than a frame."""
        moment = self.timeline.step, self.timeline.log
        if self._digest[0] != moment:
            self._digest = moment, self.simulation.digest()
        return self._digest[1]

    def update(self, seconds: float, budget: float) -> None:
        if self.task and not self.task.done:
            self.task.work(budget)
        else:
            self.task = None
            self.player.update(seconds, budget)
        if self.band and (error := self.band.error):
            self.band = None
            raise error

    def say(self, text: str) -> None:
        self.notice = Notice(text)

    def halt(self) -> None:
        """Stop playing, training and seeking."""
        self.player.pause()
        self.drop_task()

    def drop_task(self) -> None:
        if self.task:
            self.task.cancel()
        self.task = None

    # Playing

    def toggle_play(self) -> None:
        player = self.player
        if player.outcome_over:
            player.settle()
            player.play()
        elif player.playing or player.training or self.task:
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
        self.drop_task()
        self.player.train()

    def toggle_outcome(self) -> None:
        self.drop_task()
        self.controlled = None
        if self.player.outcomes and not self.player.outcome_over:
            self.player.settle()
        else:
            self.player.show_outcome()

    # Edits

    def edit(self, edit: Edit, *, continuing: bool = False) -> None:
        self.drop_task()
        self.player.settle()
        if self.timeline.step < self.timeline.end:
            self.notice = Notice("A new future starts here. The old one is kept.", command="undo")
        self.run.edit(edit, continuing=continuing)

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

    def cycle_target(self, direction: int = 1) -> None:
        """All agents, then each in turn."""
        count = len(self.simulation.agents)
        place = ((self.view.agent if self.view.only_that_agent else count) + direction) % (
            count + 1
        )
        self.view.only_that_agent = place < count
        if place < count:
            self.pick(place)

    def cycle_overlay(self, direction: int) -> None:
        tables = int(self.simulation.mind(self.view.agent).table_count)
        modes: list[tuple[str, int | None]] = [(name, None) for name in views.OVERLAYS]
        modes[2:2] = [(views.VALUES, table) for table in range(tables) if tables > 1]
        now = self.view.overlay, self.view.table
        place = modes.index(now if now in modes else (self.view.overlay, None)) + direction
        self.view.overlay, self.view.table = modes[place % len(modes)]

    @property
    def tabs(self) -> list[str]:
        """The inspector takes in the strategy pad when a second board needs its room."""
        return [tab for tab in views.TABS if tab != views.STRATEGY or self.run.forked]

    def cycle_tab(self) -> None:
        place = views.TABS.index(self.view.tab) + 1
        self.view.tab = self.tabs[place if place < len(self.tabs) else 0]

    def mark_range(self, end: Literal["range_start", "range_end"]) -> None:
        setattr(self.view, end, self.timeline.step)

    def zoom_timeline(self, anchor: int, notches: float) -> None:
        first, last = self.visible_steps
        span = max(round((last - first) / 2 ** min(max(notches, -8), 8)), _FEWEST_VISIBLE_STEPS)
        first = anchor - round((anchor - first) / max(last - first, 1) * span)
        whole = span >= self.timeline.end - self.timeline.start
        self.view.zoomed_at = self.timeline.step
        self.view.zoomed_steps = None if whole else (first, first + span)

    def toggle_band(self) -> None:
        if self.band:
            self.band.cancel()
            self.band = None
            return
        simulation = self.simulation
        if self.timeline.start:
            raise UserError(
                "This run began on another map or rules, so no other seed can match it."
            )
        episodes = max(self.timeline.furthest.episodes, simulation.scenario.episodes)
        self.band = Band(
            other_seeds(simulation.scenario, simulation.seed, self.timeline.log, episodes)
        )

    # Time travel

    def jump(self, label: str, job: Job[object]) -> None:
        self.halt()
        self.player.settle()
        self.player.phase, self.player.blurred = 1.0, False
        self.task = Task(label, job)
        self.task.work(_AT_ONCE)
        if self.task.done:
            self.task = None

    def seek(self, step: int) -> None:
        self.jump("Seeking", self.run.seeking(step))

    def step_back(self) -> None:
        self.seek(self.timeline.step - (not self.player.outcomes))

    def next_episode(self) -> None:
        self.seek_episode(self.simulation.episodes + 1)

    def previous_episode(self) -> None:
        self.seek_episode(self.simulation.episode - 1)

    def seek_episode(self, episode: int) -> None:
        """Go to an episode's last state, where its result is."""
        self.jump("Seeking", self.run.seeking(FOREVER if episode > 0 else 0, max(episode, 1)))

    def undo(self, *, redo: bool = False) -> None:
        self.jump("Undoing", self.run.undoing(redo=redo))

    def search(self, *, forward: bool) -> None:
        """Go to the next step, or the last, at which a breakpoint holds."""
        if not self.player.breakpoints:
            raise UserError("There is no breakpoint to search for. Press B and pick one.")
        self.jump("Searching", self._searching_forward() if forward else self._searching_back())

    def jump_to_write(self, table: int, action: int) -> None:
        if self.player.outcomes:
            raise UserError("This is a copy of the run. Press Esc to go back to the run itself.")
        self.jump("Seeking", self._seeking_write(table, action))

    def cycle_bookmarks(self) -> None:
        """The one before the present, or else the last."""
        marks = sorted(self.timeline.bookmarks)
        if not marks:
            raise UserError("There is no bookmark yet. Press K to set one.")
        self.seek(max((mark for mark in marks if mark < self.timeline.step), default=marks[-1]))

    def toggle_fork(self) -> None:
        if self.run.forked:
            self.keep(self.run.side)
        else:
            self.drop_task()
            self.player.settle()
            self.run.fork()

    def switch_side(self, side: int) -> None:
        if side != self.run.side and side < len(self.run.sides):
            self.drop_task()
            self.run.side, self.player.training = side, None

    def keep(self, side: int) -> None:
        if not self.run.forked:
            return
        self.switch_side(side)
        self.drop_task()
        self.player.settle()
        if self.run.sides[0].log != self.run.sides[1].log:
            kept = f"Kept the {views.SIDE_NAMES[side].lower()} side. Undo brings back the other."
            self.notice = Notice(kept, command="undo")
        self.run.keep(side)

    def _searching_back(self) -> Job[None]:
        if (yield from self.run.searching_back(to_watches(self.player.breakpoints))):
            self.player.note_stop()
        else:
            self.say("No breakpoint held at any earlier step.")

    def _searching_forward(self) -> Job[None]:
        pace, watches, found = Pace(), to_watches(self.player.breakpoints), False
        while not found:
            yield 0.0
            with pace.slice() as steps:
                found = self.run.advance(steps, watches=watches)
        self.player.note_stop()

    def _seeking_write(self, table: int, action: int) -> Job[None]:
        step = yield from finding_last_write(self.timeline, self.view.agent, table, action)
        if step is None:
            self.say("Nothing had written that value yet: it is the starting one.")
        elif step < self.timeline.start:
            self.say(f"That value was written at step {step:,}, before this run's history starts.")
        else:
            left = self.timeline.step
            yield from self.run.seeking(step)
            self.timeline.bookmarks |= {left}
            self.view.table = table
            self.notice = Notice(
                f"This update wrote it, {left - step:,} steps earlier. The step that you left has a bookmark."
            )
