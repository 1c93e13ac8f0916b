"""Scenes are played frame by frame. What is shown depends on the frame's number, not a clock.

The jobs here yield their progress toward the next frame: `READY` when it can be drawn, else 0.
"""

import math
from collections.abc import Iterable, Sequence
from concurrent.futures import wait as wait_for
from dataclasses import replace

from render.seeds.progress import typical_episode
from render.seeds.seeds import first_error
from render.session import Session
from render.state.slide import ANSWERED, ASKING, PLAYING, WHOLE, QuestionCard
from render.state.view import LAYOUT
from render.video.captions import PLACEHOLDER, fill_in, unknown_figures
from render.video.conditions import RunCondition, describe_figures
from render.video.measures import needs_seeds
from render.video.scenes import DILEMMA, NO_RETURN, Scene
from render.video.shots import CameraOperator, going_to_event
from sim.experiments.samples import Sample
from sim.history.comparison import Comparison
from sim.history.set_ups import set_up_names
from sim.running.outcomes import play_outcome
from sim.running.simulation import FOREVER
from sim.running.transfer import current_scenario
from sim.support import pool
from sim.support.errors import UserError, within
from sim.support.slicing import Job, SliceSizer, silently

READY = 1.0
_SINGLE_STEPS = 40  # The last steps before a frame are taken one by one, so they leave a trail.
_EPISODE_PLAY = 0.8  # A typical episode takes at most this share of its scene.
_OUTCOME_START, _OUTCOME_PLAY = 0.12, 0.6  # shares of the scene: for waiting, and for moving


def playing_scenes(session: Session, scenes: Sequence[Scene], rate: int) -> Job[None]:
    """Play scenes at `rate` frames a second, and note in the slide which of their claims fail."""
    for number, scene in enumerate(scenes, 1):
        for stage in scene.stages:
            with within(f"scene {number}"):
                left = yield from starting(session, stage)
            yield from acting(session, left, left.frame_count(rate))
        failures = yield from _checking(session, scene)
        session.slide.failed_claims += tuple(f"scene {number}: {each}" for each in failures)


def acting(session: Session, scene: Scene, frames: int, *, live: bool = False) -> Job[None]:
    """Play a scene that has been started. With `live`, no frame waits for the other seeds."""
    view, player = session.view, session.player
    shares = [frame / (frames - 1) if frames > 1 else 1.0 for frame in range(frames)]
    player.playing, player.speed, player.phase = bool(scene.play), scene.speed, 1.0
    session.slide.is_filmed = not live
    operator = CameraOperator(session, scene.shot, scene.seconds, frames)
    act = _showing_outcome if scene.outcome else _playing
    for progress in (_training if scene.train else act)(session, scene, shares):
        if progress == READY:
            if not player.blurred:
                player.catch_up()
            if view.is_presentation:
                yield from _sampling(session, wait=not live)
            show_words(session, scene)
            operator.aim(fill_in)
        yield progress


def show_words(session: Session, scene: Scene) -> None:
    view = session.view
    view.title_card, view.caption = scene.title, scene.caption
    if scene.caption and not scene.plain:
        view.caption = fill_in(scene.caption, session)


def starting(session: Session, scene: Scene) -> Job[Scene]:
    """Do all that comes before a scene's first frame. Return the scene that is left to play."""
    if scene.play or scene.train:
        session.player.settle()
    if scene.stage in (WHOLE, ASKING):
        yield from silently(_arriving(session, scene))
    if scene.show:
        yield from _showing(session, scene.show)
    if session.view.is_presentation:
        yield from _sampling(session, wait=False)
        names = [] if scene.plain else PLACEHOLDER.findall(scene.caption or "")
        yield from _sampling_for(session, names)
    session.slide.card = yield from _asking(session, scene)
    has_action = scene.play or scene.train or scene.outcome or scene.quiz.task or scene.shot.at
    if scene.episode and scene.stage in (WHOLE, PLAYING) and not has_action:
        steps = session.slide.episode_steps
        speed = max(scene.speed, steps / scene.seconds / _EPISODE_PLAY)
        return replace(scene, play=steps, speed=speed)
    return scene


def _arriving(session: Session, scene: Scene) -> Job[None]:
    """Go to where a scene starts, and make its changes."""
    slide = session.slide
    if slide.covered:
        view = session.view
        (view.layout, view.framing, view.page), slide.covered = slide.covered, None
        session.dilemma.close()
    if scene.start:
        session.begin_again(scene.start.opened.comparison.copy())
    run = session.run
    if scene.seed or scene.episode or scene.step is not None:
        session.player.settle()
    if scene.step is not None:
        yield from _compiling(run)
        yield from run.seeking(scene.step)
    scene.make_changes(session)
    yield from _compiling(run)
    if scene.seed:
        session.seeds.asked = True
        yield from _sampling(session, wait=True, samples=session.seeds.of_boards)
        if error := first_error(session.seeds.of_boards):
            raise UserError(error)
        # A run that only stood in for the median one is not kept as a branch.
        original = session.seeds.pending.original if session.seeds.pending else run.timeline
        yield from session.showcase.going_to_median(original, from_the_start=True)
    if scene.episode:
        start, end = typical_episode(run.boards)
        slide.episode_steps = end - start
        yield from run.seeking(start)
    yield from going_to_event(session, scene.shot)
    slide.first_step = run.timeline.step


def _compiling(run: Comparison) -> Job[None]:
    """Compile on another thread whatever the boards need, as an earlier scene may be on show."""
    for board in run.boards:
        if not board.simulation.is_prepared:
            work = pool.submit(board.simulation.copy().prepare)  # The board will meet any error.
            while not wait_for([work], 0.002).done:
                yield 0


def _showing(session: Session, what: str) -> Job[None]:
    view, player = session.view, session.player
    session.slide.covered, view.framing = (view.layout, view.framing, view.page), LAYOUT
    player.pause()
    if what == DILEMMA:
        session.dilemma.show()
        while (shown := session.dilemma.shown) and not shown.answer:
            session.dilemma.update()
            session.seeds.sampler.wait(0.002)
            yield 0
    elif what == NO_RETURN:
        session.debugger.find_no_return()
        while player.job and not player.job.work(0):
            yield 0
        player.job = None
    else:
        session.debugger.show_page(what)


def _asking(session: Session, scene: Scene) -> Job[QuestionCard | None]:
    """Return the scene's question or task, with the run's answer once that is due."""
    quiz = scene.quiz
    if not quiz.ask:
        return QuestionCard(quiz.task) if quiz.task else None
    card = QuestionCard(quiz.ask, quiz.labels, scene.stage, compact=bool(scene.show))
    if scene.stage != ANSWERED:
        return card
    conditions = [each for _, each in quiz.options]
    truths = yield from _judging(session, conditions)
    answer = truths.index(True) if any(truths) else None
    names = set_up_names([current_scenario(each.simulation) for each in session.run.boards])
    boards = tuple(each.title for each in names) if session.run.forked else ()
    measured = describe_figures(session, *conditions)
    return card._replace(answer=answer, measured=measured, boards=boards)


def _checking(session: Session, scene: Scene) -> Job[list[str]]:
    """Return a sentence for each thing that a scene has said, and that is not true of its run."""
    claims, card = scene.quiz.claims, session.slide.card
    truths = yield from _judging(session, claims)
    failures = [
        f'claim "{claim.text}" fails: {describe_figures(session, claim, naming=str)}.'
        for claim, holds in zip(claims, truths, strict=True)
        if not holds
    ]
    if card and card.options and card.answer is None:
        failures.append(f"none of the options is true: {card.measured}.")
    words = "" if scene.plain else f"{scene.caption or ''} {scene.quiz.reveal}"
    return failures + unknown_figures(words, session)


def _judging(session: Session, conditions: Sequence[RunCondition]) -> Job[list[bool]]:
    yield from _sampling_for(session, (name for each in conditions for name in each.names))
    return [each.holds(session) for each in conditions]


def _sampling_for(session: Session, names: Iterable[str]) -> Job[None]:
    """Train the seeds, if any of these figures is a mean over them."""
    if any(map(needs_seeds, names)):
        seeds = session.seeds
        seeds.asked = True
        yield from _sampling(session, wait=True, samples=[*seeds.of_boards, *seeds.on_show])


def _sampling(session: Session, *, wait: bool, samples: Sequence[Sample] = ()) -> Job[None]:
    """Train the seeds on show. A clip waits for them, so that it is the same on any computer."""
    seeds = session.seeds
    for board in session.run.boards:
        board.simulation.prepare()
    seeds.update()
    samples = samples or (seeds.on_show if seeds.wanted else ())
    while wait and not all(each.done or each.error for each in samples):
        seeds.sampler.want(seeds, samples, waiting=True)
        seeds.sampler.wait(0.002)
        yield 0


def _playing(session: Session, scene: Scene, shares: list[float]) -> Job[None]:
    """Play at the scene's speed, and hold the picture for any time that is left."""
    player, first = session.player, session.timeline.step
    player.blurred = False
    for share in shares:
        if scene.play:
            played = share * scene.seconds * scene.speed  # A fraction is a part of a step's glide.
            position = scene.play if share == 1 else min(played, scene.play)
            steps = math.ceil(position - 1e-9)
            if session.timeline.step == first and session.simulation.world.over:
                steps = max(steps, 1)  # Do not show the end of the last episode for one frame.
            yield from _advancing(session.run, first + steps - _SINGLE_STEPS, FOREVER)
            while session.timeline.step < first + steps:
                player.step()
            player.phase = min(1.0, 1 - (steps - position))
        yield READY


def _training(session: Session, scene: Scene, shares: list[float]) -> Job[None]:
    player = session.player
    player.train(scene.train, as_time_lapse=True)
    episodes, lapse = player.training, player.lapse
    if not (episodes and lapse):
        return
    lapse.seconds = scene.seconds
    for share in shares:
        lapse.share, player.blurred = share, share < 1
        due = lapse.due(episodes)
        yield from _advancing(session.run, FOREVER, due - 1)
        if session.simulation.episodes < due:
            player.trace_episode(lapse)
        yield from _advancing(session.run, FOREVER, due)
        player.training = episodes if share < 1 else None
        yield READY


def _showing_outcome(session: Session, scene: Scene, shares: list[float]) -> Job[None]:
    player = session.player
    player.show_outcome()
    player.playing, player.blurred, taken = False, False, 0
    length = max(play_outcome(each.simulation).world.episode_step for each in session.run.boards)
    pace = max(scene.speed * scene.seconds, length / _OUTCOME_PLAY)
    for share in shares:
        position = min(max(share - _OUTCOME_START, 0) * pace, length)
        for _ in range(taken, taken := math.ceil(position)):
            player.step()
        player.phase = 1 - (taken - position)
        yield READY


def _advancing(run: Comparison, step: int, episode: int) -> Job[None]:
    sizer = SliceSizer()
    while run.timeline.step < step and run.simulation.episodes < episode:
        with sizer.slice() as steps:
            run.advance(min(steps, step - run.timeline.step), episode)
        yield 0
