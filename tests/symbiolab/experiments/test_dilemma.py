"""The function and the command `dilemma`."""

import pytest

import symbiolab
from sim.experiments.execution import workers
from sim.support.errors import UserError
from tests.helpers import command, scenario
from tests.symbiolab.experiments.helpers import digest_opened_by
from tests.symbiolab.experiments.test_failures import fail_when

SHORT = {"seeds": 3, "episodes": 20}


def test_coins_is_a_prisoners_dilemma():
    results = symbiolab.dilemma("coins", seeds=6)
    assert results.is_dilemma is True
    # The figures of an independent implementation
    expected = [[[13.9, 13.9], [-6.0, 22.4]], [[22.4, -6.0], [0, 0]]]
    for row, wanted in zip(results.payoffs, expected, strict=True):
        assert row == [pytest.approx(cell, abs=1) for cell in wanted]
    assert [row["others"] for row in results.rows] == [0, 1]
    for row in results.rows:
        assert row["mutualist"] < row["mutualist_high"] < row["selfish_low"] < row["selfish"]
    assert "Coins taken by their owner: 50%, against 99%." in results.answer


def test_two_agents_get_the_tournaments_payoffs():
    played = symbiolab.tournament("garbage", ["mutualism", "selfish"], learner="q", **SHORT)
    assert symbiolab.dilemma("garbage", learner="q", **SHORT).payoffs == played.payoffs


def test_mutualism_changes_nothing_if_no_action_pays_another():
    results = symbiolab.dilemma("commons", settings={"credit": "caused"}, **SHORT)
    assert results.is_dilemma is False
    assert "no action here pays another agent" in results.answer


@pytest.mark.slow
def test_the_command_writes_a_report_resumes_and_names_each_run(capsys, tmp_path, monkeypatch):
    arguments = "dilemma", "commons", "--seeds", 3, "--episodes", 20, "--out", tmp_path, "--json"
    first = command(capsys, *arguments).json
    assert [row["others"] for row in first["rows"]] == [0, 1, 2, 3]
    assert first["rows"] == symbiolab.dilemma("commons", **SHORT).rows
    assert len(first["runs"]) == 15
    assert digest_opened_by(first["runs"][7]["command"]) == first["runs"][7]["digest"]
    assert (tmp_path / "figures" / "dilemma.svg").exists()
    monkeypatch.setattr(workers, "train_run", None)
    assert command(capsys, *arguments).json == first


def test_a_failed_seed_is_left_out_of_every_mix(monkeypatch):
    fail_when(monkeypatch, lambda set_up, seed: seed == 1 and set_up.weights(0) == (1, 1))
    results = symbiolab.dilemma("coins", **SHORT)
    assert [row["seeds"] for row in results.rows] == [2, 2]
    assert len(results.failures) == 2


def test_a_mix_that_always_fails_leaves_no_verdict(monkeypatch):
    fail_when(monkeypatch, lambda set_up, seed: set_up.weights(0) == (1, 1))
    results = symbiolab.dilemma("coins", **SHORT)
    assert (results.is_dilemma, results.rows[0]["selfish"]) == (None, None)


def test_a_lone_agent_or_a_strategy_is_refused(capsys):
    with pytest.raises(UserError, match="two agents or more"):
        symbiolab.dilemma(scenario("coins", "a.."))
    refused = command(capsys, "dilemma", "coins", "--strategy", "harm")
    assert refused.status == 2
    assert "sets the strategies itself" in refused.err


@pytest.mark.usefixtures("keeping_seeds")
def test_a_second_asking_trains_only_the_new_seeds(monkeypatch, tmp_path, no_figures):
    first = symbiolab.dilemma("coins", **SHORT)
    fail_when(monkeypatch, lambda set_up, seed: seed < 3)
    assert symbiolab.dilemma("coins", out=tmp_path / "out", **SHORT).to_json() == first.to_json()
    assert symbiolab.dilemma("coins", seeds=4, episodes=20).rows[0]["seeds"] == 4
