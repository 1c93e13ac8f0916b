"""What the encoder leaves on the disk when things go wrong, and what it refuses."""

import sys

import av
import pygame
import pytest

from render.drawing.theme import DEFAULT_THEME
from render.video import export
from render.video.encoding.writer import VideoWriter
from render.video.scenes import Scene
from tests.helpers import command, process
from tests.render.video.clips import decode
from tests.render.video.test_record import SMALL, session


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="needs resource limits")
@pytest.mark.parametrize(
    ("name", "room"), [("clip.mp4", 20_000), ("clip.gif", 20_000), ("clip.png", 0)]
)
def test_force_on_a_full_disk_keeps_the_old_file(tmp_path, name, room):
    (tmp_path / name).write_text("the good clip")
    script = (
        "import resource, symbiolab; from symbiolab.cli import main\n"
        "symbiolab.Run('garbage').train(99)\n"  # compiles while the cache can still be written
        f"resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, {room})); main()"
    )
    arguments = "record", "garbage", "-o", tmp_path / name, "--force", "--steps", 5000, *SMALL
    result = process("-B", "-c", script, *arguments)
    assert (result.status, "Traceback" in result.err) == (2, False), result.err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["the good clip"]


@pytest.mark.parametrize("name", ["clip.mp4", "clip.gif"])
def test_only_a_complete_clip_replaces_a_file(capsys, tmp_path, monkeypatch, name):
    path, writers = tmp_path / name, []
    path.write_text("the good clip")
    monkeypatch.setattr(
        "render.video.encoding.writer.VideoWriter",
        lambda *given: writers.append(VideoWriter(*given)) or writers[-1],
    )
    job = export.writing_clip(session(), [Scene.playing(60, 6)], path, (160, 160))
    while next(job) < 0.1:
        pass
    job.close()
    assert writers[0].wait()
    assert [each.read_text() for each in tmp_path.iterdir()] == ["the good clip"]
    replaced = command(capsys, "record", "garbage", "-o", path, "--force", "--steps", 6, *SMALL)
    assert (replaced.status, list(tmp_path.iterdir())) == (0, [path])
    assert len(decode(path)[1]) == export.FRAME_RATES[path.suffix]


@pytest.mark.parametrize("before", [["clip.srt"], ["clip.mp4", "clip.srt"]])
def test_subtitles_go_with_the_clip_that_they_were_made_for(capsys, tmp_path, before):
    def record(name, *options):
        command(capsys, "record", "goals", "-o", tmp_path / name, "--steps", 1, *SMALL, *options)
        return sorted(path.name for path in tmp_path.iterdir())

    for name in before:
        (tmp_path / name).write_text("old")
    assert record("clip.mp4") == before
    assert record("clip.gif", "--force") == ["clip.gif", *before]
    assert record("clip.mp4", "--force") == ["clip.gif", "clip.mp4"]


def test_no_file_exists_before_there_is_something_to_write(tmp_path):
    writer = VideoWriter(tmp_path / "clip.mp4", (64, 64), 30, DEFAULT_THEME)
    assert not writer.wait(0.1)
    found = list(tmp_path.iterdir())
    writer.close()
    assert (writer.wait(), found, list(tmp_path.iterdir())) == (True, [], [])


def test_a_missing_encoder_is_named(capsys, tmp_path, monkeypatch):
    monkeypatch.setattr(av, "codecs_available", av.codecs_available - {"libx264"})
    result = command(capsys, "record", "goals", "-o", tmp_path / "clip.mp4", *SMALL)
    assert (result.status, list(tmp_path.iterdir())) == (2, [])
    assert "needs the encoder libx264" in result.err


def test_a_5k_window_is_recorded_at_4k(tmp_path):
    surface = pygame.Surface((5120, 2880), depth=32)
    surface.fill("red", (5000, 2800, 120, 80))
    writer = VideoWriter(tmp_path / "clip.mp4", surface.size, 30, DEFAULT_THEME)
    writer.offer(surface, 0)
    writer.close()
    writer.wait()
    (frame,) = decode(tmp_path / "clip.mp4")[1]
    assert frame.shape == (2160, 3840, 3)
    assert frame[-9, -9, 0] > 200
