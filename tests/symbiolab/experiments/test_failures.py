"""A run that fails takes no other run with it."""

import json

import pytest

from sim.experiments.execution import workers
from sim.experiments.execution.workers import train_run
from sim.support.errors import UserError
from tests.helpers import command
from tests.symbiolab.experiments.helpers import rows

BROKEN = """
import symbiolab

class Broken(symbiolab.Learner):
    def learn(self, step):
        1 / 0
"""


@pytest.fixture
def crowd(capsys, tmp_path):
    """A scenario on which Q-learning soon fills its tables."""
    path = tmp_path / "crowd.toml"
    command(capsys, "random-map", "goals", "--agents", 6, "--rows", 20, "-o", path)
    return path, "--set", "memory_limit=1", "--episodes", 20


def fail_when(patch, holds):
    def stand_in(scenario, seed, *rest):
        if holds(scenario, seed):
            raise UserError("no luck.")
        return train_run(scenario, seed, *rest)

    patch.setattr(workers, "train_run", stand_in)


def test_a_run_that_fills_its_tables_is_named_and_saved(capsys, tmp_path, crowd):
    path = tmp_path / "run.symbio"
    for saving in (), ("--save", path):
        found = command(capsys, "train", *crowd, "--learner", "q", "--seed", 3, *saving)
        assert (found.status, found.out) == (2, "")
        assert "seed 3: The tables have filled" in found.err
    replayed = command(capsys, "replay", path, "--json").json
    assert (replayed["matches_saved"], replayed["steps"] > 1000) == (True, True)


def test_the_rest_of_a_sweep_is_reported(capsys, tmp_path, crowd):
    (tmp_path / "broken.py").write_text(BROKEN)
    learners, out = f"learner={tmp_path / 'broken.py'}:Broken,q,sociality", tmp_path / "out"
    arguments = "--vary", learners, "--seeds", 3, "--jobs", 1, "--out", out, "--json"
    found = command(capsys, "sweep", *crowd, *arguments)
    data, page = json.loads(found.out), (out / "report.html").read_text(encoding="utf-8")
    assert (found.status, "1 / 0" in found.err) == (2, True)
    assert [row["learner"] for row in rows(out / "runs.csv")] == ["sociality"] * 3
    assert [each["seed"] for each in data["failures"]] == [0, 1, 2] * 2
    for text in found.err, page, " ".join(data["notices"]):
        assert "learner=q, seeds 0 to 2: The tables have filled" in text


@pytest.mark.usefixtures("no_figures")
def test_the_same_command_tries_again_and_mends_the_report(capsys, tmp_path, monkeypatch):
    train = "train", "goals", "--episodes", 20, "--seeds", 6, "--jobs", 1, "--out", tmp_path
    with monkeypatch.context() as patch:
        fail_when(patch, lambda _, seed: seed in (1, 3, 4))
        assert "seeds 1, 3 to 4: no luck." in command(capsys, *train).err
    assert [row["seed"] for row in rows(tmp_path / "runs.csv")] == ["0", "2", "5"]
    assert command(capsys, *train).status == 0
    assert len(rows(tmp_path / "runs.csv")) == 6
    assert "no luck" not in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_a_tournament_keeps_the_seeds_that_every_pair_finished(capsys, monkeypatch):
    tournament = "tournament", "garbage", "--episodes", 5, "--jobs", 1, "--json"
    expected = command(capsys, *tournament, "--seed", 1, "--seeds", 2).json["payoffs"]
    fail_when(monkeypatch, lambda scenario, seed: seed == 0 and scenario.weights(0) == (1, 1))
    assert json.loads(command(capsys, *tournament, "--seeds", 3).out)["payoffs"] == expected


@pytest.mark.parametrize("experiment", ["tournament garbage", "reproduce"])
def test_an_analysis_that_lacks_a_condition_lists_the_rest(capsys, monkeypatch, experiment):
    fail_when(monkeypatch, lambda scenario, _: scenario.weights(0) == (1, 1))
    found = command(capsys, *experiment.split(), "--episodes", 5, "--seeds", 1, "--jobs", 1)
    assert (found.status, "runs failed" in found.err) == (2, True)
    assert "only listed" in found.out
