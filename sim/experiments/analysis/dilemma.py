"""This module decides whether a world is a social dilemma, as in Hughes et al. (2018).

It is one if mutualists earn more than selfish agents do when all are alike, and yet an agent
somewhere gains by turning selfish. Every difference is taken seed by seed.
"""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sim.engine.curves import Floats
from sim.experiments.analysis.games import ROUNDING, Game
from sim.experiments.analysis.statistics import Estimate, estimate
from sim.experiments.design.mixes import Mix, counts_of_others, mixes_for
from sim.scenarios.scenario import Scenario


class RunMeans(NamedTuple):
    """These are one run's means per episode, at the end of its training."""

    rewards: Floats  # each agent's unmixed reward
    pays_others: bool  # Some agent's action paid another agent.
    tallies: Mapping[str, float | None]  # the group's count of each of the world's tallies
    events: Mapping[str, Floats]  # each agent's count of each event, if they were counted


class Shift(NamedTuple):
    """A number as it is with mutualism and without, and how much higher it is without."""

    mutualist: Estimate
    selfish: Estimate
    gain: Estimate


class Switch(NamedTuple):
    """One agent turns from a mutualist into a selfish agent, while the others stay as they are."""

    agent: int | None  # None is an agent in any seat.
    others: int  # how many of the others are mutualists


class Bystanders(NamedTuple):
    """Some agents of a crowd turn selfish together, and the largest group that stays feels it."""

    switching: int  # how many turn selfish
    are_mutualists: bool
    reward: Shift


class Dilemma:
    def __init__(self, scenario: Scenario, runs: Mapping[Mix, Mapping[int, RunMeans]]) -> None:
        """Take each mix's runs by seed. A seed that some mix lacks is left out for all."""
        self.scenario, self.agents = scenario, len(scenario.agents)
        self.mixes = mixes_for(self.agents)
        self.seeds = sorted(set.intersection(*(set(runs[mix]) for mix in self.mixes)))
        self._runs = {mix: [runs[mix][seed] for seed in self.seeds] for mix in self.mixes}
        self._is_mutualist = {
            mix: self._table([np.isin(range(self.agents), mix.seats(each)) for each in self.seeds])
            for mix in self.mixes
        }
        self._rewards = {
            mix: self._table([run.rewards for run in own]) for mix, own in self._runs.items()
        }
        sums = np.abs([each.sum(axis=0) for each in self._rewards.values()])
        self.largest_reward = float(sums.max()) / max(len(self.seeds), 1)  # a mean over seeds
        self._tolerance = ROUNDING * self.largest_reward

    # The verdict

    @cached_property
    def verdict(self) -> bool | None:
        """Say whether it is a dilemma, or return None if the seeds cannot tell."""
        if self.changes_nothing or self.mutualists_earn_more is False:
            return False
        tempts = [self.tempts(each) for each in self.switches]
        if all(each is False for each in tempts):
            return False
        return True if self.mutualists_earn_more and any(tempts) else None

    @cached_property
    def changes_nothing(self) -> bool:
        """Say whether every mix gives each seat the very same reward, on seeds that differ."""
        first, *others = self._rewards.values()
        seeds_differ = bool((first != first[:1]).any())
        return seeds_differ and all(np.array_equal(first, each) for each in others)

    @property
    def mutualists_earn_more(self) -> bool | None:
        """Say whether all mutualists earn more than all selfish agents, if the seeds can tell."""
        loss = self.everyone.gain
        if loss.below(-self._tolerance):
            return True
        return False if loss.low is not None and loss.low >= -self._tolerance else None

    def tempts(self, switch: Switch) -> bool | None:
        """Say whether an agent gains by this switch, if the seeds can tell."""
        gain = self.switches[switch].gain
        if gain.above(self._tolerance):
            return True
        return False if self.changes_nothing or gain.at_most(self._tolerance) else None

    def direction(self, shift: Shift) -> int:
        """Return 1 if a reward is clearly higher without mutualism, −1 if lower, and else 0."""
        if shift.gain.above(self._tolerance):
            return 1
        return -1 if shift.gain.below(-self._tolerance) else 0

    # Rewards

    @cached_property
    def everyone(self) -> Shift:
        """Return an agent's mean reward if all are mutualists, and if all are selfish."""
        return _shift(*(self._rewards[self.mixes[end]].mean(axis=1) for end in (-1, 0)))

    @cached_property
    def rows(self) -> dict[Switch, Shift]:
        """Return the Schelling diagram: the reward of an agent in any seat."""
        return self._rewards_of([Switch(None, each) for each in counts_of_others(self.agents)])

    @cached_property
    def switches(self) -> dict[Switch, Shift]:
        """Return the switches on which the verdict rests. Those among mutualists come first."""
        if self.agents > 2:
            return dict(reversed(self.rows.items()))
        return self._rewards_of([Switch(agent, others) for others in (1, 0) for agent in (0, 1)])

    def _rewards_of(self, switches: list[Switch]) -> dict[Switch, Shift]:
        # One clear gain is enough for a yes. So the more are tried, the clearer each must be.
        return {
            switch: _shift(*self._own(switch, self._fair_rewards), len(switches))
            for switch in switches
        }

    def _fair_rewards(self, mix: Mix) -> Floats:
        """Return a mix's rewards. In a crowd, take out what is due to a good or a bad seat.

        A seat's luck is read from the two mixes in which all are alike, which no shuffle touches.
        How much of it a group feels is fitted on the other seeds, so the means stay unbiased.
        """
        rewards, share = self._rewards[mix], mix.mutualists / self.agents
        if not self.scenario.is_crowd or self.changes_nothing or share in (0, 1):
            return rewards
        selfish, mutualist = (self._rewards[self.mixes[end]] for end in (0, -1))
        luck = share * mutualist + (1 - share) * selfish
        luck -= luck.mean(axis=1, keepdims=True)
        for role in True, False:
            members = self._is_mutualist[mix] == role
            shape = len(self.seeds), mix.mutualists if role else self.agents - mix.mutualists
            slopes = _slopes_without_each_row(
                *(it[members].reshape(shape) for it in (luck, rewards))
            )
            rewards = rewards - members * slopes[:, None] * luck
        return rewards

    def of_the_others(self, switch: Switch) -> Shift:
        """Return the mean reward of the agents that do not switch."""
        owns = self._own(switch, self._rewards.__getitem__)
        totals = (self._rewards[self.mix(switch, role)].sum(axis=1) for role in (True, False))
        before, after = np.subtract(list(totals), owns) / (self.agents - 1)
        return _shift(before, after)

    def bystanders(self, switch: Switch) -> Bystanders:
        """Compare a switch's row with the next, as one agent's effect is too small to see."""
        rows = list(self.rows)
        place = max(rows.index(switch), 1)
        fewer, more = rows[place - 1], rows[place]
        are_mutualists = fewer.others + 1 > self.agents - more.others
        before, after = (
            self._own(row, self._fair_rewards)[0 if are_mutualists else 1] for row in (more, fewer)
        )
        return Bystanders(more.others - fewer.others, are_mutualists, _shift(before, after))

    def mix(self, switch: Switch, as_mutualist: bool) -> Mix:
        """Return the mix that is played before a switch, or after it."""
        return self._mixes(switch, as_mutualist)[0]

    @cached_property
    def game(self) -> Game:
        """Return the game of two agents. Its first strategy is mutualism."""
        cells = [self._rewards[Mix.of(2, seats)] for seats in ((0, 1), (0,), (1,), ())]
        return Game(np.reshape(cells, (2, 2, len(self.seeds), 2)))

    # What else differs

    @property
    def pays_others(self) -> bool:
        """Say whether, in any run, an agent's action paid another agent."""
        return any(run.pays_others for own in self._runs.values() for run in own)

    def events(self, switch: Switch) -> dict[str, Shift]:
        """Return how often each event happens to the agent that switches."""
        names = self._runs[self.mixes[0]][0].events

        def counts(name: str) -> Callable[[Mix], Floats]:
            return lambda mix: self._table([run.events[name] for run in self._runs[mix]])

        return {name: _shift(*self._own(switch, counts(name)), len(names)) for name in names}

    def tallies(self) -> dict[str, Shift]:
        """Return each of the world's tallies if all are mutualists, and if all are selfish."""
        names = [each.name for each in self.scenario.world.tallies]

        def counts(name: str, end: int) -> Floats:
            return np.array([run.tallies[name] for run in self._runs[self.mixes[end]]], float)

        return {name: _shift(counts(name, -1), counts(name, 0), len(names)) for name in names}

    def _own(self, switch: Switch, table: Callable[[Mix], Floats]) -> tuple[Floats, Floats]:
        """Return an agent's number before a switch and after it, on each seed.

        An agent in any seat has the mean of all the agents that are placed as it is.
        """

        def mean(mix: Mix, as_mutualist: bool) -> Floats:
            if switch.agent is not None:
                return table(mix)[:, switch.agent]
            # If strategies change nothing, the luck of the seats must not look like their effect.
            alike = (self._is_mutualist[mix] == as_mutualist) | self.changes_nothing
            return np.asarray((table(mix) * alike).sum(axis=1) / alike.sum(axis=1))

        before, after = (
            np.mean([mean(mix, role) for mix in self._mixes(switch, role)], axis=0)
            for role in (True, False)
        )
        return before, after

    def _mixes(self, switch: Switch, as_mutualist: bool) -> list[Mix]:
        count = switch.others + 1 if as_mutualist else switch.others
        return [
            mix
            for mix in self.mixes
            if mix.mutualists == count
            and (switch.agent is None or (switch.agent in (mix.fixed or ())) == as_mutualist)
        ]

    def _table(self, rows: ArrayLike) -> Floats:
        """Return an array of (seeds, agents), even if there is no seed yet."""
        return np.array(rows, float).reshape(len(self.seeds), self.agents)


def _slopes_without_each_row(x: Floats, y: Floats) -> Floats:
    """Return, for each row, the slope of y on x in all the other rows, kept between 0 and 1."""
    terms = np.sum([np.ones_like(x), x, y, x * x, x * y], axis=2)
    count, sum_x, sum_y, squares, products = terms.sum(axis=1, keepdims=True) - terms
    rise, spread = count * products - sum_x * sum_y, count * squares - sum_x**2
    slopes = np.divide(rise, spread, out=np.zeros_like(rise), where=(count > 1) & (spread > 0))
    return np.asarray(np.clip(slopes, 0, 1))


def _shift(mutualist: Floats, selfish: Floats, comparisons: int = 1) -> Shift:
    gain = estimate(selfish - mutualist, comparisons=comparisons)
    return Shift(estimate(mutualist), estimate(selfish), gain)
