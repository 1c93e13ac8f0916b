"""One run of an experiment, from its scenario and seed to the record that is kept of it."""

import sys
import tomllib
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sim.engine.curves import Floats
from sim.experiments.analysis.curves import headline_curve, short_curves
from sim.experiments.analysis.measures import Values, measure
from sim.experiments.design.conditions import TRAINING, Schedule
from sim.experiments.design.schedules import following
from sim.inspection.runaways import runaway_notice
from sim.running.outcomes import Outcome, outcome
from sim.running.safety_net import DisagreementError
from sim.running.simulation import Simulation
from sim.scenarios.scenario import Scenario
from sim.support.errors import LearnerError, UserError

FIRST_RELEASE = "0.1.0"  # which hashed states and code in other ways
_CURVES = "curve", "curves"


@dataclass(frozen=True, slots=True, eq=False)
class RunRecord:
    seed: int
    steps: int
    digest: str
    version: str
    outcome: Outcome
    measures: Values
    curve: Floats  # see curves.headline_curve
    runaway: str = ""  # a notice, if its values have run away
    curves: Floats | None = None  # see curves.short_curves; earlier releases kept none

    @classmethod
    def of(cls, trained: Simulation) -> "RunRecord":
        facts = trained.seed, trained.step, trained.digest(), version()
        curves = short_curves(trained)
        return cls(
            *facts,
            outcome(trained),
            measure(trained),
            headline_curve(trained.scenario, curves),
            runaway_notice(trained),
            curves,
        )

    @classmethod
    def from_document(cls, document: dict[str, Any]) -> "RunRecord":
        # Interned, or each of many thousand runs would hold its own copy of every name.
        measures = {sys.intern(name): value for name, value in document["measures"].items()}
        parts: dict[str, Any] = {"measures": measures}
        parts |= {name: np.array(document[name], float) for name in document.keys() & _CURVES}
        return cls(**document | parts)

    def repeats(self, stored: "RunRecord") -> bool:
        """Say whether this is the very run that was stored."""
        if stored.version == FIRST_RELEASE:
            return self.steps == stored.steps and np.allclose(self.curve, stored.curve)
        if (self.digest, list(self.measures)) != (stored.digest, list(stored.measures)):
            return False
        # Users' code also works out measures, which no digest covers.
        ours, theirs = (np.array(list(each.measures.values()), float) for each in (self, stored))
        return np.allclose(ours, theirs, rtol=1e-9, atol=0, equal_nan=True)

    def to_document(self, *, with_curve: bool = True) -> dict[str, Any]:
        names = "seed", "steps", "digest", "version", "outcome", "measures"
        kept = {name: getattr(self, name) for name in _CURVES if with_curve}
        curve = {name: each.tolist() for name, each in kept.items() if each is not None}
        runaway = {"runaway": self.runaway} if self.runaway else {}
        return {name: getattr(self, name) for name in names} | curve | runaway


class Failure(NamedTuple):
    """A run that ended in an error. It is not stored, so the same command tries it again."""

    seed: int
    message: str
    traceback: str

    @classmethod
    def of(cls, seed: int, error: Exception) -> "Failure":
        if isinstance(error, DisagreementError):
            raise error  # it spoils the other runs too
        if isinstance(error, UserError):
            return cls(seed, str(error), error.traceback if isinstance(error, LearnerError) else "")
        return cls(seed, repr(error), "".join(traceback.format_exception(error)))


def train_run(
    scenario: Scenario,
    seed: int,
    report: Callable[[float], None] = lambda _: None,
    course: Schedule = TRAINING,
) -> RunRecord:
    """Train one run. `report` hears, now and then, what share of the training is done."""
    simulation = Simulation(scenario, seed)
    for _ in following(course, simulation):
        report(simulation.episodes / scenario.episodes)
    return RunRecord.of(simulation)


@cache
def version() -> str:
    """Return the version. A checkout has its own, which need not be the installed one."""
    try:
        text = (Path(__file__).parents[2] / "pyproject.toml").read_text(encoding="utf-8")
        project = tomllib.loads(text)["project"]
    except (OSError, ValueError, KeyError):
        project = {}
    ours = project.get("name") == "symbiolab"
    return str(project["version"]) if ours else metadata.version("symbiolab")
