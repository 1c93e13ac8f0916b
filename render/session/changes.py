"""These commands edit the run on the current board."""

from render.session import playback
from render.session.session import Session
from sim.running.edits import ChangeSetting, Edit, Forget, SetStrategy, Steer, SwapLearner
from sim.strategies.weights import STRATEGIES, Stance, stance_of
from sim.support.errors import UserError
from sim.support.settings import Value


def edit(session: Session, change: Edit, *, continuing: bool = False) -> None:
    """Make an edit. A `continuing` one is undone together with the one before."""
    session.prepare_for_change()
    in_the_past = session.timeline.step < session.timeline.end
    session.run.edit(change, continuing=continuing)
    if in_the_past:
        session.offer_undo("A new future starts here. The old one is kept as a branch.")


def swap(session: Session, learner: str) -> None:
    if any(session.simulation.learner(agent).name != learner for agent in session.targets):
        edit(session, SwapLearner(session.targets, learner))
        session.view.table = None


def swap_by_number(session: Session, number: int) -> None:
    """Swap to the learner with this number, counted from 1, if there is one."""
    for name in list(session.simulation.learners)[number - 1 : number]:
        swap(session, name)


def set_stance(session: Session, stance: Stance, continuing: bool = False) -> None:
    count = len(session.simulation.agents)
    edit(session, SetStrategy.to(stance, session.targets, count), continuing=continuing)


def toggle_mutualism(session: Session) -> None:
    mutual = _stance(session) == STRATEGIES["mutualism"]
    set_stance(session, STRATEGIES["self-improvement" if mutual else "mutualism"])


def cycle_strategy(session: Session, direction: int) -> None:
    stances, now = list(STRATEGIES.values()), _stance(session)
    if len(session.simulation.agents) == 1:
        stances = [stance for stance in stances if not stance.others]
    place = stances.index(now) + direction if now in stances else 0
    set_stance(session, stances[place % len(stances)])


def change_setting(session: Session, name: str, value: Value, continuing: bool = False) -> None:
    edit(session, ChangeSetting(session.targets, name, value), continuing=continuing)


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
    session.say(f"The tables may now fill {limit:,} MB.")


def forget(session: Session) -> None:
    edit(session, Forget(session.targets))
    session.offer_undo("This learner's tables are blank again.")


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


def _stance(session: Session) -> Stance:
    agent = session.view.agent
    return stance_of(session.simulation.weights(agent), agent)
