import pytest

from sim.history import snapshots
from sim.history.comparison import Comparison
from sim.history.timeline import Timeline
from sim.inspection.present.explanation import explain
from sim.inspection.questions.provenance import finding_last_write
from sim.running.addresses import Address
from sim.running.edits import ChangeSetting, SwapLearner
from sim.running.simulation import FOREVER, Simulation
from sim.scenarios.reading import load_scenario
from sim.support.errors import UserError
from sim.support.slicing import finish

BOTH = (0, 1)


def timeline_after(steps, world="garbage"):
    timeline = Timeline(Simulation(load_scenario(world)))
    timeline.advance(steps)
    return timeline


def test_an_edit_in_the_past_starts_a_future_that_undo_and_redo_exchange():
    timeline = timeline_after(3000)
    timeline.edit(SwapLearner(BOTH, "q"))
    timeline.advance(3000)
    timeline.toggle_bookmark()
    old = timeline.simulation.digest()
    timeline.seek(1000)
    timeline.edit(SwapLearner(BOTH, "sociality"))
    assert (timeline.end, timeline.bookmarks, len(timeline.log)) == (1000, {}, 1)
    timeline.advance(5000)
    new = timeline.simulation.digest()

    finish(timeline.undoing())
    assert (timeline.step, timeline.end, timeline.bookmarks) == (1000, 6000, {6000: ""})
    timeline.seek(6000)
    assert timeline.simulation.digest() == old != new
    finish(timeline.undoing(redo=True))
    assert timeline.simulation.digest() == new


def test_a_drag_is_one_undo_and_one_entry_for_each_step():
    timeline = timeline_after(10)
    for place, alpha in enumerate((0.2, 0.3, 0.4)):
        timeline.edit(ChangeSetting(BOTH, "alpha", alpha), continuing=bool(place))
    timeline.advance(1)
    timeline.edit(ChangeSetting(BOTH, "alpha", 0.5), continuing=True)
    assert [entry.edit.value for entry in timeline.log] == [0.4, 0.5]
    finish(timeline.undoing())
    assert timeline.simulation.digest() == timeline_after(10).simulation.digest()
    with pytest.raises(UserError, match="nothing to undo"):
        finish(timeline.undoing())


def test_a_seek_that_is_dropped_changes_nothing():
    timeline = timeline_after(100)
    job = timeline.seeking(10**9)
    assert 0 < next(job) < next(job) < 1
    job.close()
    assert (timeline.step, timeline.end) == (100, 100)


def test_seeking_an_episode_lands_on_its_last_state():
    timeline = timeline_after(90_000, "goals")
    finish(timeline.seeking(FOREVER, 7000))
    assert timeline.simulation.digest() == Simulation(load_scenario("goals")).train(7000).digest()


def test_the_future_stays_at_hand_for_the_curve():
    timeline = timeline_after(1234)
    timeline.seek(10)
    assert (timeline.simulation.episodes, timeline.furthest_simulation.episodes) == (0, 12)


def test_snapshots_stay_within_their_room_and_are_densest_near_the_present(monkeypatch):
    monkeypatch.setattr(snapshots, "MOST_BYTES", 2**20)
    timeline = timeline_after(1_500_000, "goals")
    steps = [snapshot.step for snapshot in timeline.snapshots.along(timeline.log)]
    assert timeline.snapshots.size <= 2**20
    assert steps[-1] - steps[-2] < steps[2] - steps[1]
    timeline.seek(777_777)
    assert timeline.simulation.digest() == timeline_after(777_777, "goals").simulation.digest()


def test_a_value_leads_to_the_update_that_wrote_it():
    timeline = timeline_after(50_010)
    seen = explain(timeline.simulation, 0)
    state = Address.of_choice(timeline.simulation, 0, seen.winner)
    step = finish(finding_last_write(timeline, state, seen.best_action, timeline.step - 1))
    assert step < 50_010
    timeline.seek(step)
    then = explain(timeline.simulation, 0)
    assert (then.winner, then.action) == (seen.winner, seen.best_action)
    assert (
        then.tables[then.winner].update.new_value
        == seen.tables[seen.winner].values[seen.best_action]
    )


def test_a_value_that_was_never_written_leads_nowhere():
    timeline = timeline_after(1)
    state = Address.of_choice(timeline.simulation, 0, 0)
    assert finish(finding_last_write(timeline, state, 0, 0)) is None


def test_an_unchanged_fork_never_diverges():
    run = Comparison(timeline_after(505))
    run.fork()
    run.advance(100_000)
    assert run.divergence is None
    assert len({side.simulation.digest() for side in run.boards}) == 1


def test_a_changed_fork_is_marked_at_the_first_step_with_another_action():
    run = Comparison(timeline_after(20_000))
    run.fork()
    run.edit(ChangeSetting(BOTH, "alpha", 0.11))
    left, right = (side.simulation.copy() for side in run.boards)
    while left.step == 20_000 or (left.agents["action"] == right.agents["action"]).all():
        left.advance(1)
        right.advance(1)
    run.advance(50_000)
    assert run.divergence.step == left.step > 20_001


def test_undo_brings_back_the_side_that_was_not_kept():
    run = Comparison(timeline_after(100))
    run.fork()
    run.edit(SwapLearner(BOTH, "q"))
    run.advance(500)
    right = run.simulation.digest()
    run.keep(0)
    assert run.simulation.digest() == timeline_after(600).simulation.digest()
    finish(run.undoing())
    assert run.simulation.digest() == right
