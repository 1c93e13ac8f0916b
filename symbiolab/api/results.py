"""This is what the experiments return in Python."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sim.experiments.analysis.measures import main_measure, shared_measures
from sim.experiments.analysis.statistics import Estimate
from sim.experiments.design.conditions import Condition, Contrast
from sim.experiments.execution.episodes import episode_rows
from sim.experiments.report import exports
from sim.experiments.report.contents import Report
from sim.experiments.report.exports import FinishedExperiment, Row
from sim.support.errors import UserError, known_name, quoted
from symbiolab.api.factors import plain_value

if TYPE_CHECKING:
    from matplotlib.figure import Figure

ConditionChoice = str | Mapping[str, Any]  # its name, or values that only it has


class Results:
    """The results of `sweep`, `tournament`, `dilemma` or `evaluate`.

    `runs`, `curves`, `seed_curves`, `episodes`, `differences` and `conditions` are lists of dicts,
    which `pandas.DataFrame` takes as they are. `print` shows the command's tables, and a notebook
    its figures too. Each key of the command's JSON, such as `payoffs`, is also an attribute.
    """

    def __init__(self, finished: FinishedExperiment) -> None:
        self._finished, self._results = finished, finished.results

    @cached_property
    def runs(self) -> list[Row]:
        """Return a row for each run: the varied names, its seed, and each measure."""
        return list(exports.run_rows(self._finished, with_settings=False))

    @cached_property
    def conditions(self) -> list[Row]:
        """Return a row for each condition and measure: its mean, interval, and every setting."""
        return list(exports.summary_rows(self._results))

    @cached_property
    def differences(self) -> list[Row]:
        """Return a row for each comparison and measure: the condition minus its `baseline`."""
        return list(exports.difference_rows(self._results))

    @cached_property
    def curves(self) -> list[Row]:
        """Return a row for each condition and episode: each measure, its `_low` and its `_high`."""
        return list(exports.curve_rows(self._results))

    @cached_property
    def seed_curves(self) -> list[Row]:
        """Return a row for each run and episode, with each measure."""
        return list(exports.seed_curve_rows(self._results))

    @cached_property
    def episodes(self) -> list[Row]:
        """Return a row for each episode that the means cover. This plays every run once more."""
        return list(episode_rows(self._results))

    def difference(
        self, condition: ConditionChoice, baseline: ConditionChoice, measure: str | None = None
    ) -> Estimate:
        """Return any condition minus any other, seed by seed, with `mean`, `low` and `high`.

        A condition is given by its name, or by a dict such as {"learner": "q"}.
        """
        pair = Contrast(self._find(condition), self._find(baseline))
        usual = self._finished.report.data.get("measure", main_measure(pair.baseline.scenario).name)
        shared = shared_measures(pair.condition.scenario, pair.baseline.scenario)
        name = known_name("measure", measure or usual, shared)
        return self._results.difference(pair, name)

    def figure(self, name: str | None = None) -> "Figure":
        """Return one of the report's figures, or its first, to change or to save."""
        from sim.experiments.report.sections import set_up_section
        from sim.experiments.report.writing import figure_of

        sections = [*self._finished.report.sections, set_up_section(self._results.experiment)]
        pictures = {each.name: each for each in Report("", sections).pictures}
        return figure_of(pictures[known_name("figure", name or next(iter(pictures)), pictures)])

    def to_json(self) -> dict[str, Any]:
        """Return what the command prints with `--json`."""
        return exports.to_json(self._finished)

    @property
    def notices(self) -> list[str]:
        return list(self._finished.report.notices)

    @property
    def failures(self) -> list[Row]:
        """Return the `condition`, `seed` and `error` of each run that failed."""
        return exports.failure_rows(self._results)

    def __getattr__(self, name: str) -> Any:
        data = self._finished.report.data if "_finished" in vars(self) else {}
        if name not in data:
            raise AttributeError(f"these results have no {name!r}")
        return data[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._finished.report.data]

    def __repr__(self) -> str:
        from symbiolab.terminal import report_text

        return report_text(self._finished.report)

    def _repr_html_(self) -> str:
        from sim.experiments.report.writing import notebook_html

        return notebook_html(self._finished.report)

    def _find(self, choice: ConditionChoice) -> Condition:
        conditions = {each.name: each for each in self._results.experiment.conditions}
        if not isinstance(choice, Mapping):
            return conditions[known_name("condition", choice, conditions)]
        found = [each for each in conditions.values() if _has(each, choice)]
        if len(found) != 1:
            example = dict(next(iter(conditions.values())).factors)
            raise UserError(
                f"{quoted(dict(choice), 80)} fits {len(found)} conditions. "
                f"Give the values of one, as in {example}."
            )
        return found[0]


def _has(condition: Condition, values: Mapping[str, Any]) -> bool:
    """Return whether a condition has these values. They may be in any form that `vary` takes."""
    return all(
        condition.factors.get(name)
        == plain_value(name, str(value) if isinstance(value, Path) else value, condition.scenario)
        for name, value in values.items()
    )
