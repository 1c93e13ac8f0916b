"""A draft is a storyboard whose scenes are being edited."""

from render.video.scenes import Scene
from render.video.storyboard import Storyboard, check_length
from sim.support.errors import UserError


class Draft:
    def __init__(self, storyboard: Storyboard, version: tuple[object, int] | None = None) -> None:
        self.storyboard = storyboard  # as it was made or opened
        self.version = version  # of the run that it was made from, if it was
        self.scenes = list(storyboard.scenes)
        self.dropped: set[int] = set()
        self.chosen = 0

    @property
    def kept(self) -> tuple[Scene, ...]:
        return tuple(each for at, each in enumerate(self.scenes) if at not in self.dropped)

    @property
    def seconds(self) -> float:
        return sum(scene.seconds for scene in self.kept)

    @property
    def edited(self) -> bool:
        return self.kept != self.storyboard.scenes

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
