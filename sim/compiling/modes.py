"""Whether to compile, and with what checks. This is known without the time to import numba."""

import logging
import os
from typing import NamedTuple

NOTICES = logging.getLogger("symbiolab")

_failures: list[Exception] = []


class Obstacle(NamedTuple):
    """This is a line of a user's that cannot be compiled, and what it uses."""

    file: str
    line: int
    cause: str


def compiler_is_off() -> bool:
    return bool(_failures) or os.environ.get("NUMBA_DISABLE_JIT", "0") not in ("", "0")


def turn_compiler_off(error: Exception) -> None:
    """Go on in plain Python, as numba has failed on our own code."""
    _failures.append(error)
    cause = f"{type(error).__name__}: {error}".strip().partition("\n")[0][:200]
    NOTICES.warning(
        "Everything runs in plain Python, several hundred times slower, as this version of numba "
        "could not be used (%s). Install symbiolab's requirements again.",
        cause,
    )


def checks_everything() -> bool:
    """Say whether even our own code is to have its bounds checked."""
    return os.environ.get("NUMBA_BOUNDSCHECK", "0") not in ("", "0")
