"""The window with 8 agents on 128 × 128, whose tables fill hundreds of megabytes."""

import gc
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from statistics import median
from threading import Event, Thread
from time import perf_counter
from typing import Any, cast

import numpy as np

from benchmarks.measuring import megabytes_in_use, report, seconds_for
from benchmarks.scaling import large_scenario
from benchmarks.window import looping
from render.state.view import VALUES
from render.window.input.actions import perform
from render.window.loop import Loop

LIMIT = 512  # megabytes: the default `memory_limit`


def training(world: str, learner: str) -> Any:
    gc.unfreeze()  # so that the last window's tables do not count in this window's memory
    gc.collect()
    scenario = large_scenario(world, 128, 8, 1000).with_learners(learner)
    return looping(scenario.with_setting("episodes", 20_000 if world == "garbage" else 3000))


def press(loop: Loop, command: str) -> None:
    """Give a command, and turn the loop until its effect has been drawn."""
    with loop.responsive():
        perform(loop.app, command)
    loop.tick()
    while loop.app.session.player.job or loop.app.session.player.training:
        loop.tick()


@contextmanager
def watching(loop: Loop, name: str) -> Iterator[None]:
    """Report the longest time between two frames, and the most memory in use."""
    flips, memory, done = [perf_counter()], [0.0], Event()
    waiting = cast(Any, loop)._waiting
    flip: Callable[[], None] = waiting.flip

    def timed_flip() -> None:
        flip()
        flips.append(perf_counter())

    def sample() -> None:
        while not done.wait(0.005):
            memory.append(megabytes_in_use())

    waiting.flip = timed_flip
    Thread(target=sample, daemon=True).start()
    yield
    done.set()
    waiting.flip, longest, most = flip, np.diff(flips).max() * 1000, max(memory)
    report(f"{name}: longest frame", f"{longest:.0f} ms", "250 ms", longest <= 250)
    report(f"{name}: most memory", f"{most:,.0f} MB", f"{3 * LIMIT:,} MB", most <= 3 * LIMIT)


def stepping_back(world: str, learner: str) -> None:
    with training(world, learner) as loop:
        press(loop, "train")
        loop.app.dialog = None
        name = f"{world}, {learner}, {loop.app.session.simulation.state.size / 2**20:.0f} MB"
        with watching(loop, f"{name}, ←"):
            first, *rest = (seconds_for(lambda: press(loop, "back")) for _ in range(100))
        report(f"{name}, ←: first press", f"{first:.2f} s")
        slowest = max(rest) * 1000
        report(f"{name}, ←: slowest of 99 more", f"{slowest:.0f} ms", "100 ms", slowest <= 100)


def forgetting(world: str) -> None:
    with training(world, "q") as loop, watching(loop, f"{world}, q: train, forget, undo, save"):
        for command in "train", "forget", "undo", "redo", "undo", "outcome", "escape", "save":
            press(loop, command)
            loop.app.dialog = None
        while loop.app.studio.saving:
            loop.tick()


def forking(world: str) -> None:
    with training(world, "team") as loop:
        press(loop, "train")
        loop.app.session.view.overlay = VALUES
        with watching(loop, f"{world}, team, fork"):
            for command in "fork", "strategy", "play":
                press(loop, command)
            times = [seconds_for(loop.tick) * 1000 for _ in range(600)]
        usual, slow = median(times), float(np.percentile(times, 99))
        figure = f"{usual:.0f} ms, {slow:.0f} ms"
        report(f"{world}, team, fork: median frame, 99th percentile", figure, "33 ms", slow <= 33)


CASES: list[Callable[[], None]] = [
    lambda: stepping_back("garbage", "symbiotic"),
    lambda: stepping_back("garbage", "team"),
    lambda: stepping_back("goals", "q"),
    lambda: forgetting("goals"),
    lambda: forking("garbage"),
    lambda: forking("goals"),
]


def main() -> None:
    """Run each case in a new process, so that its memory is measured alone."""
    if sys.argv[1:]:
        CASES[int(sys.argv[1])]()
        return
    for number in range(len(CASES)):
        subprocess.run([sys.executable, "-m", "benchmarks.large_runs", str(number)], check=True)


if __name__ == "__main__":
    main()
