"""The panels of Compare: a card around each board, and the task and verdict around those."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from render.board.geometry import cell_size
from render.charts.measure import unit_of, written
from render.charts.panels import draw_seed_dots
from render.commands.table import COMMANDS
from render.drawing import shapes, widgets
from render.drawing.box import Box
from render.drawing.canvas import RIGHT, Canvas, Region
from render.drawing.text import BODY, BOLD, STRONG, TITLE, Style
from render.drawing.theme import Color, mix
from render.drawing.widgets import NARROW_GAP, Button
from render.worlds.built_in import look_of
from sim.charts.axis import Axis, compact
from sim.experiments.samples import Sample
from sim.history.set_ups import SetUpName
from sim.worlds.contract.maps import Map

_FIGURE = Style(20, BOLD)
_LEAST_CAPTIONED = 60  # With less height, a board's words are left to a hint.
_LEAST_ASIDE, _USUAL_ASIDE = 150, 190  # the width beside a board, for its words
_LEAST_ROOMY = 140  # the height that those words need in large type
_OFFERS = {
    "dilemma": "Who gains by being selfish, and who loses.",
    "compare-learners": "A board for each, on its median seed.",
    "compare-strategies": "Without and with the others' rewards.",
    "fork": "This very run twice. Then change one.",
}


class Card(NamedTuple):
    """A card surrounds one board with its name, its words and its seeds' results."""

    name: SetUpName
    color: Color
    map: Map
    standing: str  # of the episode on show
    seed: str
    idea: str  # what sets this set-up apart from the others
    sample: Sample
    shows_result: bool
    playing: int | None  # the sampled seed that is on the board, if any
    takes_edits: bool
    choose: Callable[[], None]
    close: Callable[[], None] | None
    show_seed: Callable[[int], None]


def draw_card(canvas: Canvas, box: Box, card: Card, axis: Axis) -> Box:
    """Draw everything but the board, and return the room for that."""
    framed = card.takes_edits and canvas.has_controls
    inside = widgets.panel(canvas, box, canvas.theme.accent if framed else None).inset(-7, -5)
    hint = "Changes go to this board." if framed else "Click to make changes go to this board."
    widgets.hotspot(canvas, box, hint, card.choose)
    row, inside = inside.cut_top(22, 2)
    _draw_name(canvas, row, card)
    dots, inside = inside.cut_bottom(22)
    if inside.width - cell_size(inside, card.map) * card.map.width >= _LEAST_ASIDE:
        mean, room = _draw_words_beside(canvas, inside, card)
    else:
        mean, above = inside.cut_bottom(24)
        room = _draw_words_in_little_room(canvas, above, mean, card)
    if card.shows_result:
        draw_seed_dots(canvas, dots, card.sample, card.color, axis, card.playing, card.show_seed)
        _draw_mean(canvas, mean, card.sample, card.color)
    return room


def _draw_name(canvas: Canvas, row: Box, card: Card) -> None:
    muted = canvas.theme.muted
    if card.close and canvas.has_controls:
        cross, row = row.cut_right(18, 2)
        hint = "Close this board. Its run is kept as a branch."
        widgets.list_row(canvas, cross, hint, card.close)
        canvas.label("×", cross.center, TITLE, muted)
    mark, row = row.cut_left(10, 6)
    canvas.shape(shapes.disc, mark.center, 10, card.color)
    row = row.cut_left(canvas.text_or_hint(card.name.title, row, TITLE).width, 8)[1]
    if canvas.width_of(card.name.subtitle) <= row.width:
        canvas.text(card.name.subtitle, row, BODY, muted, RIGHT)
    else:
        canvas.regions.append(Region(row, card.name.subtitle))


def _draw_words_beside(canvas: Canvas, box: Box, card: Card) -> tuple[Box, Box]:
    """Draw the words in a wide card. Return the room for the mean, and the room for the board."""
    width = cell_size(box, card.map) * card.map.width
    room, aside = box.cut_left(min(width + 2, box.width - _USUAL_ASIDE), 14)
    mean, aside = aside.cut_bottom(24)
    roomy = aside.height >= _LEAST_ROOMY
    if roomy:
        aside = canvas.paragraph(card.standing, aside.inset(0, 4), _FIGURE)
    else:
        aside = canvas.paragraph(card.standing, aside, STRONG)
    aside = canvas.paragraph(card.seed, aside, BODY, canvas.theme.muted)
    aside = aside.cut_top(12 if roomy else -2)[1]
    if len(canvas.wrap(card.idea, aside.width)) * BODY.line_height <= aside.height + 1:
        canvas.paragraph(card.idea, aside._replace(height=aside.height + 1))
    else:
        canvas.regions.append(Region(mean, card.idea))
    return mean, room


def _draw_words_in_little_room(canvas: Canvas, box: Box, mean: Box, card: Card) -> Box:
    """Draw the words in a narrow card, in the first way that fits. Return the board's room."""
    words, seed, muted = card.standing, card.seed, canvas.theme.muted
    room, aside = box.cut_left(min(cell_size(box, card.map) * card.map.width, box.width / 2), 6)
    if canvas.lost_width and box.height < box.width * 0.75:
        lines = sum(len(canvas.wrap(each, aside.width, STRONG)) for each in (words, seed))
        if lines * STRONG.line_height <= aside.height:
            canvas.paragraph(seed, canvas.paragraph(words, aside, STRONG), BODY, muted)
            return room
    if box.height < _LEAST_CAPTIONED:
        canvas.regions.append(Region(mean, f"On the board: {words}, on {seed}."))
        return box
    if not canvas.fits(words, box, STRONG):
        lines = min(len(canvas.wrap(f"{words} · {seed}", box.width)), int(box.height // 40) + 1)
        below, room = box.cut_bottom(lines * BODY.line_height, 1)
        canvas.paragraph(f"{words} · {seed}", below)
        return room
    line, room = box.cut_bottom(17, 2)
    short = look_of(type(card.sample.scenario.world)).short_standing
    if short and (not canvas.lost_width or canvas.fits(f"{words}  {seed}", line, STRONG)):
        line = line.cut_right(canvas.text(seed, line, BODY, muted, RIGHT).width, 6)[1]
    else:
        canvas.text(seed, line, BODY, muted)
        line, room = room.cut_bottom(15, 2)
    canvas.text_or_hint(words, line, STRONG)
    return room


def _draw_mean(canvas: Canvas, row: Box, sample: Sample, color: Color) -> None:
    world, muted = sample.scenario.world, canvas.theme.muted
    if not sample.runs:
        canvas.text("no seeds yet", row, BODY, muted)
        return
    row = row.cut_left(canvas.text(written(world, sample.mean), row, _FIGURE, color).width, 7)[1]
    most, seeds = look_of(type(world)).upper_bound(world), f"{len(sample.runs)} seeds"
    unit = f"of {compact(most)}" if most else unit_of(world)
    words = canvas.first_that_fits([f"{unit}, mean of {seeds}", f"mean of {seeds}", seeds], row)
    canvas.text_or_hint(words, row, BODY, muted)


def draw_task_and_verdict(
    canvas: Canvas, box: Box, task: str, verdict: str, buttons: Sequence[Button]
) -> Box:
    """Draw the task above and the verdict below, and return the room between them."""
    room = widgets.button_row(canvas, box.cut_top(24)[0], buttons, from_right=True).inset(4, 0)
    fuller = f"{task} Each dot is one seed's run."
    if canvas.usual().fits(fuller, room._replace(width=room.width + canvas.lost_width)):
        task = fuller
    if canvas.lost_width and not canvas.fits(task, room):
        room = room._replace(y=room.y - 5, height=2 * BODY.line_height)
        canvas.paragraph(task, room, BODY, canvas.theme.muted)
    else:
        canvas.text_or_hint(task, room, BODY, canvas.theme.muted)
    foot, box = box.cut_top(room.bottom - box.y, NARROW_GAP - 2)[1].cut_bottom(20, 3)
    used = canvas.text_or_hint(verdict, foot.inset(4, 0), STRONG).width
    canvas.guide = foot.cut_left(used + 4, 14 if used else 0)[1]
    return box


def draw_offers(canvas: Canvas, box: Box) -> None:
    theme = canvas.theme
    box = widgets.panel(canvas, box)
    cards = box.rows(len(_OFFERS), NARROW_GAP)
    for (name, about), card in zip(_OFFERS.items(), cards, strict=True):
        fill = theme.hover if canvas.hovering(card) else theme.raised
        if name == "dilemma":
            canvas.rect(card, mix(fill, theme.accent, 0.2), 8, theme.accent)
        else:
            canvas.rect(card, fill, 8, theme.line)
        title, words = Box.around(card.center, card.width - 28, min(card.height, 40)).rows(2)
        canvas.text(COMMANDS[name].label, title, TITLE)
        canvas.text_or_hint(about, words, BODY, theme.muted)
        canvas.regions.append(Region(card, command=name))
