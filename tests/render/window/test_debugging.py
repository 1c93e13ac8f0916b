import pygame

from sim.engine.grid import position
from sim.history.breakpoints import Breakpoint
from sim.inspection.present.explanation import explain
from sim.plugins.loading import load_listed
from sim.scenarios.reading import load_scenario
from tests.helpers import scenario


def test_stepping_back_rewinds_and_going_on_replays_the_same_future(window):
    window.press("Shift+Right", "M", "Shift+Right", "Right")
    digest, trail = (
        window.simulation.digest(),
        window.session.player.trails[0].recent(window.simulation),
    )
    window.press("Left", "Shift+Left", "Left")
    assert (window.simulation.step, window.simulation.weights(0)) == (99, (1, 1))
    assert len(window.session.player.trails[0].recent(window.simulation)) == 40
    window.press("End")
    assert window.simulation.digest() == digest
    assert window.session.player.trails[0].recent(window.simulation)[-1].cells == trail[-1].cells


def test_the_timeline_and_the_curve_can_be_clicked_and_zoomed(start):
    window = start(load_scenario("garbage").with_setting("episodes", 400))
    window.press("T")
    window.post(pygame.MOUSEMOTION, pos=(1, 1))
    window.drag(window.region("Click to go to episode").at(0.25, 0.5))
    assert window.simulation.step == 10_000
    window.drag(window.region("The wheel zooms").at(0.5, 0.2))
    assert window.simulation.step == 20_000
    window.post(pygame.MOUSEWHEEL, y=2)
    assert "step 15,000 step 25,000" in window.text
    window.press("K", "Home", "Shift+K")
    assert window.simulation.step == 20_000


def test_a_typed_breakpoint_stops_training_and_j_finds_it_again(window):
    window.press("B")
    window.drag(
        [region.box for region in window.canvas.regions if "Click, type" in region.hint][-1].center
    )
    window.type("1t")
    window.press("Backspace")
    window.type("2345")
    window.press("Enter", "Esc")
    assert window.simulation.learner(0).name == "symbiotic"  # the field took the keys
    window.press("T")
    assert (window.simulation.step, "Stopped: step 12345 of the run" in window.text) == (
        12_345,
        True,
    )
    window.press("Shift+Right", "J")
    assert window.simulation.step == 12_345


def test_the_inspector_turns_to_the_agent_that_a_breakpoint_stopped_for(window):
    window.session.player.breakpoints = [Breakpoint.parse("b.pick-up", window.simulation.scenario)]
    window.press("Shift+J")
    assert (window.session.view.agent, "Stopped: B picked up trash" in window.text) == (1, True)


def test_a_search_that_is_cancelled_leaves_the_run_where_it_was(window):
    window.session.player.breakpoints = [
        Breakpoint.parse("aim-changed", window.simulation.scenario)
    ]
    window.perform("find-next")
    window.loop.tick()
    assert window.session.player.job
    window.press("Esc")
    assert (window.simulation.step, window.session.timeline.end) == (0, 0)


def test_a_value_leads_to_the_update_that_wrote_it(window):
    window.press("T", "Right", "Right")
    seen = explain(window.simulation, 0)
    window.drag(window.region("the winner").center)
    window.click("Last update")
    then = explain(window.simulation, 0)
    assert then.step < seen.step
    assert (
        then.tables[seen.winner].update.new_value
        == seen.tables[seen.winner].values[seen.best_action]
    )
    assert window.session.timeline.bookmarks == {seen.step: ""}


def test_a_fork_is_changed_on_one_side_and_either_can_be_kept(window):
    window.press("Shift+Right", "F", "1", "Shift+Right")
    assert [side.simulation.learner(0).name for side in window.session.run.boards] == [
        "symbiotic",
        "q",
    ]
    assert f"first different move: step {window.session.run.divergence.step}" in window.text
    window.press("X", "F")
    assert (window.session.run.forked, window.app.title[-9:]) == (False, "symbiotic")
    window.press("Ctrl+Z")
    assert window.simulation.learner(0).name == "q"


def test_a_person_steers_one_agent_a_step_a_press(start):
    window = start(scenario("goals", "a.\n.1\nb2", "q"))
    window.press("H", "Right", "Enter", "Down")
    assert "You steer A" in window.text
    assert (window.simulation.step, position(window.simulation.agents[0].cell)) == (3, (1, 1))
    assert explain(window.simulation, 0).manner == "steered" != explain(window.simulation, 1).manner
    window.press("Esc", "Left")
    assert window.simulation.step == 2


def test_d_draws_other_seeds_behind_the_curve(start):
    window = start(load_scenario("goals").with_setting("episodes", 200))
    window.press("T", "D")
    window.wait_for_seeds()
    assert {run.seed for run in window.session.seeds.bands[0].runs} == set(range(1, 21))
    assert "middle 80% of other seeds" in window.text
    window.press("1")
    assert window.session.seeds.bands == []


def test_d_in_a_comparison_draws_a_named_band_for_each_board(start):
    window = start(load_scenario("garbage").with_setting("episodes", 10))
    window.press("F", "1", "D")
    window.wait_for_seeds()
    left, right = (sorted(band.values) for band in window.session.seeds.bands)
    assert left != right
    assert "middle 80% of other seeds left right" in window.text


def test_an_exception_in_a_users_learner_pauses_with_its_traceback(start, tmp_path):
    (tmp_path / "broken.py").write_text(
        "import symbiolab\n"
        "class Broken(symbiolab.Learner):\n"
        "    def learn(self, step):\n"
        "        return 1 / 0\n"
    )
    _, loaded = load_listed("learner", f"{tmp_path / 'broken.py'}:Broken")
    window = start(load_scenario("garbage", loaded))
    window.press("Shift+Right", str(len(window.simulation.learners)))
    before = window.simulation.digest()
    window.press("T")
    assert "ZeroDivisionError" in window.text
    assert (window.simulation.digest(), window.session.player.moving) == (before, False)


def test_a_row_of_steered_steps_is_one_undo_until_something_comes_between(start):
    for between, left in ((), 0), (("Ctrl+Z", "Ctrl+Y"), 1), (("X", "X"), 1):
        window = start(scenario("goals", "a.\n.1\nb2", "q"))
        window.press("F", "H", "Right", *between, "Down", "Ctrl+Z")
        assert len(window.session.timeline.log) == left, between
