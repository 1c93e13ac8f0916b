"""How soon each lesson starts, and how long its audience waits. Name some, or else it takes all."""

import os
import subprocess
import sys
from collections import defaultdict
from time import perf_counter, sleep

from benchmarks.measuring import report, seconds_for
from benchmarks.window import looping
from render.state.view import WATCH
from render.video.storyboard import course
from sim.experiments.kept.runs import SWITCH
from sim.scenarios.reading import DEFAULT_SCENARIO, load_scenario

_UNNOTICED = 0.1  # seconds


def taking(name: str) -> None:
    """Go on as soon as each scene has been read, and skip the tasks, until all else is ready."""
    with looping(load_scenario(DEFAULT_SCENARIO), WATCH) as loop:
        app, began = loop.app, perf_counter()
        app.open_lesson(name)
        lesson, waits, frames = app.lesson, defaultdict[int, float](float), list[float]()
        assert lesson
        loop.tick()
        while app.lesson and lesson.is_behind:
            loop.tick()
        start = perf_counter() - began
        while lesson.is_rehearsing or app.runs.sampler.busy or not frames:
            if app.lesson is not lesson:
                raise SystemExit(f"{name} ended early: {app.session.notices.current}")
            if not (lesson.moving or lesson.is_behind):
                lesson.go_on()
            frames.append(seconds_for(loop.tick))
            sleep(max(0, 1 / 60 - frames[-1]))
            if lesson.is_behind:
                waits[lesson.number + 1] += max(frames[-1], 1 / 60)
    report(f"{name}: its first scene plays", f"{start:.2f} s", "2 s", start <= 2)
    report(f"{name}: all its scenes are ready", f"{perf_counter() - began:.0f} s")
    late = [f"{wait:.1f} s after scene {at}" for at, wait in waits.items() if wait > _UNNOTICED]
    report(f"{name}: waits", ", ".join(late) or "none", "none", not late)
    report(f"{name}: longest frame", f"{max(frames) * 1000:.0f} ms")


def main() -> None:
    os.environ[SWITCH] = "0"
    names = sys.argv[1:] or [each.name for each in course()]
    if len(names) == 1:
        taking(names[0])
        return
    for name in names:  # In a process of its own, no lesson gains from the one before.
        subprocess.run([sys.executable, "-m", "benchmarks.lessons", name], check=True)


if __name__ == "__main__":
    main()
