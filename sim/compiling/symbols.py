"""The things in this process that users' machine code refers to by name, and not by address."""

import ctypes
from functools import cache
from typing import Any

import numpy as np

SIGNALS_NAME = "symbiolab_signals"
ELEMENTWISE = ("exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "sin", "cos", "tanh")
GAP = 32  # numbers between a loop's input and its output, so that NumPy sees no overlap

_WORDS = ctypes.c_void_p
_LOOP = ctypes.CFUNCTYPE(ctypes.c_int, *[_WORDS] * 5)


class _Signals(ctypes.Structure):
    _fields_ = (
        ("request", ctypes.c_void_p),  # for a thread to call Python: see sim.compiling.watchdog
        ("place", ctypes.c_char_p),  # the user's "file:line" that last bailed out or answered
    )


SIGNALS = _Signals()


def last_place() -> tuple[str, int] | None:
    """Return the line that machine code has reported since the last call, if it has."""
    text, SIGNALS.place = SIGNALS.place, None
    file, _, line = (text or b"").decode(errors="replace").rpartition(":")
    return (file, int(line)) if text else None


def loop_name(function: str) -> str:
    return f"symbiolab_numpy_{function}"


@cache
def addresses() -> dict[str, int]:
    loops = {loop_name(name): _loop(name) for name in (*ELEMENTWISE, "matmul")}
    found = {name: loop[0] for name, loop in loops.items() if loop}
    return found | {SIGNALS_NAME: ctypes.addressof(SIGNALS)}


@cache
def _loop(name: str) -> tuple[int, object] | None:
    """Return the address of NumPy's routine for floats with its two settings, and their owner."""
    function, floats = getattr(np, name), np.dtype(np.float64)
    form = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    try:
        _, capsule = function._resolve_dtypes_and_context((floats,) * function.nargs)
        function._get_strided_loop(capsule)
        read = form(("PyCapsule_GetPointer", ctypes.pythonapi))
        return read(capsule, b"numpy_1.24_ufunc_call_info"), capsule
    except (AttributeError, TypeError, ValueError):  # NumPy calls this interface experimental
        return None


@cache
def is_trusted(name: str) -> bool:
    """Say whether NumPy's routine is at hand, and gives for one number what it gives in arrays."""
    found = _loop(name)
    if found is None or name not in ELEMENTWISE:
        return found is not None
    loop, context, extra = (_WORDS * 3).from_address(found[0])
    room, samples = np.zeros(GAP + 1), np.geomspace(0.01, 20, 500)
    ends = np.array([room.ctypes.data, room[GAP:].ctypes.data], np.uintp)
    tables = ends, np.ones(1, np.intp), np.full(2, room.itemsize, np.intp)

    def by_loop(sample: float) -> Any:
        room[0] = sample
        _LOOP(loop or 0)(context, *(each.ctypes.data for each in tables), extra)
        return room[GAP]

    function, ours = getattr(np, name), list(map(by_loop, samples))
    ways = function(samples), function(samples.repeat(2)[::2]), list(map(function, samples))
    return all(np.array_equal(ours, each) for each in ways)
