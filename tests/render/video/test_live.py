import csv
import sys

import numpy as np
import pygame
import pytest

from tests.render.driver import key_event
from tests.render.video.clips import decode, difference, duration


def record_for(window, seconds):
    while window.app.exporter.recorded_seconds < seconds:
        window.loop.tick()


def test_r_records_the_window_without_its_indicator_and_p_takes_a_picture(window):
    window.press("P", "R")
    record_for(window, 0.2)
    assert "REC" in window.text
    assert window.surface.get_at((1, 1))[:3] == window.session.view.theme.bad
    window.press("R")
    assert window.session.notices.current.text == f"Saved {window.folder / 'garbage-001.mp4'}"
    picture = decode(window.folder / "garbage-001.png")[1][0]
    last = decode(window.folder / "garbage-001.mp4")[1][-1]
    assert difference(last, picture) < 3
    assert np.abs(last[1, 1] - window.session.view.theme.background).max() < 8


def test_the_hint_line_stays_out_of_pictures(window):
    window.press("P", "Esc")
    line = window.canvas.to_pixels(window.canvas.guide)
    picture = pygame.image.load(window.folder / "garbage-001.png")
    inks = [
        len(np.unique(pygame.surfarray.array2d(each.subsurface(line))))
        for each in (picture, window.surface)
    ]
    assert inks[0] == 1 < inks[1]


def test_a_recording_keeps_one_size_through_a_resize_and_is_whole_after_quitting(window):
    window.press("R")
    window.loop.window.size = 1051, 777
    record_for(window, 0.3)
    window.app.close()
    assert window.surface.size == (1051, 777)
    assert {frame.shape for frame in decode(window.folder / "garbage-001.mp4")[1]} == {
        (720, 1280, 3)
    }


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's always-full device")
def test_a_full_disk_stops_the_recording_and_not_the_run(window, tmp_path, monkeypatch):
    (tmp_path / "full.mp4").symlink_to("/dev/full")
    monkeypatch.setattr(window.app.exporter, "new_path", lambda *_: tmp_path / "full.mp4")
    window.press("Space", "R")
    while window.app.exporter.busy:
        window.loop.tick()
    assert "No space left on device" in window.session.notices.current.text
    assert window.session.player.playing


def test_a_marked_range_is_exported_and_the_run_stays_where_it_is(start):
    window = start(size=(1024, 600))
    window.press("V")
    assert "Mark a range first" in window.text
    window.press(
        "Shift+Right", "I", "Right", "Right", "Right", "U", "Shift+Right", "V", "Shift+V", "C"
    )
    assert duration(window.folder / "garbage-001.mp4") == pytest.approx(3 / 6, abs=0.001)
    assert duration(window.folder / "garbage-001.gif") == pytest.approx(3 / 6, abs=0.04)
    with (window.folder / "garbage-001.csv").open(encoding="utf-8-sig") as file:
        assert {row["step"] for row in csv.DictReader(file)} == {"100", "101", "102", "103"}
    assert window.simulation.step == 200


def test_esc_stops_an_export_at_the_next_frame(window):
    window.press("I", *["Shift+Right"] * 9)
    for key in "V", "Esc":
        pygame.event.post(key_event(key))
        window.loop.tick()
        assert bool(window.app.exporter.export) == (key == "V")
