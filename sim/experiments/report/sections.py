"""Which conditions are compared, and the table and figure of their differences."""

from collections.abc import Sequence
from functools import partial

from sim.experiments import seed_figures
from sim.experiments.analysis.results import ResultSet
from sim.experiments.design.conditions import Condition, Contrast
from sim.experiments.report.contents import RARE_RUNS, Picture, ResultTable, Section
from sim.worlds.declarations import Measure

DIFFERENCES = (
    "Each is the first condition minus the second, seed by seed, with a 95% interval. "
    f"Intervals are not widened for the number of comparisons. {RARE_RUNS}"
)


def against_first_values(conditions: Sequence[Condition]) -> tuple[Contrast, ...]:
    """Compare each condition with those that have the first value of one of its factors."""
    by_values = {tuple(each.factors.values()): each for each in conditions}
    firsts = next(iter(by_values))
    return tuple(
        Contrast(condition, by_values[*values[:place], first, *values[place + 1 :]])
        for place, first in enumerate(firsts)
        for values, condition in by_values.items()
        if values[place] != first
    )


def difference_sections(results: ResultSet, measure: Measure) -> list[Section]:
    if not (pairs := results.experiment.comparisons):
        return []
    rows = [
        [
            pair.condition.name,
            pair.baseline.name,
            results.difference(pair, measure.name).show(measure),
        ]
        for pair in pairs
    ]
    header = ["condition", "minus", measure.label]
    table = ResultTable(header, rows, DIFFERENCES, 2, [pair.condition for pair in pairs])
    caption = "Each dot is one seed's difference. A diamond is their mean, with its 95% interval."
    if len(pairs) > seed_figures.MOST_ROWS:
        caption += f" These are the first {seed_figures.MOST_ROWS}; the table has all."
    draw = partial(seed_figures.differences, results=results, measure=measure)
    return [Section("Differences", [table, Picture("differences", caption, draw)])]
