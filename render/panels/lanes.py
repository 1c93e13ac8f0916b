"""Lanes lay out what happened to each agent in the episode on show. They can be scrubbed."""

from dataclasses import replace
from functools import partial

import numpy as np

from render.drawing import shapes, widgets
from render.drawing.box import Box, Point
from render.drawing.canvas import Canvas, Region
from render.drawing.text import KEY
from render.drawing.theme import mix
from render.drawing.widgets import Button
from render.panels.timeline import Scale
from render.session import navigation, questions
from render.session.session import Session
from render.session.trail import KEPT
from render.worlds.built_in import look_of
from sim.engine.layout import NONE, agent_label
from sim.inspection.episodes import Happening, lane_of
from sim.inspection.wording import figure
from sim.worlds.building import AnyWorld
from sim.worlds.declarations import Event

_MOST_LANES = 3
_HEIGHT = 42
_LEAST_STEPS = 25  # that an unfinished episode is given room for


def height_of_lanes(session: Session) -> float:
    return _HEIGHT + 6 * (len(session.simulation.agents) > 2)


def draw_event(
    canvas: Canvas,
    center: Point,
    size: float,
    world: AnyWorld,
    event: Event,
    payee: int,
) -> None:
    """Draw the thing that an event is about, or else a mark for its kind."""
    theme, look = canvas.theme, look_of(type(world))
    name = look.event_things.get(event.name, event.name)
    if thing := next((each for each in world.legend if each.name == name), None):
        sprite = look.sprite(theme, thing, max(payee, 0) * thing.owned)
        canvas.shape(
            sprite.shape,
            center,
            size * sprite.key_size / (18 if sprite.fills_cell else 13),
            *sprite.style,
        )
    elif event.failure:
        canvas.rect(Box.around(center, size * 0.4, 4), mix(theme.panel, theme.bad, 0.6), 2)
    elif event not in world.events:
        canvas.shape(shapes.disc, center, size * 0.3, theme.muted)
    elif payee != NONE:
        canvas.shape(shapes.bead, center, size * 0.95, theme.agents[payee], theme.panel)
    else:
        canvas.shape(shapes.diamond, center, size * 0.8, theme.text)


def draw_lanes(canvas: Canvas, box: Box, session: Session) -> None:
    theme, player, shown = canvas.theme, session.player, session.player.shown()
    world, count = shown.world, len(shown.agents)
    first = min(session.view.agent, max(count - _MOST_LANES, 0))
    agents = range(first, min(first + _MOST_LANES, count))
    known = None if player.outcomes or player.blurred else questions.lanes(session)
    start, last = shown.step - world.episode_step, shown.step
    if known:
        start, last = min(known[0].first_step - 1, shown.step), max(known[0].last_step, last)
    finished = world.over or (known and shown.episode <= session.timeline.furthest.episodes)
    room = _LEAST_STEPS * 4 ** max(((last - start) // _LEAST_STEPS).bit_length() + 1 >> 1, 1)
    end = last if finished else max(start + min(room, world.setting("max_steps")), last)
    letters, track = box.cut_left(14, 10)
    scale = Scale(track.cut_right(8)[1], start, int(end))

    def seek(point: Point, _: bool) -> None:
        navigation.check_is_the_run(session)
        navigation.seek(session, min(max(scale.step_at(point), start + 1), last))

    canvas.regions.append(
        Region(track.inset(-6, 0), "This episode's events. Drag to move through it.", drag=seek)
    )
    rows = Box.around(box.center, box.width, min(box.height, 20 * len(agents))).rows(len(agents))
    latest = _since(session, agents, known[0].last_step if known else start)
    for agent, row, later in zip(agents, rows, latest, strict=True):
        seat, y = row._replace(width=letters.width), row.center[1]
        pick = Button("", hint=f"Inspect {agent_label(agent)}", action=partial(session.pick, agent))
        widgets.list_row(canvas, seat, pick)
        canvas.label(agent_label(agent), seat.center, KEY, theme.agents[agent])
        canvas.line([(scale.bar.x, y), (scale.bar.right, y)], theme.line, 2)
        if not player.blurred:
            happenings = known[agent].happenings if known else []
            _draw_lane(
                canvas,
                scale._replace(bar=scale.bar._replace(y=row.y, height=row.height)),
                session,
                agent,
                _joined(happenings, later),
            )
    if not player.blurred:
        canvas.rect(Box.around((scale.x_of(shown.step), box.center[1]), 2, box.height), theme.text)


def _since(session: Session, agents: range, step: int) -> list[list[Happening]]:
    """Return what the trail holds of the steps after the last that was replayed."""
    shown, trail = session.player.shown(), session.player.trails[session.run.current]
    prints = [each for each in trail.recent(shown, KEPT) if each.step > step]
    if not prints:
        return [[] for _ in agents]
    seen = {
        "step": np.array([each.step for each in prints]),
        "events": np.array([each.events for each in prints]),
        "cell": np.array([each.cells for each in prints]),
        "paid": np.array([each.paid for each in prints]),
    }
    return [lane_of(shown.world, each, shown.episode, seen).happenings for each in agents]


def _joined(earlier: list[Happening], later: list[Happening]) -> list[Happening]:
    """Return both lists, with what goes on from one into the other as one happening."""
    joined = {(each.name, each.last_step): each for each in earlier}
    for each in later:
        if begun := joined.pop((each.name, each.first_step - 1), None):
            each = replace(begun, last_step=each.last_step, reward=begun.reward + each.reward)
        joined[each.name, each.last_step] = each
    return sorted(joined.values(), key=lambda each: each.first_step)


def _draw_lane(
    canvas: Canvas, scale: Scale, session: Session, agent: int, happenings: list[Happening]
) -> None:
    world, size = session.player.shown().world, min(scale.bar.height, 17)
    events = {each.name: each for each in world.event_bits().values()}
    drawn: dict[str, float] = {}
    # The world's own events go on top of failures and exploring.
    for each in sorted(
        happenings,
        key=lambda each: (events[each.name] in world.events) + (not events[each.name].failure),
    ):
        event, x = events[each.name], scale.x_of(each.first_step)
        area = Box.around((x, scale.bar.center[1]), 10, scale.bar.height)
        if each.last_step > each.first_step:
            color = mix(
                canvas.theme.panel, canvas.theme.bad if event.failure else canvas.theme.muted, 0.6
            )
            span = scale.stretch(each.first_step, each.last_step, 4)
            canvas.rect(span, color)
        if x - drawn.get(each.name, -size) < 3:
            continue
        drawn[each.name] = x
        draw_event(canvas, area.center, size, world, event, each.payee)
        if not session.player.outcomes:
            steps = each.last_step - each.first_step + 1
            hint = f"{agent_label(agent)} {each.words} at {each.cell}"
            hint += f", for {steps:,} steps" * (
                steps > 1
            ) + f", paying {figure(each.reward)}" * bool(each.reward)
            go = partial(_go_to, session, agent, each.first_step)
            canvas.regions.append(
                Button("", hint=f"{hint}. Click to go there.", action=go).region(area)
            )


def _go_to(session: Session, agent: int, step: int) -> None:
    navigation.seek(session, step)
    session.pick(agent)
