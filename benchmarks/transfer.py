"""How well agents travel: `python -m benchmarks transfer`, for docs/reference/results.md."""

import logging
from collections.abc import Iterable, Sequence

import numpy as np

from sim.experiments.analysis.measures import COUNT
from sim.experiments.analysis.statistics import estimate
from sim.plugins.built_in import LEARNERS
from sim.scenarios.maps.random_maps import random_scenario
from sim.worlds.contract.declarations import Measure
from symbiolab import Run, evaluate
from symbiolab.api.arguments import ScenarioLike

RUNS = 40  # of each learner. Run n goes to random map n, so the samples are independent
MEASURES = {"garbage": Measure("delivered", ""), "goals": Measure("steps", "")}
COLUMNS = "at home", "at home, greedy", "with a stranger", "other map", "untrained", "trained there"


def played(runs: Sequence[Run], on: ScenarioLike, name: str, greedy: bool = False) -> list[float]:
    """Return a measure for one run's own agents, or for both mixtures of two runs' agents."""
    rows = evaluate(runs, on=on, greedy=greedy, seed=RUNS + runs[0].seed, jobs=1).runs
    return [row[name] for row in rows if len(runs) == 1 or row["a_from"] != row["rest_from"]]


def samples(world: str, learner: str, name: str) -> Iterable[Sequence[float]]:
    runs = [Run(world, learner=learner, seed=seed).train() for seed in range(RUNS)]
    for greedy in False, True:
        yield [played([run], world, name, greedy)[0] for run in runs]
    yield [float(np.mean(played(runs[n : n + 2], world, name))) for n in range(0, RUNS, 2)]
    maps = [random_scenario(world, seed) for seed in range(RUNS)]
    yield [played([run], other, name)[0] for run, other in zip(runs, maps, strict=True)]
    natives = [Run(other, learner=learner, seed=seed) for seed, other in enumerate(maps)]
    yield [played([run], run.scenario, name)[0] for run in natives]
    yield [played([run.train()], run.scenario, name)[0] for run in natives]


def main() -> None:
    logging.getLogger("symbiolab").setLevel(logging.ERROR)  # Some agents are untrained on purpose.
    for world, measure in MEASURES.items():
        print(f"\n{world}: {measure.name}\n| learner | {' | '.join(COLUMNS)} |")
        for learner in LEARNERS:
            found = (estimate(each, COUNT) for each in samples(world, learner, measure.name))
            cells = (each.show(measure) for each in found)
            print(f"| `{learner}` | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
