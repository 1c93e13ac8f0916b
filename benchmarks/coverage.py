"""How often the 95% intervals hold the true mean: `python -m benchmarks coverage`.

The mean of 200 real seeds stands for the truth, and small experiments are drawn from those seeds.
"""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from sim.engine.curves import Floats
from sim.experiments.analysis.measures import limits_of
from sim.experiments.analysis.statistics import Estimate, difference, estimate
from sim.scenarios.reading import load_scenario
from symbiolab import Results, sweep

SEEDS, DRAWS, SIZES = 200, 4000, (20, 5, 2)
# Each is a world, a measure and a learner. A second learner is subtracted from the first.
CASES = (
    ("garbage", "delivered", "symbiotic"),
    ("garbage", "stranded", "symbiotic"),
    ("garbage", "delivered", "symbiotic", "q"),
    ("goals", "steps", "q"),
    ("goals", "steps", "sociality"),
    ("goals", "steps", "symbiotic"),
    ("goals", "steps", "sociality", "q"),
    ("goals", "fastest", "sociality"),
    ("goals", "fastest", "sociality", "symbiotic"),
)


@cache
def trained(world: str, learner: str) -> Results:
    return sweep(world, vary={"learner": [learner]}, seeds=SEEDS)


def drawn(found: Callable[[NDArray[np.int64]], Estimate], size: int) -> list[Estimate]:
    """Return the estimates of many experiments, each of `size` seeds drawn with replacement."""
    return [found(seeds) for seeds in np.random.default_rng(0).integers(SEEDS, size=(DRAWS, size))]


def coverage(estimates: Sequence[Estimate], truth: float) -> float:
    """Return the share of the intervals that hold the truth. Some estimates have none."""
    given = [each for each in estimates if each.low is not None]
    return float(np.mean([not (each.above(truth) or each.below(truth)) for each in given]))


def figures(world: str, measure: str, *learners: str) -> list[str]:
    limits = limits_of(load_scenario(world), measure)
    ours, *others = (values(world, measure, each) for each in learners)
    if others:
        (theirs,) = others
        gains = [drawn(lambda at: difference(ours[at], theirs[at], limits), n) for n in SIZES]
        return [f"{coverage(each, (ours - theirs).mean()):.1%}" for each in gains] + [""]
    means = [drawn(lambda at: estimate(ours[at], limits), n) for n in SIZES]
    # One half of the seeds plays one set-up, and the other half an equal one.
    ties = [
        drawn(lambda at: difference(ours[at[::2]], ours[at[1::2]], limits), 2 * n) for n in SIZES
    ]
    winners = (np.mean([gain.above(0) or gain.below(0) for gain in each]) for each in ties)
    covered = [f"{coverage(each, ours.mean()):.1%}" for each in means]
    return [*covered, ", ".join(f"{each:.1%}" for each in winners)]


def values(world: str, measure: str, learner: str) -> Floats:
    return np.array([run[measure] for run in trained(world, learner).runs], float)


def main() -> None:
    sizes = " | ".join(f"{size} seeds" for size in SIZES)
    print(f"| world | measure | learner | {sizes} | equal set-ups get a winner |")
    for world, measure, *learners in CASES:
        names = " − ".join(f"`{each}`" for each in learners)
        cells = [world, f"`{measure}`", names, *figures(world, measure, *learners)]
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
