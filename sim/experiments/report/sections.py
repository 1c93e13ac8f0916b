"""These are the parts of a report that several kinds of experiment share."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

from sim.engine.layout import agent_label
from sim.experiments.analysis.measures import definitions_of, earned_name, main_measure, measures_of
from sim.experiments.analysis.results import ResultSet
from sim.experiments.analysis.statistics import INTERVALS, RARE_RUNS
from sim.experiments.design.conditions import Condition, Experiment, describe_agents, show_factors
from sim.experiments.design.labels import differing_slots, merge_agents, slot_values
from sim.experiments.report import figures
from sim.experiments.report.contents import Part, Picture, Report, ResultTable, Section
from sim.experiments.report.crowds import group_pictures, group_tables
from sim.support.errors import counted
from sim.support.settings import Value
from sim.worlds.contract.declarations import Measure
from sim.worlds.contract.mapless import has_map
from sim.worlds.contract.optimum import optimum

_DIFFERENCES_NOTE = (
    "Each is the first condition minus the second, seed by seed, with a 95% interval. "
    f"Intervals are not widened for the number of comparisons. {RARE_RUNS}"
)
_MOST_MAPS = 6
_WORLD = -1  # This stands in for an agent in the slot of a world's setting.


def single_condition_report(title: str, results: ResultSet, condition: Condition) -> Report:
    """Report every measure of one condition."""
    parts: list[Part] = [describe_runs(condition), *_tables(results, condition)]
    if len(condition.seeds) == 1:
        (run,) = results.runs(condition)
        parts += [f"{run.steps:,} steps", f"digest {run.digest}"]
    else:
        parts.append(figures.seed_dots("seeds", results, {"": condition}))
    if condition.schedule.learning:
        draw = partial(figures.learning_curves, results=results, panels={"": condition})
        parts.append(Picture("learning-curve", figures.CURVE_CAPTION, draw))
    parts += group_pictures(results, condition)
    data: dict[str, Any] = {"summary": results.summary(condition)}
    if best := optimum(condition.scenario.world):
        data["yardstick"] = best._asdict()
    return Report(title, [Section("", parts)], data)


def _tables(results: ResultSet, condition: Condition) -> list[ResultTable]:
    """Return a list of the measures, and a matrix of who earned for whom or a crowd's groups."""
    if condition.scenario.is_crowd:
        found = definitions_of(condition.scenario).values()
        totals = [each.measure for each in found if not each.group]
        return [_listing(results, condition, totals), *group_tables(results, condition)]
    agents = range(len(condition.scenario.agents))
    earned = [[earned_name(causer, payee) for payee in agents] for causer in agents]
    rows = [
        [agent_label(causer), *(results.shown(condition, name) for name in names)]
        for causer, names in enumerate(earned)
    ]
    header = ["reward earned by", *(f"for {agent_label(each)}" for each in agents)]
    measures = measures_of(condition.scenario).values()
    rest = [each for each in measures if not any(each.name in names for names in earned)]
    return [_listing(results, condition, rest), ResultTable(header, rows)]


def _listing(results: ResultSet, condition: Condition, measures: list[Measure]) -> ResultTable:
    rows = []
    for measure in measures:
        found = results.estimate(condition, measure.name)
        spread = "" if found.deviation is None else measure.show(found.deviation)
        shown = found.show_mean(measure), found.show_interval(measure), spread
        rows.append([measure.label, *shown, f"{found.runs:,}"])
    if len(condition.seeds) == 1:
        return ResultTable(["measure", "value"], [row[:2] for row in rows])
    return ResultTable(["measure", "mean", "95% interval", "deviation", "runs"], rows, INTERVALS)


def square_table(names: Sequence[str], cells: Iterable[Iterable[str]], note: str) -> ResultTable:
    """Return a table with a row and a column for each name. The columns show only numbers."""
    numbers = [str(number) for number in range(1, len(names) + 1)]
    rows = [[f"{n} {name}", *row] for n, name, row in zip(numbers, names, cells, strict=True)]
    return ResultTable(["", *numbers], rows, note)


def describe_seeds(condition: Condition) -> str:
    seeds = condition.seeds
    return f"Seed {seeds[0]}" if len(seeds) == 1 else f"Seeds {seeds[0]} to {seeds[-1]}"


def describe_runs(condition: Condition, *, on_each_map: bool = False) -> str:
    """Describe which seeds were run, for how long, and what the measures cover."""
    which, scenario = describe_seeds(condition), condition.scenario
    last = min(scenario.episodes, int(scenario.value("outcome_episodes")))
    episodes = counted(scenario.episodes, "episode")
    text = f"{which}, {episodes}. Means per episode cover the last {last:,}."
    if not condition.schedule.learning:
        explores = condition.schedule.exploring
        manner = "exploring as they last did" if explores else "with no exploring"
        played = f"{episodes}{' on each map' if on_each_map else ''}"
        text = f"{which}. Means per episode cover {played}, {manner}."
    if scenario.world.outcome_measures():
        text += " Who finishes, and how, is read from one more episode with no exploring."
    if not on_each_map and (best := optimum(scenario.world)):
        text += f" {str(best).capitalize()}."
    return text


def incomplete_report(title: str, results: ResultSet) -> Report:
    """List the conditions, for an experiment whose own report needs runs that have failed."""
    conditions, rows = results.experiment.conditions, []
    for condition in conditions:
        measure = main_measure(condition.scenario)
        rows.append([condition.name, measure.label, results.shown(condition, measure.name)])
    table = ResultTable(["condition", "measure", "mean"], rows, INTERVALS, 2, conditions)
    about = "The analysis needs runs that failed, so each condition is only listed."
    return Report(title, [Section("", [about, table])])


def difference_sections(results: ResultSet, measure: Measure) -> list[Section]:
    """Return a section on the experiment's contrasts, or no section if it has none."""
    if not (pairs := results.experiment.contrasts):
        return []
    rows = [
        [*(each.name for each in pair), results.difference(pair, measure.name).show(measure)]
        for pair in pairs
    ]
    header = ["condition", "minus", measure.label]
    table = ResultTable(header, rows, _DIFFERENCES_NOTE, 2, [pair.condition for pair in pairs])
    caption = "Each dot is one seed's difference. A diamond is their mean, with its 95% interval."
    if len(pairs) > figures.MOST_ROWS:
        caption += f" These are the first {figures.MOST_ROWS}; the table has all."
    draw = partial(figures.difference_dots, results=results, measure=measure)
    return [Section("Differences", [table, Picture("differences", caption, draw)])]


def set_up_section(experiment: Experiment) -> Section:
    """Show each map, and every setting that differs between conditions."""
    conditions = experiment.conditions
    maps = {(each.scenario.world_name, each.scenario.map): each.scenario for each in conditions}
    numbers = {key: str(number) for number, key in enumerate(maps, 1)}
    rows = []
    for each, settings in zip(conditions, _differing_settings(conditions), strict=True):
        number = numbers[each.scenario.world_name, each.scenario.map]
        given = ", ".join(filter(None, [settings, *map(str, each.schedule.changes)]))
        rows.append([each.name, number, describe_agents(each.scenario), given or "the defaults"])
    note = (
        "These are the settings in play that differ between the conditions of one world, or from "
        "their defaults. runs.csv has every setting, and every map as text."
    )
    table = ResultTable(["condition", "map", "agents", "settings"], rows, note, 4, conditions)
    if not any(has_map(type(each.world)) for each in maps.values()):
        return Section("Settings", [table])
    caption = "Lettered circles are the agents' starts, and dark cells are walls."
    if any(each.scenario.population for each in conditions):
        caption += " Each seed places the other agents."
    if any(each.scenario.value("new_maps") for each in conditions):
        caption += " With new_maps, each episode had a random map with the same contents."
    if len(maps) > _MOST_MAPS:
        caption += f" These are the first {_MOST_MAPS} maps of {len(maps):,}."
    draw = partial(figures.maps, scenarios=list(maps.values())[:_MOST_MAPS])
    return Section("Maps and settings", [Picture("maps", caption, draw), table])


def _differing_settings(conditions: Sequence[Condition]) -> list[str]:
    """For each condition, list the settings that vary or that differ from their defaults."""
    values = []
    for scenario in (each.scenario for each in conditions):
        of_world = {(_WORLD, name): scenario.value(name) for name in scenario.world_settings}
        slots = slot_values(scenario)
        values.append(of_world | {key: slots[key] for key in slots if key[1] in scenario.catalog})
    differing = differing_slots([each.scenario.world_name for each in conditions], values)
    texts = []
    for condition, own in zip(conditions, values, strict=True):
        scenario = condition.scenario
        shown: dict[int, dict[str, Value]] = {agent: {} for agent, _ in own}
        for (agent, name), value in own.items():
            learner = None if agent == _WORLD else scenario.agents[agent].learner
            varies = (agent, name) in differing[scenario.world_name]
            if varies or value != scenario.default(name, learner):
                shown[agent][name] = value
        texts.append(show_factors(shown.pop(_WORLD) | merge_agents(shown)))
    return texts
