"""The things in this process that users' machine code refers to by name.

They are two words for signals, and NumPy's inner loops. Their addresses differ in each process, so
stored machine code cannot hold the addresses.
"""

import ctypes
from functools import cache
from typing import Any

import numpy as np

SIGNALS_NAME = "symbiolab_signals"
ELEMENTWISE = ("exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "sin", "cos", "tanh")
GAP = 32  # numbers left between a loop's input and output, so that NumPy sees no overlap

_POINTER = ctypes.c_void_p
_LOOP = ctypes.CFUNCTYPE(ctypes.c_int, *[_POINTER] * 5)


class _Signals(ctypes.Structure):
    _fields_ = (
        ("request", ctypes.c_void_p),  # asks a thread to call Python: see sim.compiling.watchdog
        ("place", ctypes.c_char_p),  # the "file:line" that users' machine code last reported
    )


SIGNALS = _Signals()


def last_place() -> tuple[str, int] | None:
    """Return the file and line that machine code has reported since the last call, if any."""
    text, SIGNALS.place = SIGNALS.place, None
    file, _, line = (text or b"").decode(errors="replace").rpartition(":")
    return (file, int(line)) if text else None


def loop_name(function: str) -> str:
    return f"symbiolab_numpy_{function}"


@cache
def register() -> None:
    """Tell LLVM the address of each symbol. This must come before machine code is loaded."""
    from llvmlite import binding as llvm

    for name, address in addresses().items():
        llvm.add_symbol(name, address)


@cache
def addresses() -> dict[str, int]:
    loops = {loop_name(name): _loop(name) for name in (*ELEMENTWISE, "matmul")}
    found = {name: loop[0] for name, loop in loops.items() if loop}
    return found | {SIGNALS_NAME: ctypes.addressof(SIGNALS)}


@cache
def _loop(name: str) -> tuple[int, object] | None:
    """Return the address of NumPy's details of its loop for floats, and the object that owns them.

    The details are three pointers: to the loop's code, to its context and to its extra data.
    """
    function, floats = getattr(np, name), np.dtype(np.float64)
    prototype = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    try:
        _, capsule = function._resolve_dtypes_and_context((floats,) * function.nargs)
        function._get_strided_loop(capsule)
        read = prototype(("PyCapsule_GetPointer", ctypes.pythonapi))
        return read(capsule, b"numpy_1.24_ufunc_call_info"), capsule
    except (AttributeError, TypeError, ValueError):  # NumPy calls this interface experimental
        return None


@cache
def is_trusted(name: str) -> bool:
    """Say whether we can call NumPy's loop, and it gives the same results as NumPy's function."""
    found = _loop(name)
    if found is None or name not in ELEMENTWISE:
        return found is not None
    loop, context, extra = (_POINTER * 3).from_address(found[0])
    buffer, samples = np.zeros(GAP + 1), np.geomspace(0.01, 20, 500)
    pointers = np.array([buffer.ctypes.data, buffer[GAP:].ctypes.data], np.uintp)
    tables = pointers, np.ones(1, np.intp), np.full(2, buffer.itemsize, np.intp)

    def by_loop(sample: float) -> Any:
        buffer[0] = sample
        _LOOP(loop or 0)(context, *(each.ctypes.data for each in tables), extra)
        return buffer[GAP]

    function, direct = getattr(np, name), list(map(by_loop, samples))
    ways = function(samples), function(samples.repeat(2)[::2]), list(map(function, samples))
    return all(np.array_equal(direct, each) for each in ways)
