"""The menus, and the few controls that are left beside them."""

import pytest

from render.commands.table import COMMANDS
from render.dialogs.menu import Menu
from render.state.view import DEBUG, WATCH
from render.window.input.menus import Menus
from sim.plugins.loading import load_plugin
from sim.scenarios.reading import scenario_or_world
from tests.render.test_layout import STAG_HUNT, check_legible
from tests.render.test_one_way import check_drawing_only_reads
from tests.render.window.test_any_world import specimen


def place_of(window, command):
    return next(each.box for each in window.canvas.regions if each.command == command)


def ticked(window):
    return [each.label for each in window.app.dialog.items if each.ticked]


def with_own_code():
    own = [load_plugin("learner", specimen(name)) for name in ("Counting", "Dreaming")]
    return scenario_or_world(STAG_HUNT, [*own, load_plugin("strategy", specimen("Souring"))])


def test_a_menu_opens_by_its_button_and_the_run_plays_on(start):
    window = start(layout=WATCH)
    window.press("Space")
    for command, side in ("worlds", 1), ("speed", -1):
        button, step = place_of(window, command), window.simulation.step
        window.drag(button.center)
        window.wait(0.5)
        menu = window.canvas.regions[1].box
        assert (menu.center[1] - button.center[1]) * side > 0
        assert not menu.overlaps(button)
        assert menu.x < button.center[0] < menu.right
        assert window.simulation.step > step
        window.drag(place_of(window, "escape").at(0.01, 0.5))
        assert (window.app.dialog, window.session.player.playing) == (None, True)


def test_the_keyboard_works_a_menu_and_other_keys_keep_their_jobs(window):
    window.perform("strategies")
    assert ticked(window) == ["Mutualist"]
    window.press("Up", "Left", "Backspace", "Enter")
    assert [each.edit.kind for each in window.session.timeline.log] == ["strategy"]
    assert (window.app.dialog, window.simulation.weights(0)) == (None, (1, 0))
    for key in "Esc", "L", "M":
        window.perform("strategies")
        window.press(key)
        assert window.app.dialog is None
    assert (window.session.view.theme.name, window.simulation.weights(0)) == ("light", (1, 1))


def test_the_worlds_menu_keeps_each_run_and_starts_scenarios(window):
    def choose(label):
        window.drag(place_of(window, "worlds").center)
        window.click(label)
        return window.simulation.scenario.name, window.simulation.episodes

    window.press("Shift+Right")
    chosen = [choose(each) for each in ("Coins", "Garbage", "shift")]
    assert chosen == [("coins", 0), ("garbage", 1), ("shift", 0)]
    window.perform("worlds")
    assert ticked(window) == ["shift"]
    window.press("Esc")
    assert choose("Garbage") == ("garbage", 0)


def test_the_speed_menu_sets_the_speed(window):
    window.click("6 steps/s")
    window.click("200 steps/s")
    assert (window.session.player.speed, "200 steps/s" in window.text) == (200, True)


@pytest.mark.parametrize("layout", [WATCH, DEBUG])
def test_with_users_code_and_large_text_every_menu_is_whole_and_help_stays(start, layout):
    window, listed = start(with_own_code(), (1024, 600), layout=layout), set()
    window.session.view.text_scale = 1.3
    window.press("Tab", "I", "Right", "G")
    window.session.player.halt()
    assert place_of(window, "help").right < window.canvas.box.right
    check_legible(window.canvas, may_be_cut=True)
    for name in Menus(window.app, window.perform).openers():
        window.perform(name)
        assert (name in COMMANDS, type(window.app.dialog)) == (True, Menu)
        window.press("End")
        assert window.app.dialog.items[-1].label in window.text
        check_legible(window.canvas, may_be_cut=True)
        check_drawing_only_reads(window)
        listed |= {each.label for each in window.app.dialog.items}
    assert listed >= {window.simulation.scenario.world_plugin.title, "Counting", "Souring"}


def test_each_mode_shows_and_a_click_leaves_it(start):
    window = start(layout=WATCH)
    window.press("Tab", "I", "Right", "G", "R")
    window.session.view.auto_train = False
    window.draw()
    for words in "Only A", "Range", "Outcome", "REC", "No training":
        window.click(words)
    view, player = window.session.view, window.session.player
    assert not any([view.edits_one_agent, player.outcomes, window.app.exporter.recording])
    assert (view.timeline.range_start, view.auto_train, "Only A" in window.text) == (
        None,
        True,
        False,
    )


@pytest.mark.parametrize("scale", [1, 1.3])
def test_a_notice_in_watch_hides_only_the_transport(start, scale):
    window = start(layout=WATCH)
    window.session.view.text_scale = scale
    window.draw()
    foot = place_of(window, "play").y
    above = [each for each in window.canvas.texts if each[1].y < foot]
    window.session.notices.say("Four team robots take turns at one charger. " * 3, "restore")
    notice = window.draw().regions[-2].box
    assert notice.y > max(box.bottom for _, box in above)


def test_help_leads_with_ten_keys(window):
    window.press("?")
    commands = {each.command for each in window.canvas.regions}
    assert len(commands - {"", "escape", "lessons"}) == 10
    assert commands >= {"control", "edit", "find"}
    window.click("Every key")
    assert "Zoom the timeline in" in window.text
