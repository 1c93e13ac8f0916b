from itertools import pairwise

import pygame
import pytest

from render.board.figures import place_figures
from render.board.geometry import Geometry
from render.commands.table import BY_KEY, COMMANDS
from render.drawing.box import Box
from render.state.player import FLAT_OUT
from render.state.trail import Trail
from render.state.view import Camera
from render.window.loop import SMALLEST, first_size
from render.worlds.built_in import look_of
from sim.engine.grid import position
from sim.history.playhead import Playhead
from sim.history.timeline import Timeline
from sim.plugins.built_in import LEARNERS, WORLDS
from sim.running.simulation import Simulation
from sim.scenarios.reading import load_scenario
from sim.strategies.weights import STRATEGIES
from tests.helpers import scenario
from tests.render.driver import boards, key_event


def test_t_trains_for_the_scenarios_episodes_and_goes_on_at_the_old_speed(window):
    assert "untrained: press T" in window.text
    window.press("Up", "T")
    assert window.simulation.digest() == Simulation(load_scenario("garbage")).train().digest()
    assert (window.session.player.speed, "untrained" in window.text) == (10, False)
    window.press("1")
    assert "untrained: press T" in window.text
    assert window.loop.window.title == "symbiolab - garbage - q"


def test_drawing_with_every_overlay_leaves_the_digest_alone(window):
    for _ in range(8):
        window.press("O", "A", "Right", "Space")
        window.wait(1)
        window.press("Space")
    headless = Simulation(load_scenario("garbage"))
    headless.advance(window.simulation.step)
    assert (window.simulation.step > 40, window.simulation.digest()) == (True, headless.digest())


def test_tab_chooses_whom_a_swap_applies_to(window):
    window.press("Tab", "Tab", "2", "S")
    assert window.app.title == "symbiolab - garbage - symbiotic, sociality"
    assert [window.simulation.weights(agent) for agent in (0, 1)] == [(1, 1), (1, 1)]
    window.press("Tab", "M")
    assert [window.simulation.weights(agent) for agent in (0, 1)] == [(1, 0), (0, 1)]


def test_s_goes_round_the_six_strategies_both_ways(window):
    seen = []
    for key in ["S"] * 6 + ["Shift+S"]:
        window.press(key)
        seen.append(window.simulation.stance(0))
    assert set(seen) == set(STRATEGIES.values())
    assert seen[-1] == seen[-3]


def test_dragging_the_pad_sets_any_weights_as_one_undo(window):
    window.click("Settings")
    pad = window.region("Drag to set").inset(10)
    window.drag(pad.at(0.2, 0.2), pad.at(0.75, 0.7))
    assert window.simulation.weights(1) == (-0.4, 0.5)
    assert "(0.5, -0.4)" in window.text
    window.press("Ctrl+Z")
    assert window.simulation.weights(1) == (1, 1)


def test_a_slider_acts_at_once(window):
    window.press("Shift+Right")
    window.click("Settings")
    slider = window.region("the learning rate")
    window.drag(slider.center, (0, 0))
    window.press("Right")
    assert [window.simulation.value("alpha", agent) for agent in (0, 1)] == [0, 0]


def test_it_plays_at_its_speed_and_glides_between_cells(start):
    window = start(scenario("goals", "a" + "." * 60 + "1", epsilon=1))
    window.session.player.play()
    geometry = Geometry(Box(0, 0, 620, 10), window.simulation.scenario.map, Camera(), 1)
    places = []
    for _ in range(120):
        window.app.update(1 / 60, 1)
        world, phase = window.simulation.world, window.session.player.phase
        places.append(
            place_figures(geometry, world, look_of(type(world)), phase, world.agents)[0].center[0]
        )
    assert window.simulation.step in (12, 13)
    assert 0 < max(abs(a - b) for a, b in pairwise(places)) < geometry.size / 5


def test_an_episodes_last_state_is_held_with_its_result(start):
    window = start(scenario("garbage", "a*1", max_steps=3))
    window.session.player.play()
    window.wait(1.5)
    assert (window.simulation.step, "of 1 delivered" in window.text) == (3, True)
    window.wait(0.6)
    assert window.simulation.episode == 2


def test_play_hurries_once_all_are_stranded(start):
    window = start(scenario("garbage", "a1", energy=2))
    window.session.player.play()
    window.wait(0.5)
    assert all(window.simulation.agents["stranded"])
    assert window.simulation.step > 30


def test_g_plays_the_outcome_on_a_copy_and_captions_it(start):
    window = start("goals", seed=1)
    window.press("T")
    before = window.simulation.digest()
    window.press("G")
    window.wait(3)
    assert "4 steps: A yielded the near goal" in window.text
    assert window.simulation.digest() == before


def test_left_steps_back_in_the_outcome_episode(window):
    window.press("F", "1")
    window.perform("outcome")
    seen = []
    for _ in range(50):
        window.perform("step")
        seen.append([each.digest() for each in window.session.player.outcomes])
    for earlier in seen[-2], seen[-3]:
        window.press("Left")
        assert [each.digest() for each in window.session.player.outcomes] == earlier
    assert ("outcome · step 48" in window.text, window.simulation.step) == (True, 0)


def test_each_world_keeps_its_run(window):
    window.press("Shift+Right", "W")
    assert window.app.title == "symbiolab - goals - sociality"
    window.press("W")
    assert window.app.title == "symbiolab - coins - q"
    window.press(*["W"] * (len(WORLDS) - 2))
    assert window.simulation.step == 100


def test_n_takes_the_next_seed_and_keeps_the_learner(window):
    window.press("1", "Right", "N")
    assert (window.simulation.seed, window.simulation.step, window.app.title[-1]) == (1, 0, "q")
    window.press("Right", "Shift+N")
    assert (window.simulation.step, "seed 1" in window.text) == (0, True)


@pytest.mark.parametrize("key", ["Space", "Esc", "Ctrl+Q"])
@pytest.mark.parametrize("busy", ["training", "seeking"])
def test_long_work_gives_way_at_the_next_frame(start, busy, key):
    window = start(load_scenario("garbage").with_setting("episodes", 10**9))
    if busy == "training":
        window.perform("train")
    else:
        window.session.player.jump("Seeking", window.session.run.seeking(10**12))
    window.loop.tick()
    assert window.app.needs_frames
    pygame.event.post(key_event(key))
    window.loop.tick()
    assert (window.session.player.moving, window.session.player.job) == (False, None)


def test_flat_out_is_the_top_speed(window):
    window.press(*["Up"] * 12)
    assert window.session.player.speed == FLAT_OUT
    window.press(*["Down"] * 20)
    assert "1 step/s" in window.text


@pytest.mark.slow
def test_full_tables_pause_and_their_limit_can_be_raised_on_the_spot(start):
    window = start(scenario("goals", "abcdefgh" + "." * 60 + "12345678", "q", memory_limit=1))
    window.press("T")
    assert "The tables have filled their 1 MB" in window.text
    assert not window.session.player.moving
    stuck = window.simulation.step
    window.click("Double the limit")
    window.press("T")
    assert "The tables have filled their 2 MB" in window.text
    assert window.simulation.step > stuck


@pytest.mark.parametrize("scale", [1, 1.5, 2])
def test_a_click_hits_the_right_cell_at_any_pixel_density(window, scale):
    canvas = window.draw(pygame.Surface((1280 * scale, 720 * scale)))
    board = boards(canvas)[0].inset(1)
    row, column = position(window.simulation.agents[1].cell)
    for inside, agent in (-0.1, 0), (0.1, 1):
        point = board.at((column + inside) / 9, (row + 0.9) / 9)
        window.loop.controls.handle(
            pygame.Event(pygame.MOUSEBUTTONDOWN, pos=point, button=1), scale
        )
        assert window.session.view.agent == agent


def test_the_first_window_fits_a_small_laptop():
    width, height = first_size((1366, 768))
    assert SMALLEST[0] <= width <= 1366
    assert SMALLEST[1] <= height <= 768 - 80
    assert first_size((1920, 1080)) == (1280, 720)


def test_every_key_has_a_control_to_click(window):
    window.press("?")
    window.click("Every key")
    clickable = {region.command for region in window.canvas.regions}
    absent = {f"learner-{number}" for number in range(len(LEARNERS) + 1, 10)}
    assert clickable - {""} == {each.name for each in BY_KEY.values()} - absent
    window.click("Swap to Sociality")
    assert (window.app.dialog, window.simulation.learner(0).name) == (None, "sociality")


def test_no_key_has_two_meanings():
    assert len(BY_KEY) == sum(len(command.keys) for command in COMMANDS.values())


def test_a_trail_far_from_any_snapshot_is_replayed_over_several_frames():
    played = Simulation(load_scenario("garbage"))
    timeline, trail, frames = Timeline(played.copy()), Trail(), 0
    played.advance(20_050)
    timeline.move_to(Playhead(played, 0))
    while not trail.recent(played):
        trail.catch_up(timeline, budget=0)
        frames += 1
    assert frames > 1
    assert [each.step for each in trail.recent(played)] == list(range(20_011, 20_051))
