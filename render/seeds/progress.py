"""These functions say how far a run has trained, and which of its episodes is typical."""

from collections.abc import Sequence

import numpy as np

from render.charts.runs import learner_episodes, whole_episodes_since
from render.seeds.pretrained import all_use_pretrained, uses_pretrained
from sim.history.timeline import Timeline
from sim.inspection.replays.stretches import Stretch
from sim.learners.external.policy import Policy
from sim.running.edits import ChangeSetting, Forget, SetStrategy, Steer
from sim.running.outcomes import group_values, headline_of, latest_result
from sim.running.simulation import Simulation
from sim.support.errors import UserError

_FIRST_STEPS = 500  # A first episode can be so long that an agent learns much in it.


def starts_blank(simulation: Simulation, agent: int) -> bool:
    """Say whether an agent's learner started this run with no knowledge."""
    learner = simulation.learner(agent)
    warm = simulation.scenario.agents[agent].start_for(learner.name)
    return not (warm or issubclass(learner.code, Policy))


def is_untrained(simulation: Simulation, agent: int) -> bool:
    """Say whether an agent is early in its first episode.

    A user's learner never counts as untrained, because knowledge may be written into its code.
    """
    learner, early = simulation.learner(agent), simulation.world.episode_step <= _FIRST_STEPS
    sharers = range(len(simulation.agents)) if learner.code.shared_tables else [agent]
    states = [simulation.state.learner_states(learner.name)[each] for each in sharers]
    fresh = not any(state.episodes or (state.last_step and not early) for state in states)
    return fresh and learner.built_in and starts_blank(simulation, agent)


def all_untrained(simulation: Simulation) -> bool:
    return all(is_untrained(simulation, agent) for agent in range(len(simulation.agents)))


def is_trained(simulation: Simulation) -> bool:
    return episodes_to_go(simulation) == 0


def episodes_to_go(simulation: Simulation) -> int:
    """Return how many more episodes would give every agent's learner its full training."""
    full = int(simulation.value("episodes"))
    learning = (
        each for each in range(len(simulation.agents)) if not uses_pretrained(simulation, each)
    )
    return full - min([full, *(simulation.learner_state(agent).episodes for agent in learning)])


def learner_episode(simulation: Simulation) -> int:
    """Return the number of the episode on show, as Watch and Compare count."""
    return max(learner_episodes(simulation) + (0 if simulation.world.over else 1), 1)


def episodes_since_edit(board: Timeline) -> int:
    """Return the episodes since the last edit. Steering does not count, as it changes no rule."""
    made = reversed(board.log[: board.playhead.applied])
    last = next((entry for entry in made if not isinstance(entry.edit, Steer)), None)
    return whole_episodes_since(board.simulation, last)


def typical_reach(simulation: Simulation) -> int:
    """Return how many episodes from the end of the training a typical episode may lie."""
    return min(len(simulation.state.recent), int(simulation.value("episodes")) // 10)


def trained_like_seeds(simulation: Simulation) -> bool:
    """Say whether every agent has trained for about as long as the seeds do, and no longer."""
    full, agents = int(simulation.value("episodes")), range(len(simulation.agents))
    gap = max(abs(simulation.learner_state(agent).episodes - full) for agent in agents)
    return gap <= typical_reach(simulation) and not all_use_pretrained(simulation)


def settled_result(board: Timeline) -> float | None:
    """Return a run's result, if it trained as long as its seeds and has had no recent edit."""
    simulation, since = board.simulation, episodes_since_edit(board)
    enough = max(_episodes_in_a_result(simulation) - 1, 1)  # The edit may have cut one in two.
    settled = since >= enough and trained_like_seeds(simulation)
    return latest_result(simulation, since) if settled else None


def episodes_since_change(board: Timeline) -> int | None:
    """Return the episodes since a strategy or setting changed, while old habits may still show.

    It is None if there was no such change lately, or if the tables have been cleared since.
    The pretrained network has no old habits.
    """
    if all_use_pretrained(board.simulation):
        return None
    now, recent = board.simulation.episodes, _episodes_in_a_result(board.simulation)
    for entry in reversed(board.log[: board.playhead.applied]):
        since = now - entry.episodes
        if isinstance(entry.edit, Forget) or since >= recent:
            break
        if isinstance(entry.edit, SetStrategy | ChangeSetting) and entry.episodes:
            return since
    return None


def _episodes_in_a_result(simulation: Simulation) -> int:
    return min(len(simulation.state.recent), int(simulation.value("episodes")))


def typical_episode(boards: Sequence[Timeline]) -> Stretch:
    found = typical_among([board.simulation for board in boards], boards[0].start)
    if not found:
        raise UserError("there is no whole episode to go back to. Train in an earlier scene.")
    return found


def typical_among(simulations: Sequence[Simulation], first_step: int) -> Stretch | None:
    """Return the recent episode, from `first_step` on, that is nearest to every board's median.

    A tie goes to the later episode. Boards whose episodes have other lengths are ignored.
    """
    first = simulations[0]
    lengths = first.state.recent_episodes().steps.astype(int)
    last_end = first.step - (0 if first.world.over else first.world.episode_step)
    ends = last_end - (lengths[::-1].cumsum()[::-1] - lengths)
    whole = ends - lengths >= first_step
    if not whole.any():
        return None
    gaps = np.zeros(whole.sum())
    for recent in (each.state.recent_episodes() for each in simulations):
        if np.array_equal(recent.steps, lengths):
            results = group_values(headline_of(first.world), recent)[whole]
            gaps += np.abs(results - np.median(results))
    at = np.flatnonzero(gaps == gaps.min())[-1]
    return Stretch(int((ends - lengths)[whole][at]), int(ends[whole][at]))
