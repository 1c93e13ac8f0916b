"""The agents, and what follows them about: trails, aims and floating rewards."""

import math
from collections.abc import Sequence
from functools import partial
from numbers import Integral
from typing import NamedTuple

from render.board.asking import asked
from render.board.geometry import Geometry
from render.drawing import shapes, sprites, widgets
from render.drawing.box import Box, Point
from render.drawing.canvas import Canvas
from render.drawing.text import BOLD, Style
from render.drawing.theme import Color, mix
from render.session.trail import LENGTH, Footprint
from render.worlds.look import ARRIVED, ROOMY, Look
from sim.engine.grid import neighbour
from sim.engine.layout import NONE, Agent, agent_label
from sim.running.simulation import Simulation
from sim.worlds.building import AnyWorld


class Figure(NamedTuple):
    agent: Agent
    center: Point
    size: float
    angle: float
    trouble: str


def place_figures(geometry: Geometry, world: AnyWorld, look: Look, phase: float) -> list[Figure]:
    agents = world.agents
    eased = phase * phase * (3 - 2 * phase) if world.episode_step else 1.0
    cells, before = agents["cell"].tolist(), agents["cell_before"].tolist()
    figures = []
    for index, agent in enumerate(agents):
        share, action = eased, world.actions[agent.action]
        start, end = _seat(geometry, before, index), _seat(geometry, cells, index)
        way = agent.heading if action.forward else action.heading
        stayed = cells[index] == before[index]
        if eased < 1 and stayed and way is not None and look.was_blocked(world, agent):
            end = *geometry.center_of(neighbour(cells[index], way)), end[2]
            share = 0.16 * math.sin(math.pi * share)
        x, y, size = (a + (b - a) * share for a, b in zip(start, end, strict=True))
        turned = (agent.heading - agent.heading_before + 1) % 4 - 1
        angle = round((agent.heading - turned * (1 - eased)) * 9) * 10 % 360
        figures.append(Figure(agent, (x, y), size, angle, look.trouble(agent)))
    return figures


def _seat(geometry: Geometry, cells: list[int], index: int) -> tuple[float, float, float]:
    """Return an agent's centre and size. Those who share a cell sit round its middle."""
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
    look: Look,
    index: int,
    angle: float = 0,
    dim: bool = False,
) -> None:
    theme = canvas.theme
    color = mix(theme.agents[index], theme.wall, 0.6 if dim else 0)
    look.draw_body(canvas, center, size, color, angle)
    canvas.label(agent_label(index), center, Style(max(size * 0.32, 8), BOLD), theme.on_color)


def draw_figures(
    canvas: Canvas,
    world: AnyWorld,
    look: Look,
    figures: list[Figure],
    phase: float,
    picked: int | None,
) -> None:
    for agent, center, size, angle, trouble in figures:
        if agent.index == picked and len(figures) > 1:
            canvas.shape(sprites.outline, center, size * 1.04, canvas.theme.text)
        draw_figure(canvas, center, size, look, agent.index, angle, bool(trouble))
        look.decorate(canvas, world, agent, center, size, phase)


def draw_tags(
    canvas: Canvas,
    geometry: Geometry,
    figures: list[Figure],
    trail: Sequence[Footprint],
    phase: float,
    life: float,
) -> None:
    """Tag agents in trouble, and float their latest pay for `life` steps. No tag covers another."""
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

    for _, (x, y), size, _, trouble in figures:
        below = x, y + size * 0.4 + 9
        if trouble and not tag(trouble, below, theme.bad, Style(10, BOLD), 1):
            widgets.badge(canvas, (x - size * 0.3, y - size * 0.3), 11, "!", theme.bad)
    for index, (_, _, size, _, _) in enumerate(figures):
        paying = next((each for each in reversed(trail) if any(each.paid[index])), None)
        age = (trail[-1].step - paying.step + phase - ARRIVED) / life if paying else 1
        if paying and 0 <= age < 1:
            x, y = geometry.center_of(paying.cells[index])
            for payee, amount in (each for each in enumerate(paying.paid[index]) if each[1]):
                to = " for " if size >= ROOMY else "→"
                words = f"{amount:+.4g}{to}{agent_label(payee)}".replace("-", "−")
                color = mix(theme.agents[payee], theme.floor, round(max(0, age - 0.75) * 3, 1))
                style = Style(12 if size >= ROOMY else 10, BOLD)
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
    world = simulation.world
    for (agent, start, size, _, _), turn in zip(figures, simulation.turns, strict=True):
        on_its_way = agent.goal == NONE or (phase < ARRIVED and not turn.had_goal)
        if turn.learner != turn.chooser or turn.aim == NONE or not on_its_way:
            continue
        cell = asked(world.name, partial(world.goal_cell, turn.aim))
        if isinstance(cell, Integral) and cell != NONE:
            end = geometry.center_of(int(cell))
            color = canvas.theme.agents[agent.index]
            if start != end:
                canvas.dashes(start, end, color, 1.5)
            canvas.shape(shapes.ring, end, size * (1 - 0.1 * (agent.index % 3)), color, 0.08)
