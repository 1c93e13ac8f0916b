import pytest

import symbiolab
from symbiolab import Run
from tests.helpers import scenario
from tests.sim.inspection.corridors import corridor, steered


@pytest.mark.parametrize("credit", ["all", "caused"])
def test_own_and_others_are_unmixed_whatever_the_agent_counts(credit):
    run = corridor("a1#b2#c3", credit=credit).set_strategy("-1:0.5")
    right = run.steer("right", "b").steer("right", "c").what_if("a")["right"]
    assert (right.own, right.others, right.mean) == (1, 2, 0 if credit == "all" else -1)


def test_with_all_credit_the_weights_add_the_two_up():
    run = Run("commons", strategy="0.5:-0.25").train(20).step(3)
    for each in run.what_if("a", 10).values():
        assert each.others > 0
        assert each.mean == pytest.approx(0.5 * each.own - 0.25 * each.others)


def taking_the_others_coin(strategy):
    """The episode has one step, and the coin lies between the two."""
    for seed in range(20):
        run = Run(scenario("coins", "a.b", max_steps=1), strategy=strategy, seed=seed)
        run.steer("right", "a").steer("stay", "b").step()
        if "took another's coin" in run.explain("a").events:
            return run.was_it_right("a")
    raise AssertionError


@pytest.mark.parametrize(
    ("strategy", "reason"),
    [
        (
            "self-improvement",
            "A is selfish, so it counts only its own reward. "
            "A mutualist would count both, and find “stay” better.",
        ),
        (
            "mutualism",
            "A is a mutualist, so it counts everyone's rewards, as far as its own actions pay "
            "them. So “stay” was better by its own measure too.",
        ),
        ("1:0.25", "A weighs its own reward by 1 and the others' by 0.25, as far as"),
    ],
)
def test_the_reason_follows_from_the_rewards_and_the_weights(strategy, reason):
    found = taking_the_others_coin(strategy)
    assert found.deed == "A took B's coin."
    assert found.effect == (
        "That is +1 for A and −2 for B. "
        "In the long run, compared with “stay”, it gains A 1 and costs B 2."
    )
    assert found.reason.startswith(reason)


class Door(symbiolab.World):
    """B collects 3 in the second step, unless A has taken the 1 that lies at the door."""

    default_map = "a*b"
    legend = (symbiolab.Thing("door", "*"),)

    def act(self):
        first, second = self.agents[0], self.agents[1]
        if self.episode_step == 1:
            self.move(first)
            self.pay(first, 0, 1.0 if self.has(first.cell, "door") else 0.0)
        elif not self.has(first.cell, "door"):
            self.pay(second, 1, 3.0)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("credit", "words"),
    [("all", "A mutualist would count both"), ("caused", "would miss this cost")],
)
def test_a_mutualist_is_said_to_mind_only_a_cost_that_its_credit_lets_it_see(credit, words):
    run = Run(Door, settings={"max_steps": 2, "credit": credit})
    found = steered(run, "right").was_it_right("a", 20)
    assert found.effect == "Compared with “stay”, that gains A 1 and costs B 2.7."
    assert words in found.reason


@pytest.mark.slow
def test_the_manuals_costliest_choice_in_the_commons_strips_a_grove():
    run = Run("commons").train(2000)
    first = run.costly_choices("a")[0]
    found = first.judgement
    assert (first.step, found.deed) == (397_022, "A ate an apple and left its grove bare.")
    assert found.effect.endswith("gains A 0.98 and costs the others 1.")
    assert "What it leaves goes to the others." in found.reason
    assert "all then waited 44 steps, together they would get 2.3, not 1." in found.reason
    assert run.seek(first.step).was_it_right("a") == found


@pytest.mark.slow
def test_with_no_regrowth_no_cost_is_hidden():
    run = Run("commons", seed=50, settings={"regrow": 0}).train(300)
    found = run.costly_choices("a")
    assert found
    assert not any(each.judgement.hidden_cost for each in found)


def test_agents_that_cannot_meet_cost_each_other_nothing():
    run = corridor("a.1#b.2", epsilon=0.3, view="own").train(10)
    assert run.costly_choices() == []
    assert run.was_it_right("a").reason == ""
