"""While the camera follows an agent, an inset on the board shows what that agent sees."""

from collections.abc import Callable
from functools import partial
from itertools import product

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


def _draw_view(canvas: Canvas, box: Box, simulation: Simulation, agent: int) -> None:
    """Draw the cells round an agent, turned as it faces. What lies off the map looks like wall."""
    theme, world, body = canvas.theme, simulation.world, simulation.agents[agent]
    look, radius = look_of(type(world)), simulation.learner(agent).code.view_radius
    size, (row, column) = box.width / (2 * radius + 1), grid.position(body.cell)
    taken, contents = set(simulation.agents["cell"].tolist()), world.contents
    for below, beside in product(range(-radius, radius + 1), repeat=2):
        center = box.center[0] + beside * size, box.center[1] + below * size
        down, across = below, beside
        for _ in range(body.heading if look.agents_turn else 0):
            down, across = across, -down
        cell = row + down, column + across
        inside = 0 <= cell[0] < world.row_count and 0 <= cell[1] < world.column_count
        code = int(contents[cell]) if inside else grid.WALL
        canvas.shape(shapes.tile, center, size, theme.floor)
        if code == grid.WALL:
            canvas.shape(shapes.wall, center, size, theme)
        elif found := look.things.get(code):
            look.sprite(theme, *found).draw(canvas, center, size)
            if found[0].owned and found[1] == agent:
                canvas.shape(shapes.ring, center, size, theme.mark, 0.12)
        # It sees neither another agent's strategy, nor which way that agent faces.
        if (below or beside) and inside and grid.cell_at(*cell) in taken:
            canvas.shape(shapes.disc, center, size * 0.7, theme.muted)
    look.draw_body(canvas, box.center, size, agent_colors(theme, simulation)[agent], 0)
