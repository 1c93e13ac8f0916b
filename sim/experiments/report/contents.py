"""A report is sections of text, tables and pictures, which the terminal and HTML can both show."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from sim.experiments.design.conditions import Condition

if TYPE_CHECKING:
    from matplotlib.figure import Figure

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
    text_columns: int = 1  # This many columns hold words, and the rest hold numbers.
    conditions: Sequence[Condition | None] = ()  # the condition that each row links to, if any


@dataclass(frozen=True)
class Picture:
    name: str  # the name of its files, without a suffix
    caption: str
    draw: Callable[["Figure"], None]


@dataclass(frozen=True)
class Judgement:
    """The verdict on one of the papers' claims."""

    claim: str
    verdict: str
    evidence: str


SectionPart = str | ResultTable | Picture | Judgement


@dataclass(frozen=True)
class Section:
    title: str
    parts: Sequence[SectionPart]

    @property
    def pictures(self) -> list[Picture]:
        return [part for part in self.parts if isinstance(part, Picture)]


@dataclass(frozen=True)
class Report:
    title: str
    sections: Sequence[Section]
    data: dict[str, Any] = field(default_factory=dict)  # extra keys for the JSON
    notices: Sequence[str] = ()  # See analysis/notices.py.

    @property
    def pictures(self) -> list[Picture]:
        return [each for section in self.sections for each in section.pictures]
