import pytest

from sim.running.edits import SwapLearner, apply_edit
from sim.running.outcomes import play_outcome
from tests.helpers import events, simulation, steer
from tests.sim.learners.tables import written


def test_each_table_is_paid_for_its_own_goal_claimed_or_not():
    run = simulation("goals", "ab1.2", "sociality", alpha=1, initial_value=10)
    steer(run, "right right")
    assert (written(run, 0), written(run, 1)) == ([9, 9], [1, 0])
    steer(run, "right stay")
    assert written(run, 0) == [1, 9]
    assert run.turns[1].updated == 0


def test_a_tables_pay_takes_the_place_of_the_own_reward_in_a_strategy():
    run = simulation("goals", "a1.2b", "sociality", "0.5:0.25", alpha=1)
    steer(run, "right left")
    assert written(run) == [0.5 + 0.25, 0.25]


def test_w_moves_towards_the_groups_steps_for_the_goal_that_was_reached():
    run = simulation("goals", "a1b..2", "sociality", theta_decay=0.5)
    steer(run, "right right", "stay right", "stay right")
    assert run.memory(0).w[:2].tolist() == pytest.approx([0.7 * 3, 0])
    steer(run, "stay stay", "right right", "stay right", "stay right")
    assert run.memory(0).w[:2].tolist() == pytest.approx([0.15 * 2.1 + 0.85 * 4, 0])
    assert run.memory(1).w[:2].tolist() == pytest.approx([0, 0.15 * 2.1 + 0.85 * 4])


def test_a_cut_episode_leaves_w_alone():
    run = simulation("goals", "a1b..2", "sociality", max_steps=1)
    steer(run, "right stay")
    assert (run.episodes, run.memory(0).w.any()) == (1, False)


def test_it_aims_for_the_least_w_with_chance_omega_and_else_evenly():
    run = simulation("goals", "a..123", "sociality", max_steps=1, omega=0.6, omega_decay=1)
    run.memory(0).w[:3] = 5, 2, 2
    aims = []
    for _ in range(2000):
        run.advance(1)
        aims.append(run.learner_state(0).aim)
    assert [aims.count(goal) / 2000 for goal in range(3)] == pytest.approx(
        [0.2, 0.6, 0.2], abs=0.04
    )


@pytest.mark.parametrize(
    ("as_printed", "omega", "aim"),
    [(False, 1 - 0.5 * 0.9977**100, 1), (True, 0.5 * 0.9977**100, 0)],
)
def test_omega_tends_to_the_limit_that_the_outcome_uses(as_printed, omega, aim):
    run = simulation("goals", "a..12", "sociality", max_steps=1, as_printed=as_printed).train(100)
    run.memory(0).w[:2] = 9, 4
    assert run.value("omega") == pytest.approx(omega)
    assert play_outcome(run).learner_state(0).aim == aim


def test_when_its_aim_is_taken_it_aims_for_the_free_goal_of_least_w():
    run = simulation("goals", "a.b123", "sociality", omega=1)
    run.memory(0).w[:3] = 1, 8, 3
    steer(run, "stay right")
    assert run.learner_state(0).aim == 0
    steer(run, "stay stay")
    assert (run.learner_state(0).aim, events(run)) == (2, ["aim-changed"])


def test_swapped_in_mid_episode_it_draws_an_aim_and_skips_w():
    run = simulation("goals", "a.12", "q", omega=0)
    steer(run, "right")
    apply_edit(run, SwapLearner((0,), "sociality"))
    steer(run, "stay")
    assert run.learner_state(0).aim == 1
    steer(run, "right")
    assert (run.learner_state(0).episodes, run.memory(0).w.any()) == (1, False)
    steer(run, "right", "right")
    assert run.memory(0).w[0] > 0


def test_in_the_garbage_world_a_table_is_paid_for_chores_and_its_own_place():
    run = simulation("garbage", "2.1\n**.\nab.", "sociality", alpha=1, max_steps=2, omega=1)
    steer(run, "forward wait")
    assert written(run) == [10, 10]
    steer(run, "forward wait")
    assert written(run) == [0, 100]
    assert run.memory(0).w[:2].tolist() == pytest.approx([0.7 * 1, 0])
