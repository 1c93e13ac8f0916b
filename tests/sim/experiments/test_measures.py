import numpy as np
import pytest

from sim.experiments.analysis.measures import defined, equality, measure
from sim.experiments.analysis.records import measure_curves, short_curves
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
