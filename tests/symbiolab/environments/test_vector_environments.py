"""Copies of an environment, alone and in SuperSuit's and Stable-Baselines3's vectors."""

import copy
import sys
from importlib.machinery import ModuleSpec
from importlib.util import find_spec, module_from_spec

import numpy as np
import pytest

import symbiolab

pytest.importorskip("pettingzoo")
STAY = 4
CUT = "TimeLimit.truncated"


def coins():
    return symbiolab.parallel_env("coins", observations="flat", max_steps=3)


def played(environment, steps=60):
    """Return all that the first agent sees from here on, over many episodes."""
    seen = []
    for _ in range(steps):
        if not environment.agents:
            environment.reset()
        seen.append(environment.step(dict.fromkeys(environment.agents, STAY))[0]["agent_0"])
    return np.array(seen).tobytes()


def histories(vector, steps=60):
    """Return all that the first agent of each copy sees."""
    seen = np.array([vector.step(np.full(vector.num_envs, STAY))[0] for _ in range(steps)])
    return [seen[:, row].tobytes() for row in range(0, vector.num_envs, 2)]


@pytest.mark.parametrize("steps", [None, 0, 1, 3], ids=["new", "reset", "mid-episode", "ended"])
def test_supersuits_copies_of_an_unseeded_environment_differ(steps):
    supersuit, environment = pytest.importorskip("supersuit"), coins()
    if steps is not None:
        environment.reset()
        played(environment, steps)
    vector = supersuit.concat_vec_envs_v1(supersuit.pettingzoo_env_to_vec_env_v1(environment), 4)
    vector.reset()
    assert len(set(histories(vector))) == 4


@pytest.mark.parametrize(("seed", "steps"), [(None, 0), (None, 1), (7, 1), (7, 3)])
def test_a_copy_in_mid_episode_or_with_a_seed_goes_on_as_its_original(seed, steps):
    environment = coins()
    environment.reset(seed=seed)
    played(environment, steps)
    assert played(copy.deepcopy(environment)) == played(environment)


class VecEnv:
    """What `sb3_env` uses of Stable-Baselines3's base class, for machines without PyTorch."""

    def __init__(self, num_envs, observation_space, action_space):
        self.num_envs = num_envs
        self._reset_seeds()

    def _reset_seeds(self):
        self._seeds = [None] * self.num_envs

    def _get_indices(self, indices):
        return range(self.num_envs) if indices is None else indices

    def seed(self, seed):
        self._seeds = list(range(seed, seed + self.num_envs))

    def step(self, actions):
        self.step_async(actions)
        return self.step_wait()


@pytest.fixture
def sb3_env(monkeypatch):
    if not find_spec("stable_baselines3"):
        for name in "stable_baselines3", "stable_baselines3.common.vec_env":
            monkeypatch.setitem(sys.modules, name, module_from_spec(ModuleSpec(name, None)))
            sys.modules[name].VecEnv = VecEnv
    return symbiolab.sb3_env


def test_the_algorithms_seed_reaches_every_copy_once(sb3_env):
    def started(seed):
        vector = sb3_env(coins(), copies=4)
        vector.seed(seed)
        vector.reset()
        return vector

    first = histories(vector := started(0))
    assert first == histories(started(0)) != histories(started(9))
    assert len(set(first)) == 4
    vector.reset()
    assert histories(vector) != first


@pytest.mark.parametrize(("move", "was_cut"), [(STAY, True), (3, False)])
def test_an_episodes_end_says_whether_it_was_cut(sb3_env, move, was_cut):
    scenario = {"world": "goals", "map": "a.1\nb.2"}
    environment = symbiolab.parallel_env(scenario, observations="flat", max_steps=2)
    vector = sb3_env(symbiolab.with_strategy(environment, "mutualism"), copies=2)
    start = vector.reset()
    assert vector.step(np.full(4, move))[2].tolist() == [False] * 4
    seen, _, done, infos = vector.step(np.full(4, move))
    assert (done.dtype, done.all(), np.array_equal(seen, start)) == (bool, True, True)
    assert [info[CUT] for info in infos] == [was_cut] * 4
    assert np.array_equal(infos[0]["terminal_observation"], start[0]) == was_cut


@pytest.mark.parametrize("form", ["dict", "local"])
def test_its_rows_are_those_of_supersuits_vector(sb3_env, form):
    supersuit = pytest.importorskip("supersuit")
    environment = symbiolab.parallel_env("goals", observations=form, max_steps=4, new_maps=True)
    environment = symbiolab.with_strategy(environment, "mutualism")
    if form == "local":
        environment = supersuit.agent_indicator_v0(supersuit.frame_stack_v1(environment, 2))
    ours = sb3_env(environment, copies=3)
    theirs = supersuit.concat_vec_envs_v1(supersuit.pettingzoo_env_to_vec_env_v1(environment), 3)
    ours.seed(5)
    np.testing.assert_equal(ours.reset(), theirs.reset(seed=5)[0])
    for actions in np.random.default_rng(0).integers(5, size=(14, 6)):
        seen, rewards, terminated, cut, infos = theirs.step(actions)
        infos = [info | {CUT: bool(each)} for info, each in zip(infos, cut, strict=True)]
        np.testing.assert_equal(ours.step(actions), (seen, rewards, terminated | cut, infos))


def test_each_row_answers_for_its_own_copy(sb3_env):
    vector = sb3_env(coins(), copies=2)
    vector.set_attr("render_mode", "rgb_array", [2])
    assert vector.get_attr("render_mode") == [None, None, "rgb_array", "rgb_array"]
    assert vector.env_method("render", indices=[3])[0].shape == (640, 640, 3)


def test_what_is_no_environment_or_no_count_is_refused(sb3_env):
    with pytest.raises(symbiolab.UserError, match="sb3_env takes an environment from"):
        sb3_env("coins")
    with pytest.raises(symbiolab.UserError, match="copies must be"):
        sb3_env(coins(), copies=0)


def test_ppo_repeats_itself_from_a_seed():
    ppo = pytest.importorskip("stable_baselines3").PPO

    def weights(seed):
        model = ppo("MlpPolicy", symbiolab.sb3_env(coins(), 4), n_steps=16, seed=seed)
        return model.learn(256).policy.parameters_to_vector().tobytes()

    assert weights(0) == weights(0) != weights(1)


def test_stable_baselines_gets_a_row_for_each_agent_of_a_crowd(sb3_env):
    options = {"observations": "local", "population": 10, "max_steps": 2}
    vector = sb3_env(symbiolab.parallel_env("commons", **options), copies=2)
    assert len(vector.reset()) == 20
    assert [vector.step(np.zeros(20, int))[2].sum() for _ in range(2)] == [0, 20]
