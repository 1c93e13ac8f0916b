"""Watch has one board at full height, and beside it the story of what happens there."""

from functools import partial

from render.board.geometry import Geometry
from render.charts.measure import curve_title
from render.charts.shares import draw_crowd_chart
from render.commands.table import command_button
from render.commands.touch import WALLS, Touch
from render.drawing import widgets
from render.drawing.box import Box
from render.drawing.canvas import Canvas, Region
from render.drawing.text import BODY, STRONG, TITLE
from render.drawing.widgets import NARROW_GAP, Button
from render.layouts.frame import Frame
from render.layouts.shared import draw_seeds_chart, shown_board
from render.panels.common.board import ShownBoard, draw_board_key, draw_boards
from render.panels.debug.board_panel import draw_things_in_hand
from render.panels.watch.relations import draw_groups_panel, draw_relations_panel
from render.panels.watch.tally import draw_tally, tally_height
from render.session import Session
from render.state.view import OFF, View
from render.worlds.built_in import look_of
from render.worlds.look import Look
from sim.experiments.samples import SAMPLE_SEEDS
from sim.history.set_ups import strategy_word
from sim.strategies.weights import MUTUALISM, SELFISH
from sim.worlds.contract.building import AnyWorld

_LEAST_RELATIONS, _LEAST_CURVE = 132, 200
_LEAST_CHART = 84
_BRUSHES = SELFISH, MUTUALISM, "reciprocity", "altruism", "predation"
_USUAL_LINES = 3  # are always left for the words, so that the chart does not jump
_CROWD_LINES = 2


def draw_watch(canvas: Canvas, box: Box, frame: Frame) -> None:
    session = frame.session
    view, board = session.view, shown_board(frame, session.run.current)
    shown, layout = board.simulation, session.simulation.scenario.map
    wanted = box.height * layout.width / layout.height
    side = max(min(box.width * 0.53, 480), box.width - wanted - NARROW_GAP)
    column, left = box.cut_right(min(side, box.width * 0.6), NARROW_GAP)
    height = tally_height(canvas, column.width, shown)
    if column.height - height - NARROW_GAP >= _LEAST_RELATIONS + _LEAST_CURVE:
        tally, column = column.cut_top(height, NARROW_GAP)
    else:  # Large text has taken the room, so the board gives way.
        column, left = box.cut_right(box.width * 0.55, NARROW_GAP)
        tally, left = left.cut_top(tally_height(canvas, left.width, shown), NARROW_GAP)
    height = min(column.height * 0.35, column.height - _LEAST_CURVE)
    relations, curve = column.cut_top(max(height, _LEAST_RELATIONS), NARROW_GAP)

    _draw_board(canvas, left, board, view, session.touch)
    draw_tally(canvas, tally, board, session.player)
    if frame.groups:
        draw_groups_panel(canvas, relations, session.simulation, view, frame.groups)
    else:
        inspect = session.navigator.inspect
        draw_relations_panel(canvas, relations, shown, session.timeline, view, frame.trust, inspect)
    _draw_curve(canvas, curve, frame)


def _draw_board(canvas: Canvas, box: Box, board: ShownBoard, view: View, touch: Touch) -> None:
    room, simulation = widgets.panel(canvas, box).inset(-10, -4), board.simulation
    footer, above = room.cut_bottom(32, 4)
    # A world with no pictures of its own has only plain shapes, which need a key.
    keyed = board.focus.overlay != OFF or type(look_of(type(simulation.world))) is Look
    touching = board.touching and canvas.has_controls
    painting = board.painting and canvas.has_controls
    room = above if keyed or touching or painting else room
    geometry = Geometry(
        room, simulation.world.plan.layout, view.camera_of(board.number), canvas.scale
    )
    (heat,) = draw_boards(canvas, [board], [geometry])
    if touching:
        _draw_touch_tools(canvas, footer.inset(4, 2), simulation.world, touch)
    elif painting:
        _draw_brushes(canvas, footer.inset(4, 2), view)
    elif keyed:
        draw_board_key(canvas, footer, simulation, board.focus, heat)


def _draw_brushes(canvas: Canvas, row: Box, view: View) -> None:
    """Offer as many strategies as fit."""
    names = {strategy_word(name).capitalize(): name for name in _BRUSHES}
    buttons = widgets.choices(names, view.brush, partial(setattr, view, "brush"))
    while buttons[2:] and widgets.row_width(canvas, buttons) > row.width:
        buttons.pop()
    row = widgets.button_row(canvas, row, buttons).inset(4, 0)
    if canvas.fits(words := "Drag to paint.", row):
        canvas.text(words, row, BODY, canvas.theme.mark)


def _draw_touch_tools(canvas: Canvas, row: Box, world: AnyWorld, touch: Touch) -> None:
    row = draw_things_in_hand(canvas, row, world, touch)
    row = widgets.button_row(canvas, row, [command_button("edit", "Draw a map")], from_right=True)
    lines = [f"Click a cell to drop {touch.thing_in_hand}.", "Click a cell."]
    if touch.thing_in_hand == WALLS:
        lines[0] = "Click or drag to build walls."
    canvas.text(
        canvas.first_that_fits(lines, row.inset(4, 0)), row.inset(4, 0), BODY, canvas.theme.mark
    )


def _draw_curve(canvas: Canvas, box: Box, frame: Frame) -> None:
    """Draw the chart of the seeds, with its heading above and its verdict below."""
    session, verdicts = frame.session, frame.session.verdicts
    row, body = widgets.panel(canvas, box).inset(0, -3).cut_top(24)
    if canvas.has_controls:
        row = widgets.button_row(canvas, row, _buttons(session), from_right=True)
        canvas.guide, body = body.cut_bottom(18)
    canvas.text_or_hint(curve_title(session.simulation.world), row, TITLE)
    verdict, reason = verdicts.on_the_change(), "" if frame.groups else verdicts.reason()
    lines = len(canvas.wrap(verdict, body.width, STRONG)) + len(canvas.wrap(reason, body.width))
    room = max(int((body.height - _LEAST_CHART) / BODY.line_height), 2)
    usual = _CROWD_LINES if frame.groups else _USUAL_LINES
    words, body = body.cut_bottom(min(max(lines, usual), room) * BODY.line_height, 1)
    rest = canvas.paragraph(verdict, words, STRONG)
    if reason and rest.height > 1:
        canvas.paragraph(reason, rest)
    canvas.regions.append(Region(words, f"{verdict} {reason}" if lines > room else ""))
    if frame.groups:
        draw_crowd_chart(canvas, body.inset(-8, 0), session.timeline, frame.baselines)
    else:
        draw_seeds_chart(canvas, body.inset(-8, 0), frame)


def _buttons(session: Session) -> list[Button]:
    alone = len(session.simulation.agents) == 1
    seeds = [] if session.seeds.wanted else [command_button("band", f"{SAMPLE_SEEDS} seeds")]
    return seeds if alone else [*seeds, command_button("dilemma")]
