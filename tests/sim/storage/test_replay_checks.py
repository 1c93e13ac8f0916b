"""Saved runs and stored results are trusted only as far as a replay bears them out."""

import sqlite3
import warnings
from contextlib import closing

import pytest

from sim.storage import compatibility as replay_check
from symbiolab import Run, UserError, sweep
from tests.helpers import DATA, command
from tests.sim.storage.files import rewrite

SOURCE = """
import pathlib
import symbiolab
class Mine(symbiolab.Learner):
    compiles = False
    def learn(self, step):
        step.update(rate={})
"""
SHORT = {"seeds": 2, "episodes": 2, "jobs": 1, "settings": {"max_steps": 20}}
FROM_FILE = "float(pathlib.Path(__file__).with_name('rate.txt').read_text())"


@pytest.fixture(autouse=True)
def _no_reports(monkeypatch):
    monkeypatch.setattr("sim.experiments.report.writing.write_report", lambda *_: None)


@pytest.fixture
def written(tmp_path):
    def write(rate):
        (tmp_path / "mine.py").write_text(SOURCE.format(rate))
        return f"{tmp_path / 'mine.py'}:Mine"

    return write


@pytest.fixture(params=["global", "file"])
def changing(request, written, tmp_path):
    """Return a learner, and what changes the rate that it reads."""
    if request.param == "file":
        (tmp_path / "rate.txt").write_text("0.5")
        return written(FROM_FILE), lambda: (tmp_path / "rate.txt").write_text("0")
    names = {"__name__": "notebook", "RATE": 0.5}
    exec(SOURCE.format("RATE"), names)
    return names["Mine"], lambda: names.update(RATE=0.0)


def train(scenario, learner, **options):
    return sweep(scenario, {"learner": [learner]}, **options)


def digests(results):
    return [row["digest"] for row in results.runs]


def rewinds(path, learner):
    with warnings.catch_warnings(action="error"):
        run = Run.open(path, learner=learner)
    steps, digest = run.steps, run.digest()
    return run.seek(1).step(steps - 1).digest() == digest


def test_a_folder_is_trained_again_only_where_what_is_read_has_changed(capsys, changing, tmp_path):
    learner, change = changing

    def swept(**more):
        return digests(sweep("coins", {"learner": ["q", learner]}, **SHORT | more))

    first = swept(out=tmp_path / "out")
    assert swept(out=tmp_path / "out") == first
    change()
    with pytest.raises(UserError, match="whose runs Mine no longer repeats"):
        swept(out=tmp_path / "out")
    assert swept(out=tmp_path / "out", force=True) == swept() != first
    assert "2 runs are stored already; 2 to do" in capsys.readouterr().err


@pytest.mark.slow
def test_spare_runs_are_not_mixed_with_those_made_after_a_change(changing, tmp_path):
    learner, change = changing
    options = SHORT | {"learner": learner, "out": tmp_path / "out", "force": True}
    train("coins", **options | {"seeds": [200]})
    change()
    train("coins", **options | {"seeds": range(160, 200)})
    both = options | {"seeds": range(160, 201)}
    assert digests(train("coins", **both)) == digests(train("coins", **both | {"out": None}))


def test_a_saved_run_loses_its_history_once_what_is_read_has_changed(
    changing, monkeypatch, tmp_path
):
    (learner, change), path = changing, tmp_path / "run.symbio"
    monkeypatch.setattr(replay_check, "STEP_BUDGET", 0)  # as if it were very long
    run = Run("coins", learner=learner).train(2)
    run.save(path)
    assert rewinds(path, learner)
    change()
    with pytest.warns(UserWarning, match="a global or a file that Mine reads"):
        opened = Run.open(path, learner=learner)
    assert opened.digest() == run.digest()
    with pytest.raises(UserError, match="history starts"):
        opened.seek(1)


@pytest.mark.parametrize("rate", ["0.5,  # a half\n", "1 / 2"])
def test_a_harmless_edit_costs_neither_history_nor_results(capsys, written, tmp_path, rate):
    Run("coins", learner=written(0.5)).train(2).set("epsilon", 0.2).save(tmp_path / "run.symbio")
    train("coins", learner=written(0.5), **SHORT, out=tmp_path / "out")
    assert rewinds(tmp_path / "run.symbio", written(rate))
    train("coins", learner=written(rate), **SHORT, out=tmp_path / "out")
    assert "2 runs are stored already; 0 to do" in capsys.readouterr().err


def test_after_a_comment_one_batch_is_replayed_and_after_an_edit_all(
    monkeypatch, written, tmp_path
):
    from sim.experiments.execution import workers

    seeds, real = [], workers.train_run
    monkeypatch.setattr("sim.experiments.execution.workload.BATCH_SECONDS", 0)
    monkeypatch.setattr(workers, "train_run", lambda *it: seeds.append(it[1]) or real(*it))
    for rate, expected in ("0.5", [0, 1]), ("0.5  # a half\n", [0]), ("1/2", [0, 1]), ("1/2", [0]):
        train("coins", learner=written(rate), **SHORT, out=tmp_path / "out")
        assert seeds == expected
        seeds.clear()


def test_an_edit_that_touches_only_the_first_steps_costs_the_history(
    monkeypatch, written, tmp_path
):
    monkeypatch.setattr(replay_check, "STEP_BUDGET", 0)
    Run("goals", learner=written(0.5)).step(1300).save(tmp_path / "run.symbio")
    with pytest.warns(UserWarning, match="The code of Mine has changed"):
        Run.open(tmp_path / "run.symbio", learner=written("0.5 if step.episode else 0.1"))


def test_branches_are_kept_with_a_warning_after_an_edit_of_the_code(written, tmp_path):
    run = Run("coins", learner=written(0.5)).step(30).seek(10).set("epsilon", 0.2).step(5)
    run.save(tmp_path / "run.symbio")
    assert rewinds(tmp_path / "run.symbio", written("0.5  # a half\n"))
    with pytest.warns(UserWarning, match="its branches may not replay as they went"):
        Run.open(tmp_path / "run.symbio", learner=written("1 / 2")).seek(1)


def test_a_run_with_an_altered_edit_says_that_its_history_goes_astray(capsys):
    path = DATA / "damaged" / "edited-edit.symbio"
    with pytest.warns(UserWarning, match="history does not lead to the saved state"):
        run = Run.open(path)
    with pytest.raises(UserError, match="history starts"):
        run.seek(run.steps - 1)
    assert command(capsys, "replay", path).status == 1
    assert "does not lead" in command(capsys, "replay", path, "--to-step", 200).err


def test_an_altered_edit_is_found_however_long_the_run_is(monkeypatch, tmp_path):
    monkeypatch.setattr(replay_check, "STEP_BUDGET", 0)
    Run("goals").step(5).set("alpha", 0.3).step(50).save(tmp_path / "run.symbio")
    rewrite(tmp_path / "run.symbio", lambda it: it["edits"][0]["edit"].update(value=0.4))
    with pytest.warns(UserWarning, match="history does not lead to the saved state"):
        Run.open(tmp_path / "run.symbio")


@pytest.mark.slow
@pytest.mark.parametrize("comment", ["", "# A comment.\n"])
def test_what_the_second_release_stored_outlives_a_comment(capsys, tmp_path, comment):
    source = tmp_path / "inequity_aversion.py"
    source.write_bytes(comment.encode() + (DATA / "released/version-2" / source.name).read_bytes())
    saved = DATA / "released" / "version-2" / "own-learner.symbio"
    assert rewinds(saved, f"{source}:InequityAversion")
    with closing(sqlite3.connect(tmp_path / "results.sqlite")) as database:
        database.executescript((DATA / "results" / "own-code.sql").read_text("utf-8"))
    options = "--seeds", 3, "--episodes", 2, "--jobs", 1, "--out", tmp_path
    for stored in "2 runs are stored already; 1 to do", "3 runs are stored already; 0 to do":
        found = command(
            capsys, "train", "coins", "--learner", f"{source}:InequityAversion", *options
        )
        assert stored in found.err
