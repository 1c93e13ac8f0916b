from collections import Counter

import pytest

from benchmarks.scaling import large_scenario
from sim.engine import grid
from sim.engine.grid import EAST, NORTH, SOUTH, WEST, cell_at
from sim.engine.layout import FULL_VIEW, SELF_VIEW
from sim.inspection.present.explanation import explain
from sim.running.edits import SetGauge, apply_edit
from sim.running.simulation import Simulation
from sim.worlds.garbage.senses import AHEAD, BEHIND, LEFT, RIGHT, direction
from sim.worlds.garbage.world import WAIT
from tests.helpers import events, simulation, steer, tally
from tests.sim.worlds.film import board, check_film


def test_a_robot_holds_two_pieces_and_a_delivery_pays_the_places_owner():
    run = simulation("garbage", "a***2\nb...1")
    check_film(
        run,
        ("right wait", "a***2/b...1", [0, 0]),
        ("forward wait", ".a**2/b...1", [10, 0]),
        ("forward wait", "..a*2/b...1", [10, 0]),
        ("forward wait", "...a2/b...1", [0, 0]),
        ("forward wait", "...*a/b...1", [0, 200]),
    )
    assert run.agents["paid"][:, :2].tolist() == [[0, 200], [0, 0]]
    assert tally(run, "delivered") == [0, 2]
    assert run.agents["energy"].tolist() == [100 - 1 - 4 * 3, 100]


def test_borders_walls_and_robots_block_at_full_cost():
    run = simulation("garbage", "ab#\n12.")
    check_film(run, ("forward right", "ab#/12.", [0, 0]), ("right forward", "ab#/12.", [0, 0]))
    assert events(run, 1) == ["hit-wall"]
    check_film(run, ("forward wait", "ab#/12.", [0, 0]))
    assert events(run) == ["blocked"]
    assert run.agents["energy"].tolist() == [93, 96]


def test_a_charger_adds_up_to_ten_and_pays_a_tenth_of_it():
    run = simulation("garbage", "+\na\n1")
    steer(run, *["left"] * 12)
    check_film(run, ("forward", "a/./1", [1]), ("wait", "a/./1", [0.5]), ("wait", "a/./1", [0]))
    assert run.agents[0].energy == 100


def test_an_action_that_cannot_be_paid_for_does_nothing():
    run = simulation("garbage", ".\n.\na\n1", energy=4)
    steer(run, "forward")
    assert (run.agents[0].stranded, events(run)) == (True, ["moved", "stranded"])
    check_film(run, ("forward", "./a/./1", [0]))
    assert (run.agents[0].energy, events(run)) == (1, ["too-tired"])
    steer(run, "right", "right")
    assert (run.agents[0].energy, run.agents[0].heading) == (0, EAST)


def test_a_robot_on_a_charger_is_not_stranded():
    run = simulation("garbage", "+\na\n1", energy=3, charge_rate=1)
    steer(run, "forward")
    assert (run.agents[0].energy, run.agents[0].stranded) == (1, False)


def test_a_robot_that_is_given_energy_is_no_longer_stranded():
    run = simulation("garbage", ".\na\n1", energy=4)
    steer(run, "forward")
    apply_edit(run, SetGauge((0,), "energy", 4))
    assert run.world.describe_episode() == "0 of 0 delivered"


def test_robots_act_in_a_fair_random_order():
    run, boards = simulation("garbage", "a.b\n1.2", max_steps=2), Counter()
    for _ in range(200):
        steer(run, "right left", "forward forward")
        boards[board(run)] += 1
    assert boards.keys() == {".ab/1.2", "ab./1.2"}
    assert 75 < boards[".ab/1.2"] < 125


def test_everything_is_reset_each_episode():
    run = simulation("garbage", "*\na\n1", max_steps=2)
    steer(run, "forward", "left")
    check_film(run, ("wait", "*/a/1", [0]))
    agent = run.agents[0]
    assert (agent.energy, agent.held, agent.heading, agent.score) == (100, 0, NORTH, 0)


@pytest.mark.parametrize(
    ("offset", "heading", "expected"),
    [
        ((-3, 1), NORTH, AHEAD),
        ((-3, 1), EAST, LEFT),
        ((-3, 1), SOUTH, BEHIND),
        ((-3, 1), WEST, RIGHT),
        ((1, 2), NORTH, RIGHT),
        ((-2, 2), NORTH, AHEAD),
        ((2, -2), NORTH, BEHIND),
        ((2, -2), EAST, BEHIND),
        ((0, 0), SOUTH, AHEAD),
    ],
)
def test_a_direction_goes_by_the_larger_part_of_the_offset(offset, heading, expected):
    assert direction(cell_at(5, 5), heading, cell_at(5 + offset[0], 5 + offset[1])) == expected


def test_each_task_sees_the_inputs_of_the_papers_table():
    run = simulation("garbage", ".*..\nba+.\n.1.2")
    steer(run, "wait wait")
    beside = "next to it: trash ahead, A's place behind, charger right, obstacle left"
    assert [table.saw for table in explain(run, 0).tables] == [
        [beside, "nearest trash ahead", "A's place behind", "holding 0"],
        [beside, "nearest trash ahead", "B's place right", "holding 0"],
        [beside, "charger right", "energy high"],
    ]


@pytest.mark.parametrize(
    ("picture", "expected"),
    [("*.a.*\n..1..", "left"), ("..a.*\n*.1..", "right"), (".a*\n.*1", "right")],
)
def test_the_nearest_trash_is_by_distance_then_reading_order(picture, expected):
    run = simulation("garbage", picture)
    steer(run, "wait")
    assert f"nearest trash {expected}" in explain(run, 0).saw


def test_with_no_trash_left_its_direction_reads_ahead():
    run = simulation("garbage", "*\na\n1")
    steer(run, "forward")
    assert "nearest trash ahead" in explain(run, 0).saw
    steer(run, "wait")
    assert "no trash, which reads as ahead" in explain(run, 0).saw
    assert run.world.plan.sensing.read(run.turns[0].words, FULL_VIEW)["trash", 0] == AHEAD


def test_a_robot_sees_that_another_has_taken_its_nearest_piece():
    run = simulation("garbage", "*.a..*\nb.12..")
    steer(run, "wait forward", "wait wait")
    assert "nearest trash right" in explain(run, 0).saw


def test_trash_comes_back_to_its_own_cell_once_the_robot_has_left():
    run = simulation("garbage", ".\n*\na\n1", regrow=1)
    check_film(run, ("forward", "./a/./1", [10]), ("wait", "./a/./1", [0]))
    check_film(run, ("forward", "a/*/./1", [0]))
    assert "no trash, which reads as ahead" in explain(run, 0).saw
    assert run.world.describe_episode() == "0 of 2 delivered"


def test_trash_comes_back_at_the_given_chance():
    run, returns = simulation("garbage", "*\n*\na\n1", regrow=0.25, max_steps=1000), 0
    for _ in range(400):
        for row in 0, 1:
            run.world.clear(cell_at(row, 0))
        steer(run, "wait")
        returns += len(run.world.lying("trash"))
    assert 160 < returns < 240


def test_a_robot_that_stands_still_sees_a_piece_come_back():
    run = simulation("garbage", "*.a...*\n...1...", regrow=0.1)
    run.world.clear(cell_at(0, 0))
    steer(run, "wait")
    assert "nearest trash right" in explain(run, 0).saw
    while len(run.world.lying("trash")) < 2:
        run.turns[0].steered = WAIT  # an edit would have it look again anyway
        run.advance(1)
    run.advance(1)
    assert "nearest trash left" in explain(run, 0).saw


def test_trash_that_is_put_down_or_taken_away_is_counted_as_it_lies():
    run = simulation("garbage", "*..\na..\n1.*", max_steps=2)
    steer(run, "forward")
    run.world.clear(cell_at(2, 2))
    for row in range(3):
        run.world.put(cell_at(row, 1), "trash")
    steer(run, "wait")
    assert (run.world.cost, run.world.describe_episode()) == (4, "0 of 4 delivered")


@pytest.mark.parametrize(
    ("energy", "level"), [(29, "low"), (30, "middle"), (70, "middle"), (71, "high")]
)
def test_energy_levels(energy, level):
    run = simulation("garbage", "a1", energy=energy)
    steer(run, "wait")
    assert f"energy {level}" in explain(run, 0).saw


@pytest.mark.parametrize("full", [1, 9, 100, 999_999])
def test_the_battery_is_sensed_in_ten_equal_levels(full):
    run = simulation("garbage", "a1", energy=full)
    edges = (full * tenth // 10 + more for tenth in range(11) for more in (0, 1))
    for energy in (each for each in edges if each <= full):
        apply_edit(run, SetGauge((0,), "energy", energy))
        steer(run, "wait")
        seen = run.world.plan.sensing.read(run.turns[0].words, SELF_VIEW)
        assert (seen["battery", 0], seen["stranded", 0]) == (10 * energy // (full + 1), energy < 3)


@pytest.mark.parametrize("added", [0, 5, 40])
@pytest.mark.parametrize("pieces", [1, 17, 200])
def test_the_nearest_of_many_is_by_steps_and_then_reading_order(pieces, added):
    world = Simulation(large_scenario("garbage", 20, 2, pieces)).world
    for _ in range(added):
        world.put(world.free_cell(), "trash")
    trash = [grid.cell_at(row, column) for row, column, _ in world.lying("trash")]
    for gone in trash[1::3]:
        world.clear(gone)
        trash.remove(gone)
    assert world.present_count("trash") == len(trash)
    for cell in (grid.cell_at(row, column) for row in range(20) for column in range(20)):
        expected = min((world.distance(cell, each), each) for each in trash)[1]
        assert world.nearest(cell, "trash") == expected
