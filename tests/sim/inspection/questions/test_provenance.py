import pytest

from sim.inspection.questions.provenance import ValueOrigin
from symbiolab import Run
from tests.sim.inspection.corridors import GAMMA, corridor, steered, taught


def test_a_value_is_followed_back_along_the_corridor_to_the_goal():
    chain = taught().step().follow_value("a")
    assert [each.cell for each in chain.links] == [(0, column) for column in range(4)]
    assert [each.step for each in chain.links] == [13, 10, 7, 4]
    assert [each.value for each in chain.links] == pytest.approx([GAMMA**n for n in (3, 2, 1, 0)])
    assert (chain.origin, chain.links[-1].events[-1]) == (ValueOrigin.REWARD, "claimed a goal")


def test_the_update_that_a_value_owes_most_to_is_followed_and_not_the_last():
    run = steered(corridor("a1", alpha=0.5), "right").set("goal_reward", 0.1)
    (link,) = steered(run, "right", 3).follow_value("a").links
    # Its value is 1/8 × 1 + 1/4 × 0.1 + 1/2 × 0.1.
    assert (link.step, link.value, link.share) == pytest.approx((1, 0.2, 0.625))


def test_a_value_that_only_fades_is_followed_back_past_its_fading():
    run = steered(steered(corridor("a1"), "right stay").set_value("right", 0, "a"), "stay", 150)
    chain = run.follow_value("a")
    assert ([each.step for each in chain.links], chain.origin) == ([2, 1], ValueOrigin.REWARD)
    assert chain.links[0].value == pytest.approx(GAMMA**150)


def test_a_reward_that_comes_again_and_again_ends_the_chain_at_once():
    run = Run(
        {"world": "garbage", "map": "a+1"}, learner="q", settings={"alpha": 1, "wait_cost": 1}
    )
    chain = steered(steered(run, "right forward"), "wait", 60).follow_value("a")
    assert chain.links[0].update.reward < chain.links[0].update.next_value / 5
    assert (len(chain.links), chain.origin) == (1, ValueOrigin.REWARD)


def test_the_search_for_that_update_goes_back_past_snapshots():
    run = steered(corridor("a1", max_steps=10**6), "right").step().set_value("stay", 5, "a")
    chain = run.set("alpha", 0).step(250_000).follow_value("a", "right")
    assert [each.step for each in chain.links] == [2]


def test_a_chain_says_when_no_reward_is_behind_a_value():
    assert corridor().step().follow_value("a").origin is ValueOrigin.UNPAID
    hopeful = steered(corridor(initial_value=3), "right left right").follow_value("a")
    assert (hopeful.origin, len(hopeful.links)) == (ValueOrigin.INITIAL, 1)
    typed = steered(steered(corridor(), "right").set_value("right", 7, "a"), "left stay")
    chain = typed.follow_value("a", "right")
    assert (chain.origin, chain.links) == (ValueOrigin.TYPED, [])
    assert steered(taught().forget(), "right").follow_value("a").origin is ValueOrigin.UNPAID


@pytest.mark.parametrize("learner", ["q", "symbiotic", "team"])
def test_each_link_wrote_the_next_value_of_the_one_before(learner):
    run = Run("garbage", learner=learner).train(1000).step()
    links = run.follow_value("a").links
    assert len(links) > 1
    assert [each.update.next_value for each in links[:-1]] == [each.value for each in links[1:]]
    assert links[-1].update.reward > 0
