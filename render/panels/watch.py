"""Watch has one board at full height, and beside it the story of what happens there."""

from functools import partial

from render.board.geometry import Geometry
from render.commands import command_button
from render.drawing import widgets
from render.drawing.box import Box
from render.drawing.canvas import RIGHT, Canvas
from render.drawing.text import BODY, STRONG, TITLE
from render.drawing.widgets import HALL_GAP, Button
from render.panels import relations
from render.panels.aims import draw_aims, weighed_aims
from render.panels.keys import draw_key_in_use
from render.panels.plot import curve_title
from render.panels.seat import Seat, draw_seat, heat_maps, on_board
from render.panels.seeds_chart import draw_seeds_chart
from render.panels.steering import draw_actions, needs_buttons
from render.panels.tally import draw_tally, tally_height
from render.session import verdicts
from render.session.session import Session
from render.session.view import OFF
from render.worlds.built_in import look_of
from render.worlds.look import Look
from sim.experiments.samples import SAMPLE_SEEDS
from sim.history.set_ups import strategy_word
from sim.running.simulation import Simulation

_LEAST_RELATIONSHIP, _LEAST_CURVE = 112, 210
_TITLE_WIDTH = 165


def draw_watch(canvas: Canvas, box: Box, session: Session) -> None:
    shown, layout = on_board(session, session.run.current), session.simulation.scenario.map
    wanted = box.height * layout.width / layout.height
    side = max(min(box.width * 0.53, 480), box.width - wanted - HALL_GAP)
    column, board = box.cut_right(min(side, box.width * 0.6), HALL_GAP)
    height = tally_height(canvas, column.width, shown)
    if column.height - height - HALL_GAP >= _LEAST_RELATIONSHIP + _LEAST_CURVE:
        tally, column = column.cut_top(height, HALL_GAP)
    else:  # large text has taken the room, so the board gives way
        column, board = box.cut_right(box.width * 0.55, HALL_GAP)
        tally, board = board.cut_top(tally_height(canvas, board.width, shown), HALL_GAP)
    _draw_board(canvas, board, session, shown)
    draw_tally(canvas, tally, session, shown)
    height = min(column.height * 0.36, column.height - _LEAST_CURVE)
    middle, curve = column.cut_top(max(height, _LEAST_RELATIONSHIP), HALL_GAP)
    _draw_relationship(canvas, middle, session, shown)
    if needs_buttons(session):
        canvas.guide, curve = curve.cut_bottom(40)
        draw_actions(canvas, curve, session)
    else:
        _draw_curve(canvas, curve, session)


def _draw_board(canvas: Canvas, box: Box, session: Session, shown: Simulation) -> None:
    room = widgets.panel(canvas, box).inset(-10, -4)
    footer, above = room.cut_bottom(32, 4)
    # A world with no pictures of its own has only plain shapes, which need their names.
    keyed = session.view.overlay != OFF or type(look_of(type(shown.world))) is Look
    geometry = Geometry(
        above if keyed else room, shown.scenario.map, session.view.camera, canvas.scale
    )
    seat = Seat(session.run.current, shown, geometry)
    (heat,) = heat_maps(session, [seat])
    draw_seat(canvas, session, seat, heat)
    if keyed:
        draw_key_in_use(canvas, footer, shown, session.view, heat)


def _draw_relationship(canvas: Canvas, box: Box, session: Session, shown: Simulation) -> None:
    view, aims, earned = session.view, weighed_aims(shown), relations.earnings(session)
    row, body = widgets.panel(canvas, box).inset(0, -3).cut_top(26, 3)
    names = {strategy_word(shown.strategy_name(agent)) for agent in session.targets}
    name = names.pop() if len(names) == 1 else "mixed"
    name = "own weights" if name.startswith("(") else name
    buttons = [
        command_button("mutualism", canvas.shortened(name.capitalize(), 120, STRONG), True),
        command_button("strategy", "Another"),
        command_button("weights"),
    ]
    # The buttons leave room for the title or the tabs.
    used = widgets.button_row(canvas, row.cut_left(_TITLE_WIDTH)[1], buttons, from_right=True)
    row = row._replace(width=used.right - row.x)
    if not canvas.has_controls:
        words = f"{shown.learner(view.agent).title}, {name}"
        row = row.cut_right(
            canvas.text(words, row.cut_right(row.width / 2)[0], STRONG, align=RIGHT).width, 8
        )[1]
    view.saw_pay_for_others |= verdicts.pays_others(earned.amounts)
    title = f"Who {'works' if view.saw_pay_for_others else 'cares'} for whom"
    if aims and canvas.has_controls:
        tabs = [
            Button(
                label, action=partial(setattr, view, "shows_aims", on), active=view.shows_aims == on
            )
            for label, on in (("Aims", True), ("For whom", False))
        ]
        widgets.button_row(canvas, row, tabs, gap=3)
    else:
        canvas.text_or_hint("What each aims for" if aims and view.shows_aims else title, row, TITLE)
    if aims and view.shows_aims:
        draw_aims(canvas, body, aims, view.agent, shown.world.cost_name)
    else:
        relations.draw_relations(canvas, body, session, earned)


def _draw_curve(canvas: Canvas, box: Box, session: Session) -> None:
    row, body = widgets.panel(canvas, box).inset(0, -3).cut_top(24)
    buttons = [seeds_button(session)]
    if verdicts.misleading(session) and not session.player.training:
        buttons = [command_button("typical")]
    row = widgets.button_row(canvas, row, buttons, from_right=True)
    if not canvas.has_controls:
        canvas.text(
            verdicts.describe_seed(session, session.run.current),
            row,
            BODY,
            canvas.theme.muted,
            RIGHT,
        )
    canvas.text_or_hint(curve_title(session.simulation.world), row, TITLE)
    if canvas.has_controls:
        canvas.guide, body = body.cut_bottom(18)
    verdict = verdicts.on_the_change(session)
    lines = min(max(len(canvas.wrap(verdict, body.width)), 2), 4)
    words, body = body.cut_bottom(lines * BODY.line_height, 1)
    canvas.paragraph(verdict, words)
    draw_seeds_chart(canvas, body.inset(-8, 0), session)


def seeds_button(session: Session) -> Button:
    seeds = session.seeds
    count = min(len(each.runs) for each in seeds.on_show)
    progress = f"{count} of " * (seeds.wanted and count < SAMPLE_SEEDS)
    return command_button(
        "band", f"{progress}{SAMPLE_SEEDS} seeds", seeds.wanted and bool(progress)
    )
