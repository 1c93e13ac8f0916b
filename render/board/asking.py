"""Drawing asks users' code for words and places, and must go on if that code fails."""

from collections.abc import Callable
from typing import TypeVar

from sim.plugins.failures import running_code_of
from sim.support.errors import UserError

Answer = TypeVar("Answer")


def asked(name: str, question: Callable[[], Answer]) -> Answer | str:
    """Return the answer of the class called `name` or, to show in its place, why it failed."""
    try:
        with running_code_of(name):
            return question()
    except UserError as error:
        return str(error)
