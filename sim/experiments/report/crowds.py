"""These tables and figures show a crowd's groups: how large they are, and what a member earns."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from sim.charts.description import rgb
from sim.charts.drawer import COLOURS, PERCENT, draw
from sim.experiments.analysis.groups import group_measure, group_word
from sim.experiments.analysis.measures import learner_measure, limits_of, measures_of
from sim.experiments.analysis.results import ResultSet
from sim.experiments.design.conditions import Condition
from sim.experiments.report import figures
from sim.experiments.report.contents import Picture, ResultTable, Section
from sim.strategies.weights import MUTUALISM, SELFISH

if TYPE_CHECKING:
    from matplotlib.figure import Figure

GROUP_COLOURS = {MUTUALISM: COLOURS[2], SELFISH: COLOURS[3]}
_MOST_FAINT_LINES = 20
_ABOUT_GROUPS = "A group is the agents that have one strategy at the time."
_ABOUT_REWARDS = "A run in which it has no member is left out of its reward."


def group_tables(results: ResultSet, condition: Condition) -> list[ResultTable]:
    """Return a table of the groups, and another of how they end if their sizes can change."""
    groups = results.groups(condition)

    def table(header: list[str], names: Sequence[str], note: str = "") -> ResultTable:
        rows = [[group_word(each), *_cells(results, condition, each, names)] for each in groups]
        return ResultTable(header, rows, note)

    if not condition.can_change:
        return [table(["group", "agents", "reward of one"], ["size", "reward"])]
    note = f"{_ABOUT_GROUPS} {_ABOUT_REWARDS}"
    return [
        table(["group", "agents", "share", "reward of one"], ["size", "share", "reward"], note),
        table(["in the last episode", "share", "runs with any left"], ["final_share", "survives"]),
    ]


def group_sections(results: ResultSet, conditions: Sequence[Condition]) -> list[Section]:
    """Return a section with a row for each group and learner of each crowd, if there is a crowd."""
    header, names = ["condition", "group", "agents", "reward of one"], ["size", "reward"]
    if changing := any(each.can_change for each in conditions):
        header, names = [*header, "last share"], [*names, "final_share"]
    rows, linked = [], list[Condition]()
    for condition in (each for each in conditions if each.scenario.is_crowd):
        own = [
            [group_word(each), *_cells(results, condition, each, names)]
            for each in results.groups(condition)
            if any(group_measure("share", each) in run.measures for run in results.runs(condition))
        ]
        measures = measures_of(condition.scenario)
        for learner, count in Counter(plan.learner for plan in condition.scenario.agents).items():
            if measure := measures.get(learner_measure(learner)):
                reward = results.estimate(condition, measure.name).show(measure)
                own.append([f"with {learner}", str(count), reward, *[""] * changing])
        rows += [["" if place else condition.name, *row] for place, row in enumerate(own)]
        linked += [condition] * len(own)
    table = ResultTable(header, rows, _ABOUT_GROUPS if changing else "", 2, linked)
    return [Section("Groups", [table])] if rows else []


def _cells(results: ResultSet, condition: Condition, group: str, names: Sequence[str]) -> list[str]:
    """Return some of a group's measures as a table shows them. "size" is its mean size."""

    def cell(name: str) -> str:
        measure = measures_of(condition.scenario)[
            group_measure(name.replace("size", "share"), group)
        ]
        found = results.estimate(condition, measure.name)
        if name == "size":
            return f"{(found.mean or 0) * len(condition.scenario.agents):.1f}".removesuffix(".0")
        if name == "survives":
            return f"{(found.mean or 0) * found.runs:,.0f} of {found.runs:,}"
        return found.show(measure)

    return list(map(cell, names))


def group_pictures(results: ResultSet, condition: Condition) -> list[Picture]:
    """Return pictures of the groups over time, if a crowd has more than one."""
    if len(results.groups(condition)) < 2:
        return []
    caption = f"One member's reward in an episode. {figures.CURVE_CAPTION} {_ABOUT_REWARDS}"
    pictures = [Picture("groups", caption, partial(_draw_groups, results, condition, "reward"))]
    if condition.can_change:
        caption = (
            f"Each group's share of the agents. {figures.CURVE_CAPTION} "
            f"A faint line is a seed, of the first {_MOST_FAINT_LINES} at most."
        )
        draw_shares = partial(_draw_groups, results, condition, "share")
        pictures.insert(0, Picture("shares", caption, draw_shares))
    return pictures


def _draw_groups(results: ResultSet, condition: Condition, name: str, figure: "Figure") -> None:
    (axes,) = figures.panel_axes(figure, 1, 3.8)
    (episodes, found), curves = results.measure_curves(condition), []
    spare = [each for each in COLOURS if each not in GROUP_COLOURS.values()]
    for number, group in enumerate(results.groups(condition)):
        measure = group_measure(name, group)
        colour = GROUP_COLOURS.get(group, spare[number % len(spare)])
        limits, values = limits_of(condition.scenario, measure), found[measure]
        own = figures.SeedCurves(group_word(group), episodes, values, limits, color=rgb(colour))
        curves.append(own)
        if name == "share" and len(values) > 1:  # A mean would hide that runs go different ways.
            seeds = np.transpose(values[:_MOST_FAINT_LINES])
            axes.plot(episodes, seeds, color=colour, lw=0.5, alpha=0.3)
    draw(axes, figures.curves_chart("", curves, [condition], None))
    if name == "share":
        axes.set(ylabel="share of the agents", ylim=(-0.02, 1.02))
        axes.yaxis.set_major_formatter(PERCENT)
    else:
        axes.set(ylabel="reward of one member")
        axes.set_ylim(bottom=0 if axes.dataLim.y0 >= 0 else None)
    figure.legend(loc="outside upper left", ncols=5)
