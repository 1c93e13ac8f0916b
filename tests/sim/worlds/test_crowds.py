"""Every world takes a crowd, in which an agent knows two parties: itself and the others."""

import numpy as np
import pytest

import symbiolab
from sim.engine import grid
from sim.engine.layout import ITSELF, OTHERS
from sim.running.groups import present_groups
from sim.support.errors import UserError
from sim.worlds.garbage.senses import direction

STAG_HUNT = "examples/stag_hunt.py:StagHunt"


def crowd(world, population=24, **options):
    room = symbiolab.random_map(world, 1, rows=14, columns=14)
    return symbiolab.Run(room, population=population, **options)


def read(run, agent, name, index=0):
    sensing = run.world.plan.sensing
    view = next(view for view, keys in sensing.views.items() if (name, index) in keys)
    return sensing.read(agent.words, view)[name, index]


@pytest.mark.slow
@pytest.mark.parametrize("world", ["goals", "garbage", "coins", "commons", STAG_HUNT])
def test_a_crowd_rewinds_and_reopens_exactly(world, tmp_path):
    run = crowd(world, learner="symbiotic", seed=3).step(120)
    middle = run.digest()
    run.step(130).save(tmp_path / "crowd.symbio")
    code = {"world": world} if world == STAG_HUNT else {}
    opened = symbiolab.Run.open(tmp_path / "crowd.symbio", **code)
    assert opened.step(50).digest() == run.step(50).digest() != middle
    assert opened.seek(120).digest() == middle
    assert np.array_equal(
        opened._simulation.state.group_curve, run.seek(120)._simulation.state.group_curve
    )


def test_the_seed_places_only_the_agents_that_have_no_letter():
    first, again, other = (crowd("garbage", seed=seed)._simulation for seed in (1, 1, 2))
    drawn, layout = first.scenario.map, first.world.layout
    assert layout == again.world.layout != other.world.layout
    assert layout.starts[:2] == drawn.starts == other.world.layout.starts[:2]
    assert layout.goals[:2] == drawn.goals
    assert len({*layout.starts, *layout.goals}) == 48
    assert all(drawn.picture[cell] == "." for cell in layout.starts[2:] + layout.goals[2:])
    owners = {(row, column): owner for row, column, owner in first.world.lying("collecting place")}
    assert [owners[cell] for cell in layout.goals] == list(range(24))


def test_a_small_population_is_not_a_crowd():
    assert symbiolab.Run("garbage", population=4)._simulation.weights(3) == (1, 1, 1, 1)
    alone = symbiolab.Run("garbage", population=1).scenario
    assert (len(alone.map.starts), len(alone.map.goals), alone.population) == (1, 1, 0)


@pytest.mark.parametrize(
    ("population", "words"), [(257, "from 1 to 256"), (0, "from 1 to 256"), (40, "76 free floor")]
)
def test_a_population_that_does_not_fit_is_refused(population, words):
    with pytest.raises(UserError, match=words):
        symbiolab.Run("garbage", population=population)


def test_a_robot_senses_its_own_place_and_the_nearest_of_another():
    run = crowd("garbage", learner="q")._simulation
    places = [grid.cell_at(*cell) for cell in run.world.layout.goals]
    for _ in range(30):
        run.advance(1)
        cells = run.agents["cell"].tolist()
        assert len(set(cells)) == len(cells)
        assert [run.world.agents_in(cell) for cell in cells] == [1] * len(cells)
        for robot, own in zip(run.agents, places, strict=True):
            others = (each for each in places if each != own)
            nearest = min(others, key=lambda cell: (run.world.distance(robot.cell, cell), cell))
            for party, place in (ITSELF, own), (OTHERS, nearest):
                assert read(run, robot, "place", party) == direction(
                    robot.cell, robot.heading, place
                )


@pytest.mark.parametrize("credit", ["caused", "all"])
def test_a_reward_is_mixed_from_its_own_and_all_the_others(credit):
    run = crowd("coins", 40, strategy="1:0.5", settings={"credit": credit})._simulation
    stolen = 0
    for _ in range(200):
        run.advance(1)
        rewards, paid = run.agents["reward"], run.agents["paid"]
        own, others = (
            (paid[:, 0], paid[:, 1]) if credit == "caused" else (rewards, rewards.sum() - rewards)
        )
        assert np.array_equal(run.turns["reward"], own + 0.5 * others)
        for taker in np.flatnonzero(paid[:, OTHERS]):
            assert rewards[run.agents[taker]._payee] == -2
            stolen += 1
    assert stolen


def test_groups_add_up_to_the_crowd():
    mix = ["selfish"] * 10 + ["mutualism"] * 8 + ["reciprocity"] * 4 + ["1:0.5"] * 2
    run = crowd("garbage", strategy=mix).train(3)._simulation
    groups, scores = run.state.recent_groups(), run.state.recent_episodes().score
    sizes = {name: size for name, size in zip(groups.names, groups.sizes[-1], strict=True) if size}
    assert sizes == {"self-improvement": 10, "mutualism": 8, "reciprocity": 4, "other weights": 2}
    members = present_groups(run.state)
    for group in range(len(groups.names)):
        assert groups.rewards[:, group] == pytest.approx(scores[:, members == group].sum(axis=1))
    assert scores.any()


@pytest.mark.slow
def test_a_crowd_finds_goals():
    run = crowd("goals", learner="symbiotic").train(30)
    assert run.step(1)._simulation.state.recent_episodes().score[-1].tolist() == [1] * 24


@pytest.mark.slow
def test_a_crowd_has_new_maps():
    run = crowd("garbage", settings={"new_maps": True})._simulation
    first = run.world.layout
    run.advance(101)
    assert len({*run.world.layout.starts, *run.world.layout.goals}) == 48
    assert run.world.layout.goals != first.goals
    assert run.world.place_cells.tolist()[:24] == [
        grid.cell_at(*at) for at in run.world.layout.goals
    ]


def test_any_agent_is_named_by_its_number():
    scenario = crowd("garbage", settings={"17.alpha": 0.5, "1.alpha": 0.25}).scenario
    assert [scenario.value("alpha", agent) for agent in (17, 1, 2)] == [0.5, 0.25, 0.1]
    with pytest.raises(UserError, match="0 to 23"):
        scenario.agent_index("24")
