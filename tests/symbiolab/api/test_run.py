"""The public Python names."""

import numpy as np
import pygame
import pytest

import symbiolab
from sim.plugins.plugin import notices_to
from symbiolab import Run, UserError
from tests.helpers import command, process
from tests.sim.plugins.specimens import HYSTERETIC, Plain


def test_importing_it_loads_nothing_and_every_name_is_documented():
    loaded = process("-c", "import symbiolab, sys; print(*sys.modules)").out.split()
    assert "symbiolab" in loaded
    assert not {"numpy", "numba", "pygame", "pettingzoo"} & set(loaded)
    assert all(getattr(symbiolab, name).__doc__ for name in symbiolab.__all__)
    assert not hasattr(symbiolab, "Rum")
    assert {"Run", "Learner", "MOVES", "sweep", "parallel_env"} <= set(dir(symbiolab))


def test_it_runs_as_the_command_line_does(capsys):
    options = ["--learner", "q,symbiotic", "--strategy", "harm", "--set", "b.alpha=0.5"]
    result = command(capsys, "train", "garbage", "--episodes", 5, "--seed", 4, "--json", *options)
    (expected,) = result.json["runs"]
    settings = {"b.alpha": 0.5}
    run = Run("garbage", seed=4, learner=["q", "symbiotic"], strategy="harm", settings=settings)
    run.step(250).train(3)
    assert (run.steps, run.episodes, run.digest()) == (500, 5, expected["digest"])
    assert run.outcome() == expected["outcome"]
    assert run.curve().delivered.mean(axis=0) == pytest.approx(expected["outcome"]["delivered"])


def test_steering_shows_in_the_status_the_explanation_and_the_values():
    run = Run({"world": "goals", "map": "a1\nb2"}, learner="q", settings={"view": "own"})
    run.steer("right", "a").steer("up", 1).step()
    assert run.agents == [
        symbiolab.AgentStatus("a", "q", "self-improvement", (0, 1), 1.0, goal=1),
        symbiolab.AgentStatus("b", "q", "self-improvement", (0, 0), 0.0),
    ]
    assert run.explain("A").tables[0].update.new_value == 0.3
    assert run.values("a")[0, 0, 0].tolist() == [-np.inf, 0, -np.inf, 0.3, 0]


def test_edits_reach_those_named_and_can_be_undone():
    run = Run("garbage", spare_learners=[Plain]).step(30)
    before = run.digest()
    run.swap(Plain, "b").set_strategy({"own": 1, "others": -1}, "b").set("b.epsilon", 0.5)
    assert [(each.learner, each.strategy) for each in run.agents] == [
        ("symbiotic", "mutualism"),
        ("Plain", "predation"),
    ]
    assert (run.setting("epsilon"), run.setting("b.epsilon")) == (0.05, 0.5)
    assert run.step(10).forget("b").setting("b.epsilon") == 0.05
    assert run.undo().undo().undo().undo().digest() == before


def test_a_breakpoint_a_fork_and_a_seek():
    run = Run("garbage")
    assert not run.run_until("b.stranded", within_steps=5)
    assert run.run_until("b.stranded")
    assert run.agents[1].energy < 3
    digest, step = run.digest(), run.steps
    assert run.fork().seek(step - 1).agents[1].energy >= 3
    assert run.digest() == run.train(2).seek(step).digest() == digest


def test_saving_and_opening(tmp_path):
    run, path = Run("goals", learner=[HYSTERETIC, "q"]).step(20), tmp_path / "run.symbio"
    run.save(path)
    with pytest.raises(UserError, match="force=True"):
        run.save(path)
    run.step(20).save(str(path), force=True)
    with pytest.raises(UserError, match="never loads code"):
        Run.open(path)
    assert Run.open(path, learner=HYSTERETIC).step(5).digest() == run.step(5).digest()


def test_drawing_changes_nothing_and_the_file_holds_the_same_picture(tmp_path):
    run = Run("garbage").step(5)
    digest, picture = run.digest(), run.draw((300, 200))
    run.save_picture(tmp_path / "board.png", (300, 200))
    saved = pygame.surfarray.array3d(pygame.image.load(tmp_path / "board.png"))
    assert np.array_equal(saved.swapaxes(0, 1), picture)
    assert (picture.shape, run.draw(panels=True).shape) == ((200, 300, 3), (720, 1280, 3))
    assert run.digest() == digest
    assert not np.array_equal(run.step(5).draw((300, 200)), picture)


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda run: Run("goals", seed=-1), "seed must be"),
        (lambda run: Run("goals", learner=dict), "extends symbiolab.Learner"),
        (lambda run: Run("goals", learner=Plain()), "extends symbiolab.Learner"),
        (lambda run: Run("goals", settings={"gama": 1}), "Did you mean 'gamma'"),
        (lambda run: run.step(-1), "the number of steps must be"),
        (lambda run: run.train(0.5), "the number of episodes must be"),
        (lambda run: run.explain("a"), "no step to explain"),
        (lambda run: run.values(2), "unknown agent 2"),
        (lambda run: run.swap(Plain), "spare_learners"),
        (lambda run: run.steer("forward"), "unknown action"),
        (lambda run: run.set("initial_value", 1), "cannot change during a run"),
        (lambda run: run.undo(), "nothing to undo"),
        (lambda run: run.save("run.txt"), "must end in .symbio"),
        (lambda run: run.draw((0, 100)), "side in pixels"),
    ],
)
def test_a_mistake_is_explained_and_changes_nothing(mistake, words):
    run = Run("goals")
    with pytest.raises(UserError, match=words):
        mistake(run)
    assert run.digest() == Run("goals").digest()


def test_training_follows_a_number_of_episodes_that_was_set():
    assert Run("goals").set("episodes", 10).train().episodes == 10


@pytest.mark.parametrize(
    ("strategy", "weights"),
    [
        ("harm", [(-1, -1), (-1, -1)]),
        ("1:0.5", [(1, 0.5), (0.5, 1)]),
        ({"own": 1, "others": 0.5}, [(1, 0.5), (0.5, 1)]),
        ({"a": 0.25, "b": -1}, [(0.25, -1), (0.25, -1)]),
    ],
)
def test_a_run_starts_with_any_strategy_that_can_be_set(strategy, weights):
    def found(run):
        return [run._simulation.weights(agent) for agent in (0, 1)]

    assert found(Run("garbage").set_strategy(strategy)) == weights
    assert found(Run("garbage", strategy=strategy)) == weights
    assert found(Run("garbage", strategy=[strategy, strategy])) == weights
    assert found(Run("garbage", strategy=("altruism", strategy))) == [(-1, 1), weights[1]]


def test_a_setting_that_nothing_uses_gets_a_notice():
    notices = []
    with notices_to(notices.append):
        Run("goals", learner=["q", "team"], settings={"view": "own", "trial": 0.1}).set("alpha", 1)
        assert notices == []
        Run("goals", settings={"view": "own"})
        Run("goals", learner=["q", "team"]).set("b.view", "own")
    assert notices == [
        "Nothing in play uses view: with sociality, it has no effect here.",
        "Nothing in play uses b.view: with team, it has no effect here.",
    ]


@pytest.mark.parametrize(
    ("strategy", "weights"),
    [
        ([[1, 0.5], [-1]], [(1, 0.5), (-1, 0)]),
        (np.eye(2), [(1, 0), (0, 1)]),
        ({"b": 1}, [(0, 1), (0, 1)]),
        ({"others": 0.5}, [(0, 0.5), (0.5, 0)]),
    ],
)
def test_weights_can_be_a_matrix_with_absent_ones_0(strategy, weights):
    for run in Run("goals", strategy=strategy), Run("goals").set_strategy(strategy):
        assert [run._simulation.weights(agent) for agent in (0, 1)] == weights
