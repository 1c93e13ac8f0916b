import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress

import av
import numpy as np
import pygame
import pytest

from render.drawing.theme import DEFAULT_THEME, THEMES
from render.layouts.drawing import draw_frame
from render.layouts.frame import prepare_frame
from render.session import Session
from render.state.view import BOARD, View
from render.video import export
from render.video.encoding import formats
from render.video.encoding.writer import VideoWriter
from render.video.scenes import Scene
from sim.history.timeline import Timeline
from sim.running.simulation import Simulation
from sim.scenarios.reading import load_scenario
from sim.support.slicing import finish
from tests.helpers import ROOT, command, process
from tests.render.driver import boards
from tests.render.video.clips import decode, difference, duration

SMALL = "--layout", "board", "--size", "200x200"
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs signals or resource limits")


def session():
    return Session(Timeline(Simulation(load_scenario("garbage"))), View(layout=BOARD))


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["mp4", "gif"])
def test_50_steps_at_5_a_second_last_10_seconds_from_step_0_to_the_last(
    capsys, tmp_path, ending, monkeypatch
):
    stream = {"mp4": formats.Mp4, "gif": formats.Gif}[ending]
    add = stream.add
    monkeypatch.setattr(
        stream, "add", lambda *given: time.sleep(0.05 * (given[2] < 8)) or add(*given)
    )
    clip, stills = tmp_path / f"clip.{ending}", {}
    assert (
        command(capsys, "record", "garbage", "-o", clip, "--steps", 50, "--speed", 5, *SMALL).status
        == 0
    )
    for steps in 0, 1, 49, 50:
        command(
            capsys, "record", "garbage", "-o", tmp_path / f"{steps}.png", "--steps", steps, *SMALL
        )
        stills[steps] = decode(tmp_path / f"{steps}.png")[1][0]
    _, frames = decode(clip)
    assert duration(clip) == pytest.approx(10, abs=0.001)
    assert [
        min(stills, key=lambda step: difference(stills[step], frames[end])) for end in (0, -1)
    ] == [0, 50]
    assert difference(stills[50], frames[-1]) < 3


@pytest.mark.parametrize("ending", ["mp4", "gif", "png"])
@pytest.mark.parametrize("theme", THEMES)
def test_a_decoded_frame_has_the_agents_colour_on_its_cell(capsys, tmp_path, ending, theme):
    path = tmp_path / f"clip.{ending}"
    command(
        capsys,
        "record",
        "garbage",
        "-o",
        path,
        "--steps",
        0,
        "--theme",
        theme,
        "--layout",
        "board",
        "--size",
        "700x700",
    )
    canvas = draw_frame(pygame.Surface((700, 700)), prepare_frame(session()))
    board = boards(canvas)[0]
    for agent, (row, column) in enumerate(load_scenario("garbage").map.starts):
        x, y = (
            round(each * canvas.scale) for each in board.at((column + 0.31) / 9, (row + 0.55) / 9)
        )
        assert np.abs(decode(path)[1][0][y, x] - THEMES[theme].agents[agent]).max() < 16


def test_an_odd_size_is_padded_and_the_mp4_is_of_the_common_kind(capsys, tmp_path):
    for name in "odd.mp4", "odd.png":
        command(
            capsys, "record", "goals", "-o", tmp_path / name, "--steps", 0, "--size", "1001x701"
        )
    with av.open(str(tmp_path / "odd.mp4")) as container:
        context = container.streams.video[0].codec_context
        assert (context.color_primaries, context.color_trc) == (1, 13)  # sRGB
        assert (context.name, context.pix_fmt, context.width, context.height) == (
            "h264",
            "yuv420p",
            1002,
            702,
        )
    assert (
        difference(
            decode(tmp_path / "odd.mp4")[1][0][:701, :1001], decode(tmp_path / "odd.png")[1][0]
        )
        < 3
    )
    data = (tmp_path / "odd.mp4").read_bytes()
    assert b"moof" not in data
    assert data.index(b"moov") < data.index(b"mdat")


def test_recording_leaves_the_digest_alone(tmp_path):
    filmed, headless = session(), session()
    filmed.view.overlay = "values"
    finish(
        export.writing_clip(filmed, [Scene.playing(230, 400)], tmp_path / "clip.mp4", (160, 160))
    )
    headless.run.advance(230)
    assert filmed.simulation.digest() == headless.simulation.digest()


def test_a_clip_is_whole_after_an_exception(tmp_path):
    script = (
        "import pathlib, sys; from tests.render.video.test_record import *\n"
        "scenes, path = [Scene.playing(600, 6)], pathlib.Path(sys.argv[1])\n"
        "job = export.writing_clip(session(), scenes, path, (160, 160))\n"
        "while next(job) < 45 / 3000: pass\n"
        "raise RuntimeError"
    )
    assert process("-c", script, tmp_path / "clip.mp4").status == 1
    assert len(decode(tmp_path / "clip.mp4")[1]) == 45


@pytest.mark.slow
@posix
@pytest.mark.parametrize("ending", ["mp4", "gif"])
def test_a_clip_is_whole_after_ctrl_c(tmp_path, ending):
    path = tmp_path / f"clip.{ending}"
    arguments = [
        sys.executable,
        "main.py",
        "record",
        "garbage",
        "-o",
        path,
        "--steps",
        "20000",
        *SMALL,
    ]
    with subprocess.Popen(
        arguments,
        cwd=ROOT,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as running:
        while running.poll() is None and not (path.exists() and path.stat().st_size > 20_000):
            time.sleep(0.05)
        running.send_signal(signal.SIGINT)
        assert b"Traceback" not in running.communicate()[1]
    assert duration(path) == pytest.approx(
        len(decode(path)[1]) / export.FRAME_RATES[path.suffix], abs=0.05
    )


@pytest.mark.parametrize("ending", ["mp4", "gif"])
@pytest.mark.parametrize("gap", [1, 7], ids=["every frame", "frames skipped"])
def test_a_kill_would_lose_at_most_two_seconds(tmp_path, monkeypatch, ending, gap):
    """What is on the disk while the writer still runs is what a kill would leave."""
    stream, encoded = {"mp4": formats.Mp4, "gif": formats.Gif}[ending], threading.Semaphore(0)
    add = stream.add
    monkeypatch.setattr(stream, "add", lambda *given: add(*given) or encoded.release())
    path, surface = tmp_path / f"clip.{ending}", pygame.Surface((64, 64))
    writer = VideoWriter(path, surface.size, 30, DEFAULT_THEME)
    for number in range(0, 239, gap):
        surface.fill((number, 100, 100))
        assert writer.offer(surface, number, patience=60)
        assert encoded.acquire(timeout=60)
    path.with_stem("killed").write_bytes(path.read_bytes())
    writer.close()
    assert writer.wait()
    assert decode(path.with_stem("killed"))[0][-1] >= 238 / 30 - 2


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="reads the memory in use from Linux")
@pytest.mark.parametrize("ending", ["mp4", "gif"])
def test_memory_stays_flat(tmp_path, ending):
    """Keeping each of these frames would take 260 MB."""
    script = (
        "import pathlib, resource, sys; from tests.render.video.test_record import *\n"
        "surface, shown = pygame.Surface((160, 90)), session()\n"
        "writer = VideoWriter(pathlib.Path(sys.argv[1]), surface.size, 25, DEFAULT_THEME)\n"
        "from render.video.playback import playing_scenes\n"
        "frames = playing_scenes(shown, [Scene.playing(1200, 6)], 25)\n"
        "for number, _ in enumerate(filter(None, frames), 1):\n"
        "    if number % 10 == 1: draw_frame(surface, prepare_frame(shown))\n"
        "    writer.offer(surface, number, patience=60)\n"
        "    if number in (500, 5000): print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)\n"
    )
    early, late = map(int, process("-c", script, tmp_path / f"clip.{ending}").out.split())
    assert late - early < 50_000


@posix
def test_a_full_disk_stops_with_a_message_and_keeps_what_was_written(tmp_path):
    script = (
        "import resource, sys; from symbiolab.cli import main\n"
        "from tests.helpers import simulation\n"
        "simulation('goals', 'a1').train(9)\n"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000)); main(sys.argv[1:])"
    )
    result = process(
        "-B",
        "-c",
        script,
        "record",
        "garbage",
        "-o",
        tmp_path / "clip.mp4",
        "--steps",
        5000,
        *SMALL,
    )
    assert (result.status, "what was written is kept" in result.err) == (2, True)
    frames = 0
    with av.open(str(tmp_path / "clip.mp4")) as container, suppress(av.InvalidDataError):
        for _ in container.decode(video=0):
            frames += 1
    assert frames >= 30


def test_each_versus_adds_a_board(capsys, tmp_path, monkeypatch):
    texts, draw = [], export.draw_frame
    monkeypatch.setattr(export, "draw_frame", lambda *given: texts.extend(dict(draw(*given).texts)))
    boards = "--versus", "learner=q,b.alpha=0.5", "--versus", "strategy=altruism"
    arguments = "--train", 20, "--steps", 3, *boards
    assert command(capsys, "record", "garbage", "-o", tmp_path / "two.png", *arguments).status == 0
    assert {
        "#1 Symbiotic · mutualist",
        "#2 Q-learning · selfish",
        "#3 Symbiotic · altruism",
        "episode 21 · step 3 of 100",
    } <= set(texts)
    assert "#2: B: α = 0.5" in " ".join(texts)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["-o", "clip.avi"], "must end with .mp4, .gif, .png"),
        (["--size", "9000x9000"], "to 4096x2160"),
        (["--size", "wide"], "WIDTHxHEIGHT"),
        (["--speed", "nan"], "speed must be a number"),
        (["--speed", "0"], "speed must be a number"),
        (["--steps", "99999999"], "limit of an hour"),
        (["--layout", "bord"], "Did you mean 'board'"),
        (["--versus", "learner=q"] * 4, "at most 4 boards"),
        (["--versus", "lerner=q"], "Did you mean 'learner'"),
        (["-o", "kept.mp4"], "Add --force"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_written(
    capsys, tmp_path, monkeypatch, arguments, cause
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "kept.mp4").write_text("mine")
    result = command(capsys, "record", "garbage", "-o", "clip.mp4", *arguments)
    assert (result.status, cause in result.err) == (2, True), result.err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
