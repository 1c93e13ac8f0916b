"""Frame times, flat-out speed, idle load and start-up. Uses the display if there is one."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from statistics import median
from time import perf_counter, process_time, sleep, time

import numpy as np

from benchmarks.measuring import report, seconds_for, steps_per_second
from benchmarks.scaling import large_scenario
from render.state.player import FLAT_OUT
from render.state.view import DEBUG, VALUES, WATCH, Camera, View
from render.window.app import App
from render.window.input.actions import perform
from render.window.loop import Loop, open_window
from sim.experiments.kept.runs import SWITCH
from sim.history.timeline import Timeline
from sim.running.simulation import Simulation
from sim.scenarios.reading import load_scenario
from sim.scenarios.scenario import Scenario
from symbiolab.api.arguments import random_map, set_up

FRAMES = 1500
STARTS = {"first": 7, "later": 2}  # the seconds allowed before it plays
# Prints the time when the window first shows, and when the first step has been drawn.
_START = """
import sys, time
from symbiolab.cli import main
from render.window.loop import Loop
wait = Loop.wait_for_engine
def waiting(loop):
    loop.screen.show(loop.window.get_surface()); loop.window.flip(); print(time.time()); wait(loop)
Loop.wait_for_engine = waiting
try: main([*sys.argv[1:], "--frames", "2"])
finally: print(time.time())
"""


@contextmanager
def looping(
    scenario: Scenario, layout: str = DEBUG, size: tuple[int, int] = (1280, 720)
) -> Iterator[Loop]:
    if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys():
        os.environ.setdefault("SDL_VIDEODRIVER", "dummy")
    with tempfile.TemporaryDirectory() as folder:
        run, view = Timeline(Simulation(scenario)), View(layout=layout)
        app = App(run, Path(folder), Path(folder, "recovery"), view)
        loop = Loop(app, open_window(app.title, size))
        loop.wait_for_engine()
        yield loop
        app.close()
        loop.window.destroy()


def frame_times(name: str, scenario: Scenario, target: int) -> None:
    """Playing at the default speed after some training, with the overlay and the inspector on."""
    with looping(scenario) as loop:
        app, surface = loop.app, loop.window.get_surface()
        app.session.run.advance(100_000)
        app.session.view.overlay = VALUES
        app.session.player.play()

        def frame() -> None:
            app.update(1 / 60, 1)
            loop.screen.show(surface)

        report_frames(f"{name}, Debug", [seconds_for(frame) * 1000 for _ in range(FRAMES)], target)


def recording() -> None:
    """Whole turns of the loop at 60 frames a second, while the encoder works beside it."""
    with looping(load_scenario("garbage")) as loop:
        loop.app.session.player.play()
        perform(loop.app, "record")
        times = []
        for _ in range(600):
            times.append(seconds_for(loop.tick))
            sleep(max(0, 1 / 60 - times[-1]))
    slow = float(np.percentile(times, 99)) * 1000
    report("while recording: 99th percentile", f"{slow:.1f} ms", "16.7 ms", slow <= 1000 / 60)


def paced(loop: Loop, going_on: Callable[[], object]) -> list[float]:
    """Return the milliseconds that each frame took to work out and draw, at 60 frames a second."""
    app, surface, times = loop.app, loop.window.get_surface(), list[float]()

    def frame() -> None:
        app.update(1 / 60, loop.budget)
        loop.screen.show(surface)

    while not times or going_on():
        times.append(seconds_for(frame) * 1000)
        sleep(max(0, 1 / 60 - times[-1] / 1000))
    return times


def report_frames(name: str, times: list[float], target: int) -> None:
    usual, slow = np.percentile(times, [50, 99])
    report(f"{name}: median frame", f"{usual:.1f} ms")
    report(f"{name}: 99th percentile", f"{slow:.1f} ms", f"{target} ms", slow <= target)


def watching(name: str) -> None:
    """From the opening on: untrained, the time-lapse, and then trained play."""
    with looping(load_scenario(name), WATCH) as loop:
        loop.app.session.player.play()
        loop.app.introduce()
        session, end = loop.app.session, perf_counter() + 25
        opening = paced(loop, lambda: session.seeds.pending or session.player.training)
        report_frames(f"{name}, Watch, during the opening", opening, 8)
        report_frames(f"{name}, Watch", paced(loop, lambda: perf_counter() < end), 8)


def watching_a_crowd(learner: str) -> None:
    """256 robots at 1080p: playing, following one of them, and stepping back."""
    counts = {"rows": 100, "columns": 100, "walls": 480, "trash": 1408, "chargers": 128}
    start = "pretrained" if learner == "neural" else None
    city = set_up(random_map("garbage", 5, **counts), learner, start_from=start, population=256)
    name = f"256 robots with {learner}, Watch at 1080p"
    with looping(city, WATCH, (1920, 1080)) as loop:
        session = loop.app.session
        session.run.advance(280)
        session.player.play()
        for doing in "playing", "following":
            frames = iter(range(600, -1, -1))
            report_frames(f"{name}, {doing}", paced(loop, frames.__next__), 16)
            session.view.camera = Camera(4, follows=True)

        def step_back() -> None:
            perform(loop.app, "back")
            loop.tick()
            while session.player.job:
                loop.tick()

        slowest = max(seconds_for(step_back) for _ in range(120)) * 1000
        report(f"{name}: slowest of 120 steps back", f"{slowest:.0f} ms", "100 ms", slowest <= 100)


def comparing(command: str) -> None:
    """From the click until every board plays its median seed."""
    scenario = load_scenario("garbage")
    for learner in scenario.learners:
        Simulation(scenario.with_learners(learner)).advance(1)
    with looping(scenario) as loop:
        session, began = loop.app.session, perf_counter()
        perform(loop.app, command)
        times = paced(loop, lambda: not all(each.done for each in session.seeds.of_boards))
        seconds, count = perf_counter() - began, len(session.run.boards)
        times += paced(loop, lambda: session.seeds.pending or session.player.job)
    target = ("5 s", seconds <= 5) if count == 2 else ()
    report(f"20 seeds for each of {count} boards", f"{seconds:.1f} s", *target)
    report_frames(f"Compare, {count} boards, while the seeds train", times, 16)


def flat_out(name: str) -> None:
    scenario, ratios = load_scenario(name), []
    for _ in range(3):
        with looping(scenario) as loop:
            loop.app.session.player.speed = FLAT_OUT
            loop.app.session.player.play()
            began = perf_counter()
            while perf_counter() - began < 3:
                loop.tick()
            steps, seconds = loop.app.session.timeline.step, perf_counter() - began
        ratios.append(steps / seconds / steps_per_second(scenario, steps))
    ratio = median(ratios)
    report(f"{name}: flat out in the window, against headless", f"{ratio:.0%}", "70%", ratio >= 0.7)


def idle() -> None:
    with looping(load_scenario("garbage"), WATCH) as loop:
        loop.tick()
        loop.app.runs.sampler.wait()
        for _ in range(40):  # until the hint under the pointer has appeared
            loop.tick(may_sleep=True)
        began, used = perf_counter(), process_time()
        while perf_counter() - began < 5:
            loop.tick(may_sleep=True)
        load = (process_time() - used) / (perf_counter() - began)
    report("paused: share of a core", f"{load:.1%}", "5%", load < 0.05)


def start_up() -> None:
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | dict.fromkeys(["NUMBA_CACHE_DIR", "XDG_STATE_HOME"], folder)
        for scenario, (turn, target) in product(([], ["city"], ["orchard"]), STARTS.items()):
            began, name = time(), " ".join([*scenario, turn, "start"])
            command = [sys.executable, "-c", _START, *scenario]
            printed = subprocess.check_output(command, env=environment)
            shown, playing = (float(each) - began for each in printed.split())
            report(f"{name}: the window appears", f"{shown:.1f} s", "2 s", shown <= 2)
            report(f"{name}: it plays", f"{playing:.1f} s", f"{target} s", playing <= target)


def main() -> None:
    os.environ[SWITCH] = "0"
    frame_times("garbage", load_scenario("garbage"), 8)
    frame_times("goals", load_scenario("goals"), 8)
    frame_times("8 robots on 64 × 64", large_scenario("garbage", 64, 8, 400), 16)
    watching("garbage")
    watching("goals")
    watching_a_crowd("neural")
    watching_a_crowd("q")
    comparing("compare-strategies")
    comparing("compare-learners")
    recording()
    flat_out("garbage")
    flat_out("goals")
    idle()
    start_up()


if __name__ == "__main__":
    main()
