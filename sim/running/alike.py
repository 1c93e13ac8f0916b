"""Finds the agents that are set up alike, so that work for one of them serves for all."""

from collections.abc import Callable, Hashable, Iterable
from functools import wraps
from typing import Any, TypeVar, cast

from sim.scenarios.scenario import AgentPlan, Scenario

Function = TypeVar("Function", bound=Callable[..., Any])


def grouped(keys: Iterable[Hashable]) -> list[list[int]]:
    """Return the numbers of the items, in one list for each different key."""
    groups: dict[Hashable, list[int]] = {}
    for number, key in enumerate(keys):
        groups.setdefault(key, []).append(number)
    return list(groups.values())


def firsts(keys: Iterable[Hashable]) -> list[int]:
    """Return for each item the number of the first item with the same key."""
    seen: dict[Hashable, int] = {}
    return [seen.setdefault(key, number) for number, key in enumerate(keys)]


def per_scenario(function: Function) -> Function:
    """Keep a function's results with the scenario that is its first argument."""

    @wraps(function)
    def cached(scenario: Scenario, *arguments: Hashable) -> Any:
        known = vars(scenario).setdefault(function.__name__ + " results", {})
        if arguments not in known:
            known[arguments] = function(scenario, *arguments)
        return known[arguments]

    return cast(Function, cached)


@per_scenario
def models(scenario: Scenario) -> list[int]:
    """Return each agent's *model*: the first agent that has its learner, strategy and settings.

    Outside a crowd, the same weights mean another thing for each agent, so each is its own model.
    """
    return firsts(map(_key, scenario.agents) if scenario.is_crowd else range(len(scenario.agents)))


def _key(plan: AgentPlan) -> Hashable:
    brought = plan.start and (plan.start.learner, *plan.start.settings.items())
    return plan.learner, plan.strategy, plan.adaptation, brought, *plan.settings.items()
