"""A run goes on in a changed scenario with what it has learned."""

from sim.engine.tables import VIEW_BITS, visited_rows
from sim.history.timeline import Timeline
from sim.plugins.built_in import WORLDS
from sim.running.edits import ChangeSetting, SetStrategy, SwapLearner, apply_edit
from sim.running.simulation import Simulation
from sim.running.transfer import carried_over, current_scenario, lost_tables, with_map
from sim.scenarios.maps.draft import MapDraft
from sim.scenarios.reading import load_scenario
from sim.storage.saved_runs import open_run, save_run
from sim.strategies.weights import STRATEGIES


def content(run):
    rows = visited_rows(run.state.tables)
    return rows["key"].tolist(), rows["values"].tolist()


def test_moving_the_charger_keeps_tables_and_curve_and_the_run_saves(tmp_path):
    run = Simulation(load_scenario("garbage")).train(50)
    drawing = MapDraft(WORLDS["garbage"], run.scenario.map)
    drawing.paint([(0, 5)], ".")
    drawing.paint([(4, 4)], "+")
    moved = carried_over(run, with_map(run.scenario, drawing.map))
    assert (lost_tables(run, moved.scenario), content(moved), moved.episodes) == (
        0,
        content(run),
        50,
    )
    assert (moved.state.curve == run.state.curve).all()
    timeline = Timeline(moved)
    timeline.advance(500)
    save_run(timeline, tmp_path / "moved.symbio")
    assert open_run(tmp_path / "moved.symbio").timeline.simulation.digest() == moved.digest()


def test_with_another_agent_the_charging_table_keeps_its_meaning():
    run = Simulation(load_scenario("garbage").with_learners("symbiotic,q")).train(50)
    drawing = MapDraft(WORLDS["garbage"], run.scenario.map)
    drawing.add_agent()
    moved = carried_over(run, with_map(run.scenario, drawing.map))
    old, new = (visited_rows(each.state.tables) for each in (run, moved))
    view = (1 << VIEW_BITS) - 1
    assert lost_tables(run, moved.scenario) == 1  # B's full view
    assert (
        old[old["table"] & view == 2]["values"] == new[new["table"] & view == 3]["values"]
    ).all()
    assert [moved.weights(agent) for agent in range(3)] == [(1, 1, 1), (0, 1, 0), (0, 0, 1)]
    assert moved.train(5).episodes == 55


def test_a_new_run_keeps_the_set_up_in_use_but_starts_its_schedules_over():
    run = Simulation(load_scenario("goals"))
    apply_edit(run, SwapLearner((0, 1), "q"))
    apply_edit(run, SetStrategy.to(STRATEGIES["mutualism"], (0, 1), 2))
    apply_edit(run, ChangeSetting((1,), "alpha", 0.5))
    typed = (
        load_scenario("goals")
        .with_learners("q")
        .with_strategies("mutualism")
        .with_setting("b.alpha", 0.5)
    )
    assert Simulation(current_scenario(run.train(50))).digest() == Simulation(typed).digest()


def test_a_strategy_that_was_never_changed_is_not_fixed_for_other_learners():
    scenario = current_scenario(Simulation(load_scenario("garbage")))
    assert scenario.with_learners("q").weights(0) == (1, 0)
