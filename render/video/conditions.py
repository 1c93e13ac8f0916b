"""A condition compares a run's figures, as in `right.mean > 1.5 * left.mean`. It is never code."""

import math
import operator
import re
import unicodedata
from collections.abc import Callable
from typing import NamedTuple

from render.session import Session
from render.video.measures import RunFigure, in_words, measure
from sim.experiments.analysis.statistics import difference
from sim.support.errors import UserError, quoted, within

_LONGEST = 240  # characters
_OTHERWISE = "otherwise"
_ABOVE, _BELOW = "clearly above", "clearly below"


def _same(first: float, second: float) -> bool:
    return math.isclose(first, second, abs_tol=1e-9)


_SIGNS: dict[str, Callable[[float, float], bool]] = {
    "<=": operator.le,
    ">=": operator.ge,
    "!=": lambda first, second: not _same(first, second),
    "==": _same,
    "=": _same,
    "<": operator.lt,
    ">": operator.gt,
}
_SIGN = re.compile(f"({'|'.join([*_SIGNS, _ABOVE, _BELOW])})")
_NUMBER = re.compile(r"-?([0-9]+\.?[0-9]*|\.[0-9]+)%?")
_NAME = re.compile(r"\w[\w-]*(\.[\w-]+)*")
_TYPESET = str.maketrans({"−": "-", "≤": "<=", "≥": ">=", "×": "*"})
_KEYWORD = re.compile(rf"\b(and|or|{_OTHERWISE}|{_ABOVE}|{_BELOW})\b", re.IGNORECASE)
_WORDS = {"yes": 1.0, "no": 0.0, "never": math.inf}

Sum = tuple[tuple[str | float, ...], ...]  # of products, whose factors are names and numbers


class _Test(NamedTuple):
    left: Sum
    sign: str
    right: Sum


class RunCondition(NamedTuple):
    text: str
    cases: tuple[tuple[_Test, ...], ...]  # It holds if all the tests of any case do.

    @property
    def names(self) -> list[str]:
        sums = (side for case in self.cases for test in case for side in (test.left, test.right))
        factors = (factor for side in sums for product in side for factor in product)
        return list(dict.fromkeys(each for each in factors if isinstance(each, str)))

    def in_words(self) -> str:
        """Return it for a student to read, as in "your result > the learner's result"."""
        names = self.names
        return _NAME.sub(lambda it: in_words(it[0]) if it[0] in names else it[0], self.text)

    def holds(self, session: Session) -> bool:
        """Say whether it is true of the run on show. It is not while a figure is unknown."""
        figures = {}
        for name in self.names:
            with within(name):
                figures[name] = measure(session, name)
        results = [[_passes(test, figures) for test in case] for case in self.cases]
        return any(map(all, results))


def describe_figures(
    session: Session, *conditions: RunCondition, naming: Callable[[str], str] = in_words
) -> str:
    """Return the figures that some conditions look at, as in "your reward = 4"."""
    names = dict.fromkeys(name for each in conditions for name in each.names)
    return ", ".join(f"{naming(each)} = {measure(session, each).text or '…'}" for each in names)


def read_condition(given: object) -> RunCondition:
    if not isinstance(given, str):
        raise UserError(f'write it in quotes, as in "mean > 8", not {quoted(given)}.')
    if len(given) > _LONGEST:
        raise UserError(f"it has {len(given):,} characters. The limit is {_LONGEST}.")
    text = " ".join(given.split())
    plain = unicodedata.normalize("NFKC", text).translate(_TYPESET)
    plain = _KEYWORD.sub(lambda found: found[0].lower(), plain)
    if plain == _OTHERWISE:
        return RunCondition(text, ((),))
    cases = (tuple(map(_read_test, case.split(" and "))) for case in plain.split(" or "))
    condition = RunCondition(text, tuple(cases))
    if not condition.names:
        raise UserError(f'{quoted(text)} measures nothing. Name a figure, as in "mean > 8".')
    return condition


def _read_test(text: str) -> _Test:
    parts = _SIGN.split(text)
    if len(parts) != 3:
        raise UserError(
            f"{quoted(text)} needs one of <, <=, =, !=, >=, >, {_ABOVE} and {_BELOW}. "
            f'Join several with "and" or "or". An option for all other cases is "{_OTHERWISE}".'
        )
    return _Test(_read_sum(parts[0]), parts[1], _read_sum(parts[2]))


def _read_sum(text: str) -> Sum:
    """Read products that are added or taken away. A minus needs spaces, as names have hyphens."""
    products = text.replace(" - ", " + -1 * ").split("+")
    return tuple(tuple(_read_factor(each.strip()) for each in own.split("*")) for own in products)


def _read_factor(text: str) -> str | float:
    if _NUMBER.fullmatch(text):
        return float(text.rstrip("%")) / (100 if text.endswith("%") else 1)
    if not _NAME.fullmatch(text):
        raise UserError(
            f"{quoted(text)} is neither a number nor a figure. Write one on each side, "
            'as in "mean > 8". Only +, - and * can combine them.'
        )
    return _WORDS.get(text, text)


def _passes(test: _Test, figures: dict[str, RunFigure]) -> bool:
    def total(side: Sum, seed: int | None = None) -> float:
        def value(factor: str | float) -> float:
            if not isinstance(factor, str):
                return factor
            figure = figures[factor]
            return figure.value if seed is None or not figure.seeds else figure.seeds[seed]

        return sum(math.prod(map(value, product)) for product in side)

    sides = total(test.left), total(test.right)
    if test.sign in _SIGNS:
        return not any(map(math.isnan, sides)) and _SIGNS[test.sign](*sides)
    seeds = [figures[name].seeds for name in RunCondition("", ((test,),)).names]
    if None in seeds or not seeds:
        raise UserError(f"{test.sign} compares means over seeds. Write mean, or mean.reward.")
    if not all(map(math.isfinite, sides)):
        return False
    count = len(seeds[0] or ())
    left, right = ([total(side, at) for at in range(count)] for side in (test.left, test.right))
    gap = difference(left, right)
    return gap.above(0) if test.sign == _ABOVE else gap.below(0)
