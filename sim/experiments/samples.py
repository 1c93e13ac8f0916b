"""A sample is one set-up trained on many seeds. The window uses it to show what is typical."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from sim.engine.curves import EpisodeRows, Floats
from sim.experiments.analysis.measures import TrainedRun, limits_of
from sim.experiments.analysis.statistics import Estimate, difference
from sim.history.playhead import Log
from sim.running.edits import MomentaryEdit, Reseed, apply_edit
from sim.running.outcomes import latest_result
from sim.running.recording import Recording, field_taps
from sim.running.simulation import Simulation
from sim.scenarios.scenario import Scenario
from sim.support.settings import SEED

SAMPLE_SEEDS = 20
USUAL_PERCENTILES = 10, 90  # A run outside these is unusual.


class SeedRun(NamedTuple):
    value: float  # the main measure, as `train` reports it
    seed: int
    steps: int
    curve: EpisodeRows
    # The rest are means per episode, over the last episodes.
    rewards: Floats = np.zeros(0)  # each agent's unmixed reward
    earned: Floats = np.zeros((0, 0))  # (causer, payee): what one agent's actions paid another
    tallies: Mapping[str, Floats] = MappingProxyType({})  # each agent's count, by name
    events: Mapping[str, Floats] = MappingProxyType({})  # each agent's count, by name


@dataclass(eq=False)
class Sample:
    scenario: Scenario
    episodes: int
    first_seed: int = 0
    log: Log = ()  # Every seed makes these edits, after the same numbers of episodes.
    runs: list[SeedRun] = field(default_factory=list)  # those that have finished, in any order
    error: str = ""

    @property
    def seeds(self) -> list[int]:
        return [(self.first_seed + each) % (int(SEED.high) + 1) for each in range(SAMPLE_SEEDS)]

    @property
    def done(self) -> bool:
        return len(self.runs) == SAMPLE_SEEDS

    @property
    def values(self) -> list[float]:
        return [run.value for run in self.runs]

    @property
    def mean(self) -> float:
        return float(np.mean(self.values))

    @property
    def typical(self) -> SeedRun:
        """Return the median run: the lower of the middle two, with ties in the order of seeds."""
        runs = sorted(self.runs, key=lambda run: (run.value, run.seed))
        return runs[(len(runs) - 1) // 2]

    def oddity(self, value: float) -> int:
        """Return 1 for a result that is unusually high, −1 for one unusually low, and else 0."""
        low, high = np.percentile(self.values, USUAL_PERCENTILES)
        if value > high:
            return 1
        return -1 if value < low else 0

    def difference_from(self, other: "Sample") -> Estimate:
        """Return how much higher this sample's results are than the other's, seed by seed."""
        return _difference(self, other, len(self.runs), len(other.runs))

    def train(self, seed: int, wanted: Callable[[], bool] = lambda: True) -> None:
        """Train one seed and add its run. Give up as soon as `wanted` returns False."""
        simulation = Simulation(self.scenario, seed)
        edits = [
            (entry.episodes, entry.edit)
            for entry in self.log
            if entry.episodes < self.episodes and not isinstance(entry.edit, MomentaryEdit | Reseed)
        ]
        last_ones = self.episodes - len(simulation.state.recent)
        counted_from = max(0, last_ones, *(episodes for episodes, _ in edits))
        for episodes, edit in *edits, (counted_from, None):
            if not all(wanted() for _ in simulation.training(episodes - simulation.episodes)):
                return
            if edit:
                apply_edit(simulation, edit)
        events = {each.name: np.zeros(len(simulation.agents)) for each in simulation.world.events}
        if not all(wanted() for _ in _counting_events(simulation, self.episodes, events)):
            return
        means, counted = TrainedRun(simulation).means, self.episodes - counted_from
        run = SeedRun(
            latest_result(simulation),
            seed,
            simulation.step,
            simulation.state.learning_curve(),
            means.score[0],
            means.earned[0],
            {name: each[0] for name, each in means.tallies.items()},
            {name: each / counted for name, each in events.items()},
        )
        self.runs.append(run)


def _counting_events(
    simulation: Simulation, last_episode: int, counts: dict[str, Floats]
) -> Iterator[None]:
    """Train in slices, and add how often each agent has each event to `counts`."""
    bits = {each.name: bit for bit, each in simulation.world.event_bits().items()}
    recording = Recording(simulation, field_taps(simulation, agents="events"))
    while simulation.episodes < last_episode:
        with recording.running():
            simulation.advance(max(recording.room // simulation.step_cost, 1), last_episode)
        happened = recording.take()["events"]
        for name, count in counts.items():
            count += np.count_nonzero(happened & bits[name], axis=0)
        yield


@lru_cache(maxsize=32)
def _difference(sample: Sample, other: Sample, count: int, other_count: int) -> Estimate:
    """Compare the first runs of two samples. This is cached, as every frame asks for it."""
    theirs = {run.seed: run.value for run in other.runs[:other_count]}
    runs = sorted(sample.runs[:count], key=lambda run: run.seed)
    limits = limits_of(sample.scenario, sample.scenario.world.headline)
    return difference([run.value for run in runs], [theirs.get(run.seed) for run in runs], limits)
