"""The window knows a world only by its declarations."""

import re

import pygame
import pytest

from render.board.board import draw_board
from render.board.geometry import Geometry
from render.board.overlays import heat_map
from render.drawing.box import Box
from render.drawing.canvas import Canvas
from render.drawing.theme import DEFAULT_THEME
from render.state.trail import Motion
from render.state.view import Camera, Focus
from render.video.captions import fill_in
from sim.engine.grid import position
from sim.plugins.loading import load_plugin
from sim.scenarios.reading import load_scenario, scenario_or_world
from tests.helpers import command, scenario, simulation
from tests.render import specimens
from tests.render.driver import boards
from tests.render.test_layout import STAG_HUNT, check_legible, crowded


def specimen(name):
    return f"{specimens.__file__}:{name}"


@pytest.mark.slow
def test_w_and_the_gallery_take_in_a_users_world(start):
    window, seen = start(STAG_HUNT), []
    window.press("Right")
    for _ in range(5):
        window.press("W")
        seen.append(window.simulation.scenario.world_name)
    assert seen == ["garbage", "goals", "coins", "commons", "StagHunt"]
    assert window.simulation.step == 1
    window.press("Shift+W")
    assert {"coins", "StagHunt"} <= {words for words, _ in window.canvas.texts}
    window.canvas.texts = [each for each in window.canvas.texts if len(each[0]) > 1]
    check_legible(window.canvas)


def test_the_stag_hunt_can_be_swapped_inspected_rewound_and_edited(start):
    window = start(STAG_HUNT)
    assert {"stag", "hare", "Reward per episode"} <= {words for words, _ in window.canvas.texts}
    window.press("Right", "Right")
    before = window.simulation.digest()
    window.press("Right", "2", "Right")
    assert "for the stag" in window.text
    assert "stag down" in window.text
    window.press("Left", "Left")
    assert window.simulation.digest() == before
    window.press("E")
    window.drag(window.region("Stag").center)
    window.drag(boards(window.canvas)[0].at(0.3, 0.1))
    window.press("Enter")
    assert window.simulation.scenario.map.rows[0] == "as..*"


def test_a_drawing_of_a_users_world_is_recovered(start):
    window = start(STAG_HUNT)
    window.press("E")
    window.drag(window.region("Erase").center)
    window.drag(boards(window.canvas)[0].at(0.1, 0.1))
    window.close()
    again = start(STAG_HUNT)
    again.press("Ctrl+R")
    assert again.app.editor.draft.map.rows[:3] == ("....*", ".....", "..s..")


def test_a_coin_has_its_owners_colour_and_stays_until_its_taker_arrives(start):
    window = start(scenario("coins", "a..\n...\n..b"), seed=1)

    def coloured(row, column, owner, phase):
        run, surface = window.simulation, pygame.Surface((300, 300))
        geometry = Geometry(Box(0, 0, 300, 300), run.scenario.map, Camera(), 1)
        motion = Motion(phase, window.session.player.trails[0].recent(run)[-1:])
        draw_board(Canvas(surface, DEFAULT_THEME, 1), geometry, run, Focus(outlined=True), motion)
        middle = surface.subsurface(100 * column + 30, 100 * row + 30, 40, 40)
        return pygame.mask.from_threshold(middle, DEFAULT_THEME.agents[owner], (2, 2, 2)).count()

    window.press("Right")
    while (coin := window.simulation.world.lying("coin")) == (
        window.press("Right") or window.simulation.world.lying("coin")
    ):
        pass
    (taken,), (new,) = coin, window.simulation.world.lying("coin")
    assert coloured(*taken, phase=0) > 300
    assert coloured(*new, phase=1) > 300
    assert coloured(*new[:2], 1 - new[2], phase=1) == 0


@pytest.mark.slow
@pytest.mark.parametrize("size", [(1024, 600), (1280, 720)])
def test_a_world_at_the_limits_of_the_contract_is_legible(start, size):
    window = start(scenario_or_world(specimen("Bazaar")).with_setting("episodes", 20), size)
    for key in (
        "Right",
        "T",
        "Right",
        "O",
        "O",
        "O",
        "O",
        "A",
        "A",
        "A",
        "H",
        "H",
        "B",
        "B",
        "F",
        "E",
    ):
        window.press(key)
        window.canvas.texts = [each for each in window.canvas.texts if len(each[0]) > 1]
        check_legible(window.canvas)


def test_every_action_can_be_seen_and_steered_where_there_are_many(start):
    window, names = start(specimen("Bazaar")), set()
    window.press("H")
    window.click("bid 17")
    assert window.simulation.world.action_names[window.simulation.agents[0].action] == "bid 17"
    window.press("Esc")
    for page in range(1, 9):
        names |= {words for words, _ in window.canvas.texts}
        window.click(f"{page} of 8")
    assert names >= set(window.simulation.world.action_names)


def test_the_curve_reaches_below_zero(start):
    window = start(scenario_or_world(specimen("Bazaar")).with_setting("episodes", 5))
    window.press("T")
    window.session.layers.clear()
    window.draw()
    lowest = window.simulation.state.learning_curve().debt.sum(axis=1).min()
    ticks = [words for words, _ in window.canvas.texts if words[:1] + words[-1:] == "−k"]
    assert max(float(each[1:-1]) for each in ticks) * -1000 <= lowest < 0
    assert "Debt run up per episode" in window.text


def test_a_pairing_that_is_refused_shows_its_reason(start):
    window = start(specimen("Bazaar"))
    window.press("2")
    assert "the Bazaar world declares none" in window.text
    assert window.session.timeline.log == ()


def test_wording_that_fails_is_shown_in_its_place(start):
    window = start(specimen("Mumbling"))
    window.press("Right", "Right")
    window.wait(1)
    assert "KeyError: 'no senses'" in window.text
    assert "KeyError: 'no result'" in window.text
    point = boards(window.canvas)[0].at(
        (position(window.simulation.agents[0].cell)[1] + 0.5) / 5, 0.5
    )
    window.post(pygame.MOUSEMOTION, pos=point)
    assert "no status" in window.canvas.region_at(point).hint


def test_a_map_that_a_users_world_fails_on_is_not_playable(start):
    window = start(specimen("Mumbling"))
    window.press("E")
    window.click("+1")
    assert "Not playable yet" in window.text
    assert "no third agent" in window.text


def test_an_adapting_strategy_shows_by_name_and_s_reaches_it(start):
    window = start(load_scenario("coins", [load_plugin("strategy", specimen("Souring"))]))
    window.press("Shift+S", "Right", "Right")
    assert window.simulation.weights(0)[1] == pytest.approx(0.81)
    assert "Q-learning · Souring" in window.text
    check_legible(window.canvas)
    window.press("S")
    assert "Q-learning · selfish" in window.text


def test_a_caption_takes_any_tally_and_the_reward(start):
    window = start(load_scenario("coins").with_setting("episodes", 30))
    window.press("T")
    recent = window.simulation.state.recent_episodes()
    coins, reward = recent.coins.sum() / 30, f"{recent.score.sum() / 30:.1f}".replace("-", "−")
    share = recent.own_coins.sum() / recent.coins.sum()
    assert (
        fill_in("{coins} {left.own_coins} {reward} {delivered}", window.session)
        == f"{coins:.1f} {share:.0%} {reward} {{delivered}}"
    )


def test_a_storyboard_takes_code_from_the_options_and_never_loads_it(tmp_path, capsys):
    board, output = tmp_path / "hunt.toml", ("-o", tmp_path / "hunt.mp4", "--size", "320x180")
    scene = '[[scene]]\nplay = 3\nlearner = "Counting"\nstrategy = "Souring"\ncaption = "{hares}"'
    board.write_text(f"scenario = '{STAG_HUNT}'\n{scene}")
    assert "a file never loads" in command(capsys, "record", board, *output).err
    board.write_text(f'scenario = "StagHunt"\n{scene}')
    code = "--world", STAG_HUNT, "--strategy", specimen("Souring"), "--learner"
    assert "takes no --learner" in command(capsys, "record", board, *output, *code, "q").err
    result = command(capsys, "record", board, *output, *code, specimen("Counting"))
    assert (result.status, output[1].exists()) == (0, True), result.err


def test_the_largest_map_is_shown_whole_and_can_be_zoomed_and_painted(start):
    window = start(crowded("garbage", 512), (1024, 600))
    for share in 0.01, 0.99:
        point = boards(window.canvas)[0].at(share, share)
        window.post(pygame.MOUSEMOTION, pos=[each * window.canvas.scale for each in point])
        cell = re.findall(r"\d+", window.canvas.region_at(point).hint)[:2]
        assert list(map(int, cell)) == pytest.approx([share * 512] * 2, abs=4)
    window.post(pygame.MOUSEMOTION, pos=window.surface.get_rect().move(-400, 0).center)
    window.press("Right", "O")
    assert "sampled" in window.text
    window.post(pygame.MOUSEWHEEL, y=14)
    assert "sampled" not in window.text
    window.press("E")
    window.drag(boards(window.canvas)[0].center)
    assert "".join(window.app.editor.draft.map.rows[250:262]).count("#") == 1


def test_a_zoomed_large_map_has_the_values_that_the_whole_has():
    run = simulation("goals", "\n".join(["." * 140] * 4 + ["." * 130 + "a........1"]), "q")
    run.train(20)
    geometry = Geometry(Box(0, 0, 400, 400), run.scenario.map, Camera(8, (1, 0.5)), 1)
    whole, part = (heat_map(run, Focus(), each, 500) for each in (None, geometry))
    assert part.heat.max() > 0
    assert part.heat.shape[1] < 30
    assert (part.on_show(geometry, part.heat) == whole.heat[geometry.visible]).all()
