"""numba's two switches for debugging, which are read without the time that importing it takes."""

import os


def compiler_is_off() -> bool:
    return os.environ.get("NUMBA_DISABLE_JIT", "0") not in ("", "0")


def checks_everything() -> bool:
    """Say whether even our own code is to have its bounds checked."""
    return os.environ.get("NUMBA_BOUNDSCHECK", "0") not in ("", "0")
