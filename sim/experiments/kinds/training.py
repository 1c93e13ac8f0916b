"""Training is the simplest experiment: one scenario, on one seed or many."""

from collections.abc import Sequence

from sim.experiments.analysis.results import ResultSet
from sim.experiments.design.changes import read_changes, schedule_of, unused_setting_notices
from sim.experiments.design.conditions import Condition, Experiment, describe_agents
from sim.experiments.design.factors import FactorRequest
from sim.experiments.report.contents import ExperimentPlan, Report
from sim.experiments.report.sections import single_condition_report
from sim.scenarios.scenario import Scenario


class Training(ExperimentPlan):
    def __init__(
        self, scenario: Scenario, seeds: range, changes: Sequence[FactorRequest] = ()
    ) -> None:
        scenario, checked = read_changes(changes, scenario)
        schedule = schedule_of(checked, scenario)
        name = ", then ".join([describe_agents(scenario), *map(str, schedule.changes)])
        self._condition = Condition(name, scenario, seeds, schedule=schedule)
        notices = unused_setting_notices((), [self._condition])
        self.experiment = Experiment("train", (self._condition,), tuple(notices))

    def report(self, results: ResultSet) -> Report:
        title = f"{self._condition.scenario.name}: {self._condition.name}"
        return single_condition_report(title, results, self._condition)
