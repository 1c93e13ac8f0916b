"""Intervals hold the truth as often as they say. `benchmarks coverage` measures more cases."""

import numpy as np
import pytest
from scipy import stats

import symbiolab
from sim.experiments.analysis.measures import COUNT, SHARE, UNLIMITED, limits_of, main_measure
from sim.experiments.analysis.statistics import band, difference, estimate
from sim.scenarios.reading import load_scenario
from tests.helpers import example

DRAWS = 10_000


def coverage(values, size):
    """Return how often the interval of `size` of the values holds the mean of them all."""
    low, high = band(np.random.default_rng(0).choice(values, (size, DRAWS)))
    return np.mean((low <= values.mean()) & (values.mean() <= high))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("world", "learner", "episodes", "least"),
    [
        ("garbage", "symbiotic", 200, {20: 0.93, 5: 0.90}),
        ("goals", "q", 1000, {20: 0.93, 5: 0.90}),
        ("goals", "sociality", 1000, {20: 0.90}),  # skewed: Student's t alone falls short
    ],
)
def test_intervals_cover_the_mean_of_real_seeds(world, learner, episodes, least):
    found = symbiolab.sweep(
        world, vary={"learner": [learner]}, seeds=200, episodes=episodes, jobs=1
    )
    values = np.array([run[found.measure] for run in found.runs])
    for size, share in least.items():
        assert coverage(values, size) >= share


@pytest.mark.parametrize("size", [2, 3, 5, 20, 200])
def test_equal_set_ups_seldom_get_a_winner(size):
    ours, theirs = np.random.default_rng(1).normal(size=(2, size, DRAWS))
    low, high = band(ours - theirs)
    assert 0.02 < np.mean((low > 0) | (high < 0)) < 0.057  # 5%, and three standard errors


@pytest.mark.parametrize("size", [2, 5, 20, 5000])
def test_evenly_spread_values_have_students_interval(size):
    values = np.arange(float(size))
    assert estimate(values)[1:3] == pytest.approx(
        stats.ttest_1samp(values, 0).confidence_interval()
    )


@pytest.mark.parametrize("sign", [1, -1])
def test_only_the_end_towards_a_long_tail_moves_out(sign):
    values = sign * np.array([4.2, 4.4, 4.4, 4.5, 4.6, 4.6, 4.7, 5.0, 5.8, 8.7])
    near, far = estimate(values)[1:3][::sign]
    plain_near, plain_far = stats.ttest_1samp(values, 0).confidence_interval()[::sign]
    assert near == pytest.approx(plain_near)
    assert abs(far) > abs(plain_far) + 0.5


def test_a_band_is_the_interval_of_each_points_defined_values():
    samples = np.random.default_rng(0).random((30, 4))
    samples[:7, 1] = samples[1:, 2] = np.nan
    samples[:, 3] = samples[:, 3].round()
    expected = np.array([estimate(each, SHARE)[1:3] for each in samples.T], float)
    assert pytest.approx(expected, nan_ok=True) == band(samples, SHARE).T


def test_one_value_has_no_interval_and_undefined_values_are_left_out():
    assert estimate([3.0, None]) == (3.0, None, None, None, 1)
    assert estimate([1.0], SHARE) == difference([1, 1], [0, None], SHARE) == (1, *[None] * 3, 1)
    assert estimate([None, None]) == difference([], []) == (None, None, None, None, 0)


def test_a_few_values_that_are_all_alike_claim_nothing():
    few, many = (difference([0.3] * count, [0.1] * count) for count in (5, 20))
    assert not few.above(0)
    assert many.low == many.mean == many.high == pytest.approx(0.2)
    shown = {each.show(main_measure(load_scenario("goals"))) for each in (few, many)}
    assert shown == {"0.20 (all alike)"}
    assert estimate([0.3, 0.1 + 0.2]).low is None


def test_an_interval_stays_within_what_its_measure_can_be():
    assert estimate([0.5, 0.9], SHARE)[1:3] == (0, 1)
    assert difference([0.5, 0.9], [0.4, 0.1], SHARE)[1:3] == (-1, 1)
    assert estimate([1, 9], COUNT).low == 0 > difference([2, 9], [1, 1], COUNT).low
    assert estimate([0.5, 2.5], SHARE).high > 2.5


def test_measures_know_their_limits():
    garbage, own = load_scenario("garbage"), symbiolab.Run(example("StagHunt")).scenario
    found = [limits_of(garbage, name) for name in ("stranded_a", "delivered_b", "reward_a")]
    assert found == [SHARE, COUNT, UNLIMITED]
    assert [limits_of(own, name) for name in ("steps", "stags")] == [COUNT, UNLIMITED]


@pytest.mark.parametrize("yes", [0, 3, 19, 20])
def test_a_proportion_has_the_exact_binomial_interval(yes):
    found = estimate(np.arange(20) < yes, SHARE)
    assert found[1:3] == pytest.approx(stats.binomtest(yes, 20).proportion_ci())


def paired(wins, losses, pairs=20):
    order = np.arange(pairs)
    return difference(order < wins, order >= pairs - losses, SHARE)


@pytest.mark.parametrize(("wins", "losses"), [(4, 0), (5, 0), (6, 0), (7, 1), (8, 1), (2, 12)])
def test_paired_proportions_differ_when_mcnemars_exact_test_says_so(wins, losses):
    found, test = paired(wins, losses), stats.binomtest(wins, wins + losses)
    assert (found.above(0) or found.below(0)) == (test.pvalue < 0.05)


@pytest.mark.parametrize("pairs", [2, 5, 20])
def test_paired_proportions_are_covered_whatever_their_chances(pairs):
    counts = [
        (w, lost, pairs - w - lost) for w in range(pairs + 1) for lost in range(pairs + 1 - w)
    ]
    low, high = np.array([paired(*each[:2], pairs)[1:3] for each in counts]).T
    for win, loss, tie in np.random.default_rng(0).dirichlet([0.5] * 3, 200):
        chances = stats.multinomial.pmf(counts, pairs, [win, loss, tie])
        assert chances @ ((low <= win - loss) & (win - loss <= high)) >= 0.95


def test_a_sweep_that_wins_every_seed_still_leaves_room_for_doubt():
    found = symbiolab.sweep("goals", vary={"learner": ["q", "team"]}, seeds=20, jobs=1)
    gain = found.difference({"learner": "team"}, {"learner": "q"}, "fastest")
    assert gain == paired(20, 0)
    assert 0.5 < gain.low < 0.7
