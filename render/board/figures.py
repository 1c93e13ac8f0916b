"""The agents, and what follows them about: trails, aims and floating rewards."""

import math
from collections.abc import Sequence
from functools import partial
from numbers import Integral
from typing import NamedTuple

from render.board.geometry import Geometry
from render.board.user_code import result_or_error
from render.drawing import shapes, sprites
from render.drawing.box import Box, Point
from render.drawing.canvas import Canvas
from render.drawing.text import BOLD, Style
from render.drawing.theme import mix
from render.state.time_lapse import RecentMoves
from render.state.trail import LENGTH, Footprint
from render.worlds.look import ARRIVED, ROOMY, Look
from sim.engine.grid import EMPTY, WALL, neighbour
from sim.engine.layout import NONE, Agent, agent_label
from sim.records.record import Records
from sim.running.simulation import Simulation
from sim.worlds.contract.building import AnyWorld

_BESIDE = (0, -1), (0, 1), (1, 0), (-1, 0), (1, -1), (-1, -1), (1, 1), (-1, 1)
_MOST_MOVES = 300
_LEAST_LABELLED = 150  # the room for a board on which words would not drown the rest


class Figure(NamedTuple):
    agent: Agent
    center: Point
    size: float
    angle: float
    spent: bool


def place_figures(
    geometry: Geometry, world: AnyWorld, look: Look, phase: float, shown: Records[Agent]
) -> list[Figure]:
    agents = world.agents
    eased = phase * phase * (3 - 2 * phase) if world.episode_step else 1.0
    cells, before = agents["cell"].tolist(), agents["cell_before"].tolist()
    figures = []
    for index, agent in enumerate(agents):
        share, action = eased, world.actions[agent.action]
        start, end = _slot(geometry, before, index), _slot(geometry, cells, index)
        way = agent.heading if action.forward else action.heading
        stayed = cells[index] == before[index]
        if eased < 1 and stayed and way is not None and look.was_blocked(world, agent):
            end = *geometry.center_of(neighbour(cells[index], way)), end[2]
            share = 0.16 * math.sin(math.pi * share)
        x, y, size = (a + (b - a) * share for a, b in zip(start, end, strict=True))
        turned = (agent.heading - agent.heading_before + 1) % 4 - 1
        angle = round((agent.heading - turned * (1 - eased)) * 9) * 10 % 360
        figures.append(Figure(shown[index], (x, y), size, angle, look.is_spent(shown[index])))
    return figures


def _slot(geometry: Geometry, cells: list[int], index: int) -> tuple[float, float, float]:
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
    color = mix(theme.agents[index], theme.floor, 0.58 if dim else 0)
    look.draw_body(canvas, center, size, color, angle)
    back, turn = size * 0.07 * look.facing, math.radians(angle)  # clear of its eyes
    middle = center[0] - back * math.sin(turn), center[1] + back * math.cos(turn)
    canvas.letter(agent_label(index), middle, max(size * 0.34, 8))


def draw_figures(
    canvas: Canvas,
    world: AnyWorld,
    look: Look,
    figures: list[Figure],
    phase: float,
    picked: int | None,
) -> None:
    for agent, center, size, angle, spent in figures:
        if agent.index == picked and len(figures) > 1:
            canvas.shape(sprites.outline, center, size * 1.04, canvas.theme.text)
        draw_figure(canvas, center, size, look, agent.index, angle, spent)
        look.decorate(canvas, world, agent, center, size, phase)


def draw_pay(
    canvas: Canvas,
    geometry: Geometry,
    world: AnyWorld,
    figures: list[Figure],
    trail: Sequence[Footprint],
    phase: float,
    life: float,
) -> None:
    """Show each agent's latest pay for `life` steps, on bare floor near where it was earned."""
    taken = [Box.around(each.center, each.size * 0.9, each.size * 0.9) for each in figures]
    roomy = geometry.size >= ROOMY
    if min(geometry.room.width, geometry.room.height) < _LEAST_LABELLED:
        return
    style = Style(min(max(geometry.size * 0.27, 10), 16), BOLD)

    def is_free(box: Box) -> bool:
        inner = box.inset(2)
        corners = (inner.at(across, down) for across in (0, 0.25, 0.5, 0.75, 1) for down in (0, 1))
        cells = {geometry.cell_under(each) for each in corners}
        bare = all(cell and world.contents[cell] in (EMPTY, WALL) for cell in cells)
        return bare and not any(map(box.overlaps, taken))

    for index in range(len(figures)):
        paying = next((each for each in reversed(trail) if any(each.paid[index])), None)
        age = (trail[-1].step - paying.step + phase - ARRIVED) / life if paying else 1
        if not (paying and 0 <= age < 1):
            continue
        x, y = geometry.center_of(paying.cells[index])
        for payee, amount in (each for each in enumerate(paying.paid[index]) if each[1]):
            whom = f"{' for ' if roomy else '→'}{agent_label(payee)}" * (payee != index)
            words = f"{amount:+.4g}{whom}".replace("-", "−")
            width, height = (
                canvas.width_of(words, style) + 4,
                max(style.size, canvas.least_text) + 2,
            )
            across, down = (geometry.figure + width) / 2 + 1, (geometry.figure + height) / 2 + 1
            slots = (Box.around((x + a * across, y + b * down), width, height) for a, b in _BESIDE)
            if slot := next(
                filter(is_free, (each.kept_in(geometry.window) for each in slots)), None
            ):
                taken.append(slot)
                faded = round(max(0, age - 0.75) * 3, 1)
                color = mix(canvas.theme.agents[payee], canvas.theme.floor, faded)
                canvas.rect(slot, canvas.theme.floor, 4)
                canvas.label(words, slot.center, style, color)


def draw_routes(canvas: Canvas, geometry: Geometry, routes: RecentMoves, agent_count: int) -> None:
    """Draw each move the bolder, the more of the latest episodes had it."""
    theme, widest = canvas.theme, max(geometry.size * min(0.2, 0.6 / agent_count), 1.5)
    strongest = sorted(routes.weights.items(), key=lambda each: each[1])[-_MOST_MOVES:]
    for (agent, *cells), weight in strongest:
        shift = (agent - (agent_count - 1) / 2) * widest
        ends = [(x + shift, y + shift) for x, y in map(geometry.center_of, cells)]
        canvas.line(
            ends, mix(theme.floor, theme.agents[agent], 0.1 + 0.9 * weight), widest * weight
        )


def draw_trails(
    canvas: Canvas,
    geometry: Geometry,
    figures: list[Figure],
    trail: Sequence[Footprint],
    phase: float,
) -> None:
    theme, width = canvas.theme, min(max(geometry.size * 0.07, 1.5), 5)
    # On a small map a long trail would cover every cell.
    length = min(LENGTH, max(geometry.layout.width * geometry.layout.height // 2, 10))
    trail = trail[-length:]
    for index, figure in enumerate(figures):
        # Side by side, so that one agent's trail does not hide another's.
        shift = (index - (len(figures) - 1) / 2) * min(
            width * 1.3, geometry.size / 2 / len(figures)
        )
        for age, each in zip(range(len(trail) - 1, -1, -1), trail, strict=True):
            if each.before[index] != each.cells[index]:
                end = geometry.center_of(each.cells[index])
                if not age and phase < 1:
                    end = figure.center
                ends = [
                    (x + shift, y + shift) for x, y in (geometry.center_of(each.before[index]), end)
                ]
                canvas.line(
                    ends, mix(theme.floor, theme.agents[index], 0.6 - 0.5 * age / length), width
                )


def draw_aims(
    canvas: Canvas, geometry: Geometry, simulation: Simulation, figures: list[Figure]
) -> None:
    world = simulation.world
    for (agent, start, size, _, _), turn in zip(figures, simulation.turns, strict=True):
        if turn.learner != turn.chooser or turn.aim == NONE or agent.goal != NONE:
            continue
        cell = result_or_error(world.name, partial(world.goal_cell, turn.aim))
        if isinstance(cell, Integral) and cell != NONE:
            end = geometry.center_of(int(cell))
            color = canvas.theme.agents[agent.index]
            if start != end:
                canvas.dashes(start, end, color, 1.5)
            canvas.shape(shapes.ring, end, size * (1 - 0.1 * (agent.index % 3)), color, 0.08)
