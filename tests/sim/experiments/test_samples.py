from dataclasses import replace

import numpy as np
import pytest

from sim.experiments.execution.workers import train_run
from sim.experiments.samples import Sample, SeedRun
from sim.history.set_ups import branch_of, set_up_names
from sim.history.timeline import Timeline
from sim.running.edits import ChangeMap, ChangeSetting, Reseed, SetStrategy, Steer, SwapLearner
from sim.running.simulation import Simulation
from sim.running.transfer import current_scenario
from sim.scenarios.reading import load_scenario
from sim.storage.saved_runs import open_run, save_run
from sim.support.errors import UserError
from sim.support.slicing import finish
from sim.worlds.contract.maps import Map

BOTH = 0, 1
GARBAGE = load_scenario("garbage").with_setting("episodes", 30)


def sample_with(values):
    runs = [SeedRun(value, seed, 0, None) for seed, value in enumerate(values)]
    return Sample(GARBAGE, 30, runs=runs[::-1])


@pytest.mark.parametrize("name", ["garbage", "goals", "coins"])
def test_a_seeds_result_is_the_one_that_train_reports(name):
    scenario = load_scenario(name).with_setting("episodes", 150)
    sample, record = Sample(scenario, 150), train_run(scenario, 7)
    sample.train(7)
    assert sample.values == [pytest.approx(record.measures[scenario.world.headline])]
    assert sample.runs[0].steps == record.steps


def test_a_seed_keeps_who_earned_what_and_how_often_each_event_happened():
    scenario = load_scenario("coins").with_setting("episodes", 150)
    sample, measures = Sample(scenario, 150), train_run(scenario, 7).measures
    sample.train(7)
    (run,) = sample.runs
    assert run.rewards.tolist() == [measures["reward_a"], measures["reward_b"]]
    assert run.earned[0, 1] == measures["earned_a_for_b"] < 0
    assert run.events["other-coin"] * -2 == pytest.approx([run.earned[0, 1], run.earned[1, 0]])
    assert run.events["own-coin"] == pytest.approx(run.tallies["own_coins"])


def test_the_typical_run_is_the_lower_middle_one_with_ties_in_the_order_of_seeds():
    assert sample_with([9, 1, 5, 3]).typical.seed == 3
    assert sample_with([2, 2, 2, 2, 2]).typical.seed == 2


def test_a_result_outside_the_middle_four_fifths_is_unusual():
    sample = sample_with(range(11))
    assert [sample.oddity(each) for each in (0.9, 1, 9, 9.1)] == [-1, 0, 0, 1]


def test_a_difference_is_taken_seed_by_seed():
    values = np.arange(20.0) ** 2
    change = sample_with(values + 3).difference_from(sample_with(values))
    assert change[:3] == (3, 3, 3)


def test_other_seeds_get_a_runs_edits_after_the_same_episodes_but_not_its_seed_or_steering():
    timeline = Timeline(Simulation(GARBAGE))
    timeline.edit(Reseed(BOTH, 9))
    timeline.advance(1000)
    timeline.edit(SwapLearner(BOTH, "q"))
    timeline.edit(Steer((0,), 1))
    sample = Sample(GARBAGE, 30, log=timeline.log)
    sample.train(3)
    third = Timeline(Simulation(GARBAGE, 3).train(10))
    third.edit(SwapLearner(BOTH, "q"))
    third.advance(2000)
    assert (
        sample.runs[0].curve.score.tolist()
        == third.simulation.state.learning_curve().score.tolist()
    )


@pytest.mark.parametrize(
    "edits",
    [
        [],
        [SwapLearner((1,), "sociality"), ChangeSetting((0,), "alpha", 0.4)],
        [
            SwapLearner(BOTH, "q"),
            SetStrategy((0,), ((0.5, -1.0),)),
            ChangeSetting(BOTH, "view", "own"),
        ],
        [SetStrategy.read(GARBAGE, "reciprocity", BOTH), ChangeSetting(BOTH, "turn_cost", 2)],
        [SwapLearner(BOTH, "team"), ChangeMap(BOTH, "a.*1\nb*+2\nc.*3")],
    ],
)
def test_a_branch_of_a_set_up_is_that_set_ups_own_run_and_is_saved(edits, tmp_path):
    timeline = Timeline(Simulation(GARBAGE, 2))
    for edit in edits:
        timeline.advance(130)
        timeline.edit(edit)
    set_up, left = current_scenario(timeline.simulation), timeline.simulation.digest()
    finish(timeline.switching(branch_of(GARBAGE, set_up, 11, 3000), 3000))
    expected = Simulation(set_up, 11).train(30)
    assert timeline.simulation.digest() == expected.digest()
    save_run(timeline, tmp_path / "run.symbio")
    opened = open_run(tmp_path / "run.symbio").timeline
    opened.seek(0)
    opened.seek(3000)
    assert (opened.simulation.seed, opened.simulation.digest()) == (11, expected.digest())
    finish(timeline.undoing())
    assert (timeline.simulation.seed, timeline.simulation.digest()) == (2, left)


def test_another_seed_is_refused_once_the_run_has_begun():
    timeline = Timeline(Simulation(GARBAGE))
    timeline.advance(1)
    with pytest.raises(UserError, match="before its first step"):
        Reseed(BOTH, 1).apply(timeline.simulation)


@pytest.mark.parametrize(
    ("set_ups", "titles"),
    [
        ([GARBAGE], ["Symbiotic"]),
        ([GARBAGE, GARBAGE.with_learners("q")], ["Symbiotic", "Q-learning"]),
        ([GARBAGE.with_strategies("self-improvement"), GARBAGE], ["Selfish", "Mutualist"]),
        (
            [GARBAGE.with_strategies("harm"), GARBAGE.with_learners("q")],
            ["Symbiotic, harm", "Q-learning"],
        ),
        ([GARBAGE, GARBAGE.with_setting("alpha", 0.5)], ["α = 0.1", "α = 0.5"]),
        (
            [GARBAGE, GARBAGE.with_strategies("harm").with_setting("capacity", 3)],
            ["Mutualist", "Harm, capacity = 3"],
        ),
        ([GARBAGE, replace(GARBAGE, map=Map(("a*1", "b*2")))], ["Map 1", "Map 2"]),
        (
            [GARBAGE, GARBAGE.with_strategies("harm"), GARBAGE.with_learners("q,symbiotic")],
            ["Symbiotic, mutualist", "Symbiotic, harm", "A Q-learning, B Symbiotic"],
        ),
    ],
)
def test_set_ups_are_named_by_what_differs(set_ups, titles):
    assert [name.title for name in set_up_names(set_ups)] == titles
