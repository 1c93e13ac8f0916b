"""A board's panel adds its heading, scores and legend."""

import math
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import compress
from typing import NamedTuple

from render.board import overlays, senses
from render.board.asking import asked
from render.board.board import Motion, draw_board
from render.board.geometry import Geometry, cell_size
from render.commands import command_button
from render.drawing import widgets
from render.drawing.box import Box, Point
from render.drawing.canvas import CENTER, Canvas, Region
from render.drawing.text import BOLD, SMALL, STRONG, TITLE, Style
from render.drawing.widgets import Button
from render.panels.keys import draw_heat_key, draw_key
from render.session import boards
from render.session.player import WATCHABLE
from render.session.session import Session, is_untrained
from render.session.view import (
    BOARD,
    EVERYTHING,
    OFF,
    SENSES,
    VALUES,
    VISITS,
    board_name,
    describe_board,
)
from render.worlds.built_in import look_of
from render.worlds.look import ARRIVED
from sim.engine.grid import position
from sim.engine.layout import Agent, agent_label
from sim.running.simulation import Simulation
from sim.support.errors import UserError
from sim.worlds.building import AnyWorld
from sim.worlds.maps import Position

_SCORE_WIDTH, _SCORE_HEIGHT = 66, 26


class _Panel(NamedTuple):
    number: int
    simulation: Simulation
    geometry: Geometry
    footer: Box


def describe_learners(simulation: Simulation) -> str:
    agents = range(len(simulation.agents))
    titles = dict.fromkeys(simulation.learner(agent).title for agent in agents)
    strategies = dict.fromkeys(map(simulation.strategy_name, agents))
    learners = " and ".join(titles) if len(titles) <= 2 else "Mixed learners"
    return f"{learners} · {next(iter(strategies)) if len(strategies) == 1 else 'mixed strategies'}"


def draw_boards(canvas: Canvas, box: Box, session: Session) -> None:
    view = session.view
    numbers = [session.run.current] if view.layout == BOARD else range(len(session.run.boards))
    shown = [_on_board(session, number) for number in numbers]
    lines = box.rows(2, widgets.GAP) if len(numbers) > 2 else [box]
    seats = [seat for line in lines for seat in line.columns(min(len(numbers), 2), widgets.GAP)]
    panels = [
        _draw_panel(canvas, seat, session, number, simulation)
        for seat, number, simulation in zip(seats, numbers, shown, strict=False)
    ]
    heats: Sequence[overlays.HeatMap | None] = [None] * len(panels)
    if view.overlay in (VALUES, VISITS):
        share = (overlays.IN_PLAY if session.player.moving else overlays.AT_REST) // len(panels)
        found = [overlays.heat_map(each.simulation, view, each.geometry, share) for each in panels]
        heats = overlays.on_one_scale(found)
    for panel, heat in zip(panels, heats, strict=True):
        _fill_panel(canvas, session, panel, heat)


def _on_board(session: Session, number: int) -> Simulation:
    simulation = session.player.shown(number)
    if session.controlled is not None and simulation.world.over and session.player.phase == 1:
        # The next key moves the agent from its start, so that is what to show.
        twin = simulation.copy()
        with suppress(UserError):  # the next step will say what is wrong
            twin.begin_episode()
            return twin
    return simulation


def _draw_panel(
    canvas: Canvas, box: Box, session: Session, number: int, simulation: Simulation
) -> _Panel:
    """Draw all but the board and its key, and return where those go."""
    view, run = session.view, session.run
    in_use = run.forked and number == run.current and view.layout == EVERYTHING
    inside = widgets.panel(canvas, box, canvas.theme.accent if in_use else None).inset(-4, 0)
    canvas.regions.append(Region(box, click=lambda point: boards.switch(session, number)))
    inside = _draw_heading(canvas, inside, session, number)
    footer, inside = inside.cut_bottom(26, 6)
    room = _draw_scores(canvas, inside, session, simulation)
    geometry = Geometry(room, simulation.scenario.map, view.camera, canvas.scale)
    return _Panel(number, simulation, geometry, footer)


def _fill_panel(
    canvas: Canvas, session: Session, panel: _Panel, heat: overlays.HeatMap | None
) -> None:
    view, player, (number, simulation, geometry, footer) = session.view, session.player, panel
    finished = player.shown(number).world

    motion = Motion()
    if not player.blurred:
        life = min(max(player.speed, 2), WATCHABLE / 2)
        motion = Motion(max(player.phase, 0), player.trails[number].recent(simulation), life)

    draw_board(canvas, geometry, simulation, view, motion, heat, ("board", number))
    canvas.regions.append(_board_region(canvas, geometry, session, panel, heat))

    if finished.over and motion.phase >= ARRIVED and not player.blurred:
        words, style = str(asked(finished.name, finished.describe_episode)), Style(14, BOLD)
        pill = widgets.pill_box(canvas, words, footer.center, style)
        pill = Box.around(footer.center, min(pill.width, footer.width), pill.height)
        widgets.pill(canvas, pill, words, canvas.theme.accent, style)
    elif heat:
        draw_heat_key(canvas, footer, heat, simulation.world)
    elif view.overlay == SENSES:
        words = senses.describe_senses(canvas.theme, simulation, view.agent)
        lines = min(len(canvas.wrap(words, footer.width, SMALL)), 2)
        room = Box.around(footer.center, footer.width, lines * SMALL.line_height)
        canvas.paragraph(words, room, SMALL, canvas.theme.muted, CENTER)
        canvas.regions.append(Region(footer, words * (lines > 1)))
    else:
        draw_key(canvas, footer, simulation)


def _draw_heading(canvas: Canvas, box: Box, session: Session, number: int) -> Box:
    run, simulation, theme = session.run, session.player.shown(number), canvas.theme
    row, rest = box.cut_top(26, 8)
    title, interactive = describe_learners(simulation), session.view.layout == EVERYTHING
    if len(run.boards) > 2:
        title = f"{board_name(number, len(run.boards))} {title}"
    if interactive and run.forked:
        row = widgets.button_row(
            canvas, row, _board_buttons(session, number), from_right=True, gap=4
        )
    elif interactive:
        buttons = [
            command_button("overlay", active=session.view.overlay != OFF),
            command_button("control", active=session.controlled is not None),
        ]
        row = widgets.button_row(canvas, row, buttons, from_right=True)
    blank = [agent for agent in range(len(simulation.agents)) if is_untrained(simulation, agent)]
    if session.player.outcomes:
        note = "outcome"
    elif blank and not session.player.training:
        note = "untrained: press T" if interactive and session.view.caption is None else "untrained"
    else:
        note = ""
    if note and len(run.boards) <= 2:
        style = Style(11, BOLD)
        piece, row = row.cut_right(widgets.pill_box(canvas, note, row.center, style).width, 6)
        widgets.pill(canvas, piece.inset(0, 3.5), note, theme.mark, style)
    canvas.text(title, row.inset(2, 0), STRONG if interactive else TITLE)
    return rest


def _board_buttons(session: Session, number: int) -> list[Button]:
    count = len(session.run.boards)
    name = describe_board(number, count)
    keep, close = partial(boards.keep, session, number), partial(boards.close, session, number)
    buttons = [Button("Keep", hint=f"Go on with {name} alone", action=keep)]
    if count > 2:
        buttons.append(Button("×", hint=f"Close {name}", action=close))
    return buttons


def _draw_scores(canvas: Canvas, box: Box, session: Session, simulation: Simulation) -> Box:
    """Draw the scores beside the board or below it, and return the larger room for the board."""
    theme, count, layout = canvas.theme, len(simulation.agents), simulation.scenario.map
    across = min(count, int(box.width // (_SCORE_WIDTH + 8)) - 1)
    lines = math.ceil(count / across)
    columns = math.ceil((count + 1) / max(box.height // _SCORE_HEIGHT, 1))
    down = math.ceil((count + 1) / columns)
    column, beside = box.cut_right(columns * _SCORE_WIDTH, 8)
    strip, above = box.cut_bottom(lines * _SCORE_HEIGHT, 4)
    if cell_size(beside, layout) > cell_size(above, layout):
        board, height = beside, min(cell_size(beside, layout) * layout.height, box.height)
        column = Box.around(column.center, column.width, max(height, down * _SCORE_HEIGHT))
        lists = column._replace(height=down * _SCORE_HEIGHT).columns(columns)
        label, *seats = (seat for each in lists for seat in each.rows(down))
    else:
        board = above
        strip = Box.around(strip.center, 46 + across * (_SCORE_WIDTH + 8), strip.height)
        label, strip = strip.cut_left(46)
        seats = [seat for line in strip.rows(lines) for seat in line.columns(across, 8)]
    canvas.text("score", label, SMALL, theme.muted)
    for index, (agent, seat) in enumerate(zip(simulation.agents, seats, strict=False)):
        hint = (
            f"{agent_label(index)}'s reward in this episode. {simulation.learner(index).title}, "
            f"{simulation.strategy_name(index)}. Click to inspect it."
        )
        widgets.list_row(canvas, seat, Button("", hint=hint, action=partial(session.pick, index)))
        mark, seat = seat.cut_left(20, 5)
        widgets.badge(canvas, mark.center, 19, agent_label(index), theme.agents[index])
        score = (
            f"{agent.score:,.0f}" if 10 <= abs(agent.score) < 1e4 else overlays.compact(agent.score)
        )
        canvas.text(score.replace("-", "−"), seat, STRONG)
    return board


def _board_region(
    canvas: Canvas,
    geometry: Geometry,
    session: Session,
    panel: _Panel,
    heat: overlays.HeatMap | None,
) -> Region:
    number, simulation = panel.number, panel.simulation

    def press(point: Point, continuing: bool) -> None:
        if continuing:
            geometry.pan(session.view.dragging_from, point)
            return
        boards.switch(session, number)
        session.view.dragging_from = geometry.whole.fractions(point)
        cell = geometry.cell_under(point)
        there = [agent.index for agent in simulation.agents if position(agent.cell) == cell]
        if there:
            session.pick(int(next((each for each in there if each > session.view.agent), there[0])))

    cell = geometry.cell_under(canvas.pointer) if canvas.pointer else None
    hint = _describe_cell(simulation.world, cell) if cell else ""
    if cell and heat and heat.best.any():
        best = heat.on_show(geometry, heat.best)[
            cell[0] - geometry.rows.start, cell[1] - geometry.columns.start
        ]
        names = ", ".join(compress(simulation.world.action_names, best))
        hint += f". Best here: {names}" * bool(names)
    return Region(geometry.window, hint, drag=press, wheel=geometry.zoom)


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
