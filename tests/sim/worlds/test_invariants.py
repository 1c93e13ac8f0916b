import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from sim.engine import grid
from sim.engine.layout import AGENT_NAMES, NONE
from sim.plugins.built_in import LEARNERS
from sim.strategies.weights import STRATEGIES
from tests.helpers import simulation


@st.composite
def runs(draw, world):
    count, width = draw(st.integers(1, 8)), draw(st.integers(2, 6))
    filling = draw(st.text("...#**+" if world == "garbage" else "...#", min_size=4, max_size=30))
    cells = AGENT_NAMES[:count] + "12345678"[:count] + filling
    cells = "".join(draw(st.permutations(cells + "." * (-len(cells) % width))))
    picture = "\n".join(cells[start : start + width] for start in range(0, len(cells), width))
    names = (
        ",".join(draw(st.lists(st.sampled_from(list(known)), min_size=count, max_size=count)))
        for known in (LEARNERS, STRATEGIES)
    )
    return simulation(
        world, picture, *names, seed=draw(st.integers(0, 99)), epsilon=0.5, max_steps=60
    )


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
    cells = run.state.terrain.cells
    for agents in walk(run):
        lying = (cells & grid.CONTENT == grid.TRASH).sum()
        assert lying + agents["held"].sum() + agents["delivered"].sum() == str(
            run.scenario.map
        ).count("*")
        assert 0 <= agents["energy"].min() <= agents["energy"].max() <= 100
        assert agents["held"].max() <= 2
        assert np.flatnonzero(cells & grid.OCCUPIED).tolist() == sorted(agents["cell"])


@settings(max_examples=30)
@given(runs("goals"))
def test_a_goal_has_one_holder_who_stays_on_it(run):
    for agents in walk(run):
        holders = agents[agents["goal"] != NONE]
        assert len(set(holders["goal"])) == len(holders) == agents["score"].sum()
        assert (holders["cell"] == run.world.goal_cells[holders["goal"]]).all()
        assert run.world.terminated == (len(holders) == len(agents))
