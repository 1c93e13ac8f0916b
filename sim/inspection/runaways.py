"""Values that have grown past anything that the rewards could add up to."""

import numpy as np

from sim.engine.layout import FIRST_SIDE_VIEW, MADE_VIEW
from sim.engine.tables import table_parts, used_rows
from sim.running.simulation import Simulation

# No sum of discounted rewards is this many times an episode's, unless γ is all but 1.
_FACTOR = 1e5


def runaway_notice(simulation: Simulation, most_rows: int | None = None) -> str:
    """Say whose values have run away, if any have. `most_rows` looks at a sample, to be quick."""
    rows, state = used_rows(simulation.state.tables), simulation.state
    rows = rows[:: len(rows) // most_rows + 1 if most_rows else 1]
    starts = (
        mind.setting_initial_value for name in simulation.learners for mind in state.minds(name)
    )
    paid = np.abs(state.learning_curve().score).sum(axis=1).max(initial=0)
    limit = _FACTOR * max(simulation.world.reward_scale, paid, *map(abs, starts))
    sizes = np.abs(rows["values"]).max(axis=1)
    learner, _, view = table_parts(rows["table"])
    away = (sizes > limit) & ((view < FIRST_SIDE_VIEW) | (view == MADE_VIEW))
    if not away.any():
        return ""
    names = " and ".join(list(simulation.learners)[each] for each in np.unique(learner[away]))
    return (
        f"The values of {names} have run away, to {sizes[away].max():.0e}, so this result says "
        "nothing about the task. Lower alpha or gamma."
    )
