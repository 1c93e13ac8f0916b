"""A game is one episode in which a person steers an agent, beside what its learner would get.

The learner plays the same episode on a copy, from the same state and the same random streams.
So a person who makes the learner's own moves gets exactly its result.
"""

import math
from typing import NamedTuple

import numpy as np

from sim.engine.curves import EpisodeRows
from sim.engine.layout import NONE, own_party
from sim.history.comparison import Comparison
from sim.running.edits import Steer
from sim.running.outcomes import group_mean, headline_of
from sim.running.simulation import Simulation
from sim.support.slicing import Job, SlicedJob, SliceSizer


class GameResult(NamedTuple):
    reward: float  # of the steered agent, in this episode
    group: float  # the world's main measure, for all agents together


class SteeredGame:
    def __init__(self, run: Comparison, agent: int) -> None:
        """Begin at the present step. If an episode has just ended, the game is the next one."""
        simulation = run.simulation
        self.agent, self._board = agent, run.current
        self._episode = simulation.episodes + 1
        self.first_step = 0 if simulation.world.over else int(simulation.world.episode_step)
        self.training = int(simulation.learner_state(agent).episodes)  # of the learner, so far
        weights, own = (
            enumerate(simulation.weights(agent)),
            own_party(agent, len(simulation.agents)),
        )
        self.rival_shares = any(weight for party, weight in weights if party != own)
        self._fewer_is_better = simulation.world.headline == "steps"
        self._rival = SlicedJob(_playing_on(simulation.copy(), agent))
        self.yours, self.over = GameResult(0, 0), False
        self.note(run)

    @property
    def learners(self) -> GameResult | None:
        """Return the learner's result at the end of the episode, once that is known."""
        return self._rival.result

    @property
    def busy(self) -> bool:
        return not self._rival.done

    @property
    def leads(self) -> tuple[int, int] | None:
        """Say who did better for the agent, and for the group: 1 is the person, −1 the learner."""
        if not (self.over and self.learners):
            return None
        reward, group = map(_sign_of_difference, self.yours, self.learners)
        return reward, -group if self._fewer_is_better else group

    def work(self, budget: float) -> None:
        self._rival.work(budget)

    def note(self, run: Comparison) -> None:
        """Take the run's present step as the game's latest."""
        timeline, simulation = run.timeline, run.simulation
        self._step, self._log = timeline.step, timeline.log[: timeline.playhead.applied]
        if simulation.episode == self._episode:
            self.yours, self.over = _result(simulation, self.agent), bool(simulation.world.over)

    def follows(self, run: Comparison) -> bool:
        """Say whether the run has only been steered since `note`, and is still in this episode.

        After any other change, such as a swap or a seek, the two results could not be compared.
        """
        timeline, known = run.timeline, len(self._log)
        log = timeline.log[: timeline.playhead.applied]
        moves = [(each.step, type(each.edit), each.edit.agents) for each in log[known:]]
        return (
            (run.current, log[:known]) == (self._board, self._log)
            and run.simulation.episode <= self._episode
            and timeline.step == self._step + len(moves)
            and moves == [(self._step + at, Steer, (self.agent,)) for at in range(len(moves))]
        )


def _playing_on(twin: Simulation, agent: int) -> Job[GameResult]:
    twin.turns["steered"][agent] = NONE  # After a rewind, an earlier move may be waiting here.
    last, sizer = twin.episodes + 1, SliceSizer()
    while twin.episodes < last:
        yield 0.0
        with sizer.slice() as steps:
            twin.advance(steps, last)
    return _result(twin, agent)


def episode_so_far(simulation: Simulation) -> EpisodeRows:
    """Measure the episode so far, as the curve will measure it when it has ended."""
    world, agents = simulation.world, simulation.agents
    names = tuple(each.name for each in world.tallies)
    tallies = agents["tallies"][:, : len(names)].T.ravel()
    row = np.array([[world.episode_step, *agents["score"], *tallies]], dtype=float)
    return EpisodeRows.of(np.array([simulation.episode]), row, len(agents), names)


def _result(simulation: Simulation, agent: int) -> GameResult:
    group = group_mean(headline_of(simulation.world), episode_so_far(simulation))
    return GameResult(float(simulation.agents[agent].score), group)


def _sign_of_difference(first: float, second: float) -> int:
    """Compare two sums. The same rewards in another order may differ by a rounding error."""
    return 0 if math.isclose(first, second, abs_tol=1e-9) else 1 if first > second else -1
