"""Team as a whole: the rules that it plays by, its defaults, its history and its targets."""

import numpy as np
import pytest

from benchmarks import team as benchmark
from sim import learners
from sim.engine import loop as engine
from sim.engine.tables import VIEW_BITS, table_number
from sim.running.edits import Forget, SwapLearner, apply_edit
from sim.running.outcomes import outcome
from sim.running.simulation import Simulation
from sim.running.state import LEARNER_TRACE
from sim.running.transfer import carried_over
from sim.scenarios.reading import load_scenario
from sim.storage.stored_state import restore, store
from sim.support.errors import UserError
from sim.worlds.maps import Map
from tests.helpers import command, simulation

WORLDS = "goals", "garbage"
# The clock, whether it may learn, and the episode's result.
KNOWN_OF_THE_WORLD = {"step", "episode_step", "evaluating", "agent_count", "goal_count"}
KNOWN_OF_THE_WORLD |= {"terminated", "cost"}
SENSED = {"index", "learner", "stream", "legal", "rows", "next_rows", "saw", "table_count"}
PAID = {"counted", "weights", "goal_pay", "goals_ended", "goal", "events"}
ITS_OWN_SUMS = {"values", "action", "best_action", "epsilon", "alpha", "gamma", "updated", "ended"}
ITS_OWN_SUMS |= {"own_reward", "mixed_reward", "next_value", "target", "new_value"}
ITS_OWN_SUMS |= {field[0] for field in LEARNER_TRACE}


def start(world, *settings):
    return Simulation(load_scenario(world).with_learners("team").with_assignments(settings))


class Watched:
    """A record that notes which fields are read."""

    def __init__(self, inner, read):
        vars(self).update(inner=inner, read=read)

    def __getattr__(self, name):
        self.read.add(name)
        return getattr(self.inner, name)

    def __setattr__(self, name, value):
        setattr(self.inner, name, value)


@pytest.mark.parametrize("world", WORLDS)
def test_it_reads_nothing_but_its_own_experience(world):
    run, of_world, of_agent = start(world).train(3), set(), set()
    for _ in range(150):
        run.run_phases(engine.BEGIN | engine.CHOOSE | engine.ACT)
        twin = run.copy()
        agent, mind = twin.agents[0], twin.mind(0)
        engine.weigh_rewards(twin.world, twin.agents, agent, mind)
        seen = Watched(twin.world, of_world), Watched(agent, of_agent), mind
        with np.errstate(over="ignore"):
            learners.learn(*seen, twin.state.tables)
            learners.end_episode(*seen)
            learners.choose(*seen)
        run.run_phases(engine.LEARN)
    assert {"step"} < of_world <= KNOWN_OF_THE_WORLD
    assert {"legal"} < of_agent <= SENSED | PAID | ITS_OWN_SUMS


@pytest.mark.parametrize("world", WORLDS)
def test_it_neither_reads_nor_writes_another_agents_tables(world):
    runs = [start(world, "b.epsilon=1", "b.epsilon_decay=1").train(20) for _ in range(2)]
    theirs = table_number(learners.TEAM, 1, 0) >> VIEW_BITS
    own = []
    for run, spoiled in zip(runs, (0, 500), strict=True):
        rows = run.state.tables.rows
        rows["values"][rows["table"] >> VIEW_BITS == theirs] += spoiled
        for step in range(200):
            run.agents["steered"][1] = step % 3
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


def test_the_list_of_settings_shows_its_defaults(capsys):
    assert "for team 0.9 0.97" in " ".join(command(capsys, "settings").out.split())


@pytest.mark.parametrize("world", WORLDS)
def test_a_run_stored_at_any_step_goes_on_the_same(world):
    run = start(world).train(5)
    for _ in range(12):
        run.advance(3)
        opened, twin = restore(run.scenario, run.seed, *store(run)), run.copy()
        opened.advance(200), twin.advance(200)
        assert opened.digest() == twin.digest()


def test_its_trail_survives_the_rows_moving_when_another_forgets():
    run = Simulation(load_scenario("garbage").with_learners("q,team"))
    run.advance(250)
    twin = run.copy()
    apply_edit(run, Forget((0,)))
    run.advance(1), twin.advance(1)
    assert run.agents[1].late_step
    assert run.agents[1].late_new.tolist() == twin.agents[1].late_new.tolist()


@pytest.mark.parametrize(
    ("name", "value"), [("trail_oldest", 8), ("trail_actions", [-1] * 8), ("plan", 2)]
)
def test_a_stored_index_out_of_range_is_refused(name, value):
    run = start("garbage").train(1)
    small, large = store(run)
    small["minds"][0]["team"][name] = value
    with pytest.raises(UserError, match=name):
        restore(run.scenario, run.seed, small, large)


def test_a_new_map_voids_its_record():
    run = simulation("goals", "1..a2", "team").train(50)
    assert (run.mind(0).record, run.mind(0).plan) == (1, 1)
    moved = carried_over(run, Map.parse("1..a.")).train(50)
    assert (moved.mind(0).record, moved.mind(0).plan) == (3, 0)


@pytest.mark.parametrize(
    ("task", "runs"),
    [*zip((*benchmark.GARBAGE, *benchmark.GOALS), (8, 8, 40, 30, 30), strict=True)],
    ids=lambda each: getattr(each, "name", each),
)
def test_a_modest_sample_meets_the_target(task, runs):
    found = benchmark.measured(task._replace(runs=runs), "team", 2000)
    assert found.mean >= task.target
