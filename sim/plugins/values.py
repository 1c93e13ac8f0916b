"""A class reads values that its source does not fix, such as a notebook's globals or a model."""

import hashlib
import sys
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Set
from types import FunctionType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from sim.compiling.fields import Field
from sim.compiling.sources import (
    cell_value,
    file_of,
    global_names,
    instructions,
    is_users,
    members,
    names_in,
    reachable,
)
from sim.support.settings import Setting

Values = dict[str, str]  # a hash of each, by its name


def values_read(code: type, files: Collection[str]) -> Values:
    """Hash what a class reads. Functions in `files` are left out, as those are hashed whole."""
    parts: dict[str, list[bytes]] = defaultdict(list)
    for name, value in _named_values(code):
        parts[name] += _contents(value, files, {})
    return {
        name: hashlib.sha256(b"\0".join(each)).hexdigest()[:16]
        for name, each in parts.items()
        if each
    }


def changed_values(then: Mapping[str, Values], now: Mapping[str, Values]) -> dict[str, str]:
    """Name a value that differs, for each class that has one."""
    return {
        owner: f"{name}, which {owner} reads,"
        for owner, values in now.items()
        for name, value in values.items()
        if then.get(owner, {}).get(name, value) != value
    }


def _named_values(code: type) -> Iterator[tuple[str, object]]:
    own = {name for each in code.__mro__ if _is_users_class(each) for name in vars(each)}
    yield from ((name, value) for name, value in members(code).items() if name in own)
    for function in reachable(code):
        if not (isinstance(function, FunctionType) and is_users(file_of(function))):
            continue
        body, cells = function.__code__, map(cell_value, function.__closure__ or ())
        yield from zip(body.co_freevars, cells, strict=True)
        yield function.__name__, [*(function.__defaults__ or ()), function.__kwdefaults__ or {}]
        for name in dict.fromkeys(global_names(body)):
            value = function.__globals__.get(name, ())
            yield name, value
            if isinstance(value, ModuleType) and file_of(value) and is_users(file_of(value)):
                read = (each for each in names_in(body) if each in vars(value))
                yield from ((f"{name}.{each}", vars(value)[each]) for each in read)


def _contents(value: Any, files: Collection[str], seen: dict[int, object]) -> Iterator[bytes]:
    """Yield a value's data, alike in every process."""
    if value is None or isinstance(value, int | float | str | bytes | range | np.generic):
        yield repr(value).encode(errors="backslashreplace")
    elif isinstance(value, np.ndarray) and value.dtype != object:
        yield f"{value.dtype} {value.shape}".encode() + hashlib.sha256(value.tobytes()).digest()
    elif isinstance(value, FunctionType):
        if is_users(file_of(value)) and file_of(value) not in files:
            steps = [(each.opname, each.argrepr) for each in instructions(value.__code__)]
            yield repr(steps).encode(errors="backslashreplace")
    elif id(value) not in seen and not isinstance(value, type | ModuleType):
        seen[id(value)] = value
        for part in _parts(value):
            yield from _contents(part, files, seen)


def _parts(value: Any) -> Collection[object]:
    """Return what a value holds. A library's objects keep much that is no part of their meaning."""
    kind = type(value)
    if isinstance(value, Setting):
        return value.name, value.default
    if isinstance(value, Field):
        return [value.start]
    if isinstance(value, Mapping):
        return list(value.items())
    if isinstance(value, Set):
        return sorted(value, key=repr)
    if kind in (tuple, list) or (isinstance(value, tuple) and _is_users_class(kind)):
        return list(value)
    if hasattr(kind, "state_dict"):  # a network
        return [value.state_dict()]
    if hasattr(kind, "tolist"):  # a tensor
        return [value.tolist()]
    if isinstance(value, SimpleNamespace) or kind.__name__ == "Namespace" or _is_users_class(kind):
        return [getattr(value, "__dict__", {})]
    return ()


def _is_users_class(kind: type) -> bool:
    file = file_of(sys.modules.get(kind.__module__))
    return is_users(file) if file else kind.__module__ not in sys.stdlib_module_names
