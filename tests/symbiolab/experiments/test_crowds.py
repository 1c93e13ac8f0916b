"""Experiments sum a crowd up by its groups."""

import json
import re

import numpy as np
import pytest

import symbiolab
from sim.experiments.analysis.measures import equality
from sim.experiments.design.mixes import Mix
from sim.experiments.samples import Sample, SeedRun
from sim.running.outcomes import group_values, headline_of
from sim.support.errors import UserError
from symbiolab import Run
from tests.helpers import command, shell_words
from tests.symbiolab.experiments.helpers import digest_opened_by, rows

SHORT = {"max_steps": 30, "episodes": 6}
CROWD = {"population": 12, "settings": SHORT}
MIX = ["mutualism"] * 8 + ["selfish"] * 4
OPTIONS = "commons", "--population", "12", "--set", "max_steps=30", "--episodes", "6"
# Names such as reward_b, earned_a_for_c and 9.alpha, and labels such as "#9".
OF_ONE_AGENT = re.compile(r"_([a-h]|\d+)\b|\b([a-h]|\d+)\.(alpha|learner)|#\d+\b(?![0-9a-f])|\bB's")


def test_each_group_has_its_share_and_the_reward_of_one_member():
    learners = ["q"] * 3 + ["symbiotic"] * 9
    results = symbiolab.sweep(
        "commons", {"alpha": [0.3]}, seeds=2, strategy=MIX, learner=learners, **CROWD
    )
    run = Run("commons", seed=1, strategy=MIX, learner=learners, **CROWD).set("alpha", 0.3).train()
    each, row = run.curve().score.mean(axis=0), results.runs[1]
    assert each.any()
    assert (row["share_mutualist"], row["share_selfish"]) == pytest.approx((8 / 12, 4 / 12))
    assert row["reward_mutualist"] == pytest.approx(each[:8].mean())
    assert row["reward_selfish"] == pytest.approx(each[8:].mean())
    assert row["reward_with_q"] == pytest.approx(each[:3].mean())
    assert row["earned_for_self"] + row["earned_for_others"] == pytest.approx(each.sum())
    assert not {"share_altruism", "final_share_mutualist", "reward_a"} & row.keys()
    assert re.search(r"alpha=0.3 +selfish +4 .*\s+mutualist +8 .*\s+with q +3 ", repr(results))
    selfish = run.curve().score[:, 8:].mean(axis=1)
    for table in results.episodes, results.seed_curves:
        found = [it["reward_selfish"] for it in table if it["seed"] == 1]
        assert found == pytest.approx(selfish, abs=1e-4)
    assert [it["reward"] for it in run.groups() if it["group"] == "selfish"] == pytest.approx(
        selfish
    )


def test_a_share_that_the_set_up_fixes_has_no_doubt():
    results = symbiolab.sweep("commons", {"strategy": ["selfish", "mutualism"]}, seeds=2, **CROWD)
    shares = [it for it in results.conditions if it["measure"] == "share_mutualist"]
    assert [(it["low"], it["mean"], it["high"]) for it in shares] == [(0, 0, 0), (1, 1, 1)]
    assert [it["reward_mutualist"] is None for it in results.runs] == [True, True, False, False]


def test_a_group_that_dies_out_is_reported_with_its_end(capsys, tmp_path):
    words = "train", *OPTIONS, "--strategy", "mutualism", "--change", "strategy@4=selfish"
    printed = command(capsys, *words, "--seeds", "2", "--out", tmp_path / "out").out
    summary = json.loads((tmp_path / "out" / "results.json").read_text())["summary"]
    assert summary["share_mutualist"]["mean"] == pytest.approx(4 / 6)
    assert summary["final_share_mutualist"]["mean"] == summary["survives_mutualist"]["mean"] == 0
    assert re.search(r"mutualist +0.0%.* 0 of 2", printed)
    shares = [float(it["share_selfish"]) for it in rows(tmp_path / "out" / "curves.csv")]
    assert shares == [0, 0, 0, 0, 1, 1]
    assert (tmp_path / "out" / "figures" / "shares.png").exists()
    for name in "runs.csv", "summary.csv", "seed-curves.csv", "results.json":
        assert not OF_ONE_AGENT.search((tmp_path / "out" / name).read_text("utf-8")), name
    assert command(capsys, *words, "--seeds", "2", "--out", tmp_path / "out").out == printed


def test_the_population_and_a_count_can_be_swept_and_each_run_repeated():
    vary = {"count_mutualist": [0, 3], "population": [6, 10]}
    results = symbiolab.sweep("commons", vary, seeds=1, settings=SHORT)
    assert [it.get("share_mutualist") for it in results.runs] == [None, 0, None, 0.3]
    assert "3 mutualist, 7 selfish (q)" in " ".join(repr(results).split())
    for row in results.runs:
        assert digest_opened_by(row["command"]) == row["digest"]


def test_a_mix_can_be_a_value_at_the_start_and_on_the_way(capsys):
    vary = {"strategy": [{"mutualist": 9, "selfish": None}, "mutualist=3,harm"]}
    changes = {"learner@2": "symbiotic", "strategy@5": "reciprocity=6,selfish"}
    for row, first in zip(
        symbiolab.sweep("commons", vary, seeds=1, changes=changes, **CROWD).runs,
        (9, 3),
        strict=True,
    ):
        assert row["share_mutualist"] == pytest.approx(first / 12 * 5 / 6)
        assert row["final_share_reciprocity"] == row["final_share_selfish"] == 0.5
        assert not OF_ONE_AGENT.search(row["condition"] + row["command"])
        again = command(capsys, *shell_words(row["command"])[1:], "--json").out
        assert json.loads(again)["runs"][0]["digest"] == row["digest"]


def test_a_swept_count_keeps_imitation():
    results = symbiolab.sweep(
        "commons", {"count_mutualist": [9]}, seeds=1, strategy="imitation", **CROWD
    )
    assert "9 mutualist, 3 selfish (q, with imitation)" in repr(results)
    assert digest_opened_by(results.runs[0]["command"]) == results.runs[0]["digest"]


def test_the_rest_of_a_swept_count_keep_their_proportions():
    mix = ["mutualism"] * 6 + ["selfish"] * 4 + ["harm"] * 2
    results = symbiolab.sweep("commons", {"count_mutualist": [3]}, seeds=1, strategy=mix, **CROWD)
    shares = [results.runs[0][f"share_{name}"] for name in ("mutualist", "selfish", "harm")]
    assert shares == pytest.approx([3 / 12, 6 / 12, 3 / 12])


@pytest.mark.parametrize(
    ("vary", "message"),
    [
        ({"count_selfish": [13]}, "does not fit 12 agents"),
        ({"count_q": [3]}, "all agents have q"),
        ({"population": [257]}, "256"),
        ({"population@3": [20]}, "the whole run"),
        ({"b.strategy": ["mutualist=8,selfish"]}, "a mix is for all agents"),
        ({"weight_b": [0.5]}, "weight_b"),
    ],
)
def test_a_count_that_cannot_be_is_refused(vary, message):
    with pytest.raises(UserError, match=message):
        symbiolab.sweep("commons", vary, seeds=1, **CROWD)


def test_a_tournament_sets_one_agent_against_the_rest():
    results = symbiolab.tournament("commons", ["selfish", "mutualism"], seeds=1, **CROWD)
    run = Run("commons", strategy=["selfish"] + ["mutualism"] * 11, **CROWD).train()
    first, *rest = run.curve().score.mean(axis=0)
    assert results.payoffs[0][1] == pytest.approx([first, np.mean(rest)], abs=1e-5)
    assert digest_opened_by(results.runs[1]["command"]) == run.digest()


def test_a_dilemma_shuffles_the_seats_of_a_few_mixes(capsys):
    results = symbiolab.dilemma("commons", seeds=2, **CROWD)
    assert [row["others"] for row in results.rows] == [0, 3, 6, 8, 11]
    row = next(it for it in results.runs if (it["mutualists"], it["seed"]) == (4, 1))
    seats = Mix(12, 4).seats(1)
    strategies = ["mutualism" if each in seats else "selfish" for each in range(12)]
    assert seats != (0, 1, 2, 3)
    assert row["digest"] == Run("commons", seed=1, strategy=strategies, **CROWD).train().digest()
    assert not OF_ONE_AGENT.search(json.dumps(results.to_json()))
    again = json.loads(command(capsys, *shell_words(row["command"])[1:], "--json").out)
    assert row["digest"] in [run["digest"] for run in again["runs"]]


def test_an_evaluation_can_fill_the_map_with_a_crowd():
    results = symbiolab.evaluate("pretrained", on="commons", population=10, episodes=1)
    assert repr(results).startswith("commons: 10 mutualist (neural, from pretrained), without")
    means = {name: each["mean"] for name, each in results.summary.items()}
    assert means["reward"] == pytest.approx(10 * means["reward_mutualist"]) != 0


def test_equality_is_the_same_without_visiting_each_pair():
    rewards = np.random.default_rng(0).random((3, 20))
    gaps = np.abs(rewards[:, :, None] - rewards[:, None]).mean(axis=(1, 2))
    assert equality(rewards) == pytest.approx(1 - gaps / (2 * rewards.mean(axis=1)))


def test_a_kept_seed_has_the_totals_and_the_groups():
    room = symbiolab.random_map("garbage", 1, rows=12, columns=12)
    run = Run(room, strategy=MIX, population=12, settings=SHORT | {"energy": 10}).train()
    sample = Sample(run.scenario, 6)
    sample.train(0)
    kept = SeedRun.from_bytes(sample.runs[0].to_bytes())
    assert kept.curve.score.shape == (6, 1)
    for tally in headline_of(run.scenario.world), *run.scenario.world.tallies:
        assert group_values(tally, kept.curve) == pytest.approx(group_values(tally, run.curve()))
    reward = pytest.approx(run.curve().score[:, :8].mean())
    assert kept.groups["mutualism"] == (8, reward, 8)
    assert kept.group_curve.sizes.tolist() == [[4, 8]] * 6
