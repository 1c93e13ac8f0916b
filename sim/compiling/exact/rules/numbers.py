"""The rules for single numbers.

The class of a result is found by trying the operation in Python. The value is calculated in 64
bits, and the code bails out wherever Python or NumPy might give another value.
"""

import math
import operator
import warnings
from collections.abc import Callable, Collection
from itertools import product
from typing import Any

import numpy as np

from sim.compiling.exact import kinds, runtime
from sim.compiling.exact.emitter import OPERATORS, Emitter, rule
from sim.compiling.exact.kinds import F64, I1, I64, UnsupportedError, Value, integer

Emit = Callable[..., Any]  # takes the emitter and the operands' words, and returns a word
Case = Emit | None  # None if the operation has no code for this type of operand

_EXACT = 2**53  # a float holds every whole number up to this
_INFINITY = F64(math.inf)
# Python calls the C library for these, and so do we.
_C_FUNCTIONS = "exp exp2 expm1 log log2 log10 log1p sin cos tan asin acos atan sinh cosh tanh erf"


def result_kind(function: Any, samples: Collection[tuple[type, ...]]) -> kinds.Number:
    """Return the kind of a function's result. Each sample has one class for each operand."""
    classes = set()
    for sample in samples:
        try:
            with warnings.catch_warnings(action="ignore"):
                classes.add(type(function(*(each(1) for each in sample))))
        except TypeError:
            classes.add(TypeError)
        if not classes <= kinds.NUMBER_CLASSES:
            names = ", ".join(str(kinds.Number.of(each)) for each in sample)
            raise UnsupportedError(f"{function.__name__}({names})")
    return kinds.Number(frozenset(classes))


def float_flag(code: Emitter, value: Value) -> Any:
    """Return a flag for whether a number is a float."""
    return value.word if len(value.parts) == 2 else I1(bool(value.kind.floats))


def as_float(code: Emitter, value: Value, *, exactly: bool = False) -> Any:
    """Return a number's word as a float. With `exactly`, bail out if an int would be rounded."""
    builder, word = code.builder, value.parts[-1]
    if word.type == F64:
        return word
    if exactly:
        wide = builder.icmp_unsigned(">", builder.add(word, I64(_EXACT)), I64(2 * _EXACT))
        code.bail_if(builder.and_(wide, builder.not_(float_flag(code, value))))
    floats = builder.bitcast(word, F64), builder.sitofp(word, F64)
    return builder.select(float_flag(code, value), *floats)


def as_index(code: Emitter, value: Value, refused: Collection[type] = (np.bool_,)) -> Any:
    """Return the word of a number that is used as an index or a count. Bail out for a float."""
    value = code.unwrap(value)
    may_be_whole = isinstance(value.kind, kinds.Number) and value.kind.ints
    if not may_be_whole or value.kind.classes & {*refused}:
        raise UnsupportedError(f"{value.kind} where a whole number is needed")
    if value.kind.floats:
        code.bail_if(float_flag(code, value))
    return value.parts[-1]


@rule(operator.index, kinds.Number)
def _index(code: Emitter, value: Value) -> Value:
    return integer(as_index(code, value))


def llvm_function(name: str) -> Emit:
    """Return one of LLVM's functions on floats, whose result IEEE 754 defines to the last bit."""
    return lambda code, *words: runtime.call(code.builder, f"llvm.{name}.f64", F64, *words)


_fabs = llvm_function("fabs")


def _truncated(code: Emitter, word: Any) -> Any:
    builder = code.builder
    code.bail_if(builder.fcmp_unordered(">=", _fabs(code, word), F64(2.0**63)))
    return builder.fptosi(word, I64)


def word_to_store(code: Emitter, value: Value, item: type) -> Any:
    """Return the word to store in a field or an array whose numbers have the class `item`."""
    builder = code.builder
    if item in kinds.BOOLS:
        return code.boolean(code.truth_flag(value)).word
    if item in (float, np.float64):
        word = as_float(code, value)
        # The sign of a new NaN depends on the processor and the compiler, so let Python store it.
        if value.kind.floats and value.literal is None:
            code.bail_if(builder.fcmp_unordered("uno", word, word))
        return word

    def from_float() -> Value:
        word = as_float(code, value)
        whole = _truncated(code, word)
        code.bail_if(builder.fcmp_unordered("!=", builder.sitofp(whole, F64), word))
        return integer(whole)

    return code.if_else(float_flag(code, value), from_float, lambda: integer(value.parts[-1])).word


# Building a rule from its case for ints and its case for floats


def _cases(
    function: Any, on_ints: Case, on_floats: Case, *, exactly: bool = False
) -> Callable[..., Value]:
    """Return a rule that uses `on_ints` if all operands are ints, and else `on_floats`.

    With no `on_ints`, ints are turned into floats. `exactly` is passed to `as_float`.
    """

    def emit(code: Emitter, *values: Value) -> Value:
        samples = set(product(*(each.kind.classes for each in values)))
        ints = set(product(*(each.kind.ints for each in values))) if on_ints else set()

        def int_case() -> Value:
            assert on_ints
            kind = result_kind(function, ints)
            if function in (operator.add, operator.invert) and np.bool_ in kind.classes:
                if kind.classes != {np.bool_}:
                    raise UnsupportedError(f"{function.__name__} on both bool and np.bool")
                return _logical(code, function, values)
            return Value(kind, (on_ints(code, *(each.parts[-1] for each in values)),))

        def float_case() -> Value:
            if on_floats is None and ints:
                code.bail()
            kind = result_kind(function, samples - ints)
            assert on_floats
            words = (as_float(code, each, exactly=exactly) for each in values)
            return Value(kind, (on_floats(code, *words),))

        if not ints or ints == samples:
            return int_case() if ints else float_case()
        flags = [float_flag(code, each) for each in values]
        return code.if_else(code.builder.or_(flags[0], flags[-1]), float_case, int_case)

    return emit


def _logical(code: Emitter, function: Any, values: Collection[Value]) -> Value:
    """Emit + or ~ for NumPy's bools, where + means "or" and ~ means "not"."""
    words = [each.parts[-1] for each in values]
    builder = code.builder
    word = builder.or_(*words) if function is operator.add else builder.xor(*words, I64(1))
    return Value(kinds.Number.of(np.bool_), (word,))


def _unary(function: Any, on_ints: Case, on_floats: Case, *, exactly: bool = False) -> None:
    emit = _cases(function, on_ints, on_floats, exactly=exactly)
    rule(function, kinds.Number)(lambda code, value: emit(code, value))


def _binary(function: Any, on_ints: Case, on_floats: Case, *, exactly: bool = False) -> None:
    emit = _cases(function, on_ints, on_floats, exactly=exactly)
    rule(function, kinds.Number, kinds.Number)(lambda code, left, right: emit(code, left, right))


# The cases


def _instruction(name: str) -> Emit:
    return lambda code, *words: getattr(code.builder, name)(*words)


def _checking_overflow(name: str) -> Emit:
    def emit(code: Emitter, first: Any, second: Any) -> Any:
        both = getattr(code.builder, f"s{name}_with_overflow")(first, second)
        code.bail_if(code.builder.extract_value(both, 1))
        return code.builder.extract_value(both, 0)

    return emit


def _same(code: Emitter, word: Any) -> Any:
    return word


def _negated(code: Emitter, word: Any) -> Any:
    return _checking_overflow("sub")(code, I64(0), word)


def _magnitude(code: Emitter, word: Any) -> Any:
    return code.builder.select(code.is_negative(word), _negated(code, word), word)


def _divided(code: Emitter, first: Any, second: Any) -> Any:
    code.bail_if(code.builder.fcmp_ordered("==", second, F64(0)))
    return code.builder.fdiv(first, second)


def _int_divmod(code: Emitter, first: Any, second: Any) -> tuple[Any, Any]:
    """Return the quotient and remainder. Python rounds down, but the processor towards zero."""
    builder = code.builder
    code.bail_when(second, "==", 0)
    code.bail_when(first, "==", -(2**63))
    quotient, rest = builder.sdiv(first, second), builder.srem(first, second)
    opposed = code.is_negative(builder.xor(rest, second))
    down = builder.and_(opposed, builder.icmp_signed("!=", rest, I64(0)))
    return (
        builder.sub(quotient, builder.zext(down, I64)),
        builder.add(rest, builder.select(down, second, I64(0))),
    )


def _float_divmod(first: float, second: float) -> tuple[float, float]:
    """Take the same steps as CPython's divmod for floats. This function is inlined."""
    rest = math.fmod(first, second)
    quotient = (first - rest) / second
    if not rest:
        rest = math.copysign(0.0, second)
    elif (second < 0) != (rest < 0):
        quotient, rest = quotient - 1, rest + second
    if not quotient:
        return math.copysign(0.0, first / second), rest
    floor = float(math.floor(quotient))
    return (floor + 1 if quotient - floor > 0.5 else floor), rest


def _part_of_divmod(function: Any, part: int) -> None:
    def on_floats(code: Emitter, *words: Any) -> Any:
        operands = (Value(kinds.FLOAT, (each,)) for each in words)
        return code.inline(_float_divmod, *operands).parts[part]

    _binary(function, lambda code, *words: _int_divmod(code, *words)[part], on_floats)


def _shifted_left(code: Emitter, word: Any, count: Any) -> Any:
    code.bail_when(count, "beyond", 64)
    shifted = code.builder.shl(word, count)
    code.bail_when(code.builder.ashr(shifted, count), "!=", word)
    return shifted


def _shifted_right(code: Emitter, word: Any, count: Any) -> Any:
    code.bail_when(count, "beyond", 64)
    return code.builder.ashr(word, count)


def _from_c(name: str) -> Emit:
    """Call the C library. If the result is not finite, bail out, as Python may raise."""

    def emit(code: Emitter, *words: Any) -> Any:
        builder = code.builder
        result = runtime.call(builder, name, F64, *words)
        result.callee.attributes.add("nobuiltin")  # or else LLVM turns pow(x, 2) into x * x
        code.bail_if(builder.fcmp_unordered("==", _fabs(code, result), _INFINITY))
        return result

    return emit


def _int_power(base: int, power: int) -> int:
    """Raise to a power by repeated squaring. This function is inlined."""
    result = 1
    while power:
        result = result * base if power & 1 else result
        power >>= 1
        base = base * base if power else base
    return result


@rule(operator.pow, kinds.Number, kinds.Number)
@rule(pow, kinds.Number, kinds.Number)
def _power(code: Emitter, base: Value, power: Value) -> Value:
    def on_ints(code: Emitter, *words: Any) -> Any:
        code.bail_when(words[1], "<", 0)
        return code.inline(_int_power, *map(integer, words)).word

    both = base.kind, power.kind
    # For these NumPy uses its loop for arrays, which may differ from the C library's pow.
    if any(each.floats for each in both) and any(each.ints & kinds.NUMPY_CLASSES for each in both):
        raise UnsupportedError("a power with a whole number of NumPy's: put int() round it")
    usual = _cases(operator.pow, on_ints, _from_c("pow"))
    if not power.kind.ints or any(each.classes & kinds.NUMPY_CLASSES for each in both):
        return usual(code, base, power)
    if power.literal is None:
        negative = code.truth_flag(code.apply(operator.lt, power, integer(0)))
    else:
        negative = I1(power.literal < 0)
    return code.if_else(
        negative,
        lambda: usual(code, code.apply(float, base), power),
        lambda: usual(code, base, power),
    )


def _square_root(code: Emitter, word: Any) -> Any:
    code.bail_if(code.builder.fcmp_ordered("<", word, F64(0)))
    return llvm_function("sqrt")(code, word)


def _with_sign_of(code: Emitter, word: Any, sign: Any) -> Any:
    code.bail_if(code.builder.fcmp_unordered("uno", sign, sign))
    return llvm_function("copysign")(code, word, sign)


def _flag(emit: Emit) -> Emit:
    """Wrap a case that gives a flag, so that it gives a word."""
    return lambda code, *words: code.builder.zext(emit(code, *words), I64)


def _comparison(sign: str) -> None:
    function = getattr(operator, OPERATORS[sign][0])

    def on_ints(code: Emitter, *words: Any) -> Any:
        # Compare constants now, so that `if array.ndim == 1` compiles only one branch.
        if None not in (known := [integer(each).literal for each in words]):
            return I64(int(function(*known)))
        return code.builder.zext(code.builder.icmp_signed(sign, *words), I64)

    def on_floats(code: Emitter, *words: Any) -> Any:
        compare = code.builder.fcmp_unordered if sign == "!=" else code.builder.fcmp_ordered
        return compare(sign, *words)

    _binary(function, on_ints, _flag(on_floats), exactly=True)


def _rounded(name: str) -> Emit:
    return lambda code, word: _truncated(code, llvm_function(name)(code, word))


def _compared_with_infinity(sign: str) -> Emit:
    return _flag(lambda code, word: code.builder.fcmp_ordered(sign, _fabs(code, word), _INFINITY))


@rule(bool, kinds.Number)
def _truth(code: Emitter, value: Value) -> Value:
    if (known := value.literal) is not None:
        return code.boolean(bool(known))
    if not value.kind.floats:
        return code.boolean(code.builder.icmp_signed("!=", value.word, I64(0)))
    return code.boolean(code.builder.fcmp_unordered("!=", as_float(code, value), F64(0)))


# The table of rules

for _name in "add", "sub", "mul":
    _binary(getattr(operator, _name), _checking_overflow(_name), _instruction(f"f{_name}"))
for _name in "and_", "or_", "xor":
    _binary(getattr(operator, _name), _instruction(_name), None)
for _sign in "<", "<=", ">", ">=", "==", "!=":
    _comparison(_sign)
for _name in _C_FUNCTIONS.split():
    _unary(getattr(math, _name), None, _from_c(_name))
for _name in "pow", "fmod", "atan2":
    _binary(getattr(math, _name), None, _from_c(_name))
_binary(operator.truediv, None, _divided, exactly=True)
_part_of_divmod(operator.floordiv, 0)
_part_of_divmod(operator.mod, 1)
_binary(operator.lshift, _shifted_left, None)
_binary(operator.rshift, _shifted_right, None)
_binary(math.copysign, None, _with_sign_of)
_unary(operator.neg, _negated, _instruction("fneg"))
_unary(operator.pos, _same, _same)
_unary(operator.invert, _instruction("not_"), None)
_unary(abs, _magnitude, _fabs)
_unary(math.fabs, None, _fabs)
_unary(math.sqrt, None, _square_root)
_unary(int, _same, _truncated)
_unary(np.int64, _same, _truncated)
_unary(float, None, _same)
_unary(np.float64, None, _same)
_unary(math.isnan, None, _flag(lambda code, word: code.builder.fcmp_unordered("uno", word, word)))
_unary(math.isfinite, None, _compared_with_infinity("<"))
_unary(math.isinf, None, _compared_with_infinity("=="))
_unary(round, None, _rounded("rint"), exactly=True)
for _name in "floor", "ceil", "trunc":
    _unary(getattr(math, _name), None, _rounded(_name), exactly=True)
