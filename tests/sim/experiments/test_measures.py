import numpy as np
import pytest
from scipy.stats import binomtest

from sim.experiments.curves import measure_curves, short_curves
from sim.experiments.measures import defined, equality, measure
from sim.experiments.statistics import band, estimate
from sim.running.simulation import Simulation
from sim.scenarios.reading import load_scenario
from tests.helpers import simulation, steer


def test_a_steered_episode_gives_the_measures_worked_by_hand():
    run = simulation("garbage", "2.\n*.\na1\nb.", max_steps=2, energy=7)
    steer(run, "forward wait", "forward wait")
    assert measure(run) == pytest.approx(
        {"delivered": 1, "delivered_a": 0, "delivered_b": 1, "steps": 2}
        | {"stranded": 0.5, "stranded_a": 1, "stranded_b": 0}
        | {"reward": 110, "reward_a": 10, "reward_b": 100, "equality": 1 - 180 / 440}
        | {"earned_a_for_a": 10, "earned_a_for_b": 100, "earned_b_for_a": 0, "earned_b_for_b": 0}
    )


def test_each_agent_has_its_own_steps_to_finish():
    found = measure(simulation("goals", "a1#b..2", "q").train())
    assert [found[f"finish_steps{each}"] for each in ("_a", "_b", "")] == [1, 3, 3]
    assert (found["finished"], found["fastest"]) == (1, 1)


def test_an_agent_that_never_finishes_has_no_steps_to_finish():
    found = measure(simulation("goals", "a1#b.#2", "q", max_steps=20).train(50))
    assert [found[f"finish_steps{each}"] for each in ("_a", "_b", "")] == [1, None, None]
    assert (found["finished"], found["fastest"], found["steps"]) == (0, 0, 20)


@pytest.mark.parametrize(
    ("rewards", "expected"),
    [([5, 5], 1), ([0, 0], 1), ([7], 1), ([8, 0, 0, 0], 0.25), ([1, 3], 0.75), ([-1, 3], None)],
)
def test_equality(rewards, expected):
    assert defined(equality(np.array(rewards))) == expected


@pytest.mark.parametrize("episodes", [1, 65, 1001])
def test_the_short_curve_accounts_for_every_step(episodes):
    run = Simulation(load_scenario("goals")).train(episodes)
    ends, steps = short_curves(run).T[:2]
    assert ends[-1] == episodes
    assert np.diff(ends, prepend=0) @ steps == pytest.approx(run.step, abs=0.1)


@pytest.mark.parametrize("name", ["goals", "garbage", "coins", "commons"])
def test_the_curves_of_one_episode_are_its_measures(name):
    run = Simulation(load_scenario(name), 2).train(1)
    curves, measures = measure_curves(run.scenario, short_curves(run)[None]), measure(run)
    found = {key: defined(curve.item()) for key, curve in curves.items()}
    assert found == pytest.approx({key: measures[key] for key in found}, abs=1e-3)
    assert {"steps", "reward", "reward_b", "equality", run.world.headline} <= found.keys()


def test_a_band_is_the_interval_of_each_points_defined_values():
    samples = np.random.default_rng(0).normal(size=(300, 3))
    samples[:7, 1] = samples[1:, 2] = np.nan
    expected = [estimate(samples[:, 0])[1:3], estimate(samples[7:, 1])[1:3], [np.nan] * 2]
    assert pytest.approx(np.array(expected), nan_ok=True) == band(samples).T


@pytest.mark.parametrize("successes", [0, 3, 19])
def test_a_proportions_interval_is_scipys(successes):
    found = estimate([1.0] * successes + [0.0] * (20 - successes), yes_or_no=True)
    assert found[1:3] == pytest.approx(binomtest(successes, 20).proportion_ci())


def test_one_value_has_no_interval_and_undefined_values_are_left_out():
    assert estimate([3.0, None]) == (3.0, None, None, None, 1)
    assert estimate([1.0], yes_or_no=True) == (1.0, None, None, None, 1)
    assert estimate([None, None]) == (None, None, None, None, 0)


def test_a_proportion_has_the_exact_binomial_interval():
    found = estimate([1.0] * 10, yes_or_no=True)
    assert (found.low, found.high) == pytest.approx((0.025 ** (1 / 10), 1))


def test_a_mean_of_many_has_the_normal_interval():
    values = np.random.default_rng(1).normal(5, 2, 400)
    found, reach = estimate(values), 1.96 * values.std() / 20
    assert (found.mean - found.low, found.high - found.mean) == pytest.approx([reach] * 2, rel=0.1)
    assert estimate(values) == found
