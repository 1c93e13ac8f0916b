"""Caches for what is worked out from a class, which can all be cleared at once."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])

_memos: list[Any] = []


def memoized(function: Function) -> Function:
    """Cache a function as `lru_cache` does, but keep its signature for type checkers."""
    _memos.append(lru_cache(maxsize=256)(function))
    return cast(Function, _memos[-1])


def forget_classes() -> None:
    """Clear every cache. Call this when a class has been changed."""
    for each in _memos:
        each.cache_clear()
