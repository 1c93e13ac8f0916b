"""`python -m tools.pictures [NAME…]` works the window as the manual says, and takes pictures."""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from render.video.export import save_picture
from render.video.storyboard import load_storyboard
from sim.scenarios.reading import load_scenario
from tests.render.driver import Driver

FOLDER = Path(__file__).parents[1] / "docs" / "images"


class Picture(NamedTuple):
    scenario: str
    steps: str  # the window's commands, `inspect` for a click on A, or seconds to wait
    seed: int = 0
    strategy: str = ""
    learner: str = ""


PICTURES = {
    "watch": Picture("garbage", "play typical mutualism 5", strategy="selfish"),
    "compare": Picture("garbage", "compare-learners 5"),
    "dilemma": Picture("commons", "train dilemma 2"),
    "crowd": Picture("city", "train play 5", strategy="mutualism=24,selfish"),
    "lesson": Picture("garbage", "first-question 2"),
    "for-the-others": Picture("coins", "train inspect costliest-choice"),
    "no-return": Picture("shift", "train inspect no-return", learner="symbiotic"),
    "was-it-right": Picture("garbage", "train inspect worst-choice"),
    "habits": Picture("garbage", "train inspect habits", seed=395, strategy="selfish"),
    "life": Picture("goals", "train inspect life", seed=100),
    "sways": Picture("garbage", "learner-5 play 2 inspect"),
}


def _go_to_first_question(window: Driver) -> None:
    storyboard = load_storyboard("mutualism")
    window.app.start_lesson(storyboard)
    asking = (at for at, each in enumerate(storyboard.scenes) if each.quiz.ask)
    window.app.lesson.go_to(next(asking))
    while window.app.lesson.is_behind:
        window.loop.tick()


def take(name: str, scratch: Path) -> None:
    picture = PICTURES[name]
    scenario = load_scenario(picture.scenario)
    if picture.learner:
        scenario = scenario.with_learners(picture.learner)
    if picture.strategy:
        scenario = scenario.with_strategies(picture.strategy)
    window = Driver(scratch, scenario, seed=picture.seed, layout="watch")
    for step in picture.steps.split():
        if step.isdigit():
            window.wait(int(step))
        elif step == "inspect":
            window.session.navigator.inspect(0)
        elif step == "first-question":
            _go_to_first_question(window)
        else:
            window.perform(step)
        window.wait_for_seeds()
        window.settle()
    window.session.notices.clear()
    window.draw()
    save_picture(window.surface, FOLDER / f"{name}.png")
    window.close()


if __name__ == "__main__":
    os.environ["SDL_VIDEODRIVER"] = "dummy"
    for name in sys.argv[1:] or PICTURES:
        with TemporaryDirectory() as scratch:
            take(name, Path(scratch))
        print(name)
