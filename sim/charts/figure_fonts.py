"""This module gives a figure's Japanese, Chinese and Korean text a font.

The characters that the figure uses are copied from the system's fonts into a small TrueType font.
The system's own files will not do. Older matplotlib reads only the first face of a file, and a PDF
needs TrueType outlines, which most of those fonts lack.
"""

import atexit
import hashlib
import shutil
import tempfile
import warnings
from collections import defaultdict
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sim.charts import system_fonts
from sim.charts.system_fonts import SystemFace
from sim.compiling.modes import NOTICES
from sim.support import east_asian

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_EM = 2048  # the size of a character in the font's own units
_DATE = 3_600_000_000  # in seconds from 1904. It is fixed, so the same figure gives the same file.


def add_fonts(figure: "Figure") -> None:
    """Let a finished figure draw the characters that matplotlib's own font lacks."""
    from matplotlib import font_manager
    from matplotlib.axis import Axis
    from matplotlib.text import Text

    for axis in figure.findobj(Axis):  # It writes its labels again each time that it is drawn.
        labels = [tick.label1.get_text() for tick in axis.get_major_ticks()]
        if (whole := list(map(east_asian.composed, labels))) != labels:
            axis.set_ticks(axis.get_majorticklocs(), whole)
    groups = defaultdict(list)  # the texts that can share a font
    for text in figure.findobj(Text):
        if east_asian.is_in(words := text.get_text()):
            text.set_text(east_asian.composed(words))
            bold = text.get_fontweight() == "bold"
            groups[tuple(system_fonts.faces_for(words, bold)), bold].append(text)
    for (faces, bold), texts in groups.items():
        words = "".join(text.get_text() for text in texts)
        own = font_manager.get_font(font_manager.findfont(texts[0].get_fontproperties()))
        lacking = {each for each in words if each != "\n" and not own.get_char_index(ord(each))}
        family, missing = _small_font("".join(sorted(lacking)), faces, bold)
        for text in texts if family else ():
            text.set_fontfamily([*text.get_fontfamily(), family])
        if east_asian.is_in(missing):
            NOTICES.warning("%s", system_fonts.no_font_notice(missing))
            for letter in missing:  # matplotlib would say so again for each one.
                warnings.filterwarnings("ignore", f"Glyph {ord(letter)} ")


@cache
def _small_font(letters: str, faces: tuple[SystemFace, ...], bold: bool) -> tuple[str, str]:
    """Make a font of the letters. Return its family, if any were found, and those that were not."""
    from matplotlib import font_manager

    glyphs: dict[str, tuple[Any, int]] = {}
    for face in faces:
        for letter in letters:
            if letter not in glyphs and (glyph := _copy(letter, face)):
                glyphs[letter] = glyph
    if not glyphs:
        return "", letters
    source = ascii([letters, bold, *(face.family for face in faces)])
    family = f"EastAsian-{hashlib.sha256(source.encode()).hexdigest()[:12]}"
    _write_font(path := _folder() / f"{family}.ttf", family, glyphs, bold)
    font_manager.fontManager.addfont(path)
    return family, "".join(letter for letter in letters if letter not in glyphs)


@lru_cache(maxsize=4)
def _read(face: SystemFace) -> tuple[Any, dict[int, str], float]:
    """Return a face's glyphs, their names by character, and the scale to our units."""
    from fontTools.ttLib import TTFont

    font = TTFont(face.path, fontNumber=face.number)
    style = font["fvar"].instances[face.instance - 1].coordinates if face.instance else None
    scale = _EM / font["head"].unitsPerEm
    return font.getGlyphSet(location=style), font.getBestCmap() or {}, scale


def _copy(letter: str, face: SystemFace) -> tuple[Any, int] | None:
    """Return a letter's outline as TrueType has it, and its width, if the face has the letter."""
    from fontTools.pens.cu2quPen import Cu2QuPen
    from fontTools.pens.recordingPen import DecomposingRecordingPen
    from fontTools.pens.transformPen import TransformPen
    from fontTools.pens.ttGlyphPen import TTGlyphPen

    try:
        glyphs, names, scale = _read(face)
        glyph = glyphs[names[ord(letter)]]
        glyph.draw(outline := DecomposingRecordingPen(glyphs))
    except Exception:  # The face lacks the letter, or is damaged.
        return None
    pen = TTGlyphPen(None)
    outline.replay(TransformPen(Cu2QuPen(pen, max_err=1), (scale, 0, 0, scale, 0, 0)))
    return pen.glyph(), round(glyph.width * scale)


def _write_font(path: Path, family: str, glyphs: dict[str, tuple[Any, int]], bold: bool) -> None:
    from fontTools.fontBuilder import FontBuilder
    from fontTools.pens.ttGlyphPen import TTGlyphPen

    names = {ord(letter): f"u{ord(letter):04X}" for letter in glyphs}
    named = {".notdef": (TTGlyphPen(None).glyph(), _EM)}
    named |= {names[ord(letter)]: glyph for letter, glyph in glyphs.items()}
    font = FontBuilder(_EM)
    font.setupHead(unitsPerEm=_EM, created=_DATE, modified=_DATE)
    font.setupGlyphOrder(list(named))
    font.setupCharacterMap(names)
    font.setupGlyf({name: outline for name, (outline, _) in named.items()})
    font.setupHorizontalMetrics(
        {name: (width, outline.xMin) for name, (outline, width) in named.items()}
    )
    ascent, descent = round(0.88 * _EM), round(-0.12 * _EM)
    font.setupHorizontalHeader(ascent=ascent, descent=descent)
    font.setupNameTable({"familyName": family, "styleName": "Regular", "psName": family})
    font.setupOS2(usWeightClass=700 if bold else 400, sTypoAscender=ascent, sTypoDescender=descent)
    font.setupPost()
    font.save(path)


@cache
def _folder() -> Path:
    """Return a folder that lasts as long as the program, since a figure can be drawn any time."""
    folder = tempfile.mkdtemp(prefix="symbiolab-fonts-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)
