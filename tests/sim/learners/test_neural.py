import os
import subprocess
import sys

import numpy as np
import pytest

import symbiolab
from sim.inspection.present.perception import Perception
from sim.learners import neural
from sim.running.outcomes import latest_result
from tests.helpers import ROOT, simulation

PICTURE = "a*.1\n.+*.\n2..b"


def records(run):
    found = run.state.arrays_of("neural", 0)
    return found["shared"], found["own"]


def units(sums):
    return np.maximum((sums - sums.mean()) / np.sqrt(sums.var() + 1e-5) - 0.5, 0)


def forward(first, second, last, inputs):
    """The network as a textbook writes it."""
    hidden = units(first[inputs].sum(axis=0) + first[-1])
    return (last[:-1] + last[-1]) @ units(hidden @ second[:-1] + second[-1])


def test_the_gradient_is_that_of_the_squared_error_of_the_lambda_return():
    run = simulation("coins", "a..", "neural", max_steps=6, network_width=16, step_reward=-0.25)
    network, rollout = records(run)
    network.scale = 2.0
    layers = [network[name].astype(float) for name in ("first", "second", "last")]
    run.advance(6)
    inputs = [rollout.inputs[t, : rollout.input_count[t]] for t in (*range(6), neural.NOW)]
    legal = [run.agents[0].legal >> action & 1 == 1 for action in range(5)]
    targets = [following := 2 * forward(*layers, inputs[6])[legal].max()]
    for t in reversed(range(6)):
        targets.insert(0, rollout.reward[t] + 0.9 * (0.75 * targets[0] + 0.25 * following))
        following = rollout.best_value[t]

    def loss():
        values = (forward(*layers, inputs[t])[rollout.action[t]] for t in range(6))
        return sum(
            (target / 2 - value) ** 2 / 2 for target, value in zip(targets, values, strict=False)
        )

    for layer, name in zip(layers, ("first", "second", "last"), strict=True):
        slopes, before = np.zeros_like(layer), loss()
        rows = np.unique([*np.concatenate(inputs), -1]) if name == "first" else range(len(layer))
        for place in ((row, column) for row in rows for column in range(layer.shape[1])):
            layer[place] += 1e-7
            slopes[place] = (before - loss()) / 1e-7
            layer[place] -= 1e-7
        # After one step, Adam's mean is a tenth of the gradient, and each weight moves by the rate.
        assert network[f"{name}_mean"] * 10 == pytest.approx(slopes, abs=1e-4)
        steep = abs(slopes) > 0.01
        assert steep.any()
        assert (network[name] - layer)[steep] == pytest.approx(0.002 * np.sign(slopes[steep]), 0.05)


@pytest.mark.slow
@pytest.mark.parametrize("width", [16, 128, 272])
def test_plain_python_gives_the_same_bytes(width):
    run = simulation("garbage", PICTURE, "neural", energy=40, max_steps=70, network_width=width)
    plain = run.copy()
    plain.kept_plain = frozenset(["neural"])
    for each in run, plain:
        each.advance(150)
    assert not run.plain
    assert records(run)[0].scale > 0
    assert run.digest() == plain.digest()


@pytest.mark.slow
def test_a_processor_with_no_wide_vectors_gives_the_same_run():
    code = "import symbiolab; print(symbiolab.Run('coins', learner='neural').train(20).digest())"
    generic = os.environ | {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}
    printed = subprocess.check_output(
        [sys.executable, "-c", code], env=generic, cwd=ROOT, text=True
    )
    assert printed.strip() == symbiolab.Run("coins", learner="neural").train(20).digest()


@pytest.mark.slow
def test_a_users_copy_of_the_file_compiles_with_64_bit_floats(tmp_path):
    source = (ROOT / "sim/learners/neural.py").read_text(encoding="utf-8")
    source = source.replace("np.float32", "np.float64").replace("class Neural", "class Mine")
    (tmp_path / "mine.py").write_text(source, encoding="utf-8")
    run = symbiolab.Run("coins", learner=f"{tmp_path}/mine.py:Mine").train(500)
    assert not run._simulation.plain
    assert sum(run.outcome()["reward"]) > 15


def test_it_learns_a_map_and_its_schedules_stop_at_their_floors():
    run = simulation("garbage", PICTURE, "neural", max_steps=20, network_rate_decay=0.99)
    assert latest_result(run.train(4000)) > 1.8
    assert run.value("epsilon") == pytest.approx(0.02, abs=0.001)
    assert run.value("network_rate") == pytest.approx(neural.LEAST_RATE)
    assert simulation("coins", "a.", "neural", epsilon=0).train(2).value("epsilon") == 0


def test_the_inspector_gets_the_values_by_which_it_chooses_and_what_sways_them():
    run = symbiolab.Run("coins", learner="neural").train(600)
    run.step()
    for _ in range(5):
        before, perception = run.digest(), Perception(run._simulation, 0)
        values, sways = perception.values(), perception.sways()
        assert run.digest() == before
        network, _ = records(run._simulation)
        on = perception._binding.observations[0].inputs
        left = [each for each in on if each not in sways[0].seen.group.inputs]
        expected = network.scale * forward(network.first, network.second, network.last, left)
        legal = np.isfinite(values)
        assert sways[0].values_without[legal] == pytest.approx(expected[legal], abs=1e-4)
        assert sways[0].lead >= sways[-1].lead
        chosen_by = run.step().explain("a").tables[0].values
        assert [-np.inf if each is None else each for each in chosen_by] == values.tolist()
