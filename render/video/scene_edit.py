"""A run keeps the changes that a person made to the scenes of its film."""

from typing import NamedTuple

from sim.history.comparison import Comparison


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
