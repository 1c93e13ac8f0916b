"""A record is what an experiment keeps of one run: its measures, short curves and digest."""

import json
import math
import sys
import tomllib
import traceback
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.engine.curves import EpisodeRows, Floats
from sim.engine.groups import GroupRows
from sim.experiments.analysis.measures import Values, curves_of, definitions_of, measure, own_name
from sim.running.outcomes import Outcome, outcome, runaway_notice
from sim.running.simulation import Simulation
from sim.running.stepping.safety_net import DisagreementError
from sim.scenarios.scenario import Scenario
from sim.storage.migrations.results import FIRST_RELEASE, same_without_digest
from sim.support.errors import LearnerError, UserError

CURVE_POINTS = 64
_ARRAY_FIELDS = "curve", "curves", "rewards"


@dataclass(frozen=True, slots=True, eq=False)
class RunRecord:
    """The names of these fields are the keys of a stored run."""

    seed: int
    steps: int
    digest: str
    version: str
    outcome: Outcome
    measures: Values
    curve: Floats  # Each row has the episodes ended, and then the parts of the main measure.
    runaway: str = ""  # a notice, if the learned values have grown without limit
    # From `short_curves` or `_crowd_curves`. The first release did not store them.
    curves: Floats | None = None
    # Each agent's reward in a crowd, whose measures lack it. Dilemmas and tournaments need it.
    rewards: Floats | None = None

    @classmethod
    def of(cls, trained: Simulation) -> "RunRecord":
        scenario, measures, rewards = trained.scenario, measure(trained), None
        if scenario.is_crowd:
            curves = _crowd_curves(trained, measures)
            parts = curves[:, 1:2]  # The main measure comes first.
            rewards = trained.state.recent_episodes().score.mean(axis=0).round(6)
        else:
            curves = short_curves(trained)
            parts = _as_means(scenario, curves).parts(scenario.world.headline)
        return cls(
            seed=trained.seed,
            steps=trained.step,
            digest=trained.digest(),
            version=version(),
            outcome=outcome(trained),
            measures=measures,
            curve=np.column_stack([curves[:, 0], parts]),
            runaway=runaway_notice(trained),
            curves=curves,
            rewards=rewards,
        )

    @classmethod
    def from_document(cls, document: dict[str, Any]) -> "RunRecord":
        # Without interning, each of many thousand runs would hold its own copy of every name.
        measures = {sys.intern(name): value for name, value in document["measures"].items()}
        curves = {name: np.array(document[name], float) for name in document.keys() & _ARRAY_FIELDS}
        fields: dict[str, Any] = {**document, "measures": measures, **curves}
        return cls(**fields)

    def to_document(self, *, with_curves: bool = True) -> dict[str, Any]:
        names = "seed", "steps", "digest", "version", "outcome", "measures"
        document = {name: getattr(self, name) for name in names}
        for name in _ARRAY_FIELDS:
            if with_curves and (curve := getattr(self, name)) is not None:
                document[name] = np.where(np.isnan(curve), np.array(None), curve).tolist()
        if self.runaway:
            document["runaway"] = self.runaway
        return document

    def rewards_of_agents(self, count: int) -> Floats:
        if self.rewards is not None:
            return self.rewards
        return np.array([self.measures[own_name("reward", each)] for each in range(count)], float)

    @classmethod
    def from_bytes(cls, data: bytes) -> "RunRecord":
        # The version is not part of a kept run's key, as it changes no run.
        return cls.from_document(json.loads(data) | {"version": version()})

    def to_bytes(self) -> bytes:
        return json.dumps(self.to_document()).encode()

    def repeats(self, stored: "RunRecord") -> bool:
        """Return whether this new run came out exactly as the stored run did."""
        if stored.version == FIRST_RELEASE:
            return same_without_digest(self, stored)
        if (self.digest, list(self.measures)) != (stored.digest, list(stored.measures)):
            return False
        # A user's code may also work out measures, and the digest does not cover those.
        ours, theirs = (np.array(list(each.measures.values()), float) for each in (self, stored))
        return np.allclose(ours, theirs, rtol=1e-9, atol=0, equal_nan=True)


class Failure(NamedTuple):
    """A run that ended in an error. It is not stored, so the same command retries it."""

    seed: int
    message: str
    traceback: str

    @classmethod
    def of(cls, seed: int, error: Exception) -> "Failure":
        if isinstance(error, DisagreementError):
            raise error  # The compiled code is wrong, so no other run can be trusted either.
        if isinstance(error, UserError):
            return cls(seed, str(error), error.traceback if isinstance(error, LearnerError) else "")
        return cls(seed, repr(error), "".join(traceback.format_exception(error)))


def short_curves(simulation: Simulation) -> Floats:
    """Return at most `CURVE_POINTS` rows: the episodes ended, then the engine's curve, merged."""
    return _merged_curve(simulation).round(4)


def _merged_curve(simulation: Simulation) -> Floats:
    curve = simulation.state.learning_curve()
    return _merged(curve.episodes, curve.steps, curve.score, *curve.tallies.values())


def _merged(episodes: NDArray[np.int64], *columns: Floats) -> Floats:
    table, sizes = np.column_stack(columns), np.diff(episodes, prepend=0)
    firsts = np.arange(0, len(sizes), math.ceil(len(sizes) / CURVE_POINTS))
    merged_sizes = np.add.reduceat(sizes, firsts)
    means = np.add.reduceat(table * sizes[:, None], firsts) / merged_sizes[:, None]
    return np.column_stack([merged_sizes.cumsum(), means])


def _crowd_curves(simulation: Simulation, names: Collection[str]) -> Floats:
    """Return rows like `short_curves`, but with a column for each named measure with a curve."""
    scenario, history = simulation.scenario, simulation.state.group_history()
    rows = _as_means(scenario, _merged_curve(simulation))
    table = _merged(history.episodes, history.sizes, history.rewards)[:, 1:]
    curves = curves_of(scenario, rows, GroupRows.of(rows.episodes, table, history.names))
    return np.column_stack([rows.episodes, *(curves[n] for n in curves if n in names)]).round(4)


def crowd_measure_curves(scenario: Scenario, runs: Sequence[RunRecord]) -> dict[str, Floats]:
    """Return each measure's curves in several runs of a crowd, as (seeds, points)."""
    shape = len(runs), len(runs[0].curve)
    found = {
        name: np.full(shape, each.if_absent, float)
        for name, each in definitions_of(scenario).items()
        if each.has_curve
    }
    for place, run in enumerate(runs):
        names = [name for name in run.measures if name in found]
        for name, curve in zip(names, np.asarray(run.curves).T[1:], strict=True):
            found[name][place] = curve
    return found


def measure_curves(scenario: Scenario, curves: Floats) -> dict[str, Floats]:
    """Turn the `short_curves` of several seeds into each measure's curves, as (seeds, points)."""
    means = _as_means(scenario, curves.reshape(-1, curves.shape[-1]))
    return {
        name: each.of_means(means).reshape(curves.shape[:2])
        for name, each in definitions_of(scenario).items()
        if each.of_means
    }


def _as_means(scenario: Scenario, rows: Floats) -> EpisodeRows:
    tallies = tuple(each.name for each in scenario.world.tallies)
    return EpisodeRows.of(rows[:, 0].astype(int), rows[:, 1:], len(scenario.agents), tallies)


@cache
def version() -> str:
    """Return symbiolab's version. A checkout's version may differ from the installed one."""
    try:
        text = (Path(__file__).parents[3] / "pyproject.toml").read_text(encoding="utf-8")
        project = tomllib.loads(text)["project"]
    except (OSError, ValueError, KeyError):
        project = {}
    ours = project.get("name") == "symbiolab"
    return str(project["version"]) if ours else metadata.version("symbiolab")
