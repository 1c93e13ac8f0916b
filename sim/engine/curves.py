"""Each episode's measures: the latest ones whole, and the rest in a curve of fixed size.

When the curve is full, neighbouring bins merge, so a run of any length takes the same memory.
Both arrays are part of the state, and so rewind with it.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sim.engine.compiled import rule
from sim.engine.layout import Record, Records, State

BINS = 512
# After the episode's steps, each of these has a column for each agent. The latest episodes
# also keep what each agent earned for each.
SCORE, DELIVERED, STRANDED, EARNED = range(4)
Floats = NDArray[np.float64]


@rule
def column(measure: int, agent_count: int) -> int:
    return 1 + measure * agent_count


@rule
def bin_shift(episodes: int) -> int:
    """The base-2 logarithm of a bin's width, once this many episodes have ended."""
    shift = 0
    while episodes > BINS << shift:
        shift += 1
    return shift


@rule
def record_episode(world: Record, agents: Records, curve: Floats, recent: Floats) -> None:
    count = world.agent_count
    row = world.episode % len(recent)
    recent[row, 0] = world.episode_step
    for agent in agents:
        recent[row, column(SCORE, count) + agent.index] = agent.score
        recent[row, column(DELIVERED, count) + agent.index] = agent.delivered
        recent[row, column(STRANDED, count) + agent.index] = agent.stranded
        for payee in range(count):
            recent[row, column(EARNED + agent.index, count) + payee] = agent.earned[payee]

    shift = bin_shift(world.episode + 1)
    if shift and world.episode == BINS << shift - 1:
        for merged in range(BINS):
            for measure in range(curve.shape[1]):
                full = merged < BINS // 2
                total = curve[2 * merged, measure] + curve[2 * merged + 1, measure] if full else 0.0
                curve[merged, measure] = total
    for measure in range(curve.shape[1]):
        curve[world.episode >> shift, measure] += recent[row, measure]


def empty_curves(agent_count: int, recent_episodes: int) -> tuple[Floats, Floats]:
    curve = np.zeros((BINS, column(EARNED, agent_count)))
    return curve, np.zeros((recent_episodes, column(EARNED + agent_count, agent_count)))


@dataclass(frozen=True)
class Measures:
    """Means per episode, with a row for each stretch of episodes."""

    episodes: NDArray[np.int64]  # how many had ended by the end of each stretch
    table: Floats
    agent_count: int

    @property
    def steps(self) -> Floats:
        return self.table[:, 0]

    @property
    def score(self) -> Floats:
        """(stretches, agents): unmixed reward."""
        return self._of_each_agent(SCORE)

    @property
    def delivered(self) -> Floats:
        """(stretches, agents): pieces brought to each agent's place."""
        return self._of_each_agent(DELIVERED)

    @property
    def stranded(self) -> Floats:
        return self._of_each_agent(STRANDED)

    @property
    def earned(self) -> Floats:
        """(stretches, causer, payee), for the latest episodes only."""
        count = self.agent_count
        return self.table[:, column(EARNED, count) :].reshape(len(self.table), count, count)

    def _of_each_agent(self, measure: int) -> Floats:
        first = column(measure, self.agent_count)
        return self.table[:, first : first + self.agent_count]


def learning_curve(state: State) -> Measures:
    """The whole run so far, in at most BINS stretches."""
    episodes = int(state.world[0].episode)
    width = 1 << bin_shift(episodes)
    ends = np.minimum(np.arange(width, episodes + width, width), episodes)
    sizes = np.diff(ends, prepend=0)
    return Measures(ends, state.curve[: len(ends)] / sizes[:, None], len(state.agents))


def recent_episodes(state: State) -> Measures:
    """The last `outcome_episodes` episodes, one by one."""
    episodes = int(state.world[0].episode)
    numbers = np.arange(max(0, episodes - len(state.recent)), episodes)
    return Measures(numbers + 1, state.recent[numbers % len(state.recent)], len(state.agents))
