import numpy as np
import pytest

import symbiolab
from sim.engine.tables import used_rows
from sim.inspection.replays.rollouts import ChoicePoint, clearly_best
from sim.support.slicing import finish
from symbiolab import Run, UserError
from tests.helpers import simulation
from tests.sim.inspection.corridors import GAMMA, corridor, steered, taught


def means(prospects):
    return {action: each.mean for action, each in prospects.items()}


@pytest.mark.parametrize("learner", ["q", "sociality"])
def test_each_action_in_a_corridor_is_worth_gamma_to_the_steps_that_follow(learner):
    found = taught(learner=learner).step().what_if("a")
    assert means(found) == pytest.approx({"left": GAMMA**4, "right": GAMMA**2, "stay": GAMMA**3})
    assert [each.believed for each in found.values()] == pytest.approx([0, GAMMA**2, 0])
    assert all(each.low == each.mean == each.high for each in found.values())
    (path,) = found["left"].paths
    assert (path.cells, path.share) == ([(0, column) for column in (1, 0, 1, 2, 3, 4)], 1)
    assert found["left"].events == {"goal-claimed": 1}


def test_after_an_episode_the_coming_step_is_the_first_of_the_next():
    assert means(taught().what_if("a")) == pytest.approx({"right": GAMMA**3, "stay": GAMMA**4})


def test_the_episode_ends_at_its_time_limit():
    found = taught(max_steps=4).what_if("a")
    assert means(found) == pytest.approx({"right": GAMMA**3, "stay": 0})


def test_exploring_counts_and_the_interval_covers_the_exact_value_95_times_in_100():
    # Beside the goal, it goes there with chance 1 − ε/2 in each step, and otherwise stays.
    chance = 0.75
    exact = GAMMA * chance / (1 - GAMMA * (1 - chance))
    run, covered = steered(corridor("a1"), "right").set("epsilon", 0.5).set("epsilon_decay", 1), 0
    for _ in range(100):
        stay = steered(run, "right").what_if("a", 100)["stay"]
        covered += stay.low <= exact <= stay.high
    assert 87 <= covered < 100  # both bounds fail by chance less than once in 100


def test_nobody_learns_in_a_replay():
    # Were it to learn, staying would lose its worth, and it would walk to the goal.
    run = steered(corridor("a1"), "stay").set_value("stay", 5, "a")
    found = run.what_if("a")
    assert (found["stay"].believed, means(found)) == (5, {"right": 1, "stay": 0})


@pytest.mark.parametrize(("credit", "worth"), [("all", 1.5), ("caused", 1)])
def test_rewards_are_mixed_as_the_agent_mixes_them(credit, worth):
    run = corridor("a1#b2", credit=credit).set_strategy("1:0.5").steer("right", "b")
    assert run.what_if("a")["right"].mean == worth


def test_a_replay_may_be_longer_than_the_tape():
    run = steered(corridor("a1", gamma=1, max_steps=200_000), "stay").set_value("stay", 5, "a")
    assert means(run.what_if("a", 2)) == {"right": 1, "stay": 0}


def test_the_choice_just_made_is_judged_as_it_was_when_coming():
    run = Run("goals", seed=3).train(20)
    for _ in range(12):  # it draws its aim in the first
        coming, verdict = run.what_if("a", 20), run.step().was_it_right("a", 20)
        seen = run.explain("a")
        assert (verdict.prospects, verdict.chosen) == (coming, seen.actions[seen.action])
        values = [each for each in seen.tables[seen.winner].values if each is not None]
        assert [each.believed for each in coming.values()] == values


@pytest.mark.parametrize(("learner", "combine"), [("symbiotic", np.max), ("team", np.mean)])
def test_a_belief_draws_on_the_tables_as_the_learner_does(learner, combine):
    run = Run("garbage", learner=learner).train(50).step(5)
    believed = [each.believed for each in run.what_if("a", 2).values()]
    tables = [each.values for each in run.step().explain("a").tables]
    assert believed == pytest.approx(combine(tables, axis=0))


def test_of_many_equal_actions_one_is_seldom_called_better():
    returns = np.random.default_rng(0).normal(size=(200, 16, 200))
    assert np.mean([clearly_best(dict(enumerate(each)), 0)[0] != 0 for each in returns]) < 0.05
    returns[:, 5] += 1
    assert {clearly_best(dict(enumerate(each)), 0)[0] for each in returns} == {5}


def test_the_verdict_names_a_clearly_better_action():
    verdict = steered(taught().step(), "left").was_it_right("a")
    assert (verdict.chosen, verdict.best) == ("left", "right")
    assert verdict.regret.mean == pytest.approx(GAMMA**2 - GAMMA**4)
    assert "worth 0, and it is really worth 0.656. “Right” brings 0.154" in verdict.verdict
    assert taught().step().was_it_right("a").verdict.endswith("No other action is clearly better.")


def test_team_leaves_a_taken_goal_in_replays_as_it_does_in_the_run():
    # C is walled in, so no episode ends well and A keeps its first plan, which B always foils.
    run = corridor("b1.a.2#c#3", "team", trial=0, initial_value=0, max_steps=6)
    for _ in range(6):
        steered(run.steer("right", "b"), "left left right right right right")
    assert run.steer("right", "b").what_if("a", 5)["left"].mean == pytest.approx(GAMMA**5)


class Stubborn(symbiolab.Learner):
    def choose(self, now):
        return sorted({*now.legal}, key=lambda action: str(action))[0]  # in plain Python


@pytest.mark.slow
def test_a_users_learner_in_plain_python_is_replayed():
    run = corridor("1\n.\na", Stubborn)
    assert means(run.what_if("a", 3)) == pytest.approx({"up": GAMMA, "stay": GAMMA**2})


def test_states_that_only_replays_meet_do_not_pile_up():
    picture = "\n".join(["abcd" + "." * 16, *["." * 20] * 18, "." * 16 + "1234"])
    copy = simulation("goals", picture, "q")
    finish(ChoicePoint(copy, 0).playing(4, 100))
    assert len(used_rows(copy.state.tables)) < 10_000  # of about 100,000 that were met


@pytest.mark.parametrize("replays", [0, 1.5, 10**6])
def test_a_bad_number_of_replays_is_refused(replays):
    with pytest.raises(UserError, match="replays must be a whole number from 1"):
        corridor().what_if("a", replays)


def test_the_search_finds_a_belief_that_was_planted():
    run = taught().set("alpha", 0).step(2).set_value("right", 40, "a").train(3)
    worst, *rest = run.misjudgements(episodes=2)
    assert (worst.cell, worst.action, worst.believed) == ((0, 1), "right", 40)
    assert worst.fact.mean == pytest.approx(GAMMA**2)
    assert [each.gap for each in rest] == pytest.approx([0, 0, 0])
    assert run.seek(worst.step).explain("a").saw == ["A at (0, 1)"]
