"""While the camera follows an agent, an inset on the board shows what that agent sees."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from typing import NamedTuple

from render.drawing import shapes, widgets
from render.drawing.box import Box
from render.drawing.canvas import Canvas, Region
from render.drawing.text import SMALL, STRONG
from render.drawing.widgets import Button
from render.worlds.built_in import look_of
from render.worlds.colors import agent_colors
from sim.engine import grid
from sim.engine.layout import agent_label
from sim.inspection.present.explanation import explain
from sim.inspection.questions.sways import has_inputs
from sim.plugins.failures import result_or_error
from sim.running.simulation import Simulation

_SIDE, _LEAST_BOARD = 130, 260


class SeenCell(NamedTuple):
    below: int  # from the middle of the view
    beside: int
    code: int
    has_other: bool


def draw_inset(
    canvas: Canvas, board: Box, simulation: Simulation, agent: int, inspect: Callable[[], None]
) -> None:
    if min(board.width, board.height) < _LEAST_BOARD:
        return
    theme, who = canvas.theme, agent_label(agent)
    box = board.inset(6).cut_right(_SIDE + 16)[0].cut_bottom(_SIDE + 44)[0]
    canvas.rect(box, theme.panel, 10, theme.mark)
    canvas.regions.append(Region(box))
    row, body = box.inset(8).cut_top(24, 4)
    why = Button("Why?", hint=f"Pause, and see why {who} acts", action=inspect)
    canvas.text(f"{who} sees", widgets.button_row(canvas, row, [why], from_right=True), STRONG)
    if has_inputs(simulation, agent):
        _draw_view(canvas, body, simulation, agent)
        words = f"The cells round {who}. It is also told the way to the nearest of each thing."
    else:
        why_it_acted = result_or_error(simulation.world.name, partial(explain, simulation, agent))
        saw = [why_it_acted] if isinstance(why_it_acted, str) else why_it_acted and why_it_acted.saw
        words = " · ".join(saw or ["nothing yet"])
        canvas.paragraph(words, body, SMALL, theme.muted)
    canvas.regions.append(Region(body, words))


def cells_in_view(simulation: Simulation, agent: int, radius: int) -> Iterator[SeenCell]:
    """Yield the cells round an agent as it faces, in reading order. Off the map is wall."""
    world, body = simulation.world, simulation.agents[agent]
    taken, contents = set(simulation.agents["cell"].tolist()), world.contents
    for below, beside in product(range(-radius, radius + 1), repeat=2):
        down, across = below, beside
        for _ in range(body.heading if look_of(type(world)).agents_turn else 0):
            down, across = across, -down
        row, column = grid.row_of(body.cell) + down, grid.column_of(body.cell) + across
        if 0 <= row < world.row_count and 0 <= column < world.column_count:
            has_other = bool(below or beside) and grid.cell_at(row, column) in taken
            yield SeenCell(below, beside, int(contents[row, column]), has_other)
        else:
            yield SeenCell(below, beside, grid.WALL, False)


def _draw_view(canvas: Canvas, box: Box, simulation: Simulation, agent: int) -> None:
    theme, look = canvas.theme, look_of(type(simulation.world))
    radius = simulation.learner(agent).code.view_radius
    size = box.width / (2 * radius + 1)
    for below, beside, code, has_other in cells_in_view(simulation, agent, radius):
        center = box.center[0] + beside * size, box.center[1] + below * size
        canvas.shape(shapes.tile, center, size, theme.floor)
        if code == grid.WALL:
            canvas.shape(shapes.wall, center, size, theme)
        elif found := look.things.get(code):
            look.sprite(theme, *found).draw(canvas, center, size)
            if found[0].owned and found[1] == agent:
                canvas.shape(shapes.ring, center, size, theme.mark, 0.12)
        if has_other:  # It sees neither that agent's strategy, nor which way it faces.
            canvas.shape(shapes.disc, center, size * 0.7, theme.muted)
    look.draw_body(canvas, box.center, size, agent_colors(theme, simulation)[agent], 0)
