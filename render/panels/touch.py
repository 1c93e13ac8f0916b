"""The mouse can touch the world: drag an agent or its gauge, and put down or take away a thing."""

from collections.abc import Callable
from functools import partial

from render.board.geometry import Geometry
from render.drawing import sprites, widgets
from render.drawing.box import Box, Point
from render.drawing.canvas import Canvas
from render.drawing.text import SMALL
from render.drawing.widgets import Button
from render.session import touching
from render.session.session import Session
from render.worlds.built_in import look_of
from render.worlds.look import ROOMY
from sim.engine.grid import position
from sim.engine.layout import agent_label
from sim.running.episode_edits import gauge_range, loose_things
from sim.running.simulation import Simulation

_SLACK = 4  # a click may slip this far, and still be no drag
_WIDEST_SLID = 10**6  # a gauge with no bounds can only be typed


def gauge_under(geometry: Geometry, simulation: Simulation, point: Point) -> tuple[int, Box] | None:
    """Return the agent whose gauge is drawn at a point, and its bar."""
    look = look_of(type(simulation.world))
    for agent in simulation.agents if geometry.size >= ROOMY else ():
        bar = look.gauge_bar(geometry.center_of(agent.cell), geometry.figure)
        if bar and bar.inset(-3, -4).holds(point):
            return agent.index, bar
    return None


def grab(
    session: Session, geometry: Geometry, agent: int, bar: Box | None, pressed: Point
) -> Callable[[Point], None]:
    """Return what a drag does from here on: it moves an agent or sets its gauge, as one edit."""
    edited = False

    def drag(point: Point) -> None:
        nonlocal edited
        world, cell = session.simulation.world, geometry.cell_under(point)
        if agent >= world.agent_count:
            return
        if bar:
            if edited or abs(point[0] - pressed[0]) > _SLACK:
                share = bar.fractions(point)[0]
                touching.slide_gauge(session, agent, world.gauges[0].name, share, edited)
                edited = True
        elif cell and (edited or cell != geometry.cell_under(pressed)):
            taken = any(position(each.cell) == cell for each in world.agents)
            if not taken and world.layout.is_open(*cell):
                touching.move(session, agent, cell, edited)
                edited = True

    return drag


def draw_target(canvas: Canvas, geometry: Geometry) -> None:
    if (
        cell := canvas.pointer
        and canvas.hovering(geometry.window)
        and geometry.cell_under(canvas.pointer)
    ):
        canvas.shape(sprites.outline, geometry.center(*cell), geometry.size, canvas.theme.mark)


def draw_tools(canvas: Canvas, box: Box, session: Session) -> None:
    """Draw the things that a click can put down, and the inspected agent's gauges."""
    theme, view, world = canvas.theme, session.view, session.simulation.world
    look, in_hand = look_of(type(world)), touching.thing_in_hand(session)
    for thing in loose_things(world)[: int(box.width // 90)]:
        seat, box = box.cut_left(box.height, 4)
        hint = f"A click on the board puts down {thing.name}, or takes away what is there"
        choose = partial(setattr, view, "thing", thing.name)
        widgets.button(
            canvas, seat, Button("", hint=hint, action=choose, active=thing.name == in_hand)
        )
        sprite = look.sprite(theme, thing, 0)
        canvas.shape(sprite.shape, seat.center, sprite.key_size, *sprite.style)
    for gauge in world.gauges[: int(box.width // 190)]:
        seat, box = box.cut_right(190, 6)
        limits, now = gauge_range(world, gauge.name), world.agents[view.agent][gauge.name]
        hint = f"{agent_label(view.agent)}'s {gauge.name}"
        typed = Button(
            f"{now:,}",
            hint=f"Type {hint}",
            action=partial(touching.type_gauge, session, view.agent, gauge.name),
        )
        label, seat = widgets.button_row(canvas, seat, [typed], from_right=True).cut_left(46)
        canvas.text(gauge.name, label, SMALL, theme.muted)
        if 0 < limits.high - limits.low <= _WIDEST_SLID:
            share = (now - limits.low) / (limits.high - limits.low)
            slide = partial(touching.slide_gauge, session, view.agent, gauge.name)
            widgets.slider(canvas, seat, min(share, 1), slide, hint)
    box = box.inset(4, 0)
    advice = [
        "Click a cell to put down or take away. Drag an agent.",
        "Click a cell, or drag an agent.",
    ]
    advice = advice if in_hand else ["Drag an agent to move it."]
    if words := next((each for each in advice if canvas.fits(each, box, SMALL)), ""):
        canvas.text(words, box, SMALL, theme.muted)
