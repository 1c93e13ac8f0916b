"""Imitators copy the weights of those who earn more, and any strategy can have settings."""

import numpy as np
import pytest

import symbiolab
from sim.engine import grid
from sim.history.set_ups import branch_of
from sim.running.edits import ChangeMap, SetStrategy, apply_edit
from sim.running.simulation import Simulation
from sim.running.transfer import current_scenario
from sim.support.errors import UserError

ALWAYS = {"imitation_rate": 1, "imitation_mutation": 0, "max_steps": 30}
DIFFERENT = [f"1:{agent / 16}+imitation" for agent in range(12)]
MIX = "mutualism+imitation=9,selfish+imitation"


def crowd(strategy=MIX, agents=12, seed=0, **settings):
    room = symbiolab.random_map("commons", agents=agents)
    return symbiolab.Run(room, strategy=strategy, settings=ALWAYS | settings, seed=seed)


def on_others(simulation):
    return [simulation.stance(agent).others for agent in range(len(simulation.agents))]


def first_on_others(simulation):
    scenario = current_scenario(simulation)
    return [scenario.stance(agent).others for agent in range(len(scenario.agents))]


@pytest.mark.parametrize("agents", [2, 8, 12])
def test_all_copy_at_once_and_only_from_one_who_earned_more(agents):
    copies = 0
    for seed in range(5):
        simulation = crowd(DIFFERENT[:agents], agents, seed).train(1)._simulation
        earned = simulation.agents["score"]
        for agent, strategy in enumerate(simulation.state.strategies("imitation")):
            model = strategy.model
            source = model if earned[model] > earned[agent] else agent
            assert model != agent
            assert simulation.stance(agent) == (1, source / 16)
            assert strategy.explain_weight(1, "").startswith(
                "Kept" if source == agent else "Copied"
            )
            copies += source != agent
    assert copies


def test_an_imitator_looks_evenly_at_those_in_range_and_at_no_other():
    run, offsets = crowd(imitation_range=4, max_steps=1), []
    for _ in range(300):
        simulation = run._simulation
        simulation.state.strategies("imitation")["model"][:] = -1
        run.train(1)
        cells = np.array([grid.position(each.cell) for each in simulation.agents])
        for agent, model in enumerate(simulation.state.strategies("imitation")["model"]):
            near = np.flatnonzero(abs(cells - cells[agent]).sum(axis=1) <= 4).tolist()
            near.remove(agent)
            assert model in (near or [-1])
            if len(near) > 1:
                offsets.append(near.index(model) / (len(near) - 1))
    assert len(offsets) > 400
    assert np.mean(offsets) == pytest.approx(0.5, abs=0.06)


def test_only_mutation_brings_weights_that_nobody_has():
    assert set(on_others(crowd("1:0.5+imitation").train(5)._simulation)) == {0.5}
    mutants = crowd("1:0.5+imitation", imitation_mutation=1).train(1)
    assert set(on_others(mutants._simulation)) == {0, 1}
    assert "mutation" in mutants._simulation.state.strategies("imitation")[0].explain_weight(1, "")


def test_a_lone_imitator_has_nobody_to_copy():
    run = symbiolab.Run("coins", population=1, strategy="imitation", settings=ALWAYS).train(2)
    assert run._simulation.weights(0) == (1,)


def test_its_settings_change_during_a_run_and_are_saved(tmp_path):
    run = crowd(DIFFERENT).set("imitation_rate", 0).set_strategy(DIFFERENT).train(3)
    assert on_others(run._simulation) == [agent / 16 for agent in range(12)]
    run.set("b.imitation_rate", 0.5).train(1).save(tmp_path / "run.symbio")
    opened = symbiolab.Run.open(tmp_path / "run.symbio")
    now = current_scenario(opened._simulation)
    assert [now.value("imitation_rate", agent) for agent in range(3)] == [0, 0.5, 0]
    assert opened.train(3).digest() == run.train(3).digest()


@pytest.mark.parametrize("by_edit", [False, True])
def test_the_set_up_keeps_the_weights_that_imitators_started_with(by_edit, tmp_path):
    run, first = crowd("mutualism=9,selfish" if by_edit else MIX), [1] * 9 + [0] * 3
    if by_edit:
        edit = SetStrategy.keeping_weights(run._simulation, "imitation", tuple(range(12)))
        run._timeline.edit(edit)
    run.train(10).save(tmp_path / "run.symbio")
    simulation = symbiolab.Run.open(tmp_path / "run.symbio")._simulation
    assert on_others(simulation) != first == first_on_others(simulation)
    apply_edit(simulation, ChangeMap(tuple(range(12)), str(run.scenario.map), population=3))
    assert first_on_others(simulation) == first[:3]


def test_a_branch_turns_a_plain_crowd_into_imitators_with_their_settings():
    base, wanted = crowd("selfish").scenario, crowd(imitation_range=3).scenario
    simulation = Simulation(base)
    for entry in branch_of(base, wanted, 5, 0).log:
        apply_edit(simulation, entry.edit)
    assert simulation.train(3).digest() == Simulation(wanted, 5).train(3).digest()


def test_its_settings_get_a_notice_where_nobody_imitates(caplog):
    crowd("selfish").set("imitation_rate", 0.5)
    assert "without imitation, it has no effect" in caplog.text


class Fading(symbiolab.Strategy):
    own_weight, others_weight = 1.0, 1.0
    settings = (symbiolab.Setting("fading", "what is left after a step", 0.5),)

    def adapt(self, step):
        other = step.party_of(1 - step.agent)
        step.set_weight(other, step.weight_on(other) * step.setting("fading"))


def test_a_users_strategy_reads_its_own_settings_in_compiled_code():
    run = symbiolab.Run("coins", strategy=Fading, settings={"b.fading": 0.25}).step(2)
    assert on_others(run._simulation) == [0.25, 0.0625]
    assert not run._simulation.plain


@pytest.mark.parametrize(
    ("members", "words"),
    [
        ({"settings": symbiolab.Setting("x", "", 0.5)}, "settings must be a tuple"),
        ({"settings": (symbiolab.Setting("alpha", "", 0.5),)}, "is taken"),
        ({"settings": (symbiolab.Setting("x", "", "word"),)}, "needs a number"),
        ({"settings": (symbiolab.Setting("pooling", "", 0.5),)}, "declare pooling"),
        ({"settings": Fading.settings, "adapt": symbiolab.Strategy.adapt}, "only adapt"),
    ],
)
def test_a_strategys_wrong_settings_are_refused(members, words):
    wrong = type("Wrong", (symbiolab.Strategy,), {"adapt": lambda self, step: None} | members)
    with pytest.raises(UserError, match=words):
        symbiolab.Run("coins", strategy=wrong)


def test_classes_that_are_older_than_imitation_keep_their_names():
    class Imitation(symbiolab.Strategy):
        others_weight, settings = 0.5, (3, 4)

    class Copier(symbiolab.Learner):
        settings = (symbiolab.Setting("imitation_rate", "its own", 7, high=9),)

    assert on_others(symbiolab.Run("coins", strategy=Imitation)._simulation) == [0.5, 0.5]
    assert symbiolab.Run("coins", learner=Copier).scenario.value("imitation_rate") == 7
