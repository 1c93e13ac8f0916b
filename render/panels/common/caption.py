"""A clip has captions and title cards in place of the controls."""

import re

from render.drawing.box import Box
from render.drawing.canvas import CENTER, RIGHT, Canvas
from render.drawing.text import BOLD, SMALL, Style
from render.drawing.widgets import GAP
from sim.running.simulation import Simulation

_CAPTION, _SMALLEST_CAPTION = Style(20, BOLD), 10
_MARGIN, _MARGIN_BELOW = 0.04, 12  # a share of the width, and layout units
_SENTENCE_END = re.compile(r"(?<=[.?!:]) |(?<=[。？！])(?=\w)")


def draw_caption(canvas: Canvas, box: Box, caption: str | None) -> Box:
    """Draw any caption at the foot of the box, as large as fits, and return the room above it."""
    if caption is None:
        return box
    foot, above = box.cut_bottom(56 + _MARGIN_BELOW, 6)
    foot = foot.cut_bottom(_MARGIN_BELOW)[1].inset(canvas.box.width * _MARGIN, 0)

    def height(style: Style) -> float:
        return len(canvas.wrap(caption, foot.width, style)) * style.line_height

    style = _CAPTION
    while height(style) > foot.height and style.size > _SMALLEST_CAPTION:
        style = style._replace(size=style.size - 1)
    width, lines = foot.width, len(canvas.wrap(caption, foot.width, style))
    halves = _between_sentences(canvas, caption, width, style) if lines == 2 else ""
    if lines > 1 and not halves:  # Even lines are easier to read than a long and a short one.
        even = [width * (tenths / 10) for tenths in range(5, 11)]
        width = next(each for each in even if len(canvas.wrap(caption, each, style)) <= lines)
    area = Box.around(foot.center, width, min(height(style), foot.height))
    canvas.paragraph(halves or caption, area, style, align=CENTER)
    return above


def _between_sentences(canvas: Canvas, caption: str, width: float, style: Style) -> str:
    """Return the caption as two lines that part where a sentence ends, or "" if none fit."""

    def longest(halves: str) -> float:
        return max(canvas.width_of(each, style) for each in halves.splitlines())

    ends = () if "\n" in caption else _SENTENCE_END.finditer(caption)
    splits = (f"{caption[: end.start()]}\n{caption[end.end() :]}" for end in ends)
    best = min(splits, key=longest, default="")
    return best if len(canvas.wrap(best, width, style)) == 2 else ""


def draw_title_card(canvas: Canvas, title: str, caption: str) -> None:
    box = canvas.box.inset(canvas.box.width * 0.1, 20)
    style = Style(min(44, box.width / 16), BOLD)
    height = min(len(canvas.wrap(title, box.width, style)) * style.line_height, box.height - 110)
    area, below = Box.around(box.center, box.width, height + 110).cut_top(height, 14)
    canvas.paragraph(title, area, style, align=CENTER)
    canvas.rect(Box.around((box.center[0], below.y), 64, 4), canvas.theme.accent, 2)
    small = Style(style.size * 0.45)
    canvas.paragraph(caption, below.cut_top(16)[1], small, canvas.theme.muted, CENTER)


def draw_run_and_moment(canvas: Canvas, box: Box, simulation: Simulation, moment: str) -> None:
    """Draw a small line that names the run on the left, and the moment on the right."""
    line, muted = box.inset(4, 0), canvas.theme.muted
    used = canvas.text(moment, line, SMALL, muted, RIGHT)
    name = f"{simulation.scenario.name} · seed {simulation.seed}"
    canvas.text(name, line.cut_right(used.width, GAP)[1], SMALL, muted)
