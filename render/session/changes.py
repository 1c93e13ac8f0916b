"""These commands edit the run on the current board."""

from render.session import playback
from render.session.notice import Notice
from render.session.session import Session
from sim.engine.layout import AGENT_NAMES
from sim.running.edits import ChangeSetting, Edit, Forget, SetStrategy, Steer, SwapLearner
from sim.running.transfer import current_scenario
from sim.scenarios.idle import idle_notices
from sim.strategies.weights import Stance, stance_of, starting_stance
from sim.support.errors import UserError
from sim.support.settings import Value


def edit(session: Session, change: Edit, *, continuing: bool = False) -> None:
    """Make an edit. A `continuing` one is undone together with the one before."""
    session.prepare_for_change()
    in_the_past = session.timeline.step < session.timeline.end
    session.run.edit(change, continuing=continuing)
    session.fit_view()
    if in_the_past:
        session.offer_undo("A new future starts here. The old one is kept as a branch.")


def swap(session: Session, learner: str) -> None:
    if any(session.simulation.learner(agent).name != learner for agent in session.targets):
        edit(session, SwapLearner(session.targets, learner))
        session.view.table = None


def set_stance(session: Session, stance: Stance, continuing: bool = False) -> None:
    count = len(session.simulation.agents)
    edit(session, SetStrategy.to(stance, session.targets, count), continuing=continuing)


def set_strategy(session: Session, given: object) -> None:
    """Take a strategy in any form that a scenario file does."""
    edit(session, SetStrategy.read(session.simulation.scenario, given, session.targets))


def set_weight(session: Session, agent: int, other: int, weight: float, continuing: bool) -> None:
    """Set how much one agent counts another's reward, or its own."""
    weights = list(session.simulation.weights(agent))
    weights[other] = weight
    edit(session, SetStrategy((agent,), (tuple(weights),)), continuing=continuing)


def mutualism_or_not(session: Session) -> str:
    return "self-improvement" if _strategy(session) == "mutualism" else "mutualism"


def next_strategy(session: Session, direction: int) -> str:
    scenario, now = session.simulation.scenario, _strategy(session)
    stances = {name: starting_stance(each.code) for name, each in scenario.strategies.items()}
    # A user's fixed weights are known by the weights alone, so two that are alike count once.
    shown: dict[str, str] = {}
    for name, stance in stances.items():
        if name in scenario.adaptations:
            shown[name] = name
        elif len(scenario.agents) > 1 or not stance.others:
            shown.setdefault(str(stance), name)
    place = list(shown).index(now) + direction if now in shown else 0
    return list(shown.values())[place % len(shown)]


def change_setting(session: Session, name: str, value: Value, continuing: bool = False) -> None:
    edit(session, ChangeSetting(session.targets, name, value), continuing=continuing)
    if continuing:
        return
    simulation, view, log = session.simulation, session.view, session.timeline.log
    own = view.only_that_agent and name not in simulation.scenario.world_settings
    given = f"{AGENT_NAMES[view.agent]}.{name}" if own else name
    for words in idle_notices([given], [current_scenario(simulation)]):
        session.notice = Notice(words, holds=lambda: session.timeline.log is log)


def double_memory_limit(session: Session) -> None:
    """Raise the limit on every board, since any of them can stop the rest."""
    run, setting = session.run, session.simulation.scenario.find_setting("memory_limit")
    lowest = min(int(board.simulation.value(setting.name)) for board in run.boards)
    if lowest >= setting.high:
        raise UserError(f"The memory limit is at its highest, {lowest:,} MB.")
    limit, current = int(min(2 * lowest, setting.high)), run.current
    for number, board in enumerate(run.boards):
        if int(board.simulation.value(setting.name)) < limit:
            run.current = number
            change_setting(session, setting.name, limit)
    run.current = current
    session.offer_undo(f"The tables may now fill {limit:,} MB.")


def forget(session: Session) -> None:
    edit(session, Forget(session.targets))
    session.offer_undo("This learner's tables were cleared.")


def toggle_control(session: Session) -> None:
    session.halt()
    session.player.settle()
    session.controlled = session.view.agent if session.controlled is None else None
    session.last_steer = None


def steer(session: Session, action: int) -> None:
    """Take one step with the controlled agent. An unbroken stretch of such steps is one undo."""
    if session.controlled is None:
        return
    timeline, last = session.timeline, session.last_steer
    unbroken = last and timeline.log[-1:] == (last,) and timeline.step == last.step + 1
    edit(session, Steer((session.controlled,), action), continuing=bool(unbroken))
    session.last_steer = timeline.log[-1]
    playback.step(session)


def _strategy(session: Session) -> str:
    simulation, agent = session.simulation, session.view.agent
    return simulation.adaptation(agent) or str(stance_of(simulation.weights(agent), agent))
