"""Each lesson is played as it is shipped, with all its seeds, and held against its own words."""

import pygame
import pytest

from render.layouts.drawing import draw_frame
from render.layouts.frame import prepare_frame
from render.state.view import WATCH
from render.video.playback import playing_scenes
from render.video.reading import reading_seconds
from render.video.storyboard import course, load_storyboard
from sim.running.edits import SetStrategy

ARROWS = {"U": "Up", "D": "Down", "L": "Left", "R": "Right"}
# These keys solve each lesson's steering task. The player then skips to the end.
SOLUTIONS = {
    "learning": "LL",
    "sociality": "UUU",
    "mutualism": "UUURUULUUULLURURURURU",
    "recharging": (
        "URUURUURUULUUUULUURURUURUUURUULULRURUDDDDDDURUUDDDDDDDD"
        "UUUURUUUURUUUUUURUULULUULUUULUUUUDDDDDDDRUUURUUUURUUUR"
    ),
    "groves": "UUUDLLLLUUDDDDRUUURRRULLDDDUULUDURDDLLDRDRRUUUURDDLLLURRULLDDDDRRUUUULLLD",
    "any-map": "ULUUUUUUDULUDLLULULLURUUUUULURUUULUUDDDDDDDDLUUUUUUULUUUDDDDDDURU",
}


def steered(session, keys):
    tried = session.copy_as_shown()
    tried.view.layout = WATCH
    tried.steering.toggle()
    while tried.player.job:
        tried.update(1, 10)
    for key in keys:
        assert tried.steering.takes(ARROWS[key])
    tried.steering.skip_to_the_end()
    while tried.steering.busy:
        tried.steering.update(10, 10)
    return tried


def painted(session, mutualists):
    tried = session.copy_as_shown()
    if mutualists:
        tried.edits.make(SetStrategy.read(tried.simulation.scenario, "mutualism", mutualists))
    tried.run.advance(6 * tried.simulation.world.setting_max_steps)
    return tried


def check_task(name, session, quiz):
    """Check that doing nothing fails the task, and that there is a way to do it."""
    if quiz.steer:
        idle, solved = steered(session, ""), steered(session, SOLUTIONS[name])
    else:
        idle, solved = painted(session, ()), painted(session, tuple(range(32)))
    assert [quiz.goal.holds(each) for each in (session, idle, solved)] == [False, False, True]


def test_the_course_is_in_order_and_has_the_released_names():
    assert [each.lesson for each in course()] == [1, 2, 3, 4, 5, 6, 7]
    assert {"sociality", "mutualism", "recharging", "groves"} < {each.name for each in course()}


@pytest.mark.slow
@pytest.mark.parametrize("name", [each.name for each in course()])
def test_a_lesson_is_true_readable_and_can_be_done(name):
    storyboard = load_storyboard(name)
    session, surface = storyboard.new_session(), pygame.Surface((1024, 600))
    for scene in storyboard.scenes:
        for _ in playing_scenes(session, [scene], rate=0):  # Each stage gets only its last frame.
            pass
        assert not session.slide.failed_claims, scene.words
        caption = session.view.caption or ""
        assert set("{…").isdisjoint(caption), "A figure is unknown."
        assert reading_seconds(caption) <= scene.stages[-1].seconds, caption
        canvas = draw_frame(surface, prepare_frame(session, wait=True))
        drawn = " ".join(words for words, _ in canvas.texts)
        for words in caption, scene.quiz.ask, *scene.quiz.labels, scene.quiz.task:
            assert words in drawn
        if scene.quiz.task:
            check_task(name, session, scene.quiz)
    assert 180 <= sum(each.seconds for scene in storyboard.scenes for each in scene.stages) <= 300
    assert all(any(getattr(e.quiz, kind) for e in storyboard.scenes) for kind in ("ask", "task"))
