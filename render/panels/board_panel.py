"""A board's panel adds its heading, scores and legend."""

import math
from functools import partial
from typing import NamedTuple

from render.board import overlays
from render.board.asking import asked
from render.board.findings import Findings
from render.board.geometry import Geometry, cell_size
from render.commands import command_button
from render.drawing import widgets
from render.drawing.box import Box
from render.drawing.canvas import CENTER, Canvas, Region
from render.drawing.text import BOLD, SMALL, STRONG, TITLE, Style
from render.drawing.widgets import Button
from render.panels import touch
from render.panels.keys import draw_key_in_use
from render.panels.seat import Seat, draw_seat, heat_maps, on_board
from render.session import boards
from render.session.session import Session, is_untrained
from render.session.view import (
    BOARD,
    DEBUG,
    OFF,
    board_name,
    describe_board,
)
from render.worlds.look import ARRIVED
from sim.engine.layout import agent_label
from sim.running.simulation import Simulation

_SCORE_WIDTH, _SCORE_HEIGHT = 66, 26
_ROOM_FOR_KEYS = 530
_LEAST_BOARD = 30


class _Panel(NamedTuple):
    seat: Seat
    footer: Box


def describe_learners(simulation: Simulation) -> str:
    agents = range(len(simulation.agents))
    titles = dict.fromkeys(simulation.learner(agent).title for agent in agents)
    strategies = dict.fromkeys(map(simulation.strategy_name, agents))
    learners = " and ".join(titles) if len(titles) <= 2 else "Mixed learners"
    return f"{learners} · {next(iter(strategies)) if len(strategies) == 1 else 'mixed strategies'}"


def draw_boards(canvas: Canvas, box: Box, session: Session, found: Findings | None = None) -> None:
    """Draw every board. What a question has `found` goes on the current one."""
    view = session.view
    numbers = [session.run.current] if view.layout == BOARD else range(len(session.run.boards))
    shown = [on_board(session, number) for number in numbers]
    lines = box.rows(2, widgets.GAP) if len(numbers) > 2 else [box]
    seats = [seat for line in lines for seat in line.columns(min(len(numbers), 2), widgets.GAP)]
    findings = {session.run.current: found}
    panels = [
        _draw_panel(canvas, seat, session, number, simulation, findings.get(number))
        for seat, number, simulation in zip(seats, numbers, shown, strict=False)
    ]
    heats = heat_maps(session, [each.seat for each in panels])
    for panel, heat in zip(panels, heats, strict=True):
        own = findings.get(panel.seat.number)
        draw_seat(canvas, session, panel.seat, None if own else heat, own)
        if (
            view.touching
            and canvas.has_controls
            and view.layout == DEBUG
            and panel.seat.number in findings
        ):
            touch.draw_tools(canvas, panel.footer, session)
        elif own:
            canvas.text_or_hint(own.key, panel.footer, SMALL, canvas.theme.muted, CENTER)
        else:
            _draw_footer(canvas, session, panel, heat)


def _draw_panel(
    canvas: Canvas,
    box: Box,
    session: Session,
    number: int,
    simulation: Simulation,
    found: Findings | None,
) -> _Panel:
    """Draw all but the board and its key, and return where those go."""
    view, run = session.view, session.run
    in_use = run.forked and number == run.current and view.layout == DEBUG and canvas.has_controls
    inside = widgets.panel(canvas, box, canvas.theme.accent if in_use else None).inset(-4, 0)
    canvas.regions.append(Region(box, click=lambda point: boards.switch(session, number)))
    inside = _draw_heading(canvas, inside, session, number, found.title if found else "")
    footer, inside = inside.cut_bottom(26, 6)
    room = _draw_scores(canvas, inside, session, simulation)
    geometry = Geometry(room, simulation.scenario.map, view.camera, canvas.scale)
    return _Panel(Seat(number, simulation, geometry), footer)


def _draw_footer(
    canvas: Canvas, session: Session, panel: _Panel, heat: overlays.HeatMap | None
) -> None:
    player, ((number, simulation, _), footer) = session.player, panel
    finished = player.shown(number).world
    if finished.over and player.phase >= ARRIVED and not player.blurred:
        words, style = str(asked(finished.name, finished.describe_episode)), Style(14, BOLD)
        pill = widgets.pill_box(canvas, words, footer.center, style)
        pill = Box.around(footer.center, min(pill.width, footer.width), pill.height)
        widgets.pill(canvas, pill, words, canvas.theme.accent, style)
    else:
        draw_key_in_use(canvas, footer, simulation, session.view, heat)


def _draw_heading(canvas: Canvas, box: Box, session: Session, number: int, subject: str) -> Box:
    run, simulation, theme = session.run, session.player.shown(number), canvas.theme
    row, rest = box.cut_top(26, 8)
    title, interactive = (
        subject or describe_learners(simulation),
        session.view.layout == DEBUG and canvas.has_controls,
    )
    if len(run.boards) > 2:
        title = f"{board_name(number, len(run.boards))} {title}"
    if interactive and run.forked:
        row = widgets.button_row(
            canvas, row, _board_buttons(session, number), from_right=True, gap=4
        )
    elif interactive:
        buttons = [
            command_button("overlay", active=session.view.overlay != OFF),
            command_button("touch", active=session.view.touching),
            command_button("control", active=session.controlled is not None),
        ]
        if row.width < _ROOM_FOR_KEYS:
            buttons = widgets.without_keys(buttons)
        row = widgets.button_row(canvas, row, buttons, from_right=True)
    blank = [agent for agent in range(len(simulation.agents)) if is_untrained(simulation, agent)]
    if session.player.outcomes:
        note = "outcome"
    elif blank and not session.player.training:
        note = "untrained" if len(blank) == len(simulation.agents) else "some untrained"
        note += ": press T" if interactive and session.view.caption is None else ""
    else:
        note = ""
    if note and len(run.boards) <= 2 and not subject:
        style = Style(11, BOLD)
        piece, row = row.cut_right(widgets.pill_box(canvas, note, row.center, style).width, 6)
        widgets.pill(canvas, piece.inset(0, 3.5), note, theme.mark, style)
    touch_button = command_button("touch", active=session.view.touching)
    spare = row.width - canvas.width_of(title, STRONG) - touch_button.width(canvas)
    if interactive and run.forked and number == run.current and spare >= 0:
        row = widgets.button_row(canvas, row, [touch_button], from_right=True)
    row, style = row.inset(2, 0), STRONG if interactive else TITLE
    if canvas.fits(title, row, style) or " · " not in title:
        canvas.text_or_hint(title, row, style)
    else:
        for words, line in zip(title.split(" · ", 1), row.inset(0, -3).rows(2), strict=True):
            canvas.text_or_hint(words, line, SMALL)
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
    if max(beside.width, above.height) < _LEAST_BOARD:
        return box  # the board matters more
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
        canvas.text(overlays.brief(agent.score), seat, STRONG)
    return board
