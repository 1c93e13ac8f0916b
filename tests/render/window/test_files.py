import pygame
import pytest

from sim.engine.tables import visited_rows
from sim.scenarios.reading import load_scenario
from sim.storage.saved_runs import open_run
from tests.helpers import scenario
from tests.render.driver import boards
from tests.render.test_layout import crowded


def drop(window, path):
    window.post(pygame.DROPFILE, file=str(path))
    window.settle()


def test_saves_never_collide_and_open_from_the_dialog(window):
    window.press("Shift+Right", "Ctrl+S", "Right", "Ctrl+S")
    assert f"Saved {window.folder}"[:30] in window.text
    assert [open_run(path).timeline.step for path in sorted(window.folder.iterdir())] == [100, 101]
    window.press("Ctrl+O")
    window.click("garbage-001")
    assert (window.app.dialog, window.simulation.step) == (None, 100)


@pytest.mark.parametrize(
    "name", ["cut.symbio", "broken.toml", "picture.png", "folder", "missing.toml"]
)
def test_a_bad_file_gets_a_message_and_leaves_the_run_alone(window, tmp_path, name):
    for bad in "cut.symbio", "broken.toml", "picture.png":
        (tmp_path / bad).write_bytes(b"PK\x03\x04\xff = ")
    (tmp_path / "folder").mkdir()
    window.press("Shift+Right")
    drop(window, tmp_path / name)
    assert window.session.notices.current.is_error
    assert name in window.session.notices.current.text
    assert window.simulation.step == 100


@pytest.mark.parametrize("key", ["Ctrl+R", "Ctrl+Z"])
def test_a_new_run_can_be_taken_back(window, key):
    window.press("Shift+Right")
    digest = window.simulation.digest()
    window.press("N")
    assert "The run that was here is kept" in window.text
    window.press(key)
    assert window.simulation.digest() == digest


def test_undo_in_one_world_leaves_the_others_run_alone(window):
    window.press("N", "Shift+Right", "W", "Ctrl+Z", "W", "W", "W")
    assert (window.simulation.seed, window.simulation.step) == (1, 100)


@pytest.mark.parametrize("dialog", ["Ctrl+O", "B"])
def test_typing_in_a_dialog_leaves_the_run_alone(window, dialog):
    window.press("Shift+Right", dialog, "Backspace", "1", *(["N", "T"] if dialog != "B" else []))
    assert window.app.dialog
    assert (window.simulation.step, window.session.timeline.log) == (100, ())


@pytest.mark.parametrize("key", ["Ctrl+S", "P", "R"])
def test_an_unwritable_folder_gets_a_message_and_the_run_goes_on(window, key):
    window.folder.write_text("a file is in the way")
    window.press("Space", key)
    assert window.session.notices.current.is_error
    assert window.session.player.playing


def test_the_gallery_starts_a_scenario(window):
    window.press("Shift+W")
    window.click("goals")
    assert window.app.title == "symbiolab - goals - sociality"


def test_an_edited_map_is_played_with_the_tables_kept_and_can_be_saved(window):
    window.press("Shift+Right", "E")
    rows = len(visited_rows(window.simulation.state.tables))
    board = boards(window.canvas)[0]
    window.drag(board.at(0.01, 0.16), board.at(0.99, 0.16))
    assert window.app.editor.draft.map.rows[1] == "#" * 9
    assert "B cannot reach any collecting place" in window.text
    window.press("Enter")
    assert window.app.editor
    window.drag(window.region("Erase").center)
    window.drag(board.at(0.5, 0.16))
    window.press("Ctrl+S")
    window.app.editor.play()
    assert window.simulation.scenario.map.rows[1] == "####.####"
    assert (len(visited_rows(window.simulation.state.tables)), window.simulation.episodes) == (
        rows,
        1,
    )
    assert load_scenario(next(window.folder.glob("*.toml"))).map == window.simulation.scenario.map


def test_the_editor_says_first_when_tables_will_not_fit(window):
    window.press("1", "Shift+Right", "E")
    window.click("+1")
    assert "2 of the learned tables will not fit" in window.text


def test_a_robot_that_is_dragged_in_the_editor_moves_and_rubs_out_no_other_mark(start):
    window = start(scenario("garbage", "a*.1."))
    window.press("E")
    board = boards(window.canvas)[0]
    window.drag(*(board.at(x, 0.5) for x in (0.1, 0.3, 0.5, 0.7, 1.02)))
    assert window.app.editor.draft.map.rows == (".*a1.",)
    window.press("Ctrl+Z")
    assert window.app.editor.draft.map.rows == ("a*.1.",)


def test_a_large_map_zooms_about_the_pointer_and_pans(start):
    window = start(crowded("garbage", 64))
    point = boards(window.canvas)[0].at(0.3, 0.6)

    def under_pointer():
        window.post(pygame.MOUSEMOTION, pos=point)
        return window.canvas.region_at(point).hint

    before = under_pointer()
    window.post(pygame.MOUSEWHEEL, y=6)
    assert (under_pointer(), window.session.view.camera.zoom > 3) == (before, True)
    window.drag(point, (point[0] - 90, point[1]))
    assert under_pointer() != before
