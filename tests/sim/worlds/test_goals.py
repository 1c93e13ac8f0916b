from collections import Counter

import pytest

from sim.running.simulation import Simulation
from sim.scenarios.reading import load_scenario
from sim.worlds.goals.world import DOWN, RIGHT, STAY
from tests.helpers import simulation, steer
from tests.sim.learners.tables import rows_here
from tests.sim.worlds.film import board, check_film


def test_claiming_pays_once_and_holds_the_agent_there():
    run = simulation("goals", "ba1.2")
    check_film(
        run,
        ("right stay", "b.a.2", [1, 0]),
        ("right right", ".ba.2", [0, 0]),
        ("left right", "..&.2", [0, 0]),
        ("stay right", "..ab2", [0, 0]),
        ("stay right", "..a.b", [0, 1]),
    )
    assert (run.world.over, run.world.terminated, run.episodes) == (True, True, 1)
    check_film(run, ("stay stay", "ba1.2", [0, 0]))


def test_a_move_into_a_wall_or_off_the_grid_acts_as_stay():
    run = simulation("goals", "a#\n.1")
    check_film(run, ("right", "a#/.1", [0]), ("up", "a#/.1", [0]), ("down", ".#/a1", [0]))


def test_illegal_moves_are_never_chosen():
    run = simulation("goals", "a.\n.1", epsilon=1, epsilon_decay=1, max_steps=1)
    chosen = Counter()
    for _ in range(900):
        run.advance(1)
        chosen[run.agents[0].action] += 1
    assert chosen.keys() == {DOWN, RIGHT, STAY}
    assert all(250 < count < 350 for count in chosen.values())


def test_agents_that_arrive_together_draw_fair_lots():
    winners = Counter()
    for seed in range(200):
        run = simulation("goals", "a1b.2", seed=seed)
        steer(run, "right left")
        assert board(run) == ".&..2"
        winners[tuple(run.agents["reward"])] += 1
    assert winners.keys() == {(1, 0), (0, 1)}
    assert 75 < winners[1, 0] < 125


def test_an_episode_is_cut_at_max_steps():
    run = simulation("goals", "a.1", max_steps=2)
    steer(run, "stay", "stay")
    assert (run.world.over, run.world.terminated) == (True, False)
    assert run.world.describe_episode() == "Cut after 2 steps: A found no goal"


def test_the_papers_two_plans_take_nine_and_four_steps():
    run = Simulation(load_scenario("goals"))
    steer(run, *["left up"] * 3, *["stay right"] * 6)
    assert run.world.describe_episode() == "9 steps: A took the near goal"
    steer(run, *["up right"] * 4)
    assert run.world.describe_episode() == "4 steps: A yielded the near goal"


@pytest.mark.parametrize("side", [128, 512])
def test_the_full_view_tells_apart_all_eight_agents_on_the_largest_map(side):
    rows = ["." * side] * (side - 2) + ["12345678".ljust(side, "."), "abcdefgh".rjust(side, ".")]
    keys = set()
    for mover in range(8):
        run = simulation("goals", "\n".join(rows), "q")
        steer(run, " ".join("up" if agent == mover else "stay" for agent in range(8)))
        keys.add(tuple(rows_here(run)[0].key))
    assert len(keys) == 8
