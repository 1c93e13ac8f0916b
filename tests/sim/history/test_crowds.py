"""A crowd is set up once for all agents that are alike, and rewinds from points that it leaves."""

from dataclasses import replace

import numpy as np
import pytest

import symbiolab
from sim.history import playhead, snapshots
from sim.history.set_ups import branch_of, set_up_names
from sim.history.timeline import Timeline
from sim.running import learner_arrays
from sim.running.edits import (
    ChangeSetting,
    Forget,
    SetStrategy,
    SwapLearner,
    apply_edit,
    describe_edit,
)
from sim.running.random_play import playing_at_random, random_play_in
from sim.running.simulation import Simulation
from sim.running.transfer import current_scenario
from sim.scenarios.reading import load_scenario
from sim.support.errors import UserError
from sim.support.slicing import finish

EVERYONE = tuple(range(24))


def crowd(learner="neural", population=24, **options):
    room = symbiolab.random_map("garbage", 1, rows=16, columns=16)
    start = {"start_from": "pretrained"} if learner == "neural" else {"learner": learner}
    return symbiolab.Run(room, population=population, **start, **options).scenario


def painted(scenario, strategy, agents=EVERYONE):
    return SetStrategy.read(scenario, strategy, agents)


def edits_of(scenario):
    return {
        20: painted(scenario, "reciprocity", (1, 2, 20)),
        45: painted(scenario, "imitation"),
        70: ChangeSetting((1, 9), "epsilon", 0.5),
        110: painted(scenario, "selfish", (2, 3)),
        130: SwapLearner((5,), "sociality"),
    }


@pytest.fixture
def short_rewinds(monkeypatch):
    monkeypatch.setattr(playhead.Playhead, "rewind_steps", 20)
    monkeypatch.setattr(playhead, "_REWIND_SECONDS", 1e9)


@pytest.fixture
def replayed(monkeypatch):
    """Return a list that gets the length of each stretch that any simulation plays."""
    lengths, advance = [], Simulation.advance

    def counting(simulation, steps, *limits):
        lengths.append(steps)
        return advance(simulation, steps, *limits)

    monkeypatch.setattr(Simulation, "advance", counting)
    return lengths


@pytest.mark.parametrize("learner", ["neural", "q"])
def test_each_step_back_is_exact_and_replays_little(learner, short_rewinds, replayed):
    scenario = crowd(learner, settings={"new_maps": learner == "q"})
    timeline, model, digests = Timeline(Simulation(scenario, 2)), Simulation(scenario, 2), {}
    edits = edits_of(scenario)
    for step in range(1, 151):
        timeline.advance(1), model.advance(1)
        if step in edits:
            timeline.edit(edits[step]), apply_edit(model, edits[step])
            model = model.copy()  # This one is connected to the engine afresh.
            model.refresh()
        if step % 5 == 0:
            digests[step] = model.digest()
    visited = finish(timeline.visiting(65))
    assert visited.simulation.digest() == digests[65]
    for step in range(145, 0, -5):
        replayed.clear()
        timeline.seek(step)
        assert timeline.simulation.digest() == digests[step]
        assert sum(replayed) <= 22
    timeline.advance(145)
    assert timeline.simulation.digest() == digests[150]


def test_a_step_back_after_training_or_a_jump_replays_little(short_rewinds, replayed):
    timeline = Timeline(Simulation(crowd("q")))
    for move in lambda: finish(timeline.training(5)), lambda: timeline.seek(333):
        move()
        replayed.clear()
        timeline.seek(timeline.step - 1)
        assert sum(replayed) <= 22


def test_an_edit_in_the_past_leaves_no_rewind_point_of_the_old_future(short_rewinds):
    scenario = crowd("q")
    timeline, model = Timeline(Simulation(scenario)), Simulation(scenario)
    timeline.seek(90), timeline.seek(60), model.advance(60)
    for edit in painted(scenario, "harm"), Forget((3,)):
        timeline.edit(edit), apply_edit(model, edit)
        timeline.advance(30), timeline.seek(timeline.step - 1), model.advance(29)
        assert timeline.simulation.digest() == model.digest()


def test_snapshots_and_rewind_points_keep_to_one_budget(short_rewinds, monkeypatch):
    timeline = Timeline(Simulation(crowd()))
    size = timeline.simulation.state.size
    for module in snapshots, playhead:
        monkeypatch.setattr(module, "MOST_REWIND_BYTES", 3 * size)
    monkeypatch.setattr(snapshots, "MOST_BYTES", 6 * size)
    monkeypatch.setattr(snapshots.Snapshots, "next_due", lambda _, step, log: step + 10 - step % 10)
    for _ in range(150):
        timeline.advance(1)
    assert 4 * size < timeline.snapshots.size + timeline.playhead.rewind_bytes <= 6 * size


def test_a_brush_stroke_keeps_the_engine_and_another_learner_does_not():
    simulation = Simulation(scenario := crowd(strategy="reciprocity"))
    stepper = simulation.prepare()
    for strategy in "selfish", "reciprocity":
        apply_edit(simulation, painted(scenario, strategy, (1, 17)))
        assert simulation.prepare() is stepper
    apply_edit(simulation, SwapLearner((1,), "q"))
    assert simulation.prepare() is not stepper


def test_setting_up_does_not_work_out_each_agents_arrays(monkeypatch):
    made, new_arrays = [], learner_arrays.new_arrays
    scenario = crowd(population=64)
    monkeypatch.setattr(learner_arrays, "new_arrays", lambda *it: made.append(1) or new_arrays(*it))
    state = Simulation(scenario).state
    assert (len(made), len(state.arrays)) == (2, 65)
    assert len({id(start) for start in scenario.starts.values()}) == 1
    first, second = (state.arrays_of("neural", agent)["own"] for agent in (1, 2))
    assert not np.shares_memory(first._bytes, second._bytes)


def test_agents_that_differ_keep_their_own_settings_and_weights():
    scenario = crowd("q", settings={"17.alpha": 0.3, "b.view": "own"})
    simulation = Simulation(scenario)
    apply_edit(simulation, ChangeSetting((4, 17), "gamma", 0.5))
    apply_edit(simulation, painted(scenario, "harm", (1, 9)))
    again = Simulation(current_scenario(simulation))
    assert again.digest() == simulation.digest()
    assert [at for at in EVERYONE if again.value("alpha", at) == 0.3] == [17]
    views = again.state.present("views")
    assert np.flatnonzero(views != views[0]).tolist() == [1]


def test_the_key_start_from_gives_what_the_option_gives():
    city = load_scenario("city")
    blank = replace(city, agents=tuple(replace(plan, start=None) for plan in city.agents))
    assert symbiolab.Run(blank, start_from="pretrained").scenario == city != blank
    assert not symbiolab.Run("city", learner="q").scenario.starts
    with pytest.raises(UserError, match="another shape"):
        Simulation(city.with_setting("capacity", 3))


@pytest.mark.parametrize(
    "options", [{"learner": "q"}, {"strategy": "imitation"}, {"population": 30}]
)
def test_a_branch_reaches_another_set_up_by_a_few_edits(options):
    base = crowd()
    set_up = symbiolab.Run(base, **options).scenario
    branch, simulation = branch_of(base, set_up, 5, 0), Simulation(base)
    for entry in branch.log:
        apply_edit(simulation, entry.edit)
    model = Simulation(set_up, 5)
    simulation.advance(110), model.advance(110)
    assert simulation.digest() == model.digest()
    assert len(branch.log) < 8


def test_random_play_gives_a_crowd_no_more_turns_than_a_pair(replayed):
    scenario = crowd("q", population=64)
    assert finish(playing_at_random(scenario)) > 0
    assert 64 * sum(replayed) < 2 * 100_000
    smaller = symbiolab.Run(scenario, population=32).scenario
    assert random_play_in(scenario) is not random_play_in(smaller)


def test_a_crowd_is_named_by_counts():
    base = crowd(population=64)
    mixes = [
        ["selfish"] * 16 + ["mutualism"] * 48,
        ["selfish"] * 64,
        ["mutualism+imitation"] * 58 + ["selfish+imitation"] * 6,
        ["selfish", "harm", "altruism", "mutualism"] * 16,
    ]
    assert [each.title for each in set_up_names(list(map(base.with_strategies, mixes)))] == [
        "48 mutualist, 16 selfish",
        "Selfish",
        "58 mutualist, 6 selfish, with imitation",
        "Mixed strategies",
    ]
    stroke = painted(base, "selfish", tuple(range(10, 40)))
    assert describe_edit(Simulation(base), stroke) == "30 agents: selfish"
