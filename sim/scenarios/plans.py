"""How one agent of a scenario begins."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sim.engine.tables import Rows
from sim.strategies.weights import Weights
from sim.support.settings import Value


@dataclass(frozen=True)
class WarmStart:
    """What an agent learned in another run. It never changes, so many runs can share it."""

    learner: str
    digest: str  # a hash of the fields below, which stands for them in comparisons
    source: str = field(compare=False)  # the path of the saved run, or "" if it was not saved
    learned_in: Any = field(compare=False, repr=False)  # the scenario of the rows' keys
    rows: Rows = field(compare=False, repr=False)
    memory: Mapping[str, Any] = field(compare=False, repr=False)  # the learner's fields
    settings: Mapping[str, Value] = field(compare=False, repr=False)  # their latest values
    leaning: int = field(compare=False, repr=False)  # how it broke ties in `World.nearest`

    @property
    def name(self) -> str:
        return Path(self.source).stem or "an unsaved run"

    def decays(self, setting: str) -> bool:
        return self.settings.get(f"{setting}_decay") != 1


@dataclass(frozen=True)
class AgentPlan:
    """The learner, strategy, settings and warm start with which one agent begins."""

    learner: str
    strategy: Weights | None = None  # None stands for the default strategy of the learner
    settings: Mapping[str, Value] = field(default_factory=dict)
    adaptation: str = ""  # the name of a strategy that changes those weights
    start: WarmStart | None = None

    def start_for(self, learner: str | None = None) -> WarmStart | None:
        """Return the warm start if it is for `learner`, which by default is the first learner."""
        fits = self.start and self.start.learner == (learner or self.learner)
        return self.start if fits else None
