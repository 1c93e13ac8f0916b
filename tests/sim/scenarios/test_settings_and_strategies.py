"""Reading settings and strategies from text, files and Python."""

import math

import numpy as np
import pytest

from sim.scenarios.reading import load_scenario
from sim.strategies.weights import describe_strategy, known_strategy, parse_strategy
from sim.support.errors import UserError
from tests.helpers import SETTINGS

NUMBERS = [setting for setting in SETTINGS.values() if setting.kind in (int, float)]


@pytest.mark.parametrize(
    ("name", "given", "value"),
    [
        ("alpha", " 1e-1 ", 0.1),
        ("alpha", 1, 1.0),
        ("alpha", np.float32(0.5), 0.5),
        ("max_steps", "1_000", 1000),
        ("max_steps", np.int64(7), 7),
        ("as_printed", "TRUE", True),
        ("as_printed", "false", False),
        ("credit", "Caused", "caused"),
    ],
)
def test_a_setting_is_read_as_its_own_kind(name, given, value):
    parsed = SETTINGS[name].parse(given)
    assert (parsed, type(parsed)) == (value, type(value))


@pytest.mark.parametrize(
    ("name", "given"),
    [("max_steps", 2.5), ("max_steps", "2.5"), ("as_printed", "maybe"), ("alpha", "0,5")],
)
def test_a_setting_is_never_rounded_or_guessed(name, given):
    with pytest.raises(UserError, match=f"{name} must be"):
        SETTINGS[name].parse(given)


@pytest.mark.parametrize("setting", NUMBERS, ids=lambda setting: setting.name)
def test_every_number_is_held_to_its_range(setting):
    for allowed in setting.low, setting.high, *map(setting.default_in, ("goals", "garbage")):
        assert setting.parse(allowed) == allowed
    for refused in setting.low - 1, setting.high + 1, math.nan, "nan", math.inf, True, "", None:
        with pytest.raises(UserError, match=f"{setting.name} must be"):
            setting.parse(refused)


def test_the_later_assignment_wins_for_those_whom_it_names():
    goals = load_scenario("goals")
    own = goals.with_assignments(["Epsilon-Decay=0.5", "B.epsilon_decay=0.25"])
    assert [own.value("epsilon_decay", agent) for agent in (0, 1)] == [0.5, 0.25]
    shared = own.with_assignments(["epsilon_decay=0.75"])
    assert [shared.value("epsilon_decay", agent) for agent in (0, 1)] == [0.75, 0.75]
    assert goals.value("epsilon_decay", 1) == 0.9977


@pytest.mark.parametrize(
    ("given", "weights", "words"),
    [
        ("Self Improvement", (0, 1, 0), "self-improvement"),
        ("mutualism", (1, 1, 1), "mutualism"),
        ("altruism", (1, -1, 1), "altruism"),
        ("self_deterioration", (0, -1, 0), "self-deterioration"),
        ("harm", (-1, -1, -1), "harm"),
        ("1:-1", (-1, 1, -1), "predation"),
        ({"own": 1, "others": 0.3}, (0.3, 1, 0.3), "(1, 0.3)"),
        ({"C": 0.0, "a": -1.0, "b": 0.5}, (-1, 0.5, 0), "(-1, 0.5, 0)"),
    ],
)
def test_a_strategy_for_the_second_of_three_agents(given, weights, words):
    assert parse_strategy(given, 1, 3) == weights
    assert describe_strategy(weights, 1, len(weights)) == words


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ("mutalism", "Did you mean 'mutualism'"),
        ({}, "either for own and others, or for a, b"),
        ({"own": 1, "others": 0, "a": 1}, "either for own and others"),
        ([[1, 0]], "a row for each agent"),
        ({"own": 1, "other": 0}, "Did you mean 'others'"),
        ({"own": math.nan, "others": 0}, "from -1 to 1"),
        ("1:0:1", "from -1 to 1"),
        ([1, 0, 0, 0], "give up to"),
    ],
)
def test_a_bad_strategy_is_refused(given, words):
    with pytest.raises(UserError, match=words):
        parse_strategy(given, 0, 2)


def test_a_strategy_can_be_given_by_the_name_that_the_window_shows():
    garbage = load_scenario("garbage")
    everyday = garbage.with_strategies("Selfish, mutualist")
    assert everyday == garbage.with_strategies("self-improvement,mutualism")
    assert known_strategy("selfish", ["self-improvement", "Selfish"]) == "Selfish"
