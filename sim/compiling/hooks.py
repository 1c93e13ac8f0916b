"""A hook is a record's method that the engine calls by its address, compiled or not."""

import ctypes
import hashlib
import threading
from collections.abc import Callable, Generator, Mapping
from functools import partial
from typing import Any

from sim.compiling import cache
from sim.compiling.machine_code import Finder, MachineCode, processor
from sim.compiling.primitives import HOOK, HookError
from sim.compiling.records import Record
from sim.compiling.sources import Obstacle, behaviour_hash
from sim.compiling.switches import checks_everything, compiler_is_off
from sim.support.collector import collector_paused
from sim.support.memo import memoized
from sim.support.waiting import waited

Method = tuple[type[Record], str]

_compiling = threading.Event()
_loading = threading.RLock()
_loaded: dict[str, Finder | Obstacle] = {}


def is_compiling() -> bool:
    """Say whether some thread is compiling, which takes seconds, and not just loading."""
    return _compiling.is_set()


def compile_hooks(methods: Mapping[str, Method]) -> dict[str, int] | Obstacle:
    """Return each method's address, or the line of a user's that stands in the way."""
    return waited(partial(_load_or_compile, methods))


def _load_or_compile(methods: Mapping[str, Method]) -> dict[str, int] | Obstacle:
    with _loading:
        facts = f"{processor()} {checks_everything()} {behaviour_hash(dict(methods))}"
        key = hashlib.sha256(facts.encode()).hexdigest()[:24]
        symbols = {name: f"hook_{key}_{name}" for name in methods}
        if key not in _loaded:
            stored = cache.load(key) or _link(
                key, {symbols[name]: methods[name] for name in methods}
            )
            _loaded[key] = stored.load() if isinstance(stored, MachineCode) else stored
        if isinstance(found := _loaded[key], Obstacle):
            return found
        return {name: found(symbols[name]) for name in methods}


def run_compiled(record: Record, name: str) -> None:
    """Call one of our own methods that takes no argument, as machine code if that is allowed."""
    function = _own_function(type(record), name)
    if function is None:
        getattr(record, name)()
    elif function(record._link_words[0]):
        raise HookError


@memoized
def _own_function(kind: type[Record], name: str) -> Callable[[int], int] | None:
    if compiler_is_off():
        return None
    found = compile_hooks({name: (kind, name)})
    assert not isinstance(found, Obstacle)
    return HOOK(found[name])


def _link(key: str, methods: Mapping[str, Method]) -> Finder | Obstacle:
    _compiling.set()
    try:
        # These are slow to load, and needless on a warm start.
        from numba.core.compiler_lock import global_compiler_lock

        from sim.compiling.linking import link

        with global_compiler_lock, collector_paused():
            library = link(methods)
            if isinstance(library, Obstacle):
                cache.store(key, library)
                return library
            if not library.has_dynamic_globals:  # which are addresses in this process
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
