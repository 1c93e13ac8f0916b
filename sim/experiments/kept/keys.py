"""A key is a hash of everything that decides a run, except its seed.

A stale run would be a wrong result. So a set-up has no key, and is not kept, unless we can see all
that its code reads.
"""

import hashlib
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import is_dataclass
from enum import Enum
from types import BuiltinFunctionType, CodeType, FunctionType, MappingProxyType, ModuleType

import numpy as np

from sim.compiling import cache, reflection
from sim.compiling.reflection import MISSING, Constants, Reading, file_of, is_ours, is_users
from sim.experiments.design.conditions import full_settings, without_unused_code
from sim.learners.external.policy import Policy
from sim.plugins.plugin import AnyPlugin
from sim.records.fields import Field
from sim.running.edits import Edit
from sim.running.simulation import Simulation
from sim.scenarios.scenario import Scenario, WarmStart
from sim.support.errors import UserError

TimedEdit = tuple[int, Edit]  # how many episodes end before an edit, and the edit

# What these modules compute depends only on their arguments, apart from `_IMPURE_FUNCTIONS`.
_PURE_MODULES = {
    *("builtins", "math", "itertools", "operator", "_operator", "numpy", "numpy.linalg"),
    "symbiolab",
}
# These read a file or memory that was never written, or reach something by a name in a string.
_IMPURE_BUILT_INS = {
    *("open", "input", "eval", "exec", "globals", "vars", "getattr", "id", "hash", "__import__"),
}
_IMPURE_FUNCTIONS = _IMPURE_BUILT_INS | {
    *("load", "loadtxt", "genfromtxt", "fromfile", "fromregex", "memmap", "datetime64"),
    *("empty", "empty_like", "ndarray", "attrgetter", "methodcaller"),
}
# Code that has one of these names reaches something that `reachable` does not find.
_IMPURE_NAMES = _IMPURE_BUILT_INS | {"random", "Run", "__dict__", "__globals__", "__builtins__"}
# `Constants` hashes all of such a value, or each of its parts.
_HASHED = (
    *(int, float, str, bytes, range, slice, tuple, np.number, np.bool_, type(None)),
    *(Reading, property, staticmethod, classmethod),
)


class _NoKeyError(Exception):
    """The set-up depends on something that cannot be hashed."""


def key_of(scenario: Scenario, episodes: int, edits: Sequence[TimedEdit] = ()) -> str | None:
    """Return the key of a set-up that trains for so long with these edits, if it can have one."""
    # The name of the machine code's folder covers our sources and the libraries' versions.
    key = hashlib.sha256(f"{cache.folder().name} {episodes} {edits!r}".encode())
    try:
        scenario = scenario if edits else without_unused_code(scenario)
        if scenario.loaded:
            # This refuses code that does not repeat, and finds out which code runs in plain Python.
            Simulation(scenario).prepare()
        for part in _parts(scenario):
            key.update(hashlib.sha256(_as_bytes(part)).digest())
    except (_NoKeyError, UserError):  # Training will report a mistake in the user's code.
        return None
    return key.hexdigest()[:32]


def _as_bytes(part: object) -> bytes:
    return part.tobytes() if isinstance(part, np.ndarray) else ascii(part).encode()


def _parts(scenario: Scenario) -> Iterator[object]:
    if scenario.earlier_world:
        raise _NoKeyError
    # The settings that were given are hashed too, as they outlast a swap of learners.
    yield scenario.world_name, scenario.map.rows, sorted(scenario.settings.items())
    yield [value for name, value in full_settings(scenario).items() if not _names_a_start(name)]
    yield [(plan.adaptation, sorted(plan.settings.items())) for plan in scenario.agents]
    # A crowd's agents often share one large start, and it is hashed only once.
    starts: dict[WarmStart, int] = {}
    origins: dict[int, Scenario] = {}
    for agent, start in scenario.starts.items():
        if start not in starts:
            yield from _start_parts(start)
        if start.learned_in not in origins.values():
            origins[agent] = start.learned_in
            yield from _parts(start.learned_in)
        origin = next(first for first, each in origins.items() if each == start.learned_in)
        yield agent, start.leaning, starts.setdefault(start, agent), origin
    for plugin in scenario.loaded:
        yield from _code_parts(plugin)


def _names_a_start(name: str) -> bool:
    return re.split("[ .]", name)[-1] == "from"


def _start_parts(start: WarmStart) -> Iterator[object]:
    yield start.learner, sorted(start.settings.items()), list(start.memory)
    yield from (start.rows[name] for name in start.rows.dtype.names or ())
    yield from map(np.asarray, start.memory.values())


def _code_parts(plugin: AnyPlugin) -> Iterator[object]:
    if issubclass(plugin.code, Policy):
        raise _NoKeyError
    # Machine code that has once differed from Python is never used again, nor are its runs.
    yield plugin.name, plugin.fingerprint, plugin.runs_plain, cache.processor()
    yield from _all_that_is_read(plugin.code)


def _all_that_is_read(root: object) -> Iterator[object]:
    """Yield the machine code's hash of `root`, and then what that hash leaves out."""
    constants = Constants(root)
    if not constants.covers_all:
        raise _NoKeyError
    yield constants.meaning
    for value in reflection.reachable(root):
        if isinstance(value, MappingProxyType):
            yield from _all_that_is_read(dict(value))
        elif isinstance(value, Field):
            yield np.asarray(value.start)
        elif _is_declaration(value):
            yield value
        elif not _is_hashed_whole(value):
            raise _NoKeyError


def _is_declaration(value: object) -> bool:
    """Say whether a value is one of ours, such as a `Setting`, whose repr says all about it."""
    is_plain = is_dataclass(type(value)) or isinstance(value, Enum)
    return is_plain and type(value).__module__.startswith("sim.") and " at 0x" not in repr(value)


def _is_hashed_whole(value: object) -> bool:
    """Say whether `Constants` covers all that a value can do to the code that refers to it."""
    if isinstance(value, CodeType):
        imports = any(each.opname == "IMPORT_NAME" for each in reflection.instructions(value))
        return not imports and _IMPURE_NAMES.isdisjoint(value.co_names)
    if isinstance(value, frozenset):
        return all(isinstance(each, int | float | str) for each in value)
    if isinstance(value, ModuleType):
        return value.__name__ in _PURE_MODULES or _is_ours_or_users(file_of(value))
    if isinstance(value, FunctionType) and reflection.is_followed(value):
        return is_ours(file_of(value)) or (is_users(file_of(value)) and not vars(value))
    if isinstance(value, type) and reflection.is_followed(value):
        # A method such as `__init__` is never named, so what it reads would be missed.
        file = file_of(sys.modules.get(value.__module__))
        is_plain = not reflection.special_methods(value) and (not file or is_users(file))
        return is_plain or value.__module__.startswith("sim.")
    if isinstance(value, type | FunctionType | BuiltinFunctionType | np.ufunc | type(np.sum)):
        module = "numpy" if isinstance(value, np.ufunc) else value.__module__
        return module in _PURE_MODULES and value.__name__ not in _IMPURE_FUNCTIONS
    if type(value) is np.ndarray:
        return not value.dtype.hasobject
    return value is MISSING or isinstance(value, _HASHED) or type(value) in (list, dict)


def _is_ours_or_users(file: str) -> bool:
    """Say whether a file is no library's. A library may be replaced by another version."""
    return bool(file) and (is_ours(file) or is_users(file))
