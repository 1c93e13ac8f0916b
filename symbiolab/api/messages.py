"""Messages name the command line's options. This module gives Python callers their own names."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from sim.support.errors import LearnerError, UserError

# Any other option just loses its dashes, so --max-hours becomes max_hours.
_ARGUMENTS = {
    "--set": "settings",
    "--from": "start_from",
    "--change": "changes",
    "--force": "force=True",
    "--no-cross-play": "cross_play=False",
}


def in_python(message: str) -> str:
    """Replace each option in a message with the argument that stands for it in Python."""

    def argument(found: re.Match[str]) -> str:
        option, is_before_value = found.groups()
        name = _ARGUMENTS.get(option, option[2:].replace("-", "_"))
        return f"{name}=" if is_before_value else name

    return re.sub(r"(?<![^\s(])(--[a-z][a-z-]*)( (?='))?", argument, message)


@contextmanager
def mistakes_in_python() -> Iterator[None]:
    """Pass the message of any `UserError` in the block through `in_python`."""
    try:
        yield
    except LearnerError:
        raise
    except UserError as error:
        raise UserError(in_python(str(error))) from None
