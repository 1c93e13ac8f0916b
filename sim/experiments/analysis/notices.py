"""A notice is a warning that a reader must see before trusting an experiment's numbers.

Notices go to the terminal, the report and the JSON. This module makes the notices about maps and
finished runs. The notices about the user's options are in `Experiment.notices`.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby

from sim.experiments.analysis.results import ResultSet
from sim.experiments.design.conditions import Condition, Experiment, show_value
from sim.scenarios.advice import advice_on_cut_episodes
from sim.scenarios.maps.draft import map_problems

_MOST_NAMED = 3


def map_notices(experiment: Experiment) -> Iterator[str]:
    """Yield each problem that a world finds in one of the experiment's maps."""
    scenarios = (each.scenario for each in experiment.conditions)
    for world, layout in dict.fromkeys((each.world_plugin, each.map) for each in scenarios):
        yield from map_problems(world, layout)


def result_notices(results: ResultSet) -> list[str]:
    return [*_cut_episodes(results), *_runaways(results), *_failures(results)]


def _runaways(results: ResultSet) -> Iterator[str]:
    for condition in results.finished:
        if runaways := [run for run in results.runs(condition) if run.runaway]:
            seeds = _describe_seeds([run.seed for run in runaways])
            yield f"{condition.name}, {seeds}: {runaways[0].runaway}"


def _failures(results: ResultSet) -> Iterator[str]:
    for condition in results.experiment.conditions:
        if failures := results.failures(condition):
            first = failures[0]
            seeds = _describe_seeds([each.seed for each in failures])
            alike = all(each.message == first.message for each in failures)
            cause = first.message if alike else f"for seed {first.seed}, {first.message}"
            yield f"Failed, and so left out: {condition.name}, {seeds}: {cause}"


def _describe_seeds(seeds: Sequence[int]) -> str:
    """Return rising seeds in words, as in "seeds 0 to 4, 7"."""
    spans = []
    for _, pairs in groupby(enumerate(seeds), lambda pair: pair[1] - pair[0]):
        first, *rest = (seed for _, seed in pairs)
        spans.append(f"{first} to {rest[-1]}" if rest else str(first))
    return f"{'seeds' if len(seeds) > 1 else 'seed'} {', '.join(spans)}"


def _cut_episodes(results: ResultSet) -> Iterator[str]:
    """Yield advice for the conditions whose episodes often reach `max_steps`."""
    if results.experiment.kind in ("reproduce", "evaluate"):
        return  # The papers' settings are fixed, and the advice only helps agents that learn.
    advised: dict[str, list[str]] = {}
    for condition in results.finished:
        if advice := advice_on_cut_episodes(condition.scenario, _cut_share(results, condition)):
            options = (f"--set {name}={show_value(to)}" for name, to in advice.settings.items())
            cure = (
                f"These settings suit the map: {' '.join(options)}"
                if advice.settings
                else "The settings suit the map, so try another learner or strategy."
            )
            advised.setdefault(f"{advice.problem} {cure}", []).append(condition.name)
    for text, names in advised.items():
        more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
        yield f"{'; '.join(names[:_MOST_NAMED])}{more}: {text}"


def _cut_share(results: ResultSet, condition: Condition) -> float:
    """Estimate the share of the last episodes that were cut, from the runs that never finish."""
    runs = results.runs(condition)
    steps = sum(run.measures["steps"] or 0 for run in runs if run.measures.get("finished") == 0)
    return steps / len(runs) / int(condition.scenario.value("max_steps"))
