"""Windows neither replaces nor removes a file that a player or a spreadsheet has open."""

import sys
import time

import pytest

import symbiolab
from render.video import export
from sim.support.errors import UserError
from sim.support.files import replacing
from tests.helpers import command
from tests.render.video.clips import decode

pytestmark = pytest.mark.skipif(sys.platform != "win32", reason="others replace an open file")
SMALL = "--layout", "board", "--size", "200x200"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def names(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("a.mp4", "record goals -o a.mp4"),
        ("a.srt", "record goals -o a.mp4"),
        ("a.gif", "record goals -o a.gif"),
        ("a.png", "record goals -o a.png"),
        ("a.pdf", "record goals -o a.pdf"),
        ("a.png", "goals --frames 1 --screenshot a.png"),
        ("a.symbio", "train goals --save a.symbio"),
        ("a.symbio", "storyboard goals -o a.toml"),
        ("a.toml", "storyboard goals -o a.toml"),
        ("a.csv", "log goals -o a.csv"),
    ],
)
def test_a_command_finds_out_before_it_does_any_work(capsys, tmp_path, name, line):
    (tmp_path / name).write_text("old")
    with (tmp_path / name).open() as held:
        result = command(capsys, *line.split(), "--force")
        assert (result.status, held.read(), names(tmp_path)) == (2, "old", [name])
    cure = "Close it there, and try again."
    assert result.err.splitlines() == [f"symbiolab: {name} is open in another program. {cure}"]


def test_an_experiment_names_the_table_that_is_open(capsys, tmp_path, monkeypatch):
    monkeypatch.setattr("sim.experiments.report.writing.render_picture", lambda _: {"svg": b""})
    train = "train", "goals", "--episodes", 2, "--seeds", 2, "--out", "r", "--force"
    assert command(capsys, *train).status == 0
    with (tmp_path / "r" / "summary.csv").open():
        refused = command(capsys, *train)
    assert (refused.status, "summary.csv is open in another program" in refused.err) == (2, True)
    assert "2 runs are stored already" in command(capsys, *train).err


@pytest.fixture
def record_while_opening(capsys, tmp_path, monkeypatch):
    """Record a captioned clip, and open a file as soon as it exists and the drawing has begun."""
    (tmp_path / "talk.toml").write_text('scenario = "goals"\n[[scene]]\ncaption = "new"\n')
    held, draw = [], export.draw_frame

    def record(name):
        def drawing(*arguments):
            if not held and (tmp_path / name).exists():
                held.append((tmp_path / name).open())
            return draw(*arguments)

        monkeypatch.setattr(export, "draw_frame", drawing)
        result = command(capsys, "record", "talk.toml", "-o", "a.mp4", "--force", *SMALL)
        held[0].close()
        return result

    return record


def test_a_clip_is_kept_if_the_old_one_is_opened_meanwhile(tmp_path, record_while_opening):
    for name in "a.mp4", "a.srt":
        (tmp_path / name).write_text("old")
    result = record_while_opening("a.mp4")
    assert (result.status, "the new file is saved as a-new-1.mp4" in result.err) == (2, True)
    assert [(tmp_path / name).read_text() for name in ("a.mp4", "a.srt")] == ["old", "old"]
    assert len(decode(tmp_path / "a-new-1.mp4")[1]) == 90
    assert "new" in (tmp_path / "a-new-1.srt").read_text()


def test_subtitles_are_kept_if_the_old_ones_are_opened_meanwhile(tmp_path, record_while_opening):
    for name in "a.mp4", "a.srt":
        (tmp_path / name).write_text("old")
    result = record_while_opening("a.srt")
    assert ("saved as a-new-1.srt" in result.err, "stopped" in result.err) == (True, False)
    assert len(decode(tmp_path / "a.mp4")[1]) == 90


def test_a_new_clip_can_be_watched_as_it_is_written(tmp_path, record_while_opening):
    assert record_while_opening("a.mp4").status == 0
    assert names(tmp_path) == ["a.mp4", "a.srt", "talk.toml"]
    assert len(decode(tmp_path / "a.mp4")[1]) == 90


def test_a_run_that_python_saves_over_an_open_one_is_kept_and_replaces_no_other(tmp_path):
    for name in "a.symbio", "a-new-1.symbio":
        (tmp_path / name).write_text("old")
    run = symbiolab.Run("goals").step(5)
    with (tmp_path / "a.symbio").open(), pytest.raises(UserError, match=r"as a-new-2\.symbio"):
        run.save("a.symbio", force=True)
    assert symbiolab.Run.open("a-new-2.symbio").digest() == run.digest()


def test_a_file_that_is_open_only_for_a_moment_is_replaced(tmp_path, monkeypatch):
    (tmp_path / "a").write_text("old")
    with (tmp_path / "a").open() as held:
        monkeypatch.setattr(time, "sleep", lambda _: held.close())
        with replacing(tmp_path / "a") as draft:
            draft.write_text("new")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["new"]
