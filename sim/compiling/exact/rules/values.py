"""The rules for constants, strings, None and attributes, and the helpers of `@inlined` rules."""

import inspect
import operator
from collections.abc import Callable
from enum import IntEnum
from functools import partial
from types import ModuleType
from typing import Any, NoReturn

import numpy as np
from llvmlite import ir
from numba import from_dtype, types

from sim.compiling.exact import kinds
from sim.compiling.exact.emitter import RULES, Emitter, rule
from sim.compiling.exact.kinds import F64, I64, POINTER, UnsupportedError, Value
from sim.compiling.reflection import is_followed

_CLASSES = {kinds.List: list, kinds.Tuple: tuple, kinds.Array: np.ndarray}


def constant(code: Emitter, value: Any) -> Value:
    """Return the Value for a Python object, such as a global, a class attribute or a literal."""
    kind = int if isinstance(value, IntEnum) else type(value)
    if kind in kinds.NUMBER_CLASSES:
        if kind is int and not -(2**63) <= value < 2**63:
            raise UnsupportedError("a whole number of over 64 bits")
        word = F64(float(value)) if kind in kinds.FLOATS else I64(int(value))
        return Value(kinds.Number.of(kind), (word,))
    if kind is str:
        texts = code.inferred.texts
        return Value(kinds.Text(frozenset({value})), (I64(texts.setdefault(value, len(texts))),))
    if kind is tuple or is_named_tuple(kind):
        return kinds.Tuple.pack([constant(code, each) for each in value], kind)
    if kind is slice:
        return kinds.Slice.pack(constant(code, (value.start, value.stop, value.step)).items)
    if kind is range:
        return kinds.Range.pack(constant(code, (value.start, value.step, len(value))).items)
    if kind is np.ndarray and value.dtype.type in kinds.NUMPY_CLASSES and value.ndim:
        return _constant_array(code, value)
    return Value(kinds.Fixed(value))


def bound_arguments(
    code: Emitter, function: Any, args: Any, named: dict[str, Value], *, follow_wrapped: bool = True
) -> dict[str, Value]:
    """Return the value of each of a function's parameters in a call."""
    signature = inspect.signature(function, follow_wrapped=follow_wrapped)
    try:
        given = signature.bind(*args, **named)
    except TypeError as error:
        raise UnsupportedError(f"a call of {function.__name__} that fails ({error})") from None
    given.apply_defaults()
    values = {}
    for name, value in given.arguments.items():
        if signature.parameters[name].kind is inspect.Parameter.VAR_POSITIONAL:
            value = kinds.Tuple.pack(value)
        values[name] = value if isinstance(value, Value) else constant(code, value)
    return values


def is_named_tuple(kind: Any) -> bool:
    """Say whether a class is a named tuple with no special methods of its own."""
    plain = isinstance(kind, type) and kind.__bases__ == (tuple,) and hasattr(kind, "_fields")
    usual = {"__new__", "__repr__", "__getnewargs__", "__replace__", "__annotate_func__"}
    return plain and not any(
        name.startswith("__") and callable(each) and name not in usual
        for name, each in vars(kind).items()
    )


def _constant_array(code: Emitter, value: Any) -> Value:
    if not (value.flags.c_contiguous and value.dtype.isnative):
        raise UnsupportedError("a global array that is a view: take a copy() of it")
    kind = kinds.Array(value.dtype.type, value.ndim, writable=False)
    # numba puts a large array's address in the code, so keep a copy that lasts and never changes.
    copies = code.inferred.arrays
    if id(value) not in copies:
        copies[id(value)] = value.astype(np.int64 if value.dtype == bool else value.dtype)
    value = copies[id(value)]
    numba_type = types.Array(from_dtype(value.dtype), value.ndim, "C")
    made = code.context.make_constant_array(code.builder, numba_type, value)
    data = code.context.make_array(numba_type)(code.context, code.builder, made).data
    sizes = map(I64, (*value.shape, *value.strides))
    return Value(kind, (code.builder.bitcast(data, POINTER), *sizes))


def text_of(value: Value) -> str:
    """Return the string that a `Text` holds, which must be known while compiling."""
    if len(value.kind.options) > 1:
        raise UnsupportedError("a name that is not written out in full")
    return min(value.kind.options)  # type: ignore[no-any-return]


def by_text(code: Emitter, text: Value, emit: Any, options: list[str] | None = None) -> Value:
    """Emit a branch for each string that a `Text` can be, by calling `emit` with the string."""
    first, *rest = sorted(text.kind.options) if options is None else options
    if not rest:
        return emit(first)  # type: ignore[no-any-return]
    this = code.truth_flag(code.apply(operator.eq, text, constant(code, first)))
    return code.if_else(this, lambda: emit(first), lambda: by_text(code, text, emit, rest))


@rule(operator.eq, kinds.Text, kinds.Text)
@rule(operator.eq, kinds.Instance, kinds.Instance)
@rule(operator.is_, kinds.Instance, kinds.Instance)
def _same(code: Emitter, first: Value, second: Value) -> Value:
    words = first.word, second.word
    if all(isinstance(each, ir.Constant) for each in words):
        return code.boolean(words[0].constant == words[1].constant)
    return code.boolean(code.builder.icmp_unsigned("==", *words))


@rule(operator.is_)
def _is(code: Emitter, first: Value, second: Value) -> Value:
    other = first if second.kind == kinds.NONE else second
    if kinds.NONE in (first.kind, second.kind):
        if isinstance(other.kind, kinds.Maybe):
            return code.boolean(code.builder.not_(other.word))
        return code.boolean(other.kind == kinds.NONE)
    optional = (each.kind for each in (first, second) if isinstance(each.kind, kinds.Maybe))
    if any(isinstance(each.present, kinds.Instance) for each in optional):
        return code.apply(operator.eq, first, second)
    raise UnsupportedError("`is` on other things than None and agents: write ==")


@rule(float, kinds.Text)
def _float_from_text(code: Emitter, text: Value) -> Value:
    try:
        return constant(code, float(text_of(text)))
    except ValueError:
        code.bail()


@rule(bool, kinds.Text)
def _has_letters(code: Emitter, text: Value) -> Value:
    return by_text(code, text, lambda option: code.boolean(bool(option)))


@rule(bool, (kinds.Fixed, kinds.Instance, kinds.Maybe))
def _is_not_none(code: Emitter, value: Value) -> Value:
    if isinstance(value.kind, kinds.Maybe):
        return code.is_present_and(value, partial(code.apply, bool))
    if isinstance(value.kind, kinds.Fixed) and value.kind != kinds.NONE:
        raise UnsupportedError(f"the truth of {value.kind}")
    return code.boolean(value.kind != kinds.NONE)


@rule(operator.not_)
def _not(code: Emitter, value: Value) -> Value:
    flag = code.truth_flag(value)
    is_known = isinstance(flag, ir.Constant)
    return code.boolean(not flag.constant if is_known else code.builder.not_(flag))


@rule("get attribute", kinds.Fixed, kinds.Text)
def _attribute_of_constant(code: Emitter, owner: Value, text: Value) -> Value:
    holder, name = code.unwrap(owner).kind.value, text_of(text)
    if isinstance(holder, ModuleType) and name in vars(holder):
        return constant(code, vars(holder)[name])
    if isinstance(holder, type) and is_followed(holder) and not name.startswith("__"):
        found = inspect.getattr_static(holder, name, None)
        # Only an attribute that is the same object each time is constant. A class method is not.
        if hasattr(holder, name) and getattr(holder, name) is getattr(found, "__func__", found):
            return constant(code, getattr(holder, name))
    raise UnsupportedError(f"{name} of {owner.kind}")


@rule("get attribute", kinds.Tuple, kinds.Text)
def _attribute_of_tuple(code: Emitter, owner: Value, text: Value) -> Value:
    names = getattr(owner.kind.tag, "_fields", ())
    if text_of(text) in names:
        return owner.items[names.index(text_of(text))]
    if text_of(text) in vars(owner.kind.tag) and owner.kind.tag is not tuple:
        raise UnsupportedError("a method of a named tuple")
    return _attribute(code, owner, text)


@rule("get attribute", (kinds.Number, kinds.List, kinds.Array), kinds.Text)
def _attribute(code: Emitter, owner: Value, text: Value) -> Value:
    """Return a method or an attribute that has a rule."""
    name, kind = text_of(text), owner.kind
    classes = kind.classes if isinstance(kind, kinds.Number) else [_CLASSES[type(kind)]]
    if not all(hasattr(each, name) for each in classes):
        raise UnsupportedError(f"{name} of {kind}")
    return kinds.BoundMethod.pack([owner], name) if name in RULES else code.apply(f".{name}", owner)


# The helpers of `@inlined` rules. Those rules are compiled and never run, so they pass no `code`.


def _for_inlined_rules(*operands: Any) -> Callable[[Any], Callable[..., Any]]:
    """Register a function as the rule for a call of that same function."""
    return lambda emit: rule(emit, *operands)(emit)


bail: Callable[[], NoReturn] = _for_inlined_rules()(Emitter.bail)  # leaves this step to Python
rule("unwrap")(Emitter.unwrap)


@_for_inlined_rules()
def operation(code: Emitter, name: Value, *args: Value) -> Value:
    """Do an operation that has only a name, such as "new array", and no Python function."""
    return code.apply(text_of(name), *args)


@_for_inlined_rules()
def is_float(code: Emitter, value: Value) -> Value:
    """Say whether a value is a float. This is decided while compiling, if it can be."""
    if isinstance(value.kind, kinds.Maybe):
        return code.is_present_and(value, partial(is_float, code))
    if isinstance(value.kind, kinds.Number) and len(value.parts) == 2:
        return code.boolean(value.word)
    return code.boolean(isinstance(value.kind, kinds.Number) and bool(value.kind.floats))


@_for_inlined_rules(kinds.Number)
def may_be_numpy(code: Emitter, number: Value) -> Value:
    return code.boolean(bool(number.kind.classes & kinds.NUMPY_CLASSES))


@_for_inlined_rules(kinds.Number)
def may_be_python(code: Emitter, number: Value) -> Value:
    return code.boolean(bool(number.kind.classes - kinds.NUMPY_CLASSES))
