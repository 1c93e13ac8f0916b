"""A record is what an experiment keeps of one run: its measures, short curves and digest."""

import json
import math
import sys
import tomllib
import traceback
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sim.engine.curves import EpisodeRows, Floats
from sim.experiments.analysis.measures import Values, definitions_of, measure
from sim.running.outcomes import Outcome, outcome, runaway_notice
from sim.running.simulation import Simulation
from sim.running.stepping.safety_net import DisagreementError
from sim.scenarios.scenario import Scenario
from sim.storage.migrations.results import FIRST_RELEASE, same_without_digest
from sim.support.errors import LearnerError, UserError

CURVE_POINTS = 64
_CURVE_FIELDS = "curve", "curves"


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
    curves: Floats | None = None  # from `short_curves`; the first release did not store them

    @classmethod
    def of(cls, trained: Simulation) -> "RunRecord":
        curves = short_curves(trained)
        parts = _as_means(trained.scenario, curves).parts(trained.scenario.world.headline)
        return cls(
            seed=trained.seed,
            steps=trained.step,
            digest=trained.digest(),
            version=version(),
            outcome=outcome(trained),
            measures=measure(trained),
            curve=np.column_stack([curves[:, 0], parts]),
            runaway=runaway_notice(trained),
            curves=curves,
        )

    @classmethod
    def from_document(cls, document: dict[str, Any]) -> "RunRecord":
        # Without interning, each of many thousand runs would hold its own copy of every name.
        measures = {sys.intern(name): value for name, value in document["measures"].items()}
        curves = {name: np.array(document[name], float) for name in document.keys() & _CURVE_FIELDS}
        fields: dict[str, Any] = {**document, "measures": measures, **curves}
        return cls(**fields)

    def to_document(self, *, with_curves: bool = True) -> dict[str, Any]:
        names = "seed", "steps", "digest", "version", "outcome", "measures"
        document = {name: getattr(self, name) for name in names}
        for name in _CURVE_FIELDS:
            if with_curves and (curve := getattr(self, name)) is not None:
                document[name] = curve.tolist()
        if self.runaway:
            document["runaway"] = self.runaway
        return document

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
    curve = simulation.state.learning_curve()
    table = np.column_stack([curve.steps, curve.score, *curve.tallies.values()])
    sizes = np.diff(curve.episodes, prepend=0)
    firsts = np.arange(0, len(sizes), math.ceil(len(sizes) / CURVE_POINTS))
    merged_sizes = np.add.reduceat(sizes, firsts)
    means = np.add.reduceat(table * sizes[:, None], firsts) / merged_sizes[:, None]
    return np.column_stack([merged_sizes.cumsum(), means.round(4)])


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
