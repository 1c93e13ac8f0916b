"""Annotations show a question's answer on the board, as arrows, lit cells and labels."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from render.board.geometry import Geometry
from render.drawing import shapes, widgets
from render.drawing.box import Box, Point
from render.drawing.canvas import CENTER, Canvas
from render.drawing.text import BOLD, Style
from render.drawing.theme import Color, Theme, mix
from sim.engine.grid import EMPTY, WALL, position
from sim.engine.layout import NONE, agent_label, is_crowd
from sim.inspection.questions.aliasing import Aliasing
from sim.inspection.questions.habits import AgentRoutes
from sim.inspection.questions.sways import Sways
from sim.inspection.questions.trade_offs import about
from sim.inspection.questions.what_if import Flow
from sim.inspection.wording import figure
from sim.worlds.contract.building import AnyWorld
from sim.worlds.contract.maps import Position

_MOST_ARROWS = 1200
_MOST_LIT = 2000
_MOST_OTHERS = 2  # agents whose routes are drawn faintly beside those of the inspected agent
_RAREST = 0.015  # Moves that are rarer than this share of the commonest move are left out.
_LIKELY = 0.2
_MOST_SWAYS = 3  # that get a label
_SMALLEST_LABELLED = 16  # Among smaller cells, such labels would hide the agent's whole view.
_LABEL = Style(12, BOLD)
_SIDES = (0, 1), (0, -1), (-1, 0), (1, 0), (-1, 1), (1, 1), (-1, -1), (1, -1)  # best first


class Annotations(NamedTuple):
    title: str = ""  # for the board's heading
    key: str = ""  # explains what is drawn
    routes: Sequence[AgentRoutes] = ()  # one for each agent, or of a crowd only the inspected one's
    meetings: Aliasing | None = None  # the cells in which the agent met one state
    moves: Sequence[Flow] = ()  # the moves that would probably follow a choice
    origin: Position | None = None  # where the agent stood when it chose
    marked: Position | None = None  # a cell that it never entered
    sways: Sways | None = None  # what a network saw

    def __eq__(self, other: object) -> bool:
        """Say whether `draw_ground` draws both alike. Arrays are compared by identity."""
        return (
            isinstance(other, Annotations)
            and (self.routes is other.routes or not (self.routes or other.routes))
            and self.meetings is other.meetings
            and self.sways is other.sways
            and self.moves == other.moves
        )

    def __hash__(self) -> int:
        return id(self.meetings)

    def describe(self, cell: Position, agent: int) -> str:
        """Return the hint for a cell."""
        for own in (each for each in self.routes if each.agent == agent_label(agent)):
            if cell[0] < own.entries.shape[0] and cell[1] < own.entries.shape[1]:
                return f"{own.agent} entered it {own.entries[cell]:,} times"
        if self.sways:
            here = (each for each in self.sways.influences if each.cell == cell)
            return "; ".join(f"{each.words} ({signed(each.lead)})" for each in here)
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


def signed(number: float) -> str:
    return f"{'+' if number > 0 else ''}{about(number)}"


def sway_color(theme: Theme, share: float) -> Color:
    """Return green for a share of the strongest sway up to 1, and red for one down to −1."""
    return mix(theme.floor, theme.good if share > 0 else theme.bad, round(abs(share) ** 0.5, 1))


def agent_ink(theme: Theme, geometry: Geometry, agent: int) -> Color:
    """Return the colour for marks about one agent. In a crowd, its own colour is that of many."""
    return theme.mark if is_crowd(len(geometry.layout.starts)) else theme.agents[agent]


def _sways_by_cell(sways: Sways | None) -> dict[Position, float]:
    """Return the strongest sway in each cell that has one, with the strongest of all last."""
    weakest_first = sorted(sways.influences if sways else (), key=lambda each: abs(each.lead))
    found = {each.cell: each.lead for each in weakest_first if each.cell and each.lead}
    return dict(sorted(found.items(), key=lambda each: abs(each[1])))


def draw_ground(canvas: Canvas, geometry: Geometry, notes: Annotations, agent: int) -> None:
    """Draw the lit cells and the arrows, which lie under the things and the agents."""
    theme, color = canvas.theme, agent_ink(canvas.theme, geometry, agent)
    places = notes.meetings.places[:_MOST_LIT] if notes.meetings else []
    for place in places:
        if geometry.shows(*place.cell):
            strength = round(0.14 + 0.6 * math.sqrt(place.met / places[0].met), 2)
            glow = mix(theme.floor, color, strength)
            canvas.shape(shapes.tile, geometry.center(*place.cell), geometry.size, glow)
    for seen in (each for row in notes.sways.view for each in row) if notes.sways else ():
        if seen.cell and seen.code != WALL and geometry.shows(*seen.cell):
            glow = mix(theme.floor, color, 0.2)
            canvas.shape(shapes.tile, geometry.center(*seen.cell), geometry.size, glow)

    moves = {each: _common_moves(geometry, routes) for each, routes in _on_show(notes, agent)}
    moves.setdefault(agent, []).extend(each for each in notes.moves[::-1] if each.share >= _RAREST)
    arrows = []
    for mover, own_moves in moves.items():
        strength, width = (1, 0.17) if mover == agent else (0.7, 0.1)
        color = agent_ink(theme, geometry, mover)
        for start, end, weight in own_moves:
            boldness, ends = math.sqrt(weight), (geometry.center(*start), geometry.center(*end))
            ink = mix(theme.floor, color, (0.22 + 0.78 * boldness) * strength)
            arrows.append((_arrow(*ends, geometry.size * width * boldness), ink))
    if arrows:
        canvas.polygons(geometry.window, arrows)


def _on_show(notes: Annotations, agent: int) -> list[tuple[int, AgentRoutes]]:
    """Return the agents whose routes are drawn, with those routes. The inspected agent is last."""
    own = [(agent, each) for each in notes.routes if each.agent == agent_label(agent)]
    others = [(at, each) for at, each in enumerate(notes.routes) if own and each is not own[0][1]]
    return [*(others if len(others) <= _MOST_OTHERS else ()), *own]


def _common_moves(geometry: Geometry, routes: AgentRoutes) -> list[Flow]:
    """Return the visible moves, each with its share of the commonest, which comes last."""
    if not len(routes.counts):
        return []
    weights = routes.counts / routes.counts[0]
    rows, columns = routes.origins.T
    shown = (weights >= _RAREST) & (rows >= geometry.rows.start) & (rows < geometry.rows.stop)
    shown &= (columns >= geometry.columns.start) & (columns < geometry.columns.stop)
    parts = routes.origins, routes.destinations, weights
    return list(map(Flow, *(each[shown][:_MOST_ARROWS].tolist() for each in parts)))[::-1]


def _arrow(start: Point, end: Point, width: float) -> list[Point]:
    """Return an arrow with its head halfway. It keeps right, to leave room for the way back."""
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
    canvas: Canvas, geometry: Geometry, world: AnyWorld, notes: Annotations, agent: int
) -> None:
    """Ring the cells that the page mentions, and label each on the emptiest floor beside it."""
    theme, meetings = canvas.theme, notes.meetings
    contrast = meetings.contrast if meetings else ()
    labels = {each.cell: f"teaches {figure(each.target or 0.0)}" for each in contrast}
    if notes.origin:
        labels[notes.origin] = "; ".join(filter(None, ["chose here", labels.get(notes.origin)]))
    if notes.marked:
        labels[notes.marked] = "never entered"
    ringed, swaying = set(labels), _sways_by_cell(notes.sways)
    for cell, lead in swaying.items():
        if notes.sways and geometry.shows(*cell):
            share = lead / notes.sways.strongest
            canvas.shape(
                shapes.outline, geometry.center(*cell), geometry.size, sway_color(theme, share)
            )
    if geometry.size >= _SMALLEST_LABELLED or not world.is_crowd:
        labels = {cell: signed(swaying[cell]) for cell in list(swaying)[-_MOST_SWAYS:]} | labels
    if notes.routes and world.agent_count <= 1 + _MOST_OTHERS:
        # The page mentions goals by number, and an agent that stands on a goal hides its number.
        settled = (each for each in world.agents if each.goal != NONE)
        labels = {position(each.cell): world.goal_name(each.goal) for each in settled} | labels
    centers = {cell: geometry.center(*cell) for cell in labels if geometry.shows(*cell)}
    if not centers:
        return
    # A crowd leaves no room that is free of agents, so a label avoids only the inspected one.
    cells = [world.agents[agent].cell] if world.is_crowd else world.agents["cell"].tolist()
    bodies = [geometry.center_of(cell) for cell in cells]
    taken = [Box.around(each, *[geometry.figure - 2] * 2) for each in (*bodies, *centers.values())]
    lit = {each.cell for each in meetings.places[:_MOST_LIT]} if meetings else set()
    lit |= {end for _, end, chance in notes.moves if chance > _LIKELY}
    for _, routes in _on_show(notes, agent):
        busy = routes.destinations[routes.counts > routes.counts.max(initial=0) * _LIKELY / 2]
        lit |= {(row, column) for row, column in busy[:_MOST_LIT].tolist()}

    def clutter(box: Box) -> int:
        under = {cell for cell in geometry.cells_under(box) if cell}
        things = [cell for cell in under if world.contents[cell] not in (EMPTY, WALL)]
        return 2 * len(things) + len(under & lit)

    for cell, center in centers.items():
        ink = sway_color(theme, math.copysign(1, swaying[cell])) if cell in swaying else theme.muted
        if cell in ringed:
            ink = (
                theme.mark
                if cell == notes.marked or contrast
                else agent_ink(theme, geometry, agent)
            )
            canvas.shape(shapes.ring, center, geometry.figure * 1.12, ink, 0.07)
        pill = widgets.pill_box(canvas, labels[cell], center, _LABEL)
        if free := list(geometry.places_beside(center, pill, 4, _SIDES, taken)):
            place = min(free, key=clutter)
            taken.append(place)
            canvas.rect(place, theme.background, place.height / 2, ink)
            canvas.text(labels[cell], place, _LABEL, align=CENTER)
