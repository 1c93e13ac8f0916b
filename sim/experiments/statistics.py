"""Estimates with 95% intervals. The same values always give the same interval."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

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
        low, high = _clopper_pearson(int(known.sum()), len(known))
    else:
        low, high = band(known)
    deviation = float(known.std(ddof=1))
    return Estimate(float(known.mean()), float(low), float(high), deviation, len(known))


def mean_curve(samples: Floats) -> Floats:
    """Return the mean along the first axis of the values that are not NaN."""
    counts = (~np.isnan(samples)).sum(axis=0)
    return np.asarray(np.nansum(samples, axis=0) / np.where(counts, counts, np.nan))


def band(samples: Floats) -> Floats:
    """Return the low and high ends of the bootstrap interval of the mean along the first axis.

    In samples of more axes, NaN stands for a value that is undefined.
    """
    # SciPy's percentile method gives the same, but takes a second to load, which a window lacks.
    tails = (1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2
    if samples.ndim == 1:
        means = [samples[picks].mean(axis=1) for picks in _resamples(len(samples))]
        return np.asarray(np.quantile(np.concatenate(means), tails))
    flat = samples.reshape(len(samples), -1)
    known = ~np.isnan(flat)
    whole, ends = known.all(axis=0), np.full((2, flat.shape[1]), np.nan)
    means = [flat[:, whole].T @ _shares(picks).T for picks in _resamples(len(flat))]
    # For many rows, sorting is several times as fast as the partitioning of np.quantile.
    ranked = np.sort(np.concatenate(means, axis=1))
    for end, tail in zip(ends, tails, strict=True):
        below, share = divmod(tail * (_RESAMPLES - 1), 1)
        end[whole] = ranked[:, int(below) : int(below) + 2] @ [1 - share, share]
    for column in np.flatnonzero(~whole & (known.sum(axis=0) > 1)):
        ends[:, column] = band(flat[known[:, column], column])
    return ends.reshape(2, *samples.shape[1:])


def _resamples(count: int) -> Iterator[NDArray[np.int64]]:
    """Yield batches of (resamples, count) places, which are the same every time."""
    chance, batch = np.random.default_rng(0), max(1, _NUMBERS_AT_ONCE // count)
    for first in range(0, _RESAMPLES, batch):
        yield chance.integers(count, size=(min(batch, _RESAMPLES - first), count))


def _shares(picks: NDArray[np.int64]) -> Floats:
    """Return the share of each resample that each sample has, so that a product gives its means."""
    size, count = picks.shape
    places = (picks + count * np.arange(size)[:, None]).ravel()
    return np.asarray(np.bincount(places, minlength=picks.size).reshape(size, count) / count)


def _clopper_pearson(successes: int, trials: int) -> tuple[float, float]:
    from scipy.special import betaincinv  # scipy.stats has it by name, but is slow to load

    tail, failures = (1 - CONFIDENCE) / 2, trials - successes
    low = betaincinv(successes, failures + 1, tail) if successes else 0.0
    high = betaincinv(successes + 1, failures, 1 - tail) if failures else 1.0
    return float(low), float(high)
