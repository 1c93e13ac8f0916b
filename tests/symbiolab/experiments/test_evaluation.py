"""Trained agents play without learning, at home, elsewhere, and with those of other runs."""

import numpy as np
import pytest

from sim.experiments.design.conditions import Schedule
from sim.experiments.execution.workers import follow_schedule
from sim.running.simulation import Simulation
from sim.running.warm_starts import warm_start
from sim.scenarios.maps.random_maps import random_scenario
from sim.scenarios.writing import scenario_text
from symbiolab import Run, UserError, evaluate, random_map
from tests.helpers import command, example, shell_words
from tests.symbiolab.experiments.test_report import check_page


@pytest.fixture(scope="module")
def runs():
    return [Run("garbage", learner=name).train(400) for name in ("team", "symbiotic", "q")]


@pytest.fixture
def files(runs, tmp_path):
    paths = [tmp_path / f"{each.agents[0].learner}.symbio" for each in runs]
    for run, path in zip(runs, paths, strict=True):
        run.save(path)
    return paths


def learned(start):
    """A state that is only met gets a row too, which keeps the initial value."""
    rows = start.rows[(start.rows["values"] != start.settings["initial_value"]).any(axis=1)]
    return {(row["table"], *row["key"]): row["values"].tolist() for row in rows}


@pytest.mark.parametrize("learner", ["q", "symbiotic", "sociality", "team"])
@pytest.mark.parametrize("exploring", [False, True])
def test_nobody_learns_and_only_greedy_agents_never_explore(learner, exploring):
    first = Run("garbage", learner=learner, settings={"episodes": 30}).train()
    played = Simulation(Run("garbage", start_from=first, settings={"episodes": 5}).scenario)
    before = warm_start(played, 0)
    follow_schedule(played, Schedule(learning=False, exploring=exploring), lambda _: None)
    after = warm_start(played, 0)
    assert played.episodes == 5
    assert learned(after) == learned(before) != {}
    assert after.settings == before.settings
    played.advance(1)  # a stranded agent has no choice, so look at a new episode
    assert (played.turns[0].epsilon > 0) == exploring


def test_at_home_they_do_what_they_did_in_training():
    run = Run("goals", learner="sociality").train()
    found = evaluate(run, episodes=300, greedy=True).summary
    assert found["steps"]["mean"] == run.outcome()["steps"]
    assert found["steps"]["mean"] < evaluate(run, episodes=300).summary["steps"]["mean"]


def test_means_cover_every_episode_on_another_map(runs):
    other = random_scenario("garbage", 3, rows=5, columns=5)
    played = Run(other, start_from=runs[1], settings={"alpha": 0}).train(150)
    found = evaluate(runs[1], on=other, episodes=150).summary
    assert found["reward"]["mean"] == pytest.approx(played.curve().score.sum(axis=1).mean())
    assert found["reward"]["mean"] > 0


@pytest.mark.slow
def test_cross_play_has_a_from_the_row_and_the_rest_from_the_column(capsys, runs, files, tmp_path):
    options = "--on", "garbage", "--episodes", 20, "--out", tmp_path / "out", "--json"
    found = command(capsys, "evaluate", *files, *options).json
    mixed = Run("garbage", start_from={"a": runs[1], "b": runs[2]}, settings={"alpha": 0})
    assert found["cross_play"][1][2] == pytest.approx(mixed.train(20).curve().score.sum() / 20)
    assert found["cross_play"][1][2] != found["cross_play"][2][1]
    assert found["cross_play"] == evaluate(runs, episodes=20).cross_play
    assert found["summary"]["reward"]["mean"] == pytest.approx(np.diag(found["cross_play"]).mean())
    check_page(tmp_path / "out", ["runs", "cross-play"])
    assert "9 runs are stored already" in command(capsys, "evaluate", *files, *options).err
    run = found["runs"][5]
    again = command(capsys, *shell_words(run["command"])[1:], "--json").json["runs"]
    assert run["digest"] in [each["digest"] for each in again]


def test_one_run_has_the_summary_of_train(capsys, files):
    found = command(capsys, "evaluate", files[0], "--episodes", 5, "--seeds", 2, "--json").json
    trained = command(capsys, "train", "garbage", "--episodes", 1, "--json").json
    assert found["summary"].keys() == trained["summary"].keys()
    assert (found["summary"]["delivered"]["runs"], "cross_play" in found) == (2, False)
    alone = command(capsys, "evaluate", *files, "--no-cross-play", "--episodes", 1, "--json").json
    assert (len(alone["runs"]), "cross_play" in alone) == (3, False)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--on goals", "learned in the garbage world"),
        ("--episodes 10001", "from 1 to 10,000"),
        ("--learner q", "trained agents have their own"),
        ("garbage", "garbage: this must be a saved run"),
    ],
)
def test_a_mistake_is_refused(capsys, files, options, words):
    found = command(capsys, "evaluate", files[0], *options.split())
    assert found.status == 2
    assert words in found.err


def test_a_map_with_more_agents_is_refused(runs):
    with pytest.raises(UserError, match="it has 2 agents"):
        evaluate(runs[0], on=random_scenario("garbage", 0, agents=3))


def test_random_map_is_what_the_command_makes(capsys):
    made = random_map("garbage", 7, rows=6, trash=3)
    printed = command(capsys, "random-map", "garbage", "--seed", 7, "--rows", 6, "--trash", 3).out
    assert scenario_text(made) == printed
    assert len(random_map(example("StagHunt"), hares=4).map.find("*")) == 4


def test_many_maps_are_summed_up_over_the_maps(runs):
    maps = [random_map("garbage", seed) for seed in range(14)]
    found = evaluate(runs[1], on=maps, episodes=5)
    alone = [evaluate(runs[1], on=each, episodes=5).summary["reward"]["mean"] for each in maps]
    assert [each["reward"] for each in found.maps] == alone
    assert found.summary["reward"]["mean"] == pytest.approx(np.mean(alone))
    assert found.summary["reward"]["deviation"] == pytest.approx(np.std(alone, ddof=1))
    assert evaluate(runs[1], maps=14, episodes=5).summary == found.summary
    assert str(found).count("random-garbage") == 6
    assert "8 more" in str(found)


def test_each_episode_adds_up_to_the_means(runs):
    found = evaluate(runs[1], on=["garbage", "couriers"], episodes=70, seeds=2)
    assert len(found.episodes) == 280
    for run in found.runs:
        own = [it for it in found.episodes if (it["on"], it["seed"]) == (run["on"], run["seed"])]
        assert [each["episode"] for each in own] == list(range(1, 71))
        for name in "delivered", "reward_b", "earned_a_for_b":
            assert np.mean([each[name] for each in own]) == pytest.approx(run[name])


@pytest.mark.slow
def test_the_command_takes_several_maps_and_runs(capsys, files, tmp_path):
    options = "--on", "garbage", "--on", "couriers", "--episodes", 4, "--json"
    written = "--out", tmp_path / "out", "--each-episode", tmp_path / "episodes.csv"
    found = command(capsys, "evaluate", *files[:2], *options, *written).json
    each = [evaluate(files[:2], on=on, episodes=4).cross_play for on in ("garbage", "couriers")]
    assert np.allclose(found["cross_play"], np.mean(each, axis=0))
    assert [each["map"] for each in found["maps"]] == ["garbage", "couriers"]
    assert len((tmp_path / "episodes.csv").read_text("utf-8").splitlines()) == 1 + 4 * 2 * 4
    check_page(tmp_path / "out", ["runs", "cross-play", "each-map"])
    run = found["runs"][-1]
    again = command(capsys, *shell_words(run["command"])[1:], "--json").json["runs"]
    assert [each["digest"] for each in again] == [run["digest"]]


def test_a_run_on_new_maps_is_tested_on_the_maps_that_are_given():
    run = Run("garbage", settings={"new_maps": True}).train(3)

    def draws_maps(**arguments):
        return evaluate(run, episodes=1, **arguments).conditions[0]["new_maps"]

    assert (draws_maps(), draws_maps(on="garbage"), draws_maps(maps=2)) == (True, False, False)


def test_a_shared_network_fills_a_map_with_more_agents():
    run, larger = Run("garbage", learner="neural").train(1), random_map("garbage", 0, agents=3)
    assert "reward_c" in evaluate(run, on=larger, episodes=1).summary
