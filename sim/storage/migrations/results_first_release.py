"""Reads the runs that release 0.1.0 stored in a results folder.

That release hashed states in another way, and kept a curve only for the main measure.
"""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from sim.engine.curves import Floats

FIRST_RELEASE = "0.1.0"
OTHER_DIGESTS_NOTICE = (
    f"Runs stored by {FIRST_RELEASE} keep its digests, so their commands print others."
)


class RunWithCurve(Protocol):
    @property
    def steps(self) -> int: ...
    @property
    def curve(self) -> Floats: ...


def same_without_digest(new: RunWithCurve, stored: RunWithCurve) -> bool:
    """Return whether a new run repeats a stored run whose digest cannot be compared."""
    return new.steps == stored.steps and np.allclose(new.curve, stored.curve)


def main_curves_only(main: str, part_names: Sequence[str], parts: Floats) -> dict[str, Floats]:
    """Return the curves of the main measure and of its `parts`, shaped (seeds, points, parts)."""
    return {main: parts.sum(axis=2)} | {name: parts[..., at] for at, name in enumerate(part_names)}
