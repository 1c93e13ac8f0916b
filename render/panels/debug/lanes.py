"""Lanes show what happened to each agent in the episode on show. Dragging moves through it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from render.commands.navigator import Navigator
from render.drawing import shapes, widgets
from render.drawing.box import Box, Point
from render.drawing.canvas import Canvas, Region
from render.drawing.text import KEY
from render.drawing.theme import mix
from render.panels.common.timeline import StepAxis
from render.state.player import Player
from render.state.trail import KEPT
from render.worlds.built_in import look_of
from render.worlds.colors import agent_colors
from sim.engine.layout import NONE, agent_label
from sim.inspection.questions.events import EventSpan, Lane, lane_of
from sim.inspection.replays.budget import agents_on_show
from sim.inspection.wording import figure
from sim.running.simulation import Simulation
from sim.worlds.contract.building import AnyWorld
from sim.worlds.contract.declarations import Event

_LEAST_HEIGHT, _MOST_HEIGHT, _LANE = 42, 88, 14
_NEAREST_MARKS = 3  # Of marks that are nearer than this, only the first is drawn.
_LEAST_STEPS = 25  # The room for an unfinished episode is this many steps, times a power of 4.


def lanes_height(simulation: Simulation) -> float:
    return min(max(_LANE * len(agents_on_show(simulation, 0)), _LEAST_HEIGHT), _MOST_HEIGHT)


def draw_event(
    canvas: Canvas,
    center: Point,
    size: float,
    world: AnyWorld,
    event: Event,
    agent: int,
    payee: int,
) -> None:
    """Draw the thing that an event is about, or else a mark for its kind."""
    theme, look = canvas.theme, look_of(type(world))
    name = look.event_things.get(event.name, event.name)
    thing = next((each for each in world.legend if each.name == name), None)
    if thing and (look.shows_owners or not thing.owned):
        sprite = look.sprite(theme, thing, max(payee, 0) if thing.owned else 0)
        size = size * sprite.key_size / (18 if sprite.fills_cell else 13)
        canvas.shape(sprite.shape, center, size, *sprite.style)
    elif event.failure:
        canvas.rect(Box.around(center, size * 0.4, 4), mix(theme.panel, theme.bad, 0.6), 2)
    elif event not in world.events:
        canvas.shape(shapes.disc, center, size * 0.3, theme.muted)
    elif payee != NONE:
        in_crowd = theme.mark if payee == agent else theme.muted
        color = in_crowd if world.is_crowd else theme.agents[payee]
        canvas.shape(shapes.bead, center, size * 0.95, color, theme.panel)
    else:
        canvas.shape(shapes.diamond, center, size * 0.8, theme.text)


def draw_lanes(
    canvas: Canvas, box: Box, player: Player, known: list[Lane], chosen: int, navigator: Navigator
) -> None:
    """Draw the `known` lanes, which a replay has found, and the steps taken since that replay."""
    theme, shown = canvas.theme, player.shown()
    world, agents, colors = shown.world, agents_on_show(shown, chosen), agent_colors(theme, shown)
    start, last = shown.step - world.episode_step, shown.step
    if known:
        start, last = min(known[0].first_step - 1, shown.step), max(known[0].last_step, last)
    in_the_past = shown.episode <= player.run.timeline.furthest_simulation.episodes
    finished = world.over or (known and in_the_past)
    room = _LEAST_STEPS * 4 ** max(math.ceil(((last - start) // _LEAST_STEPS).bit_length() / 2), 1)
    end = last if finished else max(start + min(room, world.setting("max_steps")), last)
    letters, track = box.cut_left(34 if world.is_crowd else 14, 10)
    axis = StepAxis(track.cut_right(8)[1], start, int(end))

    def seek(point: Point, _: bool) -> None:
        player.refuse_during_outcome()
        navigator.seek(min(max(axis.step_at(point), start + 1), last))

    hint = "This episode's events. Drag to move through it."
    canvas.regions.append(Region(track.inset(-6, 0), hint, drag=seek))
    rows = Box.around(box.center, box.width, min(box.height, 20 * len(agents))).rows(len(agents))
    latest = _since(player, agents, known[0].last_step if known else start)
    lanes = []
    earlier = {each.agent: each.happenings for each in known}
    for agent, row, later in zip(agents, rows, latest, strict=True):
        slot, letter = row._replace(width=letters.width), agent_label(agent)
        if agent == chosen and len(agents) > 2:
            canvas.rect(row.inset(-3, 0), theme.raised, 4)
        widgets.list_row(canvas, slot, f"Inspect {letter}", partial(navigator.inspect, agent))
        canvas.label(letter, slot.center, KEY, colors[agent])
        spans = [] if player.blurred else _joined(earlier.get(letter, []), later)
        lane = axis._replace(bar=axis.bar._replace(y=row.y, height=row.height))
        lanes.append((lane, spans))
        if not player.outcomes and (agent == chosen or canvas.hovering(row)):
            _offer_events(canvas, lane, world, agent, spans, navigator)

    def draw() -> None:
        for agent, (lane, spans) in zip(agents, lanes, strict=True):
            _draw_lane(canvas, lane, world, agent, spans)

    # Eight lanes hold hundreds of marks, so their pixels are kept until a step adds one.
    key = tuple((lane, *spans) for lane, spans in lanes), chosen
    canvas.layer("lanes", key, track.inset(-9, -2), draw)
    if not player.blurred:
        canvas.rect(Box.around((axis.x_of(shown.step), box.center[1]), 2, box.height), theme.text)


def _since(player: Player, agents: Sequence[int], step: int) -> list[list[EventSpan]]:
    """Return what happened to each agent after `step`, as far as the trail reaches back."""
    shown, trail = player.shown(), player.trails[player.run.current]
    prints = [each for each in trail.recent(shown, KEPT) if each.step > step]
    if not prints:
        return [[] for _ in agents]
    steps, found = np.array([each.step for each in prints]), []
    for agent in agents:
        payees = [each.agents["_payee"][agent] for each in prints] if shown.world.is_crowd else []
        seen = {
            "step": steps,
            "events": np.array([each.events[agent] for each in prints]),
            "cell": np.array([each.cells[agent] for each in prints]),
            "paid": np.array([each.paid[agent] for each in prints]),
            "_payee": np.array(payees),
        }
        found.append(lane_of(shown.world, agent, shown.episode, seen).happenings)
    return found


def _joined(earlier: list[EventSpan], later: list[EventSpan]) -> list[EventSpan]:
    """Join two lists. A happening that goes on from the first into the second becomes one."""
    joined = {(each.name, each.last_step): each for each in earlier}
    for each in later:
        if begun := joined.pop((each.name, each.first_step - 1), None):
            each = replace(begun, last_step=each.last_step, reward=begun.reward + each.reward)
        joined[each.name, each.last_step] = each
    return sorted(joined.values(), key=lambda each: each.first_step)


def _marks(
    axis: StepAxis, world: AnyWorld, spans: list[EventSpan]
) -> Iterator[tuple[Event, EventSpan, Point]]:
    """Yield the spans that get a mark, with its place. The world's own come last, on top."""
    events = {each.name: each for each in world.event_bits().values()}
    height = {name: sum([each in world.events, not each.failure]) for name, each in events.items()}
    marked: dict[str, float] = {}
    for each in sorted(spans, key=lambda each: height[each.name]):
        if (x := axis.x_of(each.first_step)) - marked.get(each.name, -math.inf) >= _NEAREST_MARKS:
            marked[each.name] = x
            yield events[each.name], each, (x, axis.bar.center[1])


def _draw_lane(
    canvas: Canvas, axis: StepAxis, world: AnyWorld, agent: int, spans: list[EventSpan]
) -> None:
    theme, y, size = canvas.theme, axis.bar.center[1], min(axis.bar.height, 17)
    canvas.line([(axis.bar.x, y), (axis.bar.right, y)], theme.line, 2)
    failures = {each.name for each in world.events if each.failure}
    for each in spans:
        if each.last_step > each.first_step:
            color = mix(theme.panel, theme.bad if each.name in failures else theme.muted, 0.6)
            canvas.rect(axis.stretch(each.first_step, each.last_step, 4), color)
    for event, each, center in _marks(axis, world, spans):
        draw_event(canvas, center, size, world, event, agent, each.payee)


def _offer_events(
    canvas: Canvas,
    axis: StepAxis,
    world: AnyWorld,
    agent: int,
    spans: list[EventSpan],
    navigator: Navigator,
) -> None:
    for _, each, center in _marks(axis, world, spans):
        hint = f"{agent_label(agent)} {each.words} at {each.cell}"
        if each.last_step > each.first_step:
            hint += f", for {each.last_step - each.first_step + 1:,} steps"
        if world.is_crowd and each.payee >= 0 and each.payee != agent:
            hint = hint.replace("another's", f"{agent_label(each.payee)}'s")
        if each.reward:
            hint += f", which brought the whole group {figure(each.reward)}"
        area = Box.around(center, 10, axis.bar.height)
        go = partial(_go_to, navigator, agent, each.first_step)
        widgets.hotspot(canvas, area, f"{hint}. Click to go there.", go)


def _go_to(navigator: Navigator, agent: int, step: int) -> None:
    navigator.seek(step)
    navigator.pick(agent)
