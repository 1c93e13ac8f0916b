"""A sample is one set-up trained on many seeds. The window uses it to show what is typical."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from sim.engine.curves import EpisodeRows, Floats
from sim.engine.groups import GroupRows
from sim.experiments.analysis.groups import GroupResult, in_total, occurring
from sim.experiments.analysis.measures import TrainedRun, limits_of
from sim.experiments.analysis.statistics import Estimate, difference
from sim.experiments.kept.keys import TimedEdit
from sim.experiments.kept.runs import KeptRuns
from sim.history.playhead import Log
from sim.running.edits import MomentaryEdit, Reseed, apply_edit
from sim.running.outcomes import latest_result
from sim.running.recording import Recording, field_taps
from sim.running.simulation import Simulation
from sim.scenarios.scenario import Scenario
from sim.support.settings import SEED

SAMPLE_SEEDS = 20
USUAL_PERCENTILES = 10, 90  # A run outside these is unusual.
_SLICE = 100_000  # compiled steps between two looks at whether a seed is still wanted


class SeedRun(NamedTuple):
    value: float  # the main measure, as `train` reports it
    seed: int
    steps: int
    curve: EpisodeRows  # For a crowd it has one column, with the totals.
    # These are means per episode, over the last episodes.
    rewards: Floats = np.zeros(0)  # each agent's unmixed reward
    earned: Floats = np.zeros((0, 0))  # (causer, party): what one agent's actions paid a party
    tallies: Mapping[str, Floats] = MappingProxyType({})  # each agent's count, by name
    events: Mapping[str, Floats] = MappingProxyType({})  # each agent's count, by name
    # Only a crowd has these. They hold the groups that had a member at any time.
    groups: Mapping[str, GroupResult] = MappingProxyType({})
    group_curve: GroupRows | None = None

    @classmethod
    def of(cls, trained: Simulation, events: Mapping[str, Floats]) -> "SeedRun":
        run, curve = TrainedRun(trained), trained.state.learning_curve()
        means = run.means
        tallies = {name: each[0] for name, each in means.tallies.items()}
        whole = latest_result(trained), trained.seed, trained.step, curve
        found = cls(*whole, means.score[0], means.earned[0], tallies, events)
        if not trained.scenario.is_crowd:
            return found
        totals, history = in_total(trained.scenario, curve), trained.state.group_history()
        return found._replace(curve=totals, groups=run.groups, group_curve=occurring(history))

    def to_bytes(self) -> bytes:
        """Return a line of JSON, and then the curve as raw numbers, which are quicker to read."""
        curve, groups = self.curve, self.group_curve
        columns = curve.episodes, curve.steps, curve.score, *curve.tallies.values()
        table = np.column_stack([*columns, *((groups.sizes, groups.rewards) if groups else ())])
        rest = self._asdict() | {"curve": table.shape, "groups": dict(self.groups)}
        del rest["group_curve"]
        return json.dumps(rest, default=np.ndarray.tolist).encode() + b"\n" + table.tobytes()

    @classmethod
    def from_bytes(cls, data: bytes) -> "SeedRun":
        line, _, numbers = data.partition(b"\n")
        value, seed, steps, shape, rewards, earned, *counts, results = json.loads(line).values()
        tallies, events = ({name: np.array(each) for name, each in own.items()} for own in counts)
        table = np.frombuffer(numbers).reshape(shape)
        episodes, end = table[:, 0].astype(np.int64), table.shape[1] - 2 * len(results)
        curve = EpisodeRows.of(
            episodes, table[:, 1:end], 1 if results else len(rewards), (*tallies,)
        )
        groups = {name: GroupResult(*each) for name, each in results.items()}
        history = GroupRows.of(episodes, table[:, end:], [*groups]) if groups else None
        means = np.array(rewards), np.array(earned), tallies, events
        return cls(value, seed, steps, curve, *means, groups, history)


@dataclass(eq=False)
class Sample:
    scenario: Scenario
    episodes: int
    first_seed: int = 0
    log: Log = ()  # Every seed makes these edits, after the same numbers of episodes.
    runs: list[SeedRun] = field(default_factory=list)  # those that have finished, in any order
    error: str = ""
    only_seeds: Sequence[int] = ()  # if there are any, they replace the usual seeds
    under_way: dict[int, float] = field(default_factory=dict)  # how far some seeds are, from 0 to 1

    @property
    def seeds(self) -> Sequence[int]:
        if self.only_seeds:
            return self.only_seeds
        return [(self.first_seed + each) % (int(SEED.high) + 1) for each in range(SAMPLE_SEEDS)]

    @property
    def done(self) -> bool:
        return len(self.runs) == len(self.only_seeds or range(SAMPLE_SEEDS))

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

    def read_kept(self) -> None:
        """Add the runs that are kept on disk from an earlier time."""
        kept, had = self._kept, {run.seed for run in self.runs}
        found = [kept.read(seed) for seed in self.seeds if seed not in had]
        self.runs.extend([SeedRun.from_bytes(data) for data in found if data])

    def train(self, seed: int, wanted: Callable[[], bool] = lambda: True) -> None:
        """Train one seed, add its run and keep it. Give up as soon as `wanted` returns False."""
        kept, simulation, edits = self._kept, Simulation(self.scenario, seed), self._edits

        def finishes(slices: Iterable[object]) -> bool:
            for _ in slices:
                self.under_way[seed] = simulation.episodes / self.episodes
                if not wanted():
                    return False
            return True

        last_ones = self.episodes - len(simulation.state.recent)
        counted_from = max(0, last_ones, *(episodes for episodes, _ in edits))
        try:
            for episodes, edit in *edits, (counted_from, None):
                if not finishes(simulation.training(episodes - simulation.episodes)):
                    return
                if edit:
                    apply_edit(simulation, edit)
            events = {
                each.name: np.zeros(len(simulation.agents)) for each in simulation.world.events
            }
            if not finishes(_counting_events(simulation, self.episodes, events)):
                return
        finally:
            self.under_way.pop(seed, None)
        counted = self.episodes - counted_from
        run = SeedRun.of(simulation, {name: each / counted for name, each in events.items()})
        self.runs.append(run)
        kept.write(seed, run.to_bytes())

    @property
    def _edits(self) -> list[TimedEdit]:
        return [
            (entry.episodes, entry.edit)
            for entry in self.log
            if entry.episodes < self.episodes and not isinstance(entry.edit, MomentaryEdit | Reseed)
        ]

    @cached_property
    def _kept(self) -> KeptRuns:
        return KeptRuns("sample", self.scenario, self.episodes, self._edits)


def _counting_events(
    simulation: Simulation, last_episode: int, counts: dict[str, Floats]
) -> Iterator[None]:
    """Train in slices, and add how often each agent has each event to `counts`."""
    bits = {each.name: bit for bit, each in simulation.world.event_bits().items()}
    recording = Recording(simulation, field_taps(simulation, agents="events"))
    while simulation.episodes < last_episode:
        with recording.running():
            steps = min(max(_SLICE // simulation.step_cost, 1), recording.room)
            simulation.advance(steps, last_episode)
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
