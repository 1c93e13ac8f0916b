"""From what a Python caller gives, to a checked scenario."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TypeAlias

from sim.learners.python.base import PythonLearner
from sim.learners.python.loading import LoadedLearner, learner_from_class, load_learners
from sim.scenarios.scenario import Scenario, built_in_scenarios, load_scenario

ScenarioLike: TypeAlias = str | Path | Mapping[str, object] | Scenario
LearnerLike: TypeAlias = str | type[PythonLearner]
Learners: TypeAlias = LearnerLike | Sequence[LearnerLike]


def scenarios() -> dict[str, str]:
    """The built-in scenarios' names, each with its description."""
    return {name: load_scenario(name).description for name in built_in_scenarios()}


def scenario_of(source: ScenarioLike, loaded: Iterable[LoadedLearner] = ()) -> Scenario:
    if isinstance(source, Scenario):
        return source.with_loaded(loaded)
    if isinstance(source, str | Path):
        return load_scenario(source, loaded)
    return Scenario.from_document(source, loaded=loaded)


def learners_of(given: Learners) -> tuple[str, list[LoadedLearner]]:
    """Their names with commas between, and those among them that are code."""
    names: list[str] = []
    loaded: list[LoadedLearner] = []
    for each in given if isinstance(given, Sequence) and not isinstance(given, str) else [given]:
        if isinstance(each, str):
            name, code = load_learners(each)
        else:
            code = (learner_from_class(each),)
            name = code[0].name
        names.append(name)
        loaded += code
    return ",".join(names), loaded


def comma_separated(names: str | Sequence[str]) -> str:
    return names if isinstance(names, str) else ",".join(map(str, names))
