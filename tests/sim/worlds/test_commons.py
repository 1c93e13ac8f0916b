from collections import Counter

import numpy as np
import pytest

from sim.engine.grid import cell_at
from sim.inspection.present.explanation import explain
from sim.running.edits import Put, apply_edit
from sim.running.simulation import Simulation
from sim.scenarios.maps.random_maps import random_scenario
from sim.scenarios.reading import load_scenario
from sim.support.errors import UserError
from sim.worlds.commons.world import Commons, groves_of
from symbiolab import Run
from tests.helpers import events, scenario, simulation, steer, tally
from tests.sim.worlds.references import assert_agrees, margin, measured

A, B = range(2)
CORNERS = (1, 1), (1, -1), (-1, 1), (-1, -1)


def trees(run, row=0):
    """Return a row, with * for an apple, o for a bare tree and x for a dead one."""
    return "".join(".#*ox"[content] for content in run.world.contents[row])


def test_its_defaults():
    commons = load_scenario("commons")
    expected = {"alpha": 0.1, "gamma": 0.99, "epsilon": 0.1, "epsilon_decay": 0.998}
    expected |= {"credit": "all", "episodes": 2000, "max_steps": 200, "regrow": 0.02}
    assert {name: commons.value(name, A) for name in expected} == expected
    assert np.bincount(groves_of(commons.map)).tolist() == [5] * 4


def test_an_apple_pays_1_and_a_grove_dies_with_its_last():
    run = simulation("commons", "a**.*", regrow=0, max_steps=3)
    steer(run, "right")
    assert (trees(run), run.agents[A].reward, events(run)) == (".o*.*", 1, ["moved", "apple"])
    steer(run, "right")
    assert (trees(run), events(run)) == (".xx.*", ["moved", "apple", "grove-stripped"])
    steer(run, "left")
    assert (run.agents[A].reward, tally(run, "groves"), run.world.cost) == (0, [1], -2)
    assert run.world.describe_episode() == "2 eaten; 1 of 2 groves alive"
    steer(run, "stay")
    assert trees(run) == ".**.*"


def test_an_apple_grows_back_only_in_a_living_grove_and_under_no_agent():
    run = simulation("commons", "a*.**", regrow=1)
    steer(run, "right", "right", "right", "stay")
    assert trees(run) == ".x.o*"
    steer(run, "left")
    assert trees(run) == ".x.**"


@pytest.mark.parametrize("apples", [1, 4])
def test_the_chance_of_growing_goes_by_the_groves_apples(apples):
    run, grown = simulation("commons", "a." + "*" * (apples + 1), regrow=0.2, max_steps=999), 0
    for _ in range(300):
        run.world.clear(cell_at(0, 2))
        steer(run, "stay")
        grown += trees(run)[2] == "*"
    assert grown == pytest.approx(300 * 0.2 * apples, abs=25)  # 3.6 deviations


def test_a_new_apple_raises_no_other_trees_chance_in_the_same_step():
    run, grown = simulation("commons", "a***b", regrow=0.4, max_steps=9999), Counter()
    for _ in range(1000):
        for column in 1, 3:
            run.world.clear(cell_at(0, column))
        steer(run, "stay stay")
        grown.update(column for column in (1, 3) if trees(run)[column] == "*")
    assert [grown[1], grown[3]] == pytest.approx([400, 400], abs=55)  # 3.5 deviations


def test_each_agent_draws_for_the_run_which_of_equally_near_apples_it_prefers():
    def ways(run):
        steer(run, "stay stay")
        return tuple(explain(run, agent).saw[1].split()[-1] for agent in (A, B))

    found = Counter()
    for seed in range(160):
        run = simulation("commons", "*....\na.*b*\n*....", seed=seed, max_steps=1)
        first = ways(run)
        found[first] += 1
        assert ways(run) == first
    assert found.keys() == {(a, b) for a in ("up", "down") for b in ("left", "right")}
    assert min(found.values()) > 20  # of 40, give or take 5.5


@pytest.mark.parametrize("seed", range(6))
def test_the_nearest_of_many_is_the_first_from_one_corner(seed):
    world = Simulation(random_scenario("commons", seed, apples=40), seed).world
    for _ in range(seed * 8):
        world.put(world.free_cell(), "apple")
    apples = [(row, column) for row, column, _ in world.lying("apple")]
    cells = [(row, column) for row in range(9) for column in range(11)]

    def nearest(cell, down, right):
        def rank(apple):
            steps = abs(apple[0] - cell[0]) + abs(apple[1] - cell[1])
            return steps, down * apple[0], right * apple[1]

        return cell_at(*min(apples, key=rank))

    corners = [[nearest(cell, down, right) for cell in cells] for down, right in CORNERS]
    assert [world.nearest(cell_at(*cell), "apple") for cell in cells] in corners


def test_agents_that_start_from_a_run_keep_their_preferences(tmp_path):
    def way(run):
        return run.steer("stay", "a").step().explain("a").saw[1]

    stage = {"world": "commons", "map": ".*.\n*a*\n.*."}
    Run(stage, seed=1).step().save(first := tmp_path / "first.symbio")
    assert len({way(Run(stage, seed=seed)) for seed in range(12)}) == 2
    started = {way(Run(stage, seed=seed, start_from=first)) for seed in range(12)}
    assert started == {way(Run(stage, seed=1))}


def test_agents_that_reach_one_apple_draw_fair_lots():
    eaters = Counter()
    for seed in range(200):
        run = simulation("commons", "a*b", seed=seed)
        steer(run, "right left")
        eaters[tuple(run.agents["reward"])] += 1
    assert eaters.keys() == {(1, 0), (0, 1)}
    assert 75 < eaters[1, 0] < 125


@pytest.mark.parametrize(("picture", "pay"), [("a***b", [1, 1]), ("a**b", [1, -1])])
def test_sparing_is_paid_by_what_the_grove_had_as_the_agents_chose(picture, pay):
    run = simulation("commons", picture)
    steer(run, "right left")
    assert run.agents["task_pay"][:, :2].tolist() == [pay, pay]


@pytest.mark.parametrize(
    ("picture", "beside", "way", "grove"),
    [
        (".*.....\n.a*****", "one of a grove's last apples up, an apple right", "up", "1"),
        ("a.******", "no apple", "right", "5 or more"),
        ("..a\n**.", "no apple", "down", "2"),
        ("*..\n*.a", "no apple", "left", "2"),
    ],
)
def test_every_view_sees_the_same(picture, beside, way, grove):
    expected = [f"next to it: {beside}", f"nearest apple {way}", f"its grove has {grove}"]
    for learner in "q", "symbiotic":
        run = simulation("commons", picture, learner)
        steer(run, "stay")
        assert all(table.saw == expected for table in explain(run, A).tables)


def test_apples_that_are_put_down_or_taken_away_are_counted_as_they_lie():
    run = simulation("commons", "a.***", regrow=0)
    run.world.clear(cell_at(0, 3))
    run.world.put(cell_at(0, 1), "apple")
    steer(run, "right")
    assert (trees(run), explain(run, A).saw[-1]) == ("..*o*", "its grove has 1")
    steer(run, "right")
    assert explain(run, A).saw[-1] == "its grove has 2"
    run.world.clear(cell_at(0, 4))
    steer(run, "left", "stay")
    assert (trees(run), explain(run, A).saw) == ("..xxx", ["no apple anywhere"])
    run.world.put(cell_at(0, 4), "apple")
    steer(run, "stay")
    assert trees(run) == "..oo*"


def test_a_map_with_too_many_trees_is_refused_and_a_pointless_one_is_warned_of():
    with pytest.raises(UserError, match="2,099 trees"):
        scenario("commons", "\n".join(["a" + "*" * 99, *["*" * 100] * 20]))
    found = [Commons.map_problems(scenario("commons", each).map) for each in ("a#**", "a**.*")]
    assert found == [
        ["There is no tree that an agent can reach."],
        ["The tree at line 1, character 5 touches no other, so it cannot regrow."],
    ]


def test_a_random_map_has_whole_groves_while_there_is_room():
    for seed in range(20):
        assert np.bincount(groves_of(random_scenario("commons", seed).map)).tolist() == [5] * 4
    assert len(random_scenario("commons", apples=95).map.find("*")) == 95


@pytest.mark.slow
@pytest.mark.parametrize(
    ("learner", "strategy", "reward", "deviation", "groves"),
    [
        ("q", "self-improvement", 22.9, 0.7, 0.0),
        ("q", "mutualism", 40.8, 8.6, 1.19),
        ("sociality", "self-improvement", 63.7, 6.5, 3.08),
    ],
)
def test_the_figures_of_an_independent_implementation(learner, strategy, reward, deviation, groves):
    found = measured("commons", learner, strategy)
    assert found["reward"].mean() == pytest.approx(reward, abs=margin(deviation))
    assert_agrees(found["groves"], groves, rounding=0.005)


def test_an_apple_that_is_put_down_after_the_last_was_eaten_is_sensed_and_eaten():
    run = simulation("commons", "a*..")
    steer(run, "right")
    steer(run, "stay")
    assert (trees(run), explain(run, A).saw) == (".x..", ["no apple anywhere"])
    apply_edit(run, Put((A,), "apple", (0, 2)))
    steer(run, "right")
    assert (trees(run), run.agents[A].reward) == (".x..", 1)
    assert "next to it: one of a grove's last apples right" in explain(run, A).saw
