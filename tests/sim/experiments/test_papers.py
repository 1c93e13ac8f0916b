"""Both papers' outcomes over many seeds, against independent implementations of the rules."""

import math

import numpy as np
import pytest

from sim.experiments.analysis.statistics import Estimate
from sim.experiments.execution.workers import train_run
from sim.experiments.kinds import papers, reproduction
from sim.scenarios.reading import load_scenario

DEVIATIONS = 3.5  # a faithful engine strays further in one comparison of 2,000


def measured(name, method, seeds):
    scenario = load_scenario(name).with_learners(method.learner).with_strategies(method.strategy)
    for setting, value in method.settings.items():
        scenario = scenario.with_setting(setting, value)
    runs = [train_run(scenario, seed).measures for seed in range(seeds)]
    return {name: np.array([run[name] for run in runs], float) for name in runs[0]}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("method", "seeds", "expected"),
    [
        (papers.Q, 200, {"took": 0.98, "yielded": 0.02}),
        (papers.SOCIALITY, 200, {"took": 0.02, "yielded": 0.98, "fastest": 0.84}),
        (papers.SOCIALITY_AS_PRINTED, 40, {"took": 0.995}),
        (papers.Q_OWN_VIEW, 200, {"took": 0.48, "yielded": 0.50, "fastest": 0.47}),
    ],
)
def test_nagayukis_outcomes(method, seeds, expected):
    found = measured("goals", method, seeds)
    for name, share in expected.items():
        error = math.sqrt(share * (1 - share) / seeds)
        assert found[name].mean() == pytest.approx(share, abs=DEVIATIONS * error), name


@pytest.mark.slow
def test_mabus_outcomes():
    seeds = 20  # as in the paper
    selfish = measured("garbage", papers.CONVENTIONAL, seeds)
    mutual = measured("garbage", papers.MUTUALISM, seeds)
    for found, name, mean, deviation in [
        (selfish, "delivered_a", 1.84, 1.33),
        (selfish, "delivered_b", 2.89, 1.68),
        (selfish, "delivered", 4.72, 1.49),
        (mutual, "delivered_a", 2.04, 1.14),
        (mutual, "delivered_b", 4.47, 1.06),
        (mutual, "delivered", 6.51, 1.38),
    ]:
        error = deviation / math.sqrt(seeds)
        assert found[name].mean() == pytest.approx(mean, abs=DEVIATIONS * error), name
    assert mutual["delivered"].mean() > selfish["delivered"].mean()
    assert measured("garbage", papers.MUTUALISM_AS_PRINTED, 2)["delivered"].max() < 1.5


def between(low, high, runs=100):
    return Estimate((low + high) / 2, low, high, 1.0, runs)


@pytest.mark.parametrize(
    ("estimates", "expected"),
    [
        ([between(0.1, 2)], reproduction.HOLDS),
        ([between(-0.1, 2)], reproduction.UNDECIDED),
        ([between(-2, -0.1)], reproduction.FAILS),
        ([between(1, 2, runs=3)], reproduction.UNDECIDED),
        ([between(1, 2), between(-1, 1)], reproduction.UNDECIDED),
        ([between(1, 2), between(-2, -1)], reproduction.FAILS),
    ],
)
def test_a_verdict_follows_the_intervals(estimates, expected):
    assert reproduction.verdict(estimates, 0) == expected


@pytest.mark.parametrize(
    ("here", "wins", "expected"),
    [
        (reproduction.HOLDS, 50, reproduction.HOLDS),
        (reproduction.HOLDS, 49, reproduction.ON_SOME_MAPS),
        (reproduction.HOLDS, 0, reproduction.ON_SOME_MAPS),
        (reproduction.FAILS, 50, reproduction.ON_SOME_MAPS),
        (reproduction.FAILS, 5, reproduction.FAILS),
        (reproduction.UNDECIDED, 0, reproduction.UNDECIDED),
        (reproduction.UNDECIDED, 27, reproduction.UNDECIDED),  # as equal methods would
        (reproduction.UNDECIDED, 40, reproduction.ON_SOME_MAPS),
    ],
)
def test_other_maps_qualify_a_verdict(here, wins, expected):
    gains = np.where(np.arange(50) < wins, 1.0, -1.0)
    assert reproduction.verdict_over_maps(here, gains[None]) == expected
