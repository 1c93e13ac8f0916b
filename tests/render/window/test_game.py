"""Taking control is a game against the learner, in the same episode."""

from collections import defaultdict
from types import SimpleNamespace

import pygame
import pytest

from render.panels.common.game import describe_winner
from render.state.view import COMPARE, WATCH
from sim.engine.grid import position
from sim.running.outcomes import latest_result
from sim.running.simulation import FOREVER
from sim.scenarios.reading import scenario_or_world
from tests.helpers import scenario
from tests.render.test_layout import STAG_HUNT, check_legible, crowded
from tests.render.test_one_way import check_drawing_only_reads
from tests.render.window.test_any_world import specimen


def left_alone(window):
    """Return a copy that has played to the end of the episode, and the moves of its first agent."""
    twin, moves = window.simulation.copy(), []
    last = twin.episodes + 1
    while twin.episodes < last:
        twin.advance(1)
        moves.append(int(twin.agents[0].action))
    return twin, moves


@pytest.mark.parametrize("world", ["garbage", "goals", "coins", "commons", STAG_HUNT])
def test_the_learners_own_moves_get_exactly_its_result(start, world):
    window = start(scenario_or_world(world).with_setting("max_steps", 30), layout=WATCH)
    window.session.run.advance(FOREVER, 20)
    window.session.run.advance(1)
    window.press("H")
    assert (window.simulation.episodes, window.simulation.world.over) == (21, True)
    assert "step 0" in window.text
    twin, moves = left_alone(window)
    for action in moves:
        window.session.steering.move(action)
    window.wait(2)
    game = window.session.steering.game
    assert game.yours == game.learners == (twin.agents[0].score, latest_result(twin, 1))
    assert "A draw" in window.text


def test_a_shorter_way_wins_and_a_longer_one_loses(start):
    window = start(scenario("goals", "a..1", "q", epsilon=1), seed=1, layout=WATCH)
    steps = len(left_alone(window)[1])
    assert steps > 3
    window.press("H", "Right", "Right", "Right", "Enter", "Left")
    assert (window.simulation.step, "You beat the learner" in window.text) == (3, True)
    assert window.session.steering.game.learners.group == steps
    window.wait(1)
    steps = len(left_alone(window)[1])
    window.press("Enter")
    assert (window.simulation.step, "so far" in window.text) == (3, True)
    for _ in range(steps):
        window.session.steering.takes("Enter")
    window.press("Right", "Right", "Right")
    assert "The learner wins" in window.text
    window.press("Ctrl+Z")
    assert (window.simulation.step, len(window.session.timeline.log)) == (3, 3)


@pytest.mark.parametrize(
    ("leads", "words"),
    [
        ((1, 0), "You beat the learner"),
        ((0, -1), "The learner wins"),
        ((1, -1), "Better for you, worse for the group"),
        ((-1, 1), "Better for the group, worse for you"),
    ],
)
def test_a_winner_is_named_only_if_the_two_measures_agree(leads, words):
    assert describe_winner(SimpleNamespace(leads=leads, rival_shares=False)) == words


def test_a_learner_that_counts_the_others_is_not_beaten_by_ones_own_reward_alone():
    game = SimpleNamespace(leads=(1, 0), rival_shares=True)
    assert describe_winner(game) == "More for you, the same for the group"


def test_a_stranded_agents_episode_ends_by_itself(start):
    window = start(scenario("garbage", "a..1", energy=2, max_steps=500), layout=WATCH)
    window.press("H", "Left")
    assert window.simulation.agents[0].stranded
    assert window.app.needs_frames
    window.wait(5)
    assert (window.simulation.step, len(window.session.timeline.log)) == (500, 1)
    assert ("Another go" in window.text, window.session.steering.busy) == (True, False)


def test_skipping_to_the_end_waits_and_is_one_undo(start):
    window = start(scenario_or_world("coins").with_setting("max_steps", 20), layout=COMPARE)
    window.press("H", "Up")
    cell = window.simulation.agents[0].cell
    window.click("Skip to the end")
    window.wait(2)
    assert (window.simulation.step, window.simulation.agents[0].cell) == (20, cell)
    window.press("Ctrl+Z")
    assert (window.simulation.step, window.session.timeline.log) == (0, ())


def test_debug_takes_over_at_the_present_step(start):
    window = start("coins")
    window.press("Right", "Right")
    twin, _ = left_alone(window)
    window.press("H", "Up")
    assert (window.simulation.step, "from step 2" in window.text) == (3, True)
    assert window.session.steering.game.learners.reward == twin.agents[0].score
    assert "you" in dict(window.canvas.texts)


def test_after_a_rewind_the_learner_does_not_make_the_persons_old_move(start):
    window = start(scenario("goals", "a1.", "q", epsilon=0))
    window.session.run.advance(FOREVER, 50)
    begun, steps = window.simulation.step, len(left_alone(window)[1])
    window.press("H", "Enter", "Enter")
    window.session.navigator.seek(begun)
    window.settle()
    assert window.session.steering.game.learners.group == steps == 1


def test_any_other_change_starts_the_comparison_again(start):
    window = start(layout=WATCH)
    window.press("H", "Up", "Up")
    assert window.session.steering.game.first_step == 0
    window.press("1")
    assert window.session.steering.game.first_step == 2
    window.drag(window.region("Play as B").center)
    game = window.session.steering.game
    assert (game.agent, game.first_step, window.simulation.step) == (1, 0, 100)


def test_letting_go_plays_on_if_it_was_playing(start):
    window = start(layout=WATCH)
    window.press("H", "Esc")
    assert not window.session.player.playing
    window.press("Space", "H")
    window.click("Let go")
    assert (window.session.player.playing, "You are A" in window.text) == (True, False)


def test_a_held_key_walks_on_but_does_not_spin_or_pass_the_end(start, monkeypatch):
    monkeypatch.setattr(pygame.key, "get_pressed", lambda: defaultdict(lambda: True))
    for name in "_REPEAT_AFTER", "_STEER_EVERY":
        monkeypatch.setattr(f"render.window.input.controls.{name}", 0)
    window = start(scenario("garbage", "a......1", max_steps=5))
    window.press("H")
    for key, step in ("Right", 1), ("Up", 5):
        window.press(key)
        for _ in range(8):
            window.loop.tick()
        assert window.simulation.step == step
    assert position(window.simulation.agents[0].cell) == (0, 4)


@pytest.mark.parametrize("world", ["garbage", "goals", "Bazaar"])
def test_the_game_is_legible_and_drawing_it_only_reads(start, world):
    made = scenario_or_world(specimen(world)) if world == "Bazaar" else crowded(world, 16)
    window = start(made.with_setting("max_steps", 4), (1024, 600), layout=WATCH)
    window.session.view.text_scale = 1.3
    window.press("H")
    for _ in range(2):
        check_legible(window.canvas)
        check_drawing_only_reads(window)
        window.session.steering.skip_to_the_end()
        window.wait(1)
    assert "Another go" in window.text
