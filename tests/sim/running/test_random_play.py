import numpy as np
import pytest

from sim.running.random_play import always_exploring, playing_at_random
from sim.running.recording import Recording, field_taps
from sim.running.simulation import Simulation
from sim.scenarios.reading import load_scenario
from sim.support.slicing import finish
from tests.helpers import scenario


@pytest.mark.slow
@pytest.mark.parametrize("learner", ["q", "sociality", "symbiotic", "team"])
def test_every_learner_then_takes_each_action_equally_often(learner):
    set_up = load_scenario("garbage").with_learners(learner)
    set_up = set_up.with_assignments({"a.epsilon": 0, "energy": 1000})  # so that none strands
    simulation = Simulation(always_exploring(set_up)).train(200)
    recording = Recording(simulation, field_taps(simulation, agents="action"))
    with recording.running():
        simulation.advance(min(recording.room, 4000))
    actions = recording.take()["action"].ravel().astype(int)
    assert np.bincount(actions) / len(actions) == pytest.approx([0.25] * 4, abs=0.03)


def test_a_goal_one_step_away_takes_two_random_steps():
    # Of the two legal actions one leads there, and the other stays.
    assert finish(playing_at_random(scenario("goals", "a1", "q"))) == pytest.approx(2, abs=0.2)


def test_there_is_no_result_if_no_episode_ends():
    assert (
        finish(playing_at_random(load_scenario("coins").with_setting("max_steps", 10**6))) is None
    )
