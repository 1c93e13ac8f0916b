"""Small fonts that stand for the system's. Each character is a bar that stands on the baseline."""

from contextlib import contextmanager
from io import BytesIO
from unittest.mock import patch

from fontTools import varLib
from fontTools.designspaceLib import DesignSpaceDocument
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.t2CharStringPen import T2CharStringPen
from fontTools.ttLib import TTCollection, TTFont

from render.drawing import fallback, text
from sim.charts import system_fonts

SHARED = "協力直骨、。「」　"
KANA, HANGUL, HALF_WIDTH = "みてがかロボット", "한글", "ﾛﾎﾞｯﾄ"
# The height of its bars, in tenths of the size, tells which face drew a character.
HEIGHTS = {"JP": 8, "KR": 6, "SC": 4, "TC": 2}


def tiny_font(family, letters, height, weight=400, code_pages=(17, 18, 19, 20)):
    """Like most real ones, it has PostScript outlines."""
    widths = {".notdef": 1000}
    widths |= {f"u{ord(each):X}": 500 if each in HALF_WIDTH else 1000 for each in letters}
    outlines = {}
    for name, width in widths.items():
        pen = T2CharStringPen(width, None)
        if name != "u3000":
            left, right = (0, width) if weight > 400 else (width // 5, width * 4 // 5)
            pen.moveTo((left, 0))
            for corner in (right, 0), (right, 100 * height), (left, 100 * height):
                pen.lineTo(corner)
            pen.closePath()
        outlines[name] = pen.getCharString()
    font = FontBuilder(1000, isTTF=False)
    font.setupGlyphOrder(list(widths))
    font.setupCharacterMap({ord(each): f"u{ord(each):X}" for each in letters})
    font.setupCFF(family.replace(" ", ""), {}, outlines, {})
    font.setupHorizontalMetrics({name: (width, 0) for name, width in widths.items()})
    font.setupHorizontalHeader(ascent=1160, descent=-288)
    font.setupNameTable({"familyName": family, "styleName": "Regular"})
    font.setupOS2(usWeightClass=weight, ulCodePageRange1=sum(1 << bit for bit in code_pages))
    font.setupPost()
    return font.font


def tiny_fonts(folder):
    """Write files that each hold a face for every language, and two that are of no use."""
    paths = [folder / name for name in ("damaged.ttf", "latin.otf", "太字.ttc", "regular.ttc")]
    paths[0].write_bytes(b"ttcf and no more")
    tiny_font("A Sans JP", "協", 1, code_pages=[0]).save(paths[1])
    for path, weight in zip(paths[2:], (700, 400), strict=True):
        faces = TTCollection()
        for region in "KR", "TC", "JP", "SC":
            letters = SHARED + {"JP": KANA + HALF_WIDTH, "KR": HANGUL, "SC": "们"}.get(region, "")
            faces.fonts.append(tiny_font(f"Tiny Sans {region}", letters, HEIGHTS[region], weight))
        faces.save(path)
    return [str(path) for path in paths]


def variable_font(path):
    """Write a font whose bars are low unless its style of the usual weight is chosen."""
    design = DesignSpaceDocument()
    design.addAxisDescriptor(name="Weight", tag="wght", minimum=100, default=100, maximum=400)
    for weight, height in (100, 1), (400, 8):
        tiny_font("Variable Sans JP", KANA, height, weight).save(path)
        font, place = TTFont(BytesIO(path.read_bytes())), {"Weight": weight}
        design.addSourceDescriptor(font=font, location=place)
        design.addInstanceDescriptor(styleName=f"W{weight}", location=place)
    varLib.build(design)[0].save(path)
    return [str(path)]


def _forget():
    for cached in system_fonts.search, text.width_of, text.picture_of, text.fitted, text.wrapped:
        cached.cache_clear()
    fallback._open_font.cache_clear()


@contextmanager
def system_with(font_files):
    """Start afresh on a system whose fonts are those that `font_files` returns."""
    with (
        patch.object(system_fonts, "font_files", font_files),
        patch.object(fallback, "_progress", fallback._Progress()),
        patch.dict("os.environ", LC_ALL="C"),
    ):
        _forget()
        try:
            yield
        finally:
            _forget()
