"""These tables and figures show a crowd's groups: how large they are, and what a member earns."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from sim.charts.description import rgb
from sim.charts.drawer import COLOURS, PERCENT, draw
from sim.experiments.analysis.groups import group_measure, group_word
from sim.experiments.analysis.measures import limits_of, measures_of
from sim.experiments.analysis.results import ResultSet
from sim.experiments.design.conditions import Condition
from sim.experiments.report import figures
from sim.experiments.report.contents import Picture, ResultTable
from sim.strategies.weights import MUTUALISM, SELFISH

if TYPE_CHECKING:
    from matplotlib.figure import Figure

GROUP_COLOURS = {MUTUALISM: COLOURS[2], SELFISH: COLOURS[3]}
_MOST_FAINT_LINES = 20
_ABOUT_GROUPS = "A group is the agents that have one strategy at the time."
_ABOUT_REWARDS = "A run in which it has no member is left out of its reward."


def group_tables(results: ResultSet, condition: Condition) -> list[ResultTable]:
    """Return a table of the groups, and another of how they end if their sizes can change."""
    groups, measures = results.groups(condition), measures_of(condition.scenario)

    def cells(group: str, *names: str) -> list[str]:
        named = (group_measure(name, group) for name in names)
        return [results.estimate(condition, each).show(measures[each]) for each in named]

    def size(group: str) -> str:
        share = results.estimate(condition, group_measure("share", group)).mean or 0
        return f"{share * len(condition.scenario.agents):.1f}".removesuffix(".0")

    def survivals(group: str) -> str:
        left = results.values(condition, group_measure("survives", group))
        return f"{left.sum():,.0f} of {len(left):,}"

    if not condition.can_change:
        rows = [[group_word(each), size(each), *cells(each, "reward")] for each in groups]
        return [ResultTable(["group", "agents", "reward of one"], rows)]
    rows = [[group_word(each), size(each), *cells(each, "share", "reward")] for each in groups]
    ends = [[group_word(each), *cells(each, "final_share"), survivals(each)] for each in groups]
    note = f"{_ABOUT_GROUPS} {_ABOUT_REWARDS}"
    return [
        ResultTable(["group", "agents", "share", "reward of one"], rows, note),
        ResultTable(["in the last episode", "share", "runs with any left"], ends),
    ]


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
