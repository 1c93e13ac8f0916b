"""The mouse and typed numbers edit the run, and the window copes when the map is such an edit."""

from itertools import cycle

import pygame
import pytest

from render.panels.pages.registry import PAGES
from sim.engine.grid import cell_at, position
from sim.history.breakpoints import Breakpoint
from sim.learners.contract.building import learner_settings
from sim.running.addresses import Address
from sim.running.edits import ChangeMap, Move, SetGauge
from sim.running.edits.momentary import thing_in
from sim.scenarios.reading import load_scenario
from sim.storage.saved_runs import save_run
from tests.helpers import command, scenario
from tests.render.driver import boards
from tests.render.test_layout import crowded

ROOM = "a..*\n.#..\n1..+"


def center_of(window, cell, down=0.5, across=0.5):
    layout, (row, column) = window.simulation.scenario.map, position(cell)
    board = boards(window.canvas)[0].inset(1)
    return board.at((column + across) / layout.width, (row + down) / layout.height)


def edits(window):
    return [each.edit for each in window.session.timeline.log]


def enter(window, words):
    window.type(words)
    window.press("Enter")


def test_a_drag_moves_an_agent_past_a_wall_as_one_edit(start):
    window = start(scenario("garbage", ROOM))
    window.drag(center_of(window, cell_at(0, 0)))
    assert edits(window) == []
    window.drag(*(center_of(window, cell_at(*each)) for each in [(0, 0), (0, 1), (1, 1), (1, 2)]))
    assert edits(window) == [Move((0,), (1, 2))]
    window.press("Ctrl+Z")
    assert position(window.simulation.agents[0].cell) == (0, 0)


def test_an_energy_bar_can_be_dragged_and_typed(start):
    window = start(scenario("garbage", ROOM))
    window.drag(*(center_of(window, cell_at(0, 0), 0.94, across) for across in (0.8, 0.6, 0.5)))
    assert edits(window) in ([SetGauge((0,), "energy", each)] for each in (49, 50, 51))  # a pixel
    window.perform("touch")
    window.draw()
    window.drag(window.region("Type A's energy").center)
    enter(window, "7")
    assert window.simulation.agents[0].energy == 7


def test_a_click_drops_and_removes_a_thing_only_while_touching(start):
    window = start(scenario("garbage", ROOM))
    seen = []
    for touch in False, True, False:
        if touch:
            window.perform("touch")
        window.drag(center_of(window, cell_at(1, 2)))
        seen.append(getattr(thing_in(window.simulation.world, (1, 2)), "name", None))
    assert seen == [None, "trash", None]
    window.drag(center_of(window, cell_at(2, 0)))
    assert "Edit the map instead" in window.text


def test_a_value_and_a_w_can_be_typed_over(start):
    window = start("goals")
    window.press("Right")
    action = window.simulation.agents[0].action
    window.perform("life")
    window.settle()
    window.click("Type over")
    enter(window, "12.5")
    assert 12.5 in window.simulation.memory(0).w.tolist()
    state = Address.of_choice(window.simulation, 0, window.simulation.turns[0].table)
    window.drag(window.region("Plot its value").center)
    window.click("Type over")
    enter(window, "x")
    assert "must be a number" in window.text
    window.press("Backspace")
    enter(window, "-3")
    rows = window.simulation.state.tables.rows
    assert rows["values"][state.find(window.simulation), action] == -3
    assert "came to be worth −3" in window.text
    window.press("Ctrl+Z")
    assert "came to be worth −3" not in window.text


@pytest.mark.parametrize("world", ["goals", "garbage"])
def test_every_setting_that_can_change_has_a_control(start, world):
    window, hints = start(world), set()
    window.perform("settings")
    window.draw()
    for group in "Learner", "World":
        window.click(group)
        window.post(pygame.MOUSEMOTION, pos=window.region("Click to type another").center)
        for _ in range(5):
            hints |= {each.hint.partition(":")[0] for each in window.canvas.regions}
            window.post(pygame.MOUSEWHEEL, y=-5)
    simulation = window.simulation
    every = (
        *learner_settings(simulation.learner(0).code),
        *simulation.scenario.world_settings.values(),
    )
    assert {each.name for each in every if not each.fixed} <= hints


def test_a_setting_is_slid_or_typed(start):
    window = start("goals")
    window.click("Settings")
    window.drag(window.region("omega is").center)
    enter(window, "0.125")
    window.drag(window.region("the learning rate").center)
    assert (window.simulation.value("omega"), window.simulation.value("alpha")) == (0.125, 0.5)


def test_a_film_crosses_an_edit_of_the_map(start, tmp_path, capsys):
    window = start(crowded("garbage", 16).with_setting("max_steps", 5))
    window.press("Shift+Right", "Right")
    window.session.edits.make(ChangeMap.to(window.simulation, ROOM))
    window.session.edits.make(Move((0,), (1, 0)))
    window.press("Shift+Right")
    save_run(window.session.timeline, tmp_path / "run.symbio")
    for name, options in ("film", ["--film"]), ("clip", ["--from-step", 0, "--overlay", "visits"]):
        output = ["-o", tmp_path / f"{name}.gif", "--size", "160x90", "--fps", 2]
        result = command(capsys, "record", tmp_path / "run.symbio", *output, *options)
        assert result.status == 0, result.err


def test_a_map_is_cleared_and_named_and_the_run_keeps_its_history(window):
    window.press("Shift+Right", "Shift+Right")
    first, digest = window.simulation.scenario.map, window.simulation.digest()
    window.press("E")
    window.click("Clear")
    assert set(str(window.app.editor.draft.map)) == set(".ab12\n")
    window.press("Ctrl+Z")
    window.app.editor.draft.resize(10, 9)
    window.click("Name")
    enter(window, "yard")
    window.press("Ctrl+S", "Enter")
    assert [path.name for path in window.folder.iterdir()] == ["yard-001.toml"]
    assert (window.simulation.scenario.name, window.session.timeline.start) == ("yard", 0)
    window.press("Ctrl+Z")
    assert window.simulation.digest() == digest
    window.press("E")
    assert window.app.editor.draft.map == first


@pytest.mark.slow
@pytest.mark.parametrize(
    ("world", "layout"), [("goals", "watch"), ("garbage", "compare"), ("garbage", "debug")]
)
def test_any_move_in_time_may_change_the_map_and_the_agents(start, world, layout):
    window = start(
        crowded(world, 16).with_assignments({"max_steps": 5, "episodes": 4}), layout=layout
    )
    session, view = window.session, window.session.view
    window.press("Shift+Right", "Right")
    session.edits.make(ChangeMap.to(window.simulation, load_scenario(world).map))
    window.press("Shift+Right", "Right")
    ways = [("Home", ["End"]), ("Ctrl+Z", ["Ctrl+Y"]), ("Home", ["Right"] * 7)]
    overlays = cycle(["values", "routes", "senses"])
    for page, (back, keys), overlay in zip(PAGES, cycle(ways), overlays):
        window.press(back)
        session.navigator.pick(7)
        view.page, view.overlay, view.camera.zoom = page, overlay, 3
        window.settle()
        window.press(*keys)
        assert (len(window.simulation.agents), view.agent, view.camera.zoom) == (2, 0, 1)

    session.timeline.seek(3)
    session.player.breakpoints = [
        Breakpoint.parse("h.cell-entered=15,15", window.simulation.scenario)
    ]
    session.player.train(6, as_time_lapse=True)
    window.wait(2.2)
    assert (len(window.simulation.agents), session.simulation.episodes >= 6) == (2, True)

    # One board keeps the eight agents, and the other has two.
    window.press("Home", "F", "M", "Shift+Right", "Shift+Right", "Shift+Right")
    session.navigator.pick(7)
    for view.overlay in "values", "routes", "senses":
        window.settle()
    assert [len(each.simulation.agents) for each in session.run.boards] == [2, 8]
    window.press("X", "B", "Esc", "G", "Esc", "D")
    assert view.agent == 0


def stranded_for_a_while(start, layout, steps):
    window = start(scenario("garbage", "1\n.\n.\n.\na", energy=7, max_steps=6), layout=layout)
    window.press("H", "Up", "Up", "Esc", *["Right"] * (steps - 2))
    return window


@pytest.mark.parametrize("steps", [4, 6], ids=["in the episode", "at its end"])
def test_a_click_on_a_finished_agent_opens_its_last_real_choice(start, steps):
    window = stranded_for_a_while(start, "watch", steps)
    window.session.player.speed = 0.001
    window.press("Space")
    window.session.timeline.seek(steps)
    window.drag(center_of(window, cell_at(2, 0)))
    assert (window.simulation.step, window.session.player.playing) == (2, False)
    assert "Back at step 2, A's last real choice: it became stranded." in window.text
    window.press("Right")
    assert "last real choice" not in window.text


def test_a_finished_agent_is_dragged_in_the_step_on_show(start):
    window = stranded_for_a_while(start, "debug", 4)
    window.drag(center_of(window, cell_at(2, 0)), center_of(window, cell_at(3, 0)))
    assert (window.simulation.step, edits(window)[-1]) == (4, Move((0,), (3, 0)))


def test_a_click_in_the_outcome_episode_stays_in_that_copy(start):
    window = start(
        scenario("goals", "a1#b......2\n" + "..#........\n" * 2, "q", episodes=300), layout="watch"
    )
    window.press("T", "G")
    window.wait(3)
    digest = window.simulation.digest()
    assert window.session.player.shown().world.episode_step > 1
    window.drag(center_of(window, cell_at(0, 1)))
    assert "Back at step 1, A's last real choice: it claimed a goal." in window.text
    assert window.session.player.shown().world.evaluating
    assert window.simulation.digest() == digest
