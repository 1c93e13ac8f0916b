"""Functions that only `@inlined` rules call. Python never runs them: each has a rule below."""

from typing import Any, NoReturn

from sim.compiling.exact.emitter import Emitter, rule
from sim.compiling.exact.kinds import NUMPY_CLASSES, Maybe, Number, Value
from sim.compiling.exact.rules.numbers import float_flag
from sim.compiling.exact.rules.values import text_of


def bail() -> NoReturn:
    """Leave this step to Python."""
    raise NotImplementedError


def operation(name: str, *args: Any) -> Any:
    """Do an operation that has only a name, such as "new array", and no Python function."""
    raise NotImplementedError


def is_float(number: Any) -> bool:
    """Say whether a value is a float. This is decided while compiling, if it can be."""
    raise NotImplementedError


def may_be_numpy(number: Any) -> bool:
    """Say whether the number's kind includes one of NumPy's classes."""
    raise NotImplementedError


def may_be_python(number: Any) -> bool:
    """Say whether the number's kind includes bool, int or float."""
    raise NotImplementedError


rule(bail)(Emitter.bail)
rule("unwrap")(Emitter.unwrap)


@rule(operation)
def _operation(code: Emitter, name: Value, *args: Value) -> Value:
    return code.apply(text_of(name), *args)


@rule(is_float)
def _is_float(code: Emitter, value: Value) -> Value:
    if isinstance(value.kind, Maybe):
        return code.is_present_and(value, lambda present: _is_float(code, present))
    if isinstance(value.kind, Number) and len(value.parts) == 2:
        return code.boolean(float_flag(code, value))
    return code.boolean(isinstance(value.kind, Number) and bool(value.kind.floats))


@rule(may_be_numpy, Number)
def _may_be_numpy(code: Emitter, value: Value) -> Value:
    return code.boolean(bool(value.kind.classes & NUMPY_CLASSES))


@rule(may_be_python, Number)
def _may_be_python(code: Emitter, value: Value) -> Value:
    return code.boolean(bool(value.kind.classes - NUMPY_CLASSES))
