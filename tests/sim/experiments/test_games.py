import numpy as np

from sim.experiments.analysis.games import Game

DILEMMA = [[(3, 3), (0, 5)], [(5, 0), (1, 1)]]


def game(payoffs, seeds=20):
    return Game(np.repeat(np.array(payoffs, float)[:, :, None], seeds, axis=2))


def test_the_prisoners_dilemma_has_one_equilibrium_and_it_is_off_the_front():
    found = game(DILEMMA)
    assert found.equilibria == [(1, 1)]
    assert found.uncertain_equilibria == found.possible_equilibria == []
    assert found.pareto_front == [(0, 0), (0, 1), (1, 0)]


def test_matching_pennies_has_no_pure_equilibrium():
    assert game([[(1, -1), (-1, 1)], [(-1, 1), (1, -1)]]).equilibria == []


def test_each_player_switches_along_its_own_axis():
    assert game([[(1, 0), (1, 2)], [(0, 0), (0, 2)]]).equilibria == [(0, 1)]


def test_ties_are_equilibria_even_after_rounding():
    found = game([[(0.3, 1), (0.3, 1)], [(0.1 + 0.2, 1), (0.3, 1)]])
    assert found.equilibria == found.pareto_front == found.cells


def test_noise_that_could_reverse_a_switch_is_reported_on_both_sides():
    samples = game(DILEMMA).samples
    samples[0, 1, :, 0] += np.tile([10, -10], 10)
    found = Game(samples)
    assert found.equilibria == found.uncertain_equilibria == [(1, 1)]
    assert found.possible_equilibria == [(0, 1)]


def test_one_seed_makes_no_equilibrium_firm():
    assert game(DILEMMA, seeds=1).uncertain_equilibria == [(1, 1)]
