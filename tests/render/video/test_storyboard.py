from contextlib import suppress
from pathlib import Path

import pygame
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import symbiolab
from assets import built_in
from render.layouts.drawing import draw_frame
from render.layouts.frame import prepare_frame
from render.video.playback import playing_scenes
from render.video.storyboard import load_storyboard, storyboard_from
from sim.support.errors import UserError
from tests.helpers import command
from tests.render.test_layout import check_legible
from tests.render.video.clips import duration

SHORT = """\
scenario = "goals"
[[scene]]
title = "Über café"
seconds = 0.5
[[scene]]
fork = true
agent = "b"
learner = "q"
strategy = { own = 1, others = 0.5 }
set = { alpha = 0.5 }
overlay = "values"
train = 40
seconds = 0.5
[[scene]]
play = 3
speed = 3
"""


def captions(storyboard):
    """Each scene's, as its last frame shows it."""
    session, found = storyboard.new_session(), []
    for scene in storyboard.scenes:
        for _ in playing_scenes(session, [scene], 2):
            pass
        check_legible(draw_frame(pygame.Surface((1280, 720)), prepare_frame(session, wait=True)))
        found.append(session.view.caption)
    return session, found


def written(tmp_path, data):
    (tmp_path / "demo.toml").write_bytes(data.encode())
    return tmp_path / "demo.toml"


def test_one_file_renders_to_video_and_plays_in_the_window(capsys, tmp_path, window):
    path = written(tmp_path, SHORT)
    assert (
        command(capsys, "record", path, "-o", tmp_path / "demo.mp4", "--size", "320x180").status
        == 0
    )
    assert duration(tmp_path / "demo.mp4") == pytest.approx(2, abs=0.001)
    window.post(pygame.DROPFILE, file=str(path))
    assert "Über café" in window.text
    lesson = window.app.lesson
    window.wait(2.1)
    toured = lesson.session
    assert (window.app.lesson, window.app.title) == (None, "symbiolab - garbage - symbiotic")
    assert toured.simulation.digest() == captions(load_storyboard(path))[0].simulation.digest()
    assert (toured.simulation.weights(1), toured.simulation.value("alpha", 1)) == ((0.5, 1), 0.5)


@pytest.mark.slow
@pytest.mark.parametrize("name", built_in("storyboards"))
def test_the_lessons_button_leads_to_each_storyboard(window, name):
    window.click("Lessons")
    window.click(load_storyboard(name).title)
    assert window.app.lesson.storyboard.title == load_storyboard(name).title
    window.press("Shift+Esc")
    assert (window.app.lesson, window.simulation.step) == (None, 0)


@pytest.mark.parametrize(
    "caption", ["{0} {x} {} {{ %s", "{steps.__class__}", "<b>bold</b> [red]x[/red] $α$"]
)
def test_a_caption_is_plain_text(caption):
    storyboard = storyboard_from(
        {"scenario": "goals", "scene": [{"caption": caption}]}, Path("demo")
    )
    assert captions(storyboard)[1] == [caption]


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + SHORT,
        SHORT.replace("\n", "\r\n"),
        SHORT.replace("\n", " \n\t"),
        SHORT.replace("play", "Play").replace('"q"', '"Q"'),
    ],
    ids=["byte-order mark", "CRLF", "tabs", "capitals"],
)
def test_a_file_as_people_save_it_gives_the_same_run(tmp_path, saved):
    digests = [
        captions(load_storyboard(written(tmp_path, each)))[0].simulation.digest()
        for each in (SHORT, saved)
    ]
    assert digests[0] == digests[1]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("overlay", "overlai", "scene 2: unknown field 'overlai'. Did you mean 'overlay'"),
        ('"q"', '"evil.py:Code"', "scene 2: learner: 'evil.py:Code' is code"),
        ('"b"', '"c"', "scene 2: agent: unknown agent 'c'"),
        ("alpha = 0.5", "alpha = nan", "scene 2: set: alpha must be a number from 0 to 1"),
        ("fork = true", 'side = "left"', "scene 2: side: there is only one side"),
        ("train = 40", "train = 40\nplay = 2", "scene 2: play and train cannot share a scene"),
        ("speed = 3", "speed = -3", "scene 3: speed must be a number"),
        ("speed = 3", "speed = 3\nseconds = 0.1", "scene 3: play needs more seconds"),
        (
            "play = 3",
            "play = 999999",
            "scene 3: 999,999 steps at 3 a second take longer than the limit",
        ),
        ('"Über café"', "7", "scene 1: title must be text"),
        ('"goals"', '"gols"', "scenario: unknown scenario 'gols'"),
    ],
)
def test_a_bad_storyboard_is_refused_before_rendering(capsys, tmp_path, old, new, cause):
    result = command(
        capsys, "record", written(tmp_path, SHORT.replace(old, new)), "-o", tmp_path / "demo.mp4"
    )
    assert (result.status, f"demo.toml: {cause}" in result.err) == (2, True), result.err
    assert not (tmp_path / "demo.mp4").exists()


words = st.sampled_from(
    ["goals", "q", "b", "left", "values", "board", "mutualism", "alpha", "own", "Why"]
)
values = st.recursive(
    st.one_of(words, st.text(max_size=8), st.booleans(), st.integers(), st.floats(), st.dates()),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(words, inner, max_size=2),
    max_leaves=3,
)
fields = """title caption seconds play train outcome speed
fork side agent learner strategy set overlay tab layout"""
scenes = st.lists(
    st.dictionaries(st.sampled_from(fields.split()), values, max_size=2) | values, max_size=2
)
tops = st.sampled_from(["scenario", "seed", "learner", "strategy", "settings", "theme", "scene"])


@settings(max_examples=250)
@given(scenes, st.dictionaries(tops, values, max_size=1))
def test_any_document_gives_a_storyboard_or_a_clear_error(scenes, top):
    with suppress(UserError):
        assert storyboard_from({"scenario": "goals", "scene": scenes, **top}, Path("demo")).scenes


def test_a_storyboard_can_start_from_a_saved_run(tmp_path):
    run = symbiolab.Run("goals").swap("q").train(5)
    run.save(tmp_path / "mine.symbio")
    text = 'scenario = "mine.symbio"\n[[scene]]\nplay = 3\nseconds = 0.1'
    storyboard = load_storyboard(written(tmp_path, text))
    showings = [captions(storyboard)[0].simulation.digest() for _ in range(2)]
    assert showings == [run.step(3).digest()] * 2
    with pytest.raises(UserError, match="seed: a saved run has its own"):
        load_storyboard(written(tmp_path, "seed = 1\n" + text))
