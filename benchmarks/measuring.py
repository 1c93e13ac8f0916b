"""What the benchmarks share."""

import os
import sys
from collections.abc import Callable
from time import perf_counter

from sim.running.simulation import Simulation
from sim.scenarios.scenario import Scenario


def use_one_core() -> None:
    """Keep this process and its children to one core, where the system allows it."""
    if sys.platform == "linux":
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})


def seconds_for(work: Callable[[], object]) -> float:
    began = perf_counter()
    work()
    return perf_counter() - began


def steps_per_second(scenario: Scenario, steps: int, seed: int = 0) -> float:
    """Time a run from blank tables, with learning on."""
    Simulation(scenario).advance(1000)  # compiles, or loads the cache
    simulation = Simulation(scenario, seed)
    return steps / seconds_for(lambda: simulation.advance(steps))


def megabytes_in_use() -> float:
    import psutil

    return float(psutil.Process().memory_info().rss / 2**20)


def report(name: str, figure: str, target: str = "", met: bool | None = None) -> None:
    verdict = "" if met is None else f"target {target}: {'met' if met else 'MISSED'}"
    print(f"{name:<58}{figure:>36}   {verdict}".rstrip(), flush=True)
