"""The rules for calling: a user's function, one of ours, a built-in, or a user's `@njit`."""

import inspect
import re
from functools import partial
from types import FunctionType, GenericAlias
from typing import Any, NoReturn

from numba import types
from numba.core import cgutils, errors
from numba.core.dispatcher import Dispatcher

from sim.compiling.exact.emitter import CALL, RULES, Emitter, rule
from sim.compiling.exact.frames import Closure
from sim.compiling.exact.kinds import (
    BOOLS,
    NUMPY_CLASS,
    NUMPY_CLASSES,
    Array,
    BoundMethod,
    Fixed,
    Group,
    Lazy,
    List,
    Maybe,
    Number,
    Text,
    Tuple,
    UnsupportedError,
    Value,
    group,
    integer,
    items_of,
    number,
)
from sim.compiling.exact.rules.arrays.basics import elementwise, require_packed
from sim.compiling.exact.rules.numba_values import NumbaValue, array_for_numba, from_numba, to_numba
from sim.compiling.exact.rules.numbers import as_float, word_to_store
from sim.compiling.exact.rules.values import by_text, constant, is_named_tuple
from sim.compiling.introspection.owners import file_of, is_followed, is_ours
from sim.compiling.with_numba.functions import INTRINSICS, OurFunction

# Our functions that give other things, such as lists or one of their arguments, are compiled as
# users' are. So what they give is Python's own.
_PLAIN_RESULTS = int, float, bool, None, NoReturn, tuple


@rule(CALL, BoundMethod, keywords=None)
def _call_method(code: Emitter, method: Value, /, *args: Value, **named: Value) -> Value:
    tag, (owner,) = method.kind.tag, items_of(method)
    if isinstance(tag, str):
        return code.apply(tag, owner, *args, **named)
    return _call(code, Value(Fixed(tag)), owner, *args, **named)


@rule(CALL, Fixed, keywords=None)
def _call(code: Emitter, callee: Value, /, *args: Value, **named: Value) -> Value:
    target = code.unwrap(callee).kind.value
    if isinstance(target, Closure):
        return code.inline(target, *args, **named)  # type: ignore[arg-type]
    if isinstance(target, Dispatcher):
        return _call_njit(code, target, _arguments(code, target.py_func, args, named))
    if is_named_tuple(target):
        given = _arguments(code, target.__new__, (callee, *args), named)
        return group(Tuple, given[1:], target)
    if not isinstance(target, FunctionType) or target in RULES:
        return code.apply(target, *args, **named)
    if not is_ours(file_of(target)):
        if not is_followed(target):
            raise UnsupportedError(f"{target.__name__} from {target.__module__}")
        return code.inline(target, *args, **named)
    if getattr(target, "is_refusal", False):
        code.bail()
    if getattr(target, "is_for_python", False):
        return args[-1]
    result = target.__annotations__.get("return", None)
    is_plain = (result.__origin__ if isinstance(result, GenericAlias) else result) in _PLAIN_RESULTS
    if target in INTRINSICS or (is_plain and not _is_rule(target)):
        return _call_ours(code, target, _arguments(code, target, args, named))
    return code.inline(target, *args, **named)


def _is_rule(function: FunctionType) -> bool:
    return function.__module__.startswith(__package__)


def _arguments(code: Emitter, function: Any, args: Any, named: dict[str, Value]) -> list[Value]:
    try:
        given = inspect.signature(function).bind(*args, **named)
    except TypeError as error:
        raise UnsupportedError(f"a call of {function.__name__} that fails ({error})") from None
    given.apply_defaults()
    values = [
        each if isinstance(each, Value) else constant(code, each)
        for each in given.arguments.values()
    ]
    if any(isinstance(each.kind, Lazy) for each in values):
        raise UnsupportedError("zip, enumerate or reversed away from the loop over it")
    return values


def _call_ours(code: Emitter, function: FunctionType, args: list[Value]) -> Value:
    for place, each in enumerate(args):
        # numba's code is compiled for each name, which then costs nothing to find.
        if isinstance(each.kind, Text) and len(each.kind.options) > 1:
            return by_text(code, each, partial(_call_with_name, code, function, args, place))
    hints = (str(each.annotation) for each in inspect.signature(function).parameters.values())
    numba_values = [_for_us(code, each, hint) for each, hint in zip(args, hints, strict=True)]
    try:
        found = _call_numba(code, INTRINSICS.get(function) or OurFunction(function), numba_values)
    except errors.NumbaError as error:
        given = ", ".join(str(each.kind) for each in args)
        raise UnsupportedError(f"{function.__name__}({given})") from error
    # In Python, what is worked out from one of NumPy's numbers is one too.
    if any(_has_numpy(each.kind) for each in args):
        return Value(_allow_numpy(found.kind), found.parts)
    return found


def _call_with_name(
    code: Emitter, function: FunctionType, args: list[Value], place: int, name: str
) -> Value:
    return _call_ours(code, function, [*args[:place], constant(code, name), *args[place + 1 :]])


def _for_us(code: Emitter, value: Value, hint: str) -> NumbaValue:
    """Our own arithmetic is not checked, so it is given no number that could overflow in it."""
    numba_type, word = to_numba(code, value, ints=bool(re.search(r"\bint\b", hint)))
    if code.frames[-1].is_users and numba_type == types.int64:
        as_float(code, integer(word), exactly=True)
    elif numba_type == types.float64:
        word_to_store(code, value, float)
    return numba_type, word


def _call_numba(code: Emitter, callee: Any, numba_values: list[NumbaValue]) -> Value:
    context, kinds = code.context, tuple(kind for kind, _ in numba_values)
    values = [value for _, value in numba_values]
    if isinstance(callee, OurFunction):
        return from_numba(code, *_call_compiled(code, callee.compile(kinds), values))
    signature = callee.get_call_type(context.typing_context, kinds, {})
    found = context.get_function(callee, signature)(code.builder, values)
    return from_numba(code, signature.return_type, found)


def _call_compiled(code: Emitter, result: Any, values: list[Any]) -> NumbaValue:
    context, described = code.context, result.fndesc
    context.add_linking_libs([result.library])
    status, found = context.call_conv.call_function(
        code.builder,
        context.declare_function(code.builder.module, described),
        described.restype,
        described.argtypes,
        values,
    )
    code.bail_if(status.is_error)
    return described.restype, found


def _has_numpy(kind: Any) -> bool:
    if isinstance(kind, Number | Array):
        return isinstance(kind, Array) or bool(kind.classes & NUMPY_CLASSES)
    if isinstance(kind, List | Maybe):
        return _has_numpy(kind.item if isinstance(kind, List) else kind.present)
    return isinstance(kind, Group) and any(map(_has_numpy, kind.items))


def _allow_numpy(kind: Any) -> Any:
    if isinstance(kind, Number):
        return number(*kind.classes, *(NUMPY_CLASS[each] for each in kind.classes))
    return Tuple(tuple(map(_allow_numpy, kind.items))) if isinstance(kind, Tuple) else kind


def _call_njit(code: Emitter, function: Any, args: list[Value]) -> Value:
    """Plain Python would call the same machine code, so whatever that gives is Python's answer."""
    numba_values = [_for_njit(code, each) for each in args]
    kinds = tuple(kind for kind, _ in numba_values)
    try:
        if kinds not in function.overloads:
            function.compile(kinds)
    except (errors.NumbaError, RuntimeError) as error:
        raise UnsupportedError(
            f"{function.__name__}, which numba cannot compile for this"
        ) from error
    if (result := function.overloads[kinds]).objectmode:
        raise UnsupportedError(f"{function.__name__}, which numba runs in Python")
    numba_type, found = _call_compiled(code, result, [value for _, value in numba_values])
    value = from_numba(code, numba_type, found)
    if isinstance(value.kind, Array):
        owner = code.context.make_array(numba_type)(code.context, code.builder, found).meminfo
        code.bail_if(cgutils.is_null(code.builder, owner))  # it is a view of an argument
        value = elementwise(code, lambda each: each, [value])
        code.context.nrt.decref(code.builder, numba_type, found)
    elif _has_numpy(value.kind):
        raise UnsupportedError(f"{function.__name__}, which gives arrays in a tuple")
    return value


def _for_njit(code: Emitter, value: Value) -> NumbaValue:
    kind = value.kind
    if isinstance(kind, Array) and kind.item not in BOOLS:
        return array_for_numba(code, require_packed(code, value), "C")
    if (
        isinstance(kind, Number)
        and len({NUMPY_CLASS.get(each, each) for each in kind.classes}) == 1
    ):
        return to_numba(code, value)
    raise UnsupportedError(f"{kind} as an argument of an @njit function")
