import pytest

from sim.inspection.present.explanation import explain
from sim.running.edits import SwapLearner, apply_edit
from sim.running.outcomes import outcome, play_outcome
from tests.helpers import events, simulation, steer
from tests.sim.learners.tables import rows_here, written


def kept(run):
    return run.memory(0).record, run.memory(0).plan


def test_every_table_learns_the_way_to_its_own_goal_at_once():
    run = simulation("goals", "2a.1", "team")
    steer(run, "right")
    assert written(run) == [0.9, 0.9]
    steer(run, "right")
    assert written(run) == [1, 0]


def test_it_keeps_the_goal_of_the_best_episode_and_of_one_as_good():
    run = simulation("goals", "2a.1", "team")
    steer(run, "stay", "right", "right")
    assert kept(run) == (3, 0)
    steer(run, "stay", "left")
    assert kept(run) == (2, 1)
    assert "No episode was better (steps: 2): it keeps goal 2." in str(explain(run, 0))
    steer(run, "stay", "right", "right")
    assert (kept(run), explain(run, 0).aim.update) == ((2, 1), "")
    steer(run, "right", "right")
    assert kept(run) == (2, 0)


def test_a_cut_episode_or_one_joined_late_sets_no_record():
    run = simulation("goals", "2a.1", "team", max_steps=2)
    steer(run, "stay", "stay")
    apply_edit(run, SwapLearner((0,), "q"))
    steer(run, "stay")
    apply_edit(run, SwapLearner((0,), "team"))
    steer(run, "left")
    assert (run.episodes, run.memory(0).has_record) == (2, False)


def test_a_trial_draws_among_all_goals_and_the_outcome_has_none():
    run, aims = simulation("goals", "1.a.2", "team", max_steps=1, trial=0.6, trial_decay=1), []
    run.memory(0).plan = 1
    for _ in range(2000):
        run.advance(1)
        aims.append(run.learner_state(0).aim)
    assert aims.count(0) / 2000 == pytest.approx(0.3, abs=0.035)
    assert {play_outcome(run.train(1)).learner_state(0).aim for _ in range(30)} == {1}


def test_trials_grow_rarer():
    run = simulation("goals", "a1", "team").train(10)
    assert run.value("trial") == pytest.approx(0.5 * 0.9985**10)


def test_it_learns_that_its_aim_is_taken_only_by_standing_there():
    run = simulation("goals", "2.a.1b\n3.....", "team", trial=0)
    steer(run, "right left", "right stay")
    assert run.learner_state(0).aim == 0
    for row, value in zip(rows_here(run), (1, 0.2, 0.3), strict=True):
        row.values[:] = value
    steer(run, "stay stay")
    assert (run.learner_state(0).aim, events(run)) == (2, ["aim-changed"])
    assert "found its aim taken" in explain(run, 0).aim.reason


def test_it_moves_on_from_a_taken_aim_in_the_outcome_episode_too():
    run = simulation("goals", "b1..a....2", "team").train(300)
    run.memory(0).plan = run.memory(1).plan = 0
    assert outcome(run) == {"goals": [2, 1], "steps": 3 + 8}


def test_in_the_garbage_world_the_record_is_the_trash_left():
    run = simulation("garbage", "1\n*\na\n*", "team", pooling=False, max_steps=2)
    steer(run, "forward", "forward")
    assert kept(run) == (1, 0)
