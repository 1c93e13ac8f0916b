"""Hashes and watches the values that are built into machine code."""

import hashlib
from itertools import pairwise
from types import CodeType, FunctionType

import numpy as np

from sim.compiling.introspection.owners import file_of, is_followed, is_ours
from sim.compiling.introspection.references import MOST_FUNCTIONS, Reading, is_njit, reachable


class Constants:
    """A snapshot of the functions, globals and class attributes that some code refers to.

    `meaning` is a hash of them, and `key` also covers their files and line numbers. If `covers_all`
    is false, the code depends on more than the hash covers, and must not be cached.
    """

    def __init__(self, root: object) -> None:
        found = list(reachable(root))
        meaning, places = hashlib.sha256(), hashlib.sha256()
        for each in found:
            line = f"{type(each).__name__} {_summary(each)}\n"
            meaning.update(line.encode(errors="backslashreplace"))
            if isinstance(each, CodeType):
                place = each.co_filename, each.co_firstlineno, each.co_linetable
                places.update(repr(place).encode())
        self.meaning = meaning.hexdigest()
        self.key = self.meaning + places.hexdigest()  # machine code reports line numbers too
        functions = {each for each in found if isinstance(each, FunctionType) and is_followed(each)}
        theirs = sum(not is_ours(file_of(each)) for each in functions)
        # An @njit function keeps the globals that it had when numba first compiled it.
        self.covers_all = theirs <= MOST_FUNCTIONS and not any(map(is_njit, found))
        self._read = [(each, value) for each, value in pairwise(found) if isinstance(each, Reading)]
        self._arrays, name = [], ""
        for each in found:
            name = each.name if isinstance(each, Reading) else name
            if isinstance(each, np.ndarray) and each.flags.writeable and name:
                self._arrays.append((name, each, each.tobytes()))

    def changed(self) -> str:
        """Return the name of a value that has changed since the snapshot, or an empty string."""
        for place, (reading, then) in enumerate(self._read):
            if (now := reading.read()) is not then:
                if Constants(now).meaning != Constants(then).meaning:
                    return reading.name
                self._read[place] = reading, now
        return next((name for name, each, then in self._arrays if each.tobytes() != then), "")


def _summary(value: object) -> str:
    """Describe a value for the hash. The values within it are described separately."""
    if isinstance(value, CodeType):
        arguments = value.co_argcount, value.co_posonlyargcount, value.co_kwonlyargcount
        names = value.co_names, value.co_varnames, value.co_freevars, value.co_cellvars
        return repr((value.co_code, value.co_flags, arguments, names))
    if isinstance(value, Reading):
        return value.name
    if isinstance(value, np.ndarray):
        content = hashlib.sha256(value.tobytes()).hexdigest()
        return f"{value.dtype} {value.shape} {value.strides} {content}"
    if isinstance(value, int):
        return hex(value)
    if isinstance(value, float | np.number | np.bool_):
        return np.asarray(value).tobytes().hex()  # repr would depend on NumPy's print options
    if isinstance(value, str | bytes | range | slice):
        return repr(value)
    if isinstance(value, frozenset):
        return repr(sorted(Constants(each).meaning for each in value))
    if isinstance(value, tuple | list | dict):
        return str(len(value))
    if is_njit(value):
        return str(id(value))
    labels = "__module__", "__qualname__", "__name__"
    return " ".join(str(getattr(value, each, "")) for each in labels)
