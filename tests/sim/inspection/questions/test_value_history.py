import numpy as np
import pytest

import symbiolab
from symbiolab import Run, UserError
from tests.sim.inspection.corridors import GAMMA, corridor, steered


def test_a_value_halves_its_gap_with_each_update():
    life = steered(corridor("a1", alpha=0.5), "right", 3).value_history("a")
    assert life.names == ("right", "stay")
    assert (life.steps.tolist(), life.episodes.tolist()) == ([0, 1, 2, 3], [1, 1, 2, 3])
    assert (life["right"].tolist(), life["stay"].any()) == ([0, 0.5, 0.75, 0.875], False)
    assert [(each.step, each.best) for each in life.changes] == [(1, "right")]


def test_a_life_shows_edits_and_goes_on_past_a_rewound_present():
    run = steered(corridor("a1"), "right").set_value("stay", 2, "a")
    steered(steered(run, "stay", 8).forget(), "stay right")
    life = run.seek(1).value_history("a")
    assert life["stay"] == pytest.approx([0, 0, *(2 * GAMMA**n for n in range(8)), GAMMA, 0, 0])
    changes = [(each.step, each.best) for each in life.changes]
    assert changes == [(1, "right"), (1, "stay"), (8, "right")]  # 2 × 0.9⁷ < 1


@pytest.mark.parametrize("learner", ["symbiotic", "team"])
def test_a_thinned_life_holds_true_values_and_every_change(learner, monkeypatch):
    run = Run("garbage", learner=learner).train(400).step()
    whole = run.value_history("a")
    monkeypatch.setattr("sim.inspection.questions.value_history.MOST_POINTS", 16)
    thinned = run.value_history("a")
    assert len(thinned.steps) <= 17 < len(whole.steps)
    assert (thinned.changes, thinned.steps[-1]) == (whole.changes, run.steps)
    assert np.array_equal(whole.values[np.isin(whole.steps, thinned.steps)], thinned.values)
    # The step on show chose by the values that stood before it.
    seen, before = run.explain("a"), whole.values[whole.steps < run.steps][-1]
    assert before == pytest.approx(seen.means or seen.tables[seen.winner].values)


def test_a_thinned_life_does_not_depend_on_the_speed_of_the_machine(monkeypatch):
    monkeypatch.setattr("sim.inspection.questions.value_history.MOST_POINTS", 64)
    run, found = steered(corridor("a1", alpha=0.01), "right").step(280), []
    for seconds in 1e-9, 100:
        monkeypatch.setattr("sim.support.slicing.SLICE_SECONDS", seconds)
        found.append(run.value_history("a").steps.tolist())
    assert found[0] == found[1]


def test_the_least_w_leads():
    run = corridor("1a..2", "sociality", theta=0)
    life = steered(run, "right right right left").value_history("a", "w")
    assert (life.names, life.values.tolist()) == (("goal 1", "goal 2"), [[0, 0], [0, 3], [1, 3]])
    steered(run, "stay stay stay left")
    changes = [(each.step, each.episode, each.best) for each in run.value_history("a", "w").changes]
    assert changes == [(3, 1, "goal 1"), (8, 3, "goal 2")]


class Cooling(symbiolab.Strategy):
    others_weight = 1.0

    def adapt(self, step):
        step.set_weight(1 - step.agent, step.weights[1 - step.agent] / 2)


def test_adaptive_weights_have_a_life():
    life = Run("garbage", strategy=Cooling).step(3).value_history("b", "weights")
    assert (life["A"].tolist(), life["B"].tolist()) == ([1, 0.5, 0.25, 0.125], [1] * 4)
    assert life.changes == []


def test_the_tables_are_rivals_too():
    run = steered(corridor("1a2", "sociality"), "left right")
    life = run.value_history("a", "tables")
    assert life.values.tolist() == [[0, 0], [1, 0], [1, 1]]
    assert run.value_history("a", "for goal 2")["right"].tolist() == [0, 1]
    with pytest.raises(UserError, match="Did you mean 'weights'"):
        run.value_history("a", "wieghts")


def test_a_life_crosses_a_map_edit_unless_the_states_change_their_meaning():
    run = steered(corridor("a1"), "right").set_map("a1.")
    assert steered(run, "right").value_history("a").steps[0] == 0
    run.set_map("a1\nb2").step()
    assert run.value_history("b").steps[0] == 2
    assert run.seek(0).value_history("a", "weights").steps[-1] == 2
