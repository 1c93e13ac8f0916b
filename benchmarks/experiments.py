"""How fast experiments run, and how they scale: `python -m benchmarks experiments`.

Each figure is of the whole command, from its start to its exit. Run it on an idle machine.
"""

import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import psutil

from sim.support import pool

MAIN = Path(__file__).parent.parent / "main.py"
MABU = "sweep garbage --vary strategy=self-improvement,mutualism --seeds 20 --jobs 2"
LONG_JOB = "train garbage --seeds 400 --jobs"
SCALING = "train garbage --jobs 2 --seeds"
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


def main() -> None:
    cost("train garbage")  # compiles the engine, if need be
    print(f"{pool.core_count()} cores")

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
