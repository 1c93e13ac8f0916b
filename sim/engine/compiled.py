"""How rules become machine code, and where that code is cached."""

import hashlib
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from llvmlite import binding as llvm
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import overload, register_jitable
from platformdirs import user_cache_path

Function = TypeVar("Function", bound=Callable[..., Any])

# Rules never allocate, so they need no reference counting, which would cost most of the speed.
_OPTIONS: Any = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_INLINED = _OPTIONS | {"forceinline": True}
# Our loops run over two or three agents or tables. Vectorising and unrolling them costs a tenth of
# the speed and a quarter of the compile time. LLVM takes this one only for the whole process.
llvm.set_option("symbiolab", "-unroll-runtime=false")


def rule(function: Function) -> Function:
    """Inlined into compiled callers, and still plain Python when Python calls it."""
    register_jitable(**_INLINED)(function)
    return function


def lowest_bit(bits: int) -> int:
    """The position of the lowest bit that is set. Compiled, it is one instruction."""
    return (int(bits) & -int(bits)).bit_length() - 1


@overload(lowest_bit, jit_options=_INLINED, strict=False)
def _compiled_lowest_bit(bits: Any) -> Callable[[int], Any]:
    return lambda bits: trailing_zeros(bits)  # type: ignore[call-arg]


def entry_point(function: Function) -> Function:
    """Compiled on the first call from Python, and cached if there is a folder to write to."""
    folder = _cache_folder()
    with _numba_settings(CACHE_DIR=str(folder)):
        dispatcher: Any = numba.njit(cache=bool(folder), nogil=True, **_OPTIONS)(function)
    if not vars(numba.config)["DISABLE_JIT"]:
        dispatcher.compile = _numba_settings(LOOP_VECTORIZE=0)(dispatcher.compile)
    return cast(Function, dispatcher)


@contextmanager
def _numba_settings(**settings: object) -> Iterator[None]:
    """For our functions only: a program that imports us gets its own settings back."""
    previous = {name: vars(numba.config)[name] for name in settings}
    vars(numba.config).update(settings)
    try:
        yield
    finally:
        vars(numba.config).update(previous)


@cache
def _cache_folder() -> Path | None:
    """Named after every source, as numba alone misses an edit to a rule in another file."""
    sources = hashlib.sha256(f"{numba.__version__} {vars(numba.config)['BOUNDSCHECK']}".encode())
    for path in sorted(Path(__file__).parents[1].rglob("*.py")):
        sources.update(path.read_bytes())
    folder = user_cache_path("symbiolab", appauthor=False) / sources.hexdigest()[:16]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return None
    return folder
