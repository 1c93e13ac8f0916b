"""These are the confidence intervals of a mean, of a proportion, and of paired proportions."""

import math
from bisect import bisect_left
from functools import cache
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

CONFIDENCE = 0.95
# A few equal values say nothing about the spread. With this many, the spread is taken to be zero.
FEWEST_ALIKE = 20
_TAIL = (1 - CONFIDENCE) / 2
# A small sample understates its skewness, so the skewness is multiplied by this. Then, with 20
# seeds of a skewed measure such as steps, 93% of intervals hold the true mean.
_SKEW_ALLOWANCE = 3
_ROUNDING = 1e-9  # Values count as equal if they are this close, relative to their size.
_GRID = 10**6  # The ends of a paired interval are found to one part in this many.


def mean_interval(samples: Floats, comparisons: int = 1) -> Floats:
    """Return the low and high ends for the mean along the first axis. NaN is undefined.

    This is Student's t interval. On the side where the values have a long tail, t is too short,
    so that end moves out by a multiple of the Cornish–Fisher term for skewness. With several
    `comparisons`, the interval is widened so that all of them hold together (Bonferroni).
    """
    count = (~np.isnan(samples)).sum(axis=0)
    with np.errstate(all="ignore"):  # too few values give NaN
        mean = np.nansum(samples, axis=0) / count
        deviation = np.sqrt(np.nansum((samples - mean) ** 2, axis=0) / (count - 1))
        skewness = np.nansum(((samples - mean) / deviation) ** 3, axis=0) / count
        t = np.vectorize(_t_quantile, otypes=[float])(count - 1, _TAIL / comparisons)
        shift = _SKEW_ALLOWANCE * skewness * (2 * t**2 + 1) / (6 * np.sqrt(count))
        reach = np.array([np.minimum(shift, 0) - t, np.maximum(shift, 0) + t])
        ends = mean + reach * deviation / np.sqrt(count)
    if_alike = np.where(count < FEWEST_ALIKE, np.nan, np.fmin.reduce(samples))
    return np.where(are_alike(samples), if_alike, ends)


def are_alike(samples: Floats) -> NDArray[np.bool]:
    """Return whether the values along the first axis differ by no more than rounding."""
    least, most = np.fmin.reduce(samples), np.fmax.reduce(samples)
    return np.asarray(np.isclose(least, most, rtol=_ROUNDING, atol=0))


def proportion_interval(samples: Floats) -> Floats:
    """Return Clopper and Pearson's ends for the share of ones along the first axis."""
    from scipy.special import betaincinv  # scipy.stats has this interval, but loads slowly.

    yes, no = (samples == 1).sum(axis=0), (samples == 0).sum(axis=0)
    low = np.where(yes, betaincinv(yes, no + 1, _TAIL), 0)
    high = np.where(no, betaincinv(yes + 1, no, 1 - _TAIL), 1)
    return np.array([low, high])


def paired_proportions_interval(gains: Floats) -> Floats:
    """Return the ends for the mean of paired differences that are each −1, 0 or 1.

    This is Tango's score interval with a continuity correction, which inverts McNemar's test.
    """
    wins, losses, pairs = int((gains > 0).sum()), int((gains < 0).sum()), len(gains)
    return np.array([_tango_low(wins, losses, pairs), -_tango_low(losses, wins, pairs)])


def _tango_low(wins: int, losses: int, pairs: int) -> float:
    """Return the least difference of proportions that the score test does not reject."""
    z = NormalDist().inv_cdf(1 - _TAIL)

    def is_plausible(step: int) -> bool:
        gap = step / _GRID
        # Given the gap, the likeliest chance of a loss is the root of a quadratic.
        a, b = 2 * pairs, (2 * pairs - wins + losses) * gap - wins - losses
        c = -losses * gap * (1 - gap)
        loss = (math.sqrt(max(b * b - 4 * a * c, 0)) - b) / (2 * a)
        variance = max(pairs * (2 * loss + gap * (1 - gap)), 0)
        return wins - losses - pairs * gap - 1 <= z * math.sqrt(variance)

    steps = range(-_GRID, _GRID + 1)
    return steps[bisect_left(steps, True, key=is_plausible)] / _GRID


@cache
def _t_quantile(freedom: int, tail: float) -> float:
    """Return the value that Student's t exceeds with chance `tail`."""
    if freedom < 1:
        return math.nan
    # Loading SciPy for this would stall the window. With t = √freedom × tan(angle), the angle's
    # density is a power of its cosine, which is almost zero beyond the widest angle used here.
    edges = np.linspace(0, min(math.pi / 2, 10 / math.sqrt(freedom)), 10_001)
    areas = np.cumsum(np.cos((edges[:-1] + edges[1:]) / 2) ** (freedom - 1))
    return math.sqrt(freedom) * math.tan(np.interp(1 - 2 * tail, areas / areas[-1], edges[1:]))
