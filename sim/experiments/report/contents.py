"""What an experiment found, in a form that the terminal and the HTML report both show."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from sim.experiments.design.conditions import Condition, Experiment

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from sim.experiments.analysis.results import ResultSet

RARE_RUNS = (
    "They are too narrow if the seeds miss rare, extreme runs, as fewer than 20 often do for a "
    "skewed measure such as steps."
)
INTERVALS = f"Brackets hold 95% intervals over seeds. {RARE_RUNS}"


@dataclass(frozen=True)
class ResultTable:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""
    text_columns: int = 1  # how many hold words; the rest hold numbers
    conditions: Sequence[Condition | None] = ()  # the one behind each row, if there is one


@dataclass(frozen=True)
class Picture:
    name: str  # of its files
    caption: str
    draw: Callable[["Figure"], None]


@dataclass(frozen=True)
class Judgement:
    claim: str
    verdict: str
    evidence: str


@dataclass(frozen=True)
class Section:
    title: str
    parts: Sequence[str | ResultTable | Picture | Judgement]

    @property
    def pictures(self) -> list[Picture]:
        return [part for part in self.parts if isinstance(part, Picture)]


@dataclass(frozen=True)
class Report:
    title: str
    sections: Sequence[Section]
    data: dict[str, Any] = field(default_factory=dict)  # for --json, beside the runs
    notices: Sequence[str] = ()  # see notices.py

    @property
    def pictures(self) -> list[Picture]:
        return [each for section in self.sections for each in section.pictures]


class Preview(NamedTuple):
    """A section of the findings that can be shown as soon as some conditions have been run."""

    conditions: Sequence[Condition]
    section: Callable[["ResultSet"], Section]


class ExperimentPlan(ABC):
    """An experiment, with the way to read its results."""

    experiment: Experiment
    previews: Sequence[Preview] = ()

    @abstractmethod
    def findings(self, results: "ResultSet") -> Report: ...
