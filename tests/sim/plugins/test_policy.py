"""A policy is handed what PettingZoo would hand it, and its actions do what they would do there."""

import logging
import runpy

import numpy as np
import pytest

import symbiolab
from tests.helpers import command, example

pytest.importorskip("pettingzoo")

SHOWN = []


def policy(form, answer):
    class Outsider(symbiolab.Policy):
        observations, view_radius = form, 1

        def act(self, observation, now):
            SHOWN.append(observation)
            return answer(now)

    return Outsider


@pytest.mark.slow
@pytest.mark.parametrize("form", ["dict", "flat", "grid", "local"])
@pytest.mark.parametrize("world", ["goals", "garbage", "coins"])
def test_it_plays_the_same_episodes_as_through_pettingzoo(world, form, caplog):
    def action(agent, step):  # masked ones too
        return (step * step // 3 + agent) % 4

    learner = policy(form, lambda now: np.array(action(now.agent, now.episode_step)))
    run = symbiolab.Run(world, seed=5, learner=learner, settings={"max_steps": 9}).step()
    environment = symbiolab.parallel_env(world, observations=form, radius=1, max_steps=9)
    seen, expected = environment.reset(seed=5)[0], []
    for step in range(18):
        expected += seen.values()
        seen = environment.step({each: action(n, step % 9) for n, each in enumerate(seen)})[0]
        seen = seen if environment.agents else environment.reset()[0]
    SHOWN.clear()
    run.step(17)
    np.testing.assert_equal(SHOWN, expected[2:])
    assert not [each for each in caplog.records if each.levelno >= logging.WARNING]


def test_of_scores_the_best_legal_one_is_taken_and_shown():
    learner = policy("flat", lambda now: np.array([[9, 1, -np.inf, 2, 0]], np.float32))
    run = symbiolab.Run({"world": "goals", "map": "a.1\n.b2"}, learner=[learner, "q"]).step()
    why = run.explain("a")
    assert (why.actions[why.action], why.means) == ("right", [None, 1, None, 2, 0])


@pytest.mark.parametrize("answer", [5, -1, 1.5, None, "up", [0.1, 0.2], (np.zeros(2), None)])
def test_a_bad_answer_is_refused(answer):
    with pytest.raises(symbiolab.LearnerError, match="from 0 to 4, or 5 scores"):
        symbiolab.Run("goals", learner=policy("dict", lambda now: answer)).step()


def test_a_bad_class_is_refused():
    with pytest.raises(symbiolab.UserError, match="Did you mean 'flat'"):
        symbiolab.Run("goals", learner=policy("flatt", None))
    with pytest.raises(symbiolab.UserError, match="needs the method act"):
        symbiolab.Run("goals", learner=type("Idle", (symbiolab.Policy,), {}))


def test_the_example_brings_what_it_learned(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    learner = example("Linear")
    arguments = "train", "coins", "--episodes", 5, "--json", "--learner"
    assert "linear_coins.npy is missing" in command(capsys, *arguments, learner).err
    runpy.run_path(learner.rpartition(":")[0], run_name="__main__")
    capsys.readouterr()
    trained, blank = (
        command(capsys, *arguments, each).json["runs"][0]["measures"]["coins"]
        for each in (learner, "q")
    )
    assert trained > 3 * blank


@pytest.mark.parametrize("answer", [4, [0.0, 0.0, 0.0, 0.0, 7.0]])
def test_its_unused_table_is_never_shown(answer):
    run = symbiolab.Run("coins", learner=policy("flat", lambda now: answer)).step(3)
    for question in run.values, run.tables, run.value_history, run.follow_value, run.where_else:
        with pytest.raises(symbiolab.UserError, match=r"no values|does not apply"):
            question("a")
    rows = [name for _, name, _ in run.explain("a").rows()]
    judged = run.was_it_right("a", 2)
    if answer == 4:
        assert (rows, "has no beliefs" in judged.verdict) == ([], True)
    else:
        assert (rows, judged.prospects["stay"].believed) == (["policy"], 7)
        assert "need not be a reward" in judged.verdict
