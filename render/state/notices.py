"""Notices and prompts are the two ways in which a command speaks to the person."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from sim.history.comparison import Comparison

USUAL_SECONDS = 7.0


@dataclass
class Notice:
    """A notice is a message that stays for some seconds, and only for as long as it is true."""

    text: str
    command: str  # offered on a button, if not empty
    seconds: float
    is_true: Callable[[], bool]
    is_error: bool


class Prompt(NamedTuple):
    """A prompt asks for one line of text."""

    title: str
    words: str  # the text to begin with
    help: str
    accept: Callable[[str], object]  # It raises a UserError to refuse the text.
    longest: int = 30


class Notices:
    """This holds a run's one notice, and the prompt that the window has yet to open."""

    def __init__(self, run: Comparison) -> None:
        self._run = run
        self._notice: Notice | None = None
        self.prompt: Prompt | None = None

    @property
    def current(self) -> Notice | None:
        notice = self._notice
        return notice if notice and notice.seconds > 0 and notice.is_true() else None

    def say(
        self,
        text: str,
        command: str = "",
        seconds: float = USUAL_SECONDS,
        is_true: Callable[[], bool] = lambda: True,
        is_error: bool = False,
    ) -> None:
        self._notice = Notice(text, command, seconds, is_true, is_error)

    def offer_undo(self, text: str) -> None:
        """Say what undo would take back, until undo would take back something else."""
        run, offered = self._run, self._run.timeline.next_undo
        self.say(text, "undo", is_true=lambda: run.timeline.next_undo is offered)

    def until_edited(self) -> Callable[[], bool]:
        """Return a test for a notice that is true until the run's edits change."""
        run, log = self._run, self._run.timeline.log
        return lambda: run.timeline.log is log

    def clear(self) -> None:
        self._notice = None

    def update(self, seconds: float) -> None:
        """Let `seconds` pass. A notice that has ended never comes back."""
        self._notice = self.current
        if self._notice:
            self._notice.seconds -= seconds
