"""What the tests of Watch and Compare share."""

from sim.experiments.execution.workers import train_run
from sim.scenarios.reading import load_scenario

EPISODES = 200
GARBAGE = load_scenario("garbage").with_setting("episodes", EPISODES)


def results(scenario):
    name = scenario.world.headline
    return [train_run(scenario, seed).measures[name] for seed in range(20)]


def median_seed(scenario):
    values = results(scenario)
    return sorted(range(20), key=lambda seed: round(values[seed], 9))[9]


def do(window, *commands):
    for name in commands:
        window.perform(name)
        window.wait_for_seeds()
