"""Debug and the editor, with a crowd."""

import pygame
import pytest

from render.board.geometry import Geometry
from render.editor.drawings import read_drawing, save_drawing
from render.window.glossary.hover import describe
from render.window.glossary.terms import TERMS
from sim.engine.grid import position
from sim.running.transfer import with_population
from sim.scenarios.reading import load_scenario
from sim.support.errors import UserError
from tests.render.driver import boards
from tests.render.test_layout import check_legible, crowd_in, crowded


def pick(window, typed):
    window.click("Number")
    window.type(typed)
    window.press("Enter")


@pytest.mark.slow
@pytest.mark.parametrize("world", ["garbage", "goals", "coins", "commons"])
def test_every_page_and_dialog_is_legible_and_lists_no_other_agent(start, world):
    window = start(crowd_in(world).with_assignments({"max_steps": 8, "episodes": 3}))
    window.press("T", "Right", "Right")
    pick(window, "17")
    small = pygame.Surface((1024, 600))
    for command in "right", "life", "tables", "habits", "overlay", "overlay", "settings":
        window.perform(command)
        window.settle()
        check_legible(window.draw(small))
        assert "#17" in window.text
        assert "#16" not in window.text
    for command in "weights", "breakpoints":
        window.perform(command)
        window.settle()
        assert "#16" not in window.text
        window.press("Esc")


def test_an_agent_is_picked_by_a_click_by_its_number_or_as_the_next(start):
    window = start(with_population(crowded("coins", 60), 64))
    view, world = window.session.view, window.simulation.world
    pick(window, "63")
    window.click("→")
    assert view.agent == 0
    window.click("←")
    assert view.agent == 63
    geometry = Geometry(boards(window.canvas)[0], world.layout, view.camera, window.canvas.scale)
    taken = set(map(position, world.agents["cell"].tolist()))
    row, column = position(world.agents[17].cell)
    window.drag(geometry.center(row, column + (0 if (row, column + 1) in taken else 0.6)))
    assert view.agent == 17
    window.click("Follow")
    assert view.camera.follows
    assert view.camera.zoom > 2


def test_the_weights_dialog_and_the_glossary_speak_of_the_others(start):
    window = start(crowd_in("coins"))
    pick(window, "b")
    window.perform("weights")
    window.settle()
    window.drag(window.region("How much B counts the others' reward").at(0.99, 0.5))
    assert [window.simulation.weights(agent) for agent in (0, 1)] == [(1, 0), (1, 1)]
    facts = {term.name: describe(term, window.session) for term in TERMS}
    assert facts["weight"].endswith("B counts its own × 1 and the others' × 1.")
    assert facts["group"].endswith("Now: 19 selfish and 1 mutualist.")
    assert facts["selfish"].endswith("19 of the 20 agents.")


def test_a_wall_leaves_the_crowd_where_it_is(start):
    window = start(with_population(load_scenario("garbage"), 10))
    window.press("Right")
    touch, world = window.session.touch, window.simulation.world
    with pytest.raises(UserError, match="nothing starts"):
        touch.set_wall(world.layout.starts[9], True, False)
    cells = world.agents["cell"].tolist()
    used = {*world.layout.starts, *world.layout.goals, *map(position, cells)}
    touch.set_wall(next(each for each in world.layout.find(".") if each not in used), True, False)
    assert window.simulation.agents["cell"].tolist() == cells


def test_the_editor_keeps_changes_and_saves_a_population(start, tmp_path):
    window = start(crowd_in("coins"))
    window.press("E")
    editor = window.app.editor
    editor.draft.paint([(5, 5)], "#")
    window.press("Enter")
    assert (len(window.simulation.agents), window.simulation.scenario.map.rows[5][5]) == (20, "#")
    window.press("E")
    window.click("20")
    window.type("256")
    editor.draft.resize(12, 16)
    window.press("Enter")
    assert "A population of 256 needs" in window.text
    editor.draft.set_agents(40)
    save_drawing(editor.drawing, tmp_path / "draft.toml")
    assert read_drawing(tmp_path / "draft.toml") == editor.drawing
    window.press("Ctrl+S", "Enter")
    (saved,) = window.folder.glob("*.toml")
    assert len(load_scenario(str(saved)).agents) == len(window.simulation.agents) == 40
    window.press("E")
    editor.draft.set_agents(2)
    window.press("Enter")
    assert len(window.simulation.agents) == 2
