"""During a lesson, a few commands work the lesson, and the others wait until it is explored."""

from render.panels.question import CHOICES
from render.window.app import App
from render.window.lessons.lesson import Lesson

_TURNS = {"next-scene": True, "previous-scene": False}
_LED_TURNS = {"play": True, "step": True, "back": False}  # Some clickers send the arrows.


def lesson_takes(app: App, lesson: Lesson, name: str) -> bool:
    """Do what a command means in a lesson. Return False if it is to do its usual job."""
    turns = _TURNS | (_LED_TURNS if lesson.is_led and not lesson.explored else {})
    if name == "escape":
        _escape(app, lesson)
    elif name in turns and not lesson.explored:
        (lesson.go_on if turns[name] else lesson.go_back)()
    elif name in turns or (name == "play" and lesson.paused):
        app.resume_lesson()
    elif lesson.paused or lesson.explored:
        if not lesson.explored:
            lesson.explore()
        lesson.touched = True
        return False
    elif name == "play":
        lesson.paused = True
    elif name in CHOICES:
        lesson.choose(CHOICES.index(name))
    elif name == "save" and lesson.is_led:
        app.show_answers()
    return True


def _escape(app: App, lesson: Lesson) -> None:
    """Explore, or come back. Whatever the person has opened meanwhile is closed first."""
    if not lesson.is_led:
        app.end_lesson()
    elif not lesson.explored:
        lesson.explore()
    elif lesson.scene.quiz.steer or not (lesson.touched and app.session.escape()):
        app.resume_lesson()
