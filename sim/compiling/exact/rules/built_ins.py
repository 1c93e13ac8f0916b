"""Python's built-in functions and the methods of lists, written in Python.

They are compiled as users' code is. So a rule is exact if it takes the same steps as CPython.
"""

import math
import operator
import sys
from functools import partial
from typing import Any

from sim.compiling.exact import kinds
from sim.compiling.exact.emitter import Emitter, inlined, rule
from sim.compiling.exact.kinds import UnsupportedError, Value
from sim.compiling.exact.rules import values
from sim.compiling.exact.rules.sequences import ITERABLES, SEQUENCES
from sim.compiling.exact.rules.values import bail, is_float, may_be_numpy, may_be_python, operation
from sim.compiling.primitives import read_floats

_SUM_COMPENSATES = sys.version_info >= (3, 12)
_SUM_COMPENSATES_INTS = sys.version_info >= (3, 14)
_OPTIONAL = kinds.Maybe, kinds.Fixed  # a value of these kinds may be None
# For these kinds, == gives one bool.
_SINGLE = kinds.Number, kinds.Text, kinds.Instance, kinds.Tuple, kinds.List, *_OPTIONAL


def _in_place(name: str) -> None:
    """Register an operator such as `+=` for numbers and tuples, where it makes a new value."""

    @rule(getattr(operator, f"__i{name}__"), (kinds.Number, kinds.Tuple))
    def emit(code: Emitter, first: Value, second: Value) -> Value:
        return code.apply(getattr(operator, f"__{name}__"), first, second)


for _name in "add sub mul truediv floordiv mod pow lshift rshift and or xor".split():  # noqa: SIM905
    _in_place(_name)


# Numbers


@inlined(divmod, kinds.Number, kinds.Number)
def _divmod(first: Any, second: Any) -> Any:
    return first // second, first % second


@inlined(math.log, kinds.Number, kinds.Number)
def _log(number: Any, base: Any) -> float:
    return math.log(number) / math.log(base)


@inlined(round, kinds.Number, kinds.Number)
def _round_to(number: Any, digits: int) -> Any:
    """Bail out near a tie, where Python and NumPy round differently."""
    if digits < 0 or not is_float(number):
        bail()
    scale = (1.0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8)[digits]
    scaled = number * scale
    if not (abs(scaled) < 1e9 and abs(abs(scaled - round(scaled)) - 0.5) > 1e-6):
        bail()
    same_class = number * 0.0  # so that a NumPy float gives a NumPy float
    return (same_class + abs(round(scaled))) / scale * math.copysign(1.0, number)


@inlined(sum, ITERABLES, kinds.Number, keywords=("start",))
def _sum(items: Any, start: Any = 0) -> Any:
    total, error, inexact = start, 0.0, False
    for each in items:
        after = total + each
        # From 3.12, Python adds up the rounding errors (Neumaier 1974), except on NumPy numbers.
        carries = _SUM_COMPENSATES and is_float(total) and is_float(after)
        if carries and may_be_python(after) and (is_float(each) or _SUM_COMPENSATES_INTS):
            large, small = (total, each) if abs(total) >= abs(each) else (each, total)
            error += float(large - after + small)
            inexact = inexact or error != 0
        total = after
    if _SUM_COMPENSATES and inexact:
        if may_be_numpy(total):
            bail()
        return total + error if error and math.isfinite(error) else total
    return total


def _extreme(function: Any, beats: Any) -> None:
    """Register `max` or `min`, both for one sequence and for several values."""

    @inlined(function, ITERABLES)
    def of_sequence(items: Any) -> Any:
        best, first = None, True
        for each in items:
            if first or beats(each, best):
                best, first = each, False
        return operation("unwrap", best)

    @inlined(function)
    def of_values(first: Any, second: Any, *rest: Any) -> Any:
        best = second if beats(second, first) else first
        return function((best,) + rest) if rest else best  # noqa: RUF005


_extreme(max, operator.gt)
_extreme(min, operator.lt)


@inlined(any, ITERABLES)
def _any(items: Any) -> bool:
    for each in items:  # noqa: SIM110
        if each:
            return True
    return False


@inlined(all, ITERABLES)
def _all(items: Any) -> bool:
    for each in items:  # noqa: SIM110
        if not each:
            return False
    return True


# Comparisons


def _matches(first: Any, second: Any) -> bool:
    """Compare two items as a list does. Bail out for a NaN, which a list compares by identity."""
    if first == second:
        return True
    if is_float(first) and first != first:
        bail()
    return False


@inlined(operator.eq, kinds.List, kinds.List)
@inlined(operator.eq, kinds.Tuple, kinds.Tuple)
def _equal_sequences(first: Any, second: Any) -> bool:
    if len(first) != len(second):
        return False
    for index in range(len(first)):  # noqa: SIM110
        if not _matches(first[index], second[index]):
            return False
    return True


def _ordering(compare: Any) -> None:
    """Register a comparison such as `<`, which goes by the first items that differ."""

    @inlined(compare, kinds.List, kinds.List)
    @inlined(compare, kinds.Tuple, kinds.Tuple)
    def of_sequences(first: Any, second: Any) -> Any:
        for index in range(min(len(first), len(second))):
            if not _matches(first[index], second[index]):
                return compare(first[index], second[index])
        return compare(len(first), len(second))


for _compare in operator.lt, operator.le, operator.gt, operator.ge:
    _ordering(_compare)


def _compared_with_none(compare: Any, first: Any, second: Any) -> Any:
    if first is None or second is None:
        return compare(first is None, second is None)
    return compare(operation("unwrap", first), operation("unwrap", second))


def _compare_where_none(compare: Any, code: Emitter, first: Value, second: Value) -> Value:
    for kind in (each.kind.unwrapped for each in (first, second)):
        if kind != kinds.NONE and isinstance(kind, kinds.Array | kinds.Fixed):
            raise UnsupportedError(f"== on {kind}")
    return code.inline(_compared_with_none, Value(kinds.Fixed(compare)), first, second)


for _compare in operator.eq, operator.ne:
    rule(_compare, _OPTIONAL, _SINGLE)(partial(_compare_where_none, _compare))
    rule(_compare, _SINGLE, _OPTIONAL)(partial(_compare_where_none, _compare))


@inlined(operator.ne, _SINGLE, _SINGLE)
def _unequal(first: Any, second: Any) -> bool:
    return not first == second  # noqa: SIM201


@inlined("in", _SINGLE, (kinds.List, kinds.Tuple, kinds.EngineArray))
def _contains(wanted: Any, items: Any) -> bool:
    for each in items:  # noqa: SIM110
        if _matches(each, wanted):
            return True
    return False


@inlined("in", kinds.Number, kinds.Range)
def _in_range(wanted: Any, items: range) -> bool:
    if is_float(wanted):
        bail()
    if len(items) < 2:
        return len(items) == 1 and bool(wanted == items[0])
    steps, rest = divmod(int(wanted) - items[0], items[1] - items[0])
    return rest == 0 and 0 <= steps < len(items)


@rule("in", (kinds.Number, kinds.Text), kinds.Fixed)
def _in_set(code: Emitter, wanted: Value, items: Value) -> Value:
    if type(members := items.kind.value) is not frozenset:
        raise UnsupportedError(f"`in` on {items.kind}")
    return code.apply("in", wanted, values.constant(code, tuple(sorted(members, key=repr))))


@inlined("index", (kinds.List, kinds.Tuple), _SINGLE)
def _index(items: Any, wanted: Any) -> int:
    for index, each in enumerate(items):
        if _matches(each, wanted):
            return index
    return bail()


@inlined("count", (kinds.List, kinds.Tuple), _SINGLE)
def _count(items: Any, wanted: Any) -> int:
    count = 0
    for each in items:
        if _matches(each, wanted):
            count += 1
    return count


# Lists


@inlined(list, ITERABLES)
@inlined("copy", kinds.List)
def _list(items: Any) -> list[Any]:
    return [each for each in items]  # noqa: C416


@inlined(list)
def _empty_list() -> list[Any]:
    return []


@inlined(read_floats)
def _row_of_values(numbers: Any, row: int, first: int, count: tuple[int, ...]) -> list[float]:
    return [numbers[row, first + index] for index in range(len(count))]


@inlined(operator.getitem, kinds.List, kinds.Slice)
def _part(items: Any, part: slice) -> list[Any]:
    return [items[index] for index in operation("indexes", part, len(items))]


@rule(operator.getitem, kinds.EngineArray, kinds.Slice)
def _some_records(code: Emitter, records: Value, part: Value) -> Value:
    if not records.kind.span_type.of_records:
        raise UnsupportedError("a slice of one of the engine's arrays")
    return code.inline(_part, records, part)


@inlined(operator.add, kinds.List, kinds.List)
def _both(first: list[Any], second: list[Any]) -> list[Any]:
    both = first.copy()
    both.extend(second)
    return both


@inlined(operator.mul, kinds.List, kinds.Number)
def _repeated(items: list[Any], count: int) -> list[Any]:
    times = range(count)  # made even for an empty list, so that a float still bails out
    return [each for _ in (times if items else range(0)) for each in items]


@inlined(operator.mul, kinds.Number, kinds.List)
def _repeated_by(count: int, items: list[Any]) -> list[Any]:
    return items * count


@inlined("extend", kinds.List, SEQUENCES)
def _extend(items: list[Any], more: Any) -> None:
    for index in range(len(more)):  # count first, because `more` may be `items`
        items.append(more[index])


@inlined(operator.iadd, kinds.List, (kinds.List, kinds.Tuple, kinds.Range))
def _add_to(items: list[Any], more: Any) -> list[Any]:
    items.extend(more)
    return items


@inlined("insert", kinds.List, kinds.Number, kinds.Kind)
def _insert(items: list[Any], index: int, added: Any) -> None:
    later = items[index:]
    operation("shorten", items, len(items) - len(later))
    items.append(added)
    items.extend(later)


@inlined("pop", kinds.List, kinds.Number)
def _pop(items: list[Any], index: int = -1) -> Any:
    taken = items[index]
    from_start = range(len(items))[index]
    for later in range(from_start + 1, len(items)):
        items[later - 1] = items[later]
    operation("shorten", items, len(items) - 1)
    return taken


@inlined("remove", kinds.List, _SINGLE)
def _remove(items: list[Any], unwanted: Any) -> None:
    items.pop(items.index(unwanted))


@inlined("clear", kinds.List)
def _clear(items: list[Any]) -> None:
    operation("shorten", items, 0)


@inlined("reverse", kinds.List)
def _reverse(items: list[Any]) -> None:
    for index in range(len(items) // 2):
        items[index], items[-1 - index] = items[-1 - index], items[index]


@inlined("sort", kinds.List, keywords=("reverse",))
def _sort(items: list[Any], *, reverse: bool = False) -> None:
    """Merge sort. Every stable sort gives the same order as Python's, unless there is a NaN."""
    count, width, backwards = len(items), 1, operator.index(reverse) != 0
    while width < count:
        old = items.copy()
        for first in range(0, count, 2 * width):
            left, right = first, min(first + width, count)
            middle, end = right, min(right + width, count)
            for index in range(first, end):
                if right < end and (left == middle or _precedes(old[right], old[left], backwards)):
                    items[index], right = old[right], right + 1
                else:
                    items[index], left = old[left], left + 1
        width *= 2


def _precedes(first: Any, second: Any, backwards: bool) -> Any:
    if not (_matches(first, first) and _matches(second, second)):
        bail()
    return second < first if backwards else first < second


@inlined(sorted, ITERABLES, keywords=("reverse",))
def _sorted(items: Any, *, reverse: bool = False) -> list[Any]:
    ordered = list(items)
    ordered.sort(reverse=reverse)
    return ordered
