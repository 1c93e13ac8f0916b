"""What rewinding costs in time and memory: python -m benchmarks.history [MINUTES flat out]"""

import sys
from functools import partial
from random import Random
from statistics import median
from time import perf_counter

from benchmarks.measuring import megabytes_in_use, report, seconds_for, steps_per_second
from sim.history.timeline import Timeline
from sim.running.simulation import Simulation
from sim.scenarios.reading import load_scenario

RECENT = 10_000_000
TRIES = 40


def measure(name: str, minutes: float) -> None:
    scenario, kept = load_scenario(name), []
    for _ in range(3):
        bare = steps_per_second(scenario, RECENT // 2)
        seconds = seconds_for(partial(Timeline(Simulation(scenario)).advance, RECENT // 2))
        kept.append(RECENT // 2 / seconds / bare)
    cost = 1 - median(kept)
    report(f"{name}: share of the speed that history takes", f"{cost:.0%}", "20%", cost <= 0.2)

    timeline, began = Timeline(Simulation(scenario)), perf_counter()
    for share in 0.5, 1:
        while perf_counter() - began < 60 * minutes * share:
            timeline.advance(100_000)
        used = megabytes_in_use()
        after = f"{minutes * share:g} min, {timeline.step / 1e6:,.0f} million steps"
        report(f"{name}: memory after {after}", f"{used:.0f} MB", "1 GB", used < 1024)

    chance, seeks, backs = Random(0), [], []
    for _ in range(TRIES):
        seeks.append(seconds_for(partial(timeline.seek, timeline.end - chance.randrange(RECENT))))
        backs.append(seconds_for(partial(timeline.seek, timeline.step - 1)))
    seek, back = max(seeks) * 1000, max(backs) * 1000
    report(
        f"{name}: slowest seek in the last 10 million steps",
        f"{seek:.0f} ms",
        "200 ms",
        seek <= 200,
    )
    report(f"{name}: slowest step back", f"{back:.0f} ms", "33 ms", back <= 33)


if __name__ == "__main__":
    for world in "garbage", "goals":
        measure(world, float(sys.argv[1]) if sys.argv[1:] else 0.5)
