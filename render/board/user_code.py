"""Drawing calls users' code for words and places, and must go on if that code fails."""

from collections.abc import Callable
from typing import TypeVar

from sim.plugins.failures import running_code_of
from sim.support.errors import UserError

Result = TypeVar("Result")


def result_or_error(name: str, call: Callable[[], Result]) -> Result | str:
    """Return the result of a call into the class `name`, or an error message to show instead."""
    try:
        with running_code_of(name):
            return call()
    except UserError as error:
        return str(error)
