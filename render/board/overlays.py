"""There are two overlays. One shows what an agent values, and the other what it sensed."""

import math
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from render.board.annotations import agent_ink
from render.board.geometry import Geometry
from render.board.terrain import Codes, stamp
from render.drawing import shapes, widgets
from render.drawing.canvas import Canvas
from render.drawing.text import BOLD, Style
from render.drawing.theme import Color, Theme, mix
from render.state.view import Focus
from render.worlds.built_in import look_of
from render.worlds.look import ROOMY, Sensed, Sprite
from sim.charts.axis import compact
from sim.engine.grid import WALL
from sim.engine.layout import NONE, agent_label, view_of
from sim.inspection.present.choices import chose_by_tables, gives_values
from sim.inspection.present.explanation import explain
from sim.inspection.present.survey import survey
from sim.inspection.questions.sways import has_inputs
from sim.plugins.failures import result_or_error
from sim.running.simulation import Simulation
from sim.running.table_keys import view_names
from sim.worlds.contract.building import AnyWorld
from sim.worlds.contract.declarations import Action

SHADES = 16
# How many table look-ups a frame has time for. Sensing a cell costs as much as two look-ups.
AT_REST, IN_PLAY = 200_000, 70_000
_NETWORK_LOOK_UPS = 100  # take as long as working out a small network's values
_SMALLEST_WITH_ARROWS = 9
_SLIGHT = 0.02  # An action that leads by less than this share of its value gets a faint mark.


class HeatMap(NamedTuple):
    heat: NDArray[np.float64]  # (rows, columns); −∞ in walls
    best: NDArray[np.bool_]  # (rows, columns, actions): every action that ties for best
    lead: NDArray[np.float64]  # (rows, columns): the best value minus the second best; 0 in a tie
    low: float
    high: float
    meaning: str
    rows: range  # the rows of the map that the arrays cover
    columns: range

    def on_show(self, geometry: Geometry, values: NDArray[Any]) -> NDArray[Any]:
        """Return a value for each visible cell. A cell that was skipped takes its neighbour's."""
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
    """Work out the agent's values in every cell. On a large map, sample the visible cells."""
    learner_state, learner = simulation.learner_state(focus.agent), simulation.learner(focus.agent)
    layout = simulation.scenario.map
    views = [view_of(learner_state.views, each) for each in range(learner_state.table_count)]
    table = focus.table if focus.table is not None and focus.table < len(views) else None
    if table is None and learner_state.aim != NONE and learner_state.aim in views:
        table = views.index(learner_state.aim)
    chosen = slice(None) if table is None else slice(table, table + 1)
    rows, columns = range(layout.height), range(layout.width)
    # In each cell, the world also passes over all the agents of a crowd.
    passing = len(simulation.agents) // 4 if simulation.scenario.is_crowd else 0
    cells = look_ups / (passing + (len(views) + 2 if views else _NETWORK_LOOK_UPS))
    if geometry and len(rows) * len(columns) > cells:
        rows, columns = geometry.rows or rows, geometry.columns or columns
        if geometry.size < _SMALLEST_WITH_ARROWS:
            stride = math.ceil(math.sqrt(len(rows) * len(columns) / cells))
            rows, columns = rows[::stride], columns[::stride]
    down, across = (slice(each.start, each.stop, each.step) for each in (rows, columns))

    def nothing(why: str) -> HeatMap:
        blank = np.full((len(rows), len(columns)), -np.inf)
        no_best = np.zeros((*blank.shape, simulation.world.action_count), bool)
        return HeatMap(blank, no_best, blank, 0, 0, why, rows, columns)

    if not gives_values(learner.code):
        return nothing(f"{learner.title} gives its actions no values")
    surveyed = survey(simulation, focus.agent, (down, across))
    tables = surveyed.values[:, :, chosen]
    values = result_or_error(
        learner.name, lambda: simulation.memory(focus.agent).combine_tables(tables)
    )
    if isinstance(values, str):
        return nothing(values)
    heat = values.max(axis=2)
    is_open = np.isfinite(heat)
    known = surveyed.visits[:, :, chosen].any(axis=2) if views else True  # A network fits all.
    best = (values == heat[:, :, None]) & (is_open & known)[:, :, None]
    second = np.where(best, -np.inf, values).max(axis=2)
    lead = np.subtract(heat, second, out=np.zeros_like(heat), where=best.sum(axis=2) == 1)

    who, name = agent_label(focus.agent), ""
    if table is not None:
        name = f"“{view_names(simulation.world, learner.code)[views[table]]}”: "
    sampled = ", sampled" if rows.step * columns.step > 1 else ""
    meaning = f"{name}what {who} would do if it stood here now{sampled}"
    low = float(heat[is_open].min(initial=0))
    high = float(heat[is_open].max(initial=low))
    return HeatMap(heat, best, lead, low, high, meaning[0].upper() + meaning[1:], rows, columns)


def on_one_scale(maps: list[HeatMap]) -> list[HeatMap]:
    """Make a colour mean the same on every board."""
    low, high = min(each.low for each in maps), max(each.high for each in maps)
    return [each._replace(low=low, high=high) for each in maps]


def draw_heat(canvas: Canvas, geometry: Geometry, shown: HeatMap, codes: Codes) -> None:
    is_open = np.isfinite(shown.heat)
    shares = (np.where(is_open, shown.heat, shown.low) - shown.low) / (shown.high - shown.low or 1)
    levels = shown.on_show(geometry, np.rint(shares * (SHADES - 1)).astype(np.uint8))
    if shown.rows.step * shown.columns.step > 1:
        levels[codes == WALL] = 0
    tiles = {each: Sprite(shapes.tile, (shade(canvas.theme, each),)) for each in range(1, SHADES)}
    stamp(canvas, geometry, levels, tiles)


def draw_marks(
    canvas: Canvas, geometry: Geometry, simulation: Simulation, shown: HeatMap, agent: int
) -> None:
    """Mark the best action in each cell, if the cells are large enough."""
    if geometry.size >= _SMALLEST_WITH_ARROWS:
        actions, best = simulation.world.actions, shown.on_show(geometry, shown.best)
        is_clear = shown.lead > _SLIGHT * np.abs(shown.heat)
        levels = shown.on_show(geometry, np.select([is_clear, shown.lead > 0], [2, 1]))
        inks = {1: mix(canvas.theme.floor, canvas.theme.text, 0.5), 2: canvas.theme.text}
        angle = 90 * simulation.agents[agent].heading
        for number, action in enumerate(actions):
            shape, *style = _mark(action, angle, idle=number == _idle_action(simulation.world))
            if (codes := np.where(best[:, :, number], levels, 0)).any():
                marks = {level: Sprite(shape, (ink, *style)) for level, ink in inks.items()}
                stamp(canvas, geometry, codes, marks)


def explain_marks(world: AnyWorld) -> str:
    idle, meanings = _idle_action(world), {shapes.rest: "ring: stay put"}
    meanings[shapes.other_action] = "diamond: other"
    used = [_mark(each, 0, idle=number == idle)[0] for number, each in enumerate(world.actions)]
    notes = (words for shape, words in meanings.items() if shape in used)
    return "; ".join(["arrow: its choice, none in a tie", *notes])


def _idle_action(world: AnyWorld) -> int:
    return world.action_count - 1 if world.has_idle_action else NONE


def _mark(action: Action, facing: int, *, idle: bool) -> tuple[Any, ...]:
    """Return the shape that stands for an action, and its arguments after the colour."""
    if action.heading is not None:
        return shapes.arrow, 90 * action.heading
    if action.forward:
        return shapes.arrow, facing
    if action.turn % 2:
        return shapes.turn, facing, 2 - action.turn % 4
    return (shapes.rest if idle else shapes.other_action,)


def brief(number: float) -> str:
    """Write a score in a few characters. From 10 to 10,000 it is a whole number."""
    return f"{number:,.0f}".replace("-", "−") if 10 <= abs(number) < 1e4 else compact(number)


def _sensed_by(theme: Theme, simulation: Simulation, index: int) -> Sensed | None:
    """Return what an agent sensed at its last choice, or None if it has made no choice yet."""
    world, turn = simulation.world, simulation.turns[index]
    if turn.chooser == NONE:
        return None
    if not chose_by_tables(simulation, index):  # The world's senses are not what it goes by.
        shown = ", which “This step” in Debug shows" if has_inputs(simulation, index) else ""
        return Sensed(f"its learner's own inputs{shown}")
    return look_of(type(world)).sensed(theme, world, world.agents[index], turn)


def describe_senses(theme: Theme, simulation: Simulation, index: int) -> str:
    sensed, who = _sensed_by(theme, simulation, index), agent_label(index)
    if sensed is None:
        return f"Press → to take a step, and see what {who} senses."
    words = sensed.summary
    if not words:
        why = result_or_error(simulation.world.name, partial(explain, simulation, index))
        words = why if isinstance(why, str) else " · ".join(why.saw if why else ())
    return f"What {who} sensed as it chose: {words or 'nothing'}"


def draw_senses(canvas: Canvas, geometry: Geometry, simulation: Simulation, index: int) -> None:
    theme, agent = canvas.theme, simulation.agents[index]
    sensed, color = _sensed_by(theme, simulation, index), agent_ink(theme, geometry, index)
    if sensed is None:
        return
    origin = geometry.center_of(agent.cell_before)
    for cell in sensed.ringed:
        canvas.shape(shapes.ring, geometry.center_of(cell), geometry.figure, color, 0.1)
    for cell in sensed.framed:
        canvas.shape(shapes.outline, geometry.center_of(cell), geometry.size, color)
    bearings = [each for each in sensed.bearings if each.cell != agent.cell_before]
    for each in bearings:
        canvas.dashes(origin, geometry.center_of(each.cell), each.color, 1.5)
    # A faint copy of the agent shows where it stood, and which way it faced.
    ghost, angle = mix(theme.floor, color, 0.35), 90 * agent.heading_before
    look_of(type(simulation.world)).draw_body(canvas, origin, geometry.figure, ghost, angle)
    for cell, tint, name, reading in bearings:
        (x, y), style = geometry.center_of(cell), Style(10, BOLD)
        if geometry.window.holds((x, y)):
            words = f"{name}: {reading}" if name and geometry.size >= ROOMY else reading
            box = widgets.pill_box(canvas, words, (x, y - geometry.figure * 0.42), style)
            widgets.pill(canvas, box.kept_in(geometry.window), words, tint, style)
