"""Key 5 gives the pretrained network, which is shown with no training."""

import pytest

from render.seeds.pretrained import all_use_pretrained
from render.state.view import WATCH
from sim.running.edits import SetStrategy, UsePretrained
from sim.running.simulation import Simulation
from sim.scenarios.reading import scenario_or_world
from tests.render.test_layout import STAG_HUNT, check_legible
from tests.render.window.monkey import check_replay
from tests.render.window.test_touch import edits
from tests.render.window.watching import GARBAGE, do

SHORT = GARBAGE.with_setting("outcome_episodes", 3)


@pytest.fixture
def window(watching):
    window = watching(SHORT, trained=False, size=(1024, 600))
    window.session.player.speed = 1e-9
    window.press("5")
    return window


def test_the_network_and_a_new_strategy_come_at_once(window):
    assert "This network is pretrained" in window.text
    assert "5 Neural" in window.text
    check_legible(window.canvas)
    step = window.simulation.step
    window.press("M")
    assert [type(each) for each in edits(window)] == [UsePretrained, SetStrategy]
    assert (window.simulation.step, window.simulation.weights(0)) == (step, (1, 0))
    window.wait_for_seeds()
    sample = window.session.seeds.sample()
    assert {run.steps for run in sample.runs} == {300}
    assert "(mean of 20 seeds)" in window.text
    assert not any(words in window.text for words in ("untrained", "Press T", "typical"))


def test_backspace_gives_a_blank_network_whose_seeds_wait(window):
    window.press("Backspace")
    assert not all_use_pretrained(window.simulation)
    assert "untrained" in window.text
    assert not window.session.seeds.wanted
    window.press("5")
    assert all_use_pretrained(window.simulation)


def test_another_learner_has_its_usual_seeds_after_the_network(window):
    usual = window.app.runs.sampler.sample_of(SHORT)
    window.press("Space", "3")
    assert window.session.seeds.sample() is usual


def test_compared_strategies_are_the_runs_of_their_seeds(window):
    do(window, "compare-strategies")
    for number, board in enumerate(window.session.run.boards):
        sample = window.session.seeds.sample(number)
        expected = Simulation(sample.scenario, sample.typical.seed)
        expected.advance(board.step)
        assert all_use_pretrained(board.simulation)
        assert board.simulation.episodes < 10
        assert board.simulation.world.moves == expected.world.moves
        check_replay(board)


def test_in_a_users_world_the_network_starts_blank(start):
    window = start(scenario_or_world(STAG_HUNT), layout=WATCH)
    window.press("5")
    assert "starts blank" in window.text
    assert window.simulation.learner(0).name == "neural"
