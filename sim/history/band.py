"""A band is the same set-up on other seeds, which shows whether a run is typical."""

from collections.abc import Iterator

from sim.engine.curves import Measures
from sim.history.playhead import Log
from sim.running.edits import MomentaryEdit, apply_edit
from sim.running.simulation import SEED, Simulation
from sim.scenarios.scenario import Scenario

BAND_SEEDS = 20


def other_seeds(
    scenario: Scenario, seed: int, log: Log, episodes: int
) -> Iterator[Measures | None]:
    """Yield each following seed's curve, with None between to say that the work goes on.

    Edits are made after the same number of episodes. Those of one moment would not fit.
    """
    for other in range(seed + 1, seed + 1 + BAND_SEEDS):
        simulation = Simulation(scenario, other % (int(SEED.high) + 1))
        for entry in log:
            if entry.episodes < episodes and not isinstance(entry.edit, MomentaryEdit):
                yield from (None for _ in simulation.training(entry.episodes - simulation.episodes))
                apply_edit(simulation, entry.edit)
        yield from (None for _ in simulation.training(episodes - simulation.episodes))
        yield simulation.state.learning_curve()
