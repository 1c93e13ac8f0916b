"""Tests of team as a whole: what it may read, its defaults, its saved state and its targets."""

from types import FunctionType

import numpy as np
import pytest

from benchmarks import team as benchmark
from sim.compiling.reflection import names_in, reachable
from sim.engine.tables import VIEW_BITS, table_number
from sim.inspection.present.explanation import explain
from sim.learners.contract.transition import Transition
from sim.learners.team.learner import Team
from sim.running.edits import Forget, SwapLearner, apply_edit
from sim.running.outcomes import outcome
from sim.running.simulation import Simulation
from sim.running.transfer import carried_over, with_map
from sim.scenarios.reading import load_scenario
from sim.storage.stored_state import restore, unpacked
from sim.support.errors import UserError
from sim.worlds.contract.maps import Map
from tests.helpers import command, simulation, stored
from tests.sim.storage.files import edited_array

WORLDS = "goals", "garbage"
# The clock, whether it may learn, and the episode's result.
KNOWN_OF_THE_WORLD = {"number", "episode_step", "evaluating", "goal_count", "action_count", "cost"}
KNOWN_OF_THE_WORLD |= {"max_steps"}
SENSED = {"tables", "state", "just_swapped", "setting", "uniform", "below"}
SENSED |= {"has_sense", "sense", "next_sense", "terminated"}
PAID = {"reward", "task_reward", "task_ended", "goal", "had_goal"}
ITS_OWN_SUMS = {"values", "best_value", "next_values", "value_now", "best_next", "best_next_on"}
ITS_OWN_SUMS |= {"action", "aim", "aim_at", "epsilon_greedy", "epsilon_greedy_on"}
ITS_OWN_SUMS |= {"update", "add", "decay", "explored", "because"}


def start(world, *settings):
    return Simulation(load_scenario(world).with_learners("team").with_assignments(settings))


def test_it_reads_nothing_but_its_own_experience():
    """All that a learner can know comes through the situation or the step that it is handed."""
    offered = {name for name in dir(Transition) if not name.startswith("__")}
    functions = (each for each in reachable(Team, ours=True) if isinstance(each, FunctionType))
    read = {
        name
        for each in functions
        if each.__module__.startswith("sim.learners.")
        for name in offered.intersection(names_in(each.__code__))
    }
    assert {"reward", "update", "cost"} < read <= KNOWN_OF_THE_WORLD | SENSED | PAID | ITS_OWN_SUMS


@pytest.mark.parametrize("world", WORLDS)
def test_it_neither_reads_nor_writes_another_agents_tables(world):
    runs = [start(world, "b.epsilon=1", "b.epsilon_decay=1").train(20) for _ in range(2)]
    theirs = table_number(list(runs[0].learners).index("team"), 1, 0) >> VIEW_BITS
    own = []
    for run, spoiled in zip(runs, (0, 500), strict=True):
        rows = run.state.tables.rows
        rows["values"][rows["table"] >> VIEW_BITS == theirs] += spoiled
        for step in range(200):
            run.turns["steered"][1] = step % 3
            run.advance(1)
        rows = run.state.tables.rows
        own.append(rows["values"][rows["table"] >> VIEW_BITS == theirs - 1])
    assert len(own[0])
    assert np.array_equal(*own)


@pytest.mark.parametrize(
    ("strategy", "served"),
    [
        ("self-improvement", [True, False]),
        ("altruism", [False, True]),
        ("harm", [False, False]),
    ],
)
def test_it_serves_whom_its_strategy_says(strategy, served):
    picture = "2*a*1\n#####\nb####"
    run = simulation("garbage", picture, "team", strategy, max_steps=20).train(3000)
    assert [each > 0.5 for each in outcome(run)["delivered"]] == served


def test_it_shuns_goals_if_its_strategy_says_so():
    run = simulation("goals", "a..1", "team", "self-deterioration", max_steps=30).train(50)
    assert outcome(run)["goals"] == [None]


def test_its_defaults_yield_to_the_scenario_and_leave_other_learners_alone():
    run = Simulation(load_scenario("garbage").with_assignments(["b.gamma=0.5", "epsilon=0.05"]))
    assert run.value("gamma") == 0.9
    apply_edit(run, SwapLearner((0, 1), "team"))
    assert [run.value("gamma", 0), run.value("gamma", 1), run.value("epsilon")] == [0.97, 0.5, 0.05]


@pytest.mark.parametrize(
    ("world", "settings", "expected"),
    [
        ("garbage", ["max_steps=500"], [0.1, 0.97, 400, "caused"]),
        ("garbage", ["regrow=0.1"], [0.15, 0.99, 1000, "caused"]),
        ("commons", [], [0.15, 0.99, 10, "all"]),
        ("goals", [], [1, 0.9, 1, "caused"]),
        ("goals", ["slip=0.1"], [0.3, 0.9, 1, "caused"]),
    ],
)
def test_its_defaults_follow_the_scenario(world, settings, expected):
    run = start(world, *settings)
    assert [run.value(name) for name in ("alpha", "gamma", "initial_value", "credit")] == expected


def test_the_list_of_settings_shows_its_defaults(capsys):
    assert "for team 0.9 0.97" in " ".join(command(capsys, "settings").out.split())
    listed = " ".join(command(capsys, "settings", "shift").out.split())
    assert "for team 0.99" in listed
    assert "max_steps 500" in listed


@pytest.mark.parametrize("world", WORLDS)
def test_a_run_stored_at_any_step_goes_on_the_same(world):
    run = start(world).train(5)
    for _ in range(12):
        run.advance(3)
        facts, files = stored(run)
        opened, twin = restore(run.scenario, run.seed, unpacked(facts, files.get)), run.copy()
        opened.advance(200), twin.advance(200)
        assert opened.digest() == twin.digest()


def test_its_trail_survives_the_rows_moving_when_another_forgets():
    run = Simulation(load_scenario("garbage").with_learners("q,team"))
    run.advance(250)
    twin = run.copy()
    apply_edit(run, Forget((0,)))
    run.advance(1), twin.advance(1)
    late = [[table.late_update for table in explain(each, 1).tables] for each in (run, twin)]
    assert all(late[0])
    assert late[0] == late[1]


@pytest.mark.parametrize(
    ("name", "value"), [("trail_oldest", 8), ("trail_actions", [-1] * 8), ("plan", 2)]
)
def test_a_stored_index_out_of_range_is_refused(name, value):
    run = start("garbage").train(1)
    facts, files = stored(run)
    files["learners/team.npy"] = edited_array(files["learners/team.npy"], name, value)
    with pytest.raises(UserError, match=name):
        restore(run.scenario, run.seed, unpacked(facts, files.get))


def test_a_new_map_clears_its_record():
    run = simulation("goals", "1..a2", "team").train(50)
    assert (run.memory(0).record, run.memory(0).plan) == (1, 1)
    moved = carried_over(run, with_map(run.scenario, Map(("1..a.",)))).train(50)
    assert (moved.memory(0).record, moved.memory(0).plan) == (3, 0)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("task", "runs"),
    [*zip((*benchmark.GARBAGE, *benchmark.GOALS), (8, 8, 40, 30, 30), strict=True)],
    ids=lambda each: getattr(each, "name", each),
)
def test_a_modest_sample_meets_the_target(task, runs):
    found = benchmark.measured(task._replace(runs=runs), "team", 2000)
    assert found.mean >= task.target


@pytest.mark.slow
@pytest.mark.parametrize("task", benchmark.MOST_STRANDED, ids=lambda each: each.name)
def test_it_lives_through_a_long_shift_where_symbiotic_does_not(task):
    few = task._replace(runs=6 if task.relative else 2)  # maps differ more than seeds do
    theirs, ours = (benchmark.measured(few, each, 2000).mean for each in ("symbiotic", "team"))
    assert ours >= task.target * (theirs if task.relative else 1)
    assert benchmark.stranded(few, "team", 2000).mean < benchmark.MOST_STRANDED[task]
    assert benchmark.stranded(few, "symbiotic", 2000).mean > 0.5


@pytest.mark.slow
@pytest.mark.parametrize(("task", "best"), benchmark.DILEMMAS.items(), ids=["coins", "commons"])
def test_it_equals_the_best_of_the_papers_learners_in_a_dilemma(task, best):
    few = task._replace(runs=5)
    assert benchmark.measured(few, "team", 2000).mean >= benchmark.measured(few, best, 2000).mean
