"""A slide holds what a storyboard adds to the run on show, and carries from scene to scene."""

from dataclasses import dataclass
from typing import NamedTuple

# A question's scene is played in three stages. Any other scene is played whole.
WHOLE, ASKING, PLAYING, ANSWERED = "whole", "asking", "playing", "answered"


class QuestionCard(NamedTuple):
    """A question or a task, as it stands beside the boards."""

    words: str
    options: tuple[str, ...] = ()  # A task has none.
    stage: str = ASKING
    answer: int | None = None  # the first option that is true of the run
    measured: str = ""  # the figures that decided it
    boards: tuple[str, ...] = ()  # the set-ups that those figures compare, from the left
    compact: bool = False  # It takes one line, as a chart or a page of Debug needs the room.


@dataclass
class Slide:
    heading: str = ""
    card: QuestionCard | None = None
    chosen: int | None = None  # the option that the audience picked
    attempt: str = ""  # how the task went
    is_filmed: bool = False  # Nobody can press its buttons.
    first_step: int = 0  # where the scene began
    episode_steps: int = 0  # in the typical episode that the scene went to
    covered: tuple[str, str, str] | None = None  # the layout, framing and page under a `show`
    failed_claims: tuple[str, ...] = ()
