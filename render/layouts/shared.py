"""Every layout has boards and a chart. These functions gather the values for them."""

from contextlib import suppress
from functools import partial

from render.board.annotations import Annotations
from render.charts.measure import curve_title
from render.charts.panels import draw_run_curves, draw_seed_curves
from render.commands.table import command_button
from render.drawing import widgets
from render.drawing.box import Box
from render.drawing.canvas import LEFT, RIGHT, Canvas
from render.drawing.text import BODY
from render.layouts.frame import Frame
from render.panels.common.board import ShownBoard
from render.state.view import DEBUG, short_names
from sim.experiments.samples import SAMPLE_SEEDS
from sim.running.simulation import Simulation
from sim.support.errors import UserError


def shown_board(frame: Frame, number: int, notes: Annotations | None = None) -> ShownBoard:
    """Return all that is needed to draw a board, with what a page has to show on it."""
    view, player = frame.session.view, frame.session.player
    simulation = player.shown(number)
    game = frame.session.steering.game
    shows_end = game and game.over and view.is_presentation
    if view.steering and simulation.world.over and player.phase == 1 and not shows_end:
        simulation = _at_next_start(simulation)
    if notes is None and number in frame.routes:
        notes = Annotations(routes=frame.routes[number])
    steered = view.agent if view.steering and number == frame.session.run.current else None
    focus = view.focus(simulation)
    hint, mouse = "Drag to move {}.", partial(frame.session.mouse.handler, number, simulation)
    if view.is_presentation and not view.is_touching:
        hint = "Click to see why {} acts."
        if simulation.scenario.is_crowd:
            hint, mouse = "Click to follow {}.", partial(frame.session.crowd.handler, number)
    follows = view.camera.follows and view.is_presentation and number == frame.session.run.current
    return ShownBoard(
        number,
        simulation,
        focus if steered is None else focus._replace(outlined=False),
        player.motion(number, simulation),
        player.moving,
        player.lapse.picture_of(number, len(player.run.boards)) if player.lapse else None,
        notes,
        touching=view.is_touching,
        agent_hint=hint,
        mouse=mouse,
        painting=view.brush if view.is_painting(simulation) else "",
        inspect=partial(frame.session.navigator.inspect, focus.agent) if follows else None,
        steered=steered,
    )


def _at_next_start(simulation: Simulation) -> Simulation:
    """Return a copy at the start of the next episode, from where the next key will steer."""
    twin = simulation.copy(sharing_tables=True)
    with suppress(UserError):  # The next step will say what is wrong.
        twin.begin_episode()
        return twin
    return simulation


def draw_run_chart(canvas: Canvas, box: Box, frame: Frame) -> None:
    """Draw the learning curve of each board, under its heading."""
    session = frame.session
    run, bands, buttons = session.run, session.seeds.bands, []
    if session.view.layout == DEBUG:
        label = f"{SAMPLE_SEEDS} seeds"
        if not all(sample.done for sample in bands):
            label = f"{min(len(sample.runs) for sample in bands)} of {label}"
        buttons = [command_button("band", label, bool(bands))]
    _, body = widgets.heading(canvas, box, curve_title(run.simulation.world), buttons)
    agent, seek = session.view.agent, session.navigator.seek_episode
    draw_run_curves(canvas, body, run, short_names(run), bands, agent, frame.baselines, seek)


def draw_titled_seeds_chart(canvas: Canvas, box: Box, frame: Frame) -> None:
    session = frame.session
    beside, body = widgets.heading(canvas, box, curve_title(session.simulation.world))
    if count := min(len(sample.runs) for sample in session.seeds.on_show):
        note = f"mean and middle 80% of {count} seeds"
        place, body = (beside, body) if canvas.fits(note, beside) else body.cut_top(20, 4)
        canvas.text(note, place, BODY, canvas.theme.muted, RIGHT if place is beside else LEFT)
    draw_seeds_chart(canvas, body.inset(-6, 0), frame)


def draw_seeds_chart(canvas: Canvas, box: Box, frame: Frame) -> None:
    """Draw each set-up's curve over many seeds. Watch adds the curve of the run on show."""
    session, lapse = frame.session, frame.session.player.lapse
    shown = session.verdicts.shown_samples(canvas.theme)
    run = None if session.seeds.compares_boards else session.timeline
    draw_seed_curves(
        canvas, box, shown, run, frame.baselines, lapse and (lapse, lapse.picture(0.9))
    )
