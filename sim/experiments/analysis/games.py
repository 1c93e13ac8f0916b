"""This module analyses a two-player game whose payoffs are known only from samples."""

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np

from sim.engine.curves import Floats
from sim.experiments.analysis.statistics import estimate

Cell = tuple[int, int]  # the row player's strategy, and the column player's
ROUNDING = 1e-9  # Payoffs are equal if they are this close, relative to the largest.


class Game:
    def __init__(self, samples: Floats) -> None:
        """Take `samples` shaped (rows, columns, seeds, 2), with the same seeds in every cell."""
        self.samples = samples
        self.payoffs: Floats = samples.mean(axis=2)
        self.cells: list[Cell] = [(row, column) for row, column in np.ndindex(samples.shape[:2])]
        self._tolerance = ROUNDING * float(np.abs(self.payoffs).max())

    @cached_property
    def equilibria(self) -> list[Cell]:
        """List the cells where neither player's mean payoff would rise if it alone switched."""
        return self._where(self.cells, lambda gains: gains.mean() <= self._tolerance)

    @cached_property
    def uncertain_equilibria(self) -> list[Cell]:
        """List the equilibria where some switch might pay, given the sampling error."""
        firm = self._where(self.equilibria, lambda gains: estimate(gains).at_most(self._tolerance))
        return [cell for cell in self.equilibria if cell not in firm]

    @cached_property
    def possible_equilibria(self) -> list[Cell]:
        """List the other cells where each switch that pays might pay only by sampling error."""
        if self.samples.shape[2] < 2:
            return []
        others = [cell for cell in self.cells if cell not in self.equilibria]
        return self._where(others, lambda gains: not estimate(gains).above(self._tolerance))

    @cached_property
    def pareto_front(self) -> list[Cell]:
        """List the cells for which no cell pays one player more and the other no less."""

        def dominated(cell: Cell) -> bool:
            gains = self.payoffs - self.payoffs[cell]
            no_worse = (gains >= -self._tolerance).all(axis=2)
            return bool((no_worse & (gains > self._tolerance).any(axis=2)).any())

        return [cell for cell in self.cells if not dominated(cell)]

    def _where(self, cells: list[Cell], holds: Callable[[Floats], bool]) -> list[Cell]:
        """Return the cells in which something `holds` for the gains of every switch."""
        return [cell for cell in cells if all(map(holds, self._gains(cell)))]

    def _gains(self, cell: Cell) -> Iterator[Floats]:
        """Yield, seed by seed, what a player gains if it alone switches to another strategy."""
        for other in self.cells:
            switched = [player for player in (0, 1) if other[player] != cell[player]]
            if len(switched) == 1:
                yield (self.samples[other] - self.samples[cell])[:, switched[0]]
