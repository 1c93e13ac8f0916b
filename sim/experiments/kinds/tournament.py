"""Every strategy, or learner, against every other: the study that Mabu leaves as future work."""

from collections.abc import Collection, Iterable, Sequence
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np

from sim.engine.layout import AGENT_NAMES
from sim.experiments import tournament_figures
from sim.experiments.analysis.games import Cell, Game
from sim.experiments.analysis.measures import measures_of
from sim.experiments.analysis.results import ResultSet
from sim.experiments.analysis.statistics import estimate
from sim.experiments.design.conditions import Condition, Experiment, without_spare_code
from sim.experiments.design.factors import Factor
from sim.experiments.execution.workload import check_size
from sim.experiments.kinds.training import describe_runs
from sim.experiments.report.contents import (
    INTERVALS,
    ExperimentPlan,
    Picture,
    Report,
    ResultTable,
    Section,
)
from sim.experiments.report.incomplete import incomplete_findings
from sim.experiments.report.sections import against_first_values
from sim.running.warm_starts import check_starts
from sim.scenarios.scenario import Scenario
from sim.strategies.weights import STRATEGIES, gives_weights
from sim.support.errors import UserError, known_name, quoted, within

_PLURALS = {"strategy": "strategies", "learner": "learners", "entrant": "learners and strategies"}


class Entrant(NamedTuple):
    learner: str  # or, if empty, that of the scenario
    strategy: str  # or, if empty, that of the scenario or else the learner's usual one

    @property
    def name(self) -> str:
        return " + ".join(filter(None, self))

    def seated(self, scenario: Scenario, agents: Iterable[int]) -> Scenario:
        for agent in agents:
            for target, value in zip(self._fields, self, strict=True):
                scenario = Factor(agent, target, ()).apply(scenario, value) if value else scenario
        return scenario


class Tournament(ExperimentPlan):
    """A plays as each entrant against B; or against all the rest, who play as one entrant."""

    def __init__(
        self,
        scenario: Scenario,
        seeds: range,
        strategies: Sequence[str] = (),
        learners: Sequence[str] = (),
    ) -> None:
        """Enter every learner with every strategy. Given neither, the field is Mabu's six."""
        self.scenario, others = scenario, range(1, len(scenario.agents))
        if not others:
            raise UserError(f"{scenario.name}: a tournament needs two agents. Add a start 'b'.")
        with within("--strategies"):
            strategies = _strategies(strategies or list(STRATEGIES) * (not learners), scenario)
        with within("--learners"):
            learners = _learners(learners, scenario)
        field = [Entrant(*each) for each in product(learners or [""], strategies or [""])]
        if len(field) < 2:
            raise UserError(
                "a tournament needs two strategies or more, or as many learners. "
                "Put commas between them."
            )
        check_size(len(field) ** 2, len(field) ** 2 * len(seeds))
        self.names = [each.name for each in field]
        usual = [each.seated(scenario, [0]).strategy_name(0) for each in field]
        if not strategies and len(set(usual)) > 1:  # else the learners would take all the credit
            self.names = [Entrant(*each).name for each in zip(learners, usual, strict=True)]
        self.kind = "entrant" if learners and strategies else "learner" if learners else "strategy"
        self.players = "A", "B" if len(others) == 1 else "the rest"
        self._conditions = {
            (row, column): Condition(
                f"{self.names[row]} against {self.names[column]}",
                without_spare_code(second.seated(first.seated(scenario, [0]), others)),
                seeds,
                {self.kind: self.names[row], "against": self.names[column]},
            )
            for row, first in enumerate(field)
            for column, second in enumerate(field)
        }
        conditions = tuple(self._conditions.values())
        for each in conditions:
            check_starts(each.scenario)
        self.experiment = Experiment(
            "tournament", conditions, comparisons=against_first_values(conditions)
        )

    def game(self, results: ResultSet, failed: Collection[int]) -> Game:
        """Return the game over the seeds that never `failed`, as switches are compared by seed."""
        samples, letters = [], AGENT_NAMES[: len(self.scenario.agents)]
        for condition in self.experiment.conditions:
            kept = [run.seed not in failed for run in results.runs(condition)]
            first, *rest = (results.values(condition, f"reward_{each}")[kept] for each in letters)
            samples.append(np.column_stack([first, np.mean(rest, axis=0)]))
        return Game(np.reshape(samples, (len(self.names), len(self.names), -1, 2)))

    def findings(self, results: ResultSet) -> Report:
        title = f"{self.scenario.name}: a tournament of {_PLURALS[self.kind]}"
        conditions = self.experiment.conditions
        failed = {each.seed for condition in conditions for each in results.failures(condition)}
        if len(failed) == len(conditions[0].seeds):
            return incomplete_findings(title, results)
        game = self.game(results, failed)
        about = f"Unmixed reward per episode. {describe_runs(conditions[0])}"
        if failed:
            about += " A seed that failed for one pair is left out for all."
        if len(self.scenario.agents) > 2:
            about += " The rest share a strategy, switch together, and are paid their mean."
        heat_map = Picture(
            "payoffs",
            "Mean payoffs. A solid frame is a pure Nash equilibrium, a dashed frame one that "
            "sampling error could overturn, and a star is on the Pareto front.",
            partial(
                tournament_figures.heat_maps,
                game=game,
                names=self.names,
                players=self.players,
                kind=self.kind,
            ),
        )
        front = Picture(
            "pareto-front",
            "Each large dot is a pairing, and each small one a seed. "
            "No pair pays both sides more than a star does.",
            partial(tournament_figures.front, game=game, names=self.names, players=self.players),
        )
        sections = [
            Section("Payoffs", [about, self._matrix(game), heat_map]),
            Section("Pure Nash equilibria", self._equilibria(game)),
            Section("Pareto front", [self._listing(game, game.pareto_front, INTERVALS), front]),
        ]
        kinds = "equilibria", "uncertain_equilibria", "possible_equilibria", "pareto_front"
        data = {"strategies": self.names, "payoffs": game.payoffs.tolist()} | {
            kind: [[self.names[row], self.names[column]] for row, column in getattr(game, kind)]
            for kind in kinds
        }
        return Report(title, sections, data)

    def _matrix(self, game: Game) -> ResultTable:
        rows = [
            [
                f"{row + 1} {name}",
                *("/".join(map(tournament_figures.short, pair)) for pair in game.payoffs[row]),
            ]
            for row, name in enumerate(self.names)
        ]
        first, second = self.players
        note = (
            f"Rows are {first}'s {self.kind}; columns are that of {second}, numbered as the rows. "
        )
        note += f"Each cell is {first} / {second}."
        return ResultTable(
            ["", *(str(column + 1) for column in range(len(self.names)))], rows, note
        )

    def _equilibria(self, game: Game) -> list[str | ResultTable]:
        firm = [cell for cell in game.equilibria if cell not in game.uncertain_equilibria]
        groups = {
            "Firm, as no switch could pay within its 95% interval:": firm,
            "Sampling error could overturn these:": game.uncertain_equilibria,
            "Not equilibria of the means, but within sampling error of being so:": (
                game.possible_equilibria
            ),
        }
        parts: list[str | ResultTable] = [] if game.equilibria else ["The mean payoffs have none."]
        for words, cells in groups.items():
            if cells:
                parts += [words, self._listing(game, cells)]
        return parts

    def _listing(self, game: Game, cells: list[Cell], note: str = "") -> ResultTable:
        reward = measures_of(self.scenario)["reward"]
        rows = [
            [
                *(self.names[index] for index in cell),
                *(estimate(paid).show(reward) for paid in game.samples[cell].T),
            ]
            for cell in cells
        ]
        header = [*self.players, *(f"reward of {player}" for player in self.players)]
        return ResultTable(header, rows, note, 2, [self._conditions[cell] for cell in cells])


def _strategies(field: Sequence[str], scenario: Scenario) -> list[str]:
    _check_distinct("strategy", field, [scenario.read_strategy(each, 0) for each in field])
    return [
        each.strip() if gives_weights(each) else known_name("strategy", each, scenario.strategies)
        for each in field
    ]


def _learners(field: Sequence[str], scenario: Scenario) -> list[str]:
    names = [scenario.find_learner(each).name for each in field]
    _check_distinct("learner", field, names)
    for name in names:
        scenario.check_pairing(0, name)
    return names


def _check_distinct(kind: str, field: Sequence[str], meanings: Sequence[object]) -> None:
    for place, meaning in enumerate(meanings):
        if meanings.index(meaning) < place:
            raise UserError(f"{quoted(field[place])} repeats an earlier {kind}. Remove it.")
