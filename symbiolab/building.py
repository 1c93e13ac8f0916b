"""From what a Python caller gives, to a checked scenario."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias, cast

from sim.learners.base import Learner
from sim.plugins.loading import load_listed, plugin_from_class
from sim.plugins.plugin import AnyPlugin
from sim.scenarios.reading import (
    built_in_scenarios,
    default_scenario,
    load_scenario,
    read_scenario,
    scenario_or_world,
)
from sim.scenarios.scenario import Scenario
from sim.strategies.base import Strategy
from sim.worlds.building import AnyWorld

WorldLike: TypeAlias = str | type[AnyWorld]
ScenarioLike: TypeAlias = WorldLike | Path | Mapping[str, object] | Scenario
LearnerLike: TypeAlias = str | type[Learner]
Learners: TypeAlias = LearnerLike | Sequence[LearnerLike]
StrategyLike: TypeAlias = str | Mapping[str, float] | type[Strategy]
Strategies: TypeAlias = StrategyLike | Sequence[StrategyLike]


def scenarios() -> dict[str, str]:
    """Return the built-in scenarios' names, each with its description."""
    return {name: load_scenario(name).description for name in built_in_scenarios()}


def scenario_of(source: ScenarioLike, loaded: Iterable[AnyPlugin] = ()) -> Scenario:
    if isinstance(source, Scenario):
        return source.with_loaded(loaded)
    if isinstance(source, type):
        return default_scenario(plugin_from_class("world", source), loaded)
    if isinstance(source, str | Path):
        return scenario_or_world(source, loaded)
    return read_scenario(source, loaded=loaded)


def listed(kind: str, given: object) -> tuple[list[Any], list[AnyPlugin]]:
    """Return one item or several as a list, with code by its name, and the code itself."""
    items: list[Any] = []
    loaded: list[AnyPlugin] = []
    several = isinstance(given, Sequence) and not isinstance(given, str)
    for each in () if given is None else cast(Sequence[object], given) if several else [given]:
        if isinstance(each, str):
            names, code = load_listed(kind, each)
            items, loaded = items + names.split(","), loaded + list(code)
        elif isinstance(each, Mapping) and kind == "strategy":
            items.append(each)
        else:
            loaded.append(plugin_from_class(kind, each))
            items.append(loaded[-1].name)
    return items, loaded


def code_in(groups: Iterable[tuple[str, object]]) -> list[AnyPlugin]:
    """Load whatever is code among what was given for each kind."""
    return [plugin for kind, given in groups for plugin in listed(kind, given)[1]]
