"""A hook is a record's method that the engine calls by its address, compiled or not."""

import ctypes
import hashlib
import threading
from collections.abc import Callable, Generator, Mapping
from functools import partial
from typing import Any

from sim.compiling import cache
from sim.compiling.primitives import HOOK, HookError
from sim.compiling.records import Record
from sim.compiling.sources import Obstacle, behaviour_hash
from sim.compiling.switches import checks_everything, compiler_is_off
from sim.support.memo import memoized
from sim.support.waiting import waited

Method = tuple[type[Record], str]

_compiling = threading.Event()
_loaded: dict[str, Any] = {}  # the machine code lives as long as its library


def is_compiling() -> bool:
    """Say whether some thread is compiling, which takes seconds, and not just loading."""
    return _compiling.is_set()


def compile_hooks(methods: Mapping[str, Method]) -> dict[str, int] | Obstacle:
    """Return each method's address, or the line of a user's that stands in the way."""
    return waited(partial(_load_or_compile, methods))


def _load_or_compile(methods: Mapping[str, Method]) -> dict[str, int] | Obstacle:
    from numba.core import runtime
    from numba.core.compiler_lock import global_compiler_lock
    from numba.core.registry import cpu_target

    with global_compiler_lock:
        context = cpu_target.target_context
        machine = context.codegen().magic_tuple(), checks_everything()
        key = hashlib.sha256(f"{machine} {behaviour_hash(dict(methods))}".encode()).hexdigest()[:24]
        symbols = {name: f"hook_{key}_{name}" for name in methods}
        if key not in _loaded:
            runtime.rtsys.initialize(context)
            stored = cache.load(key)
            if stored is None:
                stored = _link({symbols[name]: methods[name] for name in methods})
                if isinstance(stored, Obstacle):
                    cache.store(key, stored)
                elif not stored.has_dynamic_globals:  # which are addresses in this process
                    cache.store(key, stored.serialize_using_object_code())
            elif not isinstance(stored, Obstacle):
                stored = context.codegen().unserialize_library(stored)
            _loaded[key] = stored
        if isinstance(obstacle := _loaded[key], Obstacle):
            return obstacle
        return {name: _loaded[key].get_pointer_to_function(symbols[name]) for name in methods}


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


def _link(methods: Mapping[str, Method]) -> Any:
    _compiling.set()
    try:
        from sim.compiling.linking import link  # slow to load, and needless on a warm start

        return link(methods)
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
