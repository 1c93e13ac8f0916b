"""The environments take a crowd, in which an agent knows only itself and the others."""

import numpy as np
import pytest

import symbiolab
from sim.learners.external.encodings import FORMS
from sim.running.simulation import Simulation

zoo = pytest.importorskip("pettingzoo.test")

WORLDS = "goals", "garbage", "coins", "commons"


def room(world):
    return symbiolab.random_map(world, 1, rows=12, columns=12)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("world", WORLDS)
def test_a_crowd_passes_pettingzoos_own_tests(world, form):
    def make(population=10):
        options = {"observations": form, "population": population, "max_steps": 8}
        return symbiolab.with_strategy(symbiolab.parallel_env(room(world), **options))

    zoo.parallel_api_test(environment := make(), 20)
    zoo.parallel_seed_test(make, 20)
    seen, _ = environment.reset(seed=0)
    assert all(environment.observation_space(agent).contains(seen[agent]) for agent in seen)
    assert environment.state_space.contains(environment.state())
    assert make(30).observation_names == environment.observation_names


@pytest.mark.parametrize("credit", ["all", "caused"])
def test_a_crowds_rewards_are_mixed_as_the_engine_mixes_them(credit):
    settings = {"credit": credit, "max_steps": 60}
    scenario = symbiolab.Run(room("coins"), population=20, strategy="0.5:-0.25", settings=settings)
    run, paid_others = Simulation(scenario.scenario, seed=3), False
    environment = symbiolab.with_strategy(symbiolab.parallel_env(run.scenario))
    environment.reset(seed=3)
    while environment.agents:
        run.advance(1)
        actions = dict(zip(environment.agents, run.agents["action"].tolist(), strict=True))
        _, rewards, _, _, infos = environment.step(actions)
        assert list(rewards.values()) == pytest.approx(run.turns["reward"])
        assert [each["paid"] for each in infos.values()] == run.agents["paid"][:, :2].tolist()
        paid_others |= any(each["paid"][1] for each in infos.values())
    assert paid_others


def test_the_planes_tell_its_own_from_the_others_and_the_state_tells_whose():
    environment = symbiolab.parallel_env(room("garbage"), observations="grid", population=12)
    seen, _ = environment.reset(seed=0)
    names, state = environment.observation_names, environment.state()
    owners = state[: 12 * 12 * 4].reshape(12, 12, 4)[..., names.index("collecting place of itself")]
    for number in 0, 1, 11:
        planes = dict(zip(names, np.moveaxis(seen[f"agent_{number}"], 2, 0), strict=True))
        assert [planes[name].sum() for name in ("itself", "others")] == [1, 11]
        assert planes["collecting place of others"].sum() == 11
        assert owners[planes["collecting place of itself"] == 1] == pytest.approx(
            [(number + 1) / 12]
        )


@pytest.mark.parametrize("form", FORMS)
def test_a_policy_in_a_crowd_sees_what_pettingzoo_gives(form):
    given = {}

    class Watcher(symbiolab.Policy):
        observations = form

        def act(self, observation, now):
            given[f"agent_{now.agent}"] = observation
            return 0

    symbiolab.Run(room("garbage"), population=10, learner=Watcher, seed=2).step()
    environment = symbiolab.parallel_env(room("garbage"), observations=form, population=10)
    np.testing.assert_equal(given, environment.reset(seed=2)[0])


def test_one_agent_plays_among_a_pretrained_crowd():
    options = {"population": 10, "strategy": "mutualism", "credit": "all", "max_steps": 30}
    environment = symbiolab.gym_env(room("commons"), 9, "pretrained", **options)
    environment.reset(seed=0)
    steps = [environment.step(0) for _ in range(30)]
    assert [reward for _, reward, *_ in steps] == [sum(info["rewards"]) for *_, info in steps]
    assert sum(reward for _, reward, *_ in steps) > 0
