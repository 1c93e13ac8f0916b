"""Each built-in scenario does what its description says, on seeds that docs/ did not use.

The margins leave two or more standard errors round the figures in docs/reference/scenarios.md.
"""

import numpy as np
import pytest

from sim.running.outcomes import outcome
from sim.running.simulation import Simulation
from sim.scenarios.reading import built_in_scenarios, load_scenario
from tests.helpers import ROOT, events

FIRST_SEED = 2000


def trained(scenario, count):
    return [Simulation(scenario, FIRST_SEED + number).train() for number in range(count)]


def mean(measure, scenario, count):
    """For each agent, over the last episodes of `count` runs."""
    runs = trained(scenario, count)
    return np.mean([getattr(run.state.recent_episodes(), measure) for run in runs], axis=(0, 1))


def delivered_with_and_without_mutualism(name):
    scenario = load_scenario(name)
    selfish = scenario.with_strategies("self-improvement")
    return mean("delivered", scenario, 8).sum(), mean("delivered", selfish, 8).sum()


@pytest.mark.parametrize("name", built_in_scenarios())
def test_each_has_a_line_in_the_docs_and_nothing_out_of_reach(name):
    scenario = load_scenario(name)
    assert 0 < len(scenario.description) <= 100
    assert f"`{name}`" in (ROOT / "docs/reference/scenarios.md").read_text(encoding="utf-8")
    layout = scenario.map
    assert (layout.distances(layout.starts[0]) >= 0).sum() == sum(
        cell != "#" for row in layout.rows for cell in row
    )


def test_four_goals_is_solved_more_often_by_seeing_less():
    scenario = load_scenario("four-goals")
    from_a = scenario.map.distances(scenario.map.starts[0])
    assert min(from_a[goal] for goal in scenario.map.goals) == 3
    full, own = (
        sum(outcome(run)["steps"] == 3 for run in trained(each, 30))
        for each in (scenario, scenario.with_setting("view", "own"))
    )
    assert own > 2 * full


@pytest.mark.slow
def test_four_robots_take_turns_at_one_charger_and_gain_by_it():
    scenario = load_scenario("one-charger")
    (run,), charges = trained(scenario, 1), np.zeros(4)
    without = mean("delivered", scenario.with_setting("charge_rate", 0), 1).sum()
    assert run.state.recent_episodes().delivered.sum(axis=1).mean() > 3 * without
    for _ in range(1500):
        run.advance(1)
        charges += ["charged" in events(run, agent) for agent in range(4)]
    assert charges.min() > charges.max() / 2


def test_a_reciprocator_takes_coins_back_and_so_loses_less_than_a_mutualist():
    scenario = load_scenario("tit-for-tat")
    own, partner = mean("score", scenario, 4)
    meek, exploiter = mean("score", scenario.with_strategies("mutualism,self-improvement"), 4)
    assert own > meek / 2
    assert partner < exploiter / 3


@pytest.mark.slow
def test_the_predator_gains_and_the_mutualists_lose():
    scenario = load_scenario("predator")
    preying = mean("score", scenario, 10)
    sharing = mean("score", scenario.with_strategies("mutualism"), 10)
    assert preying[3] > sharing[3]
    assert preying[:3].mean() < sharing[:3].mean()


def test_couriers_need_mutualism():
    mutual, selfish = delivered_with_and_without_mutualism("couriers")
    assert mutual > 1.5 * selfish


def test_robots_in_their_own_backyard_do_not():
    mutual, selfish = delivered_with_and_without_mutualism("own-backyard")
    assert mutual == pytest.approx(selfish, abs=1)
