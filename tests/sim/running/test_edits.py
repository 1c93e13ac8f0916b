import math

import pytest

from sim.engine.tables import VIEW_BITS, table_number, visited_rows
from sim.inspection.present.explanation import explain
from sim.running.edits import ChangeSetting, Forget, SetStrategy, Steer, SwapLearner, apply_edit
from sim.running.simulation import Simulation
from sim.scenarios.reading import load_scenario
from sim.strategies.weights import STRATEGIES
from sim.support.errors import UserError

BOTH = (0, 1)


def after(steps, world="garbage"):
    run = Simulation(load_scenario(world))
    run.advance(steps)
    return run


def tables_of(run, learner, agent):
    """The values that were ever written."""
    rows = visited_rows(run.state.tables)
    owner = table_number(list(run.learners).index(learner), agent, 0) >> VIEW_BITS
    rows = rows[(rows["table"] >> VIEW_BITS == owner) & rows["written"].any(axis=1)]
    return rows["key"].tolist(), rows["values"].tolist()


def test_a_swap_takes_effect_at_the_next_step_even_mid_episode():
    run = after(50)
    apply_edit(run, SwapLearner((1,), "q"))
    run.advance(1)
    assert [explain(run, agent).learner for agent in BOTH] == ["symbiotic", "q"]
    assert run.world.episode_step == 51


def test_swapping_back_resumes_tables_schedule_and_strategy():
    run = after(3003, "goals")
    apply_edit(run, SetStrategy.to(STRATEGIES["altruism"], BOTH, 2))
    before = tables_of(run, "sociality", 0), run.value("epsilon"), run.weights(0)
    apply_edit(run, SwapLearner(BOTH, "q"))
    assert (run.value("epsilon"), run.weights(0)) == (0.3, (1, 0))
    run.advance(3000)
    apply_edit(run, SwapLearner(BOTH, "sociality"))
    assert (tables_of(run, "sociality", 0), run.value("epsilon"), run.weights(0)) == before


def test_swapping_there_and_back_between_two_steps_changes_nothing():
    run = after(505, "goals")
    apply_edit(run, SwapLearner(BOTH, "q"))
    apply_edit(run, SwapLearner(BOTH, "sociality"))
    run.advance(500)
    assert run.digest() == after(1005, "goals").digest()


def test_a_change_of_strategy_keeps_the_tables():
    run = after(5000)
    before = tables_of(run, "symbiotic", 0)
    apply_edit(run, SetStrategy.to(STRATEGIES["harm"], BOTH, 2))
    assert tables_of(run, "symbiotic", 0) == before != ([], [])


def test_alpha_zero_freezes_the_tables_from_that_step():
    run = after(500)
    apply_edit(run, ChangeSetting((0,), "alpha", 0.0))
    before = [tables_of(run, "symbiotic", agent) for agent in BOTH]
    run.advance(2000)
    assert tables_of(run, "symbiotic", 0) == before[0]
    assert tables_of(run, "symbiotic", 1) != before[1]


def test_decay_goes_on_from_an_epsilon_that_was_set():
    run = after(2000, "goals")
    apply_edit(run, ChangeSetting(BOTH, "epsilon", 0.8))
    assert run.train(10).value("epsilon") == pytest.approx(0.8 * 0.9977**10)


def test_forget_clears_one_agents_current_learner_and_nothing_else():
    run = after(2000, "goals")
    apply_edit(run, SwapLearner(BOTH, "q"))
    run.advance(2000)
    apply_edit(run, SwapLearner(BOTH, "sociality"))
    others = tables_of(run, "q", 0), tables_of(run, "sociality", 1)
    apply_edit(run, Forget((0,)))
    assert tables_of(run, "sociality", 0) == ([], [])
    assert (run.memory(0).w.any(), run.learner_state(0).episodes, run.value("epsilon")) == (
        False,
        0,
        0.3,
    )
    assert (tables_of(run, "q", 0), tables_of(run, "sociality", 1)) == others


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (SwapLearner(BOTH, "socialty"), "Did you mean 'sociality'"),
        (SwapLearner((2,), "q"), "numbered 0 to 1"),
        (SwapLearner((-1,), "q"), "numbered 0 to 1"),
        (ChangeSetting(BOTH, "alpha", math.nan), "alpha must be a number from 0 to 1"),
        (ChangeSetting(BOTH, "capacity", 3), "cannot change during a run"),
        (SetStrategy((0,), ((1.0, 2.0),)), "from -1 to 1"),
        (SetStrategy((0,), ((1.0,),)), "one weight for each agent"),
        (Steer((0,), 4), "no action 4"),
    ],
)
def test_a_bad_edit_is_refused_and_changes_nothing(edit, cause):
    run = after(50)
    with pytest.raises(UserError, match=cause):
        apply_edit(run, edit)
    assert run.digest() == after(50).digest()
