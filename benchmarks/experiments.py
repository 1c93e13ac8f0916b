"""How fast experiments run, and how they scale: `python -m benchmarks experiments`.

Each figure is of the whole command, from its start to its exit. Run it on an idle machine.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
import psutil

from benchmarks.measuring import report
from benchmarks.window import looping
from render.state.view import COMPARE
from sim.compiling import cache
from sim.experiments.kept.runs import SWITCH
from sim.scenarios.reading import load_scenario
from sim.support import pool

MAIN = Path(__file__).parent.parent / "main.py"
MABU = "sweep garbage --vary strategy=self-improvement,mutualism --seeds 20 --jobs 2"
LONG_JOB = "train garbage --seeds 400 --jobs"
SCALING = "train garbage --jobs 2 --seeds"
DILEMMA_SECONDS = {"coins": 5, "commons": 15}
_POLL_SECONDS = 0.1


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # resident at the peak, workers included


def cost(arguments: str) -> Cost:
    start, peak = time.perf_counter(), 0
    command = [sys.executable, str(MAIN), *arguments.split()]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as running:
        while True:
            peak = max(peak, resident_bytes(running.pid))
            try:
                _, messages = running.communicate(timeout=_POLL_SECONDS)
                break
            except subprocess.TimeoutExpired:
                continue
    if running.returncode:
        raise SystemExit(f"{arguments} failed:\n{messages.decode(errors='replace')}")
    return Cost(time.perf_counter() - start, peak / 2**20)


def table_times(arguments: str) -> list[float]:
    """Return the seconds at which each table has been printed, and then the command has ended."""
    start, command = time.perf_counter(), [sys.executable, str(MAIN), *arguments.split()]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as running:
        lines = running.stdout or ()
        times = [time.perf_counter() - start for line in lines if line.startswith(b"Brackets")]
    if running.returncode:
        raise SystemExit(f"{arguments} failed.")
    return [*times, time.perf_counter() - start]


def resident_bytes(process: int) -> int:
    try:
        parent = psutil.Process(process)
        return sum(each.memory_info().rss for each in (parent, *parent.children(recursive=True)))
    except psutil.Error:  # one of them has just ended
        return 0


def dilemma_in_the_window(name: str) -> tuple[float, float]:
    """Return the seconds from the click to the answer, and the frames' 99th percentile in ms."""
    with looping(load_scenario(name), COMPARE) as loop:
        session, frames = loop.app.session, []
        session.seeds.asked = False  # So the board's own seeds give no head start.
        session.player.play()
        loop.tick()
        start = time.perf_counter()
        session.dilemma.show()
        while session.dilemma.shown and not session.dilemma.shown.answer:
            began = time.perf_counter()
            loop.tick()
            frames.append(time.perf_counter() - began)
            time.sleep(max(1 / 60 - frames[-1], 0))
        return time.perf_counter() - start, float(np.percentile(frames, 99)) * 1000


def dilemmas() -> None:
    """Time "Is it a dilemma?" with an empty cache of seeds, and then with all its seeds kept."""
    for name in DILEMMA_SECONDS:
        cost(f"train {name} --episodes 1")  # compiles its world, if need be
    with tempfile.TemporaryDirectory() as empty:
        # The machine code stays where it is, and only the seeds move.
        moved = dict.fromkeys(["XDG_CACHE_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"], empty)
        moved |= {SWITCH: "1", "NUMBA_CACHE_DIR": str(cache.folder().parents[2])}
        with patch.dict(os.environ, moved):
            for name, most in DILEMMA_SECONDS.items():
                for state, target in ("cold", most), ("kept", 2):
                    seconds = cost(f"dilemma {name} --jobs 2").seconds
                    label, met = f"dilemma {name}, {state}", seconds <= target
                    report(f"{label}: the command", f"{seconds:.1f} s", f"{target} s", met)
                    seconds, frame = dilemma_in_the_window(name)
                    figure = f"{seconds:.1f} s; 99% of frames in {frame:.0f} ms"
                    report(f"{label}: the window", figure, f"{target} s", seconds <= target)


def main() -> None:
    cost("train garbage")  # compiles the engine, if need be
    print(f"{pool.core_count()} cores")

    dilemmas()

    times = sorted(cost(MABU).seconds for _ in range(3))
    print(f"Mabu's 2 × 20 runs on two workers: {times[1]:.1f} s, median of 3 (target: 5 s)")

    cost("reproduce --seeds 1 --episodes 1")  # compiles each learner
    *tables, end = table_times("reproduce --jobs 2")
    shown = ", ".join(f"{each:.1f}" for each in tables)
    print(
        f"reproduce: tables after {shown} s, and all after {end:.1f} s (target: the first in 5 s)"
    )

    one, two = cost(f"{LONG_JOB} 1"), cost(f"{LONG_JOB} 2")
    print(
        f"400 runs: {one.seconds:.1f} s on one worker, {two.seconds:.1f} s on two: "
        f"{one.seconds / two.seconds:.2f} times as fast (target: 1.7)"
    )

    few, many = cost(f"{SCALING} 100"), cost(f"{SCALING} 1000")
    print(
        f"100 and 1,000 seeds: {few.seconds:.1f} s and {many.seconds:.1f} s "
        f"({many.seconds / few.seconds:.1f} times); {few.megabytes:.0f} MB and "
        f"{many.megabytes:.0f} MB ({many.megabytes / few.megabytes:.2f} times)"
    )


if __name__ == "__main__":
    main()
