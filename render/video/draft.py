"""A draft is a storyboard whose scenes are being edited. A run keeps the edits of its own film."""

import re
from contextlib import suppress
from dataclasses import replace

from render.video.scenes import Scene
from render.video.storyboard import Storyboard, check_length
from sim.history.comparison import Comparison, SceneEdit
from sim.history.timeline import LONGEST_CAPTION
from sim.support.errors import UserError

_FIGURE = re.compile(r"−?\d+(?:[,.]\d+)*")


class Draft:
    def __init__(self, storyboard: Storyboard, run: Comparison | None = None) -> None:
        """Take a storyboard and, if it was just planned for a `run`, that run's earlier edits."""
        self.storyboard = storyboard  # as it was planned or opened
        self.run = run
        self.scenes = list(storyboard.scenes)
        self.dropped: set[int] = set()
        self.chosen = 0
        self._unused = list(run.scene_edits if run else ())  # as their scenes are gone for now
        for number, edit in self._matches().items():
            with suppress(UserError):
                self._repeat(number, edit)

    @property
    def kept(self) -> tuple[Scene, ...]:
        return tuple(each for at, each in enumerate(self.scenes) if at not in self.dropped)

    @property
    def seconds(self) -> float:
        return sum(scene.seconds for scene in self.kept)

    @property
    def edits(self) -> tuple[SceneEdit, ...]:
        made = (
            SceneEdit(
                planned.step or 0,
                planned.caption or "",
                scene.caption or "",
                scene.seconds * (scene.seconds != planned.seconds),
                at in self.dropped,
            )
            for at, (planned, scene) in enumerate(
                zip(self.storyboard.scenes, self.scenes, strict=True)
            )
            if scene != planned or at in self.dropped
        )
        return *made, *self._unused

    def result(self) -> Storyboard:
        return self.storyboard.with_scenes(self.kept)

    def place_among_kept(self, number: int) -> int:
        return number - sum(each < number for each in self.dropped)

    def put(self, number: int, scene: Scene) -> None:
        """Replace a scene, unless that would make the film too long."""
        if scene.seconds > self.scenes[number].seconds:
            others = (each for at, each in enumerate(self.scenes) if at != number)
            check_length([scene, *others])
        self.scenes[number] = scene

    def toggle(self, number: int) -> None:
        """Drop a scene or keep it again, unless the others could then not be played."""
        self.dropped ^= {number}
        try:
            self.result()
        except UserError as error:
            self.dropped ^= {number}
            reason = f"Then {error}" if self.kept[1:] else "A film needs at least one."
            raise UserError(f"That scene must stay as it is. {reason}") from None

    def _matches(self) -> dict[int, SceneEdit]:
        """Give each edit to the nearest scene that was planned in its words, figures aside."""
        pairs = sorted(
            (scene.caption != edit.planned, abs((scene.step or 0) - edit.step), number, edit)
            for number, scene in enumerate(self.scenes)
            for edit in self._unused
            if _FIGURE.split(scene.caption or "") == _FIGURE.split(edit.planned)
        )
        found: dict[int, SceneEdit] = {}
        for *_, number, edit in pairs:
            if number not in found and edit in self._unused:
                found[number] = edit
                self._unused.remove(edit)
        return found

    def _repeat(self, number: int, edit: SceneEdit) -> None:
        """Make an edit again, and bring the figures in its caption up to date."""
        scene = self.scenes[number]
        then, now = _FIGURE.findall(edit.planned), _FIGURE.findall(scene.caption or "")
        figures = dict(zip(then, now, strict=True))
        if edit.caption != edit.planned:
            words = _FIGURE.sub(lambda found: figures.get(found[0], found[0]), edit.caption)
            scene = replace(scene, caption=words[:LONGEST_CAPTION])
        self.put(number, scene.lasting(edit.seconds) if edit.seconds > 0 else scene)
        if edit.dropped:
            self.toggle(number)
