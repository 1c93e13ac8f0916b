"""The agents, and what follows them about: trails, aims and floating rewards."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from render.board import sprites
from render.board.geometry import Geometry
from render.drawing import shapes, widgets
from render.drawing.box import Box, Point
from render.drawing.canvas import Canvas
from render.drawing.text import BOLD, KEY, Style
from render.drawing.theme import Color, mix
from render.session.trail import LENGTH, Footprint
from sim.engine import events
from sim.engine.grid import neighbour
from sim.engine.layout import NONE, Record, agent_label
from sim.learners import has_aimed
from sim.running.simulation import Simulation

ARRIVED = 0.6  # of a glide: what the step brought about shows from here on
_ROOMY = 30  # cells this large have room for words
_MOST_BAGS = 3


class Figure(NamedTuple):
    agent: Record
    center: Point
    size: float
    angle: float


def place_figures(geometry: Geometry, simulation: Simulation, phase: float) -> list[Figure]:
    agents = simulation.agents
    eased = phase * phase * (3 - 2 * phase)
    cells, before = agents["cell"].tolist(), agents["cell_before"].tolist()
    figures = []
    for index, agent in enumerate(agents):
        share = eased if simulation.world["episode_step"] else 1.0
        start, end = _seat(geometry, before, index), _seat(geometry, cells, index)
        if agent["events"] & (events.BLOCKED_BY_WALL | events.BLOCKED_BY_AGENT):
            end = *geometry.center_of(neighbour(cells[index], agent["heading"])), end[2]
            share = 0.16 * math.sin(math.pi * share)
        x, y, size = (a + (b - a) * share for a, b in zip(start, end, strict=True))
        turned = (agent["heading"] - agent["heading_before"] + 1) % 4 - 1
        remaining = 1 - eased if simulation.world["episode_step"] else 0
        angle = round((agent["heading"] - turned * remaining) * 9) * 10 % 360
        figures.append(Figure(agent, (x, y), size, angle))
    return figures


def _seat(geometry: Geometry, cells: list[int], index: int) -> tuple[float, float, float]:
    """An agent's centre and size. Those who share a cell sit round its middle."""
    x, y = geometry.center_of(cells[index])
    sharing = cells.count(cells[index])
    if sharing == 1:
        return x, y, geometry.figure
    turn = math.tau * cells[:index].count(cells[index]) / sharing + math.pi
    reach, size = (
        geometry.figure * min(0.2 + 0.02 * sharing, 0.34),
        geometry.figure * 1.1 / sharing**0.5,
    )
    return x + reach * math.cos(turn), y + reach * math.sin(turn), size


def draw_figure(
    canvas: Canvas,
    center: Point,
    size: float,
    world: str,
    index: int,
    angle: float = 0,
    dim: bool = False,
) -> None:
    theme = canvas.theme
    color = mix(theme.agents[index], theme.wall, 0.6 if dim else 0)
    if world == "garbage":
        canvas.shape(sprites.robot, center, size, theme, color, angle)
    else:
        canvas.shape(sprites.walker, center, size * 1.15, theme, color)
    canvas.label(agent_label(index), center, Style(max(size * 0.32, 8), BOLD), theme.on_color)


def draw_figures(
    canvas: Canvas, simulation: Simulation, figures: list[Figure], phase: float, picked: int | None
) -> None:
    theme, world = canvas.theme, simulation.scenario.world_name
    for agent, (x, y), size, angle in figures:
        if agent.index == picked and len(figures) > 1:
            canvas.shape(sprites.outline, (x, y), size * 1.04, theme.text)
        draw_figure(canvas, (x, y), size, world, agent.index, angle, agent.stranded)
        if world == "garbage":
            _draw_load_and_energy(canvas, simulation.world, agent, (x, y), size)
        elif has_arrived(agent, events.CLAIMED, phase) and agent.goal != NONE:
            canvas.shape(sprites.claim, (x + size * 0.28, y - size * 0.28), size * 0.3, theme)


def has_arrived(agent: Record, event: int, phase: float) -> bool:
    return phase >= ARRIVED or not agent.events & event


def _draw_load_and_energy(
    canvas: Canvas, world: Record, agent: Record, center: Point, size: float
) -> None:
    theme, (x, y) = canvas.theme, center
    bar = Box.around((x, y + size * 0.43), size * 0.72, max(size * 0.1, 2.5))
    color = theme.bad if agent.energy < world.low_energy else theme.good
    widgets.meter(canvas, bar, agent.energy / world.energy, color, theme.line)
    bags = agent.held if agent.held <= _MOST_BAGS else 1
    for bag in range(bags):
        spot = x + size * (0.33 - 0.24 * bag), y - size * 0.33
        canvas.shape(sprites.carried, spot, size * 0.42, theme)
    if agent.held > bags and size >= _ROOMY:
        canvas.label(f"{agent.held}×", (x - size * 0.05, y - size * 0.38), KEY)


def draw_tags(
    canvas: Canvas,
    geometry: Geometry,
    figures: list[Figure],
    trail: Sequence[Footprint],
    phase: float,
    life: float,
) -> None:
    """Stranded marks, and each agent's latest pay rising for `life` steps. None covers another."""
    theme, taken = (
        canvas.theme,
        [Box.around(each.center, each.size * 0.8, each.size * 0.8) for each in figures],
    )

    def tag(words: str, center: Point, color: Color, style: Style, direction: int) -> bool:
        if not geometry.window.inset(-geometry.figure * 2).holds(center):
            return False
        wanted = widgets.pill_box(canvas, words, center, style)
        for shift in 0, 1, -1, 2, -2, 3, -3:
            box = wanted._replace(y=wanted.y + direction * shift * (wanted.height + 1))
            box = box.kept_in(geometry.room)
            if not any(map(box.overlaps, taken)):
                taken.append(box)
                widgets.pill(canvas, box, words, color, style)
                return True
        return False

    for agent, (x, y), size, _ in figures:
        below = x, y + size * 0.4 + 9
        if agent.stranded and not tag("stranded", below, theme.bad, Style(10, BOLD), 1):
            widgets.badge(canvas, (x - size * 0.3, y - size * 0.3), 11, "!", theme.bad)
    for index, (_, _, size, _) in enumerate(figures):
        paying = next((each for each in reversed(trail) if any(each.paid[index])), None)
        age = (trail[-1].step - paying.step + phase - ARRIVED) / life if paying else 1
        if paying and 0 <= age < 1:
            x, y = geometry.center_of(paying.cells[index])
            for payee, amount in (each for each in enumerate(paying.paid[index]) if each[1]):
                to = " for " if size >= _ROOMY else "→"
                words = f"{amount:+.4g}{to}{agent_label(payee)}"
                color = mix(theme.agents[payee], theme.floor, round(max(0, age - 0.75) * 3, 1))
                style = Style(12 if size >= _ROOMY else 10, BOLD)
                tag(words, (x, y - size * (0.45 + 0.5 * age) - 10), color, style, -1)


def draw_trails(
    canvas: Canvas, geometry: Geometry, figures: list[Figure], trail: Sequence[Footprint]
) -> None:
    theme, width = canvas.theme, max(geometry.size * 0.07, 1.5)
    for index, figure in enumerate(figures):
        # Side by side, so that one agent's trail does not hide another's.
        shift = (index - (len(figures) - 1) / 2) * min(
            width * 1.3, geometry.size / 2 / len(figures)
        )
        for age, each in zip(range(len(trail) - 1, -1, -1), trail, strict=True):
            if each.before[index] != each.cells[index]:
                end = geometry.center_of(each.cells[index]) if age else figure.center
                ends = [
                    (x + shift, y + shift) for x, y in (geometry.center_of(each.before[index]), end)
                ]
                canvas.line(
                    ends, mix(theme.floor, theme.agents[index], 0.6 - 0.45 * age / LENGTH), width
                )


def draw_aims(
    canvas: Canvas, geometry: Geometry, simulation: Simulation, figures: list[Figure], phase: float
) -> None:
    for agent, start, size, _ in figures:
        on_its_way = agent.goal == NONE or not has_arrived(agent, events.CLAIMED, phase)
        if agent.learner == agent.chooser and has_aimed(agent) and on_its_way:
            end = geometry.center_of(simulation.world.goal_cells[agent.table])
            color = canvas.theme.agents[agent.index]
            if start != end:
                canvas.dashes(start, end, color, 1.5)
            canvas.shape(shapes.ring, end, size * (1 - 0.1 * (agent.index % 3)), color, 0.08)
