"""A tournament plays each strategy or learner against every other. Mabu leaves this for later."""

from collections.abc import Collection, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from sim.experiments.analysis.games import Cell, Game
from sim.experiments.analysis.measures import measures_of
from sim.experiments.analysis.results import ResultSet
from sim.experiments.analysis.statistics import INTERVALS, estimate
from sim.experiments.design.conditions import Condition, Experiment, check_size, without_unused_code
from sim.experiments.design.factors import Factor, check_distinct
from sim.experiments.report import figures
from sim.experiments.report.contents import ExperimentPlan, Picture, Report, ResultTable, Section
from sim.experiments.report.sections import describe_runs, incomplete_report, square_table
from sim.running.warm_starts import check_starts
from sim.scenarios.scenario import Scenario
from sim.strategies.weights import STRATEGIES, gives_weights, known_strategy, split_start
from sim.support.errors import UserError, within

_PLURALS = {"strategy": "strategies", "learner": "learners", "entrant": "learners and strategies"}


class Entrant(NamedTuple):
    learner: str  # If this is empty, the scenario's learner plays.
    strategy: str  # If this is empty, the scenario's strategy plays, or else the learner's default.

    @property
    def name(self) -> str:
        return " + ".join(filter(None, self))

    def playing(self, scenario: Scenario, agents: Sequence[int]) -> Scenario:
        """Return the scenario with these agents playing as this entrant."""
        for target, value in zip(self._fields, self, strict=True):
            if value:
                scenario = Factor(None, target, ()).apply(scenario, value, agents)
        return scenario


class Tournament(ExperimentPlan):
    """A plays as each entrant against each entrant. All the other agents play as the second."""

    def __init__(
        self, scenario: Scenario, seeds: range, strategies: Sequence[str], learners: Sequence[str]
    ) -> None:
        """Enter every learner with every strategy. Given neither, enter Mabu's six strategies."""
        self.scenario, others = scenario, range(1, len(scenario.agents))
        if not others:
            raise UserError(f"{scenario.name}: a tournament needs two agents. Add a start 'b'.")
        if not (strategies or learners):
            strategies = list(STRATEGIES)
        with within("--strategies"):
            strategies = _strategies(strategies, scenario)
        with within("--learners"):
            learners = _learners(learners, scenario)
        entrants = [Entrant(*each) for each in product(learners or [""], strategies or [""])]
        if len(entrants) < 2:
            raise UserError(
                "a tournament needs two strategies or more, or as many learners. "
                "Put commas between them."
            )
        check_size(len(entrants) ** 2, len(entrants) ** 2 * len(seeds))
        self.names = [each.name for each in entrants]
        usual = [each.playing(scenario, [0]).strategy_name(0) for each in entrants]
        if not strategies and len(set(usual)) > 1:
            # Name the strategies too, or the learners would get the credit for their effect.
            self.names = [Entrant(*each).name for each in zip(learners, usual, strict=True)]
        self.kind = "learner" if learners else "strategy"
        if learners and strategies:
            self.kind = "entrant"
        self.players = "A", "B" if len(others) == 1 else "the rest"
        self._conditions = {
            (row, column): Condition(
                f"{self.names[row]} against {self.names[column]}",
                without_unused_code(second.playing(first.playing(scenario, [0]), others)),
                seeds,
                {self.kind: self.names[row], "against": self.names[column]},
            )
            for row, first in enumerate(entrants)
            for column, second in enumerate(entrants)
        }
        conditions = tuple(self._conditions.values())
        for each in conditions:
            check_starts(each.scenario)
        self.experiment = Experiment("tournament", conditions).against_first_values()

    def game(self, results: ResultSet, failed: Collection[int]) -> Game:
        """Return the game without the `failed` seeds, as every cell must have the same seeds."""
        samples, count = [], len(self.scenario.agents)
        for condition in self.experiment.conditions:
            kept = [run for run in results.runs(condition) if run.seed not in failed]
            first, *rest = np.transpose([run.rewards_of_agents(count) for run in kept])
            samples.append(np.column_stack([first, np.mean(rest, axis=0)]))
        return Game(np.reshape(samples, (len(self.names), len(self.names), -1, 2)))

    def report(self, results: ResultSet) -> Report:
        title = f"{self.scenario.name}: a tournament of {_PLURALS[self.kind]}"
        conditions = self.experiment.conditions
        failed = {each.seed for condition in conditions for each in results.failures(condition)}
        if len(failed) == len(conditions[0].seeds):
            return incomplete_report(title, results)
        game = self.game(results, failed)
        about = f"Unmixed reward per episode. {describe_runs(conditions[0])}"
        if failed:
            about += " A seed that failed for one pair is left out for all."
        if len(self.scenario.agents) > 2:
            about += " The rest share a strategy, switch together, and are paid their mean."
        names, players = self.names, self.players
        heat_map = Picture(
            "payoffs",
            "Mean payoffs. A solid frame is a pure Nash equilibrium, a dashed frame one that "
            "sampling error could overturn, and a star is on the Pareto front.",
            lambda figure: figures.heat_maps(figure, game, names, players, self.kind),
        )
        front = Picture(
            "pareto-front",
            "Each large dot is a pairing, and each small one a seed. "
            "No pair pays both sides more than a star does.",
            lambda figure: figures.pareto_front(figure, game, names, players),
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
        short, (first, second) = figures.short, self.players
        cells = [["/".join(map(short, pair)) for pair in row] for row in game.payoffs]
        note = (
            f"Rows are {first}'s {self.kind}; columns are that of {second}, numbered as the rows. "
            f"Each cell is {first} / {second}."
        )
        return square_table(self.names, cells, note)

    def _equilibria(self, game: Game) -> list[str | ResultTable]:
        uncertain, possible = game.uncertain_equilibria, game.possible_equilibria
        firm = [cell for cell in game.equilibria if cell not in uncertain]
        groups = {
            "Firm, as no switch could pay within its 95% interval:": firm,
            "Sampling error could overturn these:": uncertain,
            "Not equilibria of the means, but within sampling error of being so:": possible,
        }
        parts: list[str | ResultTable] = [] if game.equilibria else ["The mean payoffs have none."]
        for words, cells in groups.items():
            if cells:
                parts += [words, self._listing(game, cells)]
        return parts

    def _listing(self, game: Game, cells: list[Cell], note: str = "") -> ResultTable:
        reward = measures_of(self.scenario)["reward"]
        rows = []
        for row, column in cells:
            payoffs = (estimate(paid).show(reward) for paid in game.samples[row, column].T)
            rows.append([self.names[row], self.names[column], *payoffs])
        header = [*self.players, *(f"reward of {player}" for player in self.players)]
        return ResultTable(header, rows, note, 2, [self._conditions[cell] for cell in cells])


def _strategies(given: Sequence[str], scenario: Scenario) -> list[str]:
    """Check the strategies that are entered, and return them with their usual spelling."""
    check_distinct("strategy", given, [scenario.read_strategy(each, 0) for each in given])
    return [
        each.strip()
        if gives_weights(each) or split_start(each)[0]
        else known_strategy(each, scenario.strategies)
        for each in given
    ]


def _learners(given: Sequence[str], scenario: Scenario) -> list[str]:
    names = [scenario.find_learner(each).name for each in given]
    check_distinct("learner", given, names)
    for name in names:
        scenario.check_pairing(0, name)
    return names
