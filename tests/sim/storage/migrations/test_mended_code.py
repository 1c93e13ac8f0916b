"""What the first release stored with a user's learner opens, once the changelog is followed."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from symbiolab import Run, UserError
from tests.helpers import DATA, command


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(DATA / "mended", tmp_path / "mended")


def mended(folder, *changes):
    text = (folder / "before.py").read_text("utf-8")
    for change in changes:
        text = text.replace(*change)
    (folder / "after.py").write_text(text, "utf-8")
    return f"{folder / 'after.py'}:Counting"


def test_a_run_opens_with_its_setting_renamed_and_its_memory_fractional(folder):
    learner = mended(folder, ('"slip"', '"drift"'), ('"count": 0', '"count": 0.0'))
    with pytest.warns(UserWarning, match="state and curves are whole"):
        run = Run.open(folder / "counting.symbio", learner=learner)
    assert [run.setting(name) for name in ("a.drift", "b.drift", "slip")] == [0.5, 0.75, 0]
    assert (run.steps, run.step()._simulation.memory(0)["count"]) == (40, 41.5)


def test_any_other_change_of_what_it_keeps_is_refused(folder):
    learner = mended(folder, ('"slip"', '"drift"'), ('"count"', '"total"'))
    with pytest.raises(UserError, match="declares other tables, memory or settings"):
        Run.open(folder / "counting.symbio", learner=learner)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rate", "words"), [(0.2, "2 runs are stored already"), (0.0, "holds a different experiment")]
)
def test_results_are_kept_unless_an_imported_module_has_changed(
    capsys, monkeypatch, folder, rate, words
):
    monkeypatch.setattr("sim.experiments.report.writing.write_report", lambda *_: None)
    with closing(sqlite3.connect(folder / "results.sqlite")) as database:
        database.executescript((folder / "helped.sql").read_text("utf-8"))
    (folder / "rates.py").write_text(f"RATE = {rate}", "utf-8")
    options = "--learner", f"{folder / 'before.py'}:Helped", "--seeds", 2, "--episodes", 10
    for _ in range(2):
        assert words in command(capsys, "train", "goals", *options, "--out", folder).err
