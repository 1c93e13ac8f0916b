"""Estimates of time, on a clock that counts the steps taken."""

import re
from types import SimpleNamespace

import pytest

from sim.experiments.design.conditions import Condition
from sim.experiments.execution import workload
from sim.running.simulation import Simulation
from sim.scenarios.maps.random_maps import random_scenario
from sim.scenarios.writing import save_scenario
from tests.helpers import command

STEP_SECONDS = 1e-5
CROWD = random_scenario("goals", 0, agents=8, rows=32, columns=32).with_setting("max_steps", 10**5)


@pytest.fixture
def clock(monkeypatch):
    now, advance = [0.0], Simulation.advance

    def counted(simulation, *arguments):
        before = simulation.step
        watched = advance(simulation, *arguments)
        now[0] += (simulation.step - before) * STEP_SECONDS
        return watched

    def read():
        return now[0]

    monkeypatch.setattr(Simulation, "advance", counted)
    fake = SimpleNamespace(process_time=read, perf_counter=read, monotonic=read)
    for module in (
        "sim.experiments.execution.workload",
        "sim.experiments.execution.workers",
        "sim.experiments.execution.runner",
    ):
        monkeypatch.setattr(f"{module}.time", fake)
    return read


@pytest.mark.slow
def test_the_time_of_episodes_that_shorten_is_right_within_a_factor_of_two(capsys, tmp_path, clock):
    save_scenario(CROWD, tmp_path / "crowd.toml")
    train = "train", tmp_path / "crowd.toml", "--seeds", 3, "--jobs", 1
    announced = command(capsys, *train).err
    taken = clock()
    assert 3 * workload.brief_trial(CROWD, 0.02).guess > 4 * taken  # A brief trial is far off.
    refused = command(capsys, *train, "--max-hours", taken / 2 / 3600)
    assert refused.status == 2
    for message in announced, refused.err:
        seconds = int(re.search(r"take (?:roughly|about) (\d+) seconds", message)[1])
        assert taken / 2 < seconds < taken * 2
    assert command(capsys, *train, "--max-hours", taken * 2 / 3600).status == 0


def test_a_run_too_long_to_pilot_is_extrapolated(clock):
    scenario = random_scenario("goals", 0).with_setting("episodes", 100_000)
    steps = Simulation(scenario).train().step
    batch = workload.Batch(Condition("long", scenario, range(1)), [0], workload.RunTime(0, 1e9))
    began = clock()
    (timed,) = workload.timed_by_pilot_runs([batch], lambda _: None)
    assert clock() - began < steps * STEP_SECONDS / 2
    assert timed.seconds == pytest.approx(steps * STEP_SECONDS, rel=0.3)
