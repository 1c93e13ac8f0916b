"""A draft is a storyboard whose scenes are being edited. A run keeps the edits of its own film."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from typing import NamedTuple

from render.state.undo import UndoStack
from render.video.scenes import Scene
from render.video.storyboard import Storyboard, check_length
from sim.history.comparison import Comparison
from sim.history.timeline import LONGEST_CAPTION
from sim.support.errors import UserError

_FIGURE = re.compile(r"−?\d+(?:[,.]\d+)*")
_ALIKE = 0.6  # Two captions are of the same scene if they have this share of letters in common.


class SceneEdit(NamedTuple):
    """A person's change to the scene of the run's film that was planned for `step`."""

    step: int
    planned: str  # the caption that was planned
    caption: str
    seconds: float  # or 0, if the scene has its planned length
    dropped: bool


def scene_edits_of(run: Comparison) -> list[SceneEdit]:
    """Return the run's scene edits. A run that was just opened holds them as plain tuples."""
    return [SceneEdit(*fields) for fields in run.attached_edits]


class _State(NamedTuple):
    scenes: tuple[Scene, ...]
    dropped: frozenset[int]
    reworded_from: Mapping[int, str]  # for a reworded scene, the caption that was planned then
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
        self._earlier = UndoStack[_State]()
        if cleared:
            self._earlier.note(self._with_edits(cleared))

    @property
    def scenes(self) -> tuple[Scene, ...]:
        return self._state.scenes

    @property
    def dropped(self) -> frozenset[int]:
        return self._state.dropped

    @property
    def kept(self) -> tuple[Scene, ...]:
        return _kept(self._state)

    @property
    def seconds(self) -> float:
        return sum(scene.seconds for scene in self.kept)

    @property
    def edits(self) -> tuple[SceneEdit, ...]:
        made = []
        for at, scene in enumerate(self.scenes):
            plan, dropped = self.storyboard.scenes[at], at in self.dropped
            if scene != plan or dropped:
                was = self._state.reworded_from.get(at, plan.caption or "")
                seconds = 0 if scene.seconds == plan.seconds else scene.seconds
                made.append(SceneEdit(plan.step or 0, was, scene.caption or "", seconds, dropped))
        return *made, *self._state.unused

    def result(self) -> Storyboard:
        return self.storyboard.with_scenes(self.kept)

    def place_among_kept(self, number: int) -> int:
        return len(set(range(number)) - self.dropped)

    def has_old_figures(self, number: int) -> bool:
        """Say whether a reworded caption has a figure that is no longer true of the run."""
        then = _figures(self._state.reworded_from.get(number))
        now = _figures(self.storyboard.scenes[number].caption)
        return bool(_figures(self.scenes[number].caption) & (then - now))

    def put(self, number: int, scene: Scene, *, continuing: bool = False) -> None:
        """Replace a scene, unless the film would be too long. Typing is a `continuing` change."""
        scenes, old = list(self.scenes), self.scenes[number]
        scenes[number], state = scene, self._state
        if scene.caption != old.caption:
            others = {at: words for at, words in state.reworded_from.items() if at != number}
            state = state._replace(reworded_from=others)
        state = state._replace(scenes=tuple(scenes))
        if scene.seconds > old.seconds:
            check_length(_kept(state))
        self._change(state, continuing=continuing)

    def toggle(self, number: int) -> None:
        """Drop a scene or keep it again, unless the others could then not be played."""
        state = self._state._replace(dropped=self.dropped ^ {number})
        try:
            self.storyboard.with_scenes(_kept(state))
        except UserError as error:
            reason = f"Then {error}" if _kept(state) else "A film needs at least one."
            raise UserError(f"That scene must stay as it is. {reason}") from None
        self._change(state)

    def start_again(self) -> None:
        cleared = self.edits or self.cleared
        self._change(self._with_edits(()))
        self.cleared = cleared

    def undo(self, *, redo: bool = False) -> None:
        self._change(self._earlier.undo(self._state, redo=redo), continuing=True)

    def _change(self, state: _State, *, continuing: bool = False) -> None:
        """Make a change, and store it in the run at once, so that a crash does not lose it."""
        if state != self._state and not continuing:
            self._earlier.note(self._state)
        self._state = state
        if self.edits:
            self.cleared = ()
        if self.run:
            self.run.attached_edits = self.edits

    def _with_edits(self, edits: Sequence[SceneEdit]) -> _State:
        scenes, matches = list(self.storyboard.scenes), _matches(self.storyboard.scenes, edits)
        reworded = {
            at: edit.planned for at, edit in matches.items() if edit.caption != edit.planned
        }
        for number, edit in matches.items():
            if number in reworded:
                scenes[number] = replace(scenes[number], caption=edit.caption[:LONGEST_CAPTION])
            if edit.seconds > 0:
                scenes[number] = scenes[number].lasting(edit.seconds)
        dropped = frozenset(at for at, edit in matches.items() if edit.dropped)
        unused = tuple(edit for edit in edits if edit not in matches.values())
        if len(dropped) == len(scenes):  # a film needs at least one
            dropped -= {0}
        return _State(tuple(scenes), dropped, reworded, unused)


def _kept(state: _State) -> tuple[Scene, ...]:
    return tuple(each for at, each in enumerate(state.scenes) if at not in state.dropped)


def _figures(caption: str | None) -> set[str]:
    return set(_FIGURE.findall(caption or ""))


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
    for *_, number, edit in sorted(pairs):
        if number not in matches and edit not in matches.values():
            matches[number] = edit
    return matches
