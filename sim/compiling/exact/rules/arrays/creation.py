"""NumPy's functions that make, reshape and select from arrays, written in Python."""

import operator
from functools import reduce
from typing import Any

import numpy as np

from sim.compiling.exact import kinds
from sim.compiling.exact.emitter import Emitter, inlined, rule
from sim.compiling.exact.kinds import UnsupportedError, Value
from sim.compiling.exact.rules.arrays.basics import ARRAY_LIKE, NESTED
from sim.compiling.exact.rules.values import bail, is_float, operation

_DTYPE = ("dtype",)


@inlined(np.full, (kinds.Number, kinds.Tuple), kinds.Number, keywords=_DTYPE)
def _full(shape: Any, value: Any, dtype: Any = None) -> Any:
    made = operation("new array", shape, operation("item class", value) if dtype is None else dtype)
    made.fill(value)
    return made


@inlined(np.full_like, kinds.Array, kinds.Number)
def _full_like(array: Any, value: Any) -> Any:
    operation("require row order", array)
    return np.full(array.shape, value, operation("item class", array))


def _filling(name: str, value: int) -> None:
    """Register a function such as `np.zeros`, and its partner such as `np.zeros_like`."""

    @inlined(getattr(np, name), (kinds.Number, kinds.Tuple), keywords=_DTYPE)
    def of_shape(shape: Any, dtype: Any = float) -> Any:
        return np.full(shape, value, float if dtype is None else dtype)

    inlined(getattr(np, f"{name}_like"), kinds.Array)(lambda array: np.full_like(array, value))


for _name, _value in ("zeros", 0), ("empty", 0), ("ones", 1):
    _filling(_name, _value)


@inlined("fill", kinds.Array, kinds.Number)
def _fill(array: Any, value: Any) -> None:
    operation("assign", array, value)


@inlined("copy", kinds.Array)
def _copy(array: Any) -> Any:
    made = operation("new array", array.shape, operation("item class", array))
    operation("assign", made, array)
    return made


@inlined(np.array, kinds.Array, keywords=_DTYPE)
@inlined(np.copy, kinds.Array)
def _array_from_array(array: Any, dtype: Any = None) -> Any:
    return array.astype(operation("item class", array) if dtype is None else dtype)


@inlined(np.asarray, kinds.Array)
def _same(array: Any) -> Any:
    return array


@inlined(np.array, NESTED, keywords=_DTYPE)
@inlined(np.asarray, NESTED, keywords=_DTYPE)
def _array(items: Any, dtype: Any = None) -> Any:
    shape = np.shape(items)
    made = operation("new array", shape, operation("item class", items) if dtype is None else dtype)
    # A list that may hold floats gives an array of floats only if it does hold one.
    if copy_into(made, items) != operation("holds floats", made) and dtype is None:
        bail()
    return made


def copy_into(array: Any, items: Any) -> bool:
    """Fill an array from nested lists, and say whether any number was a float."""
    any_float = False
    if len(items) != len(array):
        bail()
    for index, each in enumerate(items):
        if array.ndim == 1:
            array[index] = each
            any_float |= is_float(each)
        else:
            any_float |= copy_into(array[index], each)
    return any_float


@inlined(np.shape, kinds.Number)
def _no_shape(value: Any) -> tuple[()]:
    return ()


@inlined(np.shape, NESTED)
def _shape(items: Any) -> Any:
    return (len(items),) + np.shape(items[0])  # noqa: RUF005


@rule("item class", (kinds.Number, *NESTED))
def _item_class(code: Emitter, given: Value) -> Value:
    """Return the class that NumPy chooses for an array made from this value."""
    classes = set(_numbers_in(given.kind).in_numpy.classes)
    if isinstance(given.kind, kinds.Number) and len(classes) > 1:
        raise UnsupportedError(f"an array that may be of {given.kind}")
    if classes == {np.bool_, np.int64}:
        raise UnsupportedError("an array made of both truth values and whole numbers")
    return Value(kinds.Fixed(np.float64 if np.float64 in classes else classes.pop()))


def _numbers_in(kind: Any) -> Any:
    """Return the kind of the numbers in a nested list, tuple or array."""
    if isinstance(kind, kinds.Tuple):
        return _numbers_in(reduce(kinds.join, map(_numbers_in, kind.items), kinds.NEVER))
    if isinstance(kind, kinds.List):
        return _numbers_in(kind.item)
    if isinstance(kind, kinds.Array):
        return kinds.Number.of(kind.item)
    if not isinstance(kind, (kinds.Number, *NESTED)):
        raise UnsupportedError("an array of other things than numbers")
    return kind if isinstance(kind, kinds.Number) else kinds.INT


@rule("holds floats", kinds.Array)
def _holds_floats(code: Emitter, array: Value) -> Value:
    return code.boolean(array.kind.item is np.float64)


@rule("holds bools", kinds.Array)
def _holds_bools(code: Emitter, array: Value) -> Value:
    return code.boolean(array.kind.item in kinds.BOOLS)


@inlined(np.arange, kinds.Number, kinds.Number, kinds.Number)
def _arange(*limits: int) -> Any:
    made = np.zeros(len(range(*limits)), int)
    copy_into(made, range(*limits))
    return made


# Reshaping and selecting


@inlined("ravel", kinds.Array)
def _ravel(array: Any) -> Any:
    return operation("with shape", array, (array.size,))


@inlined("flatten", kinds.Array)
def _flatten(array: Any) -> Any:
    return array.copy().ravel()


@inlined("reshape", kinds.Array, kinds.Number)
def _reshape_to(array: Any, first: int, *rest: int) -> Any:
    return array.reshape((first,) + rest)  # noqa: RUF005


@inlined("reshape", kinds.Array, kinds.Tuple)
def _reshape(array: Any, shape: Any) -> Any:
    size = 1
    for each in shape:
        size *= each if each > 0 else bail()
    return operation("with shape", array, shape) if size == array.size else bail()


@inlined("tolist", kinds.Array)
def _to_list(array: Any) -> list[Any]:
    return [each.item() if array.ndim == 1 else each.tolist() for each in array]


@rule("item", kinds.Number)
def _python_number(code: Emitter, value: Value) -> Value:
    classes = [own for own, numpys in kinds.NUMPY_CLASS.items() if numpys in value.kind.classes]
    if len(classes) != len(value.kind.classes):
        raise UnsupportedError(f"item of {value.kind}")
    return Value(kinds.Number.of(*classes), value.parts)


def _indexes(array: Any, chosen: Any) -> Any:
    """Return the indexes on the first axis that a mask, or a list of indexes, selects."""
    chosen = np.asarray(chosen)
    if chosen.ndim != 1 or operation("holds floats", chosen):
        bail()
    if operation("holds bools", chosen):
        return np.flatnonzero(chosen) if len(chosen) == len(array) else bail()
    return chosen


@inlined(operator.getitem, kinds.Array, (kinds.Array, kinds.List))
def _picked(array: Any, chosen: Any) -> Any:
    indexes = _indexes(operation("require row order", array), chosen)
    shape = (len(indexes),) + array.shape[1:]  # noqa: RUF005
    made = operation("new array", shape, operation("item class", array))
    for row, index in enumerate(indexes):
        made[row] = array[index]
    return made


@inlined(operator.setitem, kinds.Array, (kinds.Array, kinds.List), ARRAY_LIKE)
def _set_picked(array: Any, chosen: Any, given: Any) -> None:
    if len(np.shape(given)) > array.ndim or operation("overlaps", array, given):
        bail()
    values = array[chosen]
    values[:] = given
    for row, index in enumerate(_indexes(array, chosen).copy()):
        array[index] = values[row]


@inlined(np.concatenate, (kinds.Tuple, kinds.List))
def _concatenated(parts: Any) -> Any:
    return np.array([each for part in parts for each in (part if part.ndim == 1 else bail())])
