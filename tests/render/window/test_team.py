import numpy as np

from render.board.overlays import heat_map
from render.commands.table import BY_KEY
from render.state.view import Focus
from sim.engine.grid import position
from sim.inspection.present.explanation import explain
from sim.learners.contract.explanations import number
from sim.running.simulation import Simulation
from sim.scenarios.reading import load_scenario


def test_the_overlay_shows_the_means_that_it_then_acts_on():
    run = Simulation(load_scenario("garbage").with_learners("team")).train(30)
    run.advance(5)
    cell, found = position(run.agents[0].cell), heat_map(run, Focus())
    run.advance(1)
    chosen = explain(run, 0)
    assert np.isclose(found.heat[cell], max(chosen.means))
    assert found.best[cell][chosen.best_action]


def test_a_click_on_a_value_shows_the_late_update_that_wrote_it(start):
    window = start(load_scenario("garbage").with_setting("episodes", 30), (1024, 600))
    window.press("4", "T", "Right", "Right")
    seen = explain(window.simulation, 0)
    value = seen.tables[0].values[seen.best_action]
    window.drag(window.region(f"{number(value, 10)}. Click to see its life").center)
    window.click("Last update")
    assert explain(window.simulation, 0).tables[0].late_update.new_value == value
    assert f"= {number(value, 4)}" in window.text


def test_the_goals_curve_shows_the_yardstick(start):
    window = start(load_scenario("goals").with_setting("episodes", 30))
    window.press("4", "T")
    window.perform(BY_KEY["L"].name)  # a new theme draws the cached chart afresh
    window.wait(0)
    assert "best possible: 4 steps" in window.text
