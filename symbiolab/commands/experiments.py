"""The commands that run many seeds."""

from collections.abc import Callable

COMMANDS: dict[str, Callable[..., None]] = {}
