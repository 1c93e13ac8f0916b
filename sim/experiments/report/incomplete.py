"""Plain findings, for an experiment whose own analysis needs runs that have failed."""

from sim.experiments.analysis.measures import main_measure
from sim.experiments.analysis.results import ResultSet
from sim.experiments.report.contents import INTERVALS, Report, ResultTable, Section


def incomplete_findings(title: str, results: ResultSet) -> Report:
    conditions, rows = results.experiment.conditions, []
    for condition in conditions:
        measure = main_measure(condition.scenario)
        rows.append([condition.name, measure.label, results.shown(condition, measure.name)])
    table = ResultTable(["condition", "measure", "mean"], rows, INTERVALS, 2, conditions)
    about = "The analysis needs runs that failed, so each condition is only listed."
    return Report(title, [Section("", [about, table])])
