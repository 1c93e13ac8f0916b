import base64
from dataclasses import replace

import numpy as np
import pytest

import symbiolab
from sim.plugins.built_in import WORLDS
from sim.running.edits import Forget, apply_edit
from sim.running.outcomes import latest_result
from sim.running.transfer import current_scenario
from sim.scenarios.pretrained import pretrained_path
from sim.storage import pretrained, pretraining
from sim.storage.pretrained import is_pretrained, to_pretrained
from sim.support.errors import UserError
from tests.helpers import ROOT


def network(simulation, agent=0):
    return simulation.state.arrays_of("neural", agent)["shared"]


def switched(run, agents=(0, 1)):
    return run._edit(to_pretrained(run._simulation, agents))


@pytest.mark.parametrize("world", WORLDS)
def test_each_network_is_a_small_saved_run_with_the_documented_digest(world):
    assert pretrained_path(world).stat().st_size < 2**20
    digest = symbiolab.Run.open(pretrained_path(world)).digest()
    assert f"| {world} | `{digest[:12]}`" in (ROOT / "docs/reference/neural.md").read_text(
        encoding="utf-8"
    )


@pytest.mark.slow
def test_training_goes_as_it_did_when_the_networks_were_made():
    """If this fails, make the networks again, and raise the learner's `rules_version`."""
    recipe = pretraining.RECIPES[2]._replace(episodes=20)
    run = pretraining.shipped_run(recipe, pretraining.trained_network(recipe))
    assert run.digest().startswith("798f9f04f898")


def test_robots_change_their_ways_at_once_on_a_new_map():
    run = symbiolab.Run(symbiolab.random_map("garbage", 1000), start_from="pretrained")
    for strategy, least, most in ("selfish", 0.9, 1), ("altruism", 0, 0.1):
        run.set_strategy(strategy)
        brought = sum(run.train(1)._simulation.agents["brought"][:, :2] for _ in range(5))
        assert brought.sum() >= 30
        assert least <= brought.trace() / brought.sum() <= most


def test_it_plays_with_more_agents_on_a_larger_map_than_it_trained_on():
    crowded = symbiolab.random_map(
        "garbage", 1000, rows=20, columns=22, agents=8, trash=60, chargers=5
    )
    assert latest_result(symbiolab.Run(crowded, start_from="pretrained").train(3)._simulation) > 30


def test_the_edit_replays_from_a_file_whatever_network_is_shipped_then(tmp_path, monkeypatch):
    run = switched(symbiolab.Run("garbage").step(30)).step(170)
    assert latest_result(run._simulation, 1) > 7
    run.save(tmp_path / "run.symbio")
    monkeypatch.setattr(pretrained, "_opened", None)
    opened = symbiolab.Run.open(tmp_path / "run.symbio")
    assert opened.seek(0).seek(200).digest() == run.digest()
    assert opened.step(60).digest() == run.step(60).digest()


def test_the_start_outlasts_a_new_map_but_not_forgetting(tmp_path):
    run = switched(symbiolab.Run("coins", learner="neural"), (0,)).set_map("a.c\n.b.")
    shipped = network(pretrained.pretrained_run("coins")).first
    scenario = current_scenario(run._simulation)
    assert [is_pretrained(scenario, agent) for agent in range(3)] == [True] * 3
    again = symbiolab.Run(scenario, seed=5)
    again.save(tmp_path / "again.symbio")
    assert np.array_equal(
        network(symbiolab.Run.open(tmp_path / "again.symbio")._simulation).first, shipped
    )

    assert not current_scenario(run.fork().swap("q")._simulation).starts

    simulation = run._simulation.copy()
    apply_edit(simulation, Forget((0,)))
    assert not is_pretrained(simulation.scenario, 0)
    assert (network(simulation).scale, simulation.value("epsilon")) == (0, 0.5)
    assert not np.array_equal(network(simulation).first, shipped)


def test_a_network_that_does_not_fit_is_refused():
    assert pretrained.has_pretrained(symbiolab.Run("shift").scenario)
    for settings in {"network_width": 32}, {"capacity": 3}:
        run = symbiolab.Run("garbage", settings=settings)
        assert not pretrained.has_pretrained(run.scenario)
        with pytest.raises(UserError, match="another shape"):
            switched(run)
    with pytest.raises(UserError, match="only the built-in worlds"):
        symbiolab.Run(f"{ROOT}/examples/stag_hunt.py:StagHunt", start_from="pretrained")
    simulation = symbiolab.Run("coins")._simulation
    broken = (("scale", base64.b64encode(np.float64("nan").tobytes()).decode()),)
    with pytest.raises(UserError, match="finite"):
        apply_edit(simulation, replace(to_pretrained(simulation, (0,)), arrays=broken))


def test_evaluate_takes_the_network_of_the_world_that_it_plays_in():
    rows = symbiolab.evaluate("pretrained", on="coins", episodes=20, jobs=1).runs
    assert rows[0]["reward"] > 26
