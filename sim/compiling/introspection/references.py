"""Finds everything that a class or function refers to: functions, globals and attributes."""

import dis
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

from sim.compiling.introspection.owners import file_of, is_followed, is_ours, is_users
from sim.records.fields import Field
from sim.records.record import Record

MOST_FUNCTIONS = 400  # are followed from one class. A large library would take too long.
MISSING = object()
_HARMLESS_METHODS = {"__init_subclass__", "__repr__", "__str__", "__annotate_func__"}


def instructions(code: CodeType) -> Iterator[dis.Instruction]:
    """Yield a function's instructions, with those of its comprehensions and inner functions."""
    for instruction in dis.get_instructions(code):
        if isinstance(instruction.argval, CodeType):
            yield from instructions(instruction.argval)
        else:
            yield instruction


def names_in(code: CodeType) -> list[str]:
    """Return the global and attribute names in a function and in its inner functions."""
    inner = (names_in(each) for each in code.co_consts if isinstance(each, CodeType))
    return list(dict.fromkeys([*code.co_names, *(name for names in inner for name in names)]))


@lru_cache(maxsize=1024)
def _global_names(code: CodeType) -> list[str]:
    loads = (each for each in instructions(code) if each.opname == "LOAD_GLOBAL")
    return list(dict.fromkeys(each.argval for each in loads))


def members(kind: type) -> dict[str, Any]:
    """Return what a class and its parents define, except for what every record has."""
    parents = (each for each in reversed(kind.__mro__) if each not in Record.__mro__)
    found = {name: value for each in parents for name, value in vars(each).items()}
    return {
        name: value
        for name, value in found.items()
        if not name.startswith("__") and name not in ("_blank", "_fields", "_size")
    }


def member(kind: type, name: str) -> Any:
    """Return a class's attribute as it is stored, without calling `__get__`, or else MISSING."""
    return next((vars(each)[name] for each in kind.__mro__ if name in vars(each)), MISSING)


def special_methods(kind: type) -> list[str]:
    """Return the names of the methods such as `__eq__` that a user has given to a class."""
    return [
        name
        for parent in kind.__mro__
        for name, each in vars(parent).items()
        if name.startswith("__") and name not in _HARMLESS_METHODS
        if isinstance(each, FunctionType) and not is_ours(file_of(each))
    ]


def users_functions(code: type) -> Iterator[FunctionType]:
    """Yield the user's functions that a class may call. Other people's libraries are left out."""
    packages = {each.__module__.partition(".")[0] for each in code.__mro__} - {"sim"}
    for each in reachable(code):
        if isinstance(each, FunctionType) and not is_ours(file := file_of(each)):
            package = str(each.__globals__.get("__name__")).partition(".")[0]
            if is_users(file) or (package in packages and is_followed(each)):
                yield each


class Reading(NamedTuple):
    """A name that code reads from outside a run, with a function that reads its value again."""

    name: str
    read: Callable[[], object]


def reachable(root: object, *, ours: bool = False) -> Iterator[object]:
    """Yield `root` and all that it refers to. Look into our own functions only with `ours`.

    A value that is found under a name comes just after the `Reading` for that name.
    """
    pending, seen, names, followed = [root], dict[int, object](), set[str](), 0
    holders: list[tuple[Any, set[str]]] = []  # modules and classes, with the names looked up
    while pending:
        yield (value := pending.pop())
        if isinstance(value, Reading):
            pending.append(value.read())
        elif id(value) not in seen:
            seen[id(value)] = value
            if isinstance(value, ModuleType) or (isinstance(value, type) and is_followed(value)):
                holders.append((value, set()))
            if not isinstance(value, FunctionType):
                pending += _parts(value)
            elif is_followed(value) and (ours or not is_ours(file_of(value))):
                followed += 1
                if followed <= MOST_FUNCTIONS or ours:
                    names.update(names_in(value.__code__))
                    pending += _readings(value)
            elif hasattr(value, "__wrapped__"):
                pending.append(value.__wrapped__)
        # A module or class can be passed to any function, so look up every name in each of them.
        for holder, asked in () if pending else holders:
            is_class = isinstance(holder, type)
            read = partial(member, holder) if is_class else vars(holder).get
            held = members(holder) if is_class else vars(holder)
            for name in sorted(names.intersection(held) - asked):
                asked.add(name)
                pending.append(Reading(f"{holder.__name__}.{name}", partial(read, name)))


def _readings(function: FunctionType) -> Iterator[Reading]:
    """Yield what a function depends on: its code, defaults, closure and globals."""
    code = function.__code__
    for name in "__code__", "__defaults__", "__kwdefaults__":
        yield Reading(function.__name__, partial(getattr, function, name))
    for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
        yield Reading(name, partial(cell_value, cell))
    for name in _global_names(code):
        yield Reading(name, partial(function.__globals__.get, name, MISSING))


def _parts(value: Any) -> list[object]:
    """Return the values within a value that is not a function."""
    if isinstance(value, type) and issubclass(value, Record):
        own = members(value)
        methods = (name for name, each in own.items() if isinstance(each, FunctionType | property))
        watched = [name for name in methods if not is_ours(file_of(own[name]) or __file__)]
        readings = (
            Reading(f"{value.__name__}.{each}", partial(member, value, each)) for each in watched
        )
        return [own, value._fields, special_methods(value), *readings]
    if isinstance(value, type) and issubclass(value, tuple):
        names, defaults = getattr(value, "_fields", ()), getattr(value, "_field_defaults", {})
        return [sorted(vars(value)), names, defaults]
    if isinstance(value, CodeType):
        return [value.co_consts]
    if isinstance(value, dict):
        return [part for item in value.items() for part in item]
    if isinstance(value, tuple | list):
        return [type(value), *value]
    if isinstance(value, Field):
        described = {name: each for name, each in vars(value).items() if name != "start"}
        return [described, str(value.dtype), value.shape]
    if isinstance(value, property | staticmethod | classmethod):
        return [value.fget if isinstance(value, property) else value.__func__]
    return [value.py_func] if is_njit(value) else []


def is_njit(value: object) -> bool:
    """Say whether a value is a function with `@numba.njit`, without importing numba."""
    return type(value).__name__ == "CPUDispatcher"


def cell_value(cell: Any) -> object:
    try:
        return cell.cell_contents
    except ValueError:  # the variable has no value yet
        return None
