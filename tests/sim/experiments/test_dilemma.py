"""The verdict of "Is it a dilemma?", on made-up rewards whose true answer is known."""

from collections import Counter

import numpy as np
import pytest

from sim.charts.games import key_of
from sim.experiments.analysis.dilemma import Dilemma, RunMeans, Switch
from sim.experiments.design.mixes import Mix, counts_of_others, mix_of, mixes_for, seated
from sim.experiments.report.dilemma_chart import DilemmaColors, dilemma_chart
from sim.experiments.report.dilemma_words import answer
from sim.history.set_ups import strategy_word_of
from sim.running.simulation import Simulation
from sim.running.transfer import with_population
from sim.scenarios.reading import load_scenario

COINS, COMMONS = load_scenario("coins"), load_scenario("commons")
COLORS = DilemmaColors((0, 0, 0), (1, 1, 1), [(2, 2, 2), (3, 3, 3)])


def played(reward, scenario=COINS, seeds=20, noise=0.5, luck=0, missing=None):
    """`reward` takes an agent's seat, whether it is a mutualist, and how many others are."""
    agents, draws = len(scenario.agents), np.random.default_rng(luck)
    tallies = {each.name: 1.0 for each in scenario.world.tallies}

    def run(mix, seed):
        seats = mix.seats(seed)
        means = [reward(each, each in seats, len(set(seats) - {each})) for each in range(agents)]
        rewards = means + noise * draws.normal(size=agents) + (0 if noise else seed % 3)
        return RunMeans(rewards, False, tallies, {})

    runs = {
        mix: {seed: run(mix, seed) for seed in range(seeds) if (mix, seed) != missing}
        for mix in mixes_for(agents)
    }
    return Dilemma(scenario, runs)


def game(both, cheating, cheated, neither):
    table = [[neither, cheating], [cheated, both]]
    return lambda seat, mutualist, others: table[mutualist][others]


PRISONERS = game(14, 22, -6, 0)


@pytest.mark.parametrize(
    ("reward", "verdict", "words"),
    [
        (PRISONERS, True, "whatever the other does"),
        (game(10, 6, 0, 5), True, "Beside a selfish B, A earns"),  # a stag hunt
        (game(10, 14, 4, 0), True, "An agent can earn more"),  # chicken
        (game(10, 6, 5, 0), False, "No agent earns more by turning selfish"),
        (game(5, 12, 0, 10), False, "They earn no more if both are mutualists"),
        (game(10, 10, 0, 0), None, "if an agent gains by turning selfish"),
        (game(10, 20, 0, 10), None, "if both gain by mutualism"),
    ],
)
def test_each_kind_of_game_gets_its_verdict(reward, verdict, words):
    dilemma = played(reward)
    said = answer(dilemma)
    assert dilemma.verdict is verdict
    assert said.verdict.startswith({True: "Yes.", False: "No.", None: "Cannot tell."}[verdict])
    assert words in " ".join([said.verdict, *said.reasons])


def test_trying_several_switches_does_not_make_a_lucky_yes_likelier():
    def no_gain(seat, mutualist, others):
        return 5 * others

    verdicts = [played(no_gain, seeds=8, luck=luck).verdict for luck in range(200)]
    assert verdicts.count(True) <= 10  # Unwidened intervals would give about 10%.


def test_a_learner_that_aims_for_the_group_is_not_said_to_count_only_itself():
    plain, social = (
        " ".join(answer(played(PRISONERS, COINS.with_learners(each))).reasons)
        for each in ("q", "sociality")
    )
    assert "counts only its own reward" in plain
    assert "counts only" not in social
    assert social.endswith("Sociality aims for the group's good.")


def test_a_gain_is_taken_seed_by_seed():
    dilemma = played(game(1, 1.25, 0, 0.25), noise=0)  # The seeds differ by more than the cells.
    assert dilemma.verdict is True
    assert dilemma.switches[Switch(0, 1)].gain[:3] == (0.25, 0.25, 0.25)


def test_two_agents_are_judged_seat_by_seat():
    def only_b_is_tempted(seat, mutualist, others):
        return 10 * others + (0 if mutualist else [-4, 2][seat])

    dilemma = played(only_b_is_tempted)
    assert dilemma.verdict is True
    assert all(row.gain.below(0) for row in dilemma.rows.values())
    assert answer(dilemma).reasons[0].startswith("Beside a mutualist A, B earns")
    chart = dilemma_chart(dilemma, COLORS)
    assert [[each.direction for each in own] for own in chart.arrows] == [[-1, -1], [1, 1]]
    assert [[each.framed for each in row] for row in chart.cells] == [[False, True], [False] * 2]


def test_the_diagram_compares_agents_with_the_same_others():
    dilemma = played(lambda seat, mutualist, others: 4 * others - 3 * mutualist, COMMONS, noise=0)
    for switch, row in dilemma.rows.items():
        assert row.selfish.mean == pytest.approx(4 * switch.others + 0.95)
        assert row.gain.mean == pytest.approx(3)
    others = dilemma.of_the_others(Switch(None, 3))
    assert (others.mutualist.mean, others.selfish.mean) == pytest.approx((9.95, 5.95))
    mutualist, selfish = dilemma_chart(dilemma, COLORS).lines
    assert [each.set_up.mutualists for each in mutualist.payoffs] == [1, 2, 3, 4]
    assert [each.set_up.mutualists for each in selfish.payoffs] == [0, 1, 2, 3]


@pytest.mark.parametrize("scenario", [COINS, COMMONS], ids=["two", "four"])
def test_unequal_seats_do_not_hide_that_mutualism_changes_nothing(scenario):
    dilemma = played(lambda seat, *_: 10 * seat, scenario, seeds=3, noise=0)
    assert dilemma.verdict is False
    assert answer(dilemma).verdict.endswith("mutualism changes nothing here.")
    assert [row.gain.mean for row in dilemma.rows.values()] == [0] * len(scenario.agents)
    assert key_of(dilemma_chart(dilemma, COLORS)) == ""


@pytest.mark.parametrize(("seeds", "verdict"), [(5, None), (20, False)])
def test_one_reward_in_every_run_needs_many_seeds_to_say_no(seeds, verdict):
    run = RunMeans(np.ones(2), False, {"coins": 1, "own_coins": None}, {})
    dilemma = Dilemma(COINS, {mix: dict.fromkeys(range(seeds), run) for mix in mixes_for(2)})
    assert dilemma.verdict is verdict
    assert "never changes an agent's reward" in answer(dilemma).reasons[0]


@pytest.mark.parametrize("scenario", [COINS, COMMONS], ids=["two", "four"])
@pytest.mark.parametrize("seeds", [0, 1])
def test_fewer_than_two_seeds_cannot_tell_and_draw_no_arrow(scenario, seeds):
    dilemma = played(lambda seat, mutualist, others: 9 * others - 5 * mutualist, scenario, seeds)
    assert dilemma.verdict is None
    assert answer(dilemma).verdict.startswith("Cannot tell")
    assert "arrow" not in key_of(dilemma_chart(dilemma, COLORS))


def test_a_seed_that_one_mix_lacks_is_left_out_for_all():
    dilemma = played(PRISONERS, seeds=4, missing=(Mix.of(2, (1,)), 2))
    assert dilemma.seeds == [0, 1, 3]
    assert dilemma.everyone.selfish.runs == 3


def test_seats_are_shuffled_evenly_and_each_mix_adds_one_mutualist():
    pairs = Counter(Mix(4, 2).seats(seed) for seed in range(600))
    assert len(pairs) == 6
    assert min(pairs.values()) > 70
    assert all(set(Mix(4, 2).seats(seed)) < set(Mix(4, 3).seats(seed)) for seed in range(20))


def test_a_crowd_gets_only_a_few_mixes():
    assert counts_of_others(8) == list(range(8))
    assert counts_of_others(65) == [0, 16, 32, 48, 64]
    assert len(mixes_for(65)) == 10


def test_seating_replaces_any_strategy():
    scenario = COMMONS.with_learners("symbiotic").with_strategies("reciprocity")
    assert mix_of(scenario) is None
    assert mix_of(seated(scenario, (1, 3))) == Mix(4, 2)
    assert seated(scenario, (1, 3)).weights(2) == (0, 0, 1, 0)


@pytest.mark.parametrize(
    ("world", "learner", "word"),
    [
        ("goals", "q", "selfish"),
        ("goals", "sociality", "own reward"),
        ("goals", "team", "own reward"),
        ("coins", "team", "selfish"),
    ],
)
def test_an_agent_that_aims_for_the_group_is_not_called_selfish(world, learner, word):
    set_up = load_scenario(world).with_learners(learner).with_strategies(["selfish"])
    assert strategy_word_of(set_up, 0) == strategy_word_of(Simulation(set_up), 0) == word
    grey = (9, 9, 9)
    chart = dilemma_chart(played(PRISONERS, set_up), DilemmaColors(grey, grey, [grey] * 2))
    assert f"'{word}'" in repr(chart)


def test_the_luck_of_a_crowds_seats_is_taken_out():
    luck = np.random.default_rng(0).normal(scale=5, size=20)
    luck -= luck.mean()

    def reward(seat, mutualist, others):
        return luck[seat] + others - mutualist

    dilemma = played(reward, with_population(COMMONS, 20), noise=0.1)
    assert [switch.others for switch in dilemma.rows] == [0, 5, 10, 14, 19]
    for switch, row in dilemma.rows.items():
        assert row.selfish.mean == pytest.approx(switch.others, abs=0.1)
        assert row.gain.mean == pytest.approx(1, abs=0.1)
    verdict, (_, on_the_others, _) = answer(dilemma)
    assert "turning selfish, in every mix tried." in verdict
    assert "If 5 turn selfish, that brings the remaining mutualists down from 18.0 to 13.0" in (
        on_the_others
    )
