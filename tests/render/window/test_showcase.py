"""Watch and Compare: swaps that train, typical runs, and what the window says of them."""

import re
import statistics

import pytest

from render.drawing.theme import DEFAULT_THEME
from render.seeds.progress import settled_result
from render.state.view import COMPARE, DEBUG, WATCH
from render.video.captions import fill_in
from sim.running.edits import ChangeMap, ChangeSetting
from sim.running.outcomes import latest_result
from sim.running.simulation import Simulation
from sim.running.transfer import current_scenario
from sim.scenarios.reading import load_scenario, scenario_or_world
from sim.storage.saved_runs import open_comparison
from tests.render.driver import boards
from tests.render.test_layout import STAG_HUNT
from tests.render.window.futures import Witness
from tests.render.window.watching import EPISODES, GARBAGE, do, median_seed, results


def test_the_opening_plays_untrained_then_learns_on_the_median_seed(watching):
    window = watching(trained=False)
    window.app.introduce()
    window.wait(2)
    assert (window.simulation.episodes, window.simulation.seed) == (0, 0)
    assert "They are untrained" in window.text
    window.app.runs.sampler.wait()
    window.wait(2)
    assert 0 < window.simulation.episodes < EPISODES
    assert window.session.player.lapse.routes[0].weights
    window.wait(1.5)
    assert (window.simulation.episodes, window.session.player.playing) == (EPISODES, True)
    seed = median_seed(GARBAGE)
    expected = Simulation(GARBAGE, seed)
    expected.advance(window.simulation.step)
    assert window.simulation.digest() == expected.digest()
    assert "This run is typical." in window.text
    assert window.session.run.branches == ()


@pytest.mark.parametrize("command", ["play", "bookmark", "debug", "train"])
def test_whoever_takes_the_opening_run_in_hand_keeps_it(watching, command):
    window = watching(trained=False, seed=100)
    window.app.introduce()
    window.wait(1)
    do(window, command)
    window.wait(3)
    assert window.simulation.seed == 100


def test_a_swap_trains_in_two_seconds_and_swapping_back_is_instant(watching):
    window = watching()
    window.perform("learner-1")
    window.wait(1.9)
    assert window.session.player.training
    window.wait(0.2)
    assert window.simulation.learner_state(0).episodes == EPISODES
    step = window.simulation.step
    window.perform("learner-3")
    assert (window.session.player.training, window.simulation.step) == (None, step)
    assert window.simulation.learner_state(0).episodes >= EPISODES


def test_a_swap_that_was_cut_short_trains_only_the_rest(watching):
    window = watching()
    window.perform("learner-1")
    window.wait(1)
    do(window, "learner-3", "learner-1")
    assert window.simulation.learner_state(0).episodes == EPISODES


def test_a_strategy_learns_afresh_and_either_comes_back_at_once(watching):
    window = watching()
    mutualist = window.simulation.digest()
    do(window, "mutualism")
    assert (window.simulation.episodes, window.simulation.learner_state(0).episodes) == (
        400,
        EPISODES,
    )
    selfish = window.simulation.digest()
    for digest in mutualist, selfish:
        window.perform("mutualism")
        while window.session.player.job:
            window.session.player.job.work(1)
            window.session.player.job = None
        assert window.simulation.digest() == digest
        assert window.session.player.playing
    window.press("Space", "Ctrl+Z", "Ctrl+Z", "Ctrl+Z")
    assert window.simulation.digest() == mutualist


@pytest.mark.parametrize("off", ["auto-train", "play", "control", "debug"])
def test_a_swap_only_swaps_when_switched_off_paused_steering_or_in_debug(watching, off):
    window = watching()
    window.perform(off)
    window.perform("mutualism")
    window.perform("learner-1")
    assert not window.session.player.training
    assert [entry.edit.kind for entry in window.session.timeline.log] == ["strategy", "learner"]


def test_a_change_is_put_in_a_line_with_the_means_that_train_reports(watching):
    window = watching()
    do(window, "mutualism")
    selfish, mutualist = (
        statistics.mean(results(each))
        for each in (GARBAGE.with_strategies("self-improvement"), GARBAGE)
    )
    assert (
        f"Selfish: {selfish:.1f} pieces, down from {mutualist:.1f} (mean of 20 seeds)."
        in window.text
    )


def test_the_best_of_the_seeds_is_called_unusual_and_a_typical_one_is_a_click_away(watching):
    values = results(GARBAGE)
    window = watching(seed=values.index(max(values)))
    assert f"This run's {max(values):.1f} is unusually high." in window.text
    window.click("Click here to show a typical run")
    assert window.simulation.seed == median_seed(GARBAGE)
    assert "This run is typical." in window.text


@pytest.mark.parametrize(
    ("commands", "words"),
    [
        (["previous-episode"] * 2, "This run is typical."),
        (["train"] * 3, "This run has had 800 episodes, against their 200."),
        (["start", "next-episode"], "This run has had 1 episode, against their 200."),
    ],
)
def test_a_run_is_called_the_median_only_where_it_was_ranked(watching, commands, words):
    window = watching()
    do(window, "typical", "play", *commands)
    assert words in window.text
    assert ("This run is typical" in window.text) == ("typical" in words)


def test_a_run_with_a_change_that_its_seeds_lack_is_not_their_median(watching):
    window = watching(trained=False, seed=median_seed(GARBAGE))
    window.session.run.edit(ChangeSetting((0, 1), "epsilon", 0.9))
    do(window, "train")
    assert "is typical" not in window.text


def test_agents_are_called_untrained_only_early_in_their_first_episode(start):
    window = start(GARBAGE.with_assignments({"episodes": 5000, "max_steps": 2000}), layout=WATCH)
    said = []
    for steps in 1, 1000, 1000:
        window.session.run.advance(steps)
        said.append("untrained" in " ".join(words for words, _ in window.draw().texts))
    assert said == [True, False, False]


def test_after_a_swap_every_count_of_episodes_is_the_curves(watching):
    window = watching()
    window.perform("learner-1")
    window.wait(1)
    episode = window.simulation.learner_state(0).episodes + (not window.simulation.world.over)
    assert set(re.findall(r"episode (\d+)", window.text)) == {str(episode)}
    assert fill_in("{episodes}", window.session) == str(window.simulation.learner_state(0).episodes)


def test_no_board_is_said_to_lead_one_that_it_was_not_shown_to_beat(watching):
    window = watching(GARBAGE.with_assignments({"episodes": 10, "max_steps": 1}))
    window.perform("compare-learners")
    while window.session.player.job or not all(e.done for e in window.session.seeds.of_boards):
        window.app.update(0.1, 10)  # with no frame, which would ask about the true results
        window.app.runs.sampler.wait()
    for sample, (mean, noise) in zip(
        window.session.seeds.of_boards, [(9, 0), (8, 30), (2, 0), (1, 0)], strict=True
    ):
        runs = [run._replace(value=mean + noise * (-1) ** run.seed) for run in sample.runs]
        sample.runs = runs
    assert window.session.verdicts.on_the_boards() == (
        "Q-learning is ahead, but 20 seeds cannot tell it from Sociality."
    )


def test_an_unusual_run_is_still_called_so_a_few_episodes_back(watching):
    values = results(GARBAGE)
    window = watching(seed=values.index(max(values)))
    window.press("Shift+Left", "Shift+Left")
    assert "is unusually high" in window.text


def test_a_short_training_is_judged_by_its_own_episodes_alone(watching):
    window = watching(load_scenario("coins").with_setting("episodes", 60))
    do(window, "mutualism")
    rewards = window.simulation.state.recent_episodes().score.sum(axis=1)
    # M was pressed in the first of the 60, which therefore does not count.
    assert settled_result(window.session.timeline) == pytest.approx(rewards[-59:].mean())
    assert f"this run {rewards[-59:].mean():.1f}" in window.text


def test_no_board_is_said_to_lead_when_all_are_level(watching):
    window = watching(GARBAGE.with_assignments({"episodes": 10, "max_steps": 1}))
    do(window, "compare-learners")
    assert "cannot tell Q-learning, Sociality, Symbiotic and Team apart" in window.text


def test_this_runs_figure_outlasts_steering_but_not_another_map(watching):
    window = watching()
    window.press("Space", "Right")
    label = f"this run {latest_result(window.simulation):.1f}"
    window.press("H", "Up", "Esc")
    for expected in True, False:
        window.session.layers.clear()
        window.draw()
        labels = [words for words, _ in window.canvas.texts if words.startswith("this run")]
        assert labels == ([label] if expected else [])
        window.session.run.edit(ChangeMap.to(window.simulation, "a*1\nb*2", ""))


def test_a_strategy_that_can_have_no_effect_is_said_to_have_none(watching):
    window = watching(scenario_or_world(STAG_HUNT).with_setting("episodes", 20))
    do(window, "mutualism")
    assert "Mutualist changes no seed's result. No action here pays another" in window.text
    do(window, "compare-strategies")
    assert "Selfish and Mutualist give the same results" in window.text


def test_a_run_that_goes_against_its_seeds_says_so(watching):
    window = watching()
    do(window, "mutualism")
    seeds = window.session.seeds
    seeds.earlier = seeds.earlier._replace(result=0.0)
    assert window.session.verdicts.misleading().startswith(
        "This run went the other way, from 0.0 to"
    )


@pytest.mark.slow
@pytest.mark.parametrize("name", ["garbage", "goals"])
def test_every_learner_gets_a_board_on_its_median_seed(watching, name):
    scenario = load_scenario(name).with_setting("episodes", EPISODES)
    window = watching(scenario)
    before = window.simulation.step
    window.click("Compare")
    window.perform("compare-learners")
    window.wait_for_seeds()
    run, learners = window.session.run, ["q", "sociality", "symbiotic", "team"]
    for board, learner in zip(run.boards, learners, strict=True):
        set_up = scenario.with_learners(learner).with_strategies(scenario.strategy_name(0))
        expected = Simulation(set_up, median_seed(set_up))
        expected.advance(run.timeline.step)
        assert board.simulation.digest() == expected.digest()
        assert board.simulation.episodes >= EPISODES
        assert f"median seed {expected.seed}" in window.text
    assert "against q-learning" in window.text.lower()
    window.press("Ctrl+S")
    saved = open_comparison(next(window.folder.iterdir())).comparison
    assert [each.simulation.seed for each in saved.boards] == [
        each.simulation.seed for each in run.boards
    ]
    (left,) = run.branches
    assert (left.log, left.end >= before) == ((), True)


def test_compare_opens_on_the_episode_that_is_nearest_to_each_boards_median(watching):
    window = watching(load_scenario("commons").with_setting("episodes", EPISODES), trained=False)
    do(window, "compare-strategies")
    gaps = 0
    for board in window.session.run.boards:
        twin = Simulation(current_scenario(board.simulation), board.simulation.seed)
        latest = twin.train(EPISODES + 20).state.recent_episodes()
        eaten = latest.apples.sum(axis=1)[-20:]
        gaps += abs(eaten - statistics.median(eaten))
    latest_nearest = max(at for at, gap in enumerate(gaps) if gap == gaps.min())
    assert window.simulation.episodes - EPISODES == latest_nearest > 0


@pytest.mark.parametrize(
    ("change", "preset"), [("learner-4", "compare-learners"), ("mutualism", "compare-strategies")]
)
def test_a_name_has_one_colour_in_watch_and_compare(watching, change, preset):
    window = watching()

    def colours():
        return {
            each.name: each.color for each in window.session.verdicts.shown_samples(DEFAULT_THEME)
        }

    do(window, change)
    in_watch = colours()
    do(window, preset)
    assert len(in_watch) == 2
    assert in_watch.items() <= colours().items()


def test_a_click_on_a_dot_puts_that_run_on_its_board(watching):
    window = watching()
    do(window, "compare-strategies")
    strips = [
        each.box
        for each in window.canvas.regions
        if each.click and each.box.height == 22 and each.box.width > 99
    ]
    other = window.session.run.boards[0].simulation.seed
    window.drag(strips[1].at(0.99, 0.5))
    left, right = (board.simulation for board in window.session.run.boards)
    values = results(GARBAGE)
    assert (left.seed, values[right.seed]) == (other, max(values))
    assert "Mutualist does best. Each counts the others' rewards as its own." in window.text


def test_f_forks_the_present_run_into_compare_and_a_click_on_an_agent_leads_to_debug(watching):
    window = watching(trained=False)
    window.press("Space", "F")
    assert window.session.view.layout == COMPARE
    assert len({board.simulation.digest() for board in window.session.run.boards}) == 1
    row, column = GARBAGE.map.starts[1]
    window.drag(boards(window.canvas)[0].at((column + 0.5) / 9, (row + 0.5) / 9))
    assert (window.session.view.layout, window.session.view.agent) == (DEBUG, 1)


def test_the_first_minute_gives_advice_only_while_it_is_true_and_then_ends(watching):
    window = watching(GARBAGE.with_strategies("selfish"), trained=False)
    window.app.introduce()
    window.draw()
    assert "In a moment, they will learn." in window.text
    window.wait_for_seeds()
    assert "Press M to make the robots mutualist." in window.text
    do(window, "mutualism")
    assert "Press M" not in window.text
    assert "Click a robot to see why it acts." in window.text
    for _ in range(2):
        window.app.update(30, 1)
    assert window.app.advice == ""


def test_a_heavy_set_up_waits_until_its_seeds_are_asked_for(watching):
    window = watching(load_scenario("goals").with_assignments({"episodes": 20, "max_steps": 10**6}))
    assert not window.session.seeds.sample().runs
    assert "Press D to train this set-up on 20 seeds" in window.text
    do(window, "band")
    assert window.session.seeds.sample().done


def test_after_a_swap_back_this_run_is_not_given_the_other_learners_figure(watching):
    window = watching()
    do(window, "learner-1")
    other = f"this run {latest_result(window.simulation):.1f}"
    window.session.layers.clear()
    assert other in [words for words, _ in window.draw().texts]
    window.perform("learner-3")
    window.session.layers.clear()
    texts = [words for words, _ in window.draw().texts]
    assert other not in texts
    assert any("for B so far" in each for each in texts)


def test_a_change_that_was_not_followed_by_training_says_so(watching):
    window = watching()
    do(window, "play", "mutualism")
    assert "This run has not trained since the change." in window.text
    do(window, "compare")
    assert "not retrained" in window.text
    do(window, "watch", "next-episode", "next-episode")
    assert "This run has had only 2 episodes since the change." in window.text


def test_a_run_that_trained_longer_than_its_seeds_is_not_judged_by_them(watching):
    values = results(GARBAGE)
    window = watching(seed=values.index(max(values)))
    window.session.run.advance(100 * EPISODES // 5)
    assert window.session.verdicts.misleading() == ""


def test_one_undo_takes_back_all_the_boards_of_a_comparison(watching):
    window = watching()
    before = window.simulation.step
    do(window, "compare-strategies")
    boards = [board.branch for board in window.session.run.boards]
    window.press("Ctrl+Z")
    run = window.session.run
    assert (len(run.boards), run.timeline.log, run.timeline.step) == (1, (), before)
    assert [each in run.branches for each in boards] == [True, True]


def test_boards_stand_in_until_the_median_runs_have_replaced_them(watching, monkeypatch):
    monkeypatch.setattr("render.state.player.JUMP_AT_ONCE", 0)
    window, witness, replaying = watching(), Witness(), 0
    session = window.session
    window.perform("compare-strategies")
    while session.player.job or session.seeds.pending or session.player.training:
        replaying += bool(session.player.job and session.run.forked)
        witness.look(window.app)
        window.app.update(0.1, 0)
        window.app.runs.sampler.wait()
    witness.look(window.app)
    assert replaying
    assert all(map(session.seeds.plays_median, (0, 1)))
