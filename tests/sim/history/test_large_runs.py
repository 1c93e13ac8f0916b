"""With large tables, going back and undoing must neither copy nor replay much."""

import tracemalloc

import pytest

from benchmarks.scaling import large_scenario
from render.state.trail import Trail
from sim.engine import tables
from sim.history import snapshots
from sim.history.comparison import Comparison
from sim.history.timeline import Timeline
from sim.plugins.loading import load_plugin
from sim.running import state
from sim.running.edits import ChangeSetting, Forget, Steer, SwapLearner, apply_edit
from sim.running.simulation import FOREVER, Simulation
from sim.scenarios.reading import load_scenario
from sim.storage.saved_runs import open_run, save_run
from sim.support.slicing import finish
from tests.helpers import example, stored

EVERYONE = tuple(range(8))
CROWD = large_scenario("goals", 32, 8, 0).with_learners("q")


@pytest.fixture
def copies(monkeypatch):
    """The number of rows in each copy of the tables."""
    made, usual = [], tables.copy_tables
    monkeypatch.setattr(state, "copy_tables", lambda each: made.append(each.used) or usual(each))
    return made


def played(steps, scenario=CROWD):
    run = Comparison(Timeline(Simulation(scenario)))
    run.advance(steps)
    return run


def straight(steps, scenario=CROWD, edits=()):
    run = Simulation(scenario)
    for step, edit in edits:
        run.advance(step - run.step)
        apply_edit(run, edit)
    run.advance(steps - run.step)
    return run


@pytest.mark.parametrize("learner", ["q", "sociality", "symbiotic", "team"])
def test_only_the_first_step_back_copies_the_tables(copies, learner):
    scenario = large_scenario("garbage", 16, 8, 40).with_learners(learner)
    run = played(3000, scenario)
    finish(run.seeking(2999))
    copies.clear()
    for step in 2998, 2997, 2500:
        finish(run.seeking(step))
    finish(run.seeking(FOREVER, 20))
    assert not copies
    assert stored(run.simulation) == stored(straight(2000, scenario))
    run.advance(1000)
    assert stored(run.simulation) == stored(straight(3000, scenario))


def test_a_users_learner_steps_back_in_place_too(copies):
    learner = load_plugin("learner", example("Hysteretic"))
    scenario = CROWD.with_loaded([learner]).with_learners(learner.name)
    run = played(300, scenario)
    finish(run.seeking(299))
    copies.clear()
    finish(run.seeking(280))
    assert not copies
    assert stored(run.simulation) == stored(straight(280, scenario))


@pytest.mark.parametrize(
    "edit",
    [Steer((0,), 4), SwapLearner((1,), "team"), ChangeSetting((2,), "view", "own"), Forget((3,))],
)
def test_stepping_back_over_an_edit_and_on_again_is_exact(edit):
    run = played(3000)
    finish(run.seeking(2900))
    run.edit(edit)
    run.advance(50)
    for step in 2949, 2900, 2899, 2920, 2919:
        finish(run.seeking(step))
        edits = [(2900, edit)] if step >= 2900 else []
        assert stored(run.simulation) == stored(straight(step, edits=edits))


def test_full_tables_can_be_stepped_back_in_and_fill_at_the_same_step():
    run = played(0, CROWD.with_setting("memory_limit", 2))
    with pytest.raises(tables.TablesFullError):
        run.advance(10**6)
    end = run.timeline.step
    for back in 1, 2, 3:
        finish(run.seeking(end - back))
    with pytest.raises(tables.TablesFullError):
        run.advance(10**6)
    assert run.timeline.step == end


def test_a_large_end_is_shown_ahead_without_being_copied(copies, monkeypatch):
    monkeypatch.setattr(snapshots, "LARGEST_END", 0)
    run = played(20_000)
    episodes = run.simulation.episodes
    copies.clear()
    finish(run.seeking(0))
    assert (max(copies), run.timeline.furthest_simulation.episodes) == (0, episodes)
    assert episodes > 0


def test_forgetting_replays_nothing_for_the_trail(copies):
    run = played(60_000)
    run.edit(Forget(EVERYONE))
    run.advance(1)
    copies.clear()
    Trail().catch_up(run.timeline)
    assert not copies


def test_saving_takes_less_memory_than_the_tables_do(tmp_path):
    run, path = played(45_000), tmp_path / "run.symbio"
    tracemalloc.start()
    save_run(run, path)
    most = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert most < 0.75 * tables.used_rows(run.simulation.state.tables).nbytes
    opened = open_run(path).timeline
    assert opened.simulation.digest() == run.simulation.digest()
    opened.seek(44_999)
    assert opened.simulation.digest() == straight(44_999).digest()


@pytest.mark.parametrize(("microseconds", "count"), [(0.2, 4), (1, 4), (10.1, 102)])
def test_slow_steps_get_snapshots_closer_together(monkeypatch, microseconds, count):
    timeline = Timeline(Simulation(load_scenario("garbage")))
    monkeypatch.setattr(
        "sim.history.timeline.thread_time", lambda: timeline.step * microseconds / 1e6
    )
    timeline.advance(200_000)
    assert len(timeline.snapshots.along(timeline.log)) - 1 == count
