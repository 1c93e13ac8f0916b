import pygame
import pytest

from sim.history.branches import Branch
from sim.running.edits import ChangeSetting
from sim.storage.saved_runs import open_comparison
from sim.support.slicing import finish
from tests.render.test_layout import check_legible, crowded

TRAIN = ["Shift+Right"] * 3


def test_a_replaced_future_is_listed_and_can_be_switched_to(window):
    window.press(*TRAIN)
    trained = window.simulation.digest()
    window.press("Home", "M")
    window.click("Branches (1)")
    assert "Steps 0 to 300 without selfish" in window.text
    check_legible(window.canvas)
    window.click("Switch")
    assert (window.app.dialog, window.simulation.digest()) == (None, trained)
    window.press("Ctrl+Z")
    assert (window.simulation.step, len(window.session.timeline.log)) == (0, 1)


def test_a_click_on_a_branch_goes_to_that_step_of_it(window):
    window.press("1", *TRAIN, "Ctrl+Z", "Right")
    lane = next(each.box for each in window.canvas.regions if each.click and each.box.height < 10)
    window.post(pygame.MOUSEMOTION, pos=lane.center)
    assert window.region("steps 0 to 300: Q-learning") == lane
    window.drag(lane.center)
    assert (window.simulation.step, window.simulation.learner(0).name) == (150, "q")
    assert [branch.end for branch in window.session.run.branches] == [1]


def test_the_timeline_cannot_be_scrubbed_past_the_end_of_its_own_branch(window):
    window.press(*TRAIN, "Home", "M", "Right")
    window.post(pygame.MOUSEMOTION, pos=(1, 1))
    window.drag(window.region("The wheel zooms").at(0.8, 0.1))
    assert (window.simulation.step, len(window.session.timeline.log)) == (1, 1)


def test_a_deleted_branch_is_not_saved_and_undo_brings_it_back(window):
    window.press(*TRAIN, "Home", "M")
    window.perform("branches")
    window.draw()
    window.click("Delete")
    window.press("Ctrl+S")
    assert open_comparison(next(window.folder.iterdir())).comparison.branches == ()
    window.press("Ctrl+Z")
    assert (window.simulation.step, window.session.timeline.log) == (300, ())


def test_a_stretch_of_steering_is_one_undo(window):
    window.press(*TRAIN)
    trained = window.simulation.digest()
    window.press("Home", "H", "Up", "Left", "Up", "Esc", "H", "Right", "Up", "Esc", "Ctrl+Z")
    assert len(window.session.timeline.log) == 3
    window.press("Ctrl+Z", "End")
    assert window.simulation.digest() == trained


def test_every_board_is_saved_and_opens_again(window):
    window.press("F", "M")
    window.click("Tools")
    window.click("Add a board")
    window.press("1", *TRAIN, "X", "Ctrl+S")
    digests = [board.simulation.digest() for board in window.session.run.boards]
    divergence = window.session.run.divergence
    window.press("N")
    window.post(pygame.DROPFILE, file=str(next(window.folder.iterdir())))
    run = window.session.run
    assert [board.simulation.digest() for board in run.boards] == digests
    assert (len(set(digests)), run.current, run.divergence) == (3, 0, divergence)


@pytest.mark.slow
@pytest.mark.parametrize("size", [(1024, 600), (1280, 720)])
@pytest.mark.parametrize("world", ["garbage", "goals"])
def test_four_crowded_boards_with_branches_and_bands_are_legible(start, world, size):
    window = start(crowded(world), size)
    window.press(*["Shift+Right", "Left", "S"] * 3, "I", "F", "S")
    for learner in "13":
        window.perform("add-board")
        window.press(learner, "Shift+Right", "Right")
    for key in "DO":
        window.press(key)
        window.session.notices.clear()
        check_legible(window.draw())
    window.session.seeds.stop()


def test_a_fifth_board_is_refused_and_one_that_is_closed_becomes_a_branch(window):
    window.press("M", "F")
    for learner in "12":
        window.perform("add-board")
        window.press(learner, "Shift+Right")
    window.press("Ctrl+K")
    window.type("add")
    window.click("Add a board")
    assert "at most 4 boards" in window.text
    window.click("×")
    learners = [board.simulation.learner(0).name for board in window.session.run.boards]
    assert learners == ["symbiotic", "symbiotic", "q"]
    assert window.session.run.branches[-1].log[-1].edit.learner == "sociality"


@pytest.mark.parametrize("loss", [["K"], ["caption", "Ctrl+A", "Backspace", "Esc"]])
def test_undo_brings_back_a_bookmarks_caption_and_nothing_else(window, loss):
    window.press("M", "Right")
    window.session.timeline.bookmark("Mine")
    for key in loss:
        window.perform(key) if key == "caption" else window.press(key)
    lost = window.session.timeline.bookmarks
    window.press("Right", "Ctrl+Z")
    assert (window.session.timeline.bookmarks, len(window.session.timeline.log)) == ({1: "Mine"}, 1)
    window.press("Ctrl+Y")
    assert window.session.timeline.bookmarks == lost != {1: "Mine"}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (["M", "Right"], ["Ctrl+Z", "M", "Right", "Right"]),  # the same edit again
        (["Right", "K", "F"], ["X", "F"]),  # the other board is kept
    ],
)
def test_a_caption_outlasts_the_branch_or_board_that_it_was_typed_on(window, before, after):
    window.press(*before)
    window.session.timeline.bookmark("Mine")
    window.press(*after)
    assert (window.session.timeline.bookmarks, window.session.run.branches) == ({1: "Mine"}, ())


def test_a_caption_is_on_every_branch_that_shares_its_step(window):
    window.press("Home", "1", "Right", "Ctrl+Z", "Right", "Right", "M", "Right", "Ctrl+Z", "S")
    window.press("Right", "Left", "Left")
    run = window.session.run
    run.timeline.bookmark("Mine")
    for branch in *run.branches, run.timeline.branch:
        kept = next(each for each in run.branches if each.log is branch.log)
        finish(run.switching(kept, kept.end))
    assert run.timeline.bookmarks == {1: "Mine"}


def test_the_work_on_many_branches_grows_only_as_their_number(window, monkeypatch):
    run, count, compared = window.session.run, 100, []
    for number in range(count):
        run.edit(ChangeSetting((0,), "alpha", number / count))
        run.advance(1)
        finish(run.undoing())
    shared_edits = Branch.shared_edits
    monkeypatch.setattr(
        Branch, "shared_edits", lambda *two: compared.append(1) or shared_edits(*two)
    )
    window.press("F", "M", "Right", "F")
    assert len(run.branches) == count + 1
    assert len(compared) < count * count / 4


def test_a_notice_goes_when_it_stops_being_true(window):
    window.press("F", "M", "F")
    assert "Undo brings back the other" in window.text
    window.press("H", "Up", "Esc")
    assert "Undo brings back the other" not in window.text


def test_an_offer_to_restore_goes_when_another_run_is_replaced(window):
    window.press("N", "W", "N", "W")
    assert "The run that was here is kept" not in window.text
