"""A lesson plays a storyboard in the window, on a run of its own."""

from time import perf_counter

from render.seeds.seeds import edits_and_bookmarks
from render.session import Session
from render.state.slide import ANSWERED, ASKING, Slide
from render.state.view import COMPARE, DEBUG, EASE_SECONDS, STAGE, WATCH, WINDOW, WINDOW_LAYOUTS
from render.video.draft import FilmDraft
from render.video.playback import acting
from render.video.scenes import Scene
from render.window.lessons.answers import AnswerSheet
from render.window.lessons.rehearsal import Rehearsal, Stage
from render.window.runs import OpenRuns
from sim.support.slicing import Job, waiting_through

_RATE = 60
_AT_ONCE = 0.2  # seconds of work before the first frame. The title stands in after that.
_PATIENCE = 0.4  # seconds of waiting for a scene, after which the foot says so
_SAFE_LEAD = 30  # seconds of scenes that are ready
_JUDGE_EVERY = 0.25  # seconds


class Lesson:
    def __init__(self, draft: FilmDraft, runs: OpenRuns, scene: int | None = None) -> None:
        """Play all of a draft or, to preview it, one scene."""
        self.storyboard = storyboard = draft.result()
        self.draft, self.previewing, self._runs = draft, scene is not None, runs
        first = draft.place_among_kept(scene or 0)
        scenes = storyboard.scenes[: first + 1] if self.previewing else storyboard.scenes
        self._stages = [Stage(at, each) for at, own in enumerate(scenes) for each in own.stages]
        # A storyboard that never waits runs like a film, and Space pauses it.
        self.is_led = not self.previewing and any(map(_waits, (e.scene for e in self._stages)))
        self.sheet = AnswerSheet(storyboard)
        self.paused = False
        self.explored: Session | None = None  # the copy that the person was given
        self.touched = False  # The person has done something with that copy.
        self._last_try: Session | None = None  # a copy of this scene's run that they changed
        self.at_the_end = False  # It has just gone on from its last scene.
        self._rehearsal = Rehearsal(storyboard.new_session(runs.sampler), self._stages)
        self.session = storyboard.new_session(runs.sampler)
        self.session.view.take_look(runs.current.view)
        self.session.view.title_card, self.session.view.caption = storyboard.title, storyboard.about
        self._frames: Job[None] | None = None
        self._place = self._first_stage_of(first)
        self._wanted: int | None = self._place  # a stage to turn to as soon as it is ready
        self._due = self._waited = 0.0  # frames, and seconds
        self.update(0, _AT_ONCE)
        self.update(0, 0)
        if storyboard.start.notice:
            self.session.notices.say(storyboard.start.notice)

    @property
    def number(self) -> int:
        """Return the number of the scene on show, from 0."""
        return self._stages[self._place].number

    @property
    def scene(self) -> Scene:
        return self._stages[self._place].scene

    @property
    def moving(self) -> bool:
        return not (self.paused or self.explored) and self._frames is not None

    @property
    def is_still(self) -> bool:
        """Say whether the picture stands still, so that a slow frame would not be seen."""
        return not self.moving or not (self.scene.acts or self._waited < EASE_SECONDS)

    @property
    def is_rehearsing(self) -> bool:
        return self._rehearsal.busy

    @property
    def busy(self) -> bool:
        """Say whether anything is under way, on show or ahead."""
        waits = self._wanted is not None and not self.paused
        return not self.explored and (self.moving or waits or self.is_rehearsing)

    @property
    def is_behind(self) -> bool:
        """Say whether the audience is waiting for a scene."""
        return self._wanted is not None and not (self.paused or self.explored)

    @property
    def is_late(self) -> bool:
        return self.is_behind and self._waited > _PATIENCE

    @property
    def explored_was_changed(self) -> bool:
        given, run = self.session.run, (self.explored or self.session).run
        was_undone = len(run.branches) > len(given.branches)
        return was_undone or edits_and_bookmarks(run) != edits_and_bookmarks(given)

    # Going on and back

    def go_on(self) -> None:
        if self._wanted is not None:  # A second press must not skip a scene unseen.
            self.paused = False
        elif self._place + 1 < len(self._stages):
            self._turn_to(self._place + 1)
        else:
            self.at_the_end = True

    def go_back(self) -> None:
        """Go to the scene before or, from a question's answer, to that question."""
        place = self._place if self._wanted is None else min(self._place, self._wanted)
        self.go_to(self._stages[max(place - 1, 0)].number)

    def go_to(self, number: int) -> None:
        self._turn_to(self._first_stage_of(number))

    def choose(self, option: int) -> None:
        """Pick one of the card's options. A task has two: to try it, and to skip it."""
        card = self.session.slide.card
        if not card or card.stage != ASKING or self._wanted is not None:
            return
        if option < len(card.options):
            self.sheet.predict(self.number, option)
            self.session.slide.chosen = option
            self.go_on()
        elif not card.options and option < 2:
            (self.go_on if option else self.explore)()

    def _first_stage_of(self, number: int) -> int:
        return next(at for at, each in enumerate(self._stages) if each.number == number)

    def _turn_to(self, place: int) -> None:
        self._wanted, self._waited, self.paused = place, 0.0, False
        self._arrive()

    def _arrive(self) -> None:
        ready = None if self._wanted is None else self._rehearsal.take(self._wanted)
        if self._wanted is None or not ready:
            return
        before, (session, scene) = self.session, ready
        self._place, self._wanted, self.session, self._last_try = self._wanted, None, session, None
        session.view.take_look(before.view)
        session.slide.chosen = None if scene.stage == ASKING else self.sheet.latest.get(self.number)
        session.slide.attempt = self.sheet.describe_attempt(self.number)
        if scene.stage == ASKING:
            self.sheet.latest.pop(self.number, None)
        elif scene.stage == ANSWERED and session.slide.card:
            self.sheet.note_answer(self.number, session.slide.card)
        self._due = self._waited = 0.0
        self._frames = acting(session, scene, scene.frame_count(_RATE), live=True)
        next(self._frames)

    # Exploring

    def explore(self) -> None:
        """Give the person a copy of the run on show, with the whole window."""
        self.explored, self.touched = self.session.copy_as_shown(), False
        session, view = self.explored, self.explored.view
        session.slide = Slide(first_step=session.timeline.step)
        view.caption, view.title_card, view.framing = None, "", WINDOW
        if view.scripted:
            view.take_camera(session.run.current)
        if view.layout == STAGE:
            view.layout = COMPARE if session.run.forked else WATCH
        elif view.layout not in WINDOW_LAYOUTS:
            view.layout = DEBUG
        self._runs.visit(session, self._last_try)
        if self.scene.quiz.steer:
            session.steering.toggle()
        elif self.scene.quiz.task and view.is_presentation:
            session.player.play()  # A swap then trains, as it does outside a lesson.
        if self._last_try:
            self._runs.offer_restore("Your last try is kept.")

    def resume(self) -> None:
        if self.explored:
            self._judge()
            if self._runs.current is not self.explored or self.explored_was_changed:
                self._last_try = self._runs.current
            self._runs.come_back()
            self.session.view.take_look(self._runs.current.view)
            self.session.slide.attempt = self.sheet.describe_attempt(self.number)
        self.explored, self.paused = None, False

    def _judge(self) -> None:
        if self.explored and self.scene.quiz.goal:
            self.sheet.note_attempt(self.number, self._runs.current, self.session)

    # Letting time pass

    def update(self, seconds: float, budget: float) -> None:
        self._waited += seconds
        if self.explored:
            if self._waited > _JUDGE_EVERY:
                self._waited = 0.0
                self._judge()
            return
        deadline = perf_counter() + budget
        # The audience must not be told of the work behind the scenes.
        with waiting_through(lambda work, _: work()):
            if not self.paused:
                self._arrive()
                self._play(seconds, deadline)
            self.session.questions.work(deadline - perf_counter())  # for the overlay of routes
            if self.is_still or self.is_behind or self._rehearsal.lead < _SAFE_LEAD:
                self._rehearsal.work(deadline - perf_counter(), until=self._wanted)

    def _play(self, seconds: float, deadline: float) -> None:
        # After a long computation, the lesson does not hurry to make up for lost time.
        self._due = min(self._due + seconds * _RATE, 4)
        while self._frames and self._due >= 1:
            ready = next(self._frames, None)
            if ready:
                self._due -= 1
            elif ready is None:
                self._frames = None
                if not (self.is_led and _waits(self.scene)):
                    self.go_on()
            if perf_counter() > deadline:
                break


def _waits(scene: Scene) -> bool:
    return scene.wait or bool(scene.quiz.task)
