"""A figure is an agent as it is drawn. Trails, aims and rewards are drawn around the figures."""

import math
from collections.abc import Sequence
from functools import partial
from numbers import Integral
from typing import Any, cast

import numpy as np

from render.board.geometry import Geometry
from render.drawing import shapes, widgets
from render.drawing.box import Box, Point
from render.drawing.canvas import Canvas
from render.drawing.text import BOLD, Style
from render.drawing.theme import Color, Theme, mix
from render.state.time_lapse import RecentMoves
from render.state.trail import LENGTH, Motion
from render.worlds.built_in import look_of
from render.worlds.look import ARRIVED, ROOMY, Figure, Look
from sim.engine.grid import EMPTY, WALL, column_of, neighbour, row_of
from sim.engine.layout import AGENT_NAMES, ITSELF, NONE, STEERED, Agent, agent_label
from sim.plugins.failures import result_or_error
from sim.records.record import Records
from sim.running.simulation import Simulation
from sim.worlds.contract.building import AnyWorld

_SIDES = (0, -1), (0, 1), (1, 0), (-1, 0), (1, -1), (-1, -1), (1, 1), (-1, 1)  # best first
_YOU = Style(12, BOLD)
_MOST_MOVES = 300
_LEAST_LABELLED = 150  # On a smaller board than this, the rewards would hide everything else.


def place_figures(
    geometry: Geometry, world: AnyWorld, look: Look, phase: float, shown: Records[Agent]
) -> list[Figure]:
    """Place each agent on its way from its last cell to its present one. `phase` is 0 to 1.

    A crowd's agents that are out of view are left out.
    """
    agents, eased = world.agents, eased_phase(world, phase)
    cells, before = agents["cell"].tolist(), agents["cell_before"].tolist()
    figures = []
    for index in near_view(geometry, world) if world.is_crowd else range(len(agents)):
        agent = agents[index]
        share, action = eased, world.actions[agent.action]
        start, end = _slot(geometry, before, index), _slot(geometry, cells, index)
        way = agent.heading if action.forward else action.heading
        stayed = cells[index] == before[index]
        if eased < 1 and stayed and way is not None and look.was_blocked(world, agent):
            end = *geometry.center_of(neighbour(cells[index], way)), end[2]
            share = 0.16 * math.sin(math.pi * share)  # It bumps forward and falls back.
        x, y, size = (a + (b - a) * share for a, b in zip(start, end, strict=True))
        turned = (agent.heading - agent.heading_before + 1) % 4 - 1
        angle = round((agent.heading - turned * (1 - eased)) * 9) * 10 % 360
        figures.append(Figure(shown[index], (x, y), size, angle, look.is_spent(shown[index])))
    return figures


def eased_phase(world: AnyWorld, phase: float) -> float:
    """Return how much of the way to its present cell an agent has glided."""
    return phase * phase * (3 - 2 * phase) if world.episode_step else 1.0


def near_view(geometry: Geometry, world: AnyWorld) -> list[int]:
    """Return the agents that are in view, or within a step of it."""
    cells, rows, columns = cast(Any, world.agents["cell"]), geometry.rows, geometry.columns
    near = (rows.start - 1 <= row_of(cells)) & (row_of(cells) <= rows.stop)
    near &= (columns.start - 1 <= column_of(cells)) & (column_of(cells) <= columns.stop)
    return np.flatnonzero(near).tolist()


def _slot(geometry: Geometry, cells: list[int], index: int) -> tuple[float, float, float]:
    """Return an agent's x, y and size. Agents that share a cell stand in a circle there."""
    x, y = geometry.center_of(cells[index])
    sharing = cells.count(cells[index])
    if sharing == 1:
        return x, y, geometry.figure
    turn = math.tau * cells[:index].count(cells[index]) / sharing + math.pi
    reach = geometry.figure * min(0.2 + 0.02 * sharing, 0.34)
    size = geometry.figure * 1.1 / sharing**0.5
    return x + reach * math.cos(turn), y + reach * math.sin(turn), size


def draw_figure(
    canvas: Canvas,
    center: Point,
    size: float,
    look: Look,
    index: int,
    angle: float = 0,
    dim: bool = False,
    color: Color | None = None,
) -> None:
    """Draw an agent with its letter or number. An agent of a crowd needs its `color`."""
    theme, name = canvas.theme, AGENT_NAMES[index].upper()
    look.draw_body(canvas, center, size, dimmed(theme, color or theme.agents[index], dim), angle)
    if color and size < ROOMY:
        return
    back = size * 0.07 if look.agents_turn else 0  # This keeps the letter off a robot's eyes.
    turn = math.radians(angle)
    middle = center[0] - back * math.sin(turn), center[1] + back * math.cos(turn)
    canvas.letter(name, middle, max(size * 0.34 / len(name) ** 0.25, 8))


def dimmed(theme: Theme, color: Color, dim: bool) -> Color:
    return mix(color, theme.floor, 0.58) if dim else color


def draw_you(
    canvas: Canvas, geometry: Geometry, world: AnyWorld, motion: Motion, agent: int
) -> None:
    """Ring the agent that the person plays, and label it."""
    look, color = look_of(type(world)), canvas.theme.mark
    figures = place_figures(geometry, world, look, motion.phase, motion.agents(world))
    figure = next((each for each in figures if each.agent.index == agent), None)
    if not (figure and geometry.window.holds(figure.center)):
        return
    (x, y), size = figure.center, figure.size * 1.12
    canvas.shape(shapes.ring, figure.center, size, color, 0.06)
    label = widgets.pill_box(canvas, "you", (x, y - size / 2 - 8), _YOU)
    if label.y < geometry.room.y - 6:
        label = label._replace(y=y + size / 2 - 2)
    widgets.pill(canvas, label, "you", color, _YOU)


def draw_rewards(
    canvas: Canvas,
    geometry: Geometry,
    world: AnyWorld,
    figures: list[Figure],
    motion: Motion,
    colors: Sequence[Color],
) -> None:
    """Show each agent's latest reward for a few steps, on bare floor near where it was earned."""
    if min(geometry.room.width, geometry.room.height) < _LEAST_LABELLED:
        return
    theme, trail = canvas.theme, motion.trail
    taken = [Box.around(each.center, each.size * 0.9, each.size * 0.9) for each in figures]
    style = Style(min(max(geometry.size * 0.27, 10), 16), BOLD)
    to = " for " if geometry.size >= ROOMY else "→"

    def is_bare(box: Box) -> bool:
        cells = geometry.cells_under(box)
        return all(cell and world.contents[cell] in (EMPTY, WALL) for cell in cells)

    for index in (each.agent.index for each in figures):
        paying = next((each for each in reversed(trail) if any(each.paid[index])), None)
        if not paying:
            continue
        age = (trail[-1].step - paying.step + motion.phase - ARRIVED) / motion.reward_life
        if not 0 <= age < 1:
            continue
        center, faded = geometry.center_of(paying.cells[index]), round(max(0, age - 0.75) * 3, 1)
        for party, amount in (each for each in enumerate(paying.paid[index]) if each[1]):
            payee = party
            if world.is_crowd:
                payee = index if party == ITSELF else int(paying.agents["_payee"][index])
            whom = "" if payee == index else to + (agent_label(payee) if payee >= 0 else "others")
            words = f"{amount:+.4g}{whom}".replace("-", "−")
            size = canvas.width_of(words, style) + 4, max(style.size, canvas.least_text) + 2
            places = geometry.places_beside(center, Box(0, 0, *size), 1, _SIDES, taken)
            if place := next(filter(is_bare, places), None):
                taken.append(place)
                canvas.rect(place, theme.floor, 4)
                color = mix(colors[payee] if payee >= 0 else theme.text, theme.floor, faded)
                canvas.label(words, place.center, style, color)


def draw_routes(canvas: Canvas, geometry: Geometry, routes: RecentMoves, agent_count: int) -> None:
    """Draw the moves of the latest episodes. A move that was made more often is bolder."""
    theme, widest = canvas.theme, max(geometry.size * min(0.2, 0.6 / agent_count), 1.5)
    strongest = sorted(routes.weights.items(), key=lambda each: each[1])[-_MOST_MOVES:]
    for (agent, *cells), weight in strongest:
        shift = (agent - (agent_count - 1) / 2) * widest
        ends = [(x + shift, y + shift) for x, y in map(geometry.center_of, cells)]
        color = mix(theme.floor, theme.agents[agent], 0.1 + 0.9 * weight)
        canvas.line(ends, color, widest * weight)


def draw_trails(canvas: Canvas, geometry: Geometry, figures: list[Figure], motion: Motion) -> None:
    theme, width = canvas.theme, min(max(geometry.size * 0.07, 1.5), 5)
    # On a small map a long trail would cover every cell.
    length = min(LENGTH, max(geometry.layout.width * geometry.layout.height // 2, 10))
    trail = motion.trail[-length:]
    spacing = min(width * 1.3, geometry.size / 2 / len(figures))  # so that no trail hides another
    for index, figure in enumerate(figures):
        shift = (index - (len(figures) - 1) / 2) * spacing
        for age, each in zip(reversed(range(len(trail))), trail, strict=True):
            if each.before[index] != each.cells[index]:
                start, end = map(geometry.center_of, (each.before[index], each.cells[index]))
                if not age and motion.phase < 1:
                    end = figure.center
                color = mix(theme.floor, theme.agents[index], 0.6 - 0.5 * age / length)
                canvas.line([(x + shift, y + shift) for x, y in (start, end)], color, width)


def draw_aims(
    canvas: Canvas,
    geometry: Geometry,
    simulation: Simulation,
    figures: list[Figure],
    colors: Sequence[Color],
) -> None:
    """Draw a dashed line from each agent to the goal that it is aiming for."""
    world = simulation.world
    for agent, start, size, _, _ in figures:
        turn = simulation.turns[agent.index]
        if turn.learner != turn.chooser or turn.aim == NONE or agent.goal != NONE:
            continue
        if turn.manner == STEERED:  # The person may have another aim than the learner's.
            continue
        cell = result_or_error(world.name, partial(world.goal_cell, turn.aim))
        if isinstance(cell, Integral) and cell != NONE:
            end = geometry.center_of(int(cell))
            color = colors[agent.index]
            if start != end:
                canvas.dashes(start, end, color, 1.5)
            canvas.shape(shapes.ring, end, size * (1 - 0.1 * (agent.index % 3)), color, 0.08)
