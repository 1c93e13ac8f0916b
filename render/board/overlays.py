"""What an agent values, where it has been, and what it senses, drawn over the floor."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sim.inspection.views import SIDES, table_name

from render.board import sprites
from render.board.geometry import Geometry
from render.board.terrain import stamp
from render.drawing import shapes, widgets
from render.drawing.canvas import Canvas
from render.drawing.text import BOLD, SMALL, Style
from render.drawing.theme import Color, Theme, mix
from render.session.view import VALUES, View
from sim.engine import grid
from sim.engine.layout import FULL_VIEW, agent_label
from sim.engine.tables import view_of
from sim.inspection.survey import survey
from sim.learners import TEAM, takes_aim
from sim.running.simulation import Simulation
from sim.worlds import garbage_senses
from sim.worlds.goals import HEADINGS

SHADES = 16
_SMALLEST_WITH_ARROWS = 9
_SMALLEST_WITH_COUNTS = 34


class HeatMap(NamedTuple):
    heat: NDArray[np.float64]  # (rows, columns); −∞ in walls
    best: NDArray[np.bool_]  # (rows, columns, actions): every action that ties for best
    low: float
    high: float
    meaning: str


def shade(theme: Theme, level: int) -> Color:
    return mix(theme.floor, theme.heat, level / (SHADES - 1))


def heat_map(simulation: Simulation, view: View) -> HeatMap:
    agent, mind = simulation.agents[view.agent], simulation.mind(view.agent)
    table = view.table if view.table is not None and view.table < mind.table_count else None
    if table is None and takes_aim(agent.learner, mind):
        table = int(mind.aim)
    chosen = slice(None) if table is None else slice(table, table + 1)
    found = survey(simulation, view.agent)
    tables = found.values[:, :, chosen]
    values = tables.mean(axis=2) if agent.learner == TEAM else tables.max(axis=2)
    heat = values.max(axis=2)
    is_open = np.isfinite(heat)
    visits = found.visits[:, :, chosen].max(axis=2)
    best = (values == heat[:, :, None]) & (is_open & (visits > 0))[:, :, None]

    who, name = agent_label(view.agent), ""
    if table is not None:
        name = f"“{table_name(simulation.scenario, view_of(mind.first_view, table))}”: "
    if view.overlay == VALUES:
        meaning = f"{name}what {who} would do if it stood here now"
    else:
        meaning = f"{name}times {who} has seen what it would see here now"
        heat, best = np.where(is_open, visits, -np.inf), np.zeros_like(best)
    low, high = min(float(heat[is_open].min()), 0.0), float(heat[is_open].max())
    return HeatMap(heat, best, low, high, meaning[0].upper() + meaning[1:])


def on_one_scale(found: list[HeatMap]) -> list[HeatMap]:
    """So that a colour means the same on both sides of a fork."""
    low, high = min(each.low for each in found), max(each.high for each in found)
    return [each._replace(low=low, high=high) for each in found]


def draw_heat(canvas: Canvas, geometry: Geometry, found: HeatMap, view: View) -> None:
    is_open = np.isfinite(found.heat)
    shares = (np.where(is_open, found.heat, found.low) - found.low) / (found.high - found.low or 1)
    if view.overlay != VALUES:
        # A few states get most of the visits.
        shares = np.log1p(shares * found.high) / np.log1p(found.high or 1)
    levels = np.rint(shares * (SHADES - 1))
    for level in range(1, SHADES):
        cells = np.argwhere(levels == level).tolist()
        stamp(canvas, geometry, cells, sprites.tile, shade(canvas.theme, level))


def draw_marks(
    canvas: Canvas, geometry: Geometry, simulation: Simulation, found: HeatMap, view: View
) -> None:
    """Policy arrows, or visit counts, where the cells are large enough to read them."""
    color = canvas.theme.text
    if view.overlay == VALUES and geometry.size >= _SMALLEST_WITH_ARROWS:
        angle = 90 * int(simulation.agents[view.agent].heading)
        marks: list[tuple[shapes.Shape, tuple[int, ...]]]
        if simulation.scenario.world_name == "garbage":
            marks = [
                (shapes.arrow, (angle,)),
                (sprites.turn, (angle, 1)),
                (sprites.turn, (angle, -1)),
            ]
        else:
            marks = [(shapes.arrow, (90 * heading,)) for heading in HEADINGS]
        for action, (shape, style) in enumerate([*marks, (sprites.rest, ())]):
            cells = np.argwhere(found.best[:, :, action]).tolist()
            stamp(canvas, geometry, cells, shape, color, *style)
    elif view.overlay != VALUES and geometry.size >= _SMALLEST_WITH_COUNTS:
        for row, column in np.argwhere(found.heat > 0).tolist():
            if geometry.shows(row, column):
                canvas.label(compact(found.heat[row, column]), geometry.center(row, column), SMALL)


def compact(number: float) -> str:
    for unit, size in ("G", 1e9), ("M", 1e6), ("k", 1e3):
        if abs(number) >= size * 0.9995:
            return f"{number / size:.3g}{unit}"
    return f"{number:.3g}"


def draw_senses(canvas: Canvas, geometry: Geometry, simulation: Simulation, index: int) -> None:
    """The cells that the agent's next choice will be made from, and its directions."""
    theme, agent, state = canvas.theme, simulation.agents[index], simulation.state
    color, cell, heading = theme.agents[index], int(agent.cell), int(agent.heading)
    if simulation.scenario.world_name == "goals":
        sees_all = simulation.mind(index).first_view == FULL_VIEW
        for other in simulation.agents if sees_all else [agent]:
            canvas.shape(shapes.ring, geometry.center_of(other.cell), geometry.figure, color, 0.1)
        return
    for way in range(4):
        canvas.shape(
            sprites.outline, geometry.center_of(grid.neighbour(cell, way)), geometry.size, color
        )
    terrain = state.terrain
    targets = [
        ("trash", garbage_senses.nearest(terrain, terrain.trash, grid.TRASH, cell), theme.trash),
        (
            "charger",
            garbage_senses.nearest(terrain, terrain.chargers, grid.CHARGER, cell),
            theme.good,
        ),
    ]
    for owner in range(len(simulation.agents)):
        name = simulation.scenario.world.goal_name(owner)
        targets.append((name, simulation.world.goal_cells[owner], theme.agents[owner]))
    for _, target, tint in targets:
        if target != cell:
            canvas.dashes(geometry.center_of(cell), geometry.center_of(target), tint, 1.5)
    for name, target, tint in targets:
        side = SIDES[garbage_senses.direction(cell, heading, target)]
        x, y = geometry.center_of(target)
        if target != cell and geometry.window.holds((x, y)):
            words, style = f"{name}: {side}" if geometry.size >= 30 else side, Style(10, BOLD)
            box = widgets.pill_box(canvas, words, (x, y - geometry.figure * 0.42), style)
            widgets.pill(canvas, box.kept_in(geometry.window), words, tint, style)
