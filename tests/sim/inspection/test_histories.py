"""A value's life, where it came from, and where else its state was met."""

import numpy as np
import pytest

import symbiolab
from sim.inspection import histories
from sim.inspection.provenance import Origin
from symbiolab import Run, UserError
from tests.sim.inspection.corridors import GAMMA, corridor, steered, taught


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
    monkeypatch.setattr(histories, "MOST_POINTS", 16)
    thinned = run.value_history("a")
    assert len(thinned.steps) <= 17 < len(whole.steps)
    assert (thinned.changes, thinned.steps[-1]) == (whole.changes, run.steps)
    assert np.array_equal(whole.values[np.isin(whole.steps, thinned.steps)], thinned.values)
    # The step on show chose by the values that stood before it.
    seen, before = run.explain("a"), whole.values[whole.steps < run.steps][-1]
    assert before == pytest.approx(seen.means or seen.tables[seen.winner].values)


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


def test_a_value_is_followed_back_along_the_corridor_to_the_goal():
    chain = taught().step().follow_value("a")
    assert [each.cell for each in chain.links] == [(0, column) for column in range(4)]
    assert [each.step for each in chain.links] == [13, 10, 7, 4]
    assert [each.value for each in chain.links] == pytest.approx([GAMMA**n for n in (3, 2, 1, 0)])
    assert (chain.origin, chain.links[-1].events[-1]) == (Origin.REWARD, "claimed a goal")


def test_the_update_that_a_value_owes_most_to_is_followed_and_not_the_last():
    run = steered(corridor("a1", alpha=0.5), "right").set("goal_reward", 0.1)
    (link,) = steered(run, "right", 3).follow_value("a").links
    # Its value is 1/8 × 1 + 1/4 × 0.1 + 1/2 × 0.1.
    assert (link.step, link.value, link.share) == pytest.approx((1, 0.2, 0.625))


def test_a_value_that_only_fades_is_followed_back_past_its_fading():
    run = steered(steered(corridor("a1"), "right stay").set_value("right", 0, "a"), "stay", 150)
    chain = run.follow_value("a")
    assert ([each.step for each in chain.links], chain.origin) == ([2, 1], Origin.REWARD)
    assert chain.links[0].value == pytest.approx(GAMMA**150)


def test_a_reward_that_comes_again_and_again_ends_the_chain_at_once():
    run = Run(
        {"world": "garbage", "map": "a+1"}, learner="q", settings={"alpha": 1, "wait_cost": 1}
    )
    chain = steered(steered(run, "right forward"), "wait", 60).follow_value("a")
    assert chain.links[0].update.reward < chain.links[0].update.next_value / 5
    assert (len(chain.links), chain.origin) == (1, Origin.REWARD)


def test_the_search_for_that_update_goes_back_past_snapshots():
    run = steered(corridor("a1", max_steps=10**6), "right").step().set_value("stay", 5, "a")
    chain = run.set("alpha", 0).step(250_000).follow_value("a", "right")
    assert [each.step for each in chain.links] == [2]


def test_a_chain_says_when_no_reward_is_behind_a_value():
    assert corridor().step().follow_value("a").origin is Origin.UNPAID
    hopeful = steered(corridor(initial_value=3), "right left right").follow_value("a")
    assert (hopeful.origin, len(hopeful.links)) == (Origin.INITIAL, 1)
    typed = steered(steered(corridor(), "right").set_value("right", 7, "a"), "left stay")
    chain = typed.follow_value("a", "right")
    assert (chain.origin, chain.links) == (Origin.TYPED, [])
    assert steered(taught().forget(), "right").follow_value("a").origin is Origin.UNPAID


@pytest.mark.parametrize("learner", ["q", "symbiotic", "team"])
def test_each_link_wrote_the_next_value_of_the_one_before(learner):
    run = Run("garbage", learner=learner).train(1000).step()
    links = run.follow_value("a").links
    assert len(links) > 1
    assert [each.update.next_value for each in links[:-1]] == [each.value for each in links[1:]]
    assert links[-1].update.reward > 0


class Blind(symbiolab.Learner):
    tables = "made"


class BlindTogether(Blind):
    shared_tables = True


def test_one_state_that_covers_the_whole_corridor_is_worth_something_only_at_its_end():
    run = steered(corridor("a..1", Blind, gamma=0, alpha=0.5), "stay right right right", 4)
    found = run.where_else("a", episodes=4)
    places = [(each.cell, each.met, each.updates, each.target) for each in found.places]
    assert places == [((0, 0), 8, 4, 0), ((0, 1), 4, 4, 0), ((0, 2), 4, 4, 1)]
    assert found.sentence == (
        "This table cannot tell (0, 2), which teaches that “right” is worth 1, "
        "from (0, 0), which teaches 0."
    )
    assert found.source == "100% of the value came from (0, 2), where it claimed a goal."


def test_a_state_of_one_worth_gets_no_sentence():
    found = taught().where_else("a")
    assert ([each.cell for each in found.places], found.sentence) == ([(0, 3)], "")


def test_shares_of_a_shared_table_count_every_agents_updates():
    run = corridor("a1#b2", BlindTogether, alpha=0.5).steer("right").step()
    # A's update leaves 1/2, and B's halves that and adds 1/2.
    shares = {each.cell: each.share for each in run.where_else("a").places}
    assert shares == pytest.approx({(0, 0): 1 / 3, (0, 3): 2 / 3})
