"""Checks that a value from a user's world has the right type, with a plain message if not."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import fields
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

from sim.engine.layout import Agent
from sim.support.errors import UserError, quoted


class Expected(NamedTuple):
    """A kind of value: the words that describe it, and a test for it."""

    words: str
    fits: Callable[[Any], bool]

    def check(self, given: object, demand: str) -> None:
        """Raise if `given` does not fit. The message starts with `demand`, such as "x must be"."""
        if not self.fits(given):
            shown = "an agent" if isinstance(given, Agent) else quoted(given)
            raise UserError(f"{demand} {self.words}, not {shown}.")


def instance_of(words: str, *kinds: type) -> Expected:
    return Expected(words, lambda given: isinstance(given, kinds))


def list_of(words: str, fits: Callable[[Any], bool]) -> Expected:
    def all_fit(given: Any) -> bool:
        listed = isinstance(given, Collection) and not isinstance(given, str | Mapping)
        return listed and all(map(fits, given))

    return Expected(f"a list of {words}", all_fit)


def dict_of(words: str, fits: Callable[[Any], bool] = lambda _: True) -> Expected:
    def all_fit(given: Any) -> bool:
        named = isinstance(given, Mapping) and all(map(TEXT.fits, given))
        return named and all(map(fits, given.values()))

    return Expected(f"a dict of {words}", all_fit)


TEXT = instance_of("text in quotes", str)
WHOLE = instance_of("a whole number", Integral)
NUMBER = instance_of("a number", Real, np.bool_)
TEXTS = list_of('texts, as in ["off", "on"]', TEXT.fits)
# These are only ever printed, so numbers will do.
WORDS = TEXTS._replace(fits=lambda it: isinstance(it, Collection) and not isinstance(it, str))

_BY_ANNOTATION: dict[object, Expected] = {
    str: TEXT,
    int: WHOLE,
    float: NUMBER,
    int | None: instance_of("a whole number or None", Integral, type(None)),
    tuple[str, ...]: TEXTS,
    Sequence[str]: WORDS,
}


def check_fields(declared: Any, **others: Expected) -> None:
    """Check each field of a dataclass against its annotation, or against its entry in `others`."""
    for each in fields(declared):
        if expected := others.get(each.name) or _BY_ANNOTATION.get(each.type):
            owner = f"{type(declared).__name__} {quoted(declared.name)}"
            expected.check(getattr(declared, each.name), f"in the {owner}, `{each.name}` must be")
