from collections import Counter

import numpy as np
import pytest

import symbiolab
from sim.engine import grid
from sim.inspection.present.explanation import explain
from sim.plugins.built_in import WORLDS
from sim.running.edits import ChangeSetting, apply_edit
from sim.worlds.contract.optimum import is_searching, optimum, optimum_so_far
from tests.helpers import command, events, example, simulation, steer
from tests.sim.learners.tables import written

ALL_ON = {"slip": 0.3, "step_reward": -0.25, "random_starts": True}


def positions(run):
    return tuple(grid.position(cell) for cell in run.agents["cell"])


def test_a_slip_carries_out_any_legal_action_alike():
    run, ends = simulation("goals", "#.#.\n.a#1", slip=0.6, max_steps=1), Counter()
    for _ in range(500):
        steer(run, "up")
        ends[positions(run)[0]] += 1
        assert ("slipped" in events(run)) == (positions(run) != ((0, 1),))
    # Up, left and stay are legal, so each of the last two has a chance of 0.2.
    assert ends == pytest.approx({(0, 1): 300, (1, 0): 100, (1, 1): 100}, abs=35)


def test_the_learner_updates_the_action_that_it_chose_and_the_inspector_says_so():
    runs = (simulation("goals", ".a1", "q", slip=1, alpha=1, seed=seed) for seed in range(99))
    run = next(each for each in runs if steer(each, "left") or each.world.terminated)
    found = explain(run, 0)
    assert (found.actions[found.action], written(run)) == ("left", [1])
    assert "It tried to go left, but slipped into “right” and moved" in str(found)


def test_a_step_is_paid_until_the_agent_has_finished():
    run = simulation("goals", "a1\n..\nb2", "sociality", step_reward=-0.25, alpha=1)
    steer(run, "right stay")
    assert run.agents["reward"].tolist() == [0.75, -0.25]
    assert written(run) == [0.75, -0.25]
    steer(run, "stay stay")
    assert run.agents["reward"].tolist() == [0, -0.25]
    assert run.agents["earned"][:, :2].tolist() == [[0.75, 0], [0, -0.5]]


def test_random_starts_are_distinct_empty_reachable_and_even():
    run, drawn = simulation("garbage", "a*b.#.#c\n1+2##.#3", random_starts=True), Counter()
    for _ in range(600):
        run.begin_episode()
        drawn[positions(run)] += 1
    floor = (0, 0), (0, 2), (0, 3)
    expected = {(a, b, (0, 7)): 100 for a in floor for b in floor if a != b}
    assert drawn == pytest.approx(expected, abs=35)


@pytest.mark.parametrize("world", [*WORLDS, example("StagHunt")])
def test_each_changes_a_run_of_any_world_which_still_rewinds_and_is_saved(world, tmp_path):
    def scores_and_cells(**settings):
        run = symbiolab.Run(world, settings=settings).step(20)
        return [(each.score, each.position) for each in run.agents]

    for name, value in ALL_ON.items():
        assert scores_and_cells(**{name: value}) != scores_and_cells(), name
    run = symbiolab.Run(world, settings=ALL_ON).train(3).step(7)
    run.save(tmp_path / "run.symbio")
    code = {} if world in WORLDS else {"world": world}
    opened = symbiolab.Run.open(tmp_path / "run.symbio", **code)
    assert opened.seek(0).step(run.steps + 300).digest() == run.step(300).digest()


def test_they_hold_for_actions_from_outside():
    environment, seen = symbiolab.parallel_env("goals", slip=1, step_reward=-1), set()
    environment.reset(seed=0)
    for _ in range(3):
        found, rewards, *_ = environment.step(dict.fromkeys(environment.agents, 4))
        seen.add(tuple(found["agent_1"]["observation"]))
        assert rewards["agent_1"] == -1
    assert len(seen) > 1


@pytest.mark.parametrize(("name", "value"), ALL_ON.items())
def test_the_best_possible_time_is_shown_only_where_it_means_something(name, value, capsys):
    shown, run = name == "step_reward", simulation("goals", "a..1")
    assert optimum(run.world).steps == 3
    apply_edit(run, ChangeSetting((0,), name, value))
    assert [bool(optimum(run.world)), bool(optimum_so_far(run.world, 9))] == [shown] * 2
    assert not is_searching(run.world)
    found = command(
        capsys, "train", "goals", f"--set={name}={value}", "--episodes=5", "--json"
    ).json
    assert ["yardstick" in found, "fastest" in found["summary"]] == [shown] * 2
    assert ("yielded" in found["summary"]) == (name != "random_starts")


def test_a_sweep_can_vary_them(capsys, tmp_path):
    varied = "--vary", "slip=0,0.2", "--vary", "random_starts=false,true", "--out", tmp_path
    found = command(capsys, "sweep", "goals", *varied, "--seeds=2", "--episodes=5", "--json").json
    assert np.isfinite([run["measures"]["steps"] for run in found["runs"]]).sum() == 8
