"""A crowd is summed up by its totals and by its groups, and never agent by agent."""

from typing import Any, NamedTuple

import numpy as np

from sim.engine.curves import EpisodeRows, Floats
from sim.engine.groups import GroupRows
from sim.running.state import State
from sim.scenarios.scenario import Scenario
from sim.strategies.weights import EVERYDAY_NAMES


class GroupResult(NamedTuple):
    """How one group did over a run's last `outcome_episodes` episodes."""

    size: float  # the mean number of its members
    reward: float | None  # one member's unmixed reward in an episode; None if it had no members
    final_size: int  # in the very last episode


def group_word(group: str) -> str:
    return EVERYDAY_NAMES.get(group, group)


def group_measure(name: str, group: str) -> str:
    """Return the name of a measure of one group, such as `share_mutualist`."""
    return f"{name}_{group_word(group).replace(' ', '_').replace('-', '_')}"


def ratio(part: Floats, whole: Floats) -> Floats:
    """Divide, with NaN wherever `whole` is 0."""
    return np.asarray(np.divide(part, whole, out=np.full_like(part, np.nan), where=whole != 0))


def shares(groups: GroupRows) -> Floats:
    return ratio(groups.sizes, groups.sizes.sum(axis=1, keepdims=True))


def rewards_of_one(groups: GroupRows) -> Floats:
    return ratio(groups.rewards, groups.sizes)


def occurring(groups: GroupRows) -> GroupRows:
    """Return the rows without the groups that never have a member."""
    occurs = np.flatnonzero(groups.sizes.sum(axis=0)).tolist()
    names = [groups.names[each] for each in occurs]
    return GroupRows(groups.episodes, names, groups.sizes[:, occurs], groups.rewards[:, occurs])


def group_results(state: State) -> dict[str, GroupResult]:
    """Return the result of each group that has had a member at any time in the run."""
    recent, found = state.recent_groups(), {}
    for name in occurring(state.group_history()).names:
        sizes, rewards = (
            each[:, recent.names.index(name)] for each in (recent.sizes, recent.rewards)
        )
        reward = float(rewards.sum() / sizes.sum()) if sizes.any() else None
        found[name] = GroupResult(float(sizes.mean()), reward, int(sizes[-1]))
    return found


def group_table(history: GroupRows) -> list[dict[str, Any]]:
    """Return a row for each stretch of episodes and each group that ever has a member."""
    groups = occurring(history)
    parts, rewards = shares(groups), rewards_of_one(groups)
    return [
        {
            "episode": episode,
            "group": group_word(name),
            "size": float(groups.sizes[row, column]),
            "share": float(parts[row, column]),
            "reward": float(rewards[row, column]) if groups.sizes[row, column] else None,
        }
        for row, episode in enumerate(groups.episodes.tolist())
        for column, name in enumerate(groups.names)
    ]


def in_total(scenario: Scenario, rows: EpisodeRows) -> EpisodeRows:
    """Return rows in which the whole crowd is one agent, whose totals are the crowd's."""
    tallies = {}
    for each in scenario.world.tallies:
        amounts = rows.tallies[each.name]
        tallies[each.name] = (amounts.mean if each.share else amounts.sum)(axis=1, keepdims=True)
    score = rows.score.sum(axis=1, keepdims=True)
    return EpisodeRows(rows.episodes, rows.steps, score, tallies, np.zeros((len(score), 0, 1)))
