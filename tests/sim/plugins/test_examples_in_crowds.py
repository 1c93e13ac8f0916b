"""The example learners assume no number of agents."""

import pytest

import symbiolab
from tests.helpers import ROOT

EXAMPLES = ["hysteretic.py:Hysteretic", "inequity_aversion.py:InequityAversion"]
EXAMPLES += ["value_decomposition.py:ValueDecomposition"]


@pytest.mark.slow
@pytest.mark.parametrize("example", EXAMPLES)
def test_an_example_learns_in_a_crowd(example):
    room = symbiolab.random_map("commons", agents=12)
    run = symbiolab.Run(room, learner=str(ROOT / "examples" / example)).step(100)
    assert max(run.values(agent).max() for agent in range(8, 12)) > 0
