"""Scenes are played frame by frame. What is shown depends on the frame's number, not a clock."""

import io
import math
from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import pygame

from render.layouts.drawing import draw_frame
from render.layouts.frame import prepare_frame
from render.seeds.seeds import first_error
from render.seeds.typical import typical_episode
from render.session import Session
from render.video.captions import fill_in, words_of
from render.video.figure import figure_of
from render.video.scenes import Scene
from sim.charts.drawer import FIGURE_FORMATS
from sim.experiments.samples import Sample
from sim.running.outcomes import play_outcome
from sim.running.simulation import FOREVER
from sim.support.errors import UserError
from sim.support.output_files import replacing
from sim.support.slicing import Job, SliceSizer

# A GIF's delays are whole hundredths of a second.
FRAME_RATES = {".mp4": 30, ".gif": 25}
STILLS = ".png", *FIGURE_FORMATS
_SINGLE_STEPS = 40  # the last ones of a stretch, which leave the trail
_EPISODE_PLAY = 0.8  # of its scene, at most
_OUTCOME_START, _OUTCOME_PLAY = 0.12, 0.6  # of its scene: waiting, and at most this much moving


def frame_count(scene: Scene, rate: int) -> int:
    return max(1, round(scene.seconds * rate))


def performing(
    session: Session, scenes: Sequence[Scene], rate: int, *, skipped: int = 0, live: bool = False
) -> Generator[bool, None, None]:
    """Yield True when the session is ready to be drawn, and False during long work between.

    The first `skipped` scenes are carried out unseen. A `live` showing lets seeds come as they may.
    """
    view, player = session.view, session.player
    for number, scene in enumerate(scenes):
        scene = yield from _setting_the_scene(session, scene)
        frames = 1 if number < skipped else frame_count(scene, rate)
        shares = [frame / (frames - 1) if frames > 1 else 1.0 for frame in range(frames)]
        player.playing, player.speed, player.phase = bool(scene.play), scene.speed, 1.0
        act = _training if scene.train else _showing_outcome if scene.outcome else _playing
        for ready in act(session, scene, shares):
            if ready:
                if not player.blurred:
                    player.catch_up()
                yield from _sampling(session, wait=not live)
                view.title_card = scene.title
                view.caption = (
                    scene.caption
                    if scene.plain
                    else scene.caption and fill_in(scene.caption, session)
                )
            yield ready and number >= skipped


def _setting_the_scene(session: Session, scene: Scene) -> Generator[bool, None, Scene]:
    """Go to where a scene starts, make its changes, and return it as it is to be played."""
    run, player = session.run, session.player
    if scene.play or scene.train or scene.seed or scene.episode or scene.step is not None:
        player.settle()
    if scene.step is not None:
        yield from (False for _ in run.seeking(scene.step))
    scene.make_changes(session)
    if scene.seed:
        session.seeds.asked = True
        yield from _sampling(session, wait=True, samples=session.seeds.of_boards)
        if error := first_error(session.seeds.of_boards):
            raise UserError(error)
        yield from (
            False for _ in session.showcase.going_to_median(run.timeline, from_the_start=True)
        )
    if scene.episode:
        start, end = typical_episode(run.boards)
        yield from (False for _ in run.seeking(start))
        if not (scene.play or scene.train or scene.outcome):
            speed = max(scene.speed, (end - start) / scene.seconds / _EPISODE_PLAY)
            return replace(scene, play=end - start, speed=speed)
    return scene


def _sampling(session: Session, *, wait: bool, samples: Sequence[Sample] = ()) -> Iterator[bool]:
    """Train the seeds on show. A clip waits for them, so as not to depend on how fast they come."""
    seeds = session.seeds
    if not (session.view.is_presentation or samples):
        return
    for board in session.run.boards:
        board.simulation.prepare()
    seeds.update()
    samples = samples or (seeds.on_show if seeds.wanted else ())
    while wait and not all(each.done or each.error for each in samples):
        seeds.sampler.want(seeds, samples, waiting=True)
        seeds.sampler.wait(0.002)
        yield False


def _playing(session: Session, scene: Scene, shares: list[float]) -> Iterator[bool]:
    """Play at the scene's speed, and hold the picture for any time that is left."""
    player, first = session.player, session.timeline.step
    player.blurred = False
    for share in shares:
        if scene.play:
            # A fraction is part of the way through a glide.
            position = (
                scene.play if share == 1 else min(share * scene.seconds * scene.speed, scene.play)
            )
            steps = math.ceil(position - 1e-9)
            if session.timeline.step == first and session.simulation.world.over:
                steps = max(steps, 1)  # start with the new episode, not with a flash of the old one
            yield from _advancing(session, first + steps - _SINGLE_STEPS, FOREVER)
            while session.timeline.step < first + steps:
                player.step()
            player.phase = min(1.0, 1 - (steps - position))
        yield True


def _training(session: Session, scene: Scene, shares: list[float]) -> Iterator[bool]:
    player = session.player
    player.train(scene.train, as_time_lapse=True)
    episodes, lapse = player.training, player.lapse
    if not (episodes and lapse):
        return
    lapse.seconds = scene.seconds
    for share in shares:
        lapse.share, player.blurred = share, share < 1
        due = lapse.due(episodes)
        yield from _advancing(session, FOREVER, due - 1)
        if session.simulation.episodes < due:
            player.trace_episode(lapse)
        yield from _advancing(session, FOREVER, due)
        player.training = episodes if share < 1 else None
        yield True


def _showing_outcome(session: Session, scene: Scene, shares: list[float]) -> Iterator[bool]:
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
        yield True


def _advancing(session: Session, step: int, episode: int) -> Iterator[bool]:
    sizer = SliceSizer()
    while session.timeline.step < step and session.simulation.episodes < episode:
        with sizer.slice() as steps:
            session.run.advance(min(steps, step - session.timeline.step), episode)
        yield False


def filming(
    session: Session,
    scenes: Sequence[Scene],
    path: Path,
    size: tuple[int, int],
    rate: int | None = None,
) -> Job[None]:
    """Write a clip, or a still of its end. A clip that is stopped early is still whole."""
    from render.video.writer import VideoWriter  # PyAV is slow to load

    ending = path.suffix.lower()
    rate = rate or FRAME_RATES.get(ending, 1)
    surface = pygame.Surface(size, depth=32)
    total, number = sum(frame_count(scene, rate) for scene in scenes), 0
    if ending in STILLS:
        for ready in performing(session, scenes, rate):
            number += ready
            yield number / total
        if ending in FIGURE_FORMATS:
            figure_of(session)(path)
        else:
            draw_frame(surface, prepare_frame(session, wait=True))
            save_picture(surface, path)
        return
    writer = VideoWriter(path, size, rate, session.view.theme)
    try:
        for ready in performing(session, scenes, rate):
            if ready:
                draw_frame(surface, prepare_frame(session, wait=True))
                while not writer.offer(surface, number, words_of(session.view), patience=0.004):
                    yield number / total
                number += 1
            yield number / total
    finally:
        writer.close(complete=number == total)
    while not writer.wait(0.004):
        yield 1.0


def save_picture(surface: pygame.Surface, path: Path) -> None:
    encoded = io.BytesIO()
    pygame.image.save(surface, encoded, "picture.png")
    with replacing(path) as draft:
        draft.write_bytes(encoded.getvalue())
