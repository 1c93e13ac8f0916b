"""This reads the values that an experiment varies, as they are given in Python."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from sim.experiments.design.factors import FactorRequest, kind_of_code, origin_named
from sim.plugins.plugin import AnyPlugin
from sim.scenarios.scenario import Scenario
from sim.strategies.weights import matrix_text
from sim.support.errors import UserError, quoted, within
from sim.support.settings import Value
from symbiolab.api import arguments


def varied_values(name: object, given: Any) -> list[Any]:
    """Return the values that are given for one name in `vary`, as a list."""
    if isinstance(given, str) and not origin_named(str(name)):
        return [given]  # It may be a range, such as "0..1:0.25".
    if isinstance(given, str | Mapping) or not np.iterable(given) or not (values := list(given)):
        raise UserError(f"vary: {name} needs a list of values, not {quoted(given)}.")
    return values


def classes_among(factors: Mapping[str, list[Any]]) -> list[AnyPlugin]:
    """Load each learner or strategy that is given as a class."""
    code = []
    for name, values in factors.items():
        for value in () if origin_named(name) else values:
            if isinstance(value, type) or _may_be_mix(name, value):
                with within(name):
                    code += arguments.listed(kind_of_code(name), value)[1]
    return code


def _may_be_mix(name: str, given: object) -> bool:
    return isinstance(given, Mapping) and name.partition("@")[0].strip() == kind_of_code(name)


def factor_requests(factors: Mapping[str, list[Any]], scenario: Scenario) -> list[FactorRequest]:
    """Return a request for each name. Origins have no values, as they are built separately."""
    return [
        FactorRequest(name, ())
        if origin_named(name)
        else FactorRequest(name, tuple(plain_value(name, each, scenario) for each in values))
        for name, values in factors.items()
    ]


def plain_value(name: str, given: Any, scenario: Scenario) -> Value:
    """Return a value as a condition holds it: a class by its name, and weights as text."""
    if isinstance(given, type):
        return given.__name__
    if _may_be_mix(name, given):
        with within(name):
            items = arguments.listed(kind_of_code(name), given)[0]
        if isinstance(items[0], str):  # It is a mix by counts, and not a dict of weights.
            return ",".join(items)
    if kind_of_code(name) == "strategy" and not isinstance(given, str):
        with within(name):
            if "." not in name:
                arguments.refuse_bare_row(given, len(scenario.agents))
            return matrix_text(given, len(scenario.agents))
    if isinstance(given, np.floating):  # Round it, or numpy.arange would give 0.30000000000000004.
        return float(np.format_float_positional(given, 15, fractional=False))
    given = given.item() if isinstance(given, np.generic) else given
    if not isinstance(given, Value):
        raise UserError(
            f"{name}: {quoted(given)} is not one value. For one agent's, use a name such as "
            "b.learner, and for a change after an episode one such as epsilon@500."
        )
    return given
