"""A report is sections of text, tables and pictures, which the terminal and HTML can both show."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from sim.experiments.analysis.results import ResultSet
from sim.experiments.design.conditions import Condition, Experiment

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class ResultTable(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""
    text_columns: int = 1  # This many columns hold words, and the rest hold numbers.
    conditions: Sequence[Condition | None] = ()  # the condition that each row links to, if any


class Picture(NamedTuple):
    name: str  # the name of its files, without a suffix
    caption: str
    draw: Callable[["Figure"], object]


class Judgement(NamedTuple):
    """The verdict on one of the papers' claims."""

    claim: str
    verdict: str
    evidence: str


Part = str | ResultTable | Picture | Judgement


class Section(NamedTuple):
    title: str
    parts: Sequence[Part]


@dataclass(frozen=True)
class Report:
    title: str
    sections: Sequence[Section]
    data: dict[str, Any] = field(default_factory=dict)  # extra keys for the JSON
    notices: Sequence[str] = ()  # See analysis/results.py.

    @property
    def pictures(self) -> list[Picture]:
        parts = (part for section in self.sections for part in section.parts)
        return [part for part in parts if isinstance(part, Picture)]


class ExperimentPlan(ABC):
    """A plan is an experiment, together with the way to report its results."""

    experiment: Experiment
    keeps_runs = False  # if so, its runs are kept in the user's cache folder, and are reused
    # Each of these sections can be shown as soon as its conditions have been run.
    previews: Sequence[tuple[Sequence[Condition], Callable[[ResultSet], Section]]] = ()

    @abstractmethod
    def report(self, results: ResultSet) -> Report: ...
