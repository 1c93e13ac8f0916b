"""A hook is a method of a record that the engine calls by its address.

`compile_hooks` gives the addresses of machine code, and `PlainHook` gives an address for a method
that runs in Python. So the engine is compiled only once, whatever classes it is used with.
"""

import atexit
import ctypes
import hashlib
import sys
import threading
from collections.abc import Callable, Generator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

from sim.compiling import cache, symbols
from sim.compiling.cache import Finder, MachineCode, processor
from sim.compiling.modes import Obstacle, compiler_is_off, turn_compiler_off
from sim.compiling.primitives import HOOK, HookError
from sim.compiling.reflection import Constants
from sim.records.record import Record
from sim.support.collector import collector_paused
from sim.support.memo import memoized
from sim.support.slicing import waited

HookMethod = tuple[type[Record], str]  # a class, and the name of one of its methods


@dataclass(eq=False)
class Program:
    """A program is the machine code of some hooks, with counts of its use in this process."""

    key: str
    find: Finder
    steps: int = 0  # how many steps it has taken
    bails: int = 0  # how many steps it has left to Python, which Python then took with no error
    checks: int = 0  # how often its results have been compared with Python's
    next_check: int = 0  # the value of `steps` at which they are next compared
    is_discredited: bool = False

    def __getitem__(self, hook: str) -> int:
        """Return a hook's address."""
        return self.find(_symbol(self.key, hook))

    def discredit(self, obstacle: Obstacle) -> None:
        """Never use this program again, in any process, because its answer was not Python's."""
        self.is_discredited, _loaded[self.key] = True, obstacle
        cache.store(self.key, obstacle)


_compiling = threading.Event()
_loading = threading.RLock()
_loaded: dict[str, Program | Obstacle] = {}


def is_compiling() -> bool:
    """Say whether some thread is compiling. That takes seconds, while loading does not."""
    return _compiling.is_set()


@atexit.register
def _wait_for_llvm() -> None:
    """Let any other thread finish its present call to LLVM, and never begin another.

    As the program ends, LLVM frees its own data. A thread that was still compiling would crash it.
    """
    if ffi := sys.modules.get("llvmlite.binding.ffi"):
        with suppress(AttributeError):  # The lock is private, and any release may move it.
            ffi.lib._lock.__enter__()


def compile_hooks(methods: Mapping[str, HookMethod]) -> Program | Obstacle | None:
    """Return the hooks' machine code, or else the line of users' code that prevents it.

    Return None if the compiler is turned off.
    """
    return None if compiler_is_off() else waited(partial(_load_or_compile, methods))


def _symbol(key: str, hook: str) -> str:
    return f"hook_{key}_{hook}"


def _load_or_compile(methods: Mapping[str, HookMethod]) -> Program | Obstacle | None:
    """Look for the machine code in this process and then on disk, and else compile it."""
    with _loading:
        constants = Constants(dict(methods))
        key = hashlib.sha256(f"{processor()} {constants.key}".encode()).hexdigest()[:24]
        if key in _loaded or compiler_is_off():
            return _loaded.get(key)
        try:
            symbols.register()
            stored = cache.load(key) if constants.covers_all else None
            named = {_symbol(key, hook): method for hook, method in methods.items()}
            found = stored or _link(key if constants.covers_all else None, named)
            found = found.load() if isinstance(found, MachineCode) else found
        except Exception as error:  # we use numba's internals, which any release may change
            turn_compiler_off(error)
            return None
        _loaded[key] = found if isinstance(found, Obstacle) else Program(key, lru_cache(found))
        return _loaded[key]


def run_compiled(record: Record, name: str) -> None:
    """Call a method of ours that takes no argument: as machine code, unless compiling is off."""
    function = _own_function(type(record), name)
    if function is None:
        getattr(record, name)()
    elif function(record._link_words[0]):
        raise HookError


@memoized
def _own_function(kind: type[Record], name: str) -> Callable[[int], int] | None:
    found = compile_hooks({name: (kind, name)})
    return HOOK(found[name]) if isinstance(found, Program) else None


def _link(key: str | None, methods: Mapping[str, HookMethod]) -> Finder | Obstacle:
    """Compile the methods. If there is a `key`, store the result in the cache under it."""
    _compiling.set()
    try:
        # These imports are slow, and are not needed when the code is in the cache.
        from numba.core.compiler_lock import global_compiler_lock

        from sim.compiling.linking import link

        with global_compiler_lock, collector_paused():
            library = link(methods)
            if isinstance(library, Obstacle):
                if key:
                    cache.store(key, library)
                return library
            # Dynamic globals are addresses that are valid only in this process.
            if key and not library.has_dynamic_globals:
                cache.store(key, MachineCode.of(library))
        return library.get_pointer_to_function  # type: ignore[no-any-return]
    finally:
        _compiling.clear()


class PlainHook:
    """Gives an address at which machine code can call a Python function.

    Machine code cannot pass an exception on, so exceptions are kept in `errors`.
    """

    def __init__(self, function: Callable[[], object]) -> None:
        self.errors: list[BaseException] = []
        server = _serve(function, self.errors)
        next(server)
        self._callback = HOOK(server.send)
        self.address = int(ctypes.cast(self._callback, ctypes.c_void_p).value or 0)


def _serve(
    function: Callable[[], object], errors: list[BaseException]
) -> Generator[int, Any, None]:
    # A function could be hit by Ctrl+C before it reached its `try`. A generator resumes inside one.
    while True:
        try:
            yield 1
            while True:
                function()
                yield 0
        except GeneratorExit:
            return
        except BaseException as error:
            errors.append(error)
