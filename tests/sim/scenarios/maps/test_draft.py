import pytest

from sim.plugins.built_in import WORLDS
from sim.scenarios.maps.draft import MapDraft
from sim.support.errors import UserError
from sim.worlds.contract.maps import Map


def draft(picture, world="goals"):
    return MapDraft(WORLDS[world], Map(tuple(picture.split("/"))))


def test_a_stroke_is_one_undo():
    drawing = draft("a.../...1")
    drawing.paint([(0, 1)], "#")
    drawing.paint([(0, 2), (0, 3)], "#", continuing=True)
    drawing.paint([(1, 0)], "#")
    drawing.undo()
    assert drawing.map.rows == ("a###", "...1")
    drawing.undo()
    assert drawing.map.rows == ("a...", "...1")
    drawing.undo(redo=True)
    assert drawing.map.rows == ("a###", "...1")


def test_a_start_is_moved_and_rubs_out_nothing_on_its_way():
    drawing = draft("a#.1")
    drawing.paint([(0, 1)], "a")
    drawing.paint([(0, 2)], "a", continuing=True)
    assert drawing.map.rows == (".#a1",)


def test_resizing_and_changing_the_number_of_agents():
    drawing = draft("a1")
    with pytest.raises(UserError, match="no room"):
        drawing.add_agent()
    drawing.resize(2, 3)
    drawing.add_agent()
    assert (drawing.map.rows, drawing.problems) == (("a1b", "..2"), [])
    drawing.remove_agent()
    drawing.resize(0, 600)
    assert drawing.map.rows == ("a1" + "." * 510,)


def test_a_population_replaces_letters_beyond_eight_and_is_undone_like_a_stroke():
    drawing = draft("a..../...../...../....1")
    drawing.set_agents(3)
    assert (drawing.agent_count, drawing.population) == (3, 0)
    drawing.set_agents("10")
    assert (drawing.agent_count, drawing.population, drawing.problems) == (3, 10, [])
    assert len(drawing.with_everyone().starts) == 10
    drawing.set_agents(11)
    assert drawing.problems[0].startswith("A population of 11 needs 16 free floor cells")
    with pytest.raises(UserError, match="256"):
        drawing.set_agents(257)
    drawing.set_agents(2)
    assert (drawing.agent_count, drawing.population) == (2, 0)
    drawing.undo()
    assert (drawing.agent_count, drawing.population) == (3, 11)


@pytest.mark.parametrize(
    ("picture", "world", "problem"),
    [
        ("a1#2", "goals", "No agent can reach goal 2."),
        ("ab1#2", "goals", "A is walled in with too few goals."),
        ("..1", "goals", "There is no start."),
        ("ab*1", "garbage", "Agent B has no collecting place."),
        ("a*#1", "garbage", "A cannot reach any collecting place."),
        ("a1#*", "garbage", "There is no trash that an agent can reach."),
    ],
)
def test_it_says_what_makes_a_map_unplayable(picture, world, problem):
    assert draft(picture, world).problems[0].startswith(problem)
