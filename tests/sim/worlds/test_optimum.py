from itertools import permutations, product
from random import Random

import pytest

from sim.scenarios.reading import load_scenario
from sim.worlds.contract.declarations import Optimum
from sim.worlds.contract.maps import Map
from sim.worlds.contract.optimum import optimum, optimum_so_far
from sim.worlds.goals import optimum as module
from tests.helpers import command, scenario, simulation, steer


@pytest.mark.parametrize(
    ("picture", "steps"),
    [
        ("a..1", 3),
        ("1.\n.a", 2),
        ("a#1", None),
        ("a1.2", 1),
        ("ab1.2", 4),  # b cannot pass goal 1 before a has reached it
        ("2.1a....b", 8),
        ("a.1.2\n#b###", 4),  # they enter goal 1 together, and the loser goes on
        ("a1#b\n2###", None),
    ],
)
def test_by_hand(picture, steps):
    assert optimum(scenario("goals", picture).world) == Optimum(steps, exact=True)


def test_nagayukis_task_takes_four_steps_at_best():
    assert str(optimum(load_scenario("goals").world)) == "best possible: 4 steps"


def test_the_engine_lets_two_enter_a_goal_together_and_one_go_on():
    run = simulation("goals", "a.1.2\n#b###", "q")
    steer(run, "right up", *["right right"] * 3)
    assert (run.world.terminated, run.world.episode_step) == (True, 4)


def searched(layout):
    return next(filter(None, module.searching_optimum(layout)))


def by_playing(layout):
    """Every joint move, and every way that the lots can fall."""
    states = {tuple((start, False) for start in layout.starts)}
    seen, steps = set(states), 0
    while states and not any(all(done for _, done in state) for state in states):
        states = {after for state in states for after in successors(layout, state)} - seen
        seen |= states
        steps += 1
    return steps if states else None


def successors(layout, state):
    free = set(layout.goals) - {cell for cell, done in state if done}
    moves = [
        [cell]
        + [
            (cell[0] + down, cell[1] + across)
            for down, across in ((0, 1), (1, 0), (0, -1), (-1, 0))
            if not done and layout.is_open(cell[0] + down, cell[1] + across)
        ]
        for cell, done in state
    ]
    for cells in product(*moves):
        rivals = [[i for i, cell in enumerate(cells) if cell == goal] for goal in free & set(cells)]
        for winners in product(*rivals):
            yield tuple((cell, state[i][1] or i in winners) for i, cell in enumerate(cells))


def ignoring_claims(layout):
    reached = [layout.distances(start) for start in layout.starts]
    return min(
        max(
            found[goal] if found[goal] >= 0 else 99
            for found, goal in zip(reached, goals, strict=False)
        )
        for goals in permutations(layout.goals)
    )


def cramped_maps(count):
    random = Random(0)
    for _ in range(count):
        things = random.choice(["ab12", "ab123", "abc123", "abc1234"]) + "#" * random.randrange(4)
        cells = "".join(random.sample(things.ljust(12, "."), 12))
        width = random.choice([4, 6])
        yield Map(tuple(cells[start : start + width] for start in range(0, 12, width)))


@pytest.mark.slow
def test_it_agrees_with_playing_every_move():
    layouts = list(cramped_maps(400))
    for layout in layouts:
        assert searched(layout) == Optimum(by_playing(layout), exact=True), str(layout)
    assert any((searched(each).steps or 0) > ignoring_claims(each) for each in layouts)


def test_a_search_that_is_too_long_gives_the_bound_and_says_so(monkeypatch):
    layout = Map(("a.1..2",))
    monkeypatch.setattr(module, "MOST_ASSIGNMENTS", 0)
    assert str(searched(layout)) == "lower bound: 2 steps"
    for layout in cramped_maps(50):
        if (least := ignoring_claims(layout)) < 99:
            assert searched(layout) == Optimum(least, exact=False)


def test_a_large_maze_is_worked_out_in_many_slices():
    rows = ["." * 128, "#" * 127 + ".", "." * 128, "." + "#" * 127] * 32
    rows[0], rows[-2] = "abcdefgh".ljust(128, "."), "12345678".ljust(128, ".")
    layout, calls = Map(tuple(rows)), 1
    world = scenario("goals", str(layout)).world
    while (found := optimum_so_far(world, 1)) is None:
        calls += 1
    assert calls > 50
    # The nearest agent, H, takes the farthest goal.
    assert found.steps == layout.distances(layout.starts[-1])[layout.goals[0]]


def test_reports_give_it(capsys):
    train = "train", "goals", "--episodes", 5
    assert command(capsys, *train, "--json").json["yardstick"] == {"steps": 4, "exact": True}
    assert "Best possible: 4 steps." in " ".join(command(capsys, *train).out.split())
