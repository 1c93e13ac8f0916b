"""The rules for NumPy's functions that work number by number, and for products of matrices."""

import math
import operator
from collections.abc import Callable
from functools import cache, partial
from itertools import product
from typing import Any

import numpy as np
from llvmlite import ir

from sim.compiling import symbols
from sim.compiling.exact import runtime
from sim.compiling.exact.emitter import Emitter, rule
from sim.compiling.exact.kinds import (
    BOOLS,
    I64,
    NUMPY_CLASS,
    POINTER,
    Array,
    Number,
    UnsupportedError,
    Value,
    integer,
    literal,
    number,
)
from sim.compiling.exact.rules.arrays.basics import (
    ARRAY_LIKE,
    NESTED,
    assign,
    elementwise,
    item_class,
    new_array,
    require_row_order,
    shape_of,
    strides_of,
)
from sim.compiling.exact.rules.numbers import as_float, float_operation, result_kind
from sim.compiling.exact.rules.special_calls import bail
from sim.records.fields import WORD

Emit = Callable[..., Value]  # of the emitter, and one number from each operand

NUMPY_FLOAT = number(np.float64)
_OPERATORS = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "truediv": np.divide,
    "floordiv": np.floor_divide,
    "mod": np.mod,
    "and": np.bitwise_and,
    "or": np.bitwise_or,
    "xor": np.bitwise_xor,
    "lt": np.less,
    "le": np.less_equal,
    "gt": np.greater,
    "ge": np.greater_equal,
    "eq": np.equal,
    "ne": np.not_equal,
    "neg": np.negative,
    "invert": np.invert,
    "abs": np.absolute,
}


def as_numpy(code: Emitter, value: Value) -> Value:
    """Return the array or the NumPy number that NumPy would make of an operand."""
    value = code.unwrap(value)
    if isinstance(value.kind, NESTED):
        return code.apply(np.array, value)
    if isinstance(value.kind, Number):
        return Value(
            number(*(NUMPY_CLASS.get(each, each) for each in value.kind.classes)), value.parts
        )
    return value


def _mapped(emit: Emit, code: Emitter, *operands: Value) -> Value:
    return elementwise(code, partial(emit, code), [as_numpy(code, each) for each in operands])


def _ufunc(function: Any, count: int, emit: Emit) -> None:
    """Register a function of so many operands. Each further argument would mean something else."""

    def checked(code: Emitter, *values: Value) -> Value:
        kind = result_kind(function, set(product(*(each.kind.classes for each in values))))
        found = as_numpy(code, emit(code, *values))
        if found.kind != kind:
            raise UnsupportedError(f"{function.__name__} on {values[0].kind}")
        return found

    @rule(function, *[ARRAY_LIKE] * count)
    def whole_arrays(code: Emitter, *operands: Value) -> Value:
        if len(operands) != count:
            raise UnsupportedError(f"{function.__name__} with {len(operands)} arguments")
        return _mapped(checked, code, *operands)


def _operator(name: str, ufunc: Any) -> None:
    function, in_place = getattr(operator, f"__{name}__"), getattr(operator, f"__i{name}__", None)

    def emit(code: Emitter, *values: Value) -> Value:
        return code.apply(abs if name == "abs" else function, *values)

    _ufunc(ufunc, ufunc.nin, emit)
    for kinds in (Array, ARRAY_LIKE), (ARRAY_LIKE, Array):
        if ufunc.nin == 2 or kinds[0] is Array:
            rule(abs if name == "abs" else function, *kinds)(partial(_mapped, emit))
    if in_place:
        rule(in_place, Array, ARRAY_LIKE)(partial(_in_place, emit))


def _in_place(emit: Emit, code: Emitter, array: Value, other: Value) -> Value:
    def checked(*values: Value) -> Value:
        found = emit(code, *values)
        if found.kind != number(array.kind.item):
            raise UnsupportedError(f"{found.kind} going into an array of {number(array.kind.item)}")
        return found

    return elementwise(code, checked, [array, as_numpy(code, other)], array)


for _name, _function in _OPERATORS.items():
    _operator(_name, _function)


def _square(code: Emitter, value: Value) -> Value:
    if value.kind.classes & BOOLS:
        raise UnsupportedError("the square of a truth value")
    return code.apply(operator.mul, value, value)


@rule(operator.pow, Array, Number)
def _power(code: Emitter, array: Value, power: Value) -> Value:
    if power.kind.classes not in ({int}, {float}) or literal(power) not in (2, 0.5):
        raise UnsupportedError("a power of an array other than ** 2 and ** 0.5")
    if power.kind.floats and array.kind.item is not np.float64:
        raise UnsupportedError("a float power of an array of whole numbers")
    return code.apply(np.square if literal(power) == 2 else np.sqrt, array)


def _promoted(code: Emitter, values: tuple[Value, ...]) -> list[Value]:
    """Return the numbers all as floats if any is one, as NumPy has them before it compares."""
    if any(each.kind == NUMPY_FLOAT for each in values):
        return [Value(NUMPY_FLOAT, (as_float(code, each),)) for each in values]
    kind = number(np.bool_ if all(each.kind.classes <= BOOLS for each in values) else np.int64)
    if any(each.kind.floats for each in values):
        raise UnsupportedError("a number that may be whole or a float here: put float() round it")
    return [Value(kind, each.parts) for each in values]


@cache
def _zero_chosen(function: Any, first: str) -> bool | None:
    """Say whether NumPy takes the first of two zeros of opposite signs, if it is consistent."""
    mine, signs = float(first), set()
    for count, step in product((1, 2, 3, 5, 8, 16, 37, 130), (1, 2)):
        ways = [(each, np.full(count * step, each)[::step]) for each in (mine, -mine)]
        for pair in product(*ways):
            signs.update(np.signbit(function(*pair)).ravel().tolist())
    return signs == {bool(np.signbit(mine))} if len(signs) == 1 else None


def _extreme(sign: str, function: Any, code: Emitter, *values: Value) -> Value:
    """Return the greater or the lesser. With no `function` to ask, bail out on 0.0 against -0.0."""
    builder, (first, second) = code.builder, _promoted(code, values)
    words = first.parts[0], second.parts[0]
    if first.kind != NUMPY_FLOAT:
        return Value(first.kind, (builder.select(builder.icmp_signed(sign, *words), *words),))
    code.bail_if(builder.fcmp_unordered("uno", *words))
    bits, tied = (
        [builder.bitcast(each, I64) for each in words],
        builder.fcmp_ordered("==", *words),
    )
    chosen = [function and _zero_chosen(function, zero) for zero in ("-0.0", "0.0")]
    wins = builder.fcmp_ordered(sign, *words)
    if None in chosen:
        code.bail_if(builder.and_(tied, builder.icmp_signed("!=", *bits)))
    else:
        kept = builder.select(builder.icmp_signed("<", bits[0], I64(0)), *map(wins.type, chosen))
        wins = builder.select(tied, kept, wins)
    return Value(NUMPY_FLOAT, (builder.select(wins, *words),))


def _clipped(code: Emitter, *values: Value) -> Value:
    value, low, high = _promoted(code, values)
    return _extreme("<", None, code, _extreme(">", None, code, value, low), high)


@rule(np.where, ARRAY_LIKE, ARRAY_LIKE, ARRAY_LIKE)
def _where(code: Emitter, test: Value, first: Value, second: Value) -> Value:
    def emit(code: Emitter, test: Value, *values: Value) -> Value:
        first, second = _promoted(code, values)
        return Value(
            first.kind, (code.builder.select(code.truth_flag(test), *first.parts, *second.parts),)
        )

    if all(isinstance(each.kind, Number) for each in (test, first, second)):
        raise UnsupportedError("np.where on single numbers: write x if test else y")
    return _mapped(emit, code, test, first, second)


def _sign(value: Any) -> Any:
    if not math.isfinite(value):
        bail()
    return value * 0 + (int(value > 0) - int(value < 0))


def _by(function: Any) -> Emit:
    return lambda code, *values: code.apply(function, *values)


def _rounded(name: str) -> Emit:
    return lambda code, value: Value(
        NUMPY_FLOAT, (float_operation(code, name, as_float(code, value)),)
    )


def _converted(code: Emitter, array: Value, dtype: Value) -> Value:
    function = bool if item_class(dtype) is np.bool_ else item_class(dtype)
    return _mapped(lambda code, value: as_numpy(code, code.apply(function, value)), code, array)


def _call_loop(
    code: Emitter, name: str, addresses: list[Any], sizes: list[Any], strides: list[Any]
) -> None:
    """Call NumPy's own machine code for a function, on arrays that lie at these addresses."""
    builder, tables = code.builder, []
    for words in addresses, sizes, strides:
        with builder.goto_entry_block():
            table = builder.alloca(words[0].type, len(words))
        for place, word in enumerate(words):
            builder.store(word, builder.gep(table, [I64(place)]))
        tables.append(builder.bitcast(table, POINTER))
    found = runtime.external_symbol(builder, symbols.loop_name(name), 3)
    loop, context, extra = (builder.load(builder.gep(found, [I64(each)])) for each in range(3))
    form = ir.FunctionType(ir.IntType(32), [POINTER] * 5).as_pointer()
    failed = builder.call(builder.bitcast(loop, form), [context, *tables, extra])
    code.bail_if(builder.icmp_signed("!=", failed, failed.type(0)))


def _by_numpy(name: str) -> None:
    """NumPy has routines of its own for these, which differ from C's in the last digit."""

    @rule(getattr(np, name), ARRAY_LIKE)
    def emit(code: Emitter, given: Value) -> Value:
        given = as_numpy(code, given)
        is_array = isinstance(given.kind, Array)
        if BOOLS & ({given.kind.item} if is_array else given.kind.classes):
            raise UnsupportedError(f"np.{name} of a truth value")
        if not symbols.is_trusted(name):
            raise UnsupportedError(f"np.{name} with this NumPy: use math.{name}")
        for stride in strides_of(given) if is_array else ():
            code.bail_when(stride, "<", 0)  # for which NumPy may fall back on C's
        shape = shape_of(require_row_order(code, given)) if is_array else [I64(1)]
        source, _, result = (
            new_array(code, np.float64, each) for each in (shape, [I64(symbols.GAP)], shape)
        )
        assign(code, source, given)
        count = code.apply(".size", source).parts[0]
        _call_loop(code, name, [source.parts[0], result.parts[0]], [count], [I64(WORD)] * 2)
        elementwise(code, partial(_finite, code), [result], result)
        return result if is_array else code.apply("row", result, integer(0))


def _finite(code: Emitter, value: Value) -> Value:
    code.bail_if(code.builder.not_(code.truth_flag(code.apply(math.isfinite, value))))
    return value


@rule(operator.matmul, Array, Array)
@rule(np.matmul, Array, Array)
def _product(code: Emitter, first: Value, second: Value) -> Value:
    ranks, one = (first.kind.rank, second.kind.rank), I64(1)
    if (
        {first.kind.item, second.kind.item} != {np.float64}
        or max(ranks) > 2
        or not symbols.is_trusted("matmul")
    ):
        raise UnsupportedError("a product of other things than vectors and matrices of floats")
    rows, columns = shape_of(first)[:-1], shape_of(second)[1:]
    code.bail_when(shape_of(first)[-1], "!=", shape_of(second)[0])
    result = new_array(code, np.float64, (*rows, *columns) or [one])

    def axes(array: Value, has: tuple[bool, bool]) -> list[Any]:
        """NumPy gives no stride to an axis that is missing, or that has only one place."""
        builder, found = code.builder, iter(zip(shape_of(array), strides_of(array), strict=True))
        pairs = [next(found) if each else (one, one) for each in has]
        return [
            builder.select(builder.icmp_signed("==", size, one), I64(0), stride)
            for size, stride in pairs
        ]

    has_rows, has_columns = bool(rows), bool(columns)
    strides = [
        *axes(first, (has_rows, True)),
        *axes(second, (True, has_columns)),
        *axes(result, (has_rows, has_columns)),
    ]
    sizes = [one, *(rows or [one]), shape_of(second)[0], *(columns or [one])]
    for size in sizes:
        code.bail_when(size, "==", 0)
    addresses = [each.parts[0] for each in (first, second, result)]
    _call_loop(code, "matmul", addresses, sizes, [I64(0)] * 3 + strides)
    return result if rows or columns else code.apply("row", result, integer(0))


rule("astype", Array)(_converted)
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
    _ufunc(getattr(np, _name), 1, _rounded(_name))
_ufunc(np.round, 1, _rounded("rint"))
for _name in symbols.ELEMENTWISE:
    _by_numpy(_name)
