import numpy as np
import pytest

from sim.experiments.measures import equality, measure, short_curve
from sim.experiments.statistics import estimate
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
    assert equality(rewards) == expected


@pytest.mark.parametrize("episodes", [1, 65, 1001])
def test_the_short_curve_accounts_for_every_step(episodes):
    run = Simulation(load_scenario("goals")).train(episodes)
    ends, steps = short_curve(run).T
    assert ends[-1] == episodes
    assert np.diff(ends, prepend=0) @ steps == pytest.approx(run.step, abs=0.1)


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
