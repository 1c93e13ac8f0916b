"""This module draws a payoff matrix or a Schelling diagram with pygame."""

import math
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import NamedTuple

from render.charts.drawer import BAND_OPACITY, LABEL, Plot
from render.drawing import shapes, widgets
from render.drawing.box import Box, Point
from render.drawing.canvas import CENTER, RIGHT, Canvas, Region
from render.drawing.text import BODY, BOLD, STRONG, TITLE, Style
from render.drawing.theme import Color, mix
from sim.charts.axis import compact
from sim.charts.games import GameChart, Payoff, PayoffMatrix, SchellingDiagram, SwitchArrow

_PAYOFF = Style(24, BOLD)
_CELL = 210, 96  # the largest size
_ARROW_ROOM = 34  # between two cells
_POINT, _RING, _HALO = 11, 20, 30
_SPOT = 26, 22  # round a point
_CLICK = "Click to watch its median run."


class Spot(NamedTuple):
    """A spot is a place in a chart that answers the mouse."""

    box: Box
    hint: str
    set_up: Hashable = None  # what a click plays, if anything


def draw_game_chart(
    canvas: Canvas, box: Box, chart: GameChart, playing: Hashable, play: Callable[..., object]
) -> None:
    """Draw the chart, and mark the set-up that is `playing`. A click calls `play` with another."""
    parts = _Matrix(box, chart) if isinstance(chart, PayoffMatrix) else _Diagram(box, chart)
    spots = parts.spots()
    pointed = next((each.set_up for each in reversed(spots) if canvas.hovering(each.box)), None)

    def draw() -> None:
        canvas.rect(box, canvas.theme.panel)
        parts.draw(canvas, playing, pointed)

    canvas.layer("game", (chart, playing, pointed), box, draw)
    for place, hint, set_up in spots:
        if set_up is None:
            canvas.regions.append(Region(place, hint))
        else:
            widgets.hotspot(canvas, place, f"{hint} {_CLICK}", partial(play, set_up))


def playing_color(canvas: Canvas) -> Color:
    """Return the colour that lies behind whatever is playing on the board."""
    return mix(canvas.theme.panel, canvas.theme.accent, 0.3)


class _Matrix:
    def __init__(self, box: Box, chart: PayoffMatrix) -> None:
        self._chart = chart
        room = box.cut_left(92, 8)[1].cut_top(20, 2)[1].inset(2)
        width = min(room.width, 2 * _CELL[0] + _ARROW_ROOM)
        gap = min(_ARROW_ROOM, room.height / 6)
        grid = Box.around(room.center, width, min(room.height, 2 * _CELL[1] + gap))
        self._cells = [row.columns(2, _ARROW_ROOM) for row in grid.rows(2, gap)]

    def _arrows(self) -> list[tuple[int, SwitchArrow, Point, Point]]:
        """Return each arrow with its player, and with its ends at the two strategies."""
        cells, found = self._cells, []
        for other, (down, across) in enumerate(zip(*self._chart.arrows, strict=True)):
            found.append((0, down, cells[0][other].at(0.27, 1), cells[1][other].at(0.27, 0)))
            found.append((1, across, cells[other][0].at(1, 0.5), cells[other][1].at(0, 0.5)))
        return found

    def spots(self) -> list[Spot]:
        spots = [_arrow_spot(*each[1:]) for each in self._arrows()]
        for boxes, cells in zip(self._cells, self._chart.cells, strict=True):
            for box, (payoffs, _) in zip(boxes, cells, strict=True):
                if payoffs[0].value is not None:
                    named = zip(self._chart.players, payoffs, strict=True)
                    hint = " and ".join(
                        f"{who.name} earns {_with_interval(each)}" for who, each in named
                    )
                    spots.append(Spot(box, f"{hint}.", payoffs[0].set_up))
        return spots

    def draw(self, canvas: Canvas, playing: Hashable, pointed: Hashable) -> None:
        theme, chart, (first, second) = canvas.theme, self._chart, self._chart.players
        for place, (name, color) in enumerate(chart.strategies):
            left, top = self._cells[place][0], self._cells[0][place]
            beside = left._replace(x=left.x - 112, width=100)
            canvas.text(f"{first.name} {name}", beside, STRONG, color, RIGHT)
            canvas.label(f"{second.name} {name}", (top.center[0], top.y - 12), STRONG, color)
        for boxes, cells in zip(self._cells, chart.cells, strict=True):
            for box, (payoffs, framed) in zip(boxes, cells, strict=True):
                set_up = payoffs[0].set_up
                fill = theme.hover if set_up == pointed else theme.raised
                fill = mix(theme.panel, theme.accent, 0.2) if set_up == playing else fill
                canvas.rect(box, fill, 10, theme.mark if framed else None)
                if set_up == playing:
                    draw_playing_mark(canvas, (box.right - 11, box.y + 11))
                self._draw_payoffs(canvas, box, payoffs)
        for number, arrow, start, end in self._arrows():
            _draw_arrow(canvas, arrow, start, end, chart.players[number].color, 3, 2.6)

    def _draw_payoffs(self, canvas: Canvas, cell: Box, payoffs: Sequence[Payoff]) -> None:
        """Write a cell's two means, over their intervals if those fit. Its hint has them too."""
        texts = [each.interval_text for row in self._chart.cells for one in row for each in one[0]]
        widest = max(canvas.width_of(each, LABEL) for each in texts)
        has_room = cell.height >= 50 and 0 < widest <= cell.width * 0.46 - 4
        for payoff, player, across in zip(payoffs, self._chart.players, (0.27, 0.73), strict=True):
            place = Box.around(cell.at(across, 0.5), cell.width * 0.46, 46)
            if has_room:
                place, lower = place.cut_top(29)
                canvas.text(payoff.interval_text, lower, LABEL, canvas.theme.muted, CENTER)
            canvas.text(payoff.text, place, _PAYOFF, player.color, CENTER)


def draw_playing_mark(canvas: Canvas, center: Point, color: Color | None = None) -> None:
    """Draw the mark that ties a part of the chart to the board."""
    canvas.shape(shapes.transport, center, 10, color or canvas.theme.text, "play")


class _Diagram:
    def __init__(self, box: Box, chart: SchellingDiagram) -> None:
        self._chart, self._box = chart, box
        # The margins leave room for the numbers above and below the points, and names at the right.
        self._grid = Box(box.x + 36, box.y + 30, box.width - 36 - 104, box.height - 30 - 59)
        self._ticks = chart.y_axis.ticks(5)
        area = self._grid.cut_left(52)[1].cut_right(6)[1]
        self._plot = Plot(area, chart.x_axis, chart.y_axis.between(self._ticks))
        self._is_measured = chart.lines[0].payoffs[0].value is not None

    def _places(self, line: int) -> list[Point]:
        payoffs = zip(self._chart.x, self._chart.lines[line].payoffs, strict=True)
        return [(self._plot.x(x), self._plot.y(each.value or 0)) for x, each in payoffs]

    def spots(self) -> list[Spot]:
        if not self._is_measured:
            return []
        chart = self._chart
        spots = list(map(_arrow_spot, chart.arrows, self._places(0), self._places(1)))
        for number, line in enumerate(chart.lines):
            points = zip(line.payoffs, self._places(number), self._places(1 - number), strict=True)
            for payoff, (x, y), (_, other_y) in points:
                # If the two points nearly meet, each is clicked on its own side.
                side = math.copysign(1, y - other_y or 0.5 - number)
                y += side * max(_SPOT[1] - abs(y - other_y), 0) / 2
                hint = f"It earns {_with_interval(payoff)} {line.name}."
                spots.append(Spot(Box.around((x, y), *_SPOT), hint, payoff.set_up))
        return spots

    def draw(self, canvas: Canvas, playing: Hashable, pointed: Hashable) -> None:
        self._draw_axes(canvas)
        if not self._is_measured:
            return
        theme, chart, plot = canvas.theme, self._chart, self._plot
        places = [self._places(0), self._places(1)]
        for line, own in zip(chart.lines, places, strict=True):
            for payoff, place in zip(line.payoffs, own, strict=True):
                if payoff.set_up in (playing, pointed):
                    halo = playing_color(canvas) if payoff.set_up == playing else theme.hover
                    canvas.shape(shapes.disc, place, _HALO, halo)
        for line, own in zip(chart.lines, places, strict=True):
            if all(each.interval for each in line.payoffs):
                ends = list(zip(own, line.payoffs, strict=True))
                low, high = ([(x, plot.y(p.interval[end])) for (x, _), p in ends] for end in (0, 1))
                canvas.wash(self._box, low + high[::-1], line.color, BAND_OPACITY)
            canvas.curves(plot.box.inset(-3), [(own, line.color)], 2.6)
        for arrow, first, second in zip(chart.arrows, *places, strict=True):
            _draw_arrow(canvas, arrow, first, second, theme.muted, 11, 1.6)
        for number, line in enumerate(chart.lines):
            canvas.shape(shapes.ring, places[number][line.uniform], _RING + 3, theme.mark, 0.13)
            for payoff, place in zip(line.payoffs, places[number], strict=True):
                if payoff.set_up == playing:
                    canvas.shape(shapes.disc, place, _POINT + 5, line.color)
                    canvas.shape(shapes.transport, place, 8, theme.on_color, "play")
                else:
                    canvas.shape(shapes.disc, place, _POINT, line.color)
        taken: list[Box] = []
        for number in 1, 0:  # The second line's first point has the most important number.
            self._draw_numbers(canvas, number, places[number], places[1 - number], taken)

    def _draw_axes(self, canvas: Canvas) -> None:
        theme, grid, plot = canvas.theme, self._grid, self._plot
        for tick in self._ticks if self._is_measured else [self._ticks[0]]:
            y = plot.y(tick)
            canvas.line([(grid.x, y), (grid.right, y)], theme.line)
            canvas.text(compact(tick), Box(grid.x - 40, y, 34, 0), LABEL, theme.muted, RIGHT)
        for x in self._chart.x:
            canvas.label(str(x), (plot.x(x), grid.bottom + 35), LABEL, theme.muted)
        canvas.label(plot.x_axis.label, (plot.box.center[0], grid.bottom + 51), BODY, theme.muted)

    def _draw_numbers(
        self, canvas: Canvas, line: int, own: list[Point], other: list[Point], taken: list[Box]
    ) -> None:
        """Write a line's numbers on the side away from the other line, and its name at its end."""
        name, color, payoffs, uniform, uniform_name = self._chart.lines[line]
        gaps = [y - other_y for (_, y), (_, other_y) in zip(own, other, strict=True)]
        sides = [math.copysign(1, gap or 0.5 - line) for gap in gaps]  # 1 is below
        for payoff, (x, y), side in zip(payoffs[:-1], own, sides, strict=False):
            words, ink = payoff.text, color
            if payoff is payoffs[uniform]:
                words, ink = f"{uniform_name}: {words}", canvas.theme.mark
            place = Box.around((x, y + 20 * side), canvas.width_of(words), BODY.size)
            place = place.kept_in(self._box._replace(x=self._grid.x, width=self._grid.width))
            if not any(map(place.inset(-3, 0).overlaps, taken)):  # A point's hint has its number.
                taken.append(canvas.text(words, place, BODY, ink))
        (x, y), side, words = own[-1], sides[-1], payoffs[-1].text
        y += side * max(9 - abs(gaps[-1]) / 2, 0)
        row = Box(x + 17, y, self._box.right - x - 17, 0)
        canvas.text(name, row, STRONG, color)
        if payoffs[-1] is payoffs[uniform]:
            words, color = f"all: {words}", canvas.theme.mark
        canvas.text(words, row._replace(y=y + 16 * side), BODY, color)


def _with_interval(payoff: Payoff) -> str:
    return f"{payoff.text} ({payoff.interval_text})" if payoff.interval_text else payoff.text


def _arrow_spot(arrow: SwitchArrow, start: Point, end: Point) -> Spot:
    (x, y), (to_x, to_y) = start, end
    middle = (x + to_x) / 2, (y + to_y) / 2
    return Spot(Box.around(middle, max(abs(to_x - x), 22), max(abs(to_y - y), 22)), arrow.hint)


def _draw_arrow(
    canvas: Canvas,
    arrow: SwitchArrow,
    first: Point,
    second: Point,
    color: Color,
    gap: float,
    width: float,
) -> None:
    """Draw an arrow or its sign between the places of two strategies, `gap` away from each."""
    (x, y), (to_x, to_y) = (second, first) if arrow.direction < 0 else (first, second)
    length = math.dist(first, second)
    if length < 2 * gap + 12 and x == to_x and gap > _POINT / 2:
        # There is no room between the points, so the mark stands beside them.
        x = to_x = x - 19
        middle, reach = (y + to_y) / 2, math.copysign(gap + 8, to_y - y)
        y, to_y, length = middle - reach, middle + reach, 2 * abs(reach)
    if not arrow.direction:
        canvas.label(arrow.sign, ((x + to_x) / 2, (y + to_y) / 2), TITLE, color)
        return
    across, down = (to_x - x) / length, (to_y - y) / length

    def at(back: float, aside: float) -> Point:
        return to_x - across * back - down * aside, to_y - down * back + across * aside

    head, half = gap + 6 + width, 3.4 + width
    outline = [at(length - gap, width / 2), at(head, width / 2), at(head, half), at(gap, 0)]
    outline += [at(head, -half), at(head, -width / 2), at(length - gap, -width / 2)]
    canvas.polygons(_arrow_spot(arrow, (x, y), (to_x, to_y)).box, [(outline, color)])
