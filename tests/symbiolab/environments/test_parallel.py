"""The PettingZoo environments play by the engine's rules and by PettingZoo's."""

import numpy as np
import pytest

import symbiolab
from sim.running.simulation import Simulation
from sim.scenarios.reading import load_scenario

zoo = pytest.importorskip("pettingzoo.test")
conversions = pytest.importorskip("pettingzoo.utils")

A, B = "agent_0", "agent_1"
UP, DOWN, LEFT, RIGHT, STAY = range(5)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("wrap", [lambda environment: environment, symbiolab.with_strategy])
@pytest.mark.parametrize("name", ["goals", "garbage", "coins", "predator"])
def test_it_passes_pettingzoos_own_tests(name, wrap):
    def make():
        return wrap(symbiolab.parallel_env(name, max_steps=40))

    zoo.parallel_api_test(make(), 100)
    zoo.parallel_seed_test(make, 100)
    zoo.api_test(conversions.parallel_to_aec(make()), 100)


@pytest.mark.parametrize(
    ("name", "credit"),
    [("goals", "all"), ("garbage", "all"), ("predator", "caused"), ("coins", "all")],
)
def test_the_engines_actions_earn_the_engines_rewards(name, credit):
    scenario = load_scenario(name).with_learners("q").with_setting("credit", credit)
    run = Simulation(scenario.with_strategies("0.5:-0.25"), seed=3)
    environment = symbiolab.with_strategy(symbiolab.parallel_env(scenario), "0.5:-0.25")
    environment.reset(seed=3)
    paid = 0
    while run.episodes < 6:
        run.advance(1)
        actions = dict(zip(environment.agents, run.agents["action"], strict=True))
        seen, rewards, _, _, infos = environment.step(actions)
        assert list(rewards.values()) == pytest.approx(run.turns["reward"])
        assert [info["unmixed_reward"] for info in infos.values()] == run.agents["reward"].tolist()
        assert environment.observation_space(B).contains(seen[B])
        assert (not environment.agents) == run.world.over
        paid += rewards[A] < 0
        if run.world.over:
            environment.reset()
    assert paid


def test_masks_and_a_true_ending():
    environment = symbiolab.parallel_env({"world": "goals", "map": "a1.\n#2b"}, max_steps=2)
    first, _ = environment.reset()
    seen, rewards, terminated, truncated, _ = environment.step({A: RIGHT, B: DOWN})
    assert first[A]["action_mask"].tolist() == [0, 0, 0, 1, 1]
    assert first[A]["observation"].tolist() == [0, 0, 1, 2]
    assert seen[A]["action_mask"].tolist() == [0, 0, 0, 0, 1]
    assert seen[B]["observation"].tolist() == [1, 2, 0, 1]
    assert (rewards, terminated[A], truncated[A]) == ({A: 1, B: 0}, False, False)
    _, rewards, terminated, truncated, _ = environment.step({A: RIGHT, B: LEFT})
    assert (rewards, environment.agents) == ({A: 0, B: 1}, [])
    assert (terminated, truncated) == ({A: True, B: True}, {A: False, B: False})


def test_running_out_of_steps_is_a_truncation():
    environment = symbiolab.parallel_env("goals", max_steps=1)
    environment.reset()
    _, _, terminated, truncated, _ = environment.step({A: STAY, B: STAY})
    assert (terminated, truncated) == ({A: False, B: False}, {A: True, B: True})


def test_a_robot_observes_mabus_inputs_in_order():
    environment = symbiolab.parallel_env({"world": "garbage", "map": ".2...\n+*1.*\n.a..b"})
    environment.reset()
    seen, rewards, *_ = environment.step({A: 0, B: 3})
    beside, directions = [5, 0, 4, 3], [2, 3, 2, 0]
    assert seen[A]["observation"].tolist() == [*beside, *directions, 1, 2]
    assert rewards == {A: 10, B: 0}


def test_the_seed_decides_who_wins_a_draw():
    def winners(seed):
        environment = symbiolab.parallel_env({"world": "goals", "map": "a1b2"})
        environment.reset(seed=seed)
        found = []
        for _ in range(40):
            found.append(environment.step({A: RIGHT, B: LEFT})[1][A])
            environment.reset()
        return found

    assert winners(0) == winners(0) != winners(1)
    assert winners(None) != winners(None)
    assert winners(0) != winners(2**32) == winners(np.uint64(2**32)) != winners(2**200)
    for seed in -1, 0.5, "7":
        with pytest.raises(symbiolab.UserError, match="a whole number from 0, not"):
            winners(seed)


def test_an_agents_own_setting_wins_in_any_order():
    scenario = symbiolab.parallel_env("garbage", **{"b.credit": "caused", "credit": "all"}).scenario
    assert [scenario.value("credit", agent) for agent in (0, 1)] == ["all", "caused"]


@pytest.mark.parametrize(
    "actions",
    [{A: 0}, {A: 0, B: 5}, {A: -1, B: 0}, {A: 0.5, B: 0}, {A: 0, B: 0, "c": 0}, [0, 0], None],
)
def test_bad_actions_are_refused(actions):
    environment = symbiolab.parallel_env("goals")
    with pytest.raises(symbiolab.UserError, match="Call reset"):
        environment.step({A: 0, B: 0})
    environment.reset()
    with pytest.raises(symbiolab.UserError, match="from 0 to 4 for each of agent_0, agent_1"):
        environment.step(actions)


def test_rendering_shows_the_step_and_human_mode_shows_the_same():
    from symbiolab.api.drawing import pixels

    drawn, shown = (symbiolab.parallel_env("goals", mode) for mode in ("rgb_array", "human"))
    drawn.reset(seed=0)
    shown.reset(seed=0)
    before = drawn.render()
    for environment in drawn, shown:
        environment.step({A: UP, B: RIGHT})
    after = drawn.render()
    assert (after.shape, after.dtype) == ((640, 640, 3), np.uint8)
    assert not np.array_equal(before, after)
    assert np.array_equal(pixels(shown._viewer.window.get_surface()), after)
    shown.close()
    with pytest.raises(symbiolab.UserError, match="Did you mean 'rgb_array'"):
        symbiolab.parallel_env("goals", "rgb_aray")


def test_a_strategy_among_the_settings_is_pointed_to_the_wrapper():
    with pytest.raises(symbiolab.UserError, match="Wrap it in with_strategy"):
        symbiolab.parallel_env("coins", strategy="mutualism")
