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
    """What an agent learned in another run. Nothing changes it, so many runs can share it."""

    learner: str
    digest: str  # of all that it holds
    source: str = field(compare=False)  # the saved run as the user named it, if it was one
    home: Any = field(compare=False, repr=False)  # the scenario that its rows' keys belong to
    rows: Rows = field(compare=False, repr=False)
    memory: Mapping[str, Any] = field(compare=False, repr=False)  # its learner's fields
    settings: Mapping[str, Value] = field(compare=False, repr=False)  # as they stood, ε included
    leaning: int = field(compare=False, repr=False)  # among equally near things, as it learned with

    @property
    def name(self) -> str:
        return Path(self.source).stem or "an unsaved run"

    def decays(self, setting: str) -> bool:
        return self.settings.get(f"{setting}_decay") != 1


@dataclass(frozen=True)
class AgentPlan:
    learner: str
    strategy: Weights | None = None  # for the learner that it starts with
    settings: Mapping[str, Value] = field(default_factory=dict)
    adaptation: str = ""  # the name of a strategy that changes those weights
    start: WarmStart | None = None

    def start_for(self, learner: str | None = None) -> WarmStart | None:
        """Return what it begins with under its first learner, or under another."""
        fits = self.start and self.start.learner == (learner or self.learner)
        return self.start if fits else None
