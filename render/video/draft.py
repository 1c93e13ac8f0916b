"""A draft is a storyboard whose scenes are being edited. A run keeps the edits of its own film."""

import re
from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from typing import NamedTuple

from render.session import Session
from render.state.undo import UndoStack
from render.video.quiz import read_quiz
from render.video.reading import reading_seconds
from render.video.scenes import USUAL_SECONDS, Scene
from render.video.shots import ZOOM, Shot, shot_of_window
from render.video.storyboard import Storyboard, check_length
from sim.history.comparison import Comparison
from sim.history.timeline import LONGEST_CAPTION
from sim.support.errors import UserError

_FIGURE = re.compile(r"−?\d+(?:[,.]\d+)*")
_ALIKE = 0.6  # Two captions are of the same scene if they have this share of letters in common.
_ADDED_STEPS, _ADDED_SPEED = 12, 4.0
Added = tuple[bool, int, float, str]  # whether it is a title card, its steps, zoom and follow


class SceneEdit(NamedTuple):
    """A person's change to the scene of the run's film that was planned for `step`."""

    step: int
    planned: str  # the caption that was planned
    caption: str
    seconds: float  # or 0, if the person has not set its length
    dropped: bool
    place: int | None = None  # in the list, if the scene was moved or added
    added: Added | None = None  # if the scene was not planned at all


def scene_edits_of(run: Comparison) -> list[SceneEdit]:
    """Return the run's scene edits. A run that was just opened holds them as plain tuples."""
    return [SceneEdit(*fields) for fields in run.attached_edits]


class _Row(NamedTuple):
    plan: Scene  # as it was planned, opened or added
    edit: SceneEdit

    @classmethod
    def unedited(cls, plan: Scene) -> "_Row":
        return cls(plan, SceneEdit(plan.step or 0, plan.words, plan.words, 0, False))

    @property
    def is_reworded(self) -> bool:
        return self.edit.caption != self.edit.planned

    @property
    def scene(self) -> Scene:
        scene = _reworded(self.plan, self.edit.caption) if self.is_reworded else self.plan
        if self.edit.seconds > 0:
            return scene.lasting(self.edit.seconds)
        reading = reading_seconds(scene.title, scene.caption or "") if self.is_reworded else 0
        return replace(scene, seconds=reading) if reading > scene.seconds else scene


class _State(NamedTuple):
    rows: tuple[_Row, ...]
    unused: tuple[SceneEdit, ...]  # edits that match no scene at present


class FilmDraft:
    def __init__(
        self,
        storyboard: Storyboard,
        run: Comparison | None = None,
        cleared: Sequence[SceneEdit] = (),
    ) -> None:
        """Start from a storyboard. If it is the film of a `run`, apply the edits that the run has.

        `cleared` are edits that "Start again" removed earlier. Undo brings them back.
        """
        self.storyboard = storyboard  # as it was planned or opened
        self.run = run
        self.chosen = 0
        self.cleared = tuple(cleared)  # These are forgotten at the next edit.
        self._state = self._with_edits(scene_edits_of(run) if run else ())
        self.scenes = tuple(row.scene for row in self._state.rows)
        self._earlier = UndoStack[_State]()
        if cleared:
            self._earlier.note(self._with_edits(cleared))

    @property
    def dropped(self) -> frozenset[int]:
        return frozenset(at for at, row in enumerate(self._state.rows) if row.edit.dropped)

    @property
    def kept(self) -> tuple[Scene, ...]:
        return _kept(self._state.rows)

    @property
    def seconds(self) -> float:
        return sum(scene.whole_seconds for scene in self.kept)

    @property
    def edits(self) -> tuple[SceneEdit, ...]:
        made = [
            row.edit._replace(place=None if row.edit.place is None else at)
            for at, row in enumerate(self._state.rows)
            if row != _Row.unedited(row.plan)
        ]
        return *made, *self._state.unused

    def result(self) -> Storyboard:
        return self.storyboard.with_scenes(self.kept)

    def place_among_kept(self, number: int) -> int:
        return len(set(range(number)) - self.dropped)

    def choose_among_kept(self, place: int) -> None:
        self.chosen = sorted(set(range(len(self.scenes))) - self.dropped)[place]

    def newer_caption(self, number: int) -> str:
        """Return the planned caption, if the reworded one has a figure that is no longer true."""
        plan, edit = self._state.rows[number]
        outdated = _figures(edit.planned) - _figures(plan.words)
        return plan.words if _figures(edit.caption) & outdated else ""

    def reword(self, number: int, words: str, *, continuing: bool = False) -> None:
        """Change a scene's words. Typing is a `continuing` change."""
        plan, edit = self._state.rows[number]
        rows = self._rows_with(number, edit._replace(planned=plan.words, caption=words))
        read_quiz(rows[number].scene.quiz.to_table(), ())  # A question has less room.
        check_length(_kept(rows))
        self._change(self._state._replace(rows=tuple(rows)), continuing=continuing)

    def set_length(self, number: int, seconds: float) -> None:
        seconds = self.scenes[number].lasting(seconds).seconds
        rows = self._rows_with(number, self._state.rows[number].edit._replace(seconds=seconds))
        check_length(_kept(rows))
        self._change(self._state._replace(rows=tuple(rows)))

    def toggle(self, number: int) -> None:
        """Drop a scene or keep it again, unless the others could then not be played."""
        edit = self._state.rows[number].edit
        self._arrange(self._rows_with(number, edit._replace(dropped=not edit.dropped)))

    def move(self, number: int, place: int) -> None:
        rows = self._rows_with(number, self._state.rows[number].edit._replace(place=place))
        rows.insert(place, rows.pop(number))
        self._arrange(rows)

    def add_title(self, number: int) -> None:
        """Put a title card before a scene."""
        self._add(SceneEdit(0, "", "Title", 0, False, number, (True, 0, 0, "")))

    def add_moment(self, session: Session) -> int:
        """Add a scene that plays on from the window's step, with its camera. Return its number."""
        step, world, shot = session.timeline.step, session.simulation.world, shot_of_window(session)
        left = 0 if world.over else world.setting_max_steps - world.episode_step
        place = max(
            (at + 1 for at, e in enumerate(self.scenes) if _starts_before(e, step)), default=0
        )
        added = False, min(left, _ADDED_STEPS), shot.zoom, shot.follow
        self._add(SceneEdit(step, "", "", 0, False, place, added))
        return place

    def start_again(self) -> None:
        cleared = self.edits or self.cleared
        self._change(self._with_edits(()))
        self.cleared = cleared

    def undo(self, *, redo: bool = False) -> None:
        self._change(self._earlier.undo(self._state, redo=redo), continuing=True)

    def _rows_with(self, number: int, edit: SceneEdit) -> list[_Row]:
        rows = list(self._state.rows)
        rows[number] = rows[number]._replace(edit=edit)
        return rows

    def _add(self, edit: SceneEdit) -> None:
        rows = list(self._state.rows)
        rows.insert(edit.place or 0, _Row(self._added_scene(edit), edit))
        self.storyboard.with_scenes(_kept(rows))
        self._change(self._state._replace(rows=tuple(rows)))

    def _arrange(self, rows: Sequence[_Row]) -> None:
        try:
            self.storyboard.with_scenes(_kept(rows))
        except UserError as error:
            reason = f"Then {error}" if _kept(rows) else "A film needs at least one."
            raise UserError(f"That scene must stay as it is. {reason}") from None
        self._change(self._state._replace(rows=tuple(rows)))

    def _change(self, state: _State, *, continuing: bool = False) -> None:
        """Make a change, and store it in the run at once, so that a crash does not lose it."""
        if state != self._state and not continuing:
            self._earlier.note(self._state)
        self._state, self.scenes = state, tuple(row.scene for row in state.rows)
        if self.edits:
            self.cleared = ()
        if self.run:
            self.run.attached_edits = self.edits

    def _with_edits(self, edits: Sequence[SceneEdit]) -> _State:
        scenes, first = self.storyboard.scenes, self.storyboard.start.comparison.timeline.start
        matches = _matches(scenes, [each for each in edits if not each.added])
        rows = [_Row.unedited(each) for each in scenes]
        for number, edit in matches.items():
            plan, own = rows[number]
            worded = own if edit.caption == edit.planned else edit  # or it would keep old figures
            fresh = edit._replace(step=own.step, planned=worded.planned, caption=worded.caption)
            rows[number] = _Row(plan, fresh)
        added = [each for each in edits if each.added and (each.added[0] or each.step >= first)]
        rows += [_Row(self._added_scene(each), each) for each in added]
        # The scenes that were never moved keep their order, and the others go between them.
        placed = [row for row in rows if row.edit.place is None]
        moved = [row for row in rows if row.edit.place is not None]
        for row in sorted(moved, key=lambda row: row.edit.place or 0):
            placed.insert(row.edit.place or 0, row)
        if not _kept(placed):  # A film needs at least one.
            placed[0] = placed[0]._replace(edit=placed[0].edit._replace(dropped=False))
        used = [*matches.values(), *added]
        return _State(tuple(placed), tuple(each for each in edits if each not in used))

    def _added_scene(self, edit: SceneEdit) -> Scene:
        assert edit.added
        is_title, steps, zoom, follow = edit.added
        if is_title:
            return Scene(USUAL_SECONDS, " ", "")
        shot = Shot(min(zoom, ZOOM.high) if follow and zoom > ZOOM.low else 0, follow)
        shot = shot.if_it_fits(self.storyboard.start.comparison.simulation.scenario)
        steps, seconds = min(steps, _ADDED_STEPS), _ADDED_STEPS / _ADDED_SPEED + 1
        scene = Scene(seconds, "", "", step=edit.step, play=steps, speed=_ADDED_SPEED, shot=shot)
        return replace(scene, changes=self.storyboard.scenes[0].changes)  # the film's layout


def _reworded(scene: Scene, words: str) -> Scene:
    """Replace the words that a scene is listed by. Only a caption can be left empty."""
    words, quiz = words[:LONGEST_CAPTION], scene.quiz
    if scene.title:
        return replace(scene, title=words or " ")
    if scene.caption or not (quiz.ask or quiz.task):
        return replace(scene, caption=words)
    words = words or scene.words
    return replace(scene, quiz=replace(quiz, ask=words) if quiz.ask else replace(quiz, task=words))


def _kept(rows: Sequence[_Row]) -> tuple[Scene, ...]:
    return tuple(row.scene for row in rows if not row.edit.dropped)


def _starts_before(scene: Scene, step: int) -> bool:
    return scene.step is not None and scene.step < step


def _figures(caption: str) -> set[str]:
    return set(_FIGURE.findall(caption))


def _matches(scenes: Sequence[Scene], edits: Sequence[SceneEdit]) -> dict[int, SceneEdit]:
    """Match each edit to the nearest scene with the same planned caption, ignoring its figures.

    If there is none, match it to a scene of the same step whose caption is similar.
    """
    planned, pairs = [_FIGURE.sub("0", scene.caption or "") for scene in scenes], []
    for edit in edits:
        then = _FIGURE.sub("0", edit.planned)
        for number, (scene, now) in enumerate(zip(scenes, planned, strict=True)):
            gap = abs((scene.step or 0) - edit.step)
            if now == then or (not gap and SequenceMatcher(None, then, now).ratio() >= _ALIKE):
                pairs.append((now != then, scene.caption != edit.planned, gap, number, edit))
    matches: dict[int, SceneEdit] = {}
    for *_, number, edit in sorted(pairs, key=lambda pair: pair[:-1]):
        if number not in matches and edit not in matches.values():
            matches[number] = edit
    return matches
