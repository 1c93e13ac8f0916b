"""Warns of values that have grown far beyond any possible sum of rewards."""

import numpy as np

from sim.engine.layout import FIRST_SIDE_VIEW, MADE_VIEW
from sim.engine.tables import table_parts, used_rows
from sim.running.simulation import Simulation

# A discounted sum is never this many times an episode's reward, unless γ is almost 1.
_FACTOR = 1e5


def runaway_notice(simulation: Simulation, most_rows: int | None = None) -> str:
    """Return the warning, or "". To be quick, `most_rows` limits the search to a sample."""
    rows, state = used_rows(simulation.state.tables), simulation.state
    if most_rows:
        rows = rows[:: len(rows) // most_rows + 1]
    initial_values = (
        learner_state.setting_initial_value
        for name in simulation.learners
        for learner_state in state.learner_states(name)
    )
    paid = np.abs(state.learning_curve().score).sum(axis=1).max(initial=0)
    limit = _FACTOR * max(simulation.world.reward_scale, paid, *map(abs, initial_values))
    sizes = np.abs(rows["values"]).max(axis=1)
    learner, _, view = table_parts(rows["table"])
    # A side table may hold anything, such as counts.
    away = (sizes > limit) & ((view < FIRST_SIDE_VIEW) | (view == MADE_VIEW))
    if not away.any():
        return ""
    names = " and ".join(list(simulation.learners)[each] for each in np.unique(learner[away]))
    return (
        f"The values of {names} have run away, to {sizes[away].max():.0e}, so this result says "
        "nothing about the task. Lower alpha or gamma."
    )
