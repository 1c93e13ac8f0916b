"""Plain findings, for an experiment whose own analysis needs runs that have failed."""

from sim.experiments.findings import INTERVALS, Findings, ResultTable, Section
from sim.experiments.measures import main_measure
from sim.experiments.results import Results


def incomplete_findings(title: str, results: Results) -> Findings:
    conditions, rows = results.experiment.conditions, []
    for condition in conditions:
        measure = main_measure(condition.scenario)
        rows.append([condition.name, measure.label, results.shown(condition, measure.name)])
    table = ResultTable(["condition", "measure", "mean"], rows, INTERVALS, 2, conditions)
    about = "The analysis needs runs that failed, so each condition is only listed."
    return Findings(title, [Section("", [about, table])])
