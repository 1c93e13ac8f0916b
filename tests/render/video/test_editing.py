"""Films in the window: captions, the list of scenes, clean pictures and paused storyboards."""

import pygame
import pytest

from render.dialogs.film import ScenesDialog
from render.dialogs.text_field import TextField
from render.state.view import DEBUG, WATCH
from render.video.draft import FilmDraft, SceneEdit, scene_edits_of
from render.video.storyboard import load_storyboard
from render.window.files import exporter
from sim.scenarios.reading import load_scenario
from sim.storage.saved_runs import open_comparison, save_run
from sim.support.errors import UserError
from tests.helpers import command
from tests.render.driver import boards
from tests.render.test_layout import check_legible
from tests.render.video.clips import duration
from tests.render.window.test_recovery import let_copies_fall_due

GOALS = load_scenario("goals").with_setting("episodes", 30)


@pytest.fixture
def trained(start):
    window = start(GOALS, (1024, 600), layout=WATCH)
    window.press("T")
    return window


def test_a_field_edits_at_its_caret_and_keeps_to_its_length():
    field = TextField("ac", 5)
    for key in "Left", "b", "Home", "Delete", "Backspace", "End", "é\nfgh", "Backspace":
        field.takes(key) if key[0].isupper() else field.write(key)
    assert field.words == "bcé "
    field.takes("Ctrl+A")
    field.write("x")
    assert field.words == "x"


def test_a_bookmark_takes_a_typed_caption_but_no_letter_that_cannot_be_drawn(window):
    window.press("Right", "K", "Right")
    window.click("Caption it")
    window.type("Σήμα 1m")
    window.post(pygame.TEXTINPUT, text="見")
    window.press("Enter")
    assert "the fonts lack 見" in window.text
    window.press("Backspace", "Enter")
    timeline = window.session.timeline
    assert (window.app.dialog, timeline.bookmarks, timeline.log) == (None, {1: "Σήμα 1m"}, ())


def test_one_command_makes_the_film(trained, monkeypatch):
    monkeypatch.setitem(exporter.FILM_SIZES, ".mp4", (160, 90))
    monkeypatch.setitem(exporter.FRAME_RATES, ".mp4", 2)
    digest = trained.simulation.digest()
    trained.press("Ctrl+K")
    trained.type("film")
    trained.press("Enter")
    assert duration(trained.folder / "goals-001.mp4") > 30
    assert "30 episodes of learning" in (trained.folder / "goals-001.srt").read_text("utf-8")
    assert trained.simulation.digest() == digest


def test_scenes_are_reworded_shortened_dropped_previewed_and_saved(trained):
    trained.perform("scenes")
    trained.settle()
    check_legible(trained.canvas)
    before = trained.app.draft.storyboard.scenes
    trained.press("Down", "Ctrl+A")
    trained.type("Mine")
    trained.click("Shorter")
    trained.drag(next(box for words, box in trained.canvas.texts if words == "Drop").center)
    trained.app.dialog.takes("Enter", "")
    trained.wait(1)
    assert ("Mine" in trained.text, trained.session.player.lapse is not None) == (True, True)
    trained.wait(before[1].seconds)
    assert isinstance(trained.app.dialog, ScenesDialog)
    trained.click("Save as a storyboard")
    saved = load_storyboard(trained.folder / "goals-001.toml").scenes
    assert [each.caption for each in saved] == ["Mine", *(each.caption for each in before[2:])]
    assert saved[-1].seconds == pytest.approx(before[-1].seconds * 0.75, abs=0.06)


def captions(window):
    window.perform("scenes")
    window.settle()
    return [scene.caption for scene in window.app.draft.kept]


@pytest.mark.parametrize("way_back", ["restore", "goals-001.symbio"])
def test_edited_scenes_come_back_with_their_run(capsys, trained, start, way_back):
    captions(trained)
    trained.type("!")
    trained.click("Drop")
    edited = [scene.caption for scene in trained.app.draft.kept]
    trained.press("Esc", "Ctrl+S")
    trained.close()
    later = start(GOALS, layout=WATCH)
    later.app.restore() if way_back == "restore" else later.app.open(later.folder / way_back)
    assert (captions(later), "Keep" in later.text) == (edited, True)
    later.click("Start again")
    assert len(later.app.draft.kept) == len(edited) + 1
    command(capsys, "storyboard", later.folder / "goals-001.symbio", "-o", later.folder / "x.toml")
    assert [each.caption for each in load_storyboard(later.folder / "x.toml").scenes] == edited


def test_a_reworded_caption_stays_with_its_scene_and_as_it_was_typed(trained):
    captions(trained)
    trained.press("Down", "Ctrl+A")
    trained.type(typed := "It costs 30 euros")
    trained.press("Esc", "T", "K")
    assert captions(trained)[1] == typed
    assert "figures have changed: Sociality, own reward: 60 episodes" in trained.text
    trained.press("Esc", "Right", "1", "T")
    said = captions(trained)
    assert (said[1], any("Now Q-learning" in each for each in said)) == (typed, True)
    assert said[-1].startswith("After 30 episodes of learning.")


def test_an_edit_finds_its_scene_when_the_planned_words_have_changed_a_little(trained):
    planned = captions(trained)[-1]
    trained.press("Esc")
    edit = SceneEdit(trained.simulation.step, f"{planned} Once.", "Mine", 0, False)
    trained.session.run.attached_edits = (edit,)
    assert captions(trained)[-1] == "Mine"


@pytest.mark.parametrize("keys", [["Ctrl+Z"], ["Esc", "Ctrl+Z"], ["Esc", "scenes", "Ctrl+Z"]])
def test_undo_brings_back_the_edits_after_starting_again(trained, keys):
    planned = captions(trained)
    trained.type("!")
    trained.click("Drop")
    edits = trained.session.run.attached_edits
    trained.click("Start again")
    assert [scene.caption for scene in trained.app.draft.kept] == planned
    for key in keys:
        captions(trained) if key == "scenes" else trained.press(key)
    assert (len(edits), trained.session.run.attached_edits) == (2, edits)


def test_undo_brings_back_a_caption_that_was_typed_over(trained):
    planned = captions(trained)[0]
    trained.type(" ab")
    trained.press("Ctrl+A")
    trained.type("cd")
    shown = []
    for key in "Ctrl+Z", "Ctrl+Z", "Ctrl+Z", "Ctrl+Y":
        trained.press(key)
        shown.append(trained.app.dialog.field.words.removeprefix(planned))
    assert shown == [" ab", "", "", " ab"]


@pytest.mark.parametrize("dialog", ["scenes", "caption", "lesson"])
def test_what_is_typed_into_an_open_dialog_outlasts_a_kill(trained, dialog):
    if dialog == "lesson":
        trained.app.start_lesson(load_storyboard("sociality"))
    trained.perform("caption" if dialog == "caption" else "scenes")
    trained.settle()
    trained.press("Ctrl+A")
    trained.type("Mine")
    let_copies_fall_due(trained)
    trained.settle()
    if dialog == "lesson":
        kept = [load_storyboard(trained.folder / "Nagayuki-s-sociality-001.toml").scenes[0].words]
    else:
        run = open_comparison(trained.app.recovery.newest()).comparison
        kept = [*(each.caption for each in scene_edits_of(run)), *run.timeline.bookmarks.values()]
    assert (kept, trained.app.dialog.typing) == (["Mine"], True)


@pytest.mark.slow
def test_the_scenes_open_however_many_bookmarks_there_are(trained):
    timeline = trained.session.timeline
    timeline.seek(5000)
    timeline.bookmarks = dict.fromkeys(range(5000), "") | {77: "Mine"}
    assert "Mine" in captions(trained)
    assert "time for 400 of the 5,000 bookmarks" in trained.text


def test_a_scene_that_later_ones_need_cannot_be_dropped(window, tmp_path):
    (path := tmp_path / "x.toml").write_text(
        'scenario = "goals"\n[[scene]]\nfork = true\n[[scene]]\nside = "left"'
    )
    window.app.open(path)
    window.perform("scenes")
    window.settle()
    window.drag(next(box for words, box in window.canvas.texts if words == "Drop").center)
    assert "That scene must stay" in window.text
    assert not window.app.draft.dropped


@pytest.mark.parametrize("layout", [WATCH, DEBUG])
@pytest.mark.parametrize(
    ("choice", "has_board", "has_curve"),
    [("Layout without", True, True), ("Board", True, False), ("Curve", False, True)],
)
def test_a_picture_can_leave_out_the_controls(
    start, monkeypatch, layout, choice, has_board, has_curve
):
    window, drawn, draw = start(GOALS, layout=layout), [], exporter.draw_frame
    monkeypatch.setattr(exporter, "draw_frame", lambda *given: drawn.append(draw(*given)))
    window.press("T")
    window.click("Film")
    window.click(choice)
    window.press("Esc", "P")
    (canvas,) = drawn
    words = [each for each, _ in canvas.texts]
    assert not any(region.command for region in canvas.regions)
    assert (bool(boards(canvas)), "Steps until all have a goal" in words) == (has_board, has_curve)
    assert pygame.image.load(window.folder / "goals-001.png").size == canvas.surface.size


def test_a_paused_storyboard_can_be_explored_and_then_goes_on_unchanged(window, tmp_path):
    (path := tmp_path / "x.toml").write_text(
        'scenario = "garbage"\nlayout = "watch"\n[[scene]]\ncaption = "Look"\nplay = 30\nspeed = 10'
    )
    window.app.open(path)
    window.wait(1)
    played = window.session
    window.press("Space")
    step = window.simulation.step
    assert "Look" in window.text
    window.press("F4", "Left", "1", "Right")
    assert "Why it" in window.text
    assert (played.timeline.step, played.timeline.log) == (step, ())
    window.press("Space")
    assert (window.session, "Look" in window.text) == (played, True)
    window.wait(2.5)
    assert (window.app.lesson, played.timeline.step, played.timeline.log) == (None, 30, ())
    window.app.recovery.wait()
    (kept,) = window.app.recovery.folder.glob("*.symbio")
    assert open_comparison(kept).comparison.simulation.learner(0).name == "q"


@pytest.mark.slow
def test_scenes_are_moved_titled_and_added_and_stay_so_in_a_saved_run(trained, start):
    trained.press("Left", "Left", "Shift+F")
    step, trained.session.view.camera.zoom = trained.simulation.step, 2.0
    planned = captions(trained)
    trained.press("Ctrl+Down")
    trained.click("Add a title")
    trained.type("Part two")
    trained.click("Add this moment")
    added = trained.app.dialog.chosen
    trained.type("word " * 18)
    check_legible(trained.canvas)
    scenes = trained.app.draft.kept
    assert [each.words for each in scenes[:3]] == [planned[1], "Part two", planned[0]]
    mine = scenes[added]
    assert (mine.step, mine.shot.zoom, mine.shot.follow, mine.seconds) == (step, 2, "a", 6)
    trained.press("Esc", "Ctrl+S")
    trained.close()
    later = start(GOALS, layout=WATCH)
    later.app.open(later.folder / "goals-001.symbio")
    captions(later)
    assert later.app.draft.kept == scenes
    later.click("Start again")
    assert [each.caption for each in later.app.draft.kept] == planned


def test_rewording_a_question_changes_the_question_and_adds_no_caption():
    draft = FilmDraft(load_storyboard("sociality"))
    number = next(at for at, e in enumerate(draft.scenes) if e.quiz.ask and not e.caption)
    draft.reword(number, "Who?")
    with pytest.raises(UserError, match="140"):
        draft.reword(number, "Who? " * 40)
    assert (draft.scenes[number].quiz.ask, draft.scenes[number].caption) == ("Who?", "")


def test_the_scene_edits_of_an_earlier_release_still_apply(trained):
    planned = captions(trained)
    trained.press("Esc")
    trained.session.run.attached_edits = ((0, planned[0], "Mine", 2.0, False),)
    save_run(trained.session.run, path := trained.folder / "old.symbio")
    trained.app.open(path)
    assert (captions(trained)[0], trained.app.draft.kept[0].seconds) == ("Mine", 2)
