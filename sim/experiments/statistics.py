"""Estimates with 95% intervals. The same values always give the same interval."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sim.engine.curves import Floats
from sim.experiments.measures import Measure

CONFIDENCE = 0.95
_RESAMPLES = 2000
_NUMBERS_AT_ONCE = 500_000  # bounds the bootstrap's memory, however many the seeds


class Estimate(NamedTuple):
    mean: float | None  # None if no run has a value
    low: float | None  # None without two runs
    high: float | None
    deviation: float | None  # the standard deviation between runs
    runs: int

    def above(self, level: float) -> bool:
        return self.low is not None and self.low > level

    def below(self, level: float) -> bool:
        return self.high is not None and self.high < level

    def at_most(self, level: float) -> bool:
        return self.high is not None and self.high <= level

    def show_mean(self, measure: Measure) -> str:
        return "–" if self.mean is None else measure.show(self.mean)

    def show_interval(self, measure: Measure) -> str:
        if self.low is None or self.high is None:
            return ""
        return f"[{measure.show(self.low)}, {measure.show(self.high)}]".replace("%", "")

    def show(self, measure: Measure) -> str:
        return f"{self.show_mean(measure)} {self.show_interval(measure)}".strip()


def estimate(values: Sequence[float | None] | Floats, *, yes_or_no: bool = False) -> Estimate:
    """Estimate the defined values' mean, by Clopper–Pearson for a proportion, else bootstrap."""
    known = np.array([value for value in values if value is not None], float)
    if len(known) < 2:
        return Estimate(float(known[0]) if len(known) else None, None, None, None, len(known))
    if np.ptp(known) == 0 and not yes_or_no:
        only = float(known[0])
        return Estimate(only, only, only, 0.0, len(known))
    if yes_or_no:
        from scipy.stats import binomtest  # slow to load

        low, high = binomtest(int(known.sum()), len(known)).proportion_ci(CONFIDENCE)
    else:
        low, high = band(known)
    deviation = float(known.std(ddof=1))
    return Estimate(float(known.mean()), float(low), float(high), deviation, len(known))


def band(samples: Floats) -> Floats:
    """Return the low and high ends of the bootstrap interval of the mean along the first axis."""
    # SciPy's percentile method gives the same, but takes a second to load, which a window lacks.
    chance, count = np.random.default_rng(0), len(samples)
    batch = max(1, _NUMBERS_AT_ONCE // samples.size)
    sizes = np.diff([*range(0, _RESAMPLES, batch), _RESAMPLES])
    means = [samples[chance.integers(count, size=(size, count))].mean(axis=1) for size in sizes]
    tail = (1 - CONFIDENCE) / 2
    return np.asarray(np.quantile(np.concatenate(means), [tail, 1 - tail], axis=0))
