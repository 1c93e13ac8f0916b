"""A time-lapse spreads training over a few seconds, and gathers the routes that are taken."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

import numpy as np

from sim.history.comparison import MOST_BOARDS, Comparison
from sim.running.recording import Recording, field_taps

_SECONDS = 2.0
_PICTURE_RATE = 15  # pictures a second
_FADING = 0.8  # Each later episode multiplies a move's weight by this.
_FAINTEST = 0.04
_MOST_TRACED = 500  # steps in a frame
Move = tuple[int, int, int]  # an agent, and two cells in order of their numbers


class RecentMoves:
    """Gives each move a weight: roughly the share of the latest episodes that had that move."""

    def __init__(self) -> None:
        self.weights: dict[Move, float] = {}

    def add_episode(self, moves: set[Move]) -> None:
        weights: dict[Move, float] = defaultdict(float)
        for move, weight in self.weights.items():
            if weight > _FAINTEST:
                weights[move] = weight * _FADING
        for move in moves:
            weights[move] += 1 - _FADING
        self.weights = weights


class LapsePicture(NamedTuple):
    """This is one board's picture in a time-lapse. It is drawn again when its number changes."""

    moves: RecentMoves
    number: int


class TimeLapse:
    def __init__(self) -> None:
        self.seconds = _SECONDS
        self.share = 0.0  # of those seconds that has passed
        self.routes = [RecentMoves() for _ in range(MOST_BOARDS)]

    def due(self, episodes: range) -> int:
        """Return the episode that is due by now. It starts slowly, as most is learned early."""
        return episodes.start + round(len(episodes) * min(self.share, 1) ** 2)

    def picture(self, lead: float = 0) -> int:
        """Return the number of the picture on show. Pictures change less often than frames."""
        return int(self.share * self.seconds * _PICTURE_RATE + lead)

    def picture_of(self, board: int, boards: int) -> LapsePicture:
        # The boards take turns to change, so that no frame has to draw them all.
        return LapsePicture(self.routes[board], self.picture(board / boards))

    @contextmanager
    def tracing(self, run: Comparison) -> Iterator[int]:
        """Add the moves made in the `with` block to the routes. Give how many steps it may take."""
        ahead = (each.log[each.playhead.applied :][:1] for each in run.boards)
        # A recording must end before an edit.
        gaps = (entry.step - run.timeline.step for entries in ahead for entry in entries)
        recordings = [
            Recording(board.simulation, field_taps(board.simulation, agents="cell_before cell"))
            for board in run.boards
        ]
        with ExitStack() as stack:
            for each in recordings:
                stack.enter_context(each.running())
            yield min(_MOST_TRACED, *gaps, *(each.room for each in recordings))
        for routes, recording in zip(self.routes, recordings, strict=False):
            before, after = recording.take().values()
            moved = before != after
            ends = np.sort([before[moved], after[moved]], axis=0).tolist()
            routes.add_episode(set(zip(np.nonzero(moved)[1].tolist(), *ends, strict=True)))
