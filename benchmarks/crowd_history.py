"""What setting up, rewinding, editing and saving a crowd cost: python -m benchmarks.crowd_history

Times are the process's CPU time. Each crowd is in the garbage world, as dense as in `city`.
"""

import gc
import math
import tempfile
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path
from random import Random
from statistics import median
from time import process_time

from benchmarks.measuring import report
from sim.history.snapshots import MOST_BYTES
from sim.history.timeline import Timeline
from sim.running.edits import SetStrategy
from sim.running.simulation import Simulation
from sim.scenarios.maps.random_maps import random_scenario
from sim.scenarios.pretrained import LEARNER, with_pretrained
from sim.scenarios.scenario import Scenario
from sim.storage.saved_runs import open_run, save_run

FEW, MANY = 32, 256
TRIES = 40
CITY = {"agents": 64, "walls": 120, "trash": 352, "chargers": 32}  # on 50 × 50 cells
# Between two steps back it plays up to this many steps, which take about a third of a second.
MOST_STEPS_BETWEEN = {LEARNER: 200, "q": 4000}


def crowd(learner: str, agents: int) -> Scenario:
    share = agents / CITY["agents"]
    side = round(50 * math.sqrt(share))
    counts = {name: round(count * share) for name, count in CITY.items()}
    scenario = random_scenario("garbage", 2, rows=side, columns=side, **counts)
    scenario = scenario.with_learners(learner)
    return with_pretrained(scenario) if learner == LEARNER else scenario


def milliseconds_for(work: Callable[[], object]) -> float:
    began = process_time()
    work()
    return (process_time() - began) * 1000


def report_times(name: str, times: list[float], target: int | None = None) -> None:
    figure = f"median {median(times):.1f} ms, slowest {max(times):.0f} ms"
    report(name, figure, f"{target} ms", None if target is None else max(times) < target)


def megabytes_held(scenario: Scenario) -> float:
    """Return what a run without history has allocated, after ten episodes."""
    tracemalloc.start()
    simulation = Simulation(scenario).train(10)
    gc.collect()
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    del simulation
    return held / 2**20


def measure_memory(learner: str) -> None:
    few, many = (megabytes_held(crowd(learner, agents)) for agents in (FEW, MANY))
    figure = f"{few:.1f} MB to {many:.1f} MB, × {many / few:.1f}"
    met = many / few <= MANY / FEW
    report(f"{learner}: memory, {FEW} to {MANY} agents", figure, f"× {MANY // FEW}", met)


def measure_history(learner: str) -> None:
    scenario, chance = crowd(learner, MANY), Random(0)
    report_times(
        f"{learner}: setting up",
        [milliseconds_for(lambda: Simulation(scenario).prepare()) for _ in range(5)],
        500,
    )
    timeline, backs, most_bytes = Timeline(Simulation(scenario)), [], 0

    def step_back() -> float:
        return milliseconds_for(partial(timeline.seek, timeline.step - 1))

    for _ in range(TRIES):
        timeline.advance(chance.randint(1, MOST_STEPS_BETWEEN[learner]))
        backs.append(step_back())
        most_bytes = max(most_bytes, timeline.snapshots.size + timeline.playhead.rewind_bytes)
    report_times(f"{learner}: a step back after playing", backs, 100)
    figure = f"{most_bytes >> 20} MB, in {timeline.step:,} steps"
    report(f"{learner}: most history", figure, f"{MOST_BYTES >> 20} MB", most_bytes <= MOST_BYTES)
    report_times(f"{learner}: 200 steps back in a row", [step_back() for _ in range(200)], 100)
    report_times(
        f"{learner}: a step forward",
        [milliseconds_for(partial(timeline.advance, 1)) for _ in range(1000)],
    )

    def edit_and_step(edit: SetStrategy) -> None:
        timeline.edit(edit)
        timeline.advance(1)

    for name, agents in ("M", tuple(range(MANY))), ("a brush stroke", (3, 40, 200)):
        edits = [SetStrategy.read(scenario, each, agents) for each in ("selfish", "mutualism")]
        times = [milliseconds_for(partial(edit_and_step, each)) for each in edits * (TRIES // 2)]
        report_times(f"{learner}: {name}, and the next step", times, 10)
    backs = []
    for _ in range(TRIES // 8):
        timeline.seek(chance.randrange(1, timeline.end))
        backs.append(step_back())
    report_times(f"{learner}: a step back after a jump", backs, 100)


def measure_files(learner: str) -> None:
    timeline = Timeline(Simulation(crowd(learner, MANY)))
    timeline.advance(1025)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "crowd.symbio")
        saving = milliseconds_for(partial(save_run, timeline, path))
        opening = milliseconds_for(partial(open_run, path))
        figure = f"{path.stat().st_size / 2**20:.0f} MB, {saving:,.0f} ms, {opening:,.0f} ms"
    report(f"{learner}: a file of 1,025 steps, saving, opening", figure)


if __name__ == "__main__":
    for each in LEARNER, "q":
        Simulation(crowd(each, FEW)).train(1)  # compiles, or loads the cache
        gc.freeze()  # as the window and the commands do
        for measure in measure_memory, measure_history, measure_files:
            measure(each)
