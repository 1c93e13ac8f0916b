"""The strategy pad sets an agent's weight on its own reward against that on the others'."""

import math
from functools import partial

from render.commands import command_button
from render.drawing import shapes, widgets
from render.drawing.box import Box, Point
from render.drawing.canvas import CENTER, LEFT, RIGHT, Canvas, Region
from render.drawing.text import SMALL, Style
from render.drawing.widgets import Button
from render.session import changes, showcase
from render.session.session import Session
from sim.engine.layout import agent_label
from sim.strategies.weights import STRATEGIES, Stance, stance_of

_SNAP = 0.12  # a drag this near to a named strategy lands on it
_AXIS = Style(11)


def draw_strategy_panel(canvas: Canvas, box: Box, session: Session) -> None:
    keys = map(command_button, ("mutualism", "strategy"))
    buttons = [each._replace(label=each.key, key="") for each in keys]
    _, body = widgets.heading(canvas, widgets.panel(canvas, box), "Strategy", buttons)
    draw_strategy_pad(canvas, body.inset(-4, 0), session)


def draw_strategy_pad(canvas: Canvas, box: Box, session: Session, *, alone: bool = True) -> None:
    theme, simulation = canvas.theme, session.simulation
    stances = [
        stance_of(simulation.weights(agent), agent) for agent in range(len(simulation.agents))
    ]
    footer, box = box.cut_bottom(22, 0)
    if alone:
        footer = widgets.button_row(
            canvas, footer, [command_button("weights", "Pairs")], from_right=True, gap=3
        )
    if adaptation := simulation.adaptation(session.view.agent):
        row, box = box.cut_bottom(16)
        canvas.text(f"{adaptation} sets the weights", row, SMALL, theme.text, CENTER)
    side = min(box.width - 16, box.height - 56)
    pad = Box.around(box.center, side, side)
    canvas.rect(pad, theme.floor, 4)
    canvas.line([pad.at(0, 0.5), pad.at(1, 0.5)], theme.line)
    canvas.line([pad.at(0.5, 0), pad.at(0.5, 1)], theme.line)
    hint = "Drag to set how much an agent cares for its own reward, and for the others'"
    canvas.regions.append(Region(pad.inset(-10), hint, drag=partial(_drag, session, pad)))

    for agent, stance in enumerate(stances):
        canvas.line([pad.center, _spot(pad, stance)], theme.agents[agent], 2)
    canvas.text(
        "others' reward ↑", Box(pad.x + 4, pad.y + 16, side / 2 - 8, 14), _AXIS, theme.muted, RIGHT
    )
    canvas.text(
        "own reward →",
        Box(pad.center[0], pad.bottom - 30, side / 2 - 6, 14),
        _AXIS,
        theme.muted,
        RIGHT,
    )
    for name, stance in STRATEGIES.items():
        x, y = _spot(pad, stance)
        canvas.shape(shapes.disc, (x, y), 7, theme.muted)
        y += -19 * stance.others if stance.others else 18 * stance.own
        room = Box(
            pad.x - 6 * abs(stance.others) + 4, y - 8, side + 12 * abs(stance.others) - 8, 16
        )
        if not stance.others:
            room = (room.cut_right if stance.own > 0 else room.cut_left)(side / 2 - 4)[0]
        color = theme.text if stance in stances else theme.muted
        label = canvas.text(name, room, SMALL, color, RIGHT if stance.own > 0 else LEFT)
        hint = f"Its own reward × {stance.own:g}, and each other agent's × {stance.others:g}"
        canvas.regions.append(
            Button("", hint=hint, action=partial(showcase.choose_strategy, session, name)).region(
                label
            )
        )

    for agent, stance in enumerate(stances):
        # Agents with one strategy line up towards the middle, so that each can be seen.
        x, y = _spot(pad, stance)
        inward = -1 if stance.own >= 0 else 1
        rank = stances[:agent].count(stance)
        widgets.badge(
            canvas, (x + inward * 16 * rank, y), 17, agent_label(agent), theme.agents[agent]
        )
    own, others = stances[session.view.agent]
    words = f"{agent_label(session.view.agent)}: own {own:.2g}, others {others:.2g}"
    canvas.text_or_hint(words.replace("-", "−"), footer, SMALL, theme.agents[session.view.agent])


def _spot(pad: Box, stance: Stance) -> Point:
    return pad.at((1 + stance.own) / 2, (1 - stance.others) / 2)


def _drag(session: Session, pad: Box, point: Point, continuing: bool) -> None:
    across, down = pad.fractions(point)
    stance = Stance(round((2 * across - 1) * 20) / 20, round((1 - 2 * down) * 20) / 20)
    named = (each for each in STRATEGIES.values() if math.dist(each, stance) <= _SNAP)
    changes.set_stance(session, next(named, stance), continuing)
