import pytest

from sim.engine.tables import used_rows
from sim.history.breakpoints import Breakpoint, hits
from sim.inspection.present.explanation import explain
from sim.learners.team.memory import TRAIL
from sim.running.edits import ChangeSetting, Forget, SwapLearner, apply_edit
from sim.running.outcomes import runaway_notice
from sim.worlds.garbage.world import FORWARD, TURN_RIGHT
from tests.helpers import simulation, steer
from tests.sim.learners.tables import rows_here, written

# Each step picks up a piece, for 10, and leads to a new state in every table that is read here.
ROW_OF_TRASH = "1\n" + "*\n" * 12 + "a"


def primed(**settings):
    run = simulation("garbage", "a.b\n1+2", "team", **settings)
    values = [1, 5, 3, 4], [0, 6, 20, 5], [9, 9, -9, 6], [2, 4, 2, 1]
    for row, each in zip(rows_here(run), values, strict=True):
        row.values[:4] = each
    return run


def collector(**settings):
    """With γ = 1 and values that start at 0, while α is too small to matter, each error is 10."""
    usual = {"capacity": 20, "initial_value": 0, "gamma": 1, "trace_decay": 0.5, "alpha": 1e-9}
    return simulation("garbage", ROW_OF_TRASH, "team", **usual | settings)


def late_update(run):
    return explain(run, 0).tables[0].late_update


def test_the_best_mean_wins_though_no_table_prefers_it_alone():
    run = primed(epsilon=0)
    run.advance(1)
    found = explain(run, 0)
    assert (found.means, found.action, found.winner) == ([3, 6, 4, 4], TURN_RIGHT, None)


def test_every_table_moves_by_the_error_of_the_mean():
    run = primed()
    steer(run, "wait wait")
    change = 0.1 * (0.97 * 6 - 4)
    assert written(run) == pytest.approx([4 + change, 5 + change, 6 + change, 1 + change])


def test_the_last_step_of_a_cut_episode_still_uses_the_next_value():
    run = primed(max_steps=1)
    steer(run, "wait wait")
    assert written(run)[0] == pytest.approx(4 + 0.1 * (0.97 * 6 - 4))


def test_a_true_ending_uses_none():
    run = simulation("goals", "a1", "team", pooling=True, alpha=0.5, initial_value=3)
    steer(run, "right")
    assert written(run) == [3 + 0.5 * (1 - 3)] * 2


@pytest.mark.parametrize(
    ("settings", "first"),
    [({}, ["own condition"]), ({"own_condition": False}, ["own cell"]), ({"own_cell": False}, [])],
)
def test_its_tables(settings, first):
    run = simulation("garbage", "a1", "team", **settings)
    run.advance(1)
    assert [each.name for each in explain(run, 0).tables] == [*first, "for A's benefit", "charging"]


@pytest.mark.parametrize(("ends", "next_value"), [(True, 0), (False, 400)])
def test_being_stranded_is_that_robots_ending(ends, next_value):
    run = simulation("garbage", ".\na\n1", "team", energy=5, stranding_ends=ends)
    steer(run, "forward")
    assert written(run) == pytest.approx([400 + 0.1 * (0.97 * next_value - 400)] * 3)
    assert (explain(run, 0).tables[0].update.next_value is None) == ends


def test_a_stranded_robot_waits_and_learns_only_what_is_still_on_its_trail():
    run = simulation("garbage", ".\n.\na\n1", "team", energy=8, epsilon=0.1)
    steer(run, "forward", "forward")
    late = []
    for _ in range(3 * TRAIL):
        run.advance(1)
        found = explain(run, 0)
        assert (found.actions[found.action], found.reason[:14]) == ("wait", "it is stranded")
        assert all(each.update.new_value == each.update.old_value for each in found.tables)
        late += [found.tables[0].late_update.step] if found.tables[0].late_update else []
    assert late == [1]
    assert found.tables[0].saw == ["itself at (0, 0)", "facing up", "battery 20–30%", "stranded"]


def test_the_late_update_adds_the_discounted_errors_that_followed():
    run = collector()
    first = rows_here(run)[0].key.copy()
    steer(run, *["forward"] * TRAIL)
    assert late_update(run) is None
    steer(run, "forward")
    rows = used_rows(run.state.tables)
    (row,) = rows[(rows["key"] == first).all(axis=1)]
    assert row["values"][FORWARD] / 1e-9 == pytest.approx(10 + 10 * (1 - 0.5**7))
    assert (row["written"][FORWARD], late_update(run).step) == (TRAIL + 1, 1)


def test_errors_do_not_pass_back_into_the_episode_before():
    run = collector(max_steps=3)
    steer(run, *["forward"] * (TRAIL + 1))
    assert late_update(run).errors == pytest.approx([10, 10, 0, 0, 0, 0, 0])


def test_nor_across_steps_that_another_learner_took():
    run = collector()
    steer(run, "forward", "forward")
    apply_edit(run, SwapLearner((0,), "q"))
    steer(run, "forward")
    apply_edit(run, SwapLearner((0,), "team"))
    steer(run, *["forward"] * (TRAIL - 1))
    assert late_update(run).errors == pytest.approx([10, 0, 0, 0, 0, 0, 0])


def test_forgetting_clears_the_trail_and_restores_its_own_epsilon():
    run = collector(max_steps=5).train(3)
    apply_edit(run, Forget((0,)))
    assert run.value("epsilon") == 0.1
    for _ in range(TRAIL):
        steer(run, "forward")
        assert late_update(run) is None


def test_a_large_late_update_stops_the_breakpoint():
    run = collector(alpha=0.1, gamma=0.5, trace_decay=1)
    steer(run, *["forward"] * TRAIL, "wait")
    table = explain(run, 0).tables[0]
    late = table.late_update.new_value - table.late_update.old_value
    assert abs(table.update.new_value - table.update.old_value) < 0.9 * late
    for level, stops in (0.99 * late, True), (1.01 * late, False):
        large = Breakpoint.parse(f"large-update={level}", run.scenario)
        assert bool(hits([large], run)) == stops


def test_a_rate_of_zero_freezes_the_tables_with_errors_still_on_the_trail():
    run = collector(alpha=0.1)
    steer(run, *["forward"] * TRAIL)
    apply_edit(run, ChangeSetting((0,), "alpha", 0.0))
    before = used_rows(run.state.tables)["values"].copy()
    run.advance(50)
    assert (used_rows(run.state.tables)["values"][: len(before)] == before).all()


def test_values_stay_in_bounds_at_the_boldest_settings():
    run = simulation("garbage", "a*.b\n1+*2", "team", alpha=1, gamma=1, trace_decay=1).train(1000)
    assert run.memory(0).cautious
    assert runaway_notice(run) == ""
