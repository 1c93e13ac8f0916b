"""Text is measured and drawn at its final size in pixels, in our own fonts wherever they can."""

import io
from bisect import bisect_right
from functools import lru_cache
from typing import NamedTuple

import pygame

from render.drawing import fallback
from render.drawing.theme import Color
from sim.support.east_asian import WIDE_SPACE, line_end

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


def font(face: str, pixels: int) -> pygame.font.Font:
    try:
        _open_font(face, pixels).size("")
    except pygame.error:  # Another library has called pygame.quit(), which closes every font.
        _open_font.cache_clear()
    return _open_font(face, pixels)


@lru_cache(maxsize=64)
def _open_font(face: str, pixels: int) -> pygame.font.Font:
    pygame.font.init()
    return pygame.font.Font(io.BytesIO(fallback.font_file(face)), pixels)


def printable(text: str) -> str:
    """Replace control characters and invalid Unicode with spaces, because SDL fails on them."""
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() or each == WIDE_SPACE else " " for each in text)


def undrawable(text: str) -> str:
    """Return, once each, the characters of a caption that neither we nor the system can draw."""
    if fallback.must_stay_blank(text, BOLD):
        return ""
    parts = fallback.stretches(printable(text), BOLD, bold=True)
    ours = "".join(words for words, system in parts if not system)
    return "".join(sorted(fallback.lacking(ours, BOLD), key=ours.index))


def for_now(text: str, face: str) -> str:
    """Return the text, with blanks for any characters whose font is still being looked for."""
    return fallback.blanked(text, face) if fallback.must_stay_blank(text, face) else text


def _stretches(text: str, face: str) -> list[fallback.Stretch]:
    return fallback.stretches(printable(text[:_LONGEST_LINE]), face, bold=face == BOLD)


def _stretch_width(stretch: fallback.Stretch, face: str, pixels: int) -> int:
    words, system = stretch
    return fallback.width_of(words, system, pixels) if system else font(face, pixels).size(words)[0]


@lru_cache(maxsize=8192)
def width_of(text: str, face: str, pixels: int) -> int:
    return sum(_stretch_width(each, face, pixels) for each in _stretches(text, face))


@lru_cache(maxsize=1024)
def picture_of(text: str, face: str, pixels: int, color: Color) -> pygame.Surface:
    if not (width := width_of(text, face, pixels)):
        return pygame.Surface((0, 0))
    own, parts = font(face, pixels), _stretches(text, face)
    fallback.tell_if_missing(parts)
    if len(parts) == 1 and not parts[0][1]:
        return own.render(parts[0][0], True, color)
    # The baseline is that of our own font. A tall sign, such as ①, adds room above and below.
    height, ascent = own.size(" ")[1], own.get_ascent()
    room = max((own.size(words)[1] - height for words, system in parts if not system), default=0)
    picture, x = pygame.Surface((width, height + 2 * room), pygame.SRCALPHA), 0
    for words, system in parts:
        if system:
            fallback.draw(picture, words, system, pixels, color, (x, room + ascent))
        elif own.size(words)[0]:
            top = max([ascent, *(each[3] for each in own.metrics(words) if each)])
            picture.blit(own.render(words, True, color), (x, room + ascent - top))
        x += _stretch_width((words, system), face, pixels)
    return picture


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
            end = line_end(paragraph, len(_longest_start(paragraph, face, pixels, width)))
            lines.append(paragraph[:end])
            paragraph = paragraph[end:].lstrip()
        lines.append(paragraph)
    return tuple(lines)


def _longest_start(text: str, face: str, pixels: int, width: int) -> str:
    lengths = range(min(len(text), _LONGEST_LINE) + 1)
    too_long = bisect_right(lengths, width, key=lambda end: width_of(text[:end], face, pixels))
    return text[: max(too_long - 1, 0)]
