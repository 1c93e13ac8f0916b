"""`city` and `orchard` do what docs/reference/crowds.md says, on seeds that it did not use."""

import numpy as np
import pytest

import symbiolab
from sim.running.simulation import Simulation
from sim.scenarios.reading import load_scenario
from tests.helpers import ROOT

SEEDS = range(2000, 2004)


def runs(name, strategy, episodes=2, **settings):
    scenario = load_scenario(name).with_strategies(strategy).with_assignments(settings)
    return [Simulation(scenario, seed).train(episodes) for seed in SEEDS]


def earned(*given, **settings):
    """Each agent's mean reward."""
    return np.mean([run.state.recent_episodes().score for run in runs(*given, **settings)], (0, 1))


def gain_by_mutualism(name, tally, **settings):
    mutual, selfish = (
        sum(
            run.state.recent_episodes().tallies[tally].sum() for run in runs(name, each, **settings)
        )
        for each in ("mutualism", "selfish")
    )
    return mutual / selfish


@pytest.mark.parametrize("name", ["city", "orchard"])
def test_the_map_is_the_one_that_its_files_command_draws(name):
    first_line = (ROOT / f"assets/scenarios/{name}.toml").read_text().partition("\n")[0]
    world, *options = first_line.partition("random-map ")[2].split()
    counts = {key[2:]: int(count) for key, count in zip(options[::2], options[1::2], strict=True)}
    assert load_scenario(name).map == symbiolab.random_map(world, **counts).map


@pytest.mark.slow
def test_the_city_gains_by_mutualism_because_robots_are_far_from_home():
    assert gain_by_mutualism("city", "delivered") > 2
    assert gain_by_mutualism("city", "delivered", start_at_place=True) < 1.15


@pytest.mark.slow
def test_the_orchard_gains_by_mutualism_only_if_apples_grow_back():
    assert gain_by_mutualism("orchard", "apples") > 1.25
    assert gain_by_mutualism("orchard", "apples", regrow=0) < 1


@pytest.mark.slow
@pytest.mark.parametrize("name", ["city", "orchard"])
def test_the_selfish_earn_more_in_a_mixed_crowd(name):
    # Each half takes each part, which cancels the luck of the seats.
    first, second = (earned(name, mix) for mix in ("selfish=32,mutualism", "mutualism=32,selfish"))
    assert first[:32].sum() + second[32:].sum() > 1.05 * (second[:32].sum() + first[32:].sum())


def test_imitation_wears_mutualism_down():
    mix = "mutualism+imitation=32,selfish+imitation"
    ended = runs("city", mix, 20, imitation_rate=1, imitation_mutation=0)
    # Copying blindly would keep the mean at 32.
    assert np.mean([sum(run.stance(agent).others for agent in range(64)) for run in ended]) < 22
