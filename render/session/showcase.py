"""These commands show a learner at its best: trained from the start, and on a typical seed."""

from dataclasses import replace

from render.session import boards, changes
from render.session.player import WATCHABLE
from render.session.seeds import episodes_to_go, is_trained, typical_reach
from render.session.session import Awaited, Session
from render.session.typical import typical_among
from render.session.view import COMPARE
from sim.history.branches import Bookmarks, Branch
from sim.history.comparison import MOST_BOARDS
from sim.history.playhead import Log
from sim.history.replay import silently
from sim.history.set_ups import branch_of
from sim.history.timeline import Job, Timeline, Version
from sim.running.edits import Forget, SetStrategy, SwapLearner, apply_edit
from sim.running.transfer import current_scenario
from sim.scenarios.scenario import Scenario
from sim.support.errors import UserError

OPENING_SECONDS = 3.0  # of untrained play


def is_on(session: Session) -> bool:
    """Say whether a swap would now be followed by training."""
    return session.view.auto_train and _is_watched(session)


def toggle(session: Session) -> None:
    view = session.view
    view.auto_train = not view.auto_train
    session.say(
        "While the run plays, a swap now trains its learner."
        if view.auto_train
        else "A swap now only swaps. T trains."
    )


def train(session: Session) -> None:
    session.drop_job()
    session.awaited = None
    session.player.train(as_time_lapse=is_on(session))


def swap_by_number(session: Session, number: int) -> None:
    """Swap to the learner with this number, counted from 1, if there is one."""
    simulation = session.simulation
    for name in list(simulation.learners)[number - 1 : number]:
        if any(simulation.learner(agent).name != name for agent in session.targets):
            session.view.table = None
            _change(session, SwapLearner(session.targets, name))


def choose_strategy(session: Session, name: str) -> None:
    _change(session, SetStrategy.read(session.simulation.scenario, name, session.targets))


def _change(session: Session, edit: SwapLearner | SetStrategy) -> None:
    if not is_on(session):
        changes.edit(session, edit)
        return
    after = session.simulation.copy(sharing_tables=True)
    apply_edit(after, edit)
    now, wanted = current_scenario(session.simulation), current_scenario(after)
    if wanted == now:
        session.say("That changes nothing here.")
        return
    session.player.training = None
    _remember(session, now)
    # What was learned under one strategy would hide what another can do.
    relearns = isinstance(edit, SetStrategy)
    left = next((version for set_up, version in session.trained if set_up == wanted), None)
    if left and (relearns or not is_trained(after)) and not session.run.forked:
        _jump(session, session.run.switching(left.branch, left.step))
        return
    changes.edit(session, edit)
    if relearns and any(session.simulation.mind(agent).last_step for agent in edit.agents):
        changes.edit(session, Forget(edit.agents), continuing=True)
    if episodes := episodes_to_go(session.simulation):
        session.player.train(episodes, as_time_lapse=True)


def _remember(session: Session, set_up: Scenario) -> None:
    if is_trained(session.simulation):
        others = [each for each in session.trained if each[0] != set_up]
        session.trained = [
            *others,
            (set_up, Version(session.timeline.branch, session.timeline.step)),
        ]


# Other seeds on the board


def show_seed(session: Session, number: int, seed: int) -> None:
    """Put one run of a board's sample on that board."""
    sample = session.seeds.sample(number)
    steps = next(run.steps for run in sample.runs if run.seed == seed)
    # The other boards keep their step, as going back could undo what sets them apart.
    steps = max(steps, session.timeline.step * session.run.forked)
    branch = _branch(session.timeline, sample.scenario, seed, steps)
    boards.switch(session, number)
    _jump(session, session.run.switching(branch, steps))


def show_typical(session: Session) -> None:
    """Put its median run on each board on show."""
    if session.view.layout == COMPARE and session.run.forked:
        if not all(each.done for each in session.seeds.of_boards):
            raise UserError("The seeds are not all trained yet. D starts and stops them.")
        job = going_to_typical(session, session.timeline)
        _jump(session, _then_a_typical_episode(session, job))
    elif (sample := session.seeds.sample()).done:
        show_seed(session, session.run.current, sample.typical.seed)
    else:
        raise UserError("The seeds are not all trained yet. D starts and stops them.")


def open_with_typical(session: Session, seconds: float = OPENING_SECONDS) -> None:
    """Play a new run untrained for a while, and then show how its typical run learns."""
    session.awaited = Awaited(session.timeline.fork(), _branches(session), seconds)


def compare_learners(session: Session) -> None:
    """Give each learner a board, with its own usual strategy. The user's own come first."""
    now = current_scenario(session.simulation)
    plain = replace(
        now, agents=tuple(replace(plan, strategy=None, adaptation="") for plan in now.agents)
    )
    fitting = [name for name in now.learners if _fits(now, name)]
    chosen = sorted(fitting, key=lambda name: now.learners[name].built_in)[:MOST_BOARDS]
    _compare(session, [plain.with_learners(name) for name in fitting if name in chosen])
    if rest := [now.learners[name].title for name in fitting if name not in chosen]:
        session.say(f"There is no board left for {' or '.join(rest)}. A number key swaps one in.")


def compare_strategies(session: Session) -> None:
    if len(session.simulation.agents) == 1:
        raise UserError("A lone agent has nobody else's reward to count. Add one with E.")
    now = current_scenario(session.simulation)
    _compare(session, [now.with_strategies(name) for name in ("self-improvement", "mutualism")])


def update(session: Session, seconds: float) -> None:
    """Let `seconds` pass, and go over to the typical runs if they are ready and still wanted."""
    if not (awaited := session.awaited) or session.job:
        return
    samples = session.seeds.of_boards
    # Until now the boards have only stood in. Whoever takes them in hand keeps them.
    hurried = session.player.speed > WATCHABLE
    if hurried or not _is_watched(session) or _branches(session) != awaited.branches:
        session.awaited = None
    elif awaited.opening is not None and awaited.opening > 0:
        awaited.opening -= seconds
    elif not session.seeds.wanted or any(each.error for each in samples):
        session.awaited = None
        if awaited.opening is not None:
            session.player.train(as_time_lapse=True)
    elif all(each.done for each in samples) and not session.player.training:
        opening = awaited.opening is not None
        job = going_to_typical(session, awaited.model, from_the_start=opening)
        _jump(session, _then_a_typical_episode(session, job), then_train=opening, unasked=True)


def _then_a_typical_episode(session: Session, showing: Job[None]) -> Job[None]:
    """Show the median runs. One episode can belie its run, so go on to a typical one."""
    yield from showing
    session.awaited, run = None, session.run
    count = typical_reach(run.simulation)
    if run.forked and count and not run.simulation.world.judged_by_outcome:
        ahead = run.copy()
        yield from silently(ahead.training(count), 1)
        if found := typical_among([each.simulation for each in ahead.boards], run.timeline.step):
            yield from silently(run.seeking(found.start), 1)


def _compare(session: Session, set_ups: list[Scenario]) -> None:
    seed = session.simulation.seed
    branches = [_branch(session.timeline, each, seed, 0) for each in set_ups]
    session.prepare_for_change()
    session.run.keep(session.run.current)
    model = session.timeline
    session.view.layout, session.view.only_that_agent = COMPARE, False

    def job() -> Job[None]:
        yield from session.run.showing(model, branches, 0)
        session.awaited = Awaited(model, _branches(session))
        if any(entry.step for entry in model.log) and not session.notice:
            session.offer_undo("The run that was here is kept as a branch.")

    _jump(session, job(), then_train=True)


def going_to_typical(
    session: Session, model: Timeline, *, from_the_start: bool = False
) -> Job[None]:
    """Put each board's median run on it. The boards' own runs are kept if one is the `model`."""
    samples = session.seeds.of_boards
    steps = 0 if from_the_start else max(each.typical.steps for each in samples)
    branches = [_branch(model, each.scenario, each.typical.seed, steps) for each in samples]
    if model is session.timeline:
        model = model.fork()
        for board in session.run.boards:
            model.absorb(board)
    return session.run.showing(model, branches, steps)


def _jump(
    session: Session, job: Job[None], *, then_train: bool = False, unasked: bool = False
) -> None:
    def then_play() -> Job[None]:
        yield from job
        session.drop_bands()
        if then_train:
            session.player.play()
            session.player.train(as_time_lapse=True)
        else:
            session.player.present()

    session.controlled = None
    session.jump("Replaying", then_play(), unasked=unasked)


def _branch(timeline: Timeline, set_up: Scenario, seed: int, steps: int) -> Branch:
    if timeline.start:
        raise UserError(
            "This run began under other code or rules, so it cannot show another seed. "
            "Press Shift+N for a new run."
        )
    return branch_of(timeline.simulation.first_scenario, set_up, seed, steps)


def _branches(session: Session) -> list[tuple[Log, Bookmarks]]:
    return [(board.log, board.bookmarks) for board in session.run.boards]


def _is_watched(session: Session) -> bool:
    return session.view.for_a_hall and session.player.playing and session.controlled is None


def _fits(scenario: Scenario, learner: str) -> bool:
    try:
        scenario.check_pairing(0, learner)
    except UserError:
        return False
    return True
