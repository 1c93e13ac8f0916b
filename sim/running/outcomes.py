"""What a run came to."""

from typing import Any

from sim.plugins.failures import running_code_of
from sim.running.simulation import FOREVER, Simulation

Outcome = dict[str, Any]


def play_outcome(simulation: Simulation) -> Simulation:
    """Return a copy that has played one more episode, with no exploring and no learning."""
    twin = simulation.outcome_copy()
    twin.advance(FOREVER, twin.episodes + 1)
    return twin


def outcome(simulation: Simulation) -> Outcome:
    """Return the outcome episode's result, or each agent's part of the recent headline."""
    world = simulation.world
    if world.judged_by_outcome:
        played = play_outcome(simulation).world
        with running_code_of(world.name):
            return played.outcome()
    parts = simulation.state.recent_episodes().parts(world.headline)
    return {world.headline: (parts.sum(axis=0) / max(len(parts), 1)).tolist()}
