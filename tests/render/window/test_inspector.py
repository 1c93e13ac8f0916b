"""The inspector, the senses overlay and the notices say only what is so."""

import pytest

from render.state.view import SENSES
from render.window.files.recovery import INTERVAL
from sim.inspection.present.explanation import explain
from sim.inspection.wording import figure
from sim.learners.contract.explanations import number
from sim.plugins.loading import load_plugin
from sim.scenarios.reading import load_scenario
from tests.helpers import scenario
from tests.render.driver import boards
from tests.render.test_layout import check_legible, crowded
from tests.render.window.test_any_world import specimen


def with_learner(world, name):
    return load_scenario(world, [load_plugin("learner", specimen(name))]).with_learners(name)


def advised(window):
    window.app.update(INTERVAL, 1)
    while window.app.session.advisor.busy:
        window.loop.tick()
    window.wait(0.1)
    return window.text


def test_what_it_learned_is_from_the_table_that_it_acted_on_by_name(start):
    window = start("goals", seed=100)
    window.press("T", *["Left"] * 7)
    window.drag(window.region("B's reward").center)
    first, second = (each.update for each in explain(window.simulation, 1).tables)
    assert "aims for goal 2" in window.text
    assert "What it learned in “for goal 2”" in window.text
    assert f"= {number(second.new_value, 5)}" in window.text
    assert f"= {number(first.new_value, 5)}" not in window.text


def test_the_senses_overlay_shows_the_moment_that_the_inspector_does(start):
    window = start(scenario("garbage", "..*..\n.....\n1.a.+"))
    window.session.view.overlay = SENSES
    window.press("H", "Right")
    assert "nearest trash ahead" in window.text
    tags = {words for words, _ in window.canvas.texts}
    assert {"trash: ahead", "charger: right", "A's place: left"} <= tags


def test_the_senses_overlay_keeps_the_piece_that_was_picked_up(start):
    window = start(scenario("garbage", "*.1\na..\n...\n*.+"))
    window.session.view.overlay = SENSES
    window.press("H", "Up")
    assert (window.simulation.agents[0].held, "trash: ahead" in window.text) == (1, True)


@pytest.mark.parametrize(
    ("energy", "keys", "words"),
    [
        (100, ["Up"], "But it was blocked by a wall."),
        (1, ["Left", "Left"], "no longer matter. It had too little energy to act."),
    ],
)
def test_an_action_that_failed_was_tried_and_says_why(start, energy, keys, words):
    window = start(scenario("garbage", "a*1", energy=energy))
    window.press("H", *keys)
    assert words in window.text
    assert "Why it tried" in window.text


def test_a_tie_is_called_a_tie(window):
    window.press("H", "Left")
    assert "All its actions were in a tie." in window.text
    assert not any("the winner" in each.hint for each in window.canvas.regions)


def test_of_a_users_learner_only_what_is_known_is_shown(start):
    window = start(with_learner("coins", "Counting"))
    window.press("Right", "Right")
    assert "Its reason: tried only 0 times. " in window.text
    assert "choices = 2" in window.text
    assert window.region("The side table “tries”")
    assert "with ε" not in window.text
    assert "untrained" not in window.text
    check_legible(window.canvas)


def test_values_that_run_away_are_reported_once(start):
    window = start(with_learner("coins", "Dreaming"))
    assert "run away" not in advised(window)
    window.press("Right")
    assert "The values of Dreaming have run away" in advised(window)
    window.press("Esc", "Right")
    assert "run away" not in advised(window)


def test_episodes_that_are_cut_bring_advice_that_a_click_follows(start):
    window = start(scenario("goals", "a" + "." * 40 + "1", "q", max_steps=45, episodes=30))
    window.press("T")
    assert "Episodes are being cut at 45 steps" in advised(window)
    window.click("Start over with those")
    assert window.simulation.state.recent_episodes().steps.mean() < 50
    assert window.simulation.value("max_steps") > 1000
    assert "being cut" not in advised(window)
    window.press("Ctrl+R")
    assert window.simulation.episodes == 30


def test_a_setting_that_has_no_effect_is_said_to_have_none(window):
    window.click("Settings")
    window.press("1")
    window.drag(window.region("the learning rate").center)
    assert "no effect" not in window.text
    window.click("yes")
    assert "Nothing in play uses as_printed: with q" in window.text
    window.press("3")
    assert "no effect" not in window.text


def test_it_opens_with_a_plain_sentence_that_has_the_values(start):
    window = start("coins")
    window.session.run.advance(20_000)
    while (found := explain(window.simulation, 0)).manner != "greedy":
        window.session.run.advance(1)
    best, second, *_ = sorted((each for each in found.deciding if each is not None), reverse=True)
    window.draw()
    said = f"because it expects the most reward from that: {figure(best)}, against {figure(second)}"
    assert f"A {found.did} {said}" in window.text
    assert "It counts only its own reward, and not B's." in window.text


@pytest.mark.parametrize(
    ("w", "words"),
    [
        (
            (9, 4),
            "A yields the nearer goal 1 and aims for goal 2, because the whole group has lately "
            "done better that way: about 4 steps, against 9 when A took goal 1.",
        ),
        ((9, 11), "A aims for goal 1, because the whole group has lately done better that way"),
        ((9, 0), "Its w is 0 for goal 2, and 9 for goal 1."),
    ],
)
def test_sociality_says_from_its_w_why_it_yields(start, w, words):
    window = start(load_scenario("goals").with_setting("omega", 1))
    window.simulation.memory(0).w[:2] = w
    window.session.player.step()
    window.draw()
    assert words in window.text
    assert "selfish" not in window.text.lower().partition("next:")[0]


def test_every_agent_has_a_lane_and_the_board_has_rulers(start):
    window = start(crowded("garbage", 128))
    assert all(window.region(f"Inspect {letter}") for letter in "ABCDEFGH")
    board = boards(window.canvas)[0]
    for words, across in ("0", 0.5 / 128), ("100", 100.5 / 128):
        above = (box for text, box in window.canvas.texts if text == words and box.bottom < board.y)
        x = next(above).center[0]
        assert x == pytest.approx(board.inset(1).at(across, 0)[0], abs=1)


def test_debug_has_few_controls_of_its_own(window):
    window.press("Right")
    commands = {each.command for each in window.canvas.regions}
    assert {"this-step", "right", "life", "habits", "overlay"} <= commands
    assert not commands & {"tables", "mutualism", "strategy", "weights", "touch", "control"}
    window.perform("life")
    window.settle()
    window.click("tables")
    assert "By visits" in window.text
