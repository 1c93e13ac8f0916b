from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sim.scenarios.maps.random_maps import random_scenario
from sim.scenarios.reading import load_scenario
from sim.support.errors import UserError
from sim.worlds.contract.maps import Map
from tests.helpers import command

SEEDS = st.integers(0, 2**32 - 1)


@settings(max_examples=40)
@given(SEEDS, st.integers(1, 8), st.integers(0, 50))
def test_a_garbage_map_has_what_was_asked_for_all_within_reach(seed, agents, walls):
    layout = random_scenario("garbage", seed, agents=agents, walls=walls).map
    counts = [len(layout.find(character)) for character in "#*+"]
    assert (counts, len(layout.starts), len(layout.goals)) == ([walls, 11, 1], agents, agents)
    assert (layout.distances(layout.starts[0]) >= 0).sum() == 81 - walls


@settings(max_examples=40)
@given(SEEDS, st.integers(0, 14))
def test_no_goal_lies_behind_another(seed, walls):
    layout = random_scenario("goals", seed, agents=3, spare_goals=1, walls=walls).map
    for name, goal in zip("1234", layout.goals, strict=True):
        others_as_walls = {ord(other): "#" for other in "1234" if other != name}
        reached = Map(tuple(row.translate(others_as_walls) for row in layout.rows)).distances(goal)
        assert all(reached[start] > 0 for start in layout.starts)


def test_a_seed_gives_the_same_map_in_every_release():
    assert random_scenario("goals", 0, walls=12, agents=3).map.rows == (
        "####.#.",
        "###3...",
        "2###..1",
        "..bca.#",
    )
    assert len({random_scenario("garbage", seed).map for seed in range(30)}) == 30


def test_things_are_placed_uniformly():
    tiny = {"rows": 2, "columns": 2, "agents": 1, "walls": 1, "trash": 0, "chargers": 0}
    maps = [random_scenario("garbage", seed, **tiny).map for seed in range(400)]
    for character in "a1#":
        counts = Counter(layout.find(character)[0] for layout in maps)
        assert len(counts) == 4
        assert all(65 < count < 135 for count in counts.values())  # four deviations


@pytest.mark.parametrize(
    ("world", "contents", "words"),
    [
        ("garbage", {"walls": 70}, "86 things do not fit on 9 × 9"),
        ("garbage", {"rows": 513}, "from 1 to 512"),
        ("garbage", {"wall": 1}, "Did you mean 'walls'"),
        ("goals", {"trash": 1}, "has no trash"),
        ("goals", {"agents": 8, "spare_goals": 1}, "limit of 8"),
        ("goals", {"rows": 1, "agents": 3}, "goals keep blocking"),
    ],
)
def test_an_impossible_map_is_refused(world, contents, words):
    with pytest.raises(UserError, match=words):
        random_scenario(world, **contents)


def test_the_command_writes_a_scenario_and_replaces_it_only_by_force(capsys, tmp_path):
    path = tmp_path / "map.toml"
    arguments = "random-map", "garbage", "--agents", 3, "--columns", 12, "-o", path
    assert command(capsys, *arguments, "--seed", 5).status == 0
    assert command(capsys, *arguments).status == 2
    assert load_scenario(path) == random_scenario("garbage", 5, agents=3, columns=12)
    assert command(capsys, *arguments, "--force").status == 0
    assert load_scenario(path).name == "random-garbage-0"


@pytest.mark.parametrize("count", [3, 12])
def test_a_thing_that_is_given_twice_is_refused(capsys, count):
    result = command(capsys, "random-map", "garbage", *["--things", f"trash={count}"] * 2)
    assert (result.status, "trash is given twice" in result.err) == (2, True)
