"""Scenes are played frame by frame. What is shown depends on the frame's number, not a clock."""

import io
import math
import re
from collections.abc import Generator, Iterator, Sequence
from pathlib import Path

import pygame

from render.board.asking import asked
from render.panels.frame import draw_frame
from render.session.session import Session
from render.session.view import SIDES
from render.video.storyboard import Scene
from sim.experiments.headline import describe_figure, mean_of, tally_named
from sim.history.pace import Pace
from sim.history.timeline import Job
from sim.running.outcomes import play_outcome
from sim.running.simulation import FOREVER, Simulation
from sim.support.files import replacing

# A GIF's delays are whole hundredths of a second.
FRAME_RATES = {".mp4": 30, ".gif": 25, ".png": 1}
_SINGLE_STEPS = 40  # the last ones of a stretch, which leave the trail
_OUTCOME_START, _OUTCOME_PLAY = 0.12, 0.6  # of its scene: waiting, and at most this much moving
_FIGURE = re.compile(r"\{(?:(left|right)\.)?([\w-]+)\}")


def frame_count(scene: Scene, rate: int) -> int:
    return max(1, round(scene.seconds * rate))


def performing(session: Session, scenes: Sequence[Scene], rate: int) -> Generator[bool, None, None]:
    """Yield True when the session is ready to be drawn, and False during long work between."""
    view, player = session.view, session.player
    for scene in scenes:
        scene.make_changes(session)
        if scene.play or scene.train:
            player.settle()
        if scene.outcome:
            player.show_outcome()
        player.playing, player.speed, player.phase = bool(scene.play), scene.speed, 1.0
        first_step, first_episode = session.timeline.step, session.simulation.episodes
        lengths = (play_outcome(each.simulation).world.episode_step for each in session.run.boards)
        length, taken = int(max(lengths)) if scene.outcome else 0, 0
        frames = frame_count(scene, rate)
        for frame in range(frames):
            share = frame / (frames - 1) if frames > 1 else 1.0
            if scene.play:
                yield from _playing(session, first_step, share * scene.play)
            elif scene.train:
                yield from _advancing(session, FOREVER, first_episode + round(share * scene.train))
            elif scene.outcome:
                pace = max(scene.speed * scene.seconds, length / _OUTCOME_PLAY)
                position = min(max(share - _OUTCOME_START, 0) * pace, length)
                for _ in range(taken, taken := math.ceil(position)):
                    player.step()
                player.phase = 1 - (taken - position)
            player.blurred = bool(scene.train) and share < 1
            if not player.blurred:
                player.catch_up()
            if view.for_a_hall:
                yield from _sampling(session)
            view.title_card = scene.title
            view.caption = scene.caption and fill_in(scene.caption, session)
            yield True


def _sampling(session: Session) -> Iterator[bool]:
    """Wait for all the seeds on show, so that a clip does not depend on how fast they come."""
    for board in session.run.boards:
        board.simulation.prepare()
    session.seeds.update()
    while session.seeds.sampler.busy:
        session.seeds.sampler.wait(0.002)
        yield False


def _playing(session: Session, first_step: int, position: float) -> Iterator[bool]:
    """Go to `position` steps after `first_step`: a fraction is part of the way through a glide."""
    steps = math.ceil(position - 1e-9)
    if session.timeline.step == first_step and session.simulation.world.over:
        steps = max(steps, 1)  # start with the new episode, not with a flash of the old one
    yield from _advancing(session, first_step + steps - _SINGLE_STEPS, FOREVER)
    while session.timeline.step < first_step + steps:
        session.player.step()
    session.player.phase = min(1.0, 1 - (steps - position))


def _advancing(session: Session, step: int, episode: int) -> Iterator[bool]:
    pace = Pace()
    while session.timeline.step < step and session.simulation.episodes < episode:
        with pace.slice() as steps:
            session.run.advance(min(steps, step - session.timeline.step), episode)
        yield False


def fill_in(caption: str, session: Session) -> str:
    """Put the run's figures in. Anything else, braces included, stays as it was typed."""

    def figure(match: re.Match[str]) -> str:
        run = session.run
        number = run.current if not match[1] else 0 if match[1] == SIDES[0] else len(run.boards) - 1
        found = _figure(match[2], run.boards[number].simulation, session.player.shown(number))
        return match[0] if found is None else found

    return _FIGURE.sub(figure, caption)


def _figure(name: str, run: Simulation, shown: Simulation) -> str | None:
    world = shown.world
    if name == "result":
        return str(asked(world.name, world.describe_episode)) if world.over else "…"
    if name in ("episodes", "steps"):
        return f"{run.episodes if name == 'episodes' else world.episode_step:,}"
    tally = tally_named(world, name)
    recent = run.state.recent_episodes()
    return describe_figure(tally, mean_of(tally, recent)) if tally else None


def filming(
    session: Session,
    scenes: Sequence[Scene],
    path: Path,
    size: tuple[int, int],
    rate: int | None = None,
) -> Job[None]:
    """Write a clip, or for a PNG its last frame. A clip that is stopped early is still whole."""
    from render.video.writer import VideoWriter  # PyAV is slow to load

    rate = rate or FRAME_RATES[path.suffix.lower()]
    surface = pygame.Surface(size, depth=32)
    total, number = sum(frame_count(scene, rate) for scene in scenes), 0
    if path.suffix.lower() == ".png":
        for ready in performing(session, scenes, rate):
            number += ready
            yield number / total
        draw_frame(surface, session)
        save_picture(surface, path)
        return
    writer = VideoWriter(path, size, rate, session.view.theme)
    try:
        for ready in performing(session, scenes, rate):
            if ready:
                draw_frame(surface, session)
                while not writer.offer(surface, number, patience=0.004):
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
