"""The window is true of learners with no tables, and Watch can be touched as it plays."""

import pytest

from render.panels.pages.registry import PAGES
from render.state.view import OVERLAYS, WATCH
from sim.engine.grid import WALL, cell_at
from sim.plugins.loading import load_plugin
from sim.running.edits import ChangeWalls, Put, SetNewMaps
from sim.scenarios.reading import load_scenario
from sim.storage.saved_runs import save_run
from symbiolab import Run
from tests.helpers import DATA, scenario
from tests.render.test_layout import check_legible
from tests.render.window.monkey import check_replay
from tests.render.window.test_touch import center_of, edits

HALL = "a....*\n......\n......\n1....+"


def tableless(name):
    loaded = [load_plugin("learner", f"{DATA / 'learners' / 'tableless.py'}:{name}")]
    return load_scenario("garbage", loaded).with_setting("max_steps", 4).with_learners(name)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("WallShy", ["What swayed it", "It believes", "would do if it stood here"]),
        ("Rater", ["its policy rates that highest", "need not be a reward", "Rater gives its"]),
        ("Driver", ["gives its actions no values", "has no beliefs", "Driver gives its"]),
        ("Wanderer", ["gives its actions no values", "has no beliefs", "Wanderer gives its"]),
    ],
)
def test_every_page_and_overlay_is_true_without_tables(start, name, said):
    window = start(tableless(name), size=(1024, 600))
    window.press("Right", "Right", "Right")
    shown = {"step": window.text}
    for page in PAGES:
        window.perform(page)
        window.press("Ctrl+0")
        shown[page] = window.text
        check_legible(window.canvas)
    for overlay in OVERLAYS[1:]:
        window.press("O")
        shown[overlay] = window.text
    for page, words in zip(("step", "right", "values"), said, strict=True):
        assert words in shown[page]
    assert all("does not apply to" in shown[page] for page in ("life", "tables"))
    assert not any("nan" in text.split() for text in shown.values())


def touching(start, set_up):
    window = start(set_up, layout=WATCH)
    window.press("Right", "Right")
    window.click("Touch")
    return window


def take_walls(window):
    window.drag(window.region("puts down walls").center)


def test_a_thing_is_dropped_in_watch_as_it_plays(start):
    window = touching(start, scenario("garbage", HALL))
    window.session.player.speed = 1e-9
    window.press("Space")
    window.drag(center_of(window, cell_at(2, 4)))
    assert edits(window) == [Put((0,), "trash", (2, 4))]
    assert (window.session.view.layout, window.session.player.playing) == (WATCH, True)
    window.click("Draw a map")
    assert window.app.editor


def test_a_stroke_of_walls_keeps_the_episode_and_is_one_undo(start, tmp_path):
    window = touching(start, scenario("garbage", HALL))
    before = window.simulation.copy()
    take_walls(window)
    window.drag(*(center_of(window, cell_at(row, 4)) for row in (1, 2)))
    world = window.simulation.world
    assert [type(each) for each in edits(window)] == [ChangeWalls] * 2
    assert world.contents[1:3, 4].tolist() == [WALL, WALL]
    assert world.episode_step == 2
    assert world.status(world.agents[0]) == before.world.status(before.agents[0])
    window.press("Shift+Right", "Right")
    assert window.simulation.world.contents[1, 4] == WALL
    check_replay(window.session.timeline)
    save_run(window.session.timeline, tmp_path / "walls.symbio")
    assert Run.open(tmp_path / "walls.symbio").digest() == window.simulation.digest()
    window.press("Ctrl+Z")
    assert edits(window) == []


def test_a_wall_that_would_spoil_the_map_is_refused(start):
    window = touching(start, scenario("garbage", "a*...1"))
    take_walls(window)
    window.drag(center_of(window, cell_at(0, 4)))
    assert edits(window) == []
    assert "A cannot reach any collecting place" in window.text


@pytest.mark.slow
def test_the_editor_opens_the_episodes_map_and_plays_the_drawing(start):
    window = start(load_scenario("garbage").with_setting("new_maps", True))
    window.press("Shift+Right", "Right")
    shown = window.simulation.world.layout
    window.press("E")
    assert window.app.editor.draft.map == shown != window.simulation.scenario.map
    window.app.editor.draft.paint(shown.find("#")[:1], ".")
    drawn = window.app.editor.draft.map
    window.press("Enter")
    assert [(type(each), each.on) for each in edits(window)] == [(SetNewMaps, False)]
    assert window.simulation.world.layout == drawn


def test_a_setting_that_a_network_ignores_is_not_offered(start):
    window = start("garbage")
    window.click("Settings")
    assert "learning rate" in window.text
    window.press("5")
    assert ("learning rate" in window.text, "network rate" in window.text) == (False, True)


def test_a_policy_is_not_said_to_weigh_rewards(start):
    window = start(tableless("Driver"), layout=WATCH)
    assert "A's policy heeds no weights" in window.text
    assert "ignores" not in window.text
