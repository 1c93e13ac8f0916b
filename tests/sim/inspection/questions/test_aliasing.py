import pytest

import symbiolab
from tests.sim.inspection.corridors import corridor, steered, taught


class Blind(symbiolab.Learner):
    tables = "made"


class BlindTogether(Blind):
    shared_tables = True


def test_one_state_that_covers_the_whole_corridor_is_worth_something_only_at_its_end():
    run = steered(corridor("a..1", Blind, gamma=0, alpha=0.5), "stay right right right", 4)
    found = run.where_else("a", episodes=4)
    places = [(each.cell, each.met, each.updates, each.target) for each in found.places]
    assert places == [((0, 0), 8, 4, 0), ((0, 1), 4, 4, 0), ((0, 2), 4, 4, 1)]
    assert found.sentence == (
        "This table cannot tell (0, 2), which teaches that “right” is worth 1, "
        "from (0, 0), which teaches 0."
    )
    assert found.source == "100% of the value came from (0, 2), where it claimed a goal."


def test_a_state_of_one_worth_gets_no_sentence():
    found = taught().where_else("a")
    assert ([each.cell for each in found.places], found.sentence) == ([(0, 3)], "")


def test_shares_of_a_shared_table_count_every_agents_updates():
    run = corridor("a1#b2", BlindTogether, alpha=0.5).steer("right").step()
    # A's update leaves 1/2, and B's halves that and adds 1/2.
    shares = {each.cell: each.share for each in run.where_else("a").places}
    assert shares == pytest.approx({(0, 0): 1 / 3, (0, 3): 2 / 3})
