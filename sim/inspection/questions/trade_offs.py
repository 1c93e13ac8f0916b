"""What does a choice bring the agent, and what does it bring the others? This puts it in words.

Every comparison is made replay by replay, and a gain or a cost is named only if its interval
excludes 0.
"""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from sim.engine.curves import Floats
from sim.engine.layout import NONE, SEVERAL, agent_label, own_party
from sim.history.set_ups import strategy_word_of
from sim.inspection.present.choices import plays_a_policy
from sim.inspection.replays.rollouts import (
    ChoicePoint,
    Interval,
    Rollouts,
    clearly_best,
    most_gained,
    of_others,
)
from sim.inspection.wording import figure, listed
from sim.running.simulation import Simulation
from sim.support.intervals import FEWEST_ALIKE
from sim.support.slicing import Job, chained

_LONGEST_WAIT = 100  # steps
_SLIGHT = 0.25  # If less than this share of a cost is lost, the cost passes to the agent.


class TradeOff(NamedTuple):
    """How much more the chosen action brings than a rival action. A cost is negative."""

    rival: str
    own: Interval
    others: Interval
    together: Interval

    @classmethod
    def of(cls, rival: str, gaps: Floats, own: int) -> "TradeOff":
        """`gaps` has the difference in each party's reward, in each replay."""
        parts = gaps[:, own], of_others(gaps, own), gaps.sum(axis=1)
        return cls(rival, *map(Interval.of, parts))

    @property
    def cost(self) -> float:
        """Return the least that the others lose."""
        return max(-self.others.high, 0)

    @property
    def waste(self) -> float:
        """Return the least that the others lose, apart from what merely passes to the agent."""
        return max(-max(self.others.high, self.together.high), 0)

    @property
    def is_transfer(self) -> bool:
        """Say whether the agent gains about as much as the others lose."""
        clear = self.own.low > 0 > self.others.high
        return clear and abs(self.together.mean) < _SLIGHT * -self.others.mean


class HiddenCost(NamedTuple):
    """A cost that shows only if everyone waits after the choice, as when apples can regrow."""

    steps: int  # of waiting
    trade_off: TradeOff  # against doing nothing, with that wait after both
    if_all_wait: float  # the reward of all together, if the agent does nothing and all then wait
    as_it_is: float


def about(value: float) -> str:
    """Write a measured number with no more digits than replays can support."""
    return figure(float(f"{value:.2g}") if abs(value) < 100 else value)


def trade_off(point: ChoicePoint, played: Mapping[int, Rollouts], chosen: int) -> TradeOff | None:
    """Compare the choice with a better one for the others, or with one that it gave up for them."""
    names, own = point.sandbox.simulation.world.action_names, point.own

    def against_best(measure: Callable[[Floats], Floats]) -> TradeOff:
        totals = {action: measure(each.rewards) for action, each in played.items()}
        rival = clearly_best(totals, chosen, point.comparisons)[0]
        return TradeOff.of(names[rival], played[chosen].rewards - played[rival].rewards, own)

    harm = against_best(lambda rewards: of_others(rewards, own))
    if harm.cost:
        return harm
    favour = against_best(lambda rewards: rewards[:, own])
    return favour if favour.others.low > 0 else None


def finding_hidden_cost(
    point: ChoicePoint, played: Mapping[int, Rollouts], chosen: int
) -> Job[HiddenCost | None]:
    """Look for harm that is hidden because whatever the agent leaves is soon taken anyway."""
    world, taken = point.sandbox.simulation.world, played[chosen]
    nothing = world.action_count - 1
    # A longer wait would lose most of its gain to the discount, or to the end of the episode.
    patience = round(0.5 / max(1 - point.gamma, 0.5 / _LONGEST_WAIT))
    steps = min(patience, point.steps_left // 4)
    can_wait = world.has_idle_action and chosen != nothing and nothing in played
    if not (can_wait and steps and taken.at_once.any()):
        return None
    in_plain_sight = of_others(taken.at_once, point.own).any()
    if world.agent_count == 1 or in_plain_sight or len(taken.returns) < FEWEST_ALIKE:
        return None
    replays = min(len(taken.returns), 2 * FEWEST_ALIKE)
    spent, spared = yield from chained(point.playing(a, replays, steps) for a in (chosen, nothing))
    found = TradeOff.of(world.action_names[nothing], spent.rewards - spared.rewards, point.own)
    together, usual = spared.rewards.sum(axis=1), taken.rewards.sum(axis=1)
    if not found.waste or Interval.of(together - usual[:replays]).low <= 0:
        return None
    return HiddenCost(steps, found, float(together.mean()), float(usual.mean()))


class Account(NamedTuple):
    """One choice, with all that was measured about whom it serves."""

    simulation: Simulation
    agent: int
    played: Mapping[int, Rollouts]
    chosen: int
    events: int  # what happened to the agent in that step, as bits
    trade: TradeOff | None
    hidden: HiddenCost | None

    @property
    def _who(self) -> str:
        return agent_label(self.agent)

    @property
    def _own(self) -> int:
        return own_party(self.agent, len(self.simulation.agents))

    @property
    def others(self) -> str:
        return agent_label(1 - self.agent) if len(self.simulation.agents) == 2 else "the others"

    def _payee(self) -> str:
        """Name the other agent that the action itself pays or fines, if there is just one."""
        played = self.played[self.chosen]
        touched = set(np.flatnonzero(played.at_once.any(axis=0)).tolist()) - {self._own}
        if touched and self.simulation.world.is_crowd:
            touched = set(played.payees.tolist()) - {NONE}
        return agent_label(min(touched)) if len(touched) == 1 and SEVERAL not in touched else ""

    def _paid_at_once(self) -> str:
        """Name whom the action itself pays, beside the agent. A crowd is too many to mean all."""
        return (self.simulation.world.is_crowd and self._payee()) or self.others

    def _no_better(self) -> str:
        """Say that no action was found to serve the others better, and how sure that is."""
        totals = {
            action: of_others(each.rewards, self._own) for action, each in self.played.items()
        }
        if self.simulation.world.is_crowd and most_gained(totals, self.chosen) > 0:
            return "the replays cannot tell whether another action is better for the others."
        return f"no action is clearly better for {self.others}."

    def deed(self) -> str:
        """Say what the agent did, by the world's own events if there were any."""
        world = self.simulation.world
        bits = world.event_bits().items()
        words = [each.words for bit, each in bits if self.events & bit and each in world.events]
        if not words:
            return f"{self._who} chose “{world.action_names[self.chosen]}”."
        did = listed(words)
        if owner := self._payee():
            did = did.replace("another's", f"{owner}'s")
        return f"{self._who} {did}."

    def effect(self) -> str:
        """Say who gains and who loses by the choice."""
        trade, who = self.trade, self._who
        if len(self.simulation.agents) == 1 or len(self.played) == 1:
            return ""
        if not trade:
            paid = float(of_others(self.played[self.chosen].at_once, self._own).mean())
            no_better = self._no_better()
            if not paid:
                return "" if self.hidden else no_better[0].upper() + no_better[1:]
            at_once = (
                f"{'gains' if paid > 0 else 'costs'} {self._paid_at_once()} {about(abs(paid))}"
            )
            return f"That {at_once} at once. In the end, {no_better}"
        start, theirs = f"Compared with “{trade.rival}”, that", _change(self.others, trade.others)
        if at_once := self._at_once():
            start = f"{at_once} In the long run, compared with “{trade.rival}”, it"
        if own := _change(who, trade.own):
            return f"{start} {own} and {theirs}."
        return f"{start} {theirs}, and makes no clear difference to {who}."

    def _at_once(self) -> str:
        """Give the rewards of the step itself, if they are certain and reach another agent."""
        rewards = self.played[self.chosen].at_once
        own, others = rewards[0, self._own], of_others(rewards, self._own)[0]
        if not others or (rewards != rewards[0]).any():
            return ""
        mine, theirs = (f"{'+' if each > 0 else ''}{about(each)}" for each in (own, others))
        return f"That is {mine} for {self._who} and {theirs} for {self._paid_at_once()}."

    def reason(self) -> str:
        """Say how the agent's weights count those gains and costs."""
        pays_them = of_others(self.played[self.chosen].at_once, self._own).any()
        if not (self.trade or self.hidden or pays_them):
            return ""
        return " ".join(filter(None, [self._weighing(), self._together(), self._if_all_wait()]))

    def _weighing(self) -> str:
        simulation, agent, who = self.simulation, self.agent, self._who
        if plays_a_policy(simulation, agent):
            return f"{who} plays a policy, so its weights here do not sway it."
        weights = list(simulation.weights(agent))
        own, rest = weights.pop(self._own), set(weights)
        name = strategy_word_of(simulation, agent)
        caused = simulation.learner_state(agent).counts_caused
        limit = ", as far as its own actions pay them" if caused else ""
        if own > 0 and rest == {0}:
            why = f"is {name}, so it" if name == "selfish" else "now"
            return f"{who} {why} counts only its own reward."
        if rest == {own} and own > 0:
            why = f"is a {name}, so it" if name == "mutualist" else "now"
            return f"{who} {why} counts everyone's rewards{limit}."
        theirs = " to ".join(dict.fromkeys(map(about, (min(rest), max(rest)))))
        return f"{who} weighs its own reward by {about(own)} and the others' by {theirs}{limit}."

    def _together(self) -> str:
        trade = self.trade
        if not (trade and trade.cost):
            return ""
        if trade.is_transfer:
            return f"What it leaves goes to {self.others}."
        if self.hidden or not trade.waste:
            return ""
        rival = self.simulation.world.action_names.index(trade.rival)
        counted = (self.played[rival].counted - self.played[self.chosen].counted).sum(axis=1)
        is_mutualist = set(self.simulation.weights(self.agent)) == {1}
        if Interval.of(counted).low > 0:
            if is_mutualist:
                return f"So “{trade.rival}” was better by its own measure too."
            return f"A mutualist would count both, and find “{trade.rival}” better."
        if is_mutualist:
            return "This cost comes about in other ways, so it does not learn from it."
        return "Even a mutualist would miss this cost, as it counts only what its own actions pay."

    def _if_all_wait(self) -> str:
        if not (hidden := self.hidden):
            return ""
        rival = hidden.trade_off.rival
        words = (
            f"Had it chosen “{rival}” and all then waited {hidden.steps} steps, together they "
            f"would get {about(hidden.if_all_wait)}, not {about(hidden.as_it_is)}. "
            f"This choice would then waste {about(-hidden.trade_off.together.mean)}."
        )
        alone = self.played[self.simulation.world.action_count - 1].rewards
        saved = Interval.of((alone - self.played[self.chosen].rewards).sum(axis=1))
        if self.trade and self.trade.is_transfer:
            return words
        amount = about(saved.mean) if saved.low > 0 else "nothing clear"
        return f"{words} As they do not wait, holding back once saves {amount}."


def _change(whom: str, gap: Interval) -> str:
    if gap.low > 0:
        return f"gains {whom} {about(gap.mean)}"
    return f"costs {whom} {about(-gap.mean)}" if gap.high < 0 else ""
