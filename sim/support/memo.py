"""Remembering what a function gave for a class."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])


def memoized(function: Function) -> Function:
    """Cache as lru_cache does, but keep the signature, as mypy does not see a class as hashable."""
    return cast(Function, lru_cache(maxsize=256)(function))
