"""The rules for calling: a user's function, one of ours, a built-in, or a user's `@njit`."""

import inspect
import re
from functools import partial
from types import FunctionType, GenericAlias
from typing import Any, NoReturn

from numba import types
from numba.core import cgutils, errors
from numba.core.dispatcher import Dispatcher

from sim.compiling.exact.arrays import elementwise, require_packed
from sim.compiling.exact.bytecode import Closure
from sim.compiling.exact.emitter import CALL, RULES, Emitter, rule
from sim.compiling.exact.kinds import (
    BOOLS,
    NUMPY_CLASS,
    NUMPYS,
    Array,
    Fixed,
    Group,
    Lazy,
    List,
    Maybe,
    Method,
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
from sim.compiling.exact.native import Native, array_for_numba, exported, imported
from sim.compiling.exact.numbers import real, stored
from sim.compiling.exact.values import by_text, constant, is_named_tuple
from sim.compiling.functions import INTRINSICS, Compiled
from sim.compiling.sources import file_of, is_followed, is_ours

# Our functions that give other things, such as lists or one of their arguments, are compiled as
# users' are. So what they give is Python's own.
_PLAIN_RESULTS = int, float, bool, None, NoReturn, tuple


@rule(CALL, Method, keywords=None)
def _call_method(code: Emitter, method: Value, /, *args: Value, **named: Value) -> Value:
    role, (owner,) = method.kind.role, items_of(method)
    if isinstance(role, str):
        return code.apply(role, owner, *args, **named)
    return _call(code, Value(Fixed(role)), owner, *args, **named)


@rule(CALL, Fixed, keywords=None)
def _call(code: Emitter, callee: Value, /, *args: Value, **named: Value) -> Value:
    target = code.present(callee).kind.value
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
    natives = [_for_us(code, each, hint) for each, hint in zip(args, hints, strict=True)]
    try:
        found = _call_numba(code, INTRINSICS.get(function) or Compiled(function), natives)
    except errors.NumbaError as error:
        given = ", ".join(str(each.kind) for each in args)
        raise UnsupportedError(f"{function.__name__}({given})") from error
    # In Python, what is worked out from one of NumPy's numbers is one too.
    if any(_has_numpys(each.kind) for each in args):
        return Value(_or_numpys(found.kind), found.parts)
    return found


def _call_with_name(
    code: Emitter, function: FunctionType, args: list[Value], place: int, name: str
) -> Value:
    return _call_ours(code, function, [*args[:place], constant(code, name), *args[place + 1 :]])


def _for_us(code: Emitter, value: Value, hint: str) -> Native:
    """Our own arithmetic is not checked, so it is given no number that could overflow in it."""
    native, word = exported(code, value, wholes=bool(re.search(r"\bint\b", hint)))
    if code.frames[-1].is_users and native == types.int64:
        real(code, integer(word), exactly=True)
    elif native == types.float64:
        stored(code, value, float)
    return native, word


def _call_numba(code: Emitter, callee: Any, natives: list[Native]) -> Value:
    context, kinds = code.context, tuple(kind for kind, _ in natives)
    values = [value for _, value in natives]
    if isinstance(callee, Compiled):
        return imported(code, *_call_compiled(code, callee.compile(kinds), values))
    signature = callee.get_call_type(context.typing_context, kinds, {})
    found = context.get_function(callee, signature)(code.builder, values)
    return imported(code, signature.return_type, found)


def _call_compiled(code: Emitter, result: Any, values: list[Any]) -> Native:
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


def _has_numpys(kind: Any) -> bool:
    if isinstance(kind, Number | Array):
        return isinstance(kind, Array) or bool(kind.classes & NUMPYS)
    if isinstance(kind, List | Maybe):
        return _has_numpys(kind.item if isinstance(kind, List) else kind.present)
    return isinstance(kind, Group) and any(map(_has_numpys, kind.items))


def _or_numpys(kind: Any) -> Any:
    if isinstance(kind, Number):
        return number(*kind.classes, *(NUMPY_CLASS[each] for each in kind.classes))
    return Tuple(tuple(map(_or_numpys, kind.items))) if isinstance(kind, Tuple) else kind


def _call_njit(code: Emitter, function: Any, args: list[Value]) -> Value:
    """Plain Python would call the same machine code, so whatever that gives is Python's answer."""
    natives = [_for_njit(code, each) for each in args]
    kinds = tuple(kind for kind, _ in natives)
    try:
        if kinds not in function.overloads:
            function.compile(kinds)
    except (errors.NumbaError, RuntimeError) as error:
        raise UnsupportedError(
            f"{function.__name__}, which numba cannot compile for this"
        ) from error
    if (result := function.overloads[kinds]).objectmode:
        raise UnsupportedError(f"{function.__name__}, which numba runs in Python")
    native, found = _call_compiled(code, result, [value for _, value in natives])
    value = imported(code, native, found)
    if isinstance(value.kind, Array):
        owner = code.context.make_array(native)(code.context, code.builder, found).meminfo
        code.bail_if(cgutils.is_null(code.builder, owner))  # it is a view of an argument
        value = elementwise(code, lambda each: each, [value])
        code.context.nrt.decref(code.builder, native, found)
    elif _has_numpys(value.kind):
        raise UnsupportedError(f"{function.__name__}, which gives arrays in a tuple")
    return value


def _for_njit(code: Emitter, value: Value) -> Native:
    kind = value.kind
    if isinstance(kind, Array) and kind.item not in BOOLS:
        return array_for_numba(code, require_packed(code, value), "C")
    if (
        isinstance(kind, Number)
        and len({NUMPY_CLASS.get(each, each) for each in kind.classes}) == 1
    ):
        return exported(code, value)
    raise UnsupportedError(f"{kind} as an argument of an @njit function")
