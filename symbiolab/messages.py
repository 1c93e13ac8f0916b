"""Messages are written for the command line. Python callers get their own names for its options."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from sim.support.errors import LearnerError, UserError

# What an option is called here, where that is more than a matter of dashes.
_ARGUMENTS = {
    "--set": "settings",
    "--from": "start_from",
    "--change": "changes",
    "--force": "force=True",
    "--no-cross-play": "cross_play=False",
}


def in_python(message: str) -> str:
    def argument(found: re.Match[str]) -> str:
        option, before_a_value = found.groups()
        return _ARGUMENTS.get(option, option[2:].replace("-", "_")) + "=" * bool(before_a_value)

    return re.sub(r"(?<![^\s(])(--[a-z][a-z-]*)( (?='))?", argument, message)


@contextmanager
def mistakes_in_python() -> Iterator[None]:
    try:
        yield
    except LearnerError:
        raise
    except UserError as error:
        raise UserError(in_python(str(error))) from None
