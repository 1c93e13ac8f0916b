"""How well team learns, and what each ingredient adds: python -m benchmarks.team [PART ...]

The random maps count up from --first-map, and each is run once, on the seed of its number.
Team's defaults were chosen on maps below 1,000.
"""

import argparse
import statistics
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from benchmarks.measuring import report, seconds_for, use_one_core
from sim.experiments.analysis.measures import SHARE, UNLIMITED, Values, measure
from sim.experiments.analysis.statistics import Estimate, estimate
from sim.running.simulation import Simulation
from sim.scenarios.maps.random_maps import random_scenario
from sim.scenarios.reading import load_scenario
from sim.scenarios.scenario import Scenario
from sim.worlds.contract.declarations import Measure
from sim.worlds.contract.optimum import optimum

FRESH_MAPS = 10_000
LEAST_SPEED_RATIO = 0.5
_SHARE = Measure("", "", share=True)
_SPEED_SEEDS = 9
_SPEED_STEPS = 500_000  # one training in the garbage world


class Benchmark(NamedTuple):
    """Some scenarios to train on, and the mean score that team should reach in them."""

    name: str
    scenario: Callable[[int], Scenario]  # makes the scenario for a run's number
    runs: int
    target: float
    slack: int | None = None  # in the goals world, how many steps over the optimum still succeed
    relative: bool = False  # the target is a multiple of what the paper's learner gets

    @property
    def measure(self) -> Measure:
        return Measure("", "", share=self.slack is not None)

    def score(self, scenario: Scenario, found: Values) -> float | None:
        if self.slack is None:
            return found[scenario.world.headline]
        steps, best = found["finish_steps"], optimum(scenario.world)
        if steps is None or best is None or best.steps is None:
            return False
        return steps <= best.steps + self.slack


def random_goals(agents: int, side: int = 7, episodes: int = 3000) -> Callable[[int], Scenario]:
    def scenario(number: int) -> Scenario:
        made = random_scenario("goals", number, rows=side, columns=side, agents=agents)
        return made.with_setting("episodes", episodes)

    return scenario


def random_shift(number: int) -> Scenario:
    return random_scenario("garbage", number).with_assignments(load_scenario("shift").settings)


GARBAGE = (
    Benchmark("built-in garbage map", lambda _: load_scenario("garbage"), 50, 10.3),
    Benchmark(
        "random 9 × 9 garbage maps", lambda number: random_scenario("garbage", number), 100, 10.3
    ),
)
SHIFT = Benchmark("shift", lambda _: load_scenario("shift"), 20, 60)
RANDOM_SHIFTS = Benchmark("shift on random maps", random_shift, 50, 5, relative=True)
MOST_STRANDED = {SHIFT: 0.10, RANDOM_SHIFTS: 0.25}
# Team should equal the best of the papers' learners, each with the strategy that suits it.
DILEMMAS = {
    Benchmark("coins", lambda _: load_scenario("coins"), 50, 1, relative=True): "q mutualism",
    Benchmark("commons", lambda _: load_scenario("commons"), 50, 1, relative=True): "sociality",
}
GOALS = (
    Benchmark("built-in goals map, in 4 steps", lambda _: load_scenario("goals"), 500, 0.99, 0),
    Benchmark("7 × 7 goals, 2 agents, at the optimum", random_goals(2), 300, 0.95, 0),
    Benchmark("7 × 7 goals, 4 agents, within a step", random_goals(4), 300, 0.90, 1),
)
LARGE_GOALS = Benchmark(
    "15 × 15 goals, 4 agents, 1,000 episodes", random_goals(4, 15, 1000), 50, 0, 1
)
# Each method is a learner and its settings. The last is a paper's learner with team's settings.
GARBAGE_ABLATION = (
    "team",
    "team pooling=false",
    "team own_cell=false",
    "team own_condition=false",
    "team stranding_ends=false",
    "team trace_decay=0",
    "team initial_value=0",
    "team gamma=0.9",
    "team epsilon=0.05 epsilon_decay=1",
    "symbiotic initial_value=400 gamma=0.97 epsilon=0.1 epsilon_decay=0.999",
)
SHIFT_ABLATION = (
    "team",
    "team own_condition=false",
    "team stranding_ends=false",
    "team alpha=0.1 gamma=0.97 initial_value=400",
    "symbiotic initial_value=1000 alpha=0.15 gamma=0.99 epsilon=0.1 epsilon_decay=0.999",
)
GOALS_ABLATION = (
    "team",
    "team pooling=true",
    "team trial=0",
    "team initial_value=0",
    "team alpha=0.3",
    "team epsilon=0",
    "team credit=all",
    "sociality initial_value=1 alpha=1 epsilon=0.1",
)


@cache
def _runs(task: Benchmark, method: str, first: int) -> list[tuple[Scenario, Values]]:
    """Train a method, which is a learner's name followed by any strategy's name and settings."""
    learner, *rest = method.split()
    runs = []
    for number in range(first, first + task.runs):
        scenario = task.scenario(number).with_learners(learner)
        for word in rest:
            if "=" in word:
                scenario = scenario.with_assignments([word])
            else:
                scenario = scenario.with_strategies(word)
        runs.append((scenario, measure(Simulation(scenario, number).train())))
    return runs


def measured(task: Benchmark, method: str, first: int) -> Estimate:
    scores = [task.score(*run) for run in _runs(task, method, first)]
    return estimate(scores, SHARE if task.measure.share else UNLIMITED)


def stranded(task: Benchmark, method: str, first: int) -> Estimate:
    return estimate([found["stranded"] for _, found in _runs(task, method, first)], SHARE)


def targets(first: int) -> None:
    baselines = dict.fromkeys([*GARBAGE, *MOST_STRANDED], "symbiotic")
    for task, baseline in (baselines | DILEMMAS | dict.fromkeys(GOALS, "sociality")).items():
        theirs, ours = (measured(task, each, first) for each in (baseline, "team"))
        least = task.target * ((theirs.mean or 0) if task.relative else 1)
        report(f"{task.name}: {baseline}", theirs.show(task.measure))
        met = (ours.mean or 0) >= least
        report(f"{task.name}: team", ours.show(task.measure), task.measure.show(least), met)
        if most := MOST_STRANDED.get(task):
            theirs, ours = (stranded(task, each, first) for each in (baseline, "team"))
            report(f"{task.name}, stranded: {baseline}", theirs.show(_SHARE))
            met = (ours.mean or 0) < most
            report(f"{task.name}, stranded: team", ours.show(_SHARE), f"under {most:.0%}", met)


def ablation(first: int) -> None:
    for tasks, methods in (GARBAGE, GARBAGE_ABLATION), ((*GOALS, LARGE_GOALS), GOALS_ABLATION):
        print()
        _print_row(["method", *(task.name for task in tasks)])
        for method in methods:
            shown = (measured(task, method, first).show(task.measure) for task in tasks)
            _print_row([f"`{method}`", *shown])
    print()
    _print_row(["method", "shift: delivered", "stranded"])
    for method in SHIFT_ABLATION:
        delivered = measured(SHIFT, method, first).show(SHIFT.measure)
        _print_row([f"`{method}`", delivered, stranded(SHIFT, method, first).show(_SHARE)])


def _print_row(cells: Sequence[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def speed(first: int) -> None:
    """Compare team's speed with symbiotic's. They take turns, so a busy machine slows both."""
    for world in "garbage", "goals":
        _seconds(world, "team", first)  # compiles, or loads the cache
        ratio = statistics.median(
            _seconds(world, "symbiotic", seed) / _seconds(world, "team", seed)
            for seed in range(first, first + _SPEED_SEEDS)
        )
        name = f"{world}: team's steps per second over symbiotic's"
        report(name, f"{ratio:.2f}", str(LEAST_SPEED_RATIO), ratio >= LEAST_SPEED_RATIO)


def _seconds(world: str, learner: str, seed: int) -> float:
    simulation = Simulation(load_scenario(world).with_learners(learner), seed)
    return seconds_for(lambda: simulation.advance(_SPEED_STEPS))


def main() -> None:
    parts = {part.__name__: part for part in (targets, ablation, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(parts)}; else, all")
    parser.add_argument("--first-map", type=int, default=FRESH_MAPS)
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"there is no part called {unknown.pop()}")
    use_one_core()
    for name in arguments.parts or parts:
        parts[name](arguments.first_map)


if __name__ == "__main__":
    main()
