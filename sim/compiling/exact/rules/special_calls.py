"""These calls let the rules that are written in Python say what plain Python cannot."""

from typing import Any, NoReturn

from sim.compiling.exact.emitter import Emitter, rule
from sim.compiling.exact.kinds import NUMPY_CLASSES, Maybe, Number, Value
from sim.compiling.exact.rules.numbers import float_flag
from sim.compiling.exact.rules.values import text_of


def bail() -> NoReturn:
    """Leave this step to Python."""
    raise NotImplementedError


def operation(name: str, *args: Any) -> Any:
    """Do one of the operations that have a name and no Python function."""
    raise NotImplementedError


def is_float(number: Any) -> bool:
    raise NotImplementedError


def may_be_numpy(number: Any) -> bool:
    raise NotImplementedError


def may_be_python(number: Any) -> bool:
    raise NotImplementedError


rule(bail)(Emitter.bail)


@rule(operation)
def _operation(code: Emitter, name: Value, *args: Value) -> Value:
    return code.apply(text_of(name), *args)


@rule(is_float)
def _is_float(code: Emitter, value: Value) -> Value:
    if isinstance(value.kind, Maybe):
        present = Value(value.kind.present, value.parts[1:])
        return code.if_else(
            value.parts[0], lambda: _is_float(code, present), lambda: code.boolean(False)
        )
    if isinstance(value.kind, Number) and len(value.parts) == 2:
        return code.boolean(float_flag(code, value))
    return code.boolean(isinstance(value.kind, Number) and bool(value.kind.floats))


@rule(may_be_numpy, Number)
def _may_be_numpy(code: Emitter, value: Value) -> Value:
    return code.boolean(bool(value.kind.classes & NUMPY_CLASSES))


@rule(may_be_python, Number)
def _may_be_python(code: Emitter, value: Value) -> Value:
    return code.boolean(bool(value.kind.classes - NUMPY_CLASSES))


@rule("unwrap")
def _unwrap(code: Emitter, value: Value) -> Value:
    return code.unwrap(value)
