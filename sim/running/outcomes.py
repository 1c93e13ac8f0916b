"""How well the agents of a run do.

A world names one of its tallies as its `headline`, the main measure that learning curves follow.
"""

from typing import Any

import numpy as np

from sim.engine.curves import EpisodeRows, Floats
from sim.engine.layout import FIRST_SIDE_VIEW, MADE_VIEW
from sim.engine.tables import table_parts, used_rows
from sim.plugins.failures import running_code_of
from sim.running.simulation import FOREVER, Simulation
from sim.worlds.contract.building import AnyWorld
from sim.worlds.contract.declarations import Tally

Outcome = dict[str, Any]

_REWARD = Tally("reward", "reward", "{}'s reward")
_STEPS = Tally("steps", "steps")
# A discounted sum is never this many times an episode's reward, unless γ is almost 1.
_RUNAWAY_FACTOR = 1e5


def tally_named(world: AnyWorld, name: str) -> Tally | None:
    """Return the tally with this name. "reward" and "steps" count as tallies too."""
    return next((each for each in (*world.tallies, _REWARD, _STEPS) if each.name == name), None)


def headline_of(world: AnyWorld) -> Tally:
    return tally_named(world, world.headline) or _REWARD


def group_values(tally: Tally, measures: EpisodeRows) -> Floats:
    """Return a tally's value for the group of all agents, for each row of `measures`."""
    parts = measures.parts(tally.name)
    whole: Floats = parts.mean(axis=1) if tally.share else parts.sum(axis=1)
    return _ratio(whole, measures.parts(tally.per).sum(axis=1)) if tally.per else whole


def group_mean(tally: Tally, measures: EpisodeRows) -> float:
    """Return a tally's value for the group, as a mean over all rows of `measures`."""
    if tally.per:
        part, whole = (measures.parts(each).sum(keepdims=True) for each in (tally.name, tally.per))
        return float(_ratio(part, whole).item())
    return float(group_values(tally, measures).sum() / max(len(measures.episodes), 1))


def latest_result(simulation: Simulation, most: int = FOREVER) -> float:
    """Return the main measure over the last `outcome_episodes` episodes, or `most` of them."""
    return group_mean(headline_of(simulation.world), simulation.state.recent_episodes(most))


def play_outcome(simulation: Simulation) -> Simulation:
    """Return a copy that has played one more episode, with no exploring and no learning."""
    twin = simulation.outcome_copy()
    twin.advance(FOREVER, twin.episodes + 1)
    return twin


def outcome(simulation: Simulation) -> Outcome:
    """Return the result of `play_outcome`, or each agent's recent mean of the main measure.

    A crowd gets its total.
    """
    world = simulation.world
    if world.judged_by_outcome:
        played = play_outcome(simulation).world
        with running_code_of(world.name):
            return played.outcome()
    if world.is_crowd:
        return {world.headline: latest_result(simulation)}
    parts = simulation.state.recent_episodes().parts(world.headline)
    return {world.headline: (parts.sum(axis=0) / max(len(parts), 1)).tolist()}


def describe_figure(tally: Tally, value: float, *, signed: bool = False) -> str:
    """Return a tally's value as text, with the few digits that a caption shows."""
    if tally.share or tally.per:
        form = "z.0%"
    elif abs(value) >= 100:
        form = "z,.0f"
    else:
        form = "z.2f" if 0.005 <= abs(value) < 0.1 else "z.1f"
    return format(value, f"+{form}" if signed else form).replace("-", "−")


def _ratio(part: Floats, whole: Floats) -> Floats:
    return np.asarray(np.divide(part, whole, out=np.zeros_like(part), where=whole != 0))


def runaway_notice(simulation: Simulation, most_rows: int | None = None) -> str:
    """Warn of values far beyond any sum of rewards, or return "". `most_rows` takes a sample."""
    rows, state = used_rows(simulation.state.tables), simulation.state
    if most_rows:
        rows = rows[:: len(rows) // most_rows + 1]
    initial_values = (
        np.abs(state.learner_states(name)["setting_initial_value"]).max()
        for name in simulation.learners
    )
    paid = np.abs(state.learning_curve().score).sum(axis=1).max(initial=0)
    limit = _RUNAWAY_FACTOR * max(simulation.world.reward_scale, paid, *initial_values)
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
