"""Watch shows a crowd by its groups, and a person can paint it and follow one of its agents."""

import numpy as np
import pygame
import pytest

from render.board.geometry import Geometry
from render.charts.runs import NO_CURVE_YET
from render.commands.crowd import BRUSH_RADIUS
from render.drawing.theme import THEMES
from render.panels.common.inset import cells_in_view
from render.panels.watch.groups import group_standings
from render.state.view import DEBUG, Camera
from render.worlds.colors import agent_colors, group_color
from sim.engine.grid import position
from sim.scenarios.reading import load_scenario
from sim.strategies.weights import MUTUALISM, SELFISH
from tests.render.driver import boards
from tests.render.test_layout import STAG_HUNT, check_legible, crowd_in


def watch(start, scenario="city"):
    window = start(scenario, layout="watch")
    window.session.seeds.asked = False
    window.session.player.halt()
    window.draw()
    return window


def center_of(window, agent):
    layout, camera = window.simulation.world.layout, window.session.view.camera
    geometry = Geometry(boards(window.canvas)[0], layout, camera, window.canvas.scale)
    return geometry.center(*position(window.simulation.agents[agent].cell))


def strategies(window):
    return [window.simulation.strategy_name(each) for each in range(len(window.simulation.agents))]


def next_episodes(window, count):
    window.session.navigator.seek_episode(window.simulation.episodes + count)
    window.settle()
    return window.simulation.state.recent_episodes(count).delivered.sum(axis=1).mean()


def test_the_crowds_curve_ends_in_its_latest_result(start):
    window = watch(start)
    assert NO_CURVE_YET in window.text
    next_episodes(window, 7)
    rows = window.simulation.state.recent_episodes().delivered.sum(axis=1)
    assert round(rows.mean()) != rows[-1]
    window.draw()
    assert f"this run {rows.mean():.0f}" in window.text


def test_m_turns_everyone_and_changes_what_the_city_delivers(start):
    window = watch(start)
    assert set(strategies(window)) == {SELFISH}
    selfish = next_episodes(window, 3)
    window.press("M")
    assert set(strategies(window)) == {MUTUALISM}
    assert "64 mutualist" in window.text
    assert next_episodes(window, 3) > 1.5 * selfish


def test_the_brush_paints_the_agents_under_it_and_one_undo_takes_a_stroke_back(start):
    window = watch(start)
    window.click("Paint")
    ends = center_of(window, 20), center_of(window, 41)
    places = np.array([center_of(window, agent) for agent in range(64)])
    under = np.any([np.hypot(*(places - end).T) <= BRUSH_RADIUS for end in ends], axis=0)
    window.drag(*ends)
    assert [name == MUTUALISM for name in strategies(window)] == under.tolist()
    assert f"{under.sum()} mutualist" in window.text
    theme = window.canvas.theme
    assert agent_colors(theme, window.simulation)[20] == group_color(theme, MUTUALISM)
    window.press("Ctrl+Z")
    assert set(strategies(window)) == {SELFISH}


def test_imitation_keeps_the_weights_and_goes_on_after_m(start):
    window = watch(start)
    window.session.swaps.choose_strategy("imitation")
    assert {str(window.simulation.stance(agent)) for agent in range(64)} == {SELFISH}
    window.press("M")
    assert {str(window.simulation.stance(agent)) for agent in range(64)} == {MUTUALISM}
    assert set(strategies(window)) == {"imitation"}


@pytest.mark.slow
def test_a_long_imitation_is_not_taken_for_the_seeds_first_episodes(start):
    window = watch(start, load_scenario("city").with_strategies("imitation=32,selfish+imitation"))
    window.session.seeds.asked = True
    next_episodes(window, 25)
    window.wait_for_seeds()
    assert "in their first 5 episodes" in window.text
    assert group_standings(window.session.timeline).period == "last 20 episodes"


def test_the_groups_panel_gives_the_mean_reward_of_one_member(start):
    window = watch(start, crowd_in("coins", 24).with_strategies("selfish=16,mutualism"))
    window.session.navigator.seek_episode(5)
    window.settle()
    scores = window.simulation.state.recent_episodes().score
    selfish, mutualist = group_standings(window.session.timeline).groups
    assert (selfish.size, mutualist.size) == (16, 8)
    assert selfish.reward == pytest.approx(scores[:, :16].mean())
    assert mutualist.reward == pytest.approx(scores[:, 16:].mean())
    assert scores.any()


def test_a_click_follows_an_agent_and_a_second_asks_why(start):
    window = watch(start)
    view = window.session.view
    window.drag(center_of(window, 17))
    assert (view.agent, view.camera.follows) == (17, True)
    assert view.camera.zoom > 1
    window.session.navigator.seek(30)
    window.wait(2)
    row, column = position(window.simulation.agents[17].cell)
    assert view.camera.center == pytest.approx(((column + 0.5) / 50, (row + 0.5) / 50))
    assert "#17 sees" in window.text
    window.press("Esc")
    assert view.camera == Camera()
    window.drag(center_of(window, 17))
    window.click("Why?")
    assert (view.layout, view.agent) == (DEBUG, 17)


def test_the_inset_shows_the_cells_that_the_network_is_given(start):
    window, headings = watch(start), set()
    window.session.navigator.seek(25)
    window.settle()
    simulation = window.simulation
    for agent, seen in simulation.prepare().binding.observations.items():
        walls = [cell.code == 1 for cell in cells_in_view(simulation, agent, 2)]
        others = [cell.has_other for cell in cells_in_view(simulation, agent, 2)]
        assert walls == [sight == seen.sight("wall") for sight in seen.view(2)]
        assert others == [sight == seen.sight("other agent") for sight in seen.view(2)]
        headings.add(int(simulation.agents[agent].heading))
    assert len(headings) == 4


@pytest.mark.slow
@pytest.mark.parametrize("world", ["goals", "garbage", "coins", "commons", STAG_HUNT])
def test_a_crowd_is_legible_in_watch_and_compare(start, world):
    mix = "selfish=8,mutualism=6,reciprocity=4,1:0.5"
    window = watch(start, crowd_in(world).with_strategies(mix))
    for command in (
        "step",
        "train",
        "paint",
        "follow",
        "escape",
        "compare",
        "fork",
        "watch",
        "control",
    ):
        window.perform(command)
        window.settle()
        window.session.notices.clear()
        for size, theme in zip([(1024, 600), (2560, 1080)], THEMES.values(), strict=True):
            window.session.view.theme, window.session.layers = theme, {}
            # Two boards bring more buttons, beside which the task may become a hint.
            check_legible(window.draw(pygame.Surface(size)), may_be_cut=command == "fork")
