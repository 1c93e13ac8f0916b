"""Scenes are played frame by frame. What is shown depends on the frame's number, not a clock.

The jobs here yield their progress toward the next frame: `READY` when it can be drawn, else 0.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

from render.seeds.progress import typical_episode
from render.seeds.seeds import first_error
from render.session import Session
from render.video.captions import fill_in
from render.video.scenes import Scene
from sim.experiments.samples import Sample
from sim.history.comparison import Comparison
from sim.running.outcomes import play_outcome
from sim.running.simulation import FOREVER
from sim.support.errors import UserError
from sim.support.slicing import Job, SliceSizer, silently

READY = 1.0
_SINGLE_STEPS = 40  # The last steps before a frame are taken one by one, so they leave a trail.
_EPISODE_PLAY = 0.8  # A typical episode takes at most this share of its scene.
_OUTCOME_START, _OUTCOME_PLAY = 0.12, 0.6  # shares of the scene: for waiting, and for moving


def playing_scenes(
    session: Session, scenes: Sequence[Scene], rate: int, *, skipped: int = 0, live: bool = False
) -> Job[None]:
    """Play scenes at `rate` frames a second. The first `skipped` are played without any frames.

    With `live`, a frame does not wait for the other seeds to be trained.
    """
    view, player = session.view, session.player
    for number, scene in enumerate(scenes):
        scene = yield from silently(_starting(session, scene))
        frames = 1 if number < skipped else scene.frame_count(rate)
        shares = [frame / (frames - 1) if frames > 1 else 1.0 for frame in range(frames)]
        player.playing, player.speed, player.phase = bool(scene.play), scene.speed, 1.0
        act = _showing_outcome if scene.outcome else _playing
        for progress in (_training if scene.train else act)(session, scene, shares):
            if progress == READY:
                if not player.blurred:
                    player.catch_up()
                if view.is_presentation:
                    yield from _sampling(session, wait=not live)
                view.title_card, view.caption = scene.title, scene.caption
                if scene.caption and not scene.plain:
                    view.caption = fill_in(scene.caption, session)
            yield progress if number >= skipped else 0


def _starting(session: Session, scene: Scene) -> Job[Scene]:
    """Go to where a scene starts and make its changes. Return the scene that is left to play."""
    run = session.run
    if scene.play or scene.train or scene.seed or scene.episode or scene.step is not None:
        session.player.settle()
    if scene.step is not None:
        yield from run.seeking(scene.step)
    scene.make_changes(session)
    if scene.seed:
        session.seeds.asked = True
        yield from _sampling(session, wait=True, samples=session.seeds.of_boards)
        if error := first_error(session.seeds.of_boards):
            raise UserError(error)
        yield from session.showcase.going_to_median(run.timeline, from_the_start=True)
    if scene.episode:
        start, end = typical_episode(run.boards)
        yield from run.seeking(start)
        if not (scene.play or scene.train or scene.outcome):
            speed = max(scene.speed, (end - start) / scene.seconds / _EPISODE_PLAY)
            return replace(scene, play=end - start, speed=speed)
    return scene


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
