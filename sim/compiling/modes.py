"""Says whether code is compiled or runs in plain Python, and whether its bounds are checked."""

import logging
import os
from typing import NamedTuple

NOTICES = logging.getLogger("symbiolab")

_failures: list[Exception] = []


class Obstacle(NamedTuple):
    """An obstacle is a line of users' code that cannot be compiled. `cause` is what it uses."""

    file: str
    line: int
    cause: str


def compiler_is_off() -> bool:
    return bool(_failures) or os.environ.get("NUMBA_DISABLE_JIT", "0") not in ("", "0")


def turn_compiler_off(error: Exception) -> None:
    """Run everything in plain Python from now on, because numba has failed on our own code."""
    _failures.append(error)
    cause = f"{type(error).__name__}: {error}".strip().partition("\n")[0][:200]
    NOTICES.warning(
        "Everything runs in plain Python, several hundred times slower, as this version of numba "
        "could not be used (%s). Install symbiolab's requirements again.",
        cause,
    )


def checks_all_bounds() -> bool:
    """Say whether indexes are checked in our own code too. In users' code they always are."""
    return os.environ.get("NUMBA_BOUNDSCHECK", "0") not in ("", "0")
