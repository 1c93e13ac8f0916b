"""A seat is one board's place in any layout. It draws the board, and answers the mouse there."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from itertools import compress
from typing import NamedTuple

from render.board import overlays
from render.board.asking import asked
from render.board.board import Motion, draw_board, draw_map
from render.board.findings import Findings
from render.board.geometry import Geometry
from render.drawing.box import Point
from render.drawing.canvas import Canvas, Region
from render.panels import touch
from render.session import boards, questions, touching
from render.session.player import WATCHABLE
from render.session.session import Session
from render.session.view import DEBUG, ROUTES, VALUES
from render.worlds.built_in import look_of
from sim.engine.grid import position
from sim.engine.layout import Agent, agent_label
from sim.running.simulation import Simulation
from sim.support.errors import UserError
from sim.worlds.building import AnyWorld
from sim.worlds.maps import Position


class Seat(NamedTuple):
    number: int
    simulation: Simulation
    geometry: Geometry


def on_board(session: Session, number: int) -> Simulation:
    simulation = session.player.shown(number)
    if session.controlled is not None and simulation.world.over and session.player.phase == 1:
        # The next key moves the agent from its start, so that is what to show.
        twin = simulation.copy()
        with suppress(UserError):  # the next step will say what is wrong
            twin.begin_episode()
            return twin
    return simulation


def motion_of(session: Session, number: int, simulation: Simulation) -> Motion:
    player = session.player
    if player.blurred:
        return Motion()
    life = min(max(player.speed, 2), WATCHABLE / 2)
    return Motion(max(player.phase, 0), player.trails[number].recent(simulation), life)


def heat_maps(session: Session, seats: Sequence[Seat]) -> Sequence[overlays.HeatMap | None]:
    """Return each board's overlay, all on one scale."""
    if session.view.overlay != VALUES:
        return [None] * len(seats)
    share = (overlays.IN_PLAY if session.player.moving else overlays.AT_REST) // len(seats)
    found = [
        overlays.heat_map(
            each.simulation, session.view.of_board(each.simulation), each.geometry, share
        )
        for each in seats
    ]
    return overlays.on_one_scale(found)


def draw_seat(
    canvas: Canvas,
    session: Session,
    seat: Seat,
    heat: overlays.HeatMap | None,
    found: Findings | None = None,
) -> None:
    number, simulation, geometry = seat
    view = session.view.of_board(simulation)
    if (lapse := session.player.lapse) and not heat:
        draw = partial(
            draw_map, canvas, geometry, look_of(type(simulation.world)), routes=lapse.routes[number]
        )
        # Boards take turns to be drawn afresh, so that no frame has them all.
        picture = lapse, lapse.picture(number / len(session.run.boards)), geometry.whole
        canvas.layer(("routes", number), picture, geometry.window, draw)
    else:
        if view.overlay == ROUTES and not found:
            found = Findings(routes=questions.routes(session, number).result or ())
        motion = motion_of(session, number, simulation)
        draw_board(canvas, geometry, simulation, view, motion, heat, ("board", number), found)
    if view.touching and view.layout == DEBUG:
        touch.draw_target(canvas, geometry)
    hint = _hint(canvas, session, seat, heat, found)
    canvas.regions.append(
        Region(geometry.window, hint, drag=_dragging(session, seat), wheel=geometry.zoom)
    )


def _agents_in(simulation: Simulation, cell: Position | None) -> list[int]:
    return [agent.index for agent in simulation.agents if position(agent.cell) == cell]


def _dragging(session: Session, seat: Seat) -> Callable[[Point, bool], None]:
    view, (number, simulation, geometry) = session.view, seat
    carry: Callable[[Point], None] | None = None

    def drag(point: Point, continuing: bool) -> None:
        nonlocal carry
        if continuing:
            if carry:
                carry(point)
            return
        boards.switch(session, number)
        cell, gauge = geometry.cell_under(point), touch.gauge_under(geometry, simulation, point)
        carry = partial(geometry.pan, geometry.whole.fractions(point))
        if there := [gauge[0]] if gauge else _agents_in(simulation, cell):
            session.pick(next((each for each in there if each > view.agent), there[0]))
            grabbed = touch.grab(session, geometry, view.agent, gauge[1] if gauge else None, point)
            carry, view.layout = grabbed if view.layout == DEBUG else None, DEBUG
        elif cell and view.touching and view.layout == DEBUG:
            touching.put_or_remove(session, cell)

    return drag


def _hint(
    canvas: Canvas,
    session: Session,
    seat: Seat,
    heat: overlays.HeatMap | None,
    found: Findings | None,
) -> str:
    view, (_, simulation, geometry) = session.view, seat
    cell = geometry.cell_under(canvas.pointer) if canvas.pointer else None
    hint = _describe_cell(simulation.world, cell) if cell else ""
    if cell and heat and heat.best.any():
        best = heat.on_show(geometry, heat.best)[
            cell[0] - geometry.rows.start, cell[1] - geometry.columns.start
        ]
        names = ", ".join(compress(simulation.world.action_names, best))
        hint += f". {'Tied' if best.sum() > 1 else 'Best'} here: {names}" * bool(names)
    if cell and found and (words := found.describe(cell, view.agent)):
        hint += f". {words}"
    if _agents_in(simulation, cell):
        hint += ". Click to see why it acts." if view.for_a_hall else ". Drag to move it."
    return hint


def _describe_cell(world: AnyWorld, cell: Position) -> str:
    look, parts = look_of(type(world)), []
    if found := look.things.get(int(world.contents[cell])):
        thing, label = found[0], look.label(*found)
        parts.append(f"{label}'s {thing.name}" if thing.owned else f"{thing.name} {label}".strip())
    for agent in world.agents:
        if position(agent.cell) == cell:
            facts = asked(world.name, partial(_describe_status, world, agent))
            parts += [f"{agent_label(agent.index)} ({facts})"] * bool(facts)
    return f"row {cell[0]}, column {cell[1]}{': ' * bool(parts)}{'; '.join(parts)}"


def _describe_status(world: AnyWorld, agent: Agent) -> str:
    return ", ".join(f"{name} {value}" for name, value in world.status(agent).items())
