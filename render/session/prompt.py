"""A prompt asks for one line of text. The window shows it, and hands back what was typed."""

from collections.abc import Callable
from typing import NamedTuple


class Prompt(NamedTuple):
    title: str
    words: str  # to begin with
    help: str
    accept: Callable[[str], object]  # raises a UserError to refuse
    longest: int = 30
