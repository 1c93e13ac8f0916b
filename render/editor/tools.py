"""These are the editor's tools: a palette, a board to paint on, and buttons for the map's size."""

import math
from collections.abc import Callable
from functools import partial

from render.board.board import draw_map
from render.board.geometry import Geometry
from render.drawing import widgets
from render.drawing.box import Box, Point
from render.drawing.canvas import CENTER, Canvas, Region
from render.drawing.shapes import disc, outline, ring
from render.drawing.text import BODY, STRONG
from render.drawing.widgets import Button
from render.state.view import Camera
from render.worlds.look import Look
from sim.engine.layout import AGENT_LETTERS, MAX_AGENTS
from sim.scenarios.maps.draft import MapDraft
from sim.worlds.contract.maps import FLOOR, WALL, Map, Position
from sim.worlds.contract.population import marks_needed

_PAN = "pan"
_TOOL = 42  # the usual size of a tool's button
_TOOLS_IN_A_ROW = 8
_BELOW_THE_PALETTE = 270


class Painter:
    """A painter keeps the chosen tool, which is a map's character, and follows mouse strokes."""

    def __init__(self, look: Look) -> None:
        self._look, self._legend = look, look.world_class.legend
        single = (each for each in self._legend if len(each.characters) == 1)
        self._paints = {FLOOR: "Erase", WALL: "Wall"}
        self._paints |= {each.characters: each.name.capitalize() for each in single}
        self._tool = WALL
        self._camera = Camera()
        self._last_cell: Position | None = None
        self._carried = ""  # the start or goal that the stroke moves, if any
        self._grabbed: Point = 0, 0

    def draw_board(self, canvas: Canvas, box: Box, draft: MapDraft) -> None:
        geometry = Geometry(box, draft.map, self._camera, canvas.scale)
        key = draft.map, draft.population, geometry.whole
        draw = partial(self._draw_map, canvas, geometry, draft)
        canvas.layer("draft", key, geometry.window, draw)
        cell = canvas.pointer and geometry.cell_under(canvas.pointer)
        if cell and canvas.hovering(geometry.window):
            canvas.shape(outline, geometry.center(*cell), geometry.size, canvas.theme.text)
        drag = partial(self._drag, draft, geometry)
        canvas.regions.append(Region(geometry.window, drag=drag, wheel=geometry.zoom))

    def _draw_map(self, canvas: Canvas, geometry: Geometry, draft: MapDraft) -> None:
        """Draw the map, with a dot for each start that the seed adds, and a ring for its place."""
        draw_map(canvas, geometry, self._look)
        if not draft.population or draft.problems:
            return
        size, theme, everyone = max(geometry.size * 0.7, 4), canvas.theme, draft.with_everyone()
        with canvas.clipped(geometry.window):
            for marks in marks_needed(draft.world.code):
                style = (disc, theme.text) if marks == AGENT_LETTERS else (ring, theme.muted, 0.14)
                for cell in everyone.find_each(marks)[len(draft.map.find_each(marks)) :]:
                    canvas.shape(style[0], geometry.center(*cell), size, *style[1:])

    def _drag(self, draft: MapDraft, geometry: Geometry, point: Point, continuing: bool) -> None:
        if self._tool == _PAN:
            self._grabbed = self._grabbed if continuing else geometry.whole.fractions(point)
            geometry.pan(self._grabbed, point)
            return
        cell, last = geometry.cell_under(point), self._last_cell if continuing else None
        if cell and not (cell[0] < draft.map.height and cell[1] < draft.map.width):
            cell = None  # The map has shrunk since it was drawn.
        self._last_cell = cell
        under = draft.map.rows[cell[0]][cell[1]] if cell else FLOOR
        if not continuing:
            draft.paint([], FLOOR)  # This begins a stroke, even outside the map.
            self._carried = self._tool if self._tool in draft.unique else ""
            if under in draft.unique and self._tool != FLOOR:
                self._carried = under
        if cell and not self._carried:
            draft.paint(_between(last or cell, cell), self._tool, continuing=True)
        elif cell and under not in draft.unique:
            draft.paint([cell], self._carried, continuing=True)

    def draw_palette(self, canvas: Canvas, box: Box, draft: MapDraft) -> Box:
        """Draw the tools, smaller where a world has many, and return the room below them."""
        groups = self._tool_groups(draft)
        rows = sum(math.ceil(len(tools) / _TOOLS_IN_A_ROW) for tools in groups.values())
        side = max(min(_TOOL, (box.height - _BELOW_THE_PALETTE - 30 * len(groups)) / rows - 6), 14)
        across = int((box.width + 6) // (side + 6))
        for title, tools in groups.items():
            label, box = box.cut_top(20, 4)
            if title == "Paint":
                pan = [self._tool_button(_PAN, "Pan")]
                label = widgets.button_row(canvas, label.inset(0, -2), pan, from_right=True)
                name = self._paints.get(self._tool, "")
                canvas.text(name, label.cut_left(48)[1], BODY, canvas.theme.muted)
            canvas.text(title, label, STRONG)
            for first in range(0, len(tools), across):
                row, box = box.cut_top(side, 6)
                for tool in tools[first : first + across]:
                    slot, row = row.cut_left(side, 6)
                    widgets.button(canvas, slot, self._tool_button(tool, ""))
                    picture = Geometry(slot.inset(side / 8.4), Map((tool,)), Camera(), canvas.scale)
                    draw = partial(draw_map, canvas, picture, self._look)
                    canvas.layer(("tool", tool), None, picture.window, draw)
            box = box.cut_top(6)[1]
        return box

    def _tool_groups(self, draft: MapDraft) -> dict[str, str]:
        groups = {"Paint": "".join(self._paints), "Starts": AGENT_LETTERS[: draft.agent_count]}
        for thing in self._legend:
            if len(marks := thing.characters) > 1:
                placed = (count for count, mark in enumerate(marks, 1) if draft.map.find(mark))
                least = draft.agent_count if thing is draft.numbered else 0
                count = draft.agent_count if thing.owned else max([least, *placed]) + 1
                groups[thing.many.capitalize()] = marks[:count]
        return groups

    def _tool_button(self, tool: str, label: str) -> Button:
        choose, hint = partial(setattr, self, "_tool", tool), self._paints.get(tool, "")
        return Button(label, hint=hint, action=choose, active=tool == self._tool)


def draw_sizes(canvas: Canvas, box: Box, draft: MapDraft, type_agents: Callable[[], None]) -> Box:
    """Draw the buttons that add and remove rows, columns and agents. Return the room below."""
    height, width, agents = draft.map.height, draft.map.width, draft.population or draft.agent_count
    steppers: dict[str, tuple[int, Callable[[int], None]]] = {
        "Rows": (height, lambda by: draft.resize(height + by, width)),
        "Columns": (width, lambda by: draft.resize(height, width + by)),
        "Agents": (agents, lambda by: draft.set_agents(min(max(agents + by, 1), MAX_AGENTS))),
    }
    for title, (value, change) in steppers.items():
        row, box = box.cut_top(widgets.BUTTON_HEIGHT, 6)
        label, row = row.cut_left(120)
        canvas.text(title, label)
        far_less, less, figure, more, far_more = row.columns(5, 6)
        far = [("−8", -8), ("+8", 8)]
        if title == "Agents":
            far = [("÷2", -(value // 2)), ("×2", value)]
            hint = f"Type a population of up to {MAX_AGENTS}"
            widgets.button(canvas, figure, Button(str(value), hint=hint, action=type_agents))
        else:
            canvas.text(str(value), figure, STRONG, align=CENTER)
        slots = less, more, far_less, far_more
        for (words, amount), slot in zip([("−1", -1), ("+1", 1), *far], slots, strict=True):
            widgets.button(canvas, slot, Button(words, action=partial(change, amount)))
    return box


def _between(start: Position, end: Position) -> list[Position]:
    """Return the cells on a line. The mouse skips cells in a quick stroke, and these fill it."""
    count = max(math.ceil(2 * math.dist(start, end)), 1)
    down, across = end[0] - start[0], end[1] - start[1]
    return [
        (round(start[0] + down * part / count), round(start[1] + across * part / count))
        for part in range(count + 1)
    ]
