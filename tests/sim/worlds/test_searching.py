"""The quick searches give what going through every cell and every agent would."""

import random

import numpy as np
import pytest

import symbiolab
from sim.compiling.modes import compiler_is_off
from sim.engine import grid
from sim.engine.layout import NONE
from sim.running.simulation import Simulation
from sim.worlds.contract.searching import SIDEWAYS

ORDERS = [leaning | sideways for leaning in grid.LEANINGS for sideways in (0, SIDEWAYS)]


def crowd(world, learner="q", population=24, **counts):
    room = symbiolab.random_map(world, 1, rows=26, columns=30, **counts)
    return Simulation(symbiolab.Run(room, population=population, learner=learner).scenario)


def in_order(origin, cells, order):
    def turn(cell):
        (row, column), (top, left) = grid.position(cell), grid.position(origin)
        major, minor = (column, row) if order & SIDEWAYS else (row, column)
        ties = -major if order & grid.STRIDE else major, -minor if order & 1 else minor
        return abs(row - top) + abs(column - left), ties

    return sorted(cells, key=turn)


@pytest.mark.parametrize("pieces", [0, 5, 17, 300])
@pytest.mark.parametrize("side", [20, 90])
def test_things_are_found_in_order_after_any_changes(pieces, side):
    room = symbiolab.random_map("garbage", 1, rows=side, columns=side, walls=0, trash=20)
    world, draws = Simulation(room).world, random.Random(pieces)
    cells = [grid.cell_at(row, column) for row in range(side) for column in range(side)]
    for row, column, _ in world.lying("trash"):
        world.clear(grid.cell_at(row, column))
    for cell in draws.sample(cells, 30):
        world.put(cell, "charger")
    for cell in (trash := draws.sample(cells, pieces)):
        world.put(cell, "trash")
    assert world.present_count("trash") == pieces
    assert world.present_count("charger") == len(world.lying("charger"))
    for origin in cells[0], cells[-1], *draws.sample(cells, 4):
        for order in ORDERS:
            found = [NONE]
            for _ in range(min(pieces + 1, 6)):
                found.append(world._nearest_thing(origin, 0, world._CODES[:2], order, found[-1]))
            assert found[1:] == [*in_order(origin, trash, order), NONE][:6]
        first, second, *_ = [*in_order(origin, trash, 0), origin, origin]
        assert world.nearest(origin, "trash") == first
        assert world.nearest(origin, "trash", but=first) == second


@pytest.mark.parametrize("population", [9, 120])
def test_the_nearest_agent_and_the_lots_are_right_where_agents_share_cells(population):
    run = crowd("commons", population=population)
    run.advance(30)
    cells = run.agents["cell"].tolist()
    for agent in run.agents:
        others = cells[: agent.index] + cells[agent.index + 1 :]
        for order in ORDERS[::3]:
            assert run.world._nearest_other(agent, order) == in_order(agent.cell, others, order)[0]
        assert run.world.agents_in(agent.cell) == cells.count(agent.cell)
        assert run.world.draw_lots(agent.cell).cell == agent.cell


@pytest.mark.parametrize("world", ["garbage", "commons"])
def test_a_crowd_senses_what_it_would_without_the_shortcuts(world):
    run = crowd(world, "symbiotic", 60)
    for _ in range(12):
        run.advance(7)
        fresh = run.copy()
        fresh.world._assume_any_cell_changed()
        fresh.refresh()
        fresh.world._update_senses()
        assert np.array_equal(fresh.agents["words"], run.agents["words"])


@pytest.mark.parametrize("world", ["garbage", "commons"])
def test_a_network_in_a_crowd_gets_the_inputs_that_going_through_all_agents_gives(world):
    run = crowd(world, "neural", 120)
    run.advance(20)
    observations = run.prepare().binding.observations.values()
    quick = [each.inputs for each in observations]
    run.world._standing_is_right = False
    assert [each.inputs for each in observations] == quick


@pytest.mark.skipif(compiler_is_off(), reason="it tests the compiler")
@pytest.mark.parametrize("world", ["garbage", "goals", "coins", "commons"])
def test_a_crowd_is_compiled_and_does_as_python_does(world):
    compiled, plain = crowd(world), crowd(world)
    plain.kept_plain = frozenset([world, "q"])
    for each in compiled, plain:
        each.advance(25)
    assert plain.prepare().binding.plain_hooks
    assert not compiled.prepare().binding.plain_hooks
    assert compiled.digest() == plain.digest()
