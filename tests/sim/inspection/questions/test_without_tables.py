"""Each question is true of a learner with no tables, or says that it does not apply."""

import math

import numpy as np
import pytest

from sim.support.errors import UserError
from symbiolab import Run
from tests.data.learners.tableless import WallShy, Wanderer
from tests.helpers import command, scenario

ROOM = "..#..\n*.a..\n1...+"


@pytest.fixture(scope="module")
def network():
    return Run("coins", learner="neural").train(3).step(5)


@pytest.mark.parametrize(
    "question", ["value_history", "follow_value", "where_else", "tables", "decisions"]
)
def test_a_question_about_tables_does_not_apply(network, question):
    with pytest.raises(UserError, match="does not apply to Neural"):
        getattr(network, question)("a")


def test_a_networks_belief_is_the_value_that_it_chose_by(network):
    believed = [each.believed for each in network.was_it_right("a", 2).prospects.values()]
    found = network.explain("a")
    assert believed == [each for each in found.deciding if each is not None]
    assert any(believed)
    assert set(found.saw) <= {each.words for each in network.sways("a").influences}
    assert "its weight on the others: 1" in found.saw
    assert network.value_history("a", "weights").values[-1].tolist() == [1, 1]


@pytest.mark.parametrize("turns", range(4))
def test_the_input_that_sways_a_choice_is_found_where_it_lies(turns):
    run = Run(scenario("garbage", "..#..\n.#a#.\n*.#.1"), learner=WallShy)
    run.step(turns + 1)  # It faces a wall each time, and so turns right.
    found = run.sways("a")
    wall, *others = found.influences
    # “right” leads by 1 − 0 with the wall, and by 1 − 2 without.
    assert wall[:4] == ("wall 1 ahead", 2, "forward", (1, 0))
    assert not any(each.lead for each in others)
    facing = run._simulation.agents[0].heading_before
    assert wall.cell == [(0, 2), (1, 3), (2, 2), (1, 1)][facing] == found.view[1][2].cell
    assert found.sentence == (
        "What spoke most for “right” was the input “wall 1 ahead”. "
        "Without that, it would prefer “forward”."
    )


def test_a_learner_with_no_values_shows_none():
    run = Run(scenario("garbage", ROOM, max_steps=10), learner=Wanderer).step(3)
    found = run.explain("a")
    assert found.deciding == [None] * 4
    assert "gives its actions no values" in str(found)
    judged = run.was_it_right("a", 2)
    assert all(math.isnan(each.believed) for each in judged.prospects.values())
    assert "has no beliefs" in str(judged)
    assert "nan" not in str(run.what_if("a", 2))
    for question in run.values, run.misjudgements, run.sways:
        with pytest.raises(UserError, match="no values"):
            question("a")


def test_the_command_explains_a_network(capsys):
    asked = "explain", "coins", "--learner", "neural", "--train", 2, "--agent", "a", "--ask"
    (answers,) = command(capsys, *asked, "sways,memory", "--json").json["answers"]
    assert answers["sways"]["sentence"] in command(capsys, *asked, "sways").out


def test_on_new_maps_routes_are_of_one_episode_and_cells_are_not_compared():
    run = Run("garbage", settings={"new_maps": True}).train(3)
    assert str(run.routes("a")).endswith("so only the last is counted.")
    routes = run.routes("a")
    assert (routes.episodes, np.sum(routes.time)) == ((3, 3), 100)
    with pytest.raises(UserError, match="does not apply to new maps"):
        run.where_else("a")
