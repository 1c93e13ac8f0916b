"""This module finds the system's fonts for Japanese, Chinese and Korean. We ship none."""

import platform
import re
import sys
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from sim.support import pool
from sim.support.east_asian import JAPANESE, KOREAN, SIMPLIFIED, TRADITIONAL, language_of

REGULAR_WEIGHT, BOLD_WEIGHT = 400, 650


class SystemFace(NamedTuple):
    path: str
    number: int  # A file can hold several faces.
    family: str
    weight: int
    code_pages: int  # a bit for each old encoding that the face says it covers
    instance: int = 0  # which named style of a variable font, counted from 1


class _Wish(NamedTuple):
    code_page: int  # the language's bit
    region: str  # how the name of a family ends if it was made for the language
    families: tuple[str, ...]  # the usual ones of macOS and then of Windows


_WISHES = {
    JAPANESE: _Wish(17, "JP", ("Hiragino Sans", "Yu Gothic", "Meiryo", "MS Gothic")),
    SIMPLIFIED: _Wish(18, "SC|CN", ("Hiragino Sans GB", "Microsoft YaHei")),
    TRADITIONAL: _Wish(20, "TC|TW", ("Heiti TC", "Microsoft JhengHei")),
    KOREAN: _Wish(19, "KR", ("Apple SD Gothic Neo", "Malgun Gothic")),
}
_PLAIN = re.compile("Sans|Gothic|Hei", re.IGNORECASE)  # These look most like our own font.
_PACKAGES = {
    "debian": "fonts-noto-cjk",
    "ubuntu": "fonts-noto-cjk",
    "fedora": "google-noto-sans-cjk-fonts",
    "arch": "noto-fonts-cjk",
}
BestFaces = dict[tuple[str, bool], SystemFace]  # by language, and by whether it is for bold text


@cache
def search() -> Future[BestFaces]:
    """Start to look through the system's fonts in the background, unless that has begun."""
    return pool.submit(_best_faces)


def faces_for(text: str, bold: bool) -> list[SystemFace]:
    """Return the faces to try in turn for the text's characters. This waits for the search."""
    best = search().result()
    keys = ((language, bold) for language in (language_of(text), *_WISHES))
    return list(dict.fromkeys(best[key] for key in keys if key in best))


def advice(text: str) -> str:
    """Return a sentence that says which font to install for the text."""
    language = language_of(text)
    if platform.system() == "Windows":
        step = f"Add {language} Supplemental Fonts in Settings, under Optional features"
    elif platform.system() == "Darwin":
        step = f"Download or activate {_WISHES[language].families[0]} in Font Book"
    else:
        step = "Install the font Noto Sans CJK"
        with suppress(OSError):
            release = platform.freedesktop_os_release()
            kinds = f"{release['ID']} {release.get('ID_LIKE', '')}".split()
            if package := next(filter(None, map(_PACKAGES.get, kinds)), None):
                step = f"Install the package {package}"
    return f"{step}, and start again."


def no_font_notice(text: str) -> str:
    return f"No installed font can draw some {language_of(text)} text. {advice(text)}"


def font_files() -> list[str]:
    from matplotlib import font_manager

    # Left to itself, it would also ask macOS for a report, which takes many seconds.
    folders = font_manager.OSXFontDirectories if sys.platform == "darwin" else None
    return font_manager.findSystemFonts(list(folders) if folders else None)


def _best_faces() -> BestFaces:
    faces: list[SystemFace] = []
    for path in sorted(font_files()):
        with suppress(Exception):  # A damaged font can fail in any way, and is of no use.
            faces += _faces_in(path)
    best = {}
    for language, wish in _WISHES.items():
        able = [face for face in faces if face.code_pages >> wish.code_page & 1]
        for bold in (False, True) if able else ():
            best[language, bold] = min(able, key=partial(_rank, wish, bold))
    return best


def _rank(wish: _Wish, bold: bool, face: SystemFace) -> tuple[int, bool, bool, bool, int]:
    """Return a key that sorts the face that best suits a language first."""
    return (
        (*wish.families, face.family).index(face.family),
        not _PLAIN.search(face.family),
        not re.search(f" ({wish.region})$", face.family),
        "Mono" in face.family,
        abs(face.weight - (BOLD_WEIGHT if bold else REGULAR_WEIGHT)),
    )


def _faces_in(path: str) -> Iterator[SystemFace]:
    """Yield the faces of a file that cover any of the languages. Only small tables are read."""
    from fontTools.ttLib import TTCollection, TTFont

    with Path(path).open("rb") as file:
        several = file.read(4) == b"ttcf"
        file.seek(0)
        fonts: Any = TTCollection(file, lazy=True) if several else [TTFont(file, lazy=True)]
        for number, font in enumerate(fonts):
            pages = getattr(font["OS/2"], "ulCodePageRange1", 0)
            has_outlines = any(table in font for table in ("glyf", "CFF ", "CFF2"))
            if has_outlines and any(pages >> wish.code_page & 1 for wish in _WISHES.values()):
                family = font["name"].getBestFamilyName() or ""
                face = SystemFace(path, number, family, font["OS/2"].usWeightClass, pages)
                yield face
                # A variable font may be hair-thin unless one of its styles is chosen.
                for instance, style in enumerate(font["fvar"].instances if "fvar" in font else ()):
                    weight = round(style.coordinates.get("wght", face.weight))
                    yield face._replace(weight=weight, instance=instance + 1)
