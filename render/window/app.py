"""All that the window holds: a run for each world, and whatever is open on top of it."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pygame

from render.commands import COMMANDS
from render.dialogs import DIALOGS
from render.dialogs.base import Dialog
from render.dialogs.failure import FailureDialog
from render.drawing.box import Point
from render.drawing.canvas import Canvas
from render.drawing.theme import THEMES
from render.editor.editor import Editor
from render.panels.frame import draw_frame
from render.panels.header import banner_for
from render.session import navigation
from render.session.session import Notice, Session
from render.session.view import EVERYTHING, View
from render.video.storyboard import Storyboard, is_storyboard, load_storyboard
from render.window import chrome
from render.window.recovery import Recovery
from render.window.studio import Studio
from render.window.tour import Tour
from sim.history.timeline import Timeline
from sim.running.simulation import SEED, Simulation
from sim.running.transfer import current_scenario
from sim.scenarios.scenario import Scenario, load_scenario
from sim.storage.run_file import SUFFIX, open_run, save_run
from sim.support.errors import LearnerError, UserError
from sim.worlds import WORLDS
from sim.worlds.optimum import yardstick_so_far

_HINT_AFTER = 0.45  # seconds
# What can be done during a tour, in the editor, or under a dialog.
_ANY_TIME = ("quit", "escape", "theme", "record", "picture")


class App:
    def __init__(self, timeline: Timeline, folder: Path, recovery_folder: Path) -> None:
        self._current = Session(timeline)
        self._sessions = {timeline.simulation.scenario.world_name: self._current}
        # Python learners given at the start stay on offer in every later run.
        self._loaded = timeline.simulation.scenario.loaded
        self._replaced: Session | None = None
        self.studio: Studio = Studio(folder)
        self.recovery = Recovery(recovery_folder)
        self.dialog: Dialog | None = None
        self.editor: Editor | None = None
        self.tour: Tour | None = None
        self.running = True
        self.canvas: Canvas | None = None  # of the last frame
        self.pointer: Point | None = None  # in pixels
        self._editors: dict[Session, Editor] = {}
        self._pointer_rested = self._since_copy = 0.0
        self._copy_failed = False
        self._earlier = next(iter(self.recovery.copies()), None)
        if self._earlier:
            self._current.notice = Notice("Your last run was kept.", command="restore", seconds=12)

    @property
    def session(self) -> Session:
        return self.tour.session if self.tour else self._current

    @property
    def title(self) -> str:
        simulation = self.session.simulation
        learners = dict.fromkeys(
            simulation.learner(agent).name for agent in range(len(simulation.agents))
        )
        return f"symbiolab - {simulation.scenario.world_name} - {', '.join(learners)}"

    @property
    def lively(self) -> bool:
        """Whether the next frame can differ from the last with no event between."""
        session = self.session
        if self.studio.busy or (self.pointer and self._pointer_rested < _HINT_AFTER):
            return True
        if self.tour or self.editor:
            return bool(self.tour and not self.tour.paused)
        scenario = session.simulation.scenario
        if scenario.world_name == "goals" and yardstick_so_far(scenario.map, 0) is None:
            return True  # the curve works on it a little in each frame
        return bool(session.player.moving or session.job or (session.band and session.band.busy))

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Show a user's mistake instead of ending on it."""
        try:
            yield
        except LearnerError as error:
            self.session.halt()
            self.dialog = FailureDialog(self, error)
        except UserError as error:
            self.session.notice = Notice(str(error), is_error=True, seconds=15)

    def point_at(self, pointer: Point | None) -> None:
        self.pointer, self._pointer_rested = pointer, 0.0

    def update(self, seconds: float, budget: float) -> None:
        session = self.session
        self._pointer_rested += seconds
        if session.notice:
            session.notice.seconds -= seconds
            session.notice = session.notice if session.notice.seconds > 0 else None
        with self.reporting():
            if self.tour:
                self.tour.update(seconds, budget)
            elif not self.editor:
                session.update(min(seconds, 0.1), budget)
        if self.tour and self.tour.over:
            self.tour = None
        with self.reporting():
            if news := self.studio.update(budget):
                self.session.say(news)
        self._keep_copies(seconds)

    def draw(self, surface: pygame.Surface) -> Canvas:
        pointer = None if self.dialog else self.pointer
        if self.editor:
            canvas = self.editor.draw(surface, pointer)
        else:
            canvas = draw_frame(surface, self.session, None if self.tour else pointer)
        if self.tour or self.dialog:
            canvas.regions.clear()
        canvas.pointer = self.pointer and canvas.to_units(self.pointer)
        if self.dialog:
            self.dialog.draw(canvas)
        self.studio.capture(surface)
        if self.tour:
            chrome.draw_tour_controls(
                canvas, self.tour.paused, self.session.view.layout == EVERYTHING
            )
        chrome.draw_studio(canvas, self.studio)
        if self.session.notice:
            dismiss = partial(setattr, self.session, "notice", None)
            on_guide = not (self.dialog or self.editor or self.tour or banner_for(self.session))
            chrome.draw_notice(canvas, self.session.notice, dismiss, on_guide=on_guide)
        if self._pointer_rested >= _HINT_AFTER:
            chrome.draw_hint(canvas)
        self.canvas = canvas
        return canvas

    def close(self) -> None:
        try:
            self._keep_all()
            self.recovery.close()
        finally:
            self.studio.close()
        for editor in self._editors.values():
            editor.save_if_changed()

    # Commands

    def perform(self, name: str) -> None:
        if self.dialog and name not in _ANY_TIME:
            dialog, self.dialog = self.dialog, None
            if isinstance(dialog, DIALOGS.get(name, ())):
                return
        if self.tour and name == "play":
            self.tour.paused = not self.tour.paused
        elif name in _ANY_TIME or not (self.tour or self.editor):
            if self.session.notice and self.session.notice.command == name:
                self.session.notice = None
            COMMANDS[name].action(self)

    def show(self, name: str) -> None:
        self.dialog = DIALOGS[name](self)

    def escape(self) -> None:
        """Close the topmost thing."""
        session = self.session
        if self.dialog:
            self.dialog = None
        elif self.tour or self.editor:
            self.tour = self.editor = None
        elif self.studio.export:
            self.studio.cancel_export()
        else:
            session.escape()

    def quit(self) -> None:
        self.running = False

    def swap(self, number: int) -> None:
        for name in list(self.session.simulation.learners)[number - 1 : number]:
            self.session.swap(name)

    def undo(self, *, redo: bool = False) -> None:
        world = self.session.simulation.scenario.world_name
        replaced_here = self._replaced and self._replaced.simulation.scenario.world_name == world
        if replaced_here and not (redo or self.session.timeline.can_undo):
            self.restore()
        else:
            navigation.undo(self.session, redo=redo)

    def toggle_theme(self) -> None:
        theme = next(each for each in THEMES.values() if each is not self.session.view.theme)
        self.session.view.theme = self._current.view.theme = theme

    def next_world(self) -> None:
        names = list(WORLDS)
        name = names[(names.index(self._current.simulation.scenario.world_name) + 1) % len(names)]
        if name in self._sessions:
            self._switch_to(self._sessions[name])
        else:
            self.start(load_scenario(name, self._loaded))

    def new_run(self, seeds_on: int) -> None:
        """The same scenario, with the learners, strategies and settings that are in use."""
        simulation = self._current.simulation
        seed = (simulation.seed + seeds_on) % (int(SEED.high) + 1)
        self.begin(
            Timeline(Simulation(current_scenario(simulation), seed)), self._current.player.playing
        )

    def start(self, scenario: Scenario) -> None:
        simulation = Simulation(scenario.with_loaded(self._loaded), self._current.simulation.seed)
        self.begin(Timeline(simulation), playing=True)
        if scenario.description and scenario.name not in WORLDS:
            offer = self._current.notice.command if self._current.notice else ""
            self._current.notice = Notice(scenario.description, command=offer, seconds=12)

    def begin(self, timeline: Timeline, playing: bool = False) -> None:
        """Show another run. The one that its world had is kept."""
        session = Session(timeline, View(tab=self._current.view.tab))
        session.player.playing, session.player.speed = playing, self._current.player.speed
        if self._take_place(session):
            session.notice = Notice("The run that was here is kept.", command="restore")

    def start_tour(self, storyboard: Storyboard) -> None:
        self.tour = Tour(storyboard, self._current.view.theme)
        self.dialog = self.editor = None

    def edit_map(self) -> None:
        self._current.halt()
        self._current.notice = None
        if self._current not in self._editors:
            self._editors[self._current] = Editor(self, self._current)
        self.editor = self._editors[self._current]

    def save(self) -> None:
        path = self.studio.new_path(self.session, SUFFIX)
        self.studio.save_later(path, partial(save_run, self.session.timeline.fork()))

    def open(self, path: Path) -> None:
        """A saved run, a storyboard or a scenario. A bad one changes nothing."""
        if path.suffix.lower() == SUFFIX:
            timeline, notice = open_run(path, self._loaded)
            self.begin(timeline)
            if notice:
                self._current.notice = Notice(notice, seconds=20)
        elif is_storyboard(path):
            self.start_tour(load_storyboard(path))
        else:
            self.start(load_scenario(path.absolute(), self._loaded))

    def restore(self) -> None:
        if self._replaced:
            self._take_place(self._replaced)
            self._current.say("Restored. Ctrl+R swaps the two runs again.")
        elif self._earlier:
            self.open(self._earlier)
        else:
            raise UserError("No earlier run has been kept yet.")

    def _take_place(self, session: Session) -> bool:
        world = session.simulation.scenario.world_name
        replaced = self._sessions.get(world)
        if replaced:
            replaced.drop_job()
            replaced.drop_band()
            replaced.player.training = None
            self.recovery.keep(replaced)
            self._replaced = replaced
        self._sessions[world] = session
        self._switch_to(session)
        for old in [
            each for each in self._editors if each not in (*self._sessions.values(), replaced)
        ]:
            self._editors.pop(old).save_if_changed()
        return replaced is not None

    def _switch_to(self, session: Session) -> None:
        session.view.theme = self._current.view.theme
        self._current = session
        self.dialog = self.editor = self.tour = None

    def _keep_copies(self, seconds: float) -> None:
        self._since_copy += seconds
        if self.recovery.is_due(self._sessions.values(), self._since_copy):
            self._since_copy = 0.0
            self._keep_all()
        try:
            self.recovery.check()
        except UserError as error:
            if not self._copy_failed:
                self.session.notice = Notice(
                    f"No recovery copy can be kept. {error}", is_error=True
                )
            self._copy_failed = True

    def _keep_all(self) -> None:
        """The current one last, so that it is the one offered at the next start."""
        for session in sorted(self._sessions.values(), key=lambda each: each is self._current):
            self.recovery.keep(session)
