"""Characters that our own fonts lack are drawn in the system's fonts.

The search for those starts when a character first needs one. A video waits for it. The window
does not: it leaves such characters blank, and draws again when the search has ended.
"""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache, lru_cache
from importlib.resources import files
from itertools import groupby

import pygame
import pygame.freetype

from render.drawing.theme import Color
from sim.charts import system_fonts
from sim.charts.system_fonts import SystemFace
from sim.compiling.modes import NOTICES
from sim.support import east_asian
from sim.support.slicing import waited

Stretch = tuple[str, SystemFace | None]  # some text, and its face if that is not our own


@dataclass
class _Progress:
    found: bool = False  # The search has ended.
    blanks_shown: bool = False
    told: bool = False  # that a font is missing
    notices: list[str] = field(default_factory=list)  # for the window to show


_progress = _Progress()
_hurried = ContextVar("hurried", default=False)


@contextmanager
def without_waiting() -> Iterator[None]:
    """Draw a frame of the window, in which a character is blank until its font has been found."""
    if _progress.blanks_shown and system_fonts.search().done():
        _progress.found, _progress.blanks_shown = True, False
    token = _hurried.set(True)
    try:
        yield
    finally:
        _hurried.reset(token)


def blanks_shown() -> bool:
    """Say whether the window has left characters blank, so that it must draw again."""
    return _progress.blanks_shown


def has_searched() -> bool:
    return _progress.found


def take_notice() -> str:
    """Return, only once, which font to install for text that the window could not draw."""
    return _progress.notices.pop() if _progress.notices else ""


def must_stay_blank(text: str, face: str) -> bool:
    """Say whether the text needs a font that there is no time to wait for."""
    if text.isascii() or _progress.found or not (_hurried.get() and lacking(text, face)):
        return False
    searching = not system_fonts.search().done()
    _progress.blanks_shown |= searching
    return searching


def blanked(text: str, face: str) -> str:
    """Return the text with spaces of about the same width for the characters that `face` lacks."""
    blanks = {ord(each): "  " * east_asian.columns_of(each) for each in lacking(text, face)}
    return text.translate(blanks)


@cache
def font_file(face: str) -> bytes:
    return (files("assets") / "fonts" / face).read_bytes()


@lru_cache(maxsize=1024)
def lacking(text: str, face: str) -> frozenset[str]:
    """Return the characters that one of our own faces lacks."""
    shown = (each for each in set(text) if each.isprintable() or each == east_asian.WIDE_SPACE)
    return frozenset(each for each in shown if not (each.isascii() or _has(face, each)))


def stretches(text: str, face: str, bold: bool) -> list[Stretch]:
    """Cut the text wherever its face changes. What no face has is left to ours, to show a box."""
    if text.isascii() or not lacking(text, face):
        return [(text, None)]
    if not (search := system_fonts.search()).done():
        waited(search.result, "Looking for a font…")
    _progress.found = True
    text = east_asian.composed(text)
    faces, needed = system_fonts.faces_for(text, bold), lacking(text, face)

    def face_of(letter: str) -> SystemFace | None:
        return next((each for each in faces if letter in needed and _has(each, letter)), None)

    found = (("".join(letters), system) for system, letters in groupby(text, face_of))
    return [
        (words if system else words.replace(east_asian.WIDE_SPACE, " "), system)
        for words, system in found
    ]


def tell_if_missing(parts: list[Stretch]) -> None:
    """Say which font to install, the first time that some text is drawn without one."""
    missing = "".join(words for words, system in parts if not system)
    if not _progress.told and east_asian.is_in(missing):
        _progress.told, notice = True, system_fonts.no_font_notice(missing)
        (_progress.notices.append if _hurried.get() else NOTICES.warning)(notice)


def width_of(words: str, face: SystemFace, pixels: int) -> int:
    return sum(_advance(letter, face, pixels) for letter in words)


def draw(
    picture: pygame.Surface,
    words: str,
    face: SystemFace,
    pixels: int,
    color: Color,
    origin: tuple[int, int],
) -> None:
    """Draw the words, starting from a point on their baseline."""
    (x, y), font = origin, _font(face)
    for letter in words:
        glyph, place = font.render(letter, color, size=pixels)
        picture.blit(glyph, (x + place.x, y - place.y))
        x += _advance(letter, face, pixels)


@lru_cache(maxsize=8192)
def _advance(letter: str, face: SystemFace, pixels: int) -> int:
    return round(_font(face).get_metrics(letter, pixels)[0][4])


@lru_cache(maxsize=8192)
def _has(face: str | SystemFace, letter: str) -> bool:
    try:
        return bool(_font(face).get_metrics(letter)[0])
    except (OSError, pygame.error):  # The file is damaged, or has gone.
        return False


def _font(face: str | SystemFace) -> pygame.freetype.Font:
    try:
        _open_font(face).get_metrics(" ")
    except pygame.error:  # Another library has called pygame.quit(), which closes every font.
        _open_font.cache_clear()
    return _open_font(face)


@cache
def _open_font(face: str | SystemFace) -> pygame.freetype.Font:
    """Open a face with the module that, unlike pygame.font, can choose among those in a file."""
    pygame.freetype.init()
    if isinstance(face, str):
        return pygame.freetype.Font(io.BytesIO(font_file(face)), 12)
    font = pygame.freetype.Font(face.path, 12, font_index=face.instance << 16 | face.number)
    font.use_bitmap_strikes = False  # They are jagged.
    return font
