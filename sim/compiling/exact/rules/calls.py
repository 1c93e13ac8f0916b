"""The rules for calling a user's function, a function of ours, a built-in, or an `@njit`."""

import inspect
import re
from functools import partial
from types import FunctionType, GenericAlias
from typing import Any, NoReturn

from numba import types
from numba.core import cgutils, errors
from numba.core.dispatcher import Dispatcher

from sim.compiling.exact import kinds
from sim.compiling.exact.emitter import CALL, RULES, Emitter, rule
from sim.compiling.exact.frames import Closure
from sim.compiling.exact.kinds import UnsupportedError, Value, integer
from sim.compiling.exact.rules.arrays.basics import elementwise, require_packed
from sim.compiling.exact.rules.numba_values import NumbaValue, array_for_numba, from_numba, to_numba
from sim.compiling.exact.rules.numbers import as_float, word_to_store
from sim.compiling.exact.rules.values import bound_arguments, by_text, constant, is_named_tuple
from sim.compiling.primitives import for_python, refusal
from sim.compiling.reflection import file_of, is_followed, is_ours
from sim.compiling.with_numba.functions import INTRINSICS, OurFunction, emit_call

# numba compiles a function of ours only if it is annotated to return one of these. Any other, such
# as one that returns a list, is inlined like a user's, so that its result behaves as in Python.
_PLAIN_RESULTS = int, float, bool, None, NoReturn, tuple


@rule(CALL, kinds.BoundMethod, keywords=None)
def _call_method(code: Emitter, method: Value, /, *args: Value, **named: Value) -> Value:
    tag, (owner,) = method.kind.tag, method.items
    if isinstance(tag, str):
        return code.apply(tag, owner, *args, **named)
    return _call(code, Value(kinds.Fixed(tag)), owner, *args, **named)


@rule(CALL, kinds.Fixed, keywords=None)
def _call(code: Emitter, callee: Value, /, *args: Value, **named: Value) -> Value:
    target = code.unwrap(callee).kind.value
    if isinstance(target, Closure):
        return code.inline(target, *args, **named)  # type: ignore[arg-type]
    if isinstance(target, Dispatcher):
        return _call_njit(code, target, _arguments(code, target.py_func, args, named))
    if is_named_tuple(target):
        given = _arguments(code, target.__new__, (callee, *args), named)
        return kinds.Tuple.pack(given[1:], target)
    if not isinstance(target, FunctionType) or target in RULES:
        return code.apply(target, *args, **named)
    if not is_ours(file_of(target)):
        if not is_followed(target):
            raise UnsupportedError(f"{target.__name__} from {target.__module__}")
        return code.inline(target, *args, **named)
    mark = getattr(target, "compiled_as", None)
    if mark is refusal:
        code.bail()
    if mark is for_python:
        return args[-1]
    if _is_for_numba(target):
        return _call_ours(code, target, _arguments(code, target, args, named))
    return code.inline(target, *args, **named)


def _is_for_numba(function: FunctionType) -> bool:
    """Say whether a function of ours is left to numba. A rule's helper never is."""
    result = function.__annotations__.get("return", None)
    is_plain = (result.__origin__ if isinstance(result, GenericAlias) else result) in _PLAIN_RESULTS
    return function in INTRINSICS or (is_plain and not function.__module__.startswith(__package__))


def _arguments(code: Emitter, function: Any, args: Any, named: dict[str, Value]) -> list[Value]:
    values = list(bound_arguments(code, function, args, named).values())
    if any(isinstance(each.kind, kinds.Lazy) for each in values):
        raise UnsupportedError("zip, enumerate or reversed away from the loop over it")
    return values


def _call_ours(code: Emitter, function: FunctionType, args: list[Value]) -> Value:
    """Call a function of ours that numba compiles."""

    def call_with(index: int, name: str) -> Value:
        return _call_ours(code, function, [*args[:index], constant(code, name), *args[index + 1 :]])

    for index, each in enumerate(args):
        # numba compiles the function once for each string, so it needs one call for each.
        if isinstance(each.kind, kinds.Text) and len(each.kind.options) > 1:
            return by_text(code, each, partial(call_with, index))
    hints = (str(each.annotation) for each in inspect.signature(function).parameters.values())
    given = [_checked_argument(code, each, hint) for each, hint in zip(args, hints, strict=True)]
    try:
        found = _call_numba(code, INTRINSICS.get(function) or OurFunction(function), given)
    except errors.NumbaError as error:
        shown = ", ".join(str(each.kind) for each in args)
        raise UnsupportedError(f"{function.__name__}({shown})") from error
    # In Python, arithmetic on a NumPy number gives a NumPy number.
    if any(_has_numpy(each.kind) for each in args):
        return Value(_allow_numpy(found.kind), found.parts)
    return found


def _checked_argument(code: Emitter, value: Value, hint: str) -> NumbaValue:
    """Convert an argument for our own code, and bail out for a NaN or a huge int.

    Our own arithmetic does not check for overflow. `hint` is the parameter's annotation.
    """
    numba_type, word = to_numba(code, value, ints=bool(re.search(r"\bint\b", hint)))
    if code.frames[-1].is_users and numba_type == types.int64:
        as_float(code, integer(word), exactly=True)
    elif numba_type == types.float64:
        word_to_store(code, value, float)
    return numba_type, word


def _call_numba(code: Emitter, callee: Any, given: list[NumbaValue]) -> Value:
    context, numba_types = code.context, tuple(kind for kind, _ in given)
    values = [value for _, value in given]
    if isinstance(callee, OurFunction):
        return from_numba(code, *_call_compiled(code, callee.compile(numba_types), values))
    signature = callee.get_call_type(context.typing_context, numba_types, {})
    found = context.get_function(callee, signature)(code.builder, values)
    return from_numba(code, signature.return_type, found)


def _call_compiled(code: Emitter, result: Any, values: list[Any]) -> NumbaValue:
    code.context.add_linking_libs([result.library])
    failed, found = emit_call(code.context, code.builder, result, values)
    code.bail_if(failed)
    return result.fndesc.restype, found


def _has_numpy(kind: Any) -> bool:
    """Say whether a value of this kind may be, or may contain, a NumPy number or array."""
    if isinstance(kind, kinds.Number | kinds.Array):
        return isinstance(kind, kinds.Array) or bool(kind.classes & kinds.NUMPY_CLASSES)
    if isinstance(kind, kinds.List | kinds.Maybe):
        return _has_numpy(kind.item if isinstance(kind, kinds.List) else kind.present)
    return isinstance(kind, kinds.Group) and any(map(_has_numpy, kind.items))


def _allow_numpy(kind: Any) -> Any:
    """Widen a kind so that each number in it may also be NumPy's."""
    if isinstance(kind, kinds.Number):
        return kinds.Number.of(*kind.classes, *kind.in_numpy.classes)
    if isinstance(kind, kinds.Tuple):
        return kinds.Tuple(tuple(map(_allow_numpy, kind.items)))
    return kind


def _call_njit(code: Emitter, function: Any, args: list[Value]) -> Value:
    """Call a user's `@njit` function. Python calls the same machine code, so this is exact."""
    given = [_for_njit(code, each) for each in args]
    numba_types = tuple(kind for kind, _ in given)
    try:
        if numba_types not in function.overloads:
            function.compile(numba_types)
    except (errors.NumbaError, RuntimeError) as error:
        cause = f"{function.__name__}, which numba cannot compile for this"
        raise UnsupportedError(cause) from error
    if (result := function.overloads[numba_types]).objectmode:
        raise UnsupportedError(f"{function.__name__}, which numba runs in Python")
    numba_type, found = _call_compiled(code, result, [value for _, value in given])
    value = from_numba(code, numba_type, found)
    if isinstance(value.kind, kinds.Array):
        owner = code.context.make_array(numba_type)(code.context, code.builder, found).meminfo
        code.bail_if(cgutils.is_null(code.builder, owner))  # the result is a view of an argument
        value = elementwise(code, lambda each: each, [value])
        code.context.nrt.decref(code.builder, numba_type, found)
    elif _has_numpy(value.kind):
        raise UnsupportedError(f"{function.__name__}, which gives arrays in a tuple")
    return value


def _for_njit(code: Emitter, value: Value) -> NumbaValue:
    kind = value.kind
    if isinstance(kind, kinds.Array) and kind.item not in kinds.BOOLS:
        return array_for_numba(code, require_packed(code, value), "C")
    if isinstance(kind, kinds.Number) and len(kind.in_numpy.classes) == 1:
        return to_numba(code, value)
    raise UnsupportedError(f"{kind} as an argument of an @njit function")
