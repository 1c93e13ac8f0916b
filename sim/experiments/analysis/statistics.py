"""This module estimates means and differences, and picks the right 95% interval for each."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.engine.curves import Floats
from sim.experiments.analysis.measures import SHARE, UNLIMITED, Limits, defined
from sim.support.intervals import (
    are_alike,
    mean_interval,
    paired_proportions_interval,
    proportion_interval,
)
from sim.worlds.contract.declarations import Measure

Numbers = Sequence[float | None] | Floats  # None and NaN both mean undefined.
RARE_RUNS = (
    "They are too narrow if the seeds miss rare, extreme runs, as fewer than 20 often do for a "
    "skewed measure such as steps."
)
INTERVALS = f"Brackets hold 95% intervals over seeds. {RARE_RUNS}"


class Estimate(NamedTuple):
    """A mean over runs, with its 95% interval from `low` to `high`."""

    mean: float | None  # None if no run has a value
    low: float | None  # None if there is only one run, or only a few runs with equal values
    high: float | None
    deviation: float | None  # the standard deviation between runs
    runs: int

    def above(self, level: float) -> bool:
        """Return whether the whole interval is above `level`."""
        return self.low is not None and self.low > level

    def below(self, level: float) -> bool:
        return self.high is not None and self.high < level

    def at_most(self, level: float) -> bool:
        return self.high is not None and self.high <= level

    def certain(self) -> "Estimate":
        """Return the estimate of something that no seed could change."""
        return self._replace(low=self.mean, high=self.mean)

    def show_mean(self, measure: Measure) -> str:
        return "–" if self.mean is None else measure.show(self.mean)

    def show_interval(self, measure: Measure) -> str:
        if self.deviation == 0 and self.low == self.high:
            return "(all alike)"
        if self.low is None or self.high is None:
            return ""
        return f"[{measure.show(self.low)}, {measure.show(self.high)}]".replace("%", "")

    def show(self, measure: Measure) -> str:
        return f"{self.show_mean(measure)} {self.show_interval(measure)}".strip()


def estimate(values: Numbers, limits: Limits = UNLIMITED, comparisons: int = 1) -> Estimate:
    """Estimate the mean of the defined values of a measure with these `limits`."""
    known = np.array(values, float)
    known = known[~np.isnan(known)]
    return _estimate(known, band(known, limits, comparisons))


def difference(ours: Numbers, theirs: Numbers, limits: Limits = UNLIMITED) -> Estimate:
    """Estimate the mean of `ours` minus `theirs`, over the pairs in which both are defined."""
    pairs = np.array([ours, theirs], float)
    pairs = pairs[:, ~np.isnan(pairs).any(axis=0)]
    gains = pairs[0] - pairs[1]
    if len(gains) > 1 and limits == SHARE and _is_yes_or_no(pairs.ravel()):
        return _estimate(gains, paired_proportions_interval(gains))
    span = limits.high - limits.low
    return estimate(gains, Limits(-span, span))


def mean_curve(samples: Floats) -> Floats:
    """Return the mean along the first axis of the values that are not NaN."""
    counts = (~np.isnan(samples)).sum(axis=0)
    return np.asarray(np.nansum(samples, axis=0) / np.where(counts, counts, np.nan))


def band(samples: Floats, limits: Limits = UNLIMITED, comparisons: int = 1) -> Floats:
    """Return both ends of the mean's interval along the first axis. NaN means undefined."""
    if len(samples) < 2:
        return np.full((2, *samples.shape[1:]), np.nan)
    ends = mean_interval(samples, comparisons)
    if limits == SHARE and (proportions := _is_yes_or_no(samples)).any():
        enough = (~np.isnan(samples)).sum(axis=0) > 1
        ends = np.where(proportions & enough, proportion_interval(samples), ends)
    # A user's measure may go beyond the limits that it declares. Its interval is then not clipped.
    outside = ((samples < limits.low) | (samples > limits.high)).any(axis=0)
    return np.where(outside, ends, np.clip(ends, *limits))


def _is_yes_or_no(samples: Floats) -> NDArray[np.bool]:
    return np.asarray(((samples == 0) | (samples == 1) | np.isnan(samples)).all(axis=0))


def _estimate(known: Floats, ends: Floats) -> Estimate:
    if len(known) < 2:
        return Estimate(float(known[0]) if len(known) else None, None, None, None, len(known))
    low, high = map(defined, ends)
    if are_alike(known):
        return Estimate(float(known.min()), low, high, 0.0, len(known))
    return Estimate(float(known.mean()), low, high, float(known.std(ddof=1)), len(known))
