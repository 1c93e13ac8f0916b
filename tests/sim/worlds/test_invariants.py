import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from sim.engine import grid
from sim.engine.layout import AGENT_LETTERS, NONE
from sim.plugins.built_in import LEARNERS, STRATEGY_PLUGINS
from sim.worlds.commons.world import groves_of
from tests.helpers import simulation, tally


@st.composite
def runs(draw, world):
    count, width = draw(st.integers(1, 8)), draw(st.integers(2, 6))
    things = {"garbage": "**+", "commons": "****"}.get(world, "")
    filling = draw(st.text(f"...#{things}", min_size=4, max_size=30))
    numbered = "12345678"[:count] if world in ("goals", "garbage") else "."
    cells = AGENT_LETTERS[:count] + numbered + filling
    cells = "".join(draw(st.permutations(cells + "." * (-len(cells) % width))))
    picture = "\n".join(cells[start : start + width] for start in range(0, len(cells), width))
    names = (
        ",".join(draw(st.lists(st.sampled_from(list(known)), min_size=count, max_size=count)))
        for known in (LEARNERS, STRATEGY_PLUGINS)
    )
    settings = {"slip": draw(st.sampled_from([0, 0.3])), "random_starts": draw(st.booleans())}
    seed = draw(st.integers(0, 99))
    return simulation(world, picture, *names, seed=seed, epsilon=0.5, max_steps=60, **settings)


def walk(run):
    for _ in range(150):
        run.advance(1)
        for before, after in zip(run.agents["cell_before"], run.agents["cell"], strict=True):
            assert run.scenario.map.is_open(*grid.position(after))
            assert np.abs(np.subtract(grid.position(before), grid.position(after))).sum() <= 1
        yield run.agents


@settings(max_examples=30)
@given(runs("garbage"))
def test_trash_is_conserved_and_energy_stays_in_range(run):
    for agents in walk(run):
        lying = len(run.world.lying("trash"))
        assert lying + agents["held"].sum() + sum(tally(run, "delivered")) == str(
            run.scenario.map
        ).count("*")
        assert 0 <= agents["energy"].min() <= agents["energy"].max() <= 100
        assert agents["held"].max() <= 2
        assert len(set(agents["cell"])) == len(agents)


@settings(max_examples=30)
@given(runs("goals"))
def test_a_goal_has_one_holder_who_stays_on_it(run):
    for agents in walk(run):
        holders = [agent for agent in agents if agent.goal != NONE]
        assert len({each.goal for each in holders}) == len(holders) == agents["score"].sum()
        assert all(each.cell == run.world.goal_cell(each.goal) for each in holders)
        assert run.world.terminated == (len(holders) == len(agents))


@settings(max_examples=30)
@given(runs("coins"))
def test_there_is_always_one_coin_and_no_agent_stands_on_it(run):
    for agents in walk(run):
        ((row, column, owner),) = run.world.lying("coin")
        assert grid.cell_at(row, column) not in agents["cell"]
        assert 0 <= owner < len(agents)
        coins, own = sum(tally(run, "coins")), sum(tally(run, "own_coins"))
        assert agents["score"].sum() == own - (coins - own)


@settings(max_examples=30)
@given(runs("commons"))
def test_a_tree_is_dead_just_if_its_grove_has_no_apple(run):
    trees, groves = run.scenario.map.find("*"), groves_of(run.scenario.map).tolist()
    grove_of = dict(zip(trees, groves, strict=True))
    for agents in walk(run):
        apples, bare, dead = (
            {(row, column) for row, column, _ in run.world.lying(thing.name)}
            for thing in run.world.legend
        )
        living = {grove_of[each] for each in apples}
        assert apples | bare == {each for each in trees if grove_of[each] in living}
        assert dead == {each for each in trees if grove_of[each] not in living}
        assert apples.isdisjoint(map(grid.position, agents["cell"]))
