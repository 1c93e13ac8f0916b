"""A hook is a record's method that the engine calls by its address, compiled or not."""

import ctypes
import hashlib
import threading
from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

from sim.compiling import cache
from sim.compiling.introspection.constants import Constants
from sim.compiling.machine_code import Finder, MachineCode, name_symbols, processor
from sim.compiling.modes import Obstacle, compiler_is_off, turn_compiler_off
from sim.compiling.primitives import HOOK, HookError
from sim.records.record import Record
from sim.support.collector import collector_paused
from sim.support.memo import memoized
from sim.support.waiting import waited

HookMethod = tuple[type[Record], str]


@dataclass(eq=False)
class Program:
    """A program is the machine code of some hooks, with how it has fared in this process."""

    key: str
    find: Finder
    steps: int = 0  # that it has taken
    bails: int = 0  # steps that it left to Python, and that Python could take
    checks: int = 0  # times that some steps were taken both ways
    next_check: int = 0
    is_discredited: bool = False

    def __getitem__(self, hook: str) -> int:
        """Return a hook's address."""
        return self.find(_symbol(self.key, hook))

    def discredit(self, obstacle: Obstacle) -> None:
        """Never use it again, in this process or another, as it gave another answer than Python."""
        self.is_discredited, _loaded[self.key] = True, obstacle
        cache.store(self.key, obstacle)


_compiling = threading.Event()
_loading = threading.RLock()
_loaded: dict[str, Program | Obstacle] = {}


def is_compiling() -> bool:
    """Say whether some thread is compiling, which takes seconds, and not just loading."""
    return _compiling.is_set()


def compile_hooks(methods: Mapping[str, HookMethod]) -> Program | Obstacle | None:
    """Return their machine code, or the user's line in the way, or None if nothing compiles."""
    return None if compiler_is_off() else waited(partial(_load_or_compile, methods))


def _symbol(key: str, hook: str) -> str:
    return f"hook_{key}_{hook}"


def _load_or_compile(methods: Mapping[str, HookMethod]) -> Program | Obstacle | None:
    with _loading:
        constants = Constants(dict(methods))
        key = hashlib.sha256(f"{processor()} {constants.key}".encode()).hexdigest()[:24]
        if key in _loaded or compiler_is_off():
            return _loaded.get(key)
        try:
            name_symbols()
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
    """Call one of our own methods that takes no argument, as machine code if that is allowed."""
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
    """Compile, and store the result if there is a key to store it under."""
    _compiling.set()
    try:
        # These are slow to load, and needless on a warm start.
        from numba.core.compiler_lock import global_compiler_lock

        from sim.compiling.linking import link

        with global_compiler_lock, collector_paused():
            library = link(methods)
            if isinstance(library, Obstacle):
                if key:
                    cache.store(key, library)
                return library
            if key and not library.has_dynamic_globals:  # which are addresses in this process
                cache.store(key, MachineCode.of(library))
        return library.get_pointer_to_function  # type: ignore[no-any-return]
    finally:
        _compiling.clear()


class PlainHook:
    """An address at which machine code can call a Python function. It keeps what that raises."""

    def __init__(self, function: Callable[[], object]) -> None:
        self.errors: list[BaseException] = []
        server = _serve(function, self.errors)
        next(server)
        self._callback = HOOK(server.send)
        self.address = int(ctypes.cast(self._callback, ctypes.c_void_p).value or 0)


def _serve(
    function: Callable[[], object], errors: list[BaseException]
) -> Generator[int, Any, None]:
    # A generator resumes inside its `try`, where a function could meet Ctrl+C before reaching one.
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


Method = HookMethod  # SHIM
