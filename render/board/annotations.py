"""What a question has found is drawn on the board: flows, lit cells, likely paths and labels."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from render.board.geometry import Geometry
from render.drawing import shapes, sprites, widgets
from render.drawing.box import Box, Point
from render.drawing.canvas import CENTER, Canvas
from render.drawing.text import BOLD, Style
from render.drawing.theme import Color, mix
from sim.engine.grid import EMPTY, WALL, position
from sim.engine.layout import NONE
from sim.inspection.questions.aliasing import Aliasing
from sim.inspection.questions.routes import AgentRoutes
from sim.inspection.questions.what_if import Flow
from sim.inspection.wording import figure
from sim.worlds.contract.building import AnyWorld
from sim.worlds.maps import Position

_MOST_FLOWS = 1200
_MOST_LIT = 2000
_MOST_OTHERS = 2  # whose routes are drawn faintly beside the inspected agent's
_RAREST = 0.015  # of the commonest move: rarer ones are left out
_LIKELY = 0.2
_LABEL = Style(12, BOLD)
_AROUND = (0, 1), (0, -1), (-1, 0), (1, 0), (-1, 1), (1, 1), (-1, -1), (1, -1)

_Outline = tuple[list[Point], Color]


class Annotations(NamedTuple):
    title: str = ""  # for the board
    key: str = ""
    routes: Sequence[AgentRoutes] = ()  # of every agent
    meetings: Aliasing | None = None
    moves: Sequence[Flow] = ()
    origin: Position | None = None  # where the agent stood as it chose
    marked: Position | None = None  # a place that it never entered

    def __eq__(self, other: object) -> bool:
        """Say whether both draw the same ground. Routes hold arrays, so go by identity."""
        return (
            isinstance(other, Annotations)
            and (self.routes is other.routes or not (self.routes or other.routes))
            and self.meetings is other.meetings
            and self.moves == other.moves
        )

    def __hash__(self) -> int:
        return id(self.meetings)

    def describe(self, cell: Position, agent: int) -> str:
        """Return what was found in a cell, for its hint."""
        if self.routes and agent < len(self.routes):
            own = self.routes[agent]
            if cell[0] < own.entries.shape[0] and cell[1] < own.entries.shape[1]:
                return f"{own.agent} entered it {own.entries[cell]:,} times"
        for place in self.meetings.places if self.meetings else ():
            if place.cell == cell:
                words = f"It met this state here {place.met:,} times"
                if place.target is None:
                    return words
                return (
                    f"{words}. The mean target of its {place.updates:,} updates was "
                    f"{figure(place.target)}, and they make up {place.share:.0%} of the value"
                )
        return ""


def draw_ground(canvas: Canvas, geometry: Geometry, found: Annotations, agent: int) -> None:
    """Draw what lies under the things and the agents."""
    theme, color = canvas.theme, canvas.theme.agents[agent]
    if found.meetings and found.meetings.places:
        most = found.meetings.places[0].met
        for place in found.meetings.places[:_MOST_LIT]:
            if geometry.shows(*place.cell):
                glow = mix(theme.floor, color, round(0.14 + 0.6 * math.sqrt(place.met / most), 2))
                canvas.shape(sprites.tile, geometry.center(*place.cell), geometry.size, glow)
    outlines: list[_Outline] = []
    for each, routes in _on_show(found, agent).items():
        outlines += _flows(canvas, geometry, routes, each, faint=each != agent)
    for start, end, chance in reversed(found.moves):
        if chance >= _RAREST:
            outlines.append(_flow(canvas, geometry, (start, end), chance, agent, faint=False))
    if outlines:
        canvas.polygons(geometry.window, outlines)


def _on_show(found: Annotations, agent: int) -> dict[int, AgentRoutes]:
    """Return the routes to draw by their agents, with the inspected one's last."""
    others = [each for each in range(len(found.routes)) if each != agent]
    shown = *(others if len(others) <= _MOST_OTHERS else ()), agent
    return {each: found.routes[each] for each in shown if each < len(found.routes)}


def _flows(
    canvas: Canvas, geometry: Geometry, routes: AgentRoutes, agent: int, *, faint: bool
) -> list[_Outline]:
    if not len(routes.counts):
        return []
    weights = routes.counts / routes.counts[0]
    rows, columns = routes.origins.T
    shown = (weights >= _RAREST) & (rows >= geometry.rows.start) & (rows < geometry.rows.stop)
    shown &= (columns >= geometry.columns.start) & (columns < geometry.columns.stop)
    flows = (
        each[shown][:_MOST_FLOWS].tolist()
        for each in (routes.origins, routes.destinations, weights)
    )
    return [
        _flow(canvas, geometry, (start, end), weight, agent, faint=faint)
        for start, end, weight in zip(*flows, strict=True)
    ][::-1]


def _flow(
    canvas: Canvas,
    geometry: Geometry,
    move: tuple[Position, Position],
    weight: float,
    agent: int,
    *,
    faint: bool,
) -> _Outline:
    theme, boldness = canvas.theme, math.sqrt(weight)
    ink = mix(theme.floor, theme.agents[agent], (0.22 + 0.78 * boldness) * (0.7 if faint else 1))
    start, end = (geometry.center(*each) for each in move)
    return _arrow(start, end, geometry.size * (0.1 if faint else 0.17) * boldness), ink


def _arrow(start: Point, end: Point, width: float) -> list[Point]:
    """Return a band with a head halfway. It keeps to the right, beside the way back."""
    length, half = math.dist(start, end) or 1, max(min(width, 14), 1.2) / 2
    across, down = (end[0] - start[0]) / length, (end[1] - start[1]) / length
    head, side = half + min(length * 0.06, half + 1.5), min(length * 0.1, 8)
    neck = length / 2 - head * 0.7
    edge = (0, half), (neck, half), (neck, head), (neck + 1.5 * (head - half), half), (length, half)
    corners = (-half, 0), *edge, (length + half, 0), *((a, -b) for a, b in reversed(edge))
    return [
        (start[0] + a * across - (b + side) * down, start[1] + a * down + (b + side) * across)
        for a, b in corners
    ]


def draw_labels(
    canvas: Canvas, geometry: Geometry, world: AnyWorld, found: Annotations, agent: int
) -> None:
    """Ring the cells that the page speaks of, and name them on the barest floor nearby."""
    theme, color, meetings = canvas.theme, canvas.theme.agents[agent], found.meetings
    labels = {
        each.cell: f"teaches {figure(each.target or 0.0)}"
        for each in (meetings.contrast if meetings else ())
    }
    if found.origin:
        labels[found.origin] = "; ".join(filter(None, ["chose here", labels.get(found.origin)]))
    if found.marked:
        labels[found.marked] = "never entered"
    ringed = set(labels)
    if found.routes and len(found.routes) <= 1 + _MOST_OTHERS:
        # The page names goals, whose numbers those who stand on them would hide.
        settled = (each for each in world.agents if each.goal != NONE)
        labels = {position(each.cell): world.goal_name(each.goal) for each in settled} | labels
    centers = {cell: geometry.center(*cell) for cell in labels if geometry.shows(*cell)}
    bodies = [geometry.center_of(each.cell) for each in world.agents]
    lit = {each.cell for each in meetings.places[:_MOST_LIT]} if meetings else set()
    lit |= {end for _, end, chance in found.moves if chance > _LIKELY}
    taken = [Box.around(each, *[geometry.figure - 2] * 2) for each in (*bodies, *centers.values())]

    for routes in _on_show(found, agent).values():
        busy = routes.destinations[routes.counts > routes.counts.max(initial=0) * _LIKELY / 2]
        lit |= {(row, column) for row, column in busy[:_MOST_LIT].tolist()} if centers else set()

    def clutter(box: Box) -> int:
        points = (box.inset(2).at(across / 4, down) for across in range(5) for down in (0, 1))
        cells = {cell for point in points if (cell := geometry.cell_under(point))}
        return sum(
            (world.contents[cell] not in (EMPTY, WALL)) * 2 + (cell in lit) for cell in cells
        )

    for cell, (x, y) in centers.items():
        ink = theme.mark if cell == found.marked or (meetings and meetings.contrast) else color
        if cell in ringed:
            canvas.shape(shapes.ring, (x, y), geometry.figure * 1.12, ink, 0.07)
        else:
            ink = theme.muted
        pill = widgets.pill_box(canvas, labels[cell], (x, y), _LABEL)
        across, down = (
            (geometry.figure + pill.width) / 2 + 4,
            (geometry.figure + pill.height) / 2 + 4,
        )
        slots = (
            Box.around((x + a * across, y + b * down), pill.width, pill.height).kept_in(
                geometry.window
            )
            for a, b in _AROUND
        )
        if free := [each for each in slots if not any(map(each.overlaps, taken))]:
            taken.append(slot := min(free, key=clutter))
            canvas.rect(slot, theme.background, slot.height / 2, ink)
            canvas.text(labels[cell], slot, _LABEL, align=CENTER)
