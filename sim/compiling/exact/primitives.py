"""These calls let the rules that are written in Python say what plain Python cannot."""

from typing import Any, NoReturn

from sim.compiling.exact.emitter import Emitter, rule
from sim.compiling.exact.kinds import NUMPYS, Maybe, Number, Value
from sim.compiling.exact.numbers import is_real
from sim.compiling.exact.values import text_of


def bail() -> NoReturn:
    """Leave this step to Python."""
    raise NotImplementedError


def operation(name: str, *args: Any) -> Any:
    """Do one of the operations that have a name and no Python function."""
    raise NotImplementedError


def is_float(number: Any) -> bool:
    raise NotImplementedError


def may_be_numpys(number: Any) -> bool:
    raise NotImplementedError


def may_be_pythons(number: Any) -> bool:
    raise NotImplementedError


rule(bail)(Emitter.bail)


@rule(operation)
def _operation(code: Emitter, name: Value, *args: Value) -> Value:
    return code.apply(text_of(name), *args)


@rule(is_float)
def _is_float(code: Emitter, value: Value) -> Value:
    if isinstance(value.kind, Maybe):
        present = Value(value.kind.present, value.parts[1:])
        return code.either(
            value.parts[0], lambda: _is_float(code, present), lambda: code.boolean(False)
        )
    if isinstance(value.kind, Number) and len(value.parts) == 2:
        return code.boolean(is_real(code, value))
    return code.boolean(isinstance(value.kind, Number) and bool(value.kind.reals))


@rule(may_be_numpys, Number)
def _may_be_numpys(code: Emitter, value: Value) -> Value:
    return code.boolean(bool(value.kind.classes & NUMPYS))


@rule(may_be_pythons, Number)
def _may_be_pythons(code: Emitter, value: Value) -> Value:
    return code.boolean(bool(value.kind.classes - NUMPYS))


@rule("present")
def _present(code: Emitter, value: Value) -> Value:
    return code.present(value)
