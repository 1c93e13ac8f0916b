"""A learner's large arrays, such as a network or a replay buffer, whose shapes suit the world.

They are records like any other, but a run holds them only once an agent has had that learner.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from sim.records.fields import ArrayField, Field, array, field
from sim.records.record import Bytes, Sealed, extended, size_of
from sim.support.errors import UserError, quoted
from sim.support.memo import memoized

_CACHE_LINE = 64  # bytes; a row that starts on such a line is quicker to read

SHARED, OWN = PARTS = "shared", "own"

Declared = Mapping[str, Any]  # by name: a number, an array, or a field


class Arrays(Sealed):
    """Named numbers and arrays. A learner finds one as `now.shared`, and another as `now.own`."""

    _CALLED, _HOME = "the array", "shared_arrays or own_arrays"


@dataclass(eq=False, kw_only=True)
class RandomField(ArrayField):
    spread: float


def random_array(shape: tuple[int, ...], spread: float, dtype: type = np.float64) -> NDArray[Any]:
    """Declare an array that starts as numbers from −`spread` to `spread`, drawn by the seed."""
    return cast(NDArray[Any], RandomField(start=np.zeros(shape, dtype), spread=float(spread)))


def as_fields(declared: Declared) -> dict[str, Field]:
    """Return a field for each number or array that a learner has declared."""
    if not isinstance(declared, Mapping):
        raise UserError(f"arrays are declared in a dict, by name, not in {quoted(declared)}.")
    for name in declared:
        if not (isinstance(name, str) and name.isidentifier() and name[0] != "_"):
            raise UserError(f"an array's name is one word with no _ before it, not {quoted(name)}.")
    return {name: _as_field(start) for name, start in declared.items()}


def _as_field(start: Any) -> Any:
    if isinstance(start, Field):
        return start
    given = np.asarray(start)
    if given.dtype in (np.float32, np.float64, np.int64) and given.shape:
        return ArrayField(start=given)  # with no copy, as unused zeros take no memory
    return array(given) if given.shape else field(given.item())


def arrays_class(fields: Mapping[str, Field]) -> type[Arrays]:
    """Return the class of record for these fields. Runs with the same shapes get the same class."""
    # The largest come first, so that their rows stay in line with the start of the record.
    ordered = sorted(fields.items(), key=lambda item: item[1].words % (_CACHE_LINE // 8) != 0)
    return _arrays_class(
        tuple(
            (name, type(each), each.dtype, each.shape, each.role, each.low, each.high)
            for name, each in ordered
        )
    )


@memoized
def _arrays_class(described: tuple[tuple[Any, ...], ...]) -> type[Arrays]:
    members = {}
    for name, kind, dtype, shape, role, low, high in described:
        placed = (ArrayField if kind is RandomField else kind)(role=role, low=low, high=high)
        members[name] = replace(placed, start=np.broadcast_to(dtype.type(0), shape))
    return extended(Arrays, None, **members)


def new_arrays(fields: Mapping[str, Field], seeds: list[int]) -> Arrays:
    """Return a record with the fields' starting values. `seeds` decide the random ones."""
    kind = arrays_class(fields)
    made = kind._over(_aligned_zeros(size_of(kind)))
    for number, (name, each) in enumerate(fields.items()):
        made[name] = each.start
        if isinstance(each, RandomField):
            bits = np.random.SeedSequence([*seeds, number]).generate_state(each.start.size)
            made[name] = (bits.reshape(each.shape) / 2**31 - 1) * each.spread
    return made


def copy_arrays(original: Arrays) -> Arrays:
    data = _aligned_zeros(len(original._bytes))
    data[:] = original._bytes
    return type(original)._over(data)


def _aligned_zeros(size: int) -> Bytes:
    data = np.zeros(size + _CACHE_LINE, np.uint8)
    start = -data.ctypes.data % _CACHE_LINE
    return data[start : start + size]
