"""Remembering what a function gave for a class."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])

_memos: list[Any] = []


def memoized(function: Function) -> Function:
    """Cache as lru_cache does, but keep the signature, as mypy does not see a class as hashable."""
    _memos.append(lru_cache(maxsize=256)(function))
    return cast(Function, _memos[-1])


def forget_classes() -> None:
    """Forget all that was worked out from classes, as one of them has been changed."""
    for each in _memos:
        each.cache_clear()
