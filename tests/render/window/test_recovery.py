import gc
import weakref
import zipfile

import pygame
import pytest

from render.window.files import pruning
from render.window.files.recovery import INTERVAL
from sim.running.edits import Reseed
from sim.storage.saved_runs import manifest_of
from tests.render.driver import boards

TRAIN = ["Shift+Right"] * 3


def furthest_step(path):
    saved = manifest_of(path)
    return max(each.end for each in (*saved.boards, *saved.branches))


def let_copies_fall_due(window):
    window.app.recovery.wait()
    window.app.update(INTERVAL, 0)
    window.app.recovery.wait()


def restored_after(ending, first, start):
    if ending == "quit":
        first.press("Ctrl+Q")
    else:
        let_copies_fall_due(first)
    second = start("goals")
    second.click("Restore")
    return second


def lengths(window):
    return sorted(map(furthest_step, window.app.recovery.folder.glob("*.symbio")))


@pytest.fixture
def full_disk(monkeypatch):
    def full(*arguments):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(zipfile._ZipWriteFile, "write", full)
    return monkeypatch


@pytest.mark.parametrize("keys", [[*TRAIN, "Home", "M"], ["M", *TRAIN, "Ctrl+Z"]])
@pytest.mark.parametrize("ending", ["quit", "kill"])
def test_the_next_start_offers_the_last_run_with_its_branches(start, keys, ending):
    first = start()
    first.press(*keys)
    second = restored_after(ending, first, start)
    assert second.simulation.digest() == first.simulation.digest()
    assert second.session.run.branches == first.session.run.branches
    assert second.session.run.branches[0].end == 300


def test_restoring_brings_back_the_last_run_of_every_world(start):
    stranger = start("coins")
    stranger.press("Right")
    stranger.close()
    first = start()
    first.press("Right", "N", "Right", "Right", "W", "Right")
    steps = first.simulation.step
    second = restored_after("quit", first, start)
    runs = {each.simulation.scenario.name: each.simulation for each in second.app.runs.sessions}
    assert (second.simulation is runs["goals"], runs.keys()) == (True, {"garbage", "goals"})
    assert (runs["goals"].step, runs["garbage"].seed, runs["garbage"].step) == (steps, 1, 2)
    second.press("Ctrl+O")
    second.click("Recovered")
    assert "garbage · 2 steps · symbiotic" in second.text


def test_short_runs_push_out_only_each_other(start, monkeypatch):
    monkeypatch.setattr(pruning, "MOST_COPIES", 3)
    first = start()
    first.press(*TRAIN)
    first.close()
    second = start()
    for _ in range(6):
        second.press("Right", "N")
        second.app.recovery.wait()
    assert lengths(second) == [1, 1, 1, 300]


def caption(window):
    window.perform("caption")
    window.type("Mine")
    window.press("Enter")


def draw_a_map(window):
    window.press("E")
    window.drag(boards(window.canvas)[0].at(0.01, 0.01))
    window.click("Play untrained")
    window.press("Space", "Right")


@pytest.mark.parametrize("work", [caption, draw_a_map, lambda window: window.press("M")])
def test_runs_without_a_persons_work_never_push_out_one_with_it(start, monkeypatch, work):
    monkeypatch.setattr(pruning, "MOST_COPIES", 2)
    first = start()
    work(first)
    first.close()
    mine = set(first.app.recovery.folder.iterdir())
    second = start(layout="watch")
    for _ in range(4):
        second.session.run.edit(Reseed((0, 1), 7))  # as the typical run has
        second.press("Shift+Right", "N")
        second.app.recovery.wait()
    kept = set(second.app.recovery.folder.iterdir())
    assert (len(mine), len(kept - mine)) == (1 + (work is draw_a_map), 2)
    assert mine <= kept


def test_a_run_that_is_open_in_another_window_is_not_pruned(start, monkeypatch):
    monkeypatch.setattr(pruning, "MOST_COPIES", 3)
    first, second = start(), start()
    first.session.run.advance(1)
    let_copies_fall_due(first)
    for _ in range(5):
        second.press("Shift+Right", "N")
        second.app.recovery.wait()
    assert lengths(second) == [1, 100, 100, 100]
    first.close()
    second.press("Shift+Right", "N")
    second.app.recovery.wait()
    assert lengths(second) == [100, 100, 100]


def test_a_start_removes_the_locks_of_killed_windows_and_no_others(window, start):
    window.press("Right")
    let_copies_fall_due(window)
    folder = window.app.recovery.locks_folder
    held = list(folder.iterdir())
    (folder / "left-by-a-kill").write_text("gone.symbio")
    start()
    assert (len(held), list(folder.iterdir())) == (1, held)


def test_a_copy_that_has_vanished_is_written_again(window):
    window.press("Right")
    let_copies_fall_due(window)
    window.app.recovery.newest().unlink()
    let_copies_fall_due(window)
    assert lengths(window) == [1]


def test_on_a_full_disk_it_says_so_and_stays_open_until_there_is_room(window, full_disk):
    window.press("Shift+Right", "Ctrl+S", "Ctrl+Q")
    assert window.app.running
    assert "No space left on device" in window.text
    assert [*window.folder.iterdir(), *window.app.recovery.folder.iterdir()] == []
    full_disk.undo()
    window.press("Ctrl+S", "Ctrl+Q")
    assert not window.app.running
    assert furthest_step(window.folder / "garbage-001.symbio") == 100


def test_quitting_again_leaves_without_saving(window, full_disk):
    window.press("Right", "Ctrl+Q", "Ctrl+Q")
    assert not window.app.running
    window.close()
    assert "No space left" in str(window.app.recovery.failure)


def test_a_replaced_run_is_held_until_its_copy_can_be_written(window, full_disk):
    window.press("Shift+Right", "N", "N", "N")
    window.app.recovery.wait()
    full_disk.undo()
    let_copies_fall_due(window)
    assert lengths(window) == [100]


def test_two_windows_never_pick_one_name_and_no_empty_file_holds_it(start):
    windows = start(), start()
    names = {each.app.exporter.new_path(each.session, ".symbio") for each in windows * 2}
    assert (len(names), list(windows[0].folder.iterdir())) == (4, [])


@pytest.mark.parametrize("ending", ["quit", "kill"])
@pytest.mark.parametrize("playable", [True, False])
def test_a_drawing_is_recovered_into_the_editor(start, ending, playable):
    first = start()
    first.press("E")
    if playable:
        first.drag(boards(first.canvas)[0].at(0.01, 0.01))
    else:
        first.click("−8")
        first.press("Esc", "E")
    drawing = first.app.editor.drawing
    assert drawing.map != first.simulation.scenario.map
    assert playable != bool(first.app.editor.draft.problems)
    second = restored_after(ending, first, start)
    assert second.app.editor.drawing == drawing


def test_opening_a_drawing_keeps_the_one_in_the_editor(window, tmp_path):
    (tmp_path / "old.toml").write_text('name = "draft"\nworld = "garbage"\nmap = "#b"')
    window.press("E")
    window.click("−8")
    window.post(pygame.DROPFILE, file=str(tmp_path / "old.toml"))
    assert window.app.editor.draft.map.rows == ("#b",)
    window.app.recovery.wait()
    assert ".\n" * 9 in window.app.recovery.newest().read_text()


@pytest.mark.parametrize("picture", ["", "a.\\n.", "a?"])
def test_a_drawing_that_the_editor_could_not_have_made_is_refused(window, tmp_path, picture):
    (tmp_path / "bad.toml").write_text(f'name = "draft"\nworld = "garbage"\nmap = "{picture}"')
    window.post(pygame.DROPFILE, file=str(tmp_path / "bad.toml"))
    assert (window.app.editor, window.session.notices.current.is_error) == (None, True)


def test_runs_that_can_no_longer_be_restored_leave_memory(window):
    sessions = []
    for _ in range(4):
        sessions.append(weakref.ref(window.session))
        window.press("N")
    gc.collect()
    assert [each() is not None for each in sessions] == [False, False, False, True]
