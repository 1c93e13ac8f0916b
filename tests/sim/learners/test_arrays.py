"""Users' learners that have no tables, share arrays and keep buffers."""

import pickle
import zipfile

import numpy as np
import pytest

import symbiolab
from sim.running.edits import Forget, SwapLearner, apply_edit
from sim.support.errors import LearnerError, UserError
from tests.helpers import ROOT, simulation

DQN = f"{ROOT}/examples/dqn.py:DQN"
SMALL = {"network_width": 16}


class Counting(symbiolab.Learner):
    tables = "none"
    compiles = False
    settings = (symbiolab.Setting("size", "of its log", 4, 1, 10**9, fixed=True),)

    @classmethod
    def shared_arrays(cls, world, setting):
        return {"steps": 0, "rounds": 0}

    @classmethod
    def own_arrays(cls, world, setting):
        return {"log": np.zeros(setting("size"))}

    def action_values(self, seen):
        return [seen.sense("row") + action for action in range(seen.action_count)]

    def learn(self, step):
        step.shared.steps += 1
        step.shared.rounds += step.learns_last
        other = 1 - step.agent
        rows = step.sense_of(other, "row"), step.next_observation.sense_of(other, "row")
        step.own.log[:4] = *rows, step.best_next(), step.next_values()[0]
        if step.number == 7 and step.agent == 1:
            step.update()


def arrays(run, agent=0):
    state = run._simulation.state
    return state.arrays_of(run._simulation.learner(agent).name, agent)


@pytest.mark.parametrize(("sharing", "counts"), [(True, (10, 5)), (False, (5, 5))])
def test_agents_share_arrays_unless_told_not_to(sharing, counts):
    run = symbiolab.Run("coins", learner=Counting, settings={"parameter_sharing": sharing}).step(5)
    assert (arrays(run)["shared"].steps, arrays(run)["shared"].rounds) == counts


def test_a_learner_gives_its_own_values_and_reads_the_senses_of_others():
    run = symbiolab.Run("coins", learner=Counting).steer("down", "a").steer("up", "b").step()
    assert run.explain("a").tables[0].values == [None, 1, None, 3, 4]
    assert arrays(run)["own"].log.tolist() == [4, 3, 5, 1]


def test_a_failed_step_leaves_the_arrays_as_they_were():
    run = symbiolab.Run("coins", learner=Counting)
    with pytest.raises(LearnerError, match="has no table to update"):
        run.step(20)
    assert (run.steps, arrays(run)["shared"].steps) == (6, 12)


def test_arrays_must_fit_the_memory_limit():
    settings = {"size": 100_000, "memory_limit": 1}
    with pytest.raises(UserError, match="need 2 MB, and memory_limit is 1"):
        symbiolab.Run("coins", learner=Counting, settings=settings)
    run = simulation("coins", "a.b", "q", memory_limit=1, network_width=512)
    with pytest.raises(UserError, match="memory_limit is 1"):
        apply_edit(run, SwapLearner((0,), "neural"))
    assert run.learner(0).name == "q"


def test_sharers_need_the_same_shapes():
    with pytest.raises(UserError, match="need the same shapes"):
        symbiolab.Run("coins", learner="neural", settings={"b.network_width": 32})


def test_a_run_holds_no_arrays_until_it_needs_them(tmp_path):
    run = symbiolab.Run("coins", settings=SMALL).step(10)
    run.save(tmp_path / "run.symbio")
    with zipfile.ZipFile(tmp_path / "run.symbio") as archive:
        assert not [name for name in archive.namelist() if name.startswith("arrays/")]
    assert not run._simulation.state.arrays
    assert run.swap("neural")._simulation.state.array_bytes > 0


@pytest.mark.slow
@pytest.mark.parametrize("learner", ["neural", DQN])
def test_arrays_rewind_fork_save_and_warm_start(learner, tmp_path):
    run = symbiolab.Run("coins", learner=learner, seed=2).step(130)
    early, twin = run.digest(), pickle.loads(pickle.dumps(run._simulation))
    run.save(tmp_path / "run.symbio")
    late = run.step(90).digest()
    twin.advance(90)
    opened = symbiolab.Run.open(
        tmp_path / "run.symbio", learner=None if learner == "neural" else DQN
    )
    assert (opened.digest(), opened.step(90).digest(), twin.digest()) == (early, late, late)
    assert run.seek(130).digest() == early

    started = symbiolab.Run(symbiolab.random_map("coins", 1, agents=5), start_from=run)
    assert np.array_equal(arrays(started, 4)["shared"].first, arrays(run)["shared"].first)
    arrays(run)["shared"].first[3, 3] += 1
    assert run.digest() != early


def test_agents_from_different_runs_keep_their_own_networks():
    runs = [symbiolab.Run("coins", learner="neural", seed=seed, settings=SMALL) for seed in (0, 1)]
    mixed = symbiolab.Run("coins", start_from={"a": runs[0], "b": runs[1]})
    firsts = [arrays(mixed, agent)["shared"].first for agent in (0, 1)]
    assert not np.array_equal(*firsts)
    assert np.array_equal(firsts, [arrays(each)["shared"].first for each in runs])
    with pytest.raises(UserError, match="Start them from one run"):
        symbiolab.Run("coins", learner="neural", start_from={"a": runs[0]}, settings=SMALL)


@pytest.mark.slow
def test_forgetting_gives_all_sharers_the_first_network_again():
    run = simulation("coins", "a..b", "neural", **SMALL)
    key, first = next((key, each.first.copy()) for key, each in run.state.arrays.items())
    run.train(3)
    assert not np.array_equal(run.state.arrays[key].first, first)
    apply_edit(run, Forget((0,)))
    assert np.array_equal(run.state.arrays[key].first, first)
    assert (run.value("epsilon", 1), run.value("network_rate", 1)) == (0.5, 0.002)


@pytest.mark.slow
def test_the_example_dqn_compiles_learns_and_is_the_same_in_plain_python():
    run = symbiolab.Run("coins", learner=DQN, strategy="mutualism")
    plain = run._simulation.copy()
    plain.kept_plain = frozenset(["DQN"])
    plain.advance(60)
    assert run.step(60).digest() == plain.digest()
    assert sum(run.train(500).outcome()["reward"]) > 15
    assert not run._simulation.plain


class Neural(symbiolab.Learner):
    """This is Q-learning, with names that the contract and a built-in learner also use."""

    least_epsilon, view_radius = 0.04, 50
    own_arrays: int = symbiolab.field(0)

    def action_values(self, now):
        return now.values()

    def choose(self, now):
        self.own_arrays += len(self.action_values(now))
        return now.epsilon_greedy()


def test_a_learner_with_tables_may_use_the_same_names_for_its_own_ends(tmp_path):
    settings = {"epsilon_decay": 0.5}
    ours, theirs = (
        symbiolab.Run("coins", learner=each, settings=settings) for each in ("q", Neural)
    )
    assert ours.train(9).outcome() == theirs.train(9).outcome()
    assert ours.setting("epsilon") == theirs.setting("epsilon") < 0.001
    theirs.swap("q").step(3).swap(Neural).step(3).save(tmp_path / "run.symbio")
    opened = symbiolab.Run.open(tmp_path / "run.symbio", learner=Neural)
    assert opened.seek(0).seek(theirs.steps).digest() == theirs.digest()


@pytest.mark.parametrize("name", ["network_width", "parameter_sharing", "new_maps"])
def test_a_setting_with_a_built_in_name_is_refused_clearly(name):
    class Mine(symbiolab.Learner):
        settings = (symbiolab.Setting(name, "its own", 0.5),)

    with pytest.raises(UserError, match=f"{name}.*Rename"):
        symbiolab.Run("coins", learner=Mine)
