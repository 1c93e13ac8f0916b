"""These are the three things that the runner is given: a plan, its options, and a listener."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from sim.experiments.design.conditions import Condition, Experiment
from sim.experiments.report.contents import Report, Section

if TYPE_CHECKING:
    from sim.experiments.analysis.results import ResultSet

ShowProgress = Callable[[float], None]  # It is called with how much of the work is done.


class Preview(NamedTuple):
    """A section of the report that can be shown as soon as some conditions have been run."""

    conditions: Sequence[Condition]
    section: Callable[["ResultSet"], Section]


class ExperimentPlan(ABC):
    """A plan is an experiment, together with the way to report its results."""

    experiment: Experiment
    previews: Sequence[Preview] = ()

    @abstractmethod
    def report(self, results: "ResultSet") -> Report: ...


class RunOptions(NamedTuple):
    """Where an experiment runs and is stored. Most fields are options of the command line."""

    out: Path | None
    jobs: int | None
    cluster: str | None
    max_hours: float
    force: bool
    source: str | None = None  # the scenario, as the user named it
    save: Path | None = None
    program: Sequence[str] = ("symbiolab",)  # the words with which the user starts symbiolab


class Listener(NamedTuple):
    """The runner calls these functions to tell the user what is happening."""

    notify: Callable[[str], None]  # for news of the work, which the report leaves out
    warn: Callable[..., None]  # for notices, which the report repeats
    notices: Collection[str]  # everything that has been passed to `warn`
    # This opens a progress bar, given its label and its total.
    progress: Callable[[str, float], AbstractContextManager[ShowProgress]]
    preview: Callable[[Section], None] | None = None
