"""Text is measured and drawn in the bundled fonts, at its final size in pixels."""

import io
from bisect import bisect_right
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

import pygame
import pygame.freetype

from render.drawing.theme import Color

REGULAR, BOLD, MONO = "Inter-Regular.otf", "Inter-SemiBold.otf", "FiraCode-Regular.ttf"
ELLIPSIS = "…"
_LONGEST_LINE = 400  # characters; no box holds more


class Style(NamedTuple):
    size: float
    face: str = REGULAR

    @property
    def line_height(self) -> float:
        return self.size * 1.38


SMALL = Style(12)
BODY = Style(13)
STRONG = Style(13, BOLD)
TITLE = Style(15, BOLD)
HEADING = Style(20, BOLD)
KEY = Style(11, BOLD)
FIGURES = Style(12.5, MONO)


@cache
def _font_file(face: str) -> bytes:
    return (files("assets") / "fonts" / face).read_bytes()


def font(face: str, pixels: int) -> pygame.font.Font:
    try:
        _open_font(face, pixels).size("")
    except pygame.error:  # Another library has called pygame.quit(), which closes every font.
        _open_font.cache_clear()
    return _open_font(face, pixels)


@lru_cache(maxsize=64)
def _open_font(face: str, pixels: int) -> pygame.font.Font:
    pygame.font.init()
    return pygame.font.Font(io.BytesIO(_font_file(face)), pixels)


def printable(text: str) -> str:
    """Replace control characters and invalid Unicode with spaces, because SDL fails on them."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def undrawable(text: str) -> str:
    """Return, once each, the characters that the fonts for captions lack."""
    pygame.freetype.init()
    letters = "".join(dict.fromkeys(printable(text)))
    found = pygame.freetype.Font(io.BytesIO(_font_file(BOLD)), 12).get_metrics(letters)
    return "".join(letter for letter, glyph in zip(letters, found, strict=True) if not glyph)


@lru_cache(maxsize=8192)
def width_of(text: str, face: str, pixels: int) -> int:
    return font(face, pixels).size(printable(text[:_LONGEST_LINE]))[0]


@lru_cache(maxsize=1024)
def picture_of(text: str, face: str, pixels: int, color: Color) -> pygame.Surface:
    if not width_of(text, face, pixels):
        return pygame.Surface((0, 0))
    return font(face, pixels).render(printable(text[:_LONGEST_LINE]), True, color)


@lru_cache(maxsize=1024)
def fitted(text: str, face: str, pixels: int, width: int, least: int = 0) -> tuple[str, int]:
    """Return the text and its size: a little smaller if that makes it fit, else cut short."""
    for size in range(pixels, max(round(pixels * 0.82), least) - 1, -1):
        if width_of(text, face, size) <= width:
            return text, size
    room = width - width_of(ELLIPSIS, face, pixels)
    return _longest_start(text, face, pixels, room) + ELLIPSIS, pixels


@lru_cache(maxsize=256)
def wrapped(text: str, face: str, pixels: int, width: int) -> tuple[str, ...]:
    lines = []
    for paragraph in text.splitlines():
        while width_of(paragraph, face, pixels) > width:
            start = _longest_start(paragraph, face, pixels, width)
            end = paragraph.rfind(" ", 0, len(start) + 1)
            end = end if end > 0 else max(len(start), 1)
            lines.append(paragraph[:end])
            paragraph = paragraph[end:].lstrip()
        lines.append(paragraph)
    return tuple(lines)


def _longest_start(text: str, face: str, pixels: int, width: int) -> str:
    lengths = range(min(len(text), _LONGEST_LINE) + 1)
    too_long = bisect_right(lengths, width, key=lambda end: width_of(text[:end], face, pixels))
    return text[: max(too_long - 1, 0)]
