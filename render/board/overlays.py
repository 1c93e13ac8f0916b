"""This overlay shows what an agent values, over the floor."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from render.board.geometry import Geometry
from render.board.terrain import stamp
from render.board.user_code import result_or_error
from render.drawing import shapes, sprites
from render.drawing.canvas import Canvas
from render.drawing.theme import Color, Theme, mix
from render.state.view import Focus
from render.worlds.look import Sprite
from sim.engine.layout import NONE, agent_label, view_of
from sim.inspection.present.survey import survey
from sim.running.simulation import Simulation
from sim.running.table_keys import view_names
from sim.worlds.contract.declarations import Action
from sim.worlds.maps import WALL

SHADES = 16
# How many look-ups a frame can afford, at rest and in play. Sensing a cell counts as two.
AT_REST, IN_PLAY = 200_000, 70_000
_SMALLEST_WITH_ARROWS = 9
_SLIGHT = 0.02  # of the best value: a smaller lead gets a faint mark


class HeatMap(NamedTuple):
    heat: NDArray[np.float64]  # (rows, columns); −∞ in walls
    best: NDArray[np.bool_]  # (rows, columns, actions): every action that ties for best
    lead: NDArray[np.float64]  # (rows, columns): of the best action over the next; 0 in a tie
    low: float
    high: float
    meaning: str
    rows: range  # of the map, that the arrays cover
    columns: range

    def on_show(self, geometry: Geometry, values: NDArray[Any]) -> NDArray[Any]:
        """Return, for each cell on show, the entry of the surveyed cell that stands for it."""
        pairs = (geometry.rows, self.rows), (geometry.columns, self.columns)
        for axis, (shown, surveyed) in enumerate(pairs):
            places = (np.arange(shown.start, shown.stop) - surveyed.start) // surveyed.step
            values = values.take(places, axis)
        return values


def shade(theme: Theme, level: int) -> Color:
    return mix(theme.floor, theme.heat, level / (SHADES - 1))


def heat_map(
    simulation: Simulation, focus: Focus, geometry: Geometry | None = None, look_ups: int = AT_REST
) -> HeatMap:
    """Survey the map. Of a large one, take only what `geometry` shows, and evenly spaced cells."""
    learner_state, learner, layout = (
        simulation.learner_state(focus.agent),
        simulation.learner(focus.agent),
        simulation.scenario.map,
    )
    views = [view_of(learner_state.views, each) for each in range(learner_state.table_count)]
    table = focus.table if focus.table is not None and focus.table < len(views) else None
    if table is None and learner_state.aim != NONE and learner_state.aim in views:
        table = views.index(learner_state.aim)
    chosen = slice(None) if table is None else slice(table, table + 1)
    rows, columns = range(layout.height), range(layout.width)
    cells = look_ups / (len(views) + 2)
    if geometry and len(rows) * len(columns) > cells:
        rows, columns = geometry.rows or rows, geometry.columns or columns
        if geometry.size < _SMALLEST_WITH_ARROWS:
            stride = math.ceil(math.sqrt(len(rows) * len(columns) / cells))
            rows, columns = rows[::stride], columns[::stride]
    down, across = (slice(each.start, each.stop, each.step) for each in (rows, columns))
    found = survey(simulation, focus.agent, (down, across))
    tables = found.values[:, :, chosen]
    values = result_or_error(
        learner.name, lambda: simulation.memory(focus.agent).combine_tables(tables)
    )
    if isinstance(values, str):
        blank = np.full(tables.shape[:2], -np.inf)
        return HeatMap(
            blank, np.zeros_like(tables[:, :, 0], bool), blank, 0, 0, values, rows, columns
        )
    heat = values.max(axis=2)
    is_open = np.isfinite(heat)
    visits = found.visits[:, :, chosen].max(axis=2)
    best = (values == heat[:, :, None]) & (is_open & (visits > 0))[:, :, None]
    second = np.where(best, -np.inf, values).max(axis=2)
    lead = np.subtract(heat, second, out=np.zeros_like(heat), where=best.sum(axis=2) == 1)

    who, name = agent_label(focus.agent), ""
    if table is not None:
        name = f"“{view_names(simulation.world, learner.code)[views[table]]}”: "
    meaning = f"{name}what {who} would do if it stood here now"
    meaning += ", sampled" * (rows.step * columns.step > 1)
    low = float(heat[is_open].min(initial=0))
    high = float(heat[is_open].max(initial=low))
    return HeatMap(heat, best, lead, low, high, meaning[0].upper() + meaning[1:], rows, columns)


def on_one_scale(found: list[HeatMap]) -> list[HeatMap]:
    """Make a colour mean the same on every board."""
    low, high = min(each.low for each in found), max(each.high for each in found)
    return [each._replace(low=low, high=high) for each in found]


def draw_heat(canvas: Canvas, geometry: Geometry, found: HeatMap) -> None:
    is_open = np.isfinite(found.heat)
    shares = (np.where(is_open, found.heat, found.low) - found.low) / (found.high - found.low or 1)
    levels = found.on_show(geometry, np.rint(shares * (SHADES - 1)).astype(np.uint8))
    if found.rows.step * found.columns.step > 1:
        levels[geometry.layout.picture[geometry.visible] == WALL] = 0
    tiles = {each: Sprite(sprites.tile, (shade(canvas.theme, each),)) for each in range(1, SHADES)}
    stamp(canvas, geometry, levels, tiles)


def draw_marks(
    canvas: Canvas, geometry: Geometry, simulation: Simulation, found: HeatMap, agent: int
) -> None:
    """Draw each preferred action, where the cells are large enough."""
    if geometry.size >= _SMALLEST_WITH_ARROWS:
        actions, best = simulation.world.actions, found.on_show(geometry, found.best)
        clear = found.lead > _SLIGHT * np.abs(found.heat)
        strength = found.on_show(geometry, (found.lead > 0) + clear.astype(np.uint8))
        inks = mix(canvas.theme.floor, canvas.theme.text, 0.5), canvas.theme.text
        angle = 90 * simulation.agents[agent].heading
        for number, action in enumerate(actions):
            shape, *style = _mark(action, angle, last=number == len(actions) - 1)
            if (codes := best[:, :, number] * strength).any():
                marks = {level: Sprite(shape, (ink, *style)) for level, ink in enumerate(inks, 1)}
                stamp(canvas, geometry, codes, marks)


def explain_marks(actions: Sequence[Action]) -> str:
    others = any(_mark(each, 0, last=False)[0] is sprites.other_action for each in actions[:-1])
    return "arrow: its choice, none in a tie; ring: stay put" + "; diamond: other" * others


def _mark(action: Action, facing: int, *, last: bool) -> tuple[Any, ...]:
    """Return the shape that stands for an action, and its arguments after the colour."""
    if action.heading is not None:
        return shapes.arrow, 90 * action.heading
    if action.forward:
        return shapes.arrow, facing
    if action.turn % 2:
        return sprites.turn, facing, 2 - action.turn % 4
    return (sprites.rest if last else sprites.other_action,)


def brief(number: float) -> str:
    """Return a score: whole from ten on, and with a unit letter when it is long."""
    return f"{number:,.0f}".replace("-", "−") if 10 <= abs(number) < 1e4 else compact(number)


def compact(number: float) -> str:
    if number < 0:
        return f"−{compact(-number)}"
    for unit, size in ("G", 1e9), ("M", 1e6), ("k", 1e3):
        if size * 0.9995 <= number < 1e12:
            return f"{number / size:.3g}{unit}"
    return f"{number + 0:.{2 if number < 0.1 else 3}g}"
