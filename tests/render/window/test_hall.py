"""What a lecture hall needs: large text, the command list, and a window that opens as it was."""

import json
import re

import pygame
import pytest

from render.commands.table import COMMANDS
from render.drawing import text
from render.state.view import COMPARE, DEBUG, TEXT_SCALES, WATCH, WINDOW_LAYOUTS
from render.window.loop import Loop
from sim.running.outcomes import latest_result
from sim.running.simulation import Simulation
from sim.scenarios.reading import scenario_or_world
from tests.helpers import command, scenario
from tests.render.driver import key_event
from tests.render.test_layout import WORLDS, check_legible, crowded


def tour(window):
    """Yield each state of Watch and Compare that has words of its own."""
    window.session.player.play()
    for name in (
        "train",
        "learner-2",
        "mutualism",
        COMPARE,
        "compare-strategies",
        "compare-learners",
    ):
        window.perform(name)
        window.wait_for_seeds()
        window.wait(0.5)
        window.session.notices.clear()
        yield window.draw()


@pytest.mark.slow
@pytest.mark.parametrize(("crowd", "size"), [(False, (1920, 1080)), (True, (1024, 600))])
@pytest.mark.parametrize("world", WORLDS)
def test_no_text_of_watch_or_compare_is_clipped_or_overlaps(start, world, crowd, size):
    made = crowded(world, 16) if crowd else scenario_or_world(world)
    for canvas in tour(start(made.with_setting("episodes", 20), size, layout=WATCH)):
        check_legible(canvas)


def test_no_word_of_watch_or_compare_is_under_16_pixels_at_720p(start, monkeypatch):
    window = start(scenario_or_world("garbage").with_setting("episodes", 20), layout=WATCH)
    sizes, original = [], text.picture_of
    monkeypatch.setattr(
        text, "picture_of", lambda *given: sizes.append(given[::2]) or original(*given)
    )
    list(tour(window))
    assert min(pixels for words, pixels in sizes if words not in "AB") == 16


@pytest.mark.slow
@pytest.mark.parametrize(
    "name",
    [
        *WINDOW_LAYOUTS,
        "compare-learners",
        "help",
        "gallery",
        "breakpoints",
        "weights",
        "scenes",
        "edit",
    ],
)
def test_larger_text_shows_the_same_things_whole(start, name):
    window = start(scenario_or_world("goals").with_setting("episodes", 20), layout=WATCH)
    window.press("T", "Right")
    window.perform(name)
    window.wait_for_seeds()
    window.session.player.halt()
    window.press(*["Ctrl+minus"] * 3)
    scales, shown = [], {}

    def words():  # a narrow button leaves its key to its hint
        window.session.layers.clear()
        window.draw()
        return set(re.findall("[A-Za-z]{3,}", window.text)) - {"Ctrl", "Tab"}

    for scale in TEXT_SCALES:
        window.session.notices.clear()
        window.session.layers.clear()
        canvas = window.draw()
        canvas.texts = [each for each in canvas.texts if len(each[0]) > 1]
        check_legible(canvas)
        scales.append(canvas.scale)
        shown[scale] = words()
        for _ in window.session.view.tabs(window.session.run) if name == DEBUG else ():
            window.press("A")
            shown[scale] |= words()
        window.press("Ctrl+plus")
    assert [each / scales[2] for each in scales] == pytest.approx(TEXT_SCALES)
    # What the inspector's sums mean is then left to the glossary's hints.
    shown[1] -= {"each", "weight", "old", "one", "gap"} if name == DEBUG else set()
    # So is a long strategy's name, on one of four narrow cards.
    # The guide gives way to a long verdict, and the learners' buttons to that of the outcome.
    shown[1] -= {"own", "reward", "exploring", "Neural"} if name == "compare-learners" else set()
    assert [shown[1] - shown[scale] for scale in TEXT_SCALES[3:]] == [set()] * 3
    window.press("Ctrl+0")
    assert window.canvas.scale == scales[2]


def test_each_layout_is_a_key_or_a_click_away_on_the_same_run(window):
    window.press("Right")
    for key, layout in zip(("F2", "F3", "F4"), WINDOW_LAYOUTS, strict=True):
        window.press(key)
        assert (window.session.view.layout, window.simulation.step) == (layout, 1)
    place = window.canvas.to_pixels(window.region("Compare:")).center
    window.click("Watch")
    assert window.canvas.region_at(window.canvas.to_units(place)).command == COMPARE


def test_full_screen_comes_and_goes(window):
    size = window.loop.window.size
    window.press("F11")
    assert window.loop.window.size == pygame.display.get_desktop_sizes()[0] != size
    window.press("Alt+Enter")
    assert window.loop.window.size == size


def test_the_list_finds_a_command_by_its_words_and_typing_is_no_command(window):
    window.press("Ctrl+K")
    window.type("sociall")
    assert "No command has all those words" in window.text
    window.press("Backspace", "Enter")
    assert (window.app.dialog, window.simulation.learner(0).name) == (None, "sociality")
    assert [entry.edit.kind for entry in window.session.timeline.log] == ["learner"]
    window.press("Ctrl+K")
    window.type("PRED")
    window.click("Strategy: predation")
    assert window.simulation.strategy_name(0) == "predation"


@pytest.mark.parametrize(
    ("typed", "found"), [("slide", "Export the curve as PDF"), ("recharge", "Lesson: Robots that")]
)
def test_the_list_knows_other_words_for_things(window, typed, found):
    window.press("Ctrl+K")
    window.type(typed)
    assert found in window.text


def test_the_list_has_every_command(window):
    window.press("Ctrl+K")
    listed = {entry.words for entry in window.app.dialog.items}
    unlisted = {name for name, each in COMMANDS.items() if each.help not in listed}
    assert {name for name in unlisted if not name.startswith("learner-")} == {"find", "escape"}


def test_each_pairs_weight_can_be_set(start):
    window = start(scenario("garbage", "a.b.c\n1*2*3"), layout=WATCH)
    window.drag(window.region("Choose a strategy").center)
    window.click("Each pair")
    cell = window.region("How much B counts C's reward")
    window.drag(cell.center, cell.at(0, 0.5))
    weights = [window.simulation.weights(agent) for agent in range(3)]
    assert weights == [(1, 1, 1), (1, 1, -1), (1, 1, 1)]
    window.press("Esc", "Ctrl+Z")
    assert window.session.timeline.log == ()


def run_window(capsys, monkeypatch, *arguments, keys=()):
    """Open the real command's window, press keys and quit. Return what it opened with."""
    tick, opened = Loop.tick, []

    def pressing(loop, **options):
        if not opened:
            view = loop.app.session.view
            opened.append((view.layout, view.theme.name, view.text_scale, loop.window.size))
            for key in *keys, "Ctrl+Q":
                pygame.event.post(key_event(key))
        tick(loop)

    with monkeypatch.context() as patches:
        patches.setattr(Loop, "tick", pressing)
        patches.setattr("render.window.warm_up.compiler_is_off", lambda: True)
        assert command(capsys, "garbage", *arguments).status == 0
    return opened[0]


def test_the_window_opens_as_it_was_left(capsys, monkeypatch, tmp_path):
    first = run_window(capsys, monkeypatch, "--size", "1024x640", keys=("F4", "L", "Ctrl+plus"))
    assert first == (WATCH, "dark", 1, (1024, 640))
    command(capsys, "--frames", 1, "--theme", "dark", "--layout", "compare")
    assert run_window(capsys, monkeypatch) == (DEBUG, "light", 1.1, (1024, 640))
    assert run_window(capsys, monkeypatch, "--layout", "watch")[0] == WATCH
    kept = next(tmp_path.rglob("window.json"))
    for damage in (
        "{",
        json.dumps({"layout": "x", "theme": "y", "text_scale": 9, "size": [1, 99999]}),
    ):
        kept.write_text(damage)
        assert run_window(capsys, monkeypatch)[:3] == (WATCH, "dark", 1)


def test_json_names_each_board(capsys):
    options = "--versus", "strategy=self-improvement", "--train", 3, "--seed", 5
    boards = command(capsys, *options, "--frames", 1, "--json").json["boards"]
    for board, strategy in zip(boards, ("mutualism", "self-improvement"), strict=True):
        alone = Simulation(scenario_or_world("garbage").with_strategies(strategy), 5).train(3)
        assert board.pop("result") == latest_result(alone)
    assert boards == [
        {"name": name, "seed": 5, "steps": 300, "episodes": 3} for name in ("Mutualist", "Selfish")
    ]


def test_an_unknown_layout_is_refused(capsys):
    result = command(capsys, "--layout", "wach")
    assert (result.status, "watch" in result.err) == (2, True)
