import numpy as np
import pytest

import symbiolab
from sim.inspection.present.perception import Perception
from sim.learners.contract.inputs import Inputs
from sim.plugins.built_in import WORLDS
from sim.scenarios.maps.random_maps import random_scenario
from sim.support.errors import UserError
from tests.helpers import simulation

PICTURE = """
    .*.2.
    #a..+
    1b...
"""


def facing(heading, strategy=None):
    run = simulation("garbage", PICTURE, "neural", strategy)
    run.agents[0].heading = heading
    return run


def seen(run, agent=0):
    return {each.group.name: each.words for each in Perception(run, agent).seen()}


@pytest.mark.parametrize("heading", range(4))
def test_the_view_turns_with_a_robot(heading):
    own, other = (f"collecting place of {whose}" for whose in ("its own", "another's"))
    facing_up = [
        ["wall"] * 5,
        ["wall", "nothing", "trash", "nothing", other],
        ["wall", "wall", "nothing", "nothing", "nothing"],
        ["wall", own, "other agent", "nothing", "nothing"],
        ["wall"] * 5,
    ]
    assert Perception(facing(heading), 0).view() == np.rot90(facing_up, heading).tolist()


def test_the_inputs_name_its_weights_senses_offsets_and_cells():
    found = seen(facing(1, "-1:0.4"))
    assert {name: words for name, words in found.items() if words != ["wall"]} == {
        "its weight on itself": ["−1"],
        "its weight on the others": ["0.5"],
        "its last action": ["none"],
        "holding": ["0"],
        "energy": ["96–100%"],
        "battery": ["90–100%"],
        "stranded": ["no"],
        "nearest trash": ["0 ahead", "1 left", "1 away"],
        "nearest charger": ["3 ahead", "0 right", "3 away"],
        "nearest collecting place of its own": ["1 behind", "1 right", "2 away"],
        "nearest collecting place of another's": ["2 ahead", "1 left", "3 away"],
        "nearest other agent": ["0 ahead", "1 right", "1 away"],
        "2 ahead, 1 left": ["collecting place of another's"],
        "1 left": ["trash"],
        "1 right": ["other agent"],
        "1 behind, 1 right": ["collecting place of its own"],
    }


def test_the_view_stays_upright_where_agents_do_not_turn_and_a_held_goal_is_passed_over():
    run = simulation("goals", "ab1.......2", "neural")
    assert seen(run)["nearest goal"] == ["0 up", "2 right", "2 away"]
    assert seen(run)["second nearest goal"] == ["0 up", "10 to 11 right", "10 to 11 away"]
    run.turns[0].steered, run.turns[1].steered = 4, 3
    run.advance(1)
    assert seen(run)["nearest goal"] == ["0 up", "10 to 11 right", "10 to 11 away"]
    assert "second nearest goal" not in seen(run)
    assert (seen(run, 1)["2 left"], seen(run, 1)["its last action"]) == (["other agent"], ["right"])


@pytest.mark.parametrize("world", WORLDS)
def test_the_inputs_are_the_same_on_any_map_with_any_number_of_agents(world):
    usual, crowded = random_scenario(world), random_scenario(world, rows=20, columns=30, agents=8)
    assert Inputs(usual.world).names == Inputs(crowded.world).names


def test_the_nearest_things_are_those_that_a_full_search_finds():
    scenario = random_scenario("garbage", 3, rows=30, columns=30, trash=90, agents=8)
    run = symbiolab.Run(scenario.with_learners("neural"))._simulation
    for _ in range(10):
        run.advance(9)
        for agent, observation in run.prepare().binding.observations.items():
            row, column = (
                run.world.row_of(run.agents[agent].cell),
                run.agents[agent].cell % 1024 - 1,
            )
            places = [each for each in run.world.lying("collecting place") if each[2] != agent]
            things = {"trash": run.world.lying("trash"), "collecting place of another's": places}
            for name, cells in things.items():
                least = min(abs(row - r) + abs(column - c) for r, c, _ in cells)
                offset = observation.offset_to(name)
                assert sum(map(abs, offset)) == least
                assert observation.look(*offset) in map(observation.sight, (name, "other agent"))


def test_a_wrong_sight_or_too_little_room_is_refused():
    observation = facing(0).prepare().binding.observations[0]
    with pytest.raises(UserError, match="trash"):
        observation.offset_to("trsh")
    with pytest.raises(UserError, match="not wall"):
        observation.offset_to("wall")
    with pytest.raises(UserError, match="needs room for"):
        observation.write_inputs(np.zeros(3, int))
