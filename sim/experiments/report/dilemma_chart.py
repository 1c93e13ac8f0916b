"""This module describes the chart of "Is it a dilemma?", for reports and the window."""

from collections.abc import Sequence
from typing import NamedTuple

from sim.charts.axis import Axis
from sim.charts.description import RGB
from sim.charts.games import (
    GameChart,
    Named,
    Payoff,
    PayoffCell,
    PayoffMatrix,
    SchellingDiagram,
    SchellingLine,
    SwitchArrow,
)
from sim.engine.layout import agent_label
from sim.experiments.analysis.dilemma import Dilemma, Switch
from sim.experiments.analysis.statistics import Estimate
from sim.experiments.design.mixes import Mix, Seats
from sim.experiments.report.dilemma_words import describe_switch, interval, number
from sim.history.set_ups import aims_for_the_group, strategy_word
from sim.strategies.weights import SELFISH


class DilemmaColors(NamedTuple):
    mutualist: RGB
    selfish: RGB
    agents: Sequence[RGB]


def dilemma_chart(dilemma: Dilemma, colors: DilemmaColors) -> GameChart:
    """Describe the payoff matrix of two agents, or the Schelling diagram of more."""
    return _matrix(dilemma, colors) if dilemma.agents == 2 else _diagram(dilemma, colors)


def selfish_word(dilemma: Dilemma) -> str:
    """Return "selfish", unless every agent aims for the group even with that strategy."""
    agents = range(dilemma.agents)
    return strategy_word(SELFISH, all(aims_for_the_group(dilemma.scenario, at) for at in agents))


def _matrix(dilemma: Dilemma, colors: DilemmaColors) -> PayoffMatrix:
    def cell(seats: Seats) -> PayoffCell:
        payoffs, stays = [], []
        for agent in 0, 1:
            own = dilemma.switches[Switch(agent, len(set(seats) - {agent}))]
            payoffs.append(
                _payoff(dilemma, own.mutualist if agent in seats else own.selfish, Mix.of(2, seats))
            )
            stays.append(dilemma.direction(own) == (-1 if agent in seats else 1))
        return PayoffCell(payoffs, all(stays))

    arrows = [[_arrow(dilemma, Switch(agent, others)) for others in (1, 0)] for agent in (0, 1)]
    return PayoffMatrix(
        [Named(agent_label(agent), colors.agents[agent]) for agent in (0, 1)],
        [Named("mutualist", colors.mutualist), Named(selfish_word(dilemma), colors.selfish)],
        [[cell((0, 1)), cell((0,))], [cell((1,)), cell(())]],
        arrows,
        _note(dilemma, "Each agent"),
    )


def _diagram(dilemma: Dilemma, colors: DilemmaColors) -> SchellingDiagram:
    rows, word = dilemma.rows, selfish_word(dilemma)
    mutualist = [
        _payoff(dilemma, own.mutualist, dilemma.mix(row, True)) for row, own in rows.items()
    ]
    selfish = [_payoff(dilemma, own.selfish, dilemma.mix(row, False)) for row, own in rows.items()]
    ends = [end for each in (*mutualist, *selfish) for end in (each.value or 0, *each.interval)]
    if len(dilemma.seeds) < 5:  # The first intervals are very wide, and would flatten the lines.
        ends = [each.value or 0 for each in (*mutualist, *selfish)]
    return SchellingDiagram(
        Axis(f"mutualists among the other {dilemma.agents - 1}", 0, dilemma.agents - 1),
        Axis("", min(0, *ends), max(0, *ends), fractional=True),
        [row.others for row in rows],
        (
            SchellingLine("if mutualist", colors.mutualist, mutualist, -1, "all mutualists"),
            SchellingLine(f"if {word}", colors.selfish, selfish, 0, f"all {word}"),
        ),
        [_arrow(dilemma, row) for row in rows],
        _note(dilemma, "One agent"),
    )


def _payoff(dilemma: Dilemma, found: Estimate, mix: Mix) -> Payoff:
    ends = () if found.low is None or found.high is None else (found.low, found.high)
    return Payoff(found.mean, ends, number(dilemma, found.mean), interval(dilemma, found), mix)


def _arrow(dilemma: Dilemma, switch: Switch) -> SwitchArrow:
    if not dilemma.seeds:
        return SwitchArrow(0, "", "")
    change, (who, among) = dilemma.switches[switch], describe_switch(dilemma, switch)
    gain, direction = change.gain, dilemma.direction(change)
    if gain.deviation == gain.mean == 0:
        return SwitchArrow(0, "=", f"On every seed, {who} {among} earns the same either way.")
    hint = f"If {who} {among} turns selfish, its reward changes by "
    hint += number(dilemma, gain.mean, "+")
    if gain.deviation and (ends := interval(dilemma, gain, "+")):
        hint += f" ({ends})"
    if direction:
        return SwitchArrow(direction, "", f"{hint}.")
    return SwitchArrow(0, "?", f"{hint}. These seeds cannot tell if it gains or loses.")


def _note(dilemma: Dilemma, whose: str) -> str:
    count, what = len(dilemma.seeds), f"{whose}'s reward in an episode"
    if count < 2:
        return f"{what}, on {'one seed' if count else 'no seed yet'}."
    return f"{what}: means of {count:,} seeds, with 95% intervals."
