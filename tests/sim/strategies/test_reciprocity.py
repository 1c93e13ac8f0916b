import numpy as np
import pytest

import symbiolab
from sim.experiments.analysis.measures import measure
from sim.experiments.execution.workers import train_run
from sim.inspection.present.explanation import explain, relationships
from sim.plugins.built_in import LEARNERS, WORLDS
from sim.running.edits import SetStrategy, apply_edit
from sim.running.simulation import Simulation
from sim.scenarios.reading import load_scenario
from tests.helpers import DATA, command, simulation, steer

A, B, C = range(3)
FRESH_SEEDS = range(2000, 2008)


def after_a_favour(**settings):
    """A picks up a piece, for 10, and brings it to B's place, for 100. C looks on."""
    run = simulation("garbage", "213\n*..\nabc", "q", "reciprocity", max_steps=2, **settings)
    steer(run, "forward wait wait", "forward wait wait")
    return run


def test_each_weight_moves_by_what_that_pair_did_for_each_other():
    run = after_a_favour()
    assert run.weights(A) == pytest.approx((1, 1 + 0.05 * (0.05 - 100 / 110), 1))
    assert run.weights(B) == run.weights(C) == (1, 1, 1)
    assert measure(run)["weight_a_on_b"] == run.weights(A)[B]


def test_weights_stay_until_the_episode_ends():
    run = simulation("garbage", "21\n*.\nab", "q", "reciprocity")
    steer(run, "forward wait", "forward wait")
    assert run.weights(A) == (1, 1)
    assert relationships(run, A)[0].reason == "It will first judge B as this episode ends."


def test_a_weight_stops_at_0_and_comes_back_when_the_favour_is_returned():
    run = simulation("garbage", "21\n**\nab", "q", "reciprocity", max_steps=2)
    steer(run, *["forward wait"] * 60)
    assert run.weights(A) == (1, 0)
    steer(run, *["wait forward"] * 80)
    assert run.weights(A)[B] > 0.8


def test_it_says_why_each_weight_moved():
    run = after_a_favour()
    assert str(explain(run, A)).splitlines()[-2:] == [
        "Trust in B: 0.957. Fell by 0.043: lately B has paid it 0 an episode, "
        "and it has paid B 10.",
        "Trust in C: 1. Stayed at 1: neither has paid the other anything.",
    ]


def test_choosing_it_again_starts_it_afresh():
    run = after_a_favour()
    apply_edit(run, SetStrategy.read(run.scenario, "reciprocity", (A,)))
    assert "first judge" in relationships(run, A)[0].reason
    steer(run, "wait wait wait", "wait wait wait")
    assert run.weights(A) == (1, 1, 1)


def test_a_users_strategy_explains_itself_and_fixed_weights_need_not(capsys):
    strategies = f"{DATA / 'strategies.py'}:Grudging,predation"
    found = command(capsys, "explain", "coins", "--strategy", strategies, "--train", 5, "--json")
    (first,), second = (each["relationships"] for each in found.json["explanations"])
    assert (first["agent"], first["weight"], second) == ("B", 0, [])
    assert first["reason"].startswith("B has cost it ")


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("world", WORLDS)
def test_it_rewinds_and_is_saved_with_every_learner_in_every_world(world, learner, tmp_path):
    run = symbiolab.Run(world, learner=learner, strategy="reciprocity").train(20)
    steps, digest, reasons = run.steps, run.digest(), str(run.explain("a"))
    run.save(tmp_path / "run.symbio")
    opened = symbiolab.Run.open(tmp_path / "run.symbio")
    assert (opened.digest(), str(opened.explain("a"))) == (digest, reasons)
    assert opened.seek(0).step(steps).digest() == digest


def rewards(strategies):
    coins = load_scenario("coins").with_strategies(strategies)
    runs = [train_run(coins, seed).measures for seed in FRESH_SEEDS]
    return np.mean([[run["reward_a"], run["reward_b"]] for run in runs], axis=0)


def test_in_coins_two_reciprocators_do_about_as_well_as_mutualists():
    assert rewards("reciprocity").sum() >= 0.9 * rewards("mutualism").sum()


def test_in_coins_a_selfish_partner_gains_little():
    own, partner = rewards("reciprocity,self-improvement")
    assert own >= -2
    assert partner <= 7


def test_among_many_it_turns_only_on_the_one_that_steals():
    coins = simulation("coins", "a...b\n.....\n..c..", "q").scenario
    run = Simulation(coins.with_strategies("reciprocity,mutualism,self-improvement")).train()
    assert run.weights(A)[C] < 0.7 < run.weights(A)[B]
