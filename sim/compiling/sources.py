"""Whose code a function is, and all that its machine code would depend on."""

import dis
import hashlib
import site
import sysconfig
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from sim.compiling.fields import Field
from sim.compiling.records import Record

OUR_FOLDER = Path(__file__).resolve().parents[1]
_LIBRARY_FOLDERS = [
    Path(each).resolve()
    for each in (sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages())
]


class Obstacle(NamedTuple):
    """A line of a user's that cannot be compiled, and numba's words for why."""

    file: str
    line: int
    cause: str


@cache
def is_ours(file: str) -> bool:
    return Path(file).resolve().is_relative_to(OUR_FOLDER)


@cache
def is_users(file: str) -> bool:
    """Say whether a file is neither ours nor an installed library's."""
    path = Path(file).resolve()
    others = *_LIBRARY_FOLDERS, OUR_FOLDER, OUR_FOLDER.with_name("symbiolab")
    return not file.startswith("<frozen") and not any(map(path.is_relative_to, others))


def file_of(value: object) -> str:
    """Return the file of a function or a module, or nothing for anything else."""
    if isinstance(value, FunctionType):
        return value.__code__.co_filename
    return (vars(value).get("__file__") or "") if isinstance(value, ModuleType) else ""


def instructions(code: CodeType) -> Iterator[dis.Instruction]:
    """Yield a function's instructions, with those of its comprehensions and inner functions."""
    for instruction in dis.get_instructions(code):
        if isinstance(instruction.argval, CodeType):
            yield from instructions(instruction.argval)
        else:
            yield instruction


def names_in(code: CodeType) -> list[str]:
    inner = (names_in(each) for each in code.co_consts if isinstance(each, CodeType))
    return list(dict.fromkeys([*code.co_names, *(name for names in inner for name in names)]))


@lru_cache(maxsize=1024)
def global_names(code: CodeType) -> list[str]:
    return [each.argval for each in instructions(code) if each.opname == "LOAD_GLOBAL"]


def members(kind: type) -> dict[str, Any]:
    """Return what a class and its parents define, without what every record has."""
    parents = (each for each in reversed(kind.__mro__) if each not in Record.__mro__)
    found = {name: value for each in parents for name, value in vars(each).items()}
    return {
        name: value
        for name, value in found.items()
        if not name.startswith("__") and name not in ("_blank", "_fields", "_size")
    }


def reachable(value: object, *, ours: bool = False) -> Iterator[object]:
    """Yield `value` and all that it refers to, through records and users' code, or `ours` too."""
    pending: list[tuple[object, list[str]]] = [(value, [])]
    seen: dict[object, object] = {}
    while pending:
        value, names = pending.pop()
        yield value
        mark = (id(value), *names) if isinstance(value, ModuleType) else id(value)
        if mark not in seen:
            seen[mark] = value
            if isinstance(value, FunctionType):
                names = names_in(value.__code__)
            pending += [(part, names) for part in _parts(value, names, ours)]


def behaviour_hash(value: object) -> str:
    """Hash code together with the present values of the constants that it reads."""
    result = hashlib.sha256()
    for each in reachable(value):
        result.update(f"{type(each).__name__} {_summary(each)}\n".encode(errors="replace"))
    return result.hexdigest()


def _parts(value: object, names: list[str], ours: bool) -> list[object]:
    if isinstance(value, FunctionType):
        file = file_of(value)
        if not (ours if is_ours(file) else is_users(file) or hasattr(value, "__wrapped__")):
            return []
        cells = [cell_value(cell) for cell in value.__closure__ or ()]
        used = [value.__globals__.get(name) for name in global_names(value.__code__)]
        return [value.__code__, value.__defaults__, value.__kwdefaults__, *cells, *used]
    if isinstance(value, ModuleType) and file_of(value) and is_users(file_of(value)):
        return [vars(value)[name] for name in names if name in vars(value)]
    if isinstance(value, type) and issubclass(value, Record):
        return [members(value), value._fields]
    if isinstance(value, CodeType):
        return [value.co_consts]
    if isinstance(value, dict):
        return [part for item in value.items() for part in item]
    if isinstance(value, tuple | list):
        return [getattr(value, "_fields", None), *value]
    if isinstance(value, Field):
        return [vars(value)]
    if isinstance(value, type) and hasattr(value, "__members__"):  # an enumeration
        return [{name: each.value for name, each in value.__members__.items()}]
    if isinstance(value, property | staticmethod | classmethod):
        return [value.fget if isinstance(value, property) else value.__func__]
    return [value.py_func] if type(value).__name__ == "CPUDispatcher" else []  # type: ignore[attr-defined]


def cell_value(cell: Any) -> object:
    try:
        return cell.cell_contents
    except ValueError:  # not yet assigned
        return None


def _summary(value: object) -> str:
    if isinstance(value, CodeType):
        place = value.co_filename, value.co_firstlineno, value.co_linetable
        return repr((place, value.co_code, value.co_names, value.co_varnames, value.co_freevars))
    if isinstance(value, np.ndarray):
        return f"{value.dtype} {value.shape} {hashlib.sha256(value.tobytes()).hexdigest()}"
    if isinstance(value, int | float | complex | str | bytes | range | slice | np.generic):
        return repr(value)
    if isinstance(value, frozenset):
        return repr(sorted(map(repr, value)))
    if isinstance(value, tuple | list | dict):
        return str(len(value))
    names = ("__module__", "__qualname__", "__name__", "_value_")
    return " ".join(str(getattr(value, name, "")) for name in names)
