"""A time-lapse spreads training over a few seconds, and gathers the routes that are taken."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import numpy as np

from sim.history.comparison import MOST_BOARDS, Comparison
from sim.running.recording import Recording, agent_taps

_SECONDS = 2.0
_PICTURE_RATE = 15  # a second
_FADING = 0.8  # of a move's weight, for each later episode that is traced
_FAINTEST = 0.04
_MOST_TRACED = 500  # steps in a frame

Move = tuple[int, int, int]  # an agent, and two cells in order of their numbers


class Routes:
    """Routes weigh each move by the share of the latest traced episodes that had it."""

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


class TimeLapse:
    def __init__(self) -> None:
        self.seconds = _SECONDS
        self.share = 0.0  # of those
        self.routes = [Routes() for _ in range(MOST_BOARDS)]

    def due(self, episodes: range) -> int:
        """Return how many episodes should have ended by now. The first teach most, so go slowly."""
        return episodes.start + round(len(episodes) * min(self.share, 1) ** 2)

    def picture(self, lead: float = 0) -> int:
        """Return the number of the picture on show. They change less often than the frames."""
        return int(self.share * self.seconds * _PICTURE_RATE + lead)

    @contextmanager
    def tracing(self, run: Comparison) -> Iterator[int]:
        """Add the block's steps to the routes. It may take as many as it is given."""
        ahead = (each.log[each.playhead.applied :][:1] for each in run.boards)
        # A recording must end before an edit.
        gaps = (entry.step - run.timeline.step for entries in ahead for entry in entries)
        recordings = [
            Recording(board.simulation, agent_taps(board.simulation, "cell_before", "cell"))
            for board in run.boards
        ]
        with ExitStack() as stack:
            for each in recordings:
                stack.enter_context(each.running())
            yield min(_MOST_TRACED, *gaps, *(each.room for each in recordings))
        for routes, recording in zip(self.routes, recordings, strict=False):
            before, after = recording.take().values()
            moved = before != after
            ends = (
                np.minimum(before, after)[moved].tolist(),
                np.maximum(before, after)[moved].tolist(),
            )
            routes.add_episode(set(zip(np.nonzero(moved)[1].tolist(), *ends, strict=True)))
