"""NumPy's sums, extremes, searches and products, written in Python."""

import math
import operator
from typing import Any

import numpy as np

from sim.compiling.exact.emitter import Emitter, inlined, rule
from sim.compiling.exact.kinds import Array, Number, Value
from sim.compiling.exact.rules.arrays.basics import NESTED
from sim.compiling.exact.rules.arrays.creation import copy_into
from sim.compiling.exact.rules.values import bail, operation

_BLOCK, _LANES = 128, 8  # the sizes that NumPy's pairwise sum uses
_MOST_SUMMED = 8192  # NumPy may split a longer array between several buffers


def _function_and_method(name: str, keywords: tuple[str, ...] = ()) -> Any:
    """Register a rule for both `a.name()` and `np.name(a)`, which also accepts a list."""

    def register(function: Any) -> Any:
        @rule(getattr(np, name), (Array, *NESTED), keywords=keywords)
        def emit(code: Emitter, given: Value, *rest: Value, **named: Value) -> Value:
            return code.inline(function, code.apply(np.asarray, given), *rest, **named)

        if hasattr(np.ndarray, name):
            inlined(name, Array, keywords=keywords)(function)
        return function

    return register


# Sums and extremes


def _flat(array: Any) -> Any:
    return array if array.ndim == 1 else array.ravel()


def _block_sum(numbers: Any) -> Any:
    """Add up a short array as NumPy does: in eight running totals, and then the rest."""
    count, total = len(numbers), np.float64(-0.0)
    whole_rows = count - count % _LANES
    if whole_rows:
        lanes = numbers[:_LANES].copy()
        for index in range(_LANES, whole_rows):
            lanes[index % _LANES] += numbers[index]
        first = (lanes[0] + lanes[1]) + (lanes[2] + lanes[3])
        total = first + ((lanes[4] + lanes[5]) + (lanes[6] + lanes[7]))
    for index in range(whole_rows, count):
        total += numbers[index]
    return total


def _pairwise_sum(numbers: Any) -> Any:
    """Add floats in NumPy's order: split a long array in two, and sum each half separately."""
    if len(numbers) > _MOST_SUMMED:
        bail()
    pending = [(0, len(numbers))]
    sums: list[Any] = []
    while pending:
        first, count = pending.pop()
        half = count // 2 - count // 2 % _LANES
        if count < 0:  # this marks that both halves have been summed
            sums.append(sums.pop(-2) + sums.pop())
        elif count > _BLOCK:
            pending += [(0, -1), (first + half, count - half), (first, half)]
        else:
            sums.append(_block_sum(numbers[first : first + count]))
    return 0.0 + sums[0]


@_function_and_method("sum", ("axis",))
def _sum(array: Any, axis: Any = None) -> Any:
    if axis is not None:
        return _sums(array, operator.index(axis))
    if operation("holds floats", array):
        return _pairwise_sum(_flat(array))
    return sum(_flat(array), np.int64(0))


def _sums(matrix: Any, axis: int) -> Any:
    if matrix.ndim != 2 or min(operation("require packed", matrix).shape) < 2:
        bail()
    down_columns = (True, False)[axis]  # indexing bails out for an axis that does not exist
    if down_columns:
        total = matrix[0] + 0
        for row in matrix[1:]:
            total += row
        return total
    return np.array([row.sum() for row in matrix])


@_function_and_method("mean")
def _mean(array: Any) -> Any:
    floats = array if operation("holds floats", array) else _flat(array).astype(float)
    return floats.sum() / array.size


@_function_and_method("cumsum")
def _running_sums(array: Any) -> Any:
    sums = _flat(array) * 1
    for index in range(1, len(sums)):
        sums[index] += sums[index - 1]
    return sums


@_function_and_method("count_nonzero")
def _count_nonzero(array: Any) -> Any:
    return operation("as counted", len(np.flatnonzero(array)))


@rule("as counted")
def _as_counted(code: Emitter, count: Value) -> Value:
    """Give a count the class that this version of np.count_nonzero returns."""
    return Value(Number.of(type(np.count_nonzero([1]))), count.parts)


@_function_and_method("max")
def _greatest(array: Any) -> Any:
    best = _flat(array)[0]
    for each in _flat(array):
        best = operation("greater", best, each)
    return best


@_function_and_method("min")
def _least(array: Any) -> Any:
    best = _flat(array)[0]
    for each in _flat(array):
        best = operation("lesser", best, each)
    return best


def _index_of_best(compare: Any, numbers: Any) -> Any:
    best, found = numbers[0], 0
    for index, each in enumerate(numbers):
        if math.isnan(each):
            bail()
        if compare(each, best):
            best, found = each, index
    return np.int64(found)


@_function_and_method("argmax")
def _place_of_greatest(array: Any) -> Any:
    return _index_of_best(operator.gt, _flat(array))


@_function_and_method("argmin")
def _place_of_least(array: Any) -> Any:
    return _index_of_best(operator.lt, _flat(array))


@_function_and_method("any")
def _any(array: Any) -> Any:
    return np.int64(any(_flat(array))) != 0


@_function_and_method("all")
def _all(array: Any) -> Any:
    return np.int64(all(_flat(array))) != 0


# Searching


@_function_and_method("flatnonzero")
def _flat_nonzero(array: Any) -> Any:
    indexes = [index for index, each in enumerate(_flat(array)) if each]
    made = np.zeros(len(indexes), int)
    copy_into(made, indexes)
    return made


@inlined(np.where, Array)
@_function_and_method("nonzero")
def _nonzero(array: Any) -> Any:
    return (np.flatnonzero(array) if array.ndim == 1 else bail(),)


@inlined("in", Number, Array)
def _contains(wanted: Any, array: Any) -> bool:
    return bool((array == wanted).any())


# Products


@inlined(np.outer, Array, Array)
def _outer(first: Any, second: Any) -> Any:
    return _flat(first)[:, None] * _flat(second)


@inlined(np.dot, Array, Array)
@inlined("dot", Array, Array)
def _dot(first: Any, second: Any) -> Any:
    """Use `@`, which gives the same result. For other layouts or sizes, np.dot may differ."""
    if min(first.shape + second.shape) < 2:
        bail()
    return operation("require packed", first) @ operation("require packed", second)
