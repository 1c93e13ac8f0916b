"""This experiment asks whether a scenario is a social dilemma. See analysis/dilemma.py."""

from collections.abc import Collection
from functools import partial
from itertools import permutations
from typing import Any

from sim.charts.description import rgb
from sim.charts.drawer import COLOURS
from sim.charts.game_drawer import draw_game
from sim.engine.layout import OTHERS
from sim.experiments.analysis.dilemma import Dilemma, RunMeans, Shift
from sim.experiments.analysis.measures import EARNED_IN_CROWD, earned_name, measures_of
from sim.experiments.analysis.records import RunRecord
from sim.experiments.analysis.results import ResultSet
from sim.experiments.analysis.statistics import INTERVALS
from sim.experiments.design.conditions import Contrast, Experiment, check_size, without_unused_code
from sim.experiments.design.mixes import conditions_of_mixes, dilemma_episodes, mixes_for, seated
from sim.experiments.report.contents import ExperimentPlan, Picture, Report, ResultTable, Section
from sim.experiments.report.dilemma_chart import DilemmaColors, dilemma_chart
from sim.experiments.report.dilemma_words import QUESTION, answer, describe_switch
from sim.experiments.report.sections import describe_runs, incomplete_report
from sim.running.warm_starts import check_starts
from sim.scenarios.scenario import Scenario
from sim.strategies.weights import MUTUALISM, SELFISH

_COLORS = DilemmaColors(rgb(COLOURS[2]), rgb(COLOURS[3]), [rgb(COLOURS[0]), rgb(COLOURS[4])])
_WIDENED = "Those of the gains are widened, so that all of them hold together."


class DilemmaPlan(ExperimentPlan):
    keeps_runs = True

    def __init__(self, scenario: Scenario, seeds: range, given: Collection[str] = ()) -> None:
        """`given` has the names of the settings that the user has set."""
        has_length = "episodes" in (scenario.find_setting(it.split(".")[-1]).name for it in given)
        if not has_length and (few := dilemma_episodes(scenario)) < scenario.episodes:
            scenario = scenario.with_setting("episodes", few)
        check_size(0, len(mixes_for(len(scenario.agents))) * len(seeds))
        self.scenario = without_unused_code(seated(scenario, ()))
        check_starts(self.scenario)
        self._conditions = conditions_of_mixes(self.scenario, seeds)
        conditions = tuple(each for own in self._conditions.values() for each in own)
        contrast = Contrast(conditions[-1], conditions[0])
        self.experiment = Experiment("dilemma", conditions, contrasts=(contrast,))

    def report(self, results: ResultSet) -> Report:
        title = f"{self.scenario.name}: {QUESTION.lower()}"
        runs = {
            mix: {run.seed: self._means(run) for each in own for run in results.runs(each)}
            for mix, own in self._conditions.items()
        }
        dilemma = Dilemma(self.scenario, runs)
        verdict, reasons = answer(dilemma)
        data = _data(dilemma) | {"answer": " ".join([verdict, *reasons])}
        if not dilemma.seeds:
            return Report(title, incomplete_report(title, results).sections, data)
        about = f"Unmixed reward per episode. {describe_runs(self.experiment.conditions[0])}"
        if results.failure_count:
            about += " A seed that failed for one mix is left out for all."
        if dilemma.agents > 2:
            about += " Each seed shuffles the seats."
        if self.scenario.is_crowd:
            about += " The luck of a seat is taken out, but a lone agent's reward is less certain."
        draw = partial(draw_game, chart=dilemma_chart(dilemma, _COLORS), title=verdict)
        kind = "payoff matrix" if dilemma.agents == 2 else "Schelling diagram"
        sections = [
            Section("", [verdict, *reasons]),
            Section(
                "Rewards", [about, self._table(dilemma), Picture("dilemma", f"The {kind}.", draw)]
            ),
        ]
        return Report(title, sections, data)

    def _means(self, run: RunRecord) -> RunMeans:
        agents, measures = range(len(self.scenario.agents)), run.measures
        if self.scenario.is_crowd:
            to_others = [EARNED_IN_CROWD[OTHERS][0]]
        else:
            to_others = [earned_name(*pair) for pair in permutations(agents, 2)]
        pays_others = any(measures[name] for name in to_others)
        return RunMeans(run.rewards_of_agents(len(agents)), pays_others, measures, {})

    def _table(self, dilemma: Dilemma) -> ResultTable:
        reward = measures_of(self.scenario)["reward"]
        rows = [
            [
                " ".join(describe_switch(dilemma, switch)),
                *(each.show(reward) for each in (own.selfish, own.mutualist, own.gain)),
            ]
            for switch, own in reversed(dilemma.switches.items())
        ]
        header = ["reward of", "if selfish", "if mutualist", "gain if selfish"]
        return ResultTable(header, rows, f"{INTERVALS} {_WIDENED}")


def _data(dilemma: Dilemma) -> dict[str, Any]:
    data = {
        "is_dilemma": dilemma.verdict,
        "rows": [{"others": row.others, **_columns(own)} for row, own in dilemma.rows.items()],
        "everyone": _columns(dilemma.everyone),
    }
    if dilemma.agents == 2 and dilemma.seeds:
        data |= {"strategies": [MUTUALISM, SELFISH], "payoffs": dilemma.game.payoffs.tolist()}
    return data


def _columns(change: Shift) -> dict[str, float | None]:
    columns: dict[str, float | None] = {}
    for name in "selfish", "mutualist", "gain":
        mean, low, high, *_ = getattr(change, name)
        columns |= {name: mean, f"{name}_low": low, f"{name}_high": high}
    return columns | {"seeds": change.gain.runs}
