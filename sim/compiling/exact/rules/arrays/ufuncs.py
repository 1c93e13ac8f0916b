"""The rules for NumPy's functions that work number by number, and for `@`."""

import math
import operator
from collections.abc import Callable
from functools import cache, partial
from itertools import product
from typing import Any

import numpy as np
from llvmlite import ir

from sim.compiling import symbols
from sim.compiling.exact import kinds, runtime
from sim.compiling.exact.emitter import OPERATORS, Emitter, rule
from sim.compiling.exact.kinds import I64, POINTER, UnsupportedError, Value, integer
from sim.compiling.exact.rules.arrays import basics
from sim.compiling.exact.rules.arrays.basics import ARRAY_LIKE, elementwise, item_class, new_array
from sim.compiling.exact.rules.numbers import as_float, llvm_function, result_kind
from sim.compiling.exact.rules.values import bail
from sim.records.fields import WORD

Emit = Callable[..., Value]  # takes the emitter, and one number from each operand

NUMPY_FLOAT = kinds.Number.of(np.float64)


def as_numpy(code: Emitter, value: Value) -> Value:
    """Return the array or NumPy number that NumPy converts an operand to."""
    value = code.unwrap(value)
    if isinstance(value.kind, basics.NESTED):
        return code.apply(np.array, value)
    if isinstance(value.kind, kinds.Number):
        return Value(value.kind.in_numpy, value.parts)
    return value


def _by(function: Any) -> Emit:
    """Return an `Emit` that applies the rule for `function` on single numbers."""
    return lambda code, *values: code.apply(function, *values)


def _mapped(emit: Emit, code: Emitter, *operands: Value) -> Value:
    return elementwise(code, partial(emit, code), [as_numpy(code, each) for each in operands])


def _ufunc(function: Any, count: int, emit: Emit) -> None:
    """Register a function with `count` operands. A further argument, such as `out`, has no rule."""

    def checked(code: Emitter, *values: Value) -> Value:
        kind = result_kind(function, set(product(*(each.kind.classes for each in values))))
        found = as_numpy(code, emit(code, *values))
        if found.kind != kind:
            raise UnsupportedError(f"{function.__name__} on {values[0].kind}")
        return found

    @rule(function, *[ARRAY_LIKE] * count)
    def on_arrays(code: Emitter, *operands: Value) -> Value:
        if len(operands) != count:
            raise UnsupportedError(f"{function.__name__} with {len(operands)} arguments")
        return _mapped(checked, code, *operands)


def _operator(name: str, ufunc: Any) -> None:
    """Register an operator on arrays, its in-place form, and NumPy's function for it."""
    function = abs if name == "abs" else getattr(operator, f"__{name}__")
    emit = _by(function)
    _ufunc(ufunc, ufunc.nin, emit)
    rule(function, kinds.Array, ARRAY_LIKE)(partial(_mapped, emit))
    if ufunc.nin == 2:
        rule(function, ARRAY_LIKE, kinds.Array)(partial(_mapped, emit))
    if in_place := getattr(operator, f"__i{name}__", None):
        rule(in_place, kinds.Array, ARRAY_LIKE)(partial(_in_place, emit))


def _in_place(emit: Emit, code: Emitter, array: Value, other: Value) -> Value:
    def checked(*values: Value) -> Value:
        found, held = emit(code, *values), kinds.Number.of(array.kind.item)
        if found.kind != held:
            raise UnsupportedError(f"{found.kind} going into an array of {held}")
        return found

    return elementwise(code, checked, [array, as_numpy(code, other)], array)


def _square(code: Emitter, value: Value) -> Value:
    if value.kind.classes & kinds.BOOLS:
        raise UnsupportedError("the square of a truth value")
    return code.apply(operator.mul, value, value)


@rule(operator.pow, kinds.Array, kinds.Number)
def _power(code: Emitter, array: Value, power: Value) -> Value:
    if power.kind.classes not in ({int}, {float}) or power.literal not in (2, 0.5):
        raise UnsupportedError("a power of an array other than ** 2 and ** 0.5")
    if power.kind.floats and array.kind.item is not np.float64:
        raise UnsupportedError("a float power of an array of whole numbers")
    return code.apply(np.square if power.literal == 2 else np.sqrt, array)


def _promoted(code: Emitter, values: tuple[Value, ...]) -> list[Value]:
    """Convert numbers to one class, as NumPy does: float if any is a float."""
    if any(each.kind == NUMPY_FLOAT for each in values):
        return [Value(NUMPY_FLOAT, (as_float(code, each),)) for each in values]
    all_bools = all(each.kind.classes <= kinds.BOOLS for each in values)
    if any(each.kind.floats for each in values):
        raise UnsupportedError("a number that may be whole or a float here: put float() round it")
    kind = kinds.Number.of(np.bool_ if all_bools else np.int64)
    return [Value(kind, each.parts) for each in values]


@cache
def _zero_chosen(function: Any, first: str) -> bool | None:
    """Say whether a function returns the first of two zeros with opposite signs.

    Return None if that depends on the arrays' sizes or strides.
    """
    mine, signs = float(first), set()
    for count, step in product((1, 2, 3, 5, 8, 16, 37, 130), (1, 2)):
        forms = [(each, np.full(count * step, each)[::step]) for each in (mine, -mine)]
        for pair in product(*forms):
            signs.update(np.signbit(function(*pair)).ravel().tolist())
    return signs == {bool(np.signbit(mine))} if len(signs) == 1 else None


def _extreme(sign: str, function: Any, code: Emitter, *values: Value) -> Value:
    """Return the greater or lesser number. With no `function` to try, bail out on 0.0 and -0.0."""
    builder, (first, second) = code.builder, _promoted(code, values)
    words = first.word, second.word
    if first.kind != NUMPY_FLOAT:
        return Value(first.kind, (builder.select(builder.icmp_signed(sign, *words), *words),))
    code.bail_if(builder.fcmp_unordered("uno", *words))
    bits = [builder.bitcast(each, I64) for each in words]
    tied = builder.fcmp_ordered("==", *words)
    chosen = [function and _zero_chosen(function, zero) for zero in ("-0.0", "0.0")]
    wins = builder.fcmp_ordered(sign, *words)
    if None in chosen:
        code.bail_if(builder.and_(tied, builder.icmp_signed("!=", *bits)))
    else:
        kept = builder.select(code.is_negative(bits[0]), *map(wins.type, chosen))
        wins = builder.select(tied, kept, wins)
    return Value(NUMPY_FLOAT, (builder.select(wins, *words),))


def _clipped(code: Emitter, *values: Value) -> Value:
    value, low, high = _promoted(code, values)
    return _extreme("<", None, code, _extreme(">", None, code, value, low), high)


@rule(np.where, ARRAY_LIKE, ARRAY_LIKE, ARRAY_LIKE)
def _where(code: Emitter, test: Value, first: Value, second: Value) -> Value:
    def emit(code: Emitter, test: Value, *values: Value) -> Value:
        first, second = _promoted(code, values)
        chosen = code.builder.select(code.truth_flag(test), *first.parts, *second.parts)
        return Value(first.kind, (chosen,))

    if all(isinstance(each.kind, kinds.Number) for each in (test, first, second)):
        raise UnsupportedError("np.where on single numbers: write x if test else y")
    return _mapped(emit, code, test, first, second)


def _sign(value: Any) -> Any:
    if not math.isfinite(value):
        bail()
    return value * 0 + (1 if value > 0 else -1 if value < 0 else 0)  # in the value's own class


def _rounded(name: str, code: Emitter, value: Value) -> Value:
    return Value(NUMPY_FLOAT, (llvm_function(name)(code, as_float(code, value)),))


@rule("astype", kinds.Array)
def _converted(code: Emitter, array: Value, dtype: Value) -> Value:
    function = bool if item_class(dtype) is np.bool_ else item_class(dtype)
    return _mapped(lambda code, value: as_numpy(code, code.apply(function, value)), code, array)


# Calling NumPy's own loops


def _call_loop(
    code: Emitter, name: str, addresses: list[Any], sizes: list[Any], strides: list[Any]
) -> None:
    """Call NumPy's inner loop for a function, on the arrays at these addresses."""
    builder = code.builder
    on_stack = (runtime.on_stack(builder, words) for words in (addresses, sizes, strides))
    tables = [builder.bitcast(each, POINTER) for each in on_stack]
    details = runtime.external_symbol(builder, symbols.loop_name(name), 3)
    loop, context, extra = runtime.load_words(builder, details, 3)
    signature = ir.FunctionType(ir.IntType(32), [POINTER] * 5).as_pointer()
    failed = builder.call(builder.bitcast(loop, signature), [context, *tables, extra])
    code.bail_if(builder.icmp_signed("!=", failed, failed.type(0)))


def _by_numpy(name: str) -> None:
    """Register a function that calls NumPy's loop, whose last digit can differ from C's."""

    @rule(getattr(np, name), ARRAY_LIKE)
    def emit(code: Emitter, given: Value) -> Value:
        given = as_numpy(code, given)
        is_array = isinstance(given.kind, kinds.Array)
        if kinds.BOOLS & ({given.kind.item} if is_array else given.kind.classes):
            raise UnsupportedError(f"np.{name} of a truth value")
        if not symbols.is_trusted(name):
            raise UnsupportedError(f"np.{name} with this NumPy: use math.{name}")
        for stride in given.strides if is_array else ():
            code.bail_when(stride, "<", 0)  # NumPy may then use the C library's function
        shape = basics.require_row_order(code, given).shape if is_array else [I64(1)]
        source = new_array(code, np.float64, shape)
        new_array(code, np.float64, [I64(symbols.GAP)])
        result = new_array(code, np.float64, shape)
        basics.assign(code, source, given)
        count = code.apply(".size", source).word
        _call_loop(code, name, [source.word, result.word], [count], [I64(WORD)] * 2)
        elementwise(code, partial(_finite, code), [result], result)
        return result if is_array else code.apply("row", result, integer(0))


def _finite(code: Emitter, value: Value) -> Value:
    code.bail_if(code.builder.not_(code.truth_flag(code.apply(math.isfinite, value))))
    return value


@rule(operator.matmul, kinds.Array, kinds.Array)
@rule(np.matmul, kinds.Array, kinds.Array)
def _product(code: Emitter, first: Value, second: Value) -> Value:
    ranks, one = (first.kind.rank, second.kind.rank), I64(1)
    are_floats = {first.kind.item, second.kind.item} == {np.float64}
    if not are_floats or max(ranks) > 2 or not symbols.is_trusted("matmul"):
        raise UnsupportedError("a product of other things than vectors and matrices of floats")
    rows, columns = first.shape[:-1], second.shape[1:]
    code.bail_when(first.shape[-1], "!=", second.shape[0])
    result = new_array(code, np.float64, (*rows, *columns) or [one])

    def strides_of(array: Value, has: tuple[bool, bool]) -> list[Any]:
        """Return two strides. NumPy uses 0 for an axis that is missing or has size 1."""
        builder, found = code.builder, iter(array.axes)
        pairs = [next(found) if each else (one, one) for each in has]
        return [
            builder.select(builder.icmp_signed("==", size, one), I64(0), stride)
            for size, stride in pairs
        ]

    has_rows, has_columns = bool(rows), bool(columns)
    strides = [
        *strides_of(first, (has_rows, True)),
        *strides_of(second, (True, has_columns)),
        *strides_of(result, (has_rows, has_columns)),
    ]
    sizes = [one, *(rows or [one]), second.shape[0], *(columns or [one])]
    for size in sizes:
        code.bail_when(size, "==", 0)
    addresses = [each.word for each in (first, second, result)]
    _call_loop(code, "matmul", addresses, sizes, [I64(0)] * 3 + strides)
    return result if rows or columns else code.apply("row", result, integer(0))


# The table of rules

for _name, _function in *OPERATORS.values(), ("abs", np.absolute):
    if _function:
        _operator(_name, _function)
rule("greater")(partial(_extreme, ">", None))
rule("lesser")(partial(_extreme, "<", None))
_ufunc(np.maximum, 2, partial(_extreme, ">", np.maximum))
_ufunc(np.minimum, 2, partial(_extreme, "<", np.minimum))
_ufunc(np.clip, 3, _clipped)
_ufunc(np.square, 1, _square)
_ufunc(np.sign, 1, lambda code, value: code.inline(_sign, value))
for _name in "sqrt", "fabs", "isfinite", "isnan", "isinf":
    _ufunc(getattr(np, _name), 1, _by(getattr(math, _name)))
for _name in "floor", "ceil", "rint", "trunc":
    _ufunc(getattr(np, _name), 1, partial(_rounded, _name))
_ufunc(np.round, 1, partial(_rounded, "rint"))
for _name in symbols.ELEMENTWISE:
    _by_numpy(_name)
