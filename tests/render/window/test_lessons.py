"""A lesson in the window, as a speaker gives it and as a student takes it."""

import re

import pytest

from render.layouts.frame import prepare_frame
from render.video.storyboard import load_storyboard
from sim.support.errors import UserError
from tests.helpers import ROOT
from tests.render.driver import key_event
from tests.render.test_layout import check_legible

LESSON = """\
title = "Near and far"
scenario = "goals"
learner = "q"
layout = "watch"
[settings]
episodes = 30
[[scene]]
caption = "First"
play = 4
speed = 20
wait = true
[[scene]]
ask = "How far will it get?"
options = { "Not far" = "steps < 6", "Further than that, and then a little more" = "otherwise" }
play = 3
seconds = 60
reveal = "Step {steps}"
[[scene]]
scenario = "garbage"
settings = { episodes = 30 }
seed = "median"
train = 30
wait = true
[[scene]]
show = "right"
wait = true
[[scene]]
task = "Make them selfish."
goal = "selfish.share = 1"
"""


@pytest.fixture
def taking(start, tmp_path):
    def taking(text=LESSON, **options):
        window = start("coins", layout="watch", **options)
        (tmp_path / "lesson.toml").write_text(text, encoding="utf-8")
        window.app.open(tmp_path / "lesson.toml")
        window.wait(0.5)
        return window

    return taking


def test_it_waits_and_goes_on_and_back_without_working_anything_out(taking):
    window = taking()
    window.wait(5)
    lesson = window.app.lesson
    assert (lesson.number, window.simulation.step, lesson.busy) == (0, 4, False)
    seen = []
    for command in ["next-scene"] * 5 + ["previous-scene"] * 3:
        window.perform(command)
        seen.append((lesson.number, window.simulation.scenario.name, window.session.view.layout))
        prepare_frame(window.session)
        assert not lesson.is_behind
        assert window.session.view.is_presentation or not window.session.questions.busy
    question, training = (1, "goals", "watch"), (2, "garbage", "watch")
    assert seen[:7] == [*[question] * 3, training, (3, "garbage", "debug"), training, question]
    assert (seen[7][0], window.simulation.step) == (0, 0)


def test_esc_explores_a_copy_with_the_whole_window_and_the_lesson_resumes(taking):
    window = taking()
    own, shown = window.app.runs.current, window.session
    digest = shown.simulation.digest()
    window.press("Esc", "Right", "Right")
    assert (window.simulation.step, "Train" in window.text) == (6, True)
    window.press("N", "W", "E", "Esc", "PageDown")
    assert (window.session, window.simulation.digest()) == (shown, digest)
    window.press("Esc", "Esc")
    assert window.session is shown
    window.press("Shift+Esc")
    assert (window.app.lesson, window.app.runs.sessions) == (None, [own])


@pytest.mark.slow
def test_a_student_predicts_does_a_task_and_saves_the_answers(taking):
    window = taking()
    window.press("Space")
    assert "Predict with a number" in window.text
    window.click("Not far")
    window.press("Space")
    assert "Not this time." in window.text
    assert "Step 7" in window.text
    window.press("PageUp", "2", "Space")  # Too late to count.
    window.press("Space", "Space", "Space", "1")
    window.wait(0.3)
    assert "Not yet: selfish share = 0%." in window.text
    window.press("M", "PageDown")
    assert "Done: selfish share = 100%." in window.text
    window.press("Space")
    window.type("<b>ann</b> {steps}")
    window.press("Tab")
    window.type("=1+1")
    window.press("Enter")
    text = (window.folder / "answers-Near-and-far-b-ann-b-steps-001.txt").read_text("utf-8")
    lines = [each.strip() for each in text.splitlines()]
    assert {"Name: <b>ann</b> {steps}", "Notes: =1+1", "My prediction: Not far"} < {*lines}
    assert {"Measured: steps = 7", "Done: selfish share = 100%."} < {*lines}
    assert re.search("Changes: .*selfish", text)
    window.press("Shift+Esc")
    assert "not saved" not in window.text
    window.app.open_lesson(window.folder.parent / "lesson.toml")
    assert "Name: <b>ann</b>" in window.app.lesson.sheet.to_text()


def test_the_answers_name_the_boards_and_put_a_goal_in_words(taking):
    app = taking((ROOT / "tests/data/lesson.toml").read_text("utf-8")).app
    app.lesson.go_to(2)
    while "Measured" not in app.lesson.sheet.to_text():
        app.lesson.go_on()
        app.update(0, 1)
    text = app.lesson.sheet.to_text()
    assert "Boards, from the left: Q-learning | Sociality\n" in text
    assert "Goal: your result <= the learner's result\n" in text


def test_a_lesson_goes_on_with_its_edits_when_its_scenes_are_closed(taking):
    window = taking()
    window.press("PageDown")
    window.perform("scenes")
    window.press("Ctrl+A")
    window.type("How far now?")
    window.press("Esc")
    window.wait(0.5)
    assert window.app.lesson.number == 1
    assert "How far now?" in window.text
    window.settle()
    assert "How far now?" in (window.folder / "Near-and-far-001.toml").read_text("utf-8")


def test_answers_can_be_saved_after_leaving(taking):
    window = taking()
    window.press("Space", "2", "Shift+Esc")
    window.click("My answers")
    window.press("Enter")
    assert "My prediction: Further" in next(window.folder.glob("*.txt")).read_text()


@pytest.mark.parametrize("next_one", [True, False], ids=["another lesson", "quitting"])
def test_unsaved_answers_are_not_lost(taking, next_one):
    window = taking()
    window.press("Space", "2")
    if next_one:
        window.app.open_lesson(window.folder.parent / "lesson.toml")
    window.close()
    (saved,) = window.folder.glob("*.txt")
    assert "My prediction: Further" in saved.read_text(encoding="utf-8")


def test_a_try_that_was_left_can_be_brought_back(taking):
    window = taking()
    window.app.lesson.go_to(4)
    window.press("1", "Space", "M")
    tried = window.session
    window.press("PageDown", "1")
    assert window.simulation.strategy_name(0) == "mutualism"
    window.press("Ctrl+R")
    assert (window.session, window.simulation.strategy_name(0)) == (tried, "self-improvement")


def test_the_spotlight_fades_from_a_copy_that_stands_still(taking):
    window = taking('scenario = "goals"\n[[scene]]\nspotlight = "a"\nlabel = "Ann"\nwait = true')
    window.wait(1)
    assert "Ann" in window.text
    window.press("Esc")
    window.app.runs.sampler.wait()
    while window.app.needs_frames:
        window.wait(0.1)
    assert "Ann" not in window.text


def test_a_held_arrow_turns_one_scene(taking):
    window = taking()
    window.loop.controls.handle(key_event("Right"))
    assert (window.app.lesson.number, window.loop.controls.busy) == (1, False)


def test_the_curve_of_two_boards_names_them_and_waits_for_the_prediction(taking):
    window = taking((ROOT / "tests/data/lesson.toml").read_text("utf-8"), size=(1024, 600))
    window.app.lesson.go_to(2)
    window.wait(1.1)
    assert "seeds" not in window.text
    window.press("1")
    window.wait(1.5)
    assert re.search(r"of 20 seeds.*Q-learning \d", window.text)
    check_legible(window.canvas)


def test_a_game_is_judged_against_the_learner(taking):
    goal = 'task = "Lose."\nsteer = true\ngoal = "you.result >= rival.result"'
    window = taking(
        f'scenario = "goals"\nlayout = "watch"\n[[scene]]\ntrain = 300\n[[scene]]\n{goal}'
    )
    window.press("Space", "1")
    window.wait(0.3)
    assert window.app.lesson.sheet.attempts == {}
    window.click("Skip to the end")
    window.wait(12)
    game = window.session.steering.game
    window.press("Esc")
    assert f"Done: your result = {game.yours.group:,.0f}, the learner's result = " in window.text


def test_runs_that_do_not_fit_in_memory_are_made_again(taking, monkeypatch):
    monkeypatch.setattr("render.window.lessons.rehearsal._MOST_BYTES", 1)
    window = taking()
    lesson, digests = window.app.lesson, []
    for number in 1, 3, 1:
        lesson.go_to(number)
        waited = lesson.is_behind
        window.wait(0.1)
        digests.append((lesson.number, window.simulation.digest()))
    assert waited
    assert digests[0] == digests[2] != digests[1]


def test_a_scene_that_fails_ends_the_lesson_only_when_it_is_reached(taking):
    scenes = '[[scene]]\nplay = 1\nwait = true\n[[scene]]\nepisode = "typical"'
    window = taking(f'scenario = "garbage"\n{scenes}')
    assert window.app.lesson
    window.press("Space")
    assert window.app.lesson is None
    assert "scene 2: there is no whole episode" in window.text


@pytest.mark.slow
@pytest.mark.parametrize("larger", [0, 3])
def test_every_state_is_legible_in_the_smallest_window(taking, larger):
    window = taking(size=(1024, 600))
    window.press(*["Ctrl+plus"] * larger)
    window.session.notices.clear()
    for key in "Space 1 Space Space Space Esc Esc Space 1 PageDown Space Esc Ctrl+L".split():  # noqa: SIM905
        window.press(key)
        check_legible(window.canvas, may_be_cut=larger and not window.session.slide.card)


def test_the_longest_question_fits_with_large_text(taking):
    options = ", ".join(f'"{f"Option {at} " * 6:.48}" = "steps = {at}"' for at in range(4))
    ask = f'ask = "{"What will they do? " * 8:.140}"\noptions = {{ {options} }}'
    window = taking(f'scenario = "goals"\n[[scene]]\nfork = true\n{ask}', size=(1024, 600))
    window.press(*["Ctrl+plus"] * 3)
    window.session.notices.clear()
    check_legible(window.draw())
    window.press("4")
    check_legible(window.canvas)


def test_the_example_in_the_docs_loads(tmp_path):
    text = re.search(
        r"```toml\n(.*?)```", (ROOT / "docs/reference/lessons.md").read_text("utf-8"), re.S
    )[1]
    (tmp_path / "a.toml").write_text(text, encoding="utf-8")
    assert load_storyboard(tmp_path / "a.toml").scenes[1].quiz.labels[1] == "The mutualists"
    (tmp_path / "a.toml").write_text(text.replace("now.delivered", "now.taken"), encoding="utf-8")
    with pytest.raises(UserError, match="scene 3: claim"):
        load_storyboard(tmp_path / "a.toml")
