"""Watch shows what the agents earn for each other, whom they trust, and why one yields."""

import numpy as np
import pytest

from render.layouts.frame import prepare_frame
from render.state.view import WATCH
from sim.running.edits import SetStrategy
from sim.running.simulation import Simulation
from sim.scenarios.reading import load_scenario
from tests.helpers import scenario
from tests.render.window.watching import do


def arrow(window, words):
    """The colour and thickness of the arrow under the first agent's words."""
    label = next(box for text, box in window.canvas.texts if text.startswith(words))
    x, y = label.center
    column = [window.color_at((x, y + 9 + down / 2)) for down in range(60)]
    inks = [each for each in column if each != column[0]]
    color = max(set(inks), key=inks.count)
    return color[:3], inks.count(color)


def test_the_arrows_say_what_each_earns_for_the_other(watching):
    window = watching()
    earned = window.simulation.state.recent_episodes().earned.mean(axis=0)
    assert f"A earns {earned[0, 1]:.0f} for B each episode, and counts it" in window.text
    assert arrow(window, "A earns")[0] == window.canvas.theme.agents[0]


def test_harm_is_red_and_thinner_where_there_is_less_of_it(watching):
    window = watching(load_scenario("coins").with_setting("episodes", 300))
    color, selfish = arrow(window, "A costs B")
    do(window, "mutualism")
    assert color == window.canvas.theme.bad
    assert 0 < arrow(window, "A costs B")[1] < selfish / 2


def test_more_than_two_agents_get_a_column_each(start):
    window = start(scenario("goals", "a.b.c\n1.2.3", "q"), layout=WATCH)
    window.session.run.edit(SetStrategy((0, 1, 2), ((1, 1, 0), (1, 1, 1), (-1, -1, 1))))
    window.draw()
    assert [text for text, _ in window.canvas.texts if "×" in text] == ["× 0.5", "× 1", "× −1"]


def test_trust_is_followed_from_the_start_to_the_present(watching):
    set_up = load_scenario("tit-for-tat").with_setting("episodes", 60)
    window = watching(set_up)
    history, twin = prepare_frame(window.session, wait=True).trust, Simulation(set_up)
    for episodes in 0, 5, 20:
        twin.train(episodes)
        point = np.searchsorted(history.steps, twin.step, side="right") - 1
        assert history.values[point].tolist() == [twin.weights(0)[1], 0]
    window.session.layers.clear()
    window.draw()
    assert "trust, by episode" in window.text
    assert "reward, by episode" in window.text


def test_sociality_says_why_it_yields_and_is_not_called_selfish(watching):
    window = watching(load_scenario("goals"))
    window.press("G")
    window.wait(3)
    w = window.simulation.memory(0).w
    assert f"A aims for goal 2 goal 1 {w[0]:.1f} goal 2 {w[1]:.1f}" in window.text
    assert (
        "A yields goal 1, its nearest. It has learned that the group needs "
        f"{w[0]:.1f} steps if A goes there, and only {w[1]:.1f} with goal 2."
    ) in window.text
    assert "selfish" not in window.text.lower()


def test_an_agent_that_prefers_its_nearest_goal_is_not_said_to_yield(watching):
    window = watching(scenario("goals", "a1...2b", "sociality").with_setting("episodes", 200))
    window.wait(0.5)
    assert "A aims for" in window.text or "A this time tries" in window.text
    assert "yields" not in window.text


@pytest.mark.parametrize("layout", ["watch", "compare", "debug"])
def test_curves_have_a_line_for_random_play(start, layout):
    window = start("coins", layout=layout)
    window.session.run.advance(1000)
    prepare_frame(window.session, wait=True)
    assert "random" in [words for words, _ in window.draw().texts]
