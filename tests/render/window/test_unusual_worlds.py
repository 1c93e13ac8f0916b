"""Worlds with no map, with no idle action, and in which walls can be bumped."""

import pytest

import symbiolab
from tests.helpers import example
from tests.render.test_layout import check_legible

CLIFF, DILEMMA = example("CliffWalking"), example("PrisonersDilemma")


def against_tit_for_tat():
    return symbiolab.Run(DILEMMA, learner=f"q,{example('TitForTat')}").scenario


def test_a_world_with_no_map_shows_each_steps_actions_and_pay(start):
    window = start(against_tit_for_tat(), layout="watch")
    assert "Nobody has chosen yet" in window.text
    window.press("H")
    for action in 1, 1, 0:
        window.session.steering.move(action)
        window.settle()
    window.press("Esc")
    window.wait(1)
    rows = "3 cooperate 0 defect +5", "2 defect +1 defect +1", "1 defect +5 cooperate 0"
    column, texts = window.region("ask why B"), sorted(window.canvas.texts, key=reading_order)
    assert " ".join(rows) in " ".join(words for words, box in texts if box.x < column.right)
    window.drag(column.center)
    assert "B defected. Its reason: it cooperates at first" in window.text


def reading_order(text):
    return round(text[1].center[1]), text[1].x


@pytest.mark.slow
@pytest.mark.parametrize("population", [2, 8, 256])
def test_a_world_with_no_map_is_legible_in_every_layout(start, population):
    window = start(symbiolab.Run(DILEMMA, population=population).scenario, size=(1024, 600))
    window.press("Right", "Right")
    for layout in "F2", "F3", "F4":
        window.press(layout)
        check_legible(window.canvas, may_be_cut=population == 8)  # Eight names do not fit.
    defectors = int(window.simulation.agents["action"].sum())
    assert (f"{defectors} of 256" if population > 8 else "defect") in window.text


@pytest.mark.parametrize("command", ["edit", "touch", "overlay"])
def test_what_needs_a_map_says_that_there_is_none(start, command):
    with pytest.raises(symbiolab.UserError, match="has no map"):
        start(DILEMMA).perform(command)


@pytest.mark.slow
def test_a_steered_bump_is_told_as_such_and_not_by_the_learners_reason(start):
    window = start(symbiolab.Run(CLIFF, learner=example("Sarsa")).scenario)
    window.press("H", "Up", "Left", "O")
    assert window.simulation.agents[0].score == -2
    assert "A tried to go left because you steered it" in window.text
    assert "But it hit a wall" in window.text
    assert "stay put" not in window.text


def test_random_play_is_left_off_a_curve_that_it_would_flatten(start):
    window = start(CLIFF, layout="watch")
    window.press("T")
    window.wait_for_seeds()
    assert "this run" in window.text
    assert "random" not in window.text


@pytest.mark.slow
@pytest.mark.parametrize("said", [{}, {"has_idle_action": False}, {"may_bump_walls": True}])
def test_a_last_action_that_moves_needs_both_declarations(said):
    members = {"default_map": "a.", "actions": symbiolab.MOVES[:4], **said}
    with pytest.raises(symbiolab.UserError, match="has_idle_action = False and may_bump_walls"):
        symbiolab.Run(type("Walk", (symbiolab.World,), members))
