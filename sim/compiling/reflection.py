"""Finds out, without running it, whose code a function is and what that code reads."""

import dis
import hashlib
import inspect
import site
import sys
import sysconfig
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache, partial
from itertools import pairwise
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from sim.records.fields import Field
from sim.records.record import Record, fields_of
from sim.support.memo import memoized

OUR_FOLDER = Path(__file__).resolve().parents[1]
# On Windows the first of the site folders is the whole environment, where users' files may lie.
_SITE_FOLDERS = [
    Path(each).resolve()
    for each in (*site.getsitepackages(), site.getusersitepackages())
    if each.endswith("-packages")
]
_OUR_FOLDERS = OUR_FOLDER, OUR_FOLDER.with_name("symbiolab")
_NOT_FOLLOWED = {*sys.stdlib_module_names, "numpy", "numba"}
MOST_FUNCTIONS = 400  # are followed from one class. A large library would take too long.
MISSING = object()
_HARMLESS_METHODS = {"__init_subclass__", "__repr__", "__str__", "__annotate_func__"}
_DYNAMIC_LOOKUPS = frozenset(("getattr", "attrgetter", "vars", "eval"))  # can read any field


@cache
def is_ours(file: str) -> bool:
    """Say whether a file is part of the package `sim`."""
    return Path(file).resolve().is_relative_to(OUR_FOLDER)


@cache
def is_users(file: str) -> bool:
    """Say whether a file is neither ours, nor Python's, nor an installed package's."""
    others = Path(sysconfig.get_path("stdlib")).resolve(), *_SITE_FOLDERS, *_OUR_FOLDERS
    return not file.startswith("<frozen") and not _lies_in(file, others)


def is_installed(file: str) -> bool:
    """Say whether a file belongs to an installed package other than ours."""
    return _lies_in(file, _SITE_FOLDERS) and not _lies_in(file, _OUR_FOLDERS)


def _lies_in(file: str, folders: Iterable[Path]) -> bool:
    return any(map(Path(file).resolve().is_relative_to, folders))


def file_of(value: object) -> str:
    """Return the file of a function or a module, or an empty string for any other value."""
    if isinstance(value, FunctionType):
        return value.__code__.co_filename
    return (vars(value).get("__file__") or "") if isinstance(value, ModuleType) else ""


def is_followed(value: FunctionType | type) -> bool:
    """Say whether the compiler may look into a function or class that users' code refers to.

    It looks into everything but Python's standard library, NumPy and numba.
    """
    return _package_of(value) not in _NOT_FOLLOWED


def _package_of(value: FunctionType | type) -> str:
    module = value.__module__ if isinstance(value, type) else value.__globals__.get("__name__")
    return str(module).partition(".")[0]


# What code refers to: functions, globals and attributes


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


@memoized
def overrides(kind: type, base: type, name: str) -> bool:
    """Say whether a class has its own version of a member of `base`, which can be used as that is.

    A user's class may be older than the member, and use the name for something else.
    """
    theirs, ours = member(kind, name), member(base, name)
    if theirs is ours or type(theirs) is not type(ours):
        return False
    if isinstance(ours, FunctionType | classmethod):
        try:
            parameters = inspect.signature(getattr(base, name)).parameters
            inspect.signature(getattr(kind, name)).bind(*parameters)
        except TypeError:
            return False
    return True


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
    packages = set(map(_package_of, code.__mro__)) - {"sim"}
    functions = (each for each in reachable(code) if isinstance(each, FunctionType))
    for each in functions:
        is_beside_class = _package_of(each) in packages and is_followed(each)
        if not is_ours(file_of(each)) and (is_users(file_of(each)) or is_beside_class):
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


# The values that are built into machine code


class Constants:
    """A snapshot of the functions, globals and class attributes that some code refers to.

    `meaning` is a hash of them, and `key` also covers their files and line numbers. If `covers_all`
    is false, the code depends on more than the hash covers, and must not be cached.
    """

    def __init__(self, root: object) -> None:
        found = list(reachable(root))
        meaning, places = hashlib.sha256(), hashlib.sha256()
        for each in found:
            line = f"{type(each).__name__} {_summary(each)}\n"
            meaning.update(line.encode(errors="backslashreplace"))
            if isinstance(each, CodeType):
                place = each.co_filename, each.co_firstlineno, each.co_linetable
                places.update(repr(place).encode())
        self.meaning = meaning.hexdigest()
        self.key = self.meaning + places.hexdigest()  # machine code reports line numbers too
        functions = {each for each in found if isinstance(each, FunctionType) and is_followed(each)}
        theirs = sum(not is_ours(file_of(each)) for each in functions)
        # An @njit function keeps the globals that it had when numba first compiled it.
        self.covers_all = theirs <= MOST_FUNCTIONS and not any(map(is_njit, found))
        self._read = [(each, value) for each, value in pairwise(found) if isinstance(each, Reading)]
        self._arrays, name = [], ""
        for each in found:
            name = each.name if isinstance(each, Reading) else name
            if isinstance(each, np.ndarray) and each.flags.writeable and name:
                self._arrays.append((name, each, each.tobytes()))

    def changed(self) -> str:
        """Return the name of a value that has changed since the snapshot, or an empty string."""
        for place, (reading, then) in enumerate(self._read):
            if (now := reading.read()) is not then:
                if Constants(now).meaning != Constants(then).meaning:
                    return reading.name
                self._read[place] = reading, now
        return next((name for name, each, then in self._arrays if each.tobytes() != then), "")


def _summary(value: object) -> str:
    """Describe a value for the hash. The values within it are described separately."""
    if isinstance(value, CodeType):
        arguments = value.co_argcount, value.co_posonlyargcount, value.co_kwonlyargcount
        names = value.co_names, value.co_varnames, value.co_freevars, value.co_cellvars
        return repr((value.co_code, value.co_flags, arguments, names))
    if isinstance(value, Reading):
        return value.name
    if isinstance(value, np.ndarray):
        content = hashlib.sha256(value.tobytes()).hexdigest()
        return f"{value.dtype} {value.shape} {value.strides} {content}"
    if isinstance(value, int):
        return hex(value)
    if isinstance(value, float | np.number | np.bool_):
        return np.asarray(value).tobytes().hex()  # repr would depend on NumPy's print options
    if isinstance(value, str | bytes | range | slice):
        return repr(value)
    if isinstance(value, frozenset):
        return repr(sorted(Constants(each).meaning for each in value))
    if isinstance(value, tuple | list | dict):
        return str(len(value))
    if is_njit(value):
        return str(id(value))
    labels = "__module__", "__qualname__", "__name__"
    return " ".join(str(getattr(value, each, "")) for each in labels)


# Which fields a record's method may read


@memoized
def mentioned(
    kinds: tuple[type[Record], ...], method: str, constant: tuple[str, ...]
) -> frozenset[str]:
    """Return the names and strings in a method and in every function that it may call.

    Any name may be a method of any class in `kinds`. The methods named in `constant` are not
    followed, because they read nothing that changes.
    """
    names, seen = {method, *constant}, set[FunctionType]()
    pending = list(_definitions(kinds, method))
    while pending:
        function = pending.pop()
        file = file_of(function)
        if function in seen or not (is_ours(file) or is_users(file)):
            continue
        seen.add(function)
        own = [*names_in(function.__code__), *_strings(function.__code__)]
        if is_users(file) and not _DYNAMIC_LOOKUPS.isdisjoint(own):
            own += [name for kind in kinds for name in fields_of(kind)]
        outside = [function.__globals__.get(name) for name in own]
        for value in *outside, *map(cell_value, function.__closure__ or ()):
            pending += _functions(value, own)
        pending += [each for name in set(own) - names for each in _definitions(kinds, name)]
        names.update(own)
    return frozenset(names)


def _definitions(kinds: tuple[type[Record], ...], name: str) -> Iterator[FunctionType]:
    """Yield a method from each class and each parent, because super() may reach any of them."""
    for parent in (parent for kind in kinds for parent in kind.__mro__):
        yield from _functions(vars(parent).get(name), [])


def _functions(value: object, names: list[str]) -> Iterator[FunctionType]:
    """Yield the functions in a value. In a module, look only at `names`."""
    if isinstance(value, FunctionType):
        yield value
    if isinstance(value, ModuleType):
        for name in names:
            yield from _functions(vars(value).get(name), [each for each in names if each != name])
    elif isinstance(value, type):
        if not issubclass(value, Record):
            yield from (each for each in vars(value).values() if isinstance(each, FunctionType))
    else:
        for wrapped in "fget", "__wrapped__", "py_func":
            if isinstance(inner := getattr(value, wrapped, None), FunctionType):
                yield inner


def _strings(code: CodeType) -> Iterator[str]:
    pending = list(code.co_consts)
    for constant in pending:
        if isinstance(constant, str):
            yield constant
        elif isinstance(constant, tuple | CodeType):
            pending += constant if isinstance(constant, tuple) else constant.co_consts
