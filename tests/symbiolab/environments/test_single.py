"""One agent among trained partners, through Gymnasium."""

import copy
import pickle
from functools import cache
from unittest.mock import patch

import numpy as np
import pytest

from sim.running import external
from sim.running.simulation import Simulation
from symbiolab import Run, UserError, evaluate, gym_env, random_map
from symbiolab.api import arguments
from tests.helpers import example

gymnasium = pytest.importorskip("gymnasium")
checker = pytest.importorskip("gymnasium.utils.env_checker")


@cache
def trained(scenario="garbage", learner="q"):
    return Run(scenario, learner=learner).train(60)


def play(environment, seed=None, steps=60):
    """Return all that some steps give, with actions that are the same on each call."""
    given = [environment.reset(seed=seed)]
    for action in np.random.default_rng(0).integers(4, size=steps):
        given.append(environment.step(action))
        if any(given[-1][2:4]):
            given.append(environment.reset())
    return given


def same(first, second):
    return checker.data_equivalence(first, second, exact=True)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("scenario", "learner", "form"),
    [
        ("garbage", "symbiotic", "flat"),
        ("garbage", "neural", "local"),
        ("goals", "sociality", "dict"),
        (example("StagHunt"), example("Hysteretic"), "grid"),
    ],
    ids=["flat", "local", "dict", "users"],
)
def test_it_passes_gymnasiums_own_check(scenario, learner, form):
    environment = gym_env(scenario, "b", trained(scenario, learner), form)
    assert isinstance(environment, gymnasium.Env)
    checker.check_env(environment, skip_render_check=form != "flat")


@pytest.mark.parametrize("greedy", [False, True])
@pytest.mark.parametrize("learner", ["symbiotic", "team", "neural"])
def test_the_partners_play_as_frozen_agents_do(learner, greedy):
    run = trained("garbage", learner)
    digest = run.digest()
    environment = gym_env("garbage", "a", run, "dict", greedy=greedy, max_steps=15)
    model = Simulation(environment.scenario, 3)
    model.prepare().engine.frozen, model.world.evaluating = True, greedy
    environment.reset(seed=3)
    explored = 0
    for action in np.random.default_rng(0).integers(4, size=150).tolist():
        model.turns[0].steered = action
        model.advance(1)
        _, reward, _, truncated, info = environment.step(action)
        assert environment._run.simulation.digest() == model.digest()
        assert (reward, info["rewards"]) == (model.agents[0].reward, list(model.agents["reward"]))
        assert truncated == model.world.over
        explored += any(each.name == "exploring" for each in model.world.happened(model.agents[1]))
        if truncated:
            environment.reset()
    assert bool(explored) != greedy
    assert run.digest() == digest


def test_a_trained_partner_walks_straight_to_its_goal():
    corridors = {"world": "goals", "map": "a1#b.....2"}
    environment = gym_env(corridors, "a", Run(corridors, learner="q").train(300), greedy=True)
    for seed in range(3):
        environment.reset(seed=seed)
        # A goes right to its own goal, as it did while B learned.
        assert [environment.step(3)[4]["rewards"][1] for _ in range(6)] == [0, 0, 0, 0, 0, 1]


def test_pretrained_partners_work_on_any_map_and_by_their_strategies():
    def rewards(scenario, partners):
        """Return each agent's reward over some episodes in which A only waits."""
        environment, total = gym_env(scenario, "a", partners, "local", greedy=True), 0
        for seed in range(3):
            environment.reset(seed=seed)
            total += np.sum([environment.step(3)[4]["rewards"] for _ in range(100)], axis=0)
        return total / 3

    assert rewards(random_map("garbage", 0, rows=12, agents=3), "pretrained").sum() > 500
    selfish, altruist = (
        rewards("garbage", Run("garbage", start_from="pretrained", strategy=each))
        for each in ("selfish", "altruism")
    )
    assert selfish[0] < selfish[1]
    assert altruist[0] > altruist[1]


def test_a_seed_repeats_and_no_seed_does_not():
    def make():
        return gym_env("garbage", "a", trained(), "local", new_maps=True, max_steps=20)

    environment = make()
    assert same(play(environment, 1), play(environment, 1))
    assert same(play(environment, 2**40), play(make(), 2**40))
    assert not same(play(environment, 1), play(environment, 2))
    assert not same(play(make()), play(make()))


def test_a_copy_goes_on_as_its_original_does():
    environment = gym_env("garbage", "b", trained(learner="neural"), "local", max_steps=25)
    play(environment, 1, steps=10)
    twins = copy.deepcopy(environment), pickle.loads(pickle.dumps(environment))
    results = [([each.step(0) for _ in range(9)], play(each)) for each in (environment, *twins)]
    assert same(results[0], results[1])
    assert same(results[0], results[2])


def test_rows_for_new_states_are_dropped_and_nothing_else_changes(monkeypatch):
    def played():
        environment = gym_env("garbage", "a", trained(), new_maps=True, max_steps=20)
        return play(environment, 1, 300), environment._run.simulation.state.tables.used

    kept, many = played()
    monkeypatch.setattr(external, "_SPARE_ROWS", 0)
    dropped, few = played()
    assert same(kept, dropped)
    assert few < many


def test_partners_come_from_a_file_or_another_seat(tmp_path):
    trained().save(path := tmp_path / "pair.symbio")
    usual = play(gym_env("garbage", 0, trained()), 1)
    assert same(play(gym_env("garbage", "a", path), 1), usual)
    assert same(play(gym_env("garbage", "a", {"b": str(path)}), 1), usual)
    assert not same(play(gym_env("garbage", "a", (trained(), "a")), 1), usual)


def test_a_strategy_mixes_the_reward():
    environment = gym_env("coins", "b", trained("coins"), strategy="0.5:-0.25", credit="all")
    steps = [each for each in play(environment, 0) if len(each) == 5]
    for _, reward, _, _, info in steps:
        other, own = info["rewards"]
        assert (reward, info["unmixed_reward"]) == (0.5 * own - 0.25 * other, own)
    assert any(info["rewards"][0] for *_, info in steps)


def test_an_agent_alone_needs_no_partners_and_can_finish():
    environment = gym_env({"world": "goals", "map": "a1"})
    assert environment.reset()[1]["action_mask"].tolist() == [0, 0, 0, 1, 1]
    assert environment.step(3)[1:4] == (1, True, False)
    with pytest.raises(UserError, match=r"Call reset\(\) first"):
        environment.step(3)


@pytest.mark.parametrize("action", [4, -1, 0.5, "forward", None, [0, 1]])
def test_a_bad_action_is_refused(action):
    environment = gym_env("garbage", partners=trained())
    environment.reset()
    with pytest.raises(UserError, match="whole number from 0 to 3"):
        environment.step(action)


def test_bad_arguments_are_refused():
    mistakes = {
        "partners: nobody plays b": {"partners": None},
        "partners: 3 is not a run": {"partners": 3},
        "partners: a is the agent that you play": {"partners": {"a": trained()}},
        "learned in the coins world": {"partners": trained("coins")},
        "unknown agent 'c'": {"agent": "c"},
        "Did you mean 'max_steps'": {"max_step": 3},
        "gym_env takes fixed ones": {"strategy": "reciprocity"},
    }
    for message, given in mistakes.items():
        with pytest.raises(UserError, match=message):
            gym_env("garbage", **{"partners": trained()} | given)


def test_a_saved_run_is_opened_once_for_all_partners(tmp_path):
    path = tmp_path / "four.symbio"
    Run("commons").step().save(path)
    with patch.object(arguments, "open_run", wraps=arguments.open_run) as opening:
        gym_env("commons", partners={1: path, 2: (path, "a"), 3: path})
    assert opening.call_count == 1


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"partner": "pretrained"}, "Did you mean 'partners'"),
        ({"partners": "pretrianed"}, "Did you mean 'pretrained'"),
        ({"learner": "pretrained"}, "not a learner, but a run to start from"),
        ({"view_radius": 3}, "Did you mean 'radius'"),
        ({"seed": 3}, "Give it to reset"),
    ],
)
def test_a_slip_gets_its_cure(given, said):
    with pytest.raises(UserError, match=said):
        gym_env("garbage", **given)


def test_a_built_in_name_that_would_be_ignored_gets_a_notice(caplog):
    gym_env("garbage", partners="pretrained", learner="q")
    found = evaluate("pretrained", episodes=1, strategy="selfish")
    assert "learner='q' has no effect" in caplog.text
    assert any("strategy='selfish' has no effect" in each for each in found.notices)
