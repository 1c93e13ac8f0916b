"""This section of a report shows each map, and every setting that differs between conditions."""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from textwrap import shorten
from typing import TYPE_CHECKING, Any

import numpy as np

from sim.charts.drawer import COLOURS, INK
from sim.engine.layout import agent_label
from sim.experiments.design.conditions import Condition, Experiment, describe_agents, show_factors
from sim.experiments.design.factors import Slot
from sim.experiments.design.labels import merge_agents, slot_values
from sim.experiments.report.contents import Picture, ResultTable, Section
from sim.experiments.report.figures import WIDTH, draw_walls
from sim.scenarios.scenario import Scenario
from sim.support.settings import Value

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_MAPS, _MAPS_ACROSS = 6, 3
_THING_MARKERS = "shpDv^PX"
_SMALLEST_LABELLED = 11  # A cell that is fewer points across than this gets no letter.
_WORLD = -1  # This stands in for an agent in the slot of a world's setting.


def set_up_section(experiment: Experiment) -> Section:
    conditions = experiment.conditions
    maps = {(each.scenario.world_name, each.scenario.map): each.scenario for each in conditions}
    numbers = {key: number for number, key in enumerate(maps, 1)}
    rows = [
        [
            each.name,
            str(numbers[each.scenario.world_name, each.scenario.map]),
            describe_agents(each.scenario),
            ", ".join(filter(None, [settings, *map(str, each.schedule.changes)])) or "the defaults",
        ]
        for each, settings in zip(conditions, _differing_settings(conditions), strict=True)
    ]
    note = (
        "These are the settings in play that differ between the conditions of one world, or from "
        "their defaults. runs.csv has every setting, and every map as text."
    )
    table = ResultTable(["condition", "map", "agents", "settings"], rows, note, 4, conditions)
    caption = "Lettered circles are the agents' starts, and dark cells are walls."
    if len(maps) > _MOST_MAPS:
        caption += f" These are the first {_MOST_MAPS} maps of {len(maps):,}."
    draw = partial(_draw_maps, scenarios=list(maps.values())[:_MOST_MAPS])
    return Section("Maps and settings", [Picture("maps", caption, draw), table])


def _differing_settings(conditions: Sequence[Condition]) -> list[str]:
    """For each condition, list the settings that vary or that differ from their defaults."""
    values = [_settings(each.scenario) for each in conditions]
    seen: dict[tuple[str, Slot], set[Value]] = defaultdict(set)
    for condition, own in zip(conditions, values, strict=True):
        for slot, value in own.items():
            seen[condition.scenario.world_name, slot].add(value)
    texts = []
    for condition, own in zip(conditions, values, strict=True):
        scenario = condition.scenario
        shown: dict[int, dict[str, Value]] = {agent: {} for agent, _ in own}
        for (agent, name), value in own.items():
            learner = None if agent == _WORLD else scenario.agents[agent].learner
            varies = len(seen[scenario.world_name, (agent, name)]) > 1
            if varies or value != scenario.default(name, learner):
                shown[agent][name] = value
        texts.append(show_factors(shown.pop(_WORLD) | merge_agents(shown)))
    return texts


def _settings(scenario: Scenario) -> dict[Slot, Value]:
    of_world = {(_WORLD, name): scenario.value(name) for name in scenario.world_settings}
    return of_world | {
        slot: value for slot, value in slot_values(scenario).items() if slot[1] in scenario.catalog
    }


def _draw_maps(figure: "Figure", scenarios: Sequence[Scenario]) -> None:
    columns = min(len(scenarios), _MAPS_ACROSS)
    rows, side = math.ceil(len(scenarios) / columns), 2.6 if columns == _MAPS_ACROSS else 3.6
    figure.set_size_inches(WIDTH, rows * (side + 1.0))
    for number, scenario in enumerate(scenarios, 1):
        axes = figure.add_subplot(rows, columns, number)
        _draw_map(axes, scenario, 72 * side / max(scenario.map.width, scenario.map.height))
        axes.set_title(shorten(f"{number}: {scenario.name}", 100 // columns, placeholder="…"))


def _draw_map(axes: "Axes", scenario: Scenario, cell: float) -> None:
    """Draw a map whose cells are `cell` points across."""
    layout, size = scenario.map, float(np.clip(0.68 * cell, 4, 24))

    def mark(places: Sequence[tuple[int, int]], marker: str, colour: str, label: str) -> None:
        axes.plot(*np.transpose(places)[::-1], marker, ms=size, c=colour, mew=0, label=label)

    def write(place: tuple[int, int], text: str, colour: str) -> None:
        if cell >= _SMALLEST_LABELLED:
            axes.text(*place[::-1], text, ha="center", va="center", c=colour, size=0.6 * size)

    draw_walls(axes, layout)
    for kind, thing in enumerate(scenario.world.legend):
        places = {at: letter for letter in thing.characters for at in layout.find(letter)}
        if places:
            marker, colour = _THING_MARKERS[kind % len(_THING_MARKERS)], COLOURS[1 + kind % 7]
            mark(list(places), marker, colour, thing.name)
        for place, letter in places.items() if len(thing.characters) > 1 else ():
            write(
                place, agent_label(thing.characters.index(letter)) if thing.owned else letter, INK
            )
    mark(layout.starts, "o", COLOURS[0], "start")
    for agent, place in enumerate(layout.starts):
        write(place, agent_label(agent), "white")
    below: dict[str, Any] = {"loc": "upper center", "bbox_to_anchor": (0.5, 0)}
    axes.legend(
        **below, ncols=2, markerscale=8 / size, handletextpad=0, columnspacing=0.5, fontsize=9
    )
