"""This module puts the answer to "Is it a dilemma?" into words, for reports and the window."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from sim.engine.layout import agent_label
from sim.experiments.analysis.dilemma import Dilemma, Shift, Switch
from sim.experiments.analysis.statistics import Estimate
from sim.history.set_ups import aims_for_the_group
from sim.running.outcomes import describe_figure
from sim.support.errors import counted
from sim.worlds.contract.declarations import Tally

QUESTION = "Is it a dilemma?"
_WHY_IT_HARMS = "But a selfish agent counts only its own reward."
_AMOUNT = Tally("amount", "amount")


class DilemmaAnswer(NamedTuple):
    verdict: str
    reasons: list[str]  # at most three short paragraphs


def number(dilemma: Dilemma, reward: float | None, sign: str = "") -> str:
    """Write a reward, with as many decimals as give the largest of them three digits."""
    decimals = max(2 - math.floor(math.log10(dilemma.largest_reward or 1)), 0)
    return "–" if reward is None else f"{reward:{sign}z,.{decimals}f}".replace("-", "−")


def interval(dilemma: Dilemma, found: Estimate, sign: str = "") -> str:
    """Return a reward's interval, such as "1.2 to 3.4", or nothing if it has none."""
    if found.low is None or found.high is None:
        return ""
    if found.deviation == 0:
        return "every seed"
    return f"{number(dilemma, found.low, sign)} to {number(dilemma, found.high, sign)}"


def _means(dilemma: Dilemma, shift: Shift) -> tuple[str, str]:
    return number(dilemma, shift.mutualist.mean), number(dilemma, shift.selfish.mean)


def _counts(tally: Tally, shift: Shift) -> tuple[str, str]:
    before, after = (describe_figure(tally, each.mean or 0) for each in shift[:2])
    return before, after


def answer(dilemma: Dilemma) -> DilemmaAnswer:
    """Return the verdict and its reasons. Every claim in them has a clear interval behind it."""
    if len(dilemma.seeds) < 2:
        why = "One run can mislead, and it takes at least two seeds to see by how much."
        had = "from one seed" if dilemma.seeds else "before a seed has finished"
        return DilemmaAnswer(f"Cannot tell {had}.", [why])
    if dilemma.changes_nothing:
        verdict = "No, not between these two strategies: mutualism changes nothing here."
        return DilemmaAnswer(verdict, _with_caveat(dilemma, _why_nothing_changes(dilemma)))
    tempting = [each for each in dilemma.switches if dilemma.tempts(each)]
    if tempting:
        reasons = [_on_the_agent(dilemma, tempting[0]), _on_the_others(dilemma, tempting[0])]
    else:
        reasons = [_on_no_clear_gain(dilemma)]
    reasons.append(_on_everyone(dilemma))
    return DilemmaAnswer(_verdict(dilemma, tempting), _with_caveat(dilemma, reasons))


def _with_caveat(dilemma: Dilemma, reasons: list[str]) -> list[str]:
    if learner := _learner_for_the_group(dilemma):
        reasons[-1] += f" Even with the selfish strategy, {learner} aims for the group's good."
    return reasons


def _learner_for_the_group(dilemma: Dilemma) -> str:
    """Return the title of a learner in play that picks its goals for the group's sake, if any."""
    scenario = dilemma.scenario
    plans = (plan for at, plan in enumerate(scenario.agents) if aims_for_the_group(scenario, at))
    return next((scenario.learners[plan.learner].title for plan in plans), "")


def _verdict(dilemma: Dilemma, tempting: list[Switch]) -> str:
    everyone = "both" if dilemma.agents == 2 else "all"
    if dilemma.verdict:
        gain = "An agent can earn more by turning selfish."
        if len(tempting) == len(dilemma.switches):
            others = "the other does" if dilemma.agents == 2 else "the others do"
            where = "in every mix tried" if dilemma.scenario.is_crowd else f"whatever {others}"
            gain = f"An agent earns more by turning selfish, {where}."
        return f"Yes. {gain} Yet they earn less if {everyone} are selfish."
    if dilemma.verdict is None:
        doubts = [] if dilemma.mutualists_earn_more else [f"if {everyone} gain by mutualism"]
        doubts += [] if tempting else ["if an agent gains by turning selfish"]
        return f"Cannot tell. {len(dilemma.seeds):,} seeds do not show {', or '.join(doubts)}."
    if dilemma.mutualists_earn_more is False:
        return f"No. They earn no more if {everyone} are mutualists than if {everyone} are selfish."
    where = " in any mix tried" if dilemma.scenario.is_crowd else ""
    return f"No. No agent earns more by turning selfish{where}."


def _why_nothing_changes(dilemma: Dilemma) -> list[str]:
    reasons = ["On every seed, each agent earns the very same, whoever is a mutualist."]
    credits = {dilemma.scenario.value("credit", agent) for agent in range(dilemma.agents)}
    if credits == {"caused"} and not dilemma.pays_others:
        reasons.append(
            "A mutualist counts what its own actions pay the others, and no action here pays "
            "another agent. With the setting credit = all, it counts all their rewards."
        )
    return reasons


def describe_switch(dilemma: Dilemma, switch: Switch) -> tuple[str, str]:
    """Return who switches and among whom, as in "A" and "beside a mutualist B"."""
    if switch.agent is not None:
        kind = "mutualist" if switch.others else "selfish"
        return agent_label(switch.agent), f"beside a {kind} {agent_label(1 - switch.agent)}"
    selfish = dilemma.agents - 1 - switch.others
    groups = [counted(switch.others, "mutualist")] if switch.others else []
    groups += [counted(selfish, "selfish agent")] if selfish else []
    return "an agent", f"beside {' and '.join(groups)}"


def _on_the_agent(dilemma: Dilemma, switch: Switch) -> str:
    who, among = describe_switch(dilemma, switch)
    before, after = _means(dilemma, dilemma.switches[switch])
    words = f"{_capital(among)}, {who} earns {after} if selfish, but only {before} if a mutualist."
    events = dilemma.events(switch)
    if name := _most_changed({name: each for name, each in events.items() if each.gain.above(0)}):
        did = next(each.words for each in dilemma.scenario.world.events if each.name == name)
        before, after = _counts(_AMOUNT, events[name])
        words += f" When selfish, it {did} {after} times an episode, against {before}."
    return words


def _on_the_others(dilemma: Dilemma, switch: Switch) -> str:
    that, who = "That", "the others" if switch.agent is None else agent_label(1 - switch.agent)
    if dilemma.scenario.is_crowd:
        count, are_mutualists, others = dilemma.bystanders(switch)
        that = f"If {count} turn selfish, that"
        who = "the remaining mutualists" if are_mutualists else "those already selfish"
    else:
        others = dilemma.of_the_others(switch)
    before, after = _means(dilemma, others)
    change = f"from {before} to {after}{' each' if switch.agent is None else ''}"
    if dilemma.direction(others) < 0:
        why = "" if _learner_for_the_group(dilemma) else _WHY_IT_HARMS
        return f"{that} brings {who} down {change}. {why}".strip()
    if dilemma.direction(others) > 0:
        return f"{that} helps {who} too, {change}."
    return f"{that} makes no clear difference to {who}: {change}."


def _on_no_clear_gain(dilemma: Dilemma) -> str:
    """Describe the switch that comes nearest to a gain."""
    gains = {switch: own.gain for switch, own in dilemma.switches.items()}
    if all(each.mean == each.deviation == 0 for each in gains.values()):
        return "On these seeds, turning selfish never changes an agent's reward."
    in_doubt = [each for each in gains if dilemma.tempts(each) is None]
    switch = max(in_doubt or gains, key=lambda each: gains[each].mean or 0)
    who, among = describe_switch(dilemma, switch)
    change = _give_or_take(dilemma, gains[switch])
    return f"The best case for turning selfish is {who} {among}. Its reward changes by {change}."


def _on_everyone(dilemma: Dilemma) -> str:
    before, after = _means(dilemma, dilemma.everyone)
    everyone = "both" if dilemma.agents == 2 else "all"
    words = (
        f"If {everyone} are selfish, they earn {after} on average, against {before} as mutualists"
    )
    if dilemma.mutualists_earn_more is None:
        return f"{words}. The difference is {_give_or_take(dilemma, dilemma.everyone.gain)}."
    tallies = dilemma.tallies()
    clear = [name for name, (*_, gain) in tallies.items() if gain.above(0) or gain.below(0)]
    if name := _most_changed({name: tallies[name] for name in clear}):
        tally = next(each for each in dilemma.scenario.world.tallies if each.name == name)
        before, after = _counts(tally, tallies[name])
        words += f". {_capital(tally.label)}: {after}, against {before}"
    return f"{words}."


def _give_or_take(dilemma: Dilemma, gain: Estimate) -> str:
    mean = number(dilemma, gain.mean, "+")
    if gain.deviation == 0:
        return f"{mean} on each of these seeds"
    return f"{mean}, and could be anything from {interval(dilemma, gain, '+')}"


def _most_changed(changes: Mapping[str, Shift]) -> str:
    """Return the name of the number that changes most for its size, or nothing if there is none."""

    def share(name: str) -> float:
        before, after, gain = (abs(each.mean or 0) for each in changes[name])
        return gain / (before + after)

    return max(changes, key=share, default="")


def _capital(words: str) -> str:
    return words[:1].upper() + words[1:]
