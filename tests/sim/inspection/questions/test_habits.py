"""The questions about routes, events, episodes, tables and decisions."""

import pytest

from sim.history.timeline import Timeline
from sim.inspection.questions.habits import finding_episode
from sim.running.outcomes import group_values
from sim.running.simulation import Simulation
from sim.scenarios.reading import load_scenario
from sim.support.slicing import finish
from symbiolab import Run, UserError
from tests.helpers import example
from tests.sim.inspection.corridors import GAMMA, corridor, steered, taught


def test_routes_count_the_real_moves_of_the_chosen_episodes():
    run = steered(corridor("a.1"), "right right stay right left right right right right")
    found = run.routes("a", (2, 2))
    flows = zip(found.origins.tolist(), found.destinations.tolist(), found.counts, strict=True)
    assert list(flows) == [([0, 0], [0, 1], 2), ([0, 1], [0, 0], 1), ([0, 1], [0, 2], 1)]
    assert (found.entries.tolist(), found.time.tolist()) == ([[1, 2, 1]], [[2, 2, 1]])
    assert run.routes("a").entries.tolist() == [[1, 4, 3]]
    with pytest.raises(UserError, match="no step of episodes 4 to 9"):
        run.routes("a", (4, 9))


def test_routes_are_of_the_map_on_show_and_leave_out_a_move_by_hand():
    run = steered(corridor("a...1").move("a", (0, 2)), "right").set_map("a\n1")
    assert steered(run, "down").routes("a").entries.tolist() == [[0], [1]]
    assert run.seek(0).routes("a").entries.tolist() == [[0, 0, 0, 1, 0]]


def test_a_lane_joins_an_event_that_goes_on_and_reaches_ahead_of_the_present():
    run = Run({"world": "garbage", "map": "a*+1"}, settings={"max_steps": 6, "charge_rate": 4})
    steered(run.train(1), "right forward forward wait forward wait")
    lane = run.seek(8).events("a")
    found = [(each.name, each.first_step, each.last_step, each.cell) for each in lane.happenings]
    assert [each for each in found if each[0] != "exploring"] == [
        ("pick-up", 8, 8, (0, 1)),
        ("charged", 9, 10, (0, 2)),
        ("delivery-own", 11, 11, (0, 3)),
    ]
    assert [each.reward for each in lane.happenings] == pytest.approx([10, 0.7, 100])
    assert (lane.episode, lane.first_step, lane.last_step, lane.last_move) == (2, 7, 12, 11)
    counts = run.event_counts("a", (2, 2))
    assert (counts.counts["charged"], counts.last_steps["charged"]) == (2, 10)
    assert (counts.counts["stranded"], counts.last_steps["stranded"]) == (0, None)


def test_episodes_are_ranked_by_a_headline_that_is_a_ratio(monkeypatch):
    timeline = Timeline(Simulation(load_scenario("coins")))
    finish(timeline.training(5))
    world = timeline.simulation.world
    tally = next(each for each in world.tallies if each.per)
    monkeypatch.setattr(type(world), "headline", tally.name)
    ratios = group_values(tally, timeline.simulation.state.recent_episodes())
    assert finish(finding_episode(timeline, "best")).result == ratios.max() <= 1


def test_the_typical_episode_is_the_median_and_fewer_steps_are_better():
    run = corridor("a1")
    for length in 3, 1, 9, 3, 2, 5:
        steered(run, "stay " * (length - 1) + "right")
    for _ in range(2):
        found = [run.find_episode(kind) for kind in ("typical", "best", "worst")]
        steps = [(each.number, each.first_step, each.last_step) for each in found]
        assert steps == [(4, 14, 16), (2, 4, 4), (3, 5, 13)]
        run.seek(5)
    with pytest.raises(UserError, match="Train first"):
        corridor().find_episode()


def test_the_best_episode_delivers_most():
    run = Run("garbage").train(150)
    delivered = run.curve().delivered.sum(axis=1)
    best = run.find_episode("best")
    assert delivered[best.number - 1] == best.result == delivered[50:].max()


def test_a_table_is_sorted_by_visits_or_by_value_with_its_states_in_words(monkeypatch):
    monkeypatch.setattr("sim.inspection.questions.tables.ROWS_AT_ONCE", 2)
    run = steered(taught(), "stay stay right stay")
    (by_visits,), (by_value,) = (run.tables("a", by, 2).values() for by in ("visits", "value"))
    assert [(each.saw, each.visits) for each in by_visits.entries] == [
        (["A at (0, 0)"], 7),
        (["A at (0, 1)"], 5),
    ]
    assert [max(each.values) for each in by_value.entries] == [1, GAMMA]
    assert (by_value.states, by_value.written_states) == (4, 4)


def test_a_table_can_hold_states_that_the_present_map_has_not():
    run = Run("coins", learner="q").set_map("a.b\n...\nc.d").train(20).set_map("a.b\n...\nc..")
    (page,) = run.tables("a", "visits", 100).values()
    said = {each.saw[-1] for each in page.entries}
    assert said == {"it is A's", "it is B's", "it is C's", "a state that only an earlier map had"}


@pytest.mark.parametrize("scenario", ["garbage", "coins", example("StagHunt")], ids=range(3))
def test_the_browser_words_a_state_as_the_inspector_does(scenario):
    run = Run(scenario, learner="symbiotic").step()
    pages = run.tables("b")
    assert {each.name: each.saw for each in run.explain("b").tables} == {
        name: page.entries[0].saw for name, page in pages.items()
    }


def test_each_tables_decisions_are_those_that_it_won():
    run, won = Run("garbage", settings={"max_steps": 20}).train(30), []
    steered(run, "wait")
    for _ in range(19):
        seen = run.step().explain("a")
        won.append(seen.tables[seen.winner].name)
    found = run.decisions("a", 1)
    assert found.counts == {each.name: won.count(each.name) for each in seen.tables}
    assert run.swap("team").train(1).decisions("a", 1).shares["mean"] == 1
