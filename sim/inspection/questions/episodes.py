"""Which recent episode was typical, which was the best, and which was the worst?"""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from sim.history.timeline import Timeline
from sim.inspection.wording import Printed, figure
from sim.running.outcomes import group_values, headline_of
from sim.support.errors import UserError
from sim.support.slicing import Job

EpisodeKind = Literal["typical", "best", "worst"]
KINDS: tuple[EpisodeKind, ...] = get_args(EpisodeKind)


@dataclass(frozen=True)
class Episode(Printed):
    kind: EpisodeKind
    number: int
    first_step: int
    last_step: int
    measure: str  # the name of the world's headline measure
    result: float  # of the whole group, on that measure
    among: int  # how many episodes were compared

    def __str__(self) -> str:
        rank = "median" if self.kind == "typical" else self.kind
        return (
            f"Episode {self.number:,} is the {rank} of the last {self.among:,} "
            f"({self.measure}: {figure(self.result)})."
        )


def finding_episode(timeline: Timeline, kind: EpisodeKind) -> Job[Episode]:
    """Pick one of the last `outcome_episodes` that were played, wherever the present is.

    The episodes are ranked by the headline measure, and then by the group's reward. The typical
    episode is the median, or the worse of the middle two. Of equal episodes, the latest is taken.
    """
    furthest = timeline.furthest_simulation
    recent, measure = furthest.state.recent_episodes(), furthest.world.headline
    # An episode that began before the history starts cannot be replayed.
    origin = timeline.origin.playhead.simulation
    first_whole = origin.episode if origin.world.episode_step == 0 else origin.episode + 1
    whole = recent.episodes >= first_whole
    if not whole.any():
        raise UserError("no episode has been played to its end yet. Train first.")
    results = group_values(headline_of(furthest.world), recent)[whole]
    rewards = recent.score.sum(axis=1)[whole]
    order = np.lexsort([rewards, -results if measure == "steps" else results])
    ranked = order[{"worst": 0, "typical": (len(order) - 1) // 2, "best": -1}[kind]]
    at = np.flatnonzero((results == results[ranked]) & (rewards == rewards[ranked]))[-1]
    number, length = int(recent.episodes[whole][at]), int(recent.steps[whole][at])
    last = (yield from timeline.visiting(timeline.end, number)).step
    return Episode(kind, number, last - length + 1, last, measure, float(results[at]), len(order))
