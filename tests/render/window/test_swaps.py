"""A swap from a typical run ends on a typical run, and the window says what changed and why."""

import numpy as np
import pytest

from render.charts.colors import set_up_colors
from render.drawing.theme import THEMES
from sim.running.simulation import Simulation
from sim.running.transfer import current_scenario
from sim.scenarios.reading import load_scenario
from tests.render.window.watching import EPISODES, GARBAGE, do, median_seed

SELFISH = GARBAGE.with_strategies("self-improvement")
COINS = load_scenario("coins").with_setting("episodes", 500)


def is_typical_of(simulation, set_up):
    expected = Simulation(set_up, median_seed(set_up))
    expected.advance(simulation.step)
    return simulation.episodes >= EPISODES and simulation.digest() == expected.digest()


@pytest.mark.slow
@pytest.mark.parametrize("seconds", [0.5, 4, 9])
def test_m_ends_on_the_typical_mutualists_whenever_it_is_pressed(watching, seconds):
    window = watching(SELFISH, trained=False)
    window.app.introduce()
    window.wait(0.1)
    window.app.runs.sampler.wait()
    window.wait(seconds)
    do(window, "mutualism")
    assert is_typical_of(window.simulation, GARBAGE)
    assert "This run is typical." in window.text


def test_the_old_typical_run_is_the_only_branch_and_one_undo_away(watching):
    window = watching()
    do(window, "typical")
    window.wait(1)
    before, branches = window.simulation.digest(), len(window.session.run.branches)
    do(window, "learner-4")
    assert is_typical_of(window.simulation, GARBAGE.with_learners("team"))
    assert len(window.session.run.branches) == branches + 1
    window.press("Space", "Ctrl+Z")
    assert window.simulation.digest() == before


def test_a_learner_comes_back_at_once_with_the_strategy_that_it_had(watching):
    window = watching(SELFISH)
    do(window, "typical", "mutualism", "learner-1")
    window.perform("learner-3")
    while window.session.player.job:
        window.app.update(0, 10)
    assert not window.session.player.training
    assert is_typical_of(window.simulation, GARBAGE)


def test_a_swap_on_one_board_of_a_comparison_leaves_the_other(watching):
    window = watching()
    do(window, "compare-strategies", "learner-4")
    left, right = (board.simulation for board in window.session.run.boards)
    assert is_typical_of(left, GARBAGE.with_learners("team"))
    assert is_typical_of(right, GARBAGE)


@pytest.mark.parametrize(("key", "said"), [("learner-1", True), ("learner-4", False)])
def test_a_swap_that_also_changes_the_strategy_says_so(watching, key, said):
    window, words = watching(), "The strategy changed too, from mutualist to selfish."
    window.perform(key)
    notice = window.session.notices.current
    assert bool(notice and words in notice.text) == said
    window.wait_for_seeds()
    assert (window.session.verdicts.reason() == words) == said


def test_every_learner_is_given_the_strategy_in_use(watching):
    window = watching(COINS.with_strategies("reciprocity").with_setting("episodes", 20))
    do(window, "compare-learners")
    set_ups = [current_scenario(board.simulation) for board in window.session.run.boards]
    assert {each.strategy_name(agent) for each in set_ups for agent in (0, 1)} == {"reciprocity"}
    names = [name.title for name in window.session.verdicts.board_names()]
    assert names == ["Q-learning", "Sociality", "Symbiotic", "Team"]


def test_the_reason_gives_the_event_and_the_rewards_that_the_seeds_had(watching):
    window = watching(COINS.with_strategies("mutualism"))
    do(window, "mutualism")
    stolen, kept = {}, 0
    for strategy in "mutualism", "self-improvement":
        runs = [Simulation(COINS.with_strategies(strategy), seed).train() for seed in range(20)]
        recent = [run.state.recent_episodes() for run in runs]
        stolen[strategy] = np.mean([each.coins - each.own_coins for each in recent])
        kept = np.mean([each.coins for each in recent])
    before, now = stolen.values()
    assert window.session.verdicts.reason() == (
        f"Each agent took another's coin {now:.1f} times an episode, up from {before:.1f}. "
        f"It earns {kept:.0f} for itself and costs the other {2 * now:.0f}, "
        "but counts only its own."
    )
    assert "Each agent took another's coin" in window.text


def test_no_direct_cost_is_claimed_where_no_action_pays_another(watching):
    window = watching(load_scenario("commons").with_setting("episodes", 20))
    assert window.session.verdicts.reason() == "Each counts only its own reward."


@pytest.mark.parametrize("theme", THEMES.values(), ids=THEMES)
@pytest.mark.parametrize("world", ["garbage", "goals", "coins"])
def test_a_set_up_has_its_colour_beside_any_other(theme, world):
    base = load_scenario(world)
    set_ups = [
        base.with_learners(learner).with_strategies(strategy)
        for learner in base.learners
        for strategy in ("self-improvement", "mutualism")
    ]
    alone = [set_up_colors(theme, [each])[0] for each in set_ups]
    assert len(set(alone)) == len(alone)
    assert set_up_colors(theme, set_ups[::-1]) == alone[::-1]
    assert len(set(set_up_colors(theme, [base] * 4))) == 4


def test_an_episode_that_a_swap_cut_in_two_is_no_part_of_this_runs_figure(start):
    window = start("garbage", layout="watch")
    window.session.run.advance(90)
    window.perform("learner-5")
    labels = []
    for steps in 10, 100:
        window.session.run.advance(steps)
        window.session.layers.clear()
        labels.append([text for text, _ in window.draw().texts if text.startswith("this run")])
    mixed, whole = window.simulation.state.recent_episodes().delivered.sum(axis=1)
    assert mixed < whole
    assert labels == [[], [f"this run {whole:.1f}"]]
