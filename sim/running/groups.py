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
    learners, found = state.turns["learner"], np.zeros((len(state.agents), 3))
    for number in np.unique(learners).tolist():
        records = state.learner_states(list(state.scenario.learners)[number])
        parts = np.column_stack([records["weights"][:, [ITSELF, OTHERS]], records["strategy"]])
        found[learners == number] = parts[learners == number]
    kinds, which = np.unique(found, axis=0, return_inverse=True)
    groups = []
    for own, others, adaptation in kinds.tolist():
        group = strategy_group(state.scenario, int(adaptation))
        groups.append(stance_group(own, others, STANCES) if group == NONE else group)
    return np.array(groups)[which.ravel()]
