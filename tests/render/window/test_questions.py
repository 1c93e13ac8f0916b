"""Debug's pages lead to the cause of a habit, and asking neither changes nor holds the run."""

import re
from itertools import count

import pygame
import pytest

from render.drawing.theme import THEMES
from render.layouts.drawing import draw_frame
from render.layouts.frame import prepare_frame
from render.panels.pages.registry import PAGES
from render.session import Session
from render.state import questions
from render.state.view import View, overlay_named
from sim.history import snapshots
from sim.history.timeline import Timeline
from sim.inspection.present.explanation import explain
from sim.scenarios.reading import load_scenario, scenario_or_world
from tests.helpers import scenario, simulation
from tests.render.test_layout import WORLDS, check_legible, crowded
from tests.render.window.test_inspector import with_learner
from tests.render.window.test_touch import center_of


def trained(start, world, episodes, **options):
    window = start(world, **options)
    window.session.run.timeline.advance(10**9, episodes)
    window.settle()
    return window


def click_agent_a(window):
    window.drag(center_of(window, window.simulation.agents[0].cell))


def test_three_clicks_show_why_a_robot_strands_itself(start):
    window = trained(start, "garbage", 5000, layout="watch")
    click_agent_a(window)
    window.click("Was it right?")
    window.click("Find its worst choice")
    assert window.simulation.step == 498_835
    assert "It believes 177, and really gets 1.09." in window.text
    assert "it then became stranded in 39% of replays, not 90%" in window.text
    assert "To its table “charging”, the charger at (0, 5) looks like (4, 8)." in window.text
    window.post(pygame.MOUSEMOTION, pos=window.region("“left”: believed").center)
    assert "Where “left” leads" in window.text
    window.click("Go to its reward")
    assert "delivered to another's place" in explain(window.simulation, 0).events
    assert "From (3, 8), A delivered to another's place, for 200." in window.text


def test_three_clicks_show_why_an_agent_takes_the_others_coin(start):
    window = trained(start, "coins", 500, layout="watch")
    click_agent_a(window)
    window.click("Was it right?")
    window.click("Where it costs others most")
    assert "took another's coin" in explain(window.simulation, window.session.view.agent).events
    assert re.search(
        r"took .'s coin\. That is \+1 for . and −2 for .\. In the long run, .* gains", window.text
    )
    assert "is selfish, so it counts only its own reward. A mutualist would count" in window.text
    check_legible(window.draw())


@pytest.mark.slow
def test_three_clicks_show_when_a_robot_was_doomed_and_the_plot_leads_to_other_steps(start):
    shift = load_scenario("shift").with_learners("symbiotic").with_setting("episodes", 2500)
    window = trained(start, shift, 100, layout="watch")
    click_agent_a(window)
    window.click("Was it right?")
    window.click("When was it doomed?")
    world = window.simulation.world
    when = f"step {world.episode_step} of episode 100, with energy {world.agents[0].energy}."
    assert f"A was doomed at {when}" in window.text
    check_legible(window.draw())
    plot = max(
        (each.box for each in window.canvas.regions if each.drag and not each.wheel),
        key=lambda box: box.height,
    )
    window.drag(plot.center)
    assert (window.simulation.world.episode_step, when in window.text) == (250, True)
    window.click("Was it right?")
    assert when not in window.text


def test_two_clicks_show_why_a_robot_never_delivers_to_its_own_place(start):
    selfish = load_scenario("garbage")
    for agent in range(2):
        selfish = selfish.with_strategy(agent, *selfish.read_strategy("self-improvement", agent))
    window = trained(start, selfish, 5000, seed=395, layout="watch")
    click_agent_a(window)
    window.click("Habits")
    assert (
        "A never entered its own collecting place at (3, 1), in episodes 1 to 5,000" in window.text
    )
    assert "99% of its reward came when it picked up trash" in window.text


def test_two_clicks_show_why_an_agent_does_not_yield(start):
    window = trained(start, "goals", 1000, seed=100, layout="watch")
    click_agent_a(window)
    window.click("Habits")
    assert "B takes 10 steps to goal 1, which is only 4 cells from its start." in window.text
    assert "9 steps when A takes goal 1, and 10 when it takes goal 2." in window.text
    window.press("End")  # The click went back to A's last real choice.
    assert "Its w is now 9.06 for goal 1 and 11 for goal 2" in window.text


def test_a_click_on_w_plots_it_and_leads_to_a_change_of_the_lead(start):
    window = trained(start, "goals", 1000, seed=100)
    window.drag(window.region("Click to see its life").center)
    assert "How w of goal 1 came to be 9.06" in window.text
    window.drag(window.region("the one that led").at(0.9999, 0.5))
    assert window.simulation.step == 11_398
    window.press("Esc", "1")
    window.drag(window.region("Click to see its life").center)
    assert "Swap back to it first" in window.text


def test_asking_changes_nothing_and_the_window_then_rests(start):
    window = trained(start, "garbage", 50)
    window.wait_for_seeds()
    before = window.simulation.digest(), window.session.timeline.log, window.session.timeline.end
    for page in PAGES:
        window.perform(page)
        window.draw()
        assert window.app.needs_frames == (page != "this-step")
        window.settle()
        assert not window.app.needs_frames
    timeline = window.session.timeline
    assert (window.simulation.digest(), timeline.log, timeline.end) == before


def test_a_question_shows_its_progress_and_can_be_cancelled(start):
    window = trained(start, "garbage", 300)
    window.perform("life")
    window.draw()
    window.app.update(0, 0)
    window.draw()
    assert "Replaying" in window.text
    window.perform("escape")
    window.settle()
    assert (window.session.view.page, "lead change" in window.text) == ("life", False)
    window.click("Ask again")
    assert "lead change" in window.text
    window.perform("right")
    window.session.player.jump("Searching", (0.5 for _ in count()))
    window.draw()
    assert ("Cancel" in window.text, "Pause on a step" in window.text) == (True, False)


def test_lanes_hold_the_whole_episode_and_grow_in_play(start):
    window = start(scenario("garbage", "1\n*\na", max_steps=6))
    window.press("H", "Up", "Up", "Esc", "Home")
    window.drag(
        window.region(
            "A delivered to its own place at (0, 0), which brought the whole group 100"
        ).center
    )
    assert window.simulation.step == 2
    window = start("garbage")
    window.press("Space")
    window.wait(10)
    live = {each.hint for each in window.canvas.regions if "Click to go there" in each.hint}
    window.press("Space")
    assert live == {each.hint for each in window.canvas.regions if "Click to go there" in each.hint}
    assert live


def test_a_chosen_episode_is_played_and_pauses_at_its_end(start):
    window = trained(start, "goals", 300)
    longest = window.simulation.state.recent_episodes().steps.max()
    window.perform("worst-episode")
    window.settle()
    window.session.player.speed = 60
    window.wait(longest / 60 + 1)
    assert (window.simulation.world.episode_step, window.session.player.playing) == (longest, False)


def test_episodes_can_be_typed_and_a_bad_range_is_refused(start):
    window = trained(start, "goals", 30)
    window.click("Habits")
    window.click("Range")
    window.type("9 to 99")
    window.press("Enter")
    assert "Give episodes from 1 to 30" in window.text
    window.press("Backspace", "Enter")
    assert "Its habits in episode 9" in window.text


def test_the_search_is_offered_with_the_breakpoints(start):
    window = trained(start, "garbage", 3)
    window.press("B")
    window.click("Find the worst choice")
    worst = window.session.debugger.worst_choices.found[0]
    assert (window.simulation.step, window.session.view.agent) == (worst.step, worst.agent)
    assert "worst 1 of" in window.text


def test_a_state_in_the_browser_leads_to_its_life(start):
    window = trained(start, scenario("goals", "a..1", "q", alpha=1, gamma=0.5), 200)
    window.click("Values")
    window.click("tables")
    window.click("By value")
    window.drag(window.region("Click to see where it meets this").center)
    assert "How “right” came to be worth 1 " in window.text


def test_a_film_draws_the_routes_at_once_and_knows_their_old_name():
    def picture(overlay):
        timeline, surface = Timeline(simulation("goals", "a..1")), pygame.Surface((520, 520))
        timeline.advance(10**6, 5)
        session = Session(timeline, View(layout="board", overlay=overlay_named(overlay)))
        frame = prepare_frame(session, wait=True)
        draw_frame(surface, frame)
        return pygame.image.tobytes(surface, "RGB"), frame.routes.get(0)

    drawn, routes = picture("visits")
    assert routes[0].entries[0, 3] == 5
    assert drawn == picture("routes")[0] != picture("off")[0]


def tour(window):
    for page in PAGES:
        window.perform(page)
        window.settle()
        window.session.notices.clear()
        check_legible(window.draw(), may_be_cut=page == "tables")


@pytest.mark.parametrize("world", WORLDS)
def test_every_page_is_legible_in_every_world(start, world):
    window = trained(start, scenario_or_world(world).with_setting("max_steps", 20), 60)
    tour(window)
    window.session.view.text_scale, window.session.view.theme = 1.3, THEMES["light"]
    tour(window)


def test_every_page_is_legible_with_eight_agents_on_two_small_boards(start):
    window = trained(start, crowded("garbage").with_setting("max_steps", 10), 3, size=(1024, 600))
    window.press("4", "Right", "F")
    tour(window)


def test_a_users_side_table_has_a_life(start):
    window = trained(start, with_learner("coins", "Counting").with_setting("max_steps", 10), 5)
    window.press("1")  # the inspector still shows the choice of the learner before
    window.drag(window.region("after the step. Click").center)
    assert "A side table is written by the learner's own rules." in window.text
    tour(window)


def test_large_tables_are_not_copied_for_the_lanes_after_a_step_back(window, monkeypatch):
    window.press("Shift+Right", "Shift+Right")
    monkeypatch.setattr(snapshots, "LARGEST_END", 0)
    monkeypatch.setattr(questions, "LARGE", window.simulation.state.size - 1000)
    monkeypatch.setattr(questions, "listing_events", lambda *_: pytest.fail("replayed"))
    window.session.run.advance(50)
    window.press("Left")
    assert window.session.timeline.furthest_simulation.state.size < questions.LARGE


def test_the_table_browser_never_lights_up_a_move_off_the_map(start):
    window = start(load_scenario("goals").with_learners("team"), seed=1)
    window.press("T", "Right")
    window.click("Values")
    window.click("tables")
    cells = [each for each in window.canvas.regions if each.hint.endswith("to see its life.")]
    plain = (*window.canvas.theme.raised, 255)
    lit = [each.hint for each in cells if window.color_at(each.box.at(0.5, 0.1)) != plain]
    assert lit
    assert any("never updated" in each.hint for each in cells)
    assert not any("never updated" in hint for hint in lit)


def test_a_tour_shows_the_overlay_of_routes(window, tmp_path):
    path = tmp_path / "routes.toml"
    path.write_text(
        'scenario = "garbage"\n[[scene]]\ntrain = 5\nseconds = 0.1\n'
        '[[scene]]\noverlay = "routes"\nseconds = 60\n'
    )
    window.app.open(path)
    window.wait(0.5)
    window.wait(0.1)
    assert prepare_frame(window.session).routes[0]
