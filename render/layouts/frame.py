"""A frame is made in two steps, for the window and for videos alike.

`prepare_frame` is the last part of updating: it asks the questions whose answers will be shown.
`draw_frame` in drawing.py then only reads, so drawing a frame twice changes nothing.
"""

from collections.abc import Sequence
from typing import NamedTuple

from render.charts.measure import Baselines, counts_steps
from render.drawing.canvas import Layers
from render.panels.common.transport import needs_action_buttons
from render.panels.pages.page import Page
from render.panels.pages.registry import page_to_show
from render.panels.watch.earnings import earnings
from render.panels.watch.groups import GroupStandings, group_standings
from render.panels.watch.trust import has_trust, recording_trust
from render.seeds.verdicts import pays_others
from render.session import Session
from render.state import view as views
from render.state.questions import Answer
from sim.inspection.questions.events import Lane
from sim.inspection.questions.habits import AgentRoutes
from sim.inspection.questions.sways import Sways, has_inputs
from sim.inspection.questions.value_history import ValueHistory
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
    baselines: Baselines
    trust: ValueHistory | None  # for Watch, if a strategy changes its weights
    groups: GroupStandings | None  # for Watch, if the agents are a crowd
    digest: str
    sways: Answer[Sways] | None  # for the inspector, if a network made the choice on show


def prepare_frame(session: Session, *, wait: bool = False) -> Frame:
    """Start whatever work the next frame needs. A film has to `wait` for every answer."""
    run, view, player, questions = session.run, session.view, session.player, session.questions
    session.fit_view()
    questions.begin_frame(wait=wait)
    lanes: list[Lane] = []
    page, trust, groups, digest, sways = None, None, None, "", None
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
        elif has_inputs(run.simulation, view.agent) and not player.outcomes:
            sways = questions.sways()
    elif view.layout == views.WATCH and run.simulation.scenario.is_crowd:
        groups = group_standings(run.timeline)
    elif view.layout == views.WATCH:
        view.saw_pay_for_others |= pays_others(earnings(run.timeline).amounts)
        if has_trust(run.simulation):
            trust = questions.about_episodes("trust", recording_trust).result
    routes: dict[int, Sequence[AgentRoutes]] = {}
    if view.overlay == views.ROUTES and not player.lapse:
        numbers = [run.current] if view.layout == views.BOARD else range(len(run.boards))
        routes = {each: questions.routes(each).result or () for each in numbers}
    baselines = _baselines(session, wait)
    answers = lanes, page, routes, baselines, trust, groups, digest, sways
    return Frame(session, view.framing, session.layers, *answers)


def _baselines(session: Session, wait: bool) -> Baselines:
    seeds = session.seeds
    shown = seeds.on_show if session.view.is_presentation else seeds.of_boards
    first, *others = (each.scenario for each in shown)
    world = first.world
    optimum = optimum_so_far(world, _OPTIMUM_SLICES) if counts_steps(world) else None
    one_task = all(each.world is world for each in others)
    return Baselines(optimum, seeds.random_result(first, wait=wait) if one_task else None)
