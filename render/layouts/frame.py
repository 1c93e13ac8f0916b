"""A frame is made in two steps, for the window and for videos alike.

`prepare_frame` is the last part of updating: it asks the questions whose answers will be shown.
`draw_frame` in drawing.py then only reads, so drawing a frame twice changes nothing.
Every layout has boards and a chart, and the other functions here gather the values for those.
"""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from render.board.annotations import Annotations
from render.charts.measure import counts_steps, curve_title
from render.charts.panels import draw_run_curves, draw_seed_curves
from render.commands.table import command_button
from render.drawing import widgets
from render.drawing.box import Box
from render.drawing.canvas import Canvas, Layers
from render.panels.common.bars import needs_action_buttons
from render.panels.common.board import ShownBoard
from render.panels.pages.page import Page
from render.panels.pages.registry import page_to_show
from render.panels.watch.relations import earnings
from render.seeds.verdicts import pays_others
from render.session import Session
from render.state import view as views
from render.state.view import COMPARE, DEBUG, short_names
from sim.experiments.samples import SAMPLE_SEEDS
from sim.inspection.questions.events import Lane
from sim.inspection.questions.habits import AgentRoutes
from sim.running.simulation import Simulation
from sim.support.errors import UserError
from sim.worlds.contract.declarations import Optimum
from sim.worlds.contract.optimum import optimum_so_far

_OPTIMUM_SLICES = 4  # in a frame. On a large map, the optimum's line comes a few frames late.


class Frame(NamedTuple):
    """A frame is a session that is ready to be drawn, with the answers that it will show."""

    session: Session
    framing: str
    layers: Layers
    lanes: list[Lane]
    page: Page | None  # of Debug, unless that shows the inspector
    routes: dict[int, Sequence[AgentRoutes]]  # by board, for that overlay
    optimum: Optimum | None
    digest: str


def prepare_frame(session: Session, *, wait: bool = False) -> Frame:
    """Start whatever work the next frame needs. A film has to `wait` for every answer."""
    run, view, player, questions = session.run, session.view, session.player, session.questions
    session.fit_view()
    questions.begin_frame(wait=wait)
    lanes: list[Lane] = []
    page, digest = None, ""
    if view.layout == views.DEBUG:
        has_transport = view.framing == views.WINDOW and view.caption is None
        if has_transport and not (player.outcomes or player.blurred):
            lanes = questions.lanes().result or []
        if view.page != views.STEP and not needs_action_buttons(run.simulation, view):
            kind = page_to_show(view.page, player)
            page = kind(player, view, session.navigator, session.debugger, session.touch)
            page.ask(questions)
        elif view.tab == views.SETTINGS and not (player.moving or player.job):
            digest = questions.digest()
    elif view.layout == views.WATCH:
        view.saw_pay_for_others |= pays_others(earnings(run.timeline).amounts)
    routes: dict[int, Sequence[AgentRoutes]] = {}
    if view.overlay == views.ROUTES and not player.lapse:
        numbers = [run.current] if view.layout == views.BOARD else range(len(run.boards))
        routes = {each: questions.routes(each).result or () for each in numbers}
    first = session.seeds.on_show[0] if view.is_presentation else run.simulation
    world = first.scenario.world
    optimum = optimum_so_far(world, _OPTIMUM_SLICES) if counts_steps(world) else None
    return Frame(session, view.framing, session.layers, lanes, page, routes, optimum, digest)


def shown_board(frame: Frame, number: int, notes: Annotations | None = None) -> ShownBoard:
    """Return all that is needed to draw a board, with what a page has to show on it."""
    view, player = frame.session.view, frame.session.player
    simulation = player.shown(number)
    if view.steering and simulation.world.over and player.phase == 1:
        simulation = _at_next_start(simulation)
    if notes is None and number in frame.routes:
        notes = Annotations(routes=frame.routes[number])
    return ShownBoard(
        number,
        simulation,
        view.focus(simulation),
        player.motion(number, simulation),
        player.moving,
        player.lapse.picture_of(number, len(player.run.boards)) if player.lapse else None,
        notes,
        touching=view.touching and view.layout == DEBUG,
        agent_hint="Click to see why it acts." if view.is_presentation else "Drag to move it.",
        mouse=partial(frame.session.mouse.handler, number, simulation),
    )


def _at_next_start(simulation: Simulation) -> Simulation:
    """Return a copy at the start of the next episode, from where the next key will steer."""
    twin = simulation.copy()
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
    draw_run_curves(canvas, body, run, short_names(run), bands, agent, frame.optimum, seek)


def draw_seeds_chart(canvas: Canvas, box: Box, frame: Frame) -> None:
    """Draw each set-up's curve over many seeds. Watch adds the curve of the run on show."""
    session, lapse = frame.session, frame.session.player.lapse
    shown = session.verdicts.shown_samples(canvas.theme.boards)
    run = None if session.view.layout == COMPARE else session.timeline
    draw_seed_curves(canvas, box, shown, run, frame.optimum, lapse and (lapse, lapse.picture(0.9)))
