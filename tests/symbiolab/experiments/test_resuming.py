import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from sim.experiments import store
from sim.experiments.execution import workers, workload
from sim.experiments.execution.workers import train_run
from tests.helpers import command
from tests.symbiolab.experiments.helpers import query, rows

pytestmark = pytest.mark.usefixtures("no_figures")
TRAIN = "train", "goals", "--episodes", 20, "--seeds", 4, "--jobs", 1, "--json"


@pytest.fixture
def trained(monkeypatch):
    """The seeds that were really trained, in batches of one."""
    seeds = []

    def stand_in(scenario, seed, *rest):
        seeds.append(seed)
        return train_run(scenario, seed, *rest)

    monkeypatch.setattr(workers, "train_run", stand_in)
    monkeypatch.setattr(workload, "BATCH_SECONDS", 0)
    return seeds


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_after_ctrl_c_the_same_command_does_only_the_rest(capsys, tmp_path, monkeypatch, trained):
    counting = workers.train_run

    def interrupted(scenario, seed, *rest):
        if seed == 2:
            raise KeyboardInterrupt
        return counting(scenario, seed, *rest)

    with monkeypatch.context() as patch:
        patch.setattr(workers, "train_run", interrupted)
        stopped = command(capsys, *TRAIN, "--out", tmp_path)
    assert stopped.status == 130
    assert "the same command does the rest" in stopped.err
    resumed = command(capsys, *TRAIN, "--out", tmp_path).json
    assert trained == [0, 1, 2, 3]
    assert resumed == command(capsys, *TRAIN).json


def test_a_finished_folder_is_left_alone_but_for_missing_files(capsys, tmp_path, trained):
    command(capsys, *TRAIN, "--out", tmp_path)
    table = (tmp_path / "runs.csv").read_bytes()
    (tmp_path / "runs.csv").unlink()
    (tmp_path / "report.html").write_text("with my notes")
    assert command(capsys, *TRAIN, "--out", tmp_path).status == 0
    assert (trained, (tmp_path / "runs.csv").read_bytes()) == ([0, 1, 2, 3], table)
    assert (tmp_path / "report.html").read_text() == "with my notes"


@pytest.mark.parametrize("change", ["--set=alpha=0.5", "--seed=1", "--seeds=5", "--learner=q"])
def test_another_experiment_is_never_mixed_in(capsys, tmp_path, change):
    command(capsys, *TRAIN, "--out", tmp_path)
    before = contents(tmp_path)
    refused = command(capsys, *TRAIN, "--out", tmp_path, change)
    assert (refused.status, contents(tmp_path)) == (2, before)
    assert "a different experiment" in refused.err


def test_force_reports_on_the_seeds_asked_for_and_keeps_the_rest(capsys, tmp_path, trained):
    command(capsys, *TRAIN, "--out", tmp_path)
    (tmp_path / "figures" / "mine.png").touch()
    forced = command(capsys, *TRAIN, "--out", tmp_path, "--seed", 2, "--force")
    assert "2 other runs stay in the store" in forced.err
    assert [row["seed"] for row in rows(tmp_path / "runs.csv")] == ["2", "3", "4", "5"]
    assert (tmp_path / "figures" / "mine.png").exists()
    command(capsys, *TRAIN, "--out", tmp_path, "--seeds", 6, "--force")
    assert trained == [0, 1, 2, 3, 4, 5]


def test_force_keeps_the_runs_of_other_conditions_for_later(capsys, tmp_path, trained):
    for learner in "q", "team", "q", "team":  # whose rules have different versions
        assert command(capsys, *TRAIN, "--out", tmp_path, "--learner", learner, "--force").json
    assert trained == [0, 1, 2, 3] * 2


def test_runs_stored_before_a_measure_existed_have_no_value_for_it(capsys, tmp_path):
    sweep = "sweep", *TRAIN[1:], "--vary", "alpha=0.1,0.2", "--out", tmp_path
    command(capsys, *sweep)
    older = "json_remove(document, '$.measures.equality')"
    query(tmp_path, f"UPDATE runs SET document = {older} WHERE seed = 0")
    summary = command(capsys, *sweep).json["conditions"][0]["summary"]
    assert (summary["equality"]["runs"], summary["reward"]["runs"]) == (3, 4)


def test_a_strangers_file_is_replaced_only_by_force(capsys, tmp_path):
    (tmp_path / "runs.csv").write_text("mine")
    assert command(capsys, *TRAIN, "--out", tmp_path).status == 2
    assert contents(tmp_path) == {tmp_path / "runs.csv": b"mine"}
    assert "Name a folder" in command(capsys, *TRAIN, "--out", tmp_path / "runs.csv").err
    assert command(capsys, *TRAIN, "--out", tmp_path, "--force").status == 0
    assert len(rows(tmp_path / "runs.csv")) == 4


def test_two_commands_never_share_a_folder(capsys, tmp_path):
    with store.open_store(tmp_path):
        assert "another command is using it" in command(capsys, *TRAIN, "--out", tmp_path).err


@pytest.mark.parametrize(
    ("statements", "words"),
    [
        (["PRAGMA user_version = 999"], "a newer symbiolab"),
        (["UPDATE runs SET document = '{' WHERE seed = 1"], "damaged"),
        (["UPDATE experiment SET rules = 0", "DELETE FROM runs WHERE seed = 1"], "other rules"),
    ],
)
def test_a_folder_that_cannot_be_continued_says_why(capsys, tmp_path, statements, words):
    command(capsys, *TRAIN, "--out", tmp_path)
    for statement in statements:
        query(tmp_path, statement)
    found = command(capsys, *TRAIN, "--out", tmp_path)
    assert found.status == 2
    assert words in found.err


def test_a_file_that_is_no_database_is_left_alone(capsys, tmp_path):
    (tmp_path / "results.sqlite").write_text("my notes, " * 50)
    assert "not symbiolab's" in command(capsys, *TRAIN, "--out", tmp_path, "--force").err
    assert (tmp_path / "results.sqlite").read_text() == "my notes, " * 50


def test_results_that_would_not_fit_the_disk_are_refused(capsys, tmp_path, monkeypatch, trained):
    nearly_full = shutil.disk_usage(tmp_path)._replace(free=1000)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: nearly_full)
    assert "Choose another disk" in command(capsys, *TRAIN, "--out", tmp_path).err
    assert trained == []


def test_results_in_the_first_format_still_open(capsys, tmp_path, trained):
    """format_1.sql is frozen. A later format gets a file of its own."""
    with closing(sqlite3.connect(tmp_path / "results.sqlite")) as database:
        database.executescript(Path(__file__).with_name("format_1.sql").read_text(encoding="utf-8"))
    found = command(capsys, "train", "goals", "--episodes", 3, "--seeds", 2, "--out", tmp_path)
    assert (found.status, trained) == (0, [])
    assert [row["version"] for row in rows(tmp_path / "runs.csv")] == ["0.1.0"] * 2


def test_unfinished_results_in_the_first_format_resume_to_the_same_numbers(
    capsys, tmp_path, trained
):
    with closing(sqlite3.connect(tmp_path / "results.sqlite")) as database:
        database.executescript(Path(__file__).with_name("format_1.sql").read_text(encoding="utf-8"))
    ((stored,),) = query(tmp_path, "SELECT document FROM runs WHERE seed = 1")
    query(tmp_path, "DELETE FROM runs WHERE seed = 1")
    options = "--episodes", 3, "--seeds", 2, "--jobs", 1, "--out", tmp_path, "--json"
    found, old = command(capsys, "train", "goals", *options).json["runs"][1], json.loads(stored)
    assert trained == [1]
    assert found["outcome"] == old["outcome"]
    assert found["measures"].items() >= old["measures"].items()
