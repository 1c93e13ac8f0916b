from collections import Counter

import pytest

from sim.engine.grid import cell_at
from sim.inspection.present.explanation import explain
from sim.scenarios.reading import load_scenario
from sim.support.errors import UserError
from tests.helpers import events, scenario, simulation, steer, tally
from tests.sim.learners.tables import written
from tests.sim.worlds.references import assert_agrees, margin, measured

A, B = range(2)


def with_coin(picture, cell, owner, *arguments, **settings):
    run = simulation("coins", picture, *arguments, **settings)
    run.world.clear(run.world.coin)
    run.world.coin = cell_at(*cell)
    run.world.put(run.world.coin, "coin", owner)
    run.refresh()
    return run


def test_its_defaults():
    coins = load_scenario("coins")
    assert (coins.map.height, coins.map.width, coins.map.starts) == (5, 5, [(0, 0), (4, 4)])
    expected = {"alpha": 0.1, "gamma": 0.9, "epsilon": 0.05, "epsilon_decay": 1, "credit": "caused"}
    expected |= {"episodes": 2000, "max_steps": 100}
    assert {name: coins.value(name, A) for name in expected} == expected


@pytest.mark.parametrize(
    ("owner", "rewards", "event", "own"),
    [(A, [1, 0], "own-coin", 1), (B, [1, -2], "other-coin", 0)],
)
def test_a_coin_pays_its_taker_and_costs_another_owner_two(owner, rewards, event, own):
    run = with_coin("a...b", (0, 2), owner)
    steer(run, "right stay")
    assert (run.agents["reward"].tolist(), run.world.lying("coin")) == ([0, 0], [(0, 2, owner)])
    assert run.world.describe_episode() == "no coin taken"
    steer(run, "right stay")
    assert run.agents["reward"].tolist() == rewards
    assert run.agents["paid"][:, :2].tolist() == [rewards, [0, 0]]
    assert events(run, A) == ["moved", event]
    assert (tally(run, "coins"), tally(run, "own_coins")) == ([1, 0], [own, 0])
    assert run.world.describe_episode() == f"{own} of 1 coins went to their owners"


def test_agents_move_at_once_share_a_cell_and_draw_fair_lots():
    takers = Counter()
    for seed in range(200):
        run = with_coin("a.b", (0, 1), A, seed=seed)
        steer(run, "right left")
        assert run.agents["cell"].tolist() == [cell_at(0, 1)] * 2
        takers[tuple(run.agents["reward"])] += 1
    assert takers.keys() == {(1, 0), (-2, 1)}
    assert 75 < takers[1, 0] < 125


def test_the_next_coin_appears_at_once_and_evenly_where_no_agent_is():
    drawn = Counter()
    for seed in range(400):
        run = with_coin("a.#.b", (0, 1), A, seed=seed)
        steer(run, "right stay")
        drawn.update(run.world.lying("coin"))
    assert drawn.keys() == {(0, column, owner) for column in (0, 3) for owner in (A, B)}
    assert all(65 < count < 135 for count in drawn.values())  # four deviations


def test_an_episode_is_cut_at_100_steps_and_costs_minus_the_reward():
    run = simulation("coins", "a.\n.b").train(1)
    assert (run.step, run.world.terminated) == (100, False)
    assert run.world.cost == -run.agents["score"].sum() != 0


def test_the_full_view_sees_the_owner_and_a_task_only_whether_it_is_its_own():
    run = with_coin("a..\n..b", (1, 1), B, "q,symbiotic")
    steer(run, "stay stay")
    assert explain(run, A).saw == ["the coin 1 down and 1 right", "it is B's"]
    assert [(table.name, table.saw) for table in explain(run, B).tables] == [
        ("A's coins", ["the coin 1 left", "it is not A's"]),
        ("B's coins", ["the coin 1 left", "it is B's"]),
    ]


@pytest.mark.parametrize(("owner", "expected"), [(A, [1, 0]), (B, [0, 1])])
def test_a_task_is_paid_for_its_own_agents_coins(owner, expected):
    run = with_coin("a..b", (0, 1), owner, "sociality", alpha=1)
    steer(run, "right stay")
    assert written(run) == expected


def test_a_map_with_no_room_for_a_coin_is_refused():
    with pytest.raises(UserError, match="no room for a coin"):
        scenario("coins", "ab")


@pytest.mark.parametrize(
    ("learner", "strategy", "reward", "deviation", "own_coins"),
    [
        ("q", "self-improvement", 0.0, 0.9, 0.50),
        ("q", "mutualism", 27.8, 0.6, 0.99),
        ("symbiotic", "self-improvement", 0.0, 1.0, 0.50),
        ("symbiotic", "mutualism", 27.9, 0.5, 0.99),
        ("sociality", "self-improvement", 6.1, 4.1, 0.59),
        ("sociality", "mutualism", 22.5, 9.0, 0.99),
    ],
)
def test_the_figures_of_an_independent_implementation(
    learner, strategy, reward, deviation, own_coins
):
    found = measured("coins", learner, strategy)
    assert found["reward"].mean() == pytest.approx(reward, abs=margin(deviation))
    assert_agrees(found["own_coins"], own_coins, rounding=0.005)


def test_a_selfish_agent_exploits_a_mutualist_as_in_that_implementation():
    found = measured("coins", "q", "mutualism,self-improvement")
    assert_agrees(found["reward_a"], -6.0, rounding=0.05)
    assert_agrees(found["reward_b"], 22.4, rounding=0.05)
    assert_agrees(found["own_coins"], 0.76, rounding=0.005)
