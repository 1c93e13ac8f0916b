from collections import Counter

import pytest

from sim.running.edits import ChangeSetting, apply_edit
from sim.worlds.garbage.world import TURN_LEFT
from sim.worlds.goals.world import LEFT, RIGHT, STAY, UP
from tests.helpers import simulation, steer
from tests.sim.learners.tables import rows_here, written


def test_the_update_gives_openspiels_values():
    """The expected values are those of OpenSpiel's tabular Q-learner."""
    run, values = simulation("goals", "a.1", "q"), []
    for _ in range(5):
        steer(run, "right")
        values += written(run)
    assert values == pytest.approx([0, 0.3, 0.081, 0.51, 0.1944])


def test_a_penalty_is_learned_as_openspiel_learns_it():
    run = simulation("garbage", "+\na\n1", "q", alpha=0.3, charge_reward=-1 / 3)
    steer(run, "forward", "left")
    rows_here(run)[0].values[TURN_LEFT] = 0.1944
    apply_edit(run, ChangeSetting((0,), "wait_cost", 3))
    steer(run, "wait")
    assert written(run) == pytest.approx([-0.247512])


@pytest.mark.parametrize("learner", ["q", "sociality", "symbiotic"])
@pytest.mark.parametrize(
    ("picture", "expected"), [("a.1", 9), ("a1.", 0)], ids=["time-out", "true ending"]
)
def test_only_a_true_ending_drops_the_next_value(learner, picture, expected):
    run = simulation(
        "goals", picture, learner, alpha=1, goal_reward=0, max_steps=1, initial_value=10
    )
    steer(run, "right")
    assert (run.world.over, written(run)) == (True, [expected])


def test_ties_are_broken_evenly():
    run = simulation("garbage", "a1", "q", alpha=0, epsilon=0, max_steps=1)
    rows_here(run)[0].values[:4] = 1, 0, 1, 0
    chosen = Counter()
    for _ in range(1000):
        run.advance(1)
        chosen[run.agents[0].action] += 1
    assert chosen.keys() == {0, 2}
    assert 440 < chosen[0] < 560


def test_an_illegal_action_is_left_out_of_every_max():
    run = simulation("goals", "a.1", "q", alpha=1, epsilon=0)
    rows_here(run)[0].values[[UP, LEFT, RIGHT, STAY]] = 50, 50, 1, 2
    run.advance(1)
    assert (run.agents[0].action, written(run)) == (STAY, [0.9 * 2])


def test_an_agent_with_a_goal_can_only_stay_and_goes_on_learning():
    run = simulation("goals", "a1b.2", "q", "mutualism", alpha=1)
    steer(run, "right right")
    rows_here(run)[0].values[LEFT] = 50
    steer(run, "stay stay")
    assert written(run) == [0]
    steer(run, "stay right")
    assert written(run) == [1]


@pytest.mark.parametrize(("view", "rows"), [("full", 3), ("own", 1)])
def test_the_own_view_ignores_other_agents(view, rows):
    run, seen = simulation("goals", "a1b...2", "q", view=view), set()
    for _ in range(3):
        steer(run, "stay right")
        seen.add(run.turns[0].rows[0])
    assert len(seen) == rows


def test_epsilon_follows_the_papers_schedule():
    assert simulation("goals", "a1", "q").train(1000).value("epsilon") == pytest.approx(
        0.3 * 0.9977**1000
    )


@pytest.mark.parametrize(
    ("strategy", "credit", "expected"),
    [
        ("self-improvement", "caused", 0),
        ("self-improvement", "all", 0),
        ("mutualism", "caused", 100),
        ("mutualism", "all", 110),
        ("altruism", "caused", 100),
        ("harm", "all", -110),
        ("predation", "caused", -100),
        ("0.5:0.25", "all", 27.5),
    ],
)
def test_a_strategy_weighs_the_rewards_that_credit_names(strategy, credit, expected):
    """In the second step A delivers to B's place while B picks up a piece."""
    run = simulation("garbage", "2.1\n**.\nab.", "q", strategy, alpha=1, credit=credit)
    steer(run, "forward wait", "forward forward")
    assert written(run) == [expected]
    assert run.agents["score"].tolist() == [10, 110]


@pytest.mark.parametrize(("credit", "expected"), [("caused", -10), ("all", -110)])
def test_a_reward_that_another_caused_counts_only_under_credit_all(credit, expected):
    run = simulation("garbage", "2.1\n**.\nab.", "q", "self-deterioration", alpha=1, credit=credit)
    steer(run, "forward wait", "forward forward")
    assert written(run, 1) == [expected]
