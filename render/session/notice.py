"""A notice is a message that stays for a few seconds, and no longer than it is true."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass
class Notice:
    text: str
    is_error: bool = False
    command: str = ""  # offered on a button
    seconds: float = 7.0
    holds: Callable[[], bool] | None = None  # for what can stop being true

    @property
    def is_over(self) -> bool:
        return self.seconds <= 0 or (self.holds is not None and not self.holds())
