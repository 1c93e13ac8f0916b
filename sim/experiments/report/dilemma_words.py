"""This module puts the answer to "Is it a dilemma?" into words, for reports and the window."""

from collections.abc import Mapping
from typing import NamedTuple

from sim.engine.layout import agent_label
from sim.experiments.analysis.dilemma import Dilemma, Shift, Switch
from sim.experiments.analysis.statistics import Estimate
from sim.running.outcomes import describe_figure
from sim.support.errors import counted
from sim.worlds.contract.declarations import Tally

QUESTION = "Is it a dilemma?"
_AMOUNT = Tally("amount", "amount")


class DilemmaAnswer(NamedTuple):
    verdict: str
    reasons: list[str]  # at most three short paragraphs


def number(value: float | None, *, signed: bool = False, tally: Tally = _AMOUNT) -> str:
    return "–" if value is None else describe_figure(tally, value, signed=signed)


def interval(found: Estimate, *, signed: bool = False) -> str:
    """Return an estimate's interval, such as "1.2 to 3.4", or nothing if it has none."""
    if found.low is None or found.high is None:
        return ""
    return f"{number(found.low, signed=signed)} to {number(found.high, signed=signed)}"


def answer(dilemma: Dilemma) -> DilemmaAnswer:
    """Return the verdict and its reasons. Every claim in them has a clear interval behind it."""
    if len(dilemma.seeds) < 2:
        why = "One run can mislead, and it takes at least two seeds to see by how much."
        return DilemmaAnswer(f"Cannot tell from {counted(len(dilemma.seeds), 'seed')}.", [why])
    if dilemma.changes_nothing:
        return DilemmaAnswer("No. Mutualism changes nothing here.", _why_nothing_changes(dilemma))
    tempting = [each for each in dilemma.switches if dilemma.tempts(each)]
    if tempting:
        reasons = [_on_the_agent(dilemma, tempting[0]), _on_the_others(dilemma, tempting[0])]
    else:
        reasons = [_on_no_clear_gain(dilemma)]
    return DilemmaAnswer(_verdict(dilemma, tempting), [*reasons, _on_everyone(dilemma)])


def _verdict(dilemma: Dilemma, tempting: list[Switch]) -> str:
    everyone = "both" if dilemma.agents == 2 else "all"
    if dilemma.verdict:
        gain = "An agent can earn more by turning selfish."
        if len(tempting) == len(dilemma.switches):
            others = "the other does" if dilemma.agents == 2 else "the others do"
            gain = f"An agent earns more by turning selfish, whatever {others}."
        return f"Yes. {gain} Yet they earn less if {everyone} are selfish."
    if dilemma.verdict is None:
        doubts = [] if dilemma.mutualists_earn_more else [f"if {everyone} gain by mutualism"]
        doubts += [] if tempting else ["if an agent gains by turning selfish"]
        return f"Cannot tell. {len(dilemma.seeds):,} seeds do not show {', or '.join(doubts)}."
    if dilemma.mutualists_earn_more is False:
        return f"No. They earn no more if {everyone} are mutualists than if {everyone} are selfish."
    return "No. No agent earns more by turning selfish."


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
    (who, among), own = describe_switch(dilemma, switch), dilemma.switches[switch]
    words = (
        f"{_capital(among)}, {who} earns {number(own.selfish.mean)} if selfish, "
        f"but {number(own.mutualist.mean)} if a mutualist."
    )
    events = dilemma.events(switch)
    if name := _most_changed({name: each for name, each in events.items() if each.gain.above(0)}):
        did = next(each.words for each in dilemma.scenario.world.events if each.name == name)
        before, after, _ = events[name]
        words += (
            f" Selfish, it {did} {number(after.mean)} times an episode, not {number(before.mean)}."
        )
    return words


def _on_the_others(dilemma: Dilemma, switch: Switch) -> str:
    others = dilemma.of_the_others(switch)
    who = "each of the others" if switch.agent is None else agent_label(1 - switch.agent)
    change = f"from {number(others.mutualist.mean)} to {number(others.selfish.mean)}"
    if dilemma.direction(others) < 0:
        return (
            f"That takes {who} {change}. "
            "But a selfish agent counts only its own reward, so this loss does not stop it."
        )
    if dilemma.direction(others) > 0:
        return f"That helps {who} too, {change}."
    return f"That makes no clear difference to {who}, who goes {change}."


def _on_no_clear_gain(dilemma: Dilemma) -> str:
    """Describe the switch that comes nearest to a gain."""

    def most(switch: Switch) -> float:
        high = dilemma.switches[switch].gain.high
        return float("inf") if high is None else high

    switch = max(dilemma.switches, key=most)
    (who, among), gain = describe_switch(dilemma, switch), dilemma.switches[switch].gain
    return (
        f"The best case for turning selfish is {who} {among}. "
        f"Its reward changes by {number(gain.mean, signed=True)}{_give_or_take(gain)}."
    )


def _on_everyone(dilemma: Dilemma) -> str:
    mutualist, selfish, gain = dilemma.everyone
    words = (
        f"If {'both' if dilemma.agents == 2 else 'all'} are selfish, they earn "
        f"{number(selfish.mean)} a head, against {number(mutualist.mean)} as mutualists"
    )
    if dilemma.mutualists_earn_more is None:
        return f"{words}: a difference of {number(gain.mean, signed=True)}{_give_or_take(gain)}."
    tallies = dilemma.tallies()
    clear = {
        name: each for name, each in tallies.items() if each.gain.above(0) or each.gain.below(0)
    }
    if name := _most_changed(clear):
        tally = next(each for each in dilemma.scenario.world.tallies if each.name == name)
        before, after = (number(each.mean, tally=tally) for each in tallies[name][:2])
        words += f". {_capital(tally.label)}: {after}, against {before}"
    return f"{words}."


def _give_or_take(gain: Estimate) -> str:
    if gain.deviation == 0:
        return " on every seed so far" if gain.low is None else " on every seed"
    return f", or anything from {interval(gain, signed=True)}"


def _most_changed(changes: Mapping[str, Shift]) -> str:
    """Return the name of the number that changes most for its size, or nothing if there is none."""

    def share(name: str) -> float:
        before, after, gain = (abs(each.mean or 0) for each in changes[name])
        return gain / (before + after)

    return max(changes, key=share, default="")


def _capital(words: str) -> str:
    return words[:1].upper() + words[1:]
