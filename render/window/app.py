"""The app holds the window's runs and files, and whatever is open on top of them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from render.charts.measure import counts_steps
from render.dialogs.base import Dialog
from render.dialogs.film import ScenesDialog
from render.dialogs.user_code import FailureDialog
from render.drawing import fallback
from render.drawing.theme import THEMES
from render.editor.drawings import SUFFIX as SCENARIO_SUFFIX
from render.editor.drawings import Drawing, read_drawing
from render.editor.editor import Editor
from render.session import Session
from render.state.view import View
from render.video.draft import FilmDraft
from render.video.storyboard import Storyboard, is_storyboard, load_storyboard
from render.window.files.exporter import Exporter
from render.window.files.films import Films
from render.window.files.recovery import Recovery, Work
from render.window.lessons.answers import AnswerSheet
from render.window.lessons.first_minute import FirstMinute
from render.window.lessons.lesson import Lesson
from render.window.own_code import OwnCode
from render.window.runs import OpenRuns
from sim.engine.tables import TablesFullError
from sim.history.comparison import Comparison
from sim.history.timeline import Timeline
from sim.scenarios.reading import default_scenario, load_scenario
from sim.scenarios.scenario import Scenario
from sim.storage.saved_runs import open_comparison
from sim.support.errors import LearnerError, UserError
from sim.support.files import RUN_SUFFIX
from sim.worlds.contract.mapless import require_map
from sim.worlds.contract.optimum import is_searching

_SECOND_THOUGHTS = 20  # seconds in which quitting again leaves without saving


class App:
    def __init__(
        self, run: Timeline | Comparison, folder: Path, copies: Path, view: View | None = None
    ) -> None:
        """Take the `folder` for what the person saves, and the folder for recovery `copies`."""
        self.runs = OpenRuns(run, view or View())
        self.fullscreen = False
        self._introduces = False  # Each new scenario opens as the first did.
        self._first_minute: FirstMinute | None = None
        self._sheet: AnswerSheet | None = None  # of the last lesson, even after it has ended
        self.recovery = Recovery(copies)
        self.exporter = Exporter(folder, self.recovery.locks_folder)
        self.films = Films(self.exporter)
        self.draft: FilmDraft | None = None  # whose scenes are being edited
        self.dialog: Dialog | None = None
        self.editor: Editor | None = None
        self.lesson: Lesson | None = None
        self.running = True
        self.quitting = False  # The files are being finished. If that fails, the window stays.
        self.own_code = OwnCode(self.runs)
        self._editors: dict[Session, Editor] = {}
        self._may_quit_unsaved_for = 0.0  # seconds
        self._told_of_failed_copy = False
        self._earlier = self.recovery.newest()
        if self._earlier:
            kind = "run" if self._earlier.suffix == RUN_SUFFIX else "drawing"
            self.runs.offer_restore(f"Your last {kind} was kept.", seconds=12)

    @property
    def session(self) -> Session:
        """Return the session on show."""
        return self.lesson.session if self.lesson and self.presenting else self.runs.current

    @property
    def title(self) -> str:
        simulation = self.session.simulation
        agents = range(len(simulation.agents))
        learners = dict.fromkeys(simulation.learner(agent).name for agent in agents)
        return f"symbiolab - {simulation.scenario.world_name} - {', '.join(learners)}"

    @property
    def advice(self) -> str:
        """Return the first minute's caption, if it has one for the run on show."""
        minute = self._first_minute
        return minute.caption if minute and minute.session is self.session else ""

    @property
    def presenting(self) -> bool:
        """Say whether a lesson is on show, and not being explored."""
        return self.lesson is not None and not self.lesson.explored

    @property
    def playing(self) -> bool:
        """Return whether a run or a lesson is moving on the screen."""
        if self.lesson and self.presenting:
            return self.lesson.moving
        return not self.editor and self.session.player.moving

    @property
    def needs_frames(self) -> bool:
        """Say whether the next frame can differ from the last, even without any input."""
        session = self.session
        if (
            self.exporter.busy
            or self.quitting
            or self.playing
            or (self.lesson and self.lesson.busy)
        ):
            return True
        if self.editor:
            return False
        if session.steering.busy or (session.view.camera.before and not self.presenting):
            return True
        world = session.simulation.scenario.world
        if counts_steps(world) and is_searching(world):
            return True  # Each frame searches a little for the optimum.
        return bool(session.player.job or session.questions.busy or session.seeds.busy)

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Show a user's mistake in the window, instead of letting it end the program."""
        try:
            yield
        except LearnerError as error:
            self.session.player.halt()
            self.dialog = FailureDialog(error)
        except TablesFullError as error:
            cure, notices = "" if self.presenting else "more-memory", self.session.notices
            notices.say(str(error), cure, 3600, notices.until_edited(), is_error=True)
        except UserError as error:
            self.session.notices.say(str(error), is_error=True, seconds=15)

    def update(self, seconds: float, budget: float) -> None:
        """Let `seconds` pass, computing for no longer than `budget`."""
        session = self.session
        self._may_quit_unsaved_for -= seconds
        session.notices.update(seconds)
        with self.reporting():
            if self.quitting:
                self._quit_if_saved()
            elif not (self.presenting or self.editor):
                session.update(min(seconds, 0.1), budget)
                if self._first_minute and self._first_minute.session is session:
                    self._first_minute.update(seconds)
        with self.reporting():
            self._update_lesson(seconds, budget)
        previewing = self.lesson and self.lesson.previewing
        if not isinstance(self.dialog, ScenesDialog) and not previewing:
            self._stop_editing_scenes()
        with self.reporting():
            if self.draft:
                self.films.update(seconds, self.draft, self.session.run)
            self.exporter.update(budget, self.session.notices)
        scenario = self.session.simulation.scenario
        self.dialog = self.dialog or self.own_code.news_of_slow_code(scenario)
        if not (self.presenting or self.editor):
            self.own_code.watch(seconds)
            self.session.advisor.update(seconds)
        if advice := fallback.take_notice():
            self.session.notices.say(advice, seconds=20)
        self.recovery.update(seconds, self.works)
        if not self._told_of_failed_copy and (failure := self.recovery.failure):
            self._told_of_failed_copy = True
            words = f"No recovery copy can be kept. {failure}"
            self.session.notices.say(words, is_error=True)

    def escape(self) -> None:
        """Close the topmost thing."""
        if self.dialog:
            self.dialog = None
        elif self.editor:
            self.editor = None
        elif self.exporter.export:
            self.exporter.cancel_export()
        else:
            self.session.escape()

    def undo(self) -> None:
        """Undo an edit. If the run has none, bring back the run that it replaced."""
        if self.films.undo_clearing(self.session.run):
            self.session.notices.say("Your edits of the film's scenes are back.")
        elif self.runs.replaced_in_this_world and not self.session.timeline.next_undo:
            self.restore()
        else:
            self.session.navigator.undo()

    # The look of the window. During a lesson, the run behind it takes it too.

    def toggle_theme(self) -> None:
        view = self.session.view
        view.theme = next(each for each in THEMES.values() if each is not view.theme)
        self.runs.current.view.take_look(view)

    def scale_text(self, notches: int) -> None:
        view = self.session.view
        view.scale_text(notches)
        self.runs.current.view.take_look(view)
        self.session.notices.say(f"Text is at {view.text_scale:.0%} of its usual size.")

    # Saving and quitting

    def save(self) -> None:
        self._may_quit_unsaved_for = 0.0
        self.exporter.save_run(self.session.run)

    def quit(self) -> None:
        """Quit once everything is saved. If saving has only just failed, quit at once."""
        if self._may_quit_unsaved_for > 0:
            self.running = False
        elif not self.quitting:
            self.quitting = True
            self.session.player.halt()
            self._put_draft_away()
            self._keep_answers()
            self.recovery.keep(self.works)

    def close(self) -> UserError | None:
        """Finish every file, and return the reason if some work has no copy."""
        try:
            self._put_draft_away()
            self._keep_answers()
            self.recovery.keep(self.works)
            self.recovery.close()
        finally:
            self.runs.sampler.close()
            self.exporter.close()
        return self.recovery.failure

    def _quit_if_saved(self) -> None:
        if self.recovery.busy or self.exporter.saving:
            return
        self.quitting = False
        failure = self.exporter.failed_save or self.recovery.failure
        if not failure:
            self.running = False
            return
        self._may_quit_unsaved_for, self._told_of_failed_copy = _SECOND_THOUGHTS, True
        words = f"Your work could not be saved, so the window stays open. {failure}".rstrip(".")
        advice = "Make room and save again, or quit again to leave without it."
        self.session.notices.say(f"{words}. {advice}", "quit", _SECOND_THOUGHTS, is_error=True)

    # Showing another run

    def begin(self, run: Timeline | Comparison, playing: bool = False) -> None:
        """Show another run. The run that it replaces can be restored."""
        with self._changing_runs():
            self.runs.begin(run, playing)

    def new_run(self, seeds_on: int) -> None:
        self.begin(self.runs.successor(seeds_on), self.session.player.playing)

    def from_the_start(self) -> Session:
        """Return a session whose history reaches back to step 0, starting a new run if need be."""
        if self.session.timeline.start:  # as after a reload
            self.new_run(seeds_on=0)
        return self.session

    def introduce(self) -> None:
        """Show the opening run untrained, then learning, then trained on a typical seed."""
        is_first, self._introduces = not self._introduces, True
        if self._first_minute:
            self._first_minute.stop()
        shown = self.session.showcase.is_on
        self._first_minute = FirstMinute(self.session, with_advice=is_first) if shown else None

    def start(self, scenario: Scenario) -> None:
        self.begin(self.runs.run_of(scenario), playing=True)
        if self._introduces:
            self.introduce()
        if scenario.description and scenario.name not in self.runs.worlds:
            if notice := self.session.notices.current:  # Its offer to restore a run stays.
                notice.text, notice.seconds = scenario.description, 12
            else:
                self.session.notices.say(scenario.description, seconds=12)

    def show_world(self, name: str) -> None:
        self.dialog = self.editor = None
        if not self.runs.show_world(name):
            self.start(default_scenario(self.runs.worlds[name], self.runs.loaded))
        else:
            self.own_code.offer_if_outdated()

    def show_scenario(self, scenario: Scenario) -> None:
        """Turn to a scenario's run if one is open, or else start one."""
        if self.runs.open_run_of(scenario):
            self.show_world(scenario.world_name)
        else:
            self.start(scenario)

    def reload(self) -> None:
        try:
            self.own_code.reload(self.begin)
        except LearnerError as error:
            self.dialog = FailureDialog(error, "Nothing was reloaded. Mend the file and save it.")

    def follow_advice(self) -> None:
        self.begin(self.runs.run_of(self.session.advisor.advised_scenario()))
        self.session.player.train()

    def restore(self) -> None:
        if self.runs.replaced:
            with self._changing_runs():
                self.runs.restore(self.runs.replaced)
        elif self._earlier:
            for path in self.recovery.of_other_worlds(self._earlier):
                with suppress(UserError):  # A run that needs code can still be opened by hand.
                    self.open(path)
            self.open(self._earlier)
        else:
            raise UserError("No earlier run has been kept yet.")

    def open(self, path: Path) -> None:
        """Open a saved run, a drawing, a storyboard or a scenario. A bad file changes nothing."""
        if path.suffix.lower() == RUN_SUFFIX:
            run, notice = open_comparison(path, self.runs.loaded)
            self.begin(run)
            if notice:
                self.session.notices.say(notice, seconds=20)
        elif drawing := read_drawing(path, self.runs.loaded):
            self.open_drawing(drawing)
        elif is_storyboard(path):
            self.open_lesson(path)
        else:
            self.start(load_scenario(path.absolute(), self.runs.loaded))

    # Lessons and films

    def open_lesson(self, source: str | Path) -> None:
        self.start_lesson(load_storyboard(source, self.runs.loaded))

    def start_lesson(self, storyboard: Storyboard) -> None:
        self._play(FilmDraft(storyboard))

    def _play(self, draft: FilmDraft, scene: int | None = None) -> None:
        self.end_lesson()
        self.runs.sampler.stop()
        self.lesson = Lesson(draft, self.runs, scene)
        self.dialog = self.editor = None
        if self.lesson.is_led:
            self._keep_answers()
            self.lesson.sheet.name = self._sheet.name if self._sheet else ""
            self._sheet = self.lesson.sheet

    def _keep_answers(self) -> None:
        """Save the answers that would otherwise be lost."""
        if self._sheet and self._sheet.is_unsaved:
            with self.reporting():
                self._sheet.save(self.exporter, self.session.run)

    def _update_lesson(self, seconds: float, budget: float) -> None:
        if not (lesson := self.lesson) or self.quitting:
            return
        try:
            # A lesson does not run on behind a dialog.
            lesson.update(0 if self.dialog and self.presenting else seconds, budget)
        except UserError:
            self.end_lesson()
            raise
        if lesson.at_the_end:
            lesson.at_the_end = False
            (self.show_answers if lesson.is_led else self.end_lesson)()

    def offer_lessons(self) -> None:
        self.session.notices.say("That key turns the scenes of a lesson.", "lessons")

    def resume_lesson(self) -> None:
        if self.lesson:
            if self.lesson.explored:
                self.recovery.keep(self.works)
            self.lesson.resume()
            self._forget_closed_editors()

    def end_lesson(self) -> None:
        """Leave the lesson. After a preview, go back to the scenes."""
        if lesson := self.lesson:
            self.resume_lesson()
            self.runs.sampler.stop()
            self.lesson = self.editor = None
            if lesson.previewing and not self.dialog:
                self.edit_scenes(lesson.draft)
            elif lesson.sheet.is_unsaved:
                self.session.notices.say("Your answers are not saved yet.", "answers", 15)

    def show_answers(self) -> None:
        if not self._sheet:
            raise UserError("There are no answers yet. Click Lessons to start one.")
        self.dialog = self._sheet.dialog(self.exporter, self.session.run)

    def with_draft(self, then: Callable[[FilmDraft], object]) -> None:
        """Give `then` the film that is being edited or presented, or else the film of the run."""
        if draft := self.draft or (self.lesson.draft if self.lesson and self.presenting else None):
            if self.lesson and self.lesson.draft is draft:
                if not self.lesson.previewing:
                    draft.choose_among_kept(self.lesson.number)
                self.lesson.previewing = False
                self.end_lesson()
            then(draft)
        else:
            session = self.session
            self.films.plan(session.player, session.view.theme.name, session.notices, then)

    def edit_scenes(self, draft: FilmDraft) -> None:
        self.dialog = ScenesDialog(draft, partial(self._play, draft), self.session)
        self.draft = draft
        self.session.player.pause()

    def _stop_editing_scenes(self) -> None:
        """Go on with an edited lesson from the chosen scene, unless something else has begun."""
        draft, begun = self.draft, (self.dialog, self.editor, self.lesson, self.exporter.export)
        self._put_draft_away()
        if draft and not draft.run and not any(begun):
            with self.reporting():
                self._play(draft)
                assert self.lesson
                self.lesson.go_to(min(draft.place_among_kept(draft.chosen), len(draft.kept) - 1))

    def _put_draft_away(self) -> None:
        draft, self.draft = self.draft, None
        if draft:
            with self.reporting():
                self.films.keep(draft, self.session.run)

    # The editor

    def edit_map(self) -> Editor:
        if self.presenting:
            self.end_lesson()
        session = self.runs.current
        require_map(session.run.simulation.world, "edit")
        session.player.halt()
        session.notices.clear()
        if session not in self._editors:
            new_path = partial(self.exporter.new_path, session.run, SCENARIO_SUFFIX)
            self._editors[session] = Editor(
                session.run, session.notices, session.edits.change_map, self._leave_editor, new_path
            )
        self.editor = self._editors[session]
        self.editor.follow_the_run()
        return self.editor

    def open_drawing(self, drawing: Drawing) -> None:
        if self.presenting:
            self.end_lesson()
        self.show_world(drawing.world.name)
        self.recovery.keep(self.works)  # So the drawing that is replaced gets its own copy.
        self._editors.pop(self.runs.current, None)
        self.edit_map().load(drawing.map, drawing.population)

    def _leave_editor(self, run: Timeline | None) -> None:
        self.editor = None
        if run:
            self.begin(run, playing=True)

    @property
    def works(self) -> list[Work]:
        """Return all that gets a recovery copy. The work on show is last, so its copy is newest."""
        lesson = self.lesson
        as_given = lesson.explored if lesson and not lesson.explored_was_changed else None
        sessions = (each for each in self.runs.sessions if each is not as_given)
        works: list[Work] = [*self._editors.values(), *sessions]
        return sorted(works, key=lambda each: each is self.editor)

    @contextmanager
    def _changing_runs(self) -> Iterator[None]:
        if self.presenting:
            self.end_lesson()
        self._put_draft_away()
        self.recovery.keep(self.works)
        yield
        self.dialog = self.editor = None
        self._forget_closed_editors()

    def _forget_closed_editors(self) -> None:
        still_open = self.runs.sessions
        self._editors = {run: each for run, each in self._editors.items() if run in still_open}
