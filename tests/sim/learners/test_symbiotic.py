from collections import Counter

import pytest

from sim.engine.layout import EXPLORING
from sim.worlds.garbage.world import TURN_LEFT, WAIT
from symbiolab import Learner, LearnerError, Run
from tests.helpers import simulation, steer
from tests.sim.learners.tables import rows_here, written


def primed(**settings):
    run = simulation("garbage", "a.b\n1+2", "symbiotic", **settings)
    for row, values in zip(
        rows_here(run), ([1, 2, 3, 4], [0, 0, 20, 5], [9, 9, 9, 6]), strict=True
    ):
        row.values[:4] = values
    return run


def test_the_best_pair_of_table_and_action_wins():
    run = primed(epsilon=0)
    run.advance(1)
    assert (run.turns[0].table, run.agents[0].action) == (1, TURN_LEFT)


def test_a_tie_is_drawn_evenly_among_pairs_of_table_and_action():
    run, drawn = primed(alpha=0, epsilon=0, max_steps=1), Counter()
    rows_here(run)[2].values[:4] = 20, 20, 0, 20
    for _ in range(1000):
        run.advance(1)
        drawn[run.turns[0].table, run.agents[0].action] += 1
    pairs = (1, 2), (2, 0), (2, 1), (2, 3)
    assert drawn == pytest.approx(dict.fromkeys(pairs, 250), abs=50)  # 3.6 deviations


def test_no_winner_is_drawn_for_a_value_that_no_table_has():
    class Hopeful(Learner):
        compiles = False

        def choose(self, now):
            return now.draw_winner(7)

    with pytest.raises(LearnerError, match="no legal action has the value 7"):
        Run("goals", learner=Hopeful).step()


def test_only_the_winning_table_learns_at_the_action_really_taken():
    run = primed()
    steer(run, "wait wait")
    assert written(run) == pytest.approx([4, 5 + 0.1 * (0.9 * 20 - 5), 6])


def test_the_next_value_is_the_best_of_any_table():
    run = primed()
    steer(run, "right wait")
    rows_here(run)[2].values[WAIT] = 40
    steer(run, "left wait")
    assert (run.turns[0].table, written(run)[2]) == (2, pytest.approx(0.1 * 0.9 * 20))


@pytest.mark.parametrize(("as_printed", "share"), [(False, 0.05), (True, 0.95)])
def test_exploring_replaces_only_the_action(as_printed, share):
    run, explored = primed(alpha=0, max_steps=1, as_printed=as_printed), 0
    for _ in range(2000):
        run.advance(1)
        assert run.turns[0].table == 1
        explored += run.turns[0].manner == EXPLORING
    assert explored / 2000 == pytest.approx(share, abs=0.02)
