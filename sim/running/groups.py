"""Says which group each agent of a crowd is in now. sim.engine.groups records them over time."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.engine.groups import stance_group
from sim.engine.layout import ITSELF, NONE, OTHERS
from sim.running.state import State
from sim.scenarios.scenario import Scenario
from sim.strategies.weights import STRATEGIES

STANCES: Any = np.array(list(STRATEGIES.values()))


def strategy_group(scenario: Scenario, adaptation: int) -> int:
    """Return the group of the agents with this adapting strategy, or NONE if weights decide it."""
    name = "" if adaptation == NONE else list(scenario.adaptations)[adaptation]
    return scenario.groups.index(name) if name in scenario.groups else NONE


def present_groups(state: State) -> NDArray[np.intp]:
    """Return each agent's place in the `groups` of its scenario."""
    weights = state.present("weights")[:, [ITSELF, OTHERS]].T.tolist()
    kinds = list(zip(*weights, state.present("strategy").tolist(), strict=True))
    groups = {}
    for own, others, adaptation in set(kinds):
        group = strategy_group(state.scenario, adaptation)
        if group == NONE:
            group = stance_group(own, others, STANCES)
        groups[own, others, adaptation] = group
    return np.array([groups[each] for each in kinds])
