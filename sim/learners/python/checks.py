"""Refuse a class that declares nonsense, or whose state would lie outside the simulation."""

import dis
import random
from collections.abc import Iterator, MutableMapping, MutableSequence, MutableSet
from types import CodeType, FunctionType

import numpy as np

from sim.engine.layout import MAX_OWN_SETTINGS, VIEW_COUNT
from sim.engine.tables import VIEW_BITS
from sim.learners import LEARNERS
from sim.learners.python.base import WHERE_STATE_GOES, PythonLearner
from sim.scenarios.catalog import SETTINGS
from sim.support.errors import UserError, quoted
from sim.support.settings import Setting
from sim.worlds import WORLDS

MAX_SIDE_TABLES = (1 << VIEW_BITS) - VIEW_COUNT
MAX_MEMORY_NUMBERS = 100_000
_GENERATORS = (random.Random, np.random.Generator, np.random.RandomState)
_CHANGEABLE = (MutableMapping, MutableSequence, MutableSet, np.ndarray, *_GENERATORS)
_TAKEN_BY_SCENARIOS = ("learner", "strategy", "seed")


def check_class(code: type[PythonLearner]) -> None:
    if code.__name__.casefold() in LEARNERS:
        raise UserError("a built-in learner has this name. Rename the class.")
    if code.__init__ is not PythonLearner.__init__:
        raise UserError(f"remove __init__, as nothing can be kept on self. {WHERE_STATE_GOES}")
    for name, value in _members(code):
        if isinstance(value, _CHANGEABLE) and name not in vars(PythonLearner):
            raise UserError(
                f"{name} could change, and would not rewind. {WHERE_STATE_GOES} "
                "If it is constant, make it a tuple."
            )
    for method in methods(code):
        _check_method(method)
    _check_storage(code)
    _check_settings(code)


def methods(code: type[PythonLearner]) -> list[FunctionType]:
    return [value for _, value in _members(code) if isinstance(value, FunctionType)]


def instructions(code: CodeType) -> Iterator[dis.Instruction]:
    """With those of its comprehensions and inner functions."""
    for instruction in dis.get_instructions(code):
        if isinstance(instruction.argval, CodeType):
            yield from instructions(instruction.argval)
        else:
            yield instruction


def _members(code: type[PythonLearner]) -> list[tuple[str, object]]:
    own = (each for each in code.__mro__ if each not in PythonLearner.__mro__)
    return [item for each in own for item in vars(each).items() if not item[0].startswith("__")]


def _check_method(method: FunctionType) -> None:
    """Catch the two usual ways in which one seed comes to give different runs."""
    loaded = None
    for instruction in instructions(method.__code__):
        if instruction.opname == "STORE_GLOBAL":
            raise UserError(
                f"{method.__name__} changes the global {instruction.argval}. {WHERE_STATE_GOES}"
            )
        if instruction.opname == "LOAD_GLOBAL":
            loaded = method.__globals__.get(instruction.argval)
        else:
            loaded = np.random if loaded is np and instruction.argval == "random" else None
        source = getattr(loaded, "__self__", loaded)
        if source is random or source is np.random or isinstance(source, _GENERATORS):
            raise UserError(
                f"{method.__name__} draws random numbers that the run's seed does not govern. "
                "Use its argument's uniform() or pick()."
            )


def _check_storage(code: type[PythonLearner]) -> None:
    names = code.side_tables
    if not isinstance(names, tuple | list) or len(names) > MAX_SIDE_TABLES:
        raise UserError(f"side_tables must be a tuple of up to {MAX_SIDE_TABLES} names.")
    arrays = {name: np.asarray(value) for name, value in code.starting_memory.items()}
    for name, array in arrays.items():
        if not isinstance(name, str) or array.dtype.kind not in "biuf":
            raise UserError(f"starting_memory's {quoted(name)} must be a name for numbers.")
    if sum(array.size for array in arrays.values()) > MAX_MEMORY_NUMBERS:
        raise UserError(
            f"starting_memory holds over {MAX_MEMORY_NUMBERS:,} numbers. Use side_tables, "
            "which store only the states that were met."
        )


def _check_settings(code: type[PythonLearner]) -> None:
    settings = code.settings
    if (
        not isinstance(settings, tuple | list)
        or len(settings) > MAX_OWN_SETTINGS
        or not all(isinstance(each, Setting) for each in settings)
    ):
        raise UserError(f"settings must be a tuple of up to {MAX_OWN_SETTINGS} Setting objects.")
    taken = {*SETTINGS, *_TAKEN_BY_SCENARIOS}
    for setting in settings:
        if not setting.name.isidentifier() or setting.name.casefold() in taken:
            raise UserError(
                f"the setting name {quoted(setting.name)} is taken, or is not one word. Rename it."
            )
        taken.add(setting.name.casefold())
        if setting.scheduled:
            raise UserError(f"{setting.name} cannot be scheduled. Decay it by `episodes` instead.")
        default = setting.default
        by_world = default if isinstance(default, dict) else dict.fromkeys(WORLDS, default)
        if by_world.keys() != WORLDS.keys():
            raise UserError(f"{setting.name} needs a default for each of {', '.join(WORLDS)}.")
        if setting.kind not in (bool, int, float) and not setting.choices:
            raise UserError(f"{setting.name} needs a number as its default, or choices.")
        for value in by_world.values():
            setting.parse(value)
