"""From the values that a Python caller varies, to the text that the commands take."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from sim.experiments.design.conditions import show_value
from sim.experiments.design.factors import kind_of_code
from sim.experiments.kinds.sweep import varies_scenario
from sim.plugins.plugin import AnyPlugin
from sim.scenarios.scenario import Scenario
from sim.strategies.weights import matrix_text
from sim.support.errors import UserError, quoted, within
from sim.support.settings import Value
from symbiolab import building


def varied_values(name: object, given: Any) -> list[Any]:
    if isinstance(given, str) and not varies_scenario(str(name)):
        return [given]  # as the command takes it, such as "0..1:0.25"
    if isinstance(given, str | Mapping) or not np.iterable(given) or not (values := list(given)):
        raise UserError(f"vary: {name} needs a list of values, not {quoted(given)}.")
    return values


def named(name: str, values: list[Any], code: list[AnyPlugin]) -> list[Any]:
    """Put its name in the place of each class, and add the class to `code`."""
    if varies_scenario(name):
        return []
    found = []
    for value in values:
        if isinstance(value, type):
            with within(name):
                (value,), loaded = building.listed(kind_of_code(name), value)
            code += loaded
        found.append(value)
    return found


def factor_text(name: str, values: list[Any], scenario: Scenario) -> str:
    return f"{name}={','.join(show_value(plain_value(name, each, scenario)) for each in values)}"


def plain_value(name: str, given: Any, scenario: Scenario) -> Value:
    """Return a value as a condition holds it."""
    if isinstance(given, type):
        return given.__name__
    if kind_of_code(name) == "strategy" and not isinstance(given, str):
        with within(name):
            if "." not in name:
                building.refuse_bare_row(given, len(scenario.agents))
            return matrix_text(given, len(scenario.agents))
    if isinstance(given, np.floating):  # so that numpy.arange gives 0.3, as 0.1..0.5:0.1 does
        return float(np.format_float_positional(given, 15, fractional=False))
    given = given.item() if isinstance(given, np.generic) else given
    if not isinstance(given, Value):
        raise UserError(
            f"{name}: {quoted(given)} is not one value. For one agent's, use a name such as "
            "b.learner, and for a change after an episode one such as epsilon@500."
        )
    return given
