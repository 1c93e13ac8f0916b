"""These are the experiment commands as Python functions, and the `Results` that they return."""

import logging
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cached_property
from inspect import signature
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, TypedDict, Unpack

import numpy as np

from sim.experiments.analysis.measures import main_measure, shared_measures
from sim.experiments.analysis.statistics import Estimate
from sim.experiments.design.conditions import (
    DEFAULT_EVALUATION_EPISODES,
    DEFAULT_MAX_HOURS,
    DEFAULT_SEEDS,
    Condition,
    Contrast,
    seed_range,
)
from sim.experiments.design.factors import Factor, FactorRequest, is_scenario, kind_of_code
from sim.experiments.execution.episodes import episode_rows
from sim.experiments.execution.runner import Listener, RunOptions, execute
from sim.experiments.kinds.dilemma import DilemmaPlan
from sim.experiments.kinds.evaluation import Evaluation
from sim.experiments.kinds.sweep import Sweep, scenarios_to_sweep
from sim.experiments.kinds.tournament import Tournament
from sim.experiments.report import exports
from sim.experiments.report.contents import ExperimentPlan, Report
from sim.experiments.report.exports import FinishedExperiment, Row
from sim.plugins.plugin import NOTICES, AnyPlugin
from sim.scenarios.advice import idle_notices
from sim.scenarios.scenario import Scenario
from sim.strategies.weights import matrix_text
from sim.support.errors import UserError, known_name, quoted, within
from sim.support.settings import SEED, Setting, Value
from symbiolab.api import arguments
from symbiolab.api.arguments import Learners, RunLike, ScenarioLike, Starts, Strategies, WorldLike
from symbiolab.api.trained_agents import trained_agents_of
from symbiolab.terminal import notify, progress_bar

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Seeds: TypeAlias = int | Iterable[int]

_SEEDS = Setting("seeds", "", 1, 1, 10**9)
_JOBS = Setting("jobs", "", 1, 1, 10**6)
_HOURS = Setting("max_hours", "", DEFAULT_MAX_HOURS, 0, float("inf"))
ConditionChoice = str | Mapping[str, Any]  # its name, or values that only it has


class RunArguments(TypedDict, total=False):
    """Where an experiment runs and is kept. Each works like the option with the same name."""

    out: str | Path | None
    jobs: int | None
    cluster: str | None
    max_hours: float
    force: bool


class Results:
    """The results of `sweep`, `tournament`, `dilemma` or `evaluate`.

    `runs`, `curves`, `seed_curves`, `episodes`, `differences` and `conditions` are lists of dicts,
    which `pandas.DataFrame` takes as they are. `print` shows the command's tables, and a notebook
    its figures too. Each key of the command's JSON, such as `payoffs`, is also an attribute.
    """

    def __init__(self, finished: FinishedExperiment) -> None:
        self._finished, self._results = finished, finished.results

    @cached_property
    def runs(self) -> list[Row]:
        """Return a row for each run: the varied names, its seed, and each measure."""
        return list(exports.run_rows(self._finished, with_settings=False))

    @cached_property
    def conditions(self) -> list[Row]:
        """Return a row for each condition and measure: its mean, interval, and every setting."""
        return list(exports.summary_rows(self._results))

    @cached_property
    def differences(self) -> list[Row]:
        """Return a row for each comparison and measure: the condition minus its `baseline`."""
        return list(exports.difference_rows(self._results))

    @cached_property
    def curves(self) -> list[Row]:
        """Return a row for each condition and episode: each measure, its `_low` and its `_high`."""
        return list(exports.curve_rows(self._results))

    @cached_property
    def seed_curves(self) -> list[Row]:
        """Return a row for each run and episode, with each measure."""
        return list(exports.seed_curve_rows(self._results))

    @cached_property
    def episodes(self) -> list[Row]:
        """Return a row for each episode that the means cover. This plays every run once more."""
        return list(episode_rows(self._results))

    def difference(
        self, condition: ConditionChoice, baseline: ConditionChoice, measure: str | None = None
    ) -> Estimate:
        """Return any condition minus any other, seed by seed, with `mean`, `low` and `high`.

        A condition is given by its name, or by a dict such as {"learner": "q"}.
        """
        pair = Contrast(self._find(condition), self._find(baseline))
        usual = self._finished.report.data.get("measure", main_measure(pair.baseline.scenario).name)
        shared = shared_measures(pair.condition.scenario, pair.baseline.scenario)
        name = known_name("measure", measure or usual, shared)
        return self._results.difference(pair, name)

    def figure(self, name: str | None = None) -> "Figure":
        """Return one of the report's figures, or its first, to change or to save."""
        from sim.experiments.report.sections import set_up_section
        from sim.experiments.report.writing import figure_of

        sections = [*self._finished.report.sections, set_up_section(self._results.experiment)]
        pictures = {each.name: each for each in Report("", sections).pictures}
        return figure_of(pictures[known_name("figure", name or next(iter(pictures)), pictures)])

    def to_json(self) -> dict[str, Any]:
        """Return what the command prints with `--json`."""
        return exports.to_json(self._finished)

    @property
    def notices(self) -> list[str]:
        return list(self._finished.report.notices)

    @property
    def failures(self) -> list[Row]:
        """Return the `condition`, `seed` and `error` of each run that failed."""
        return exports.failure_rows(self._results)

    def __getattr__(self, name: str) -> Any:
        data = self._finished.report.data if "_finished" in vars(self) else {}
        if name not in data:
            raise AttributeError(f"these results have no {name!r}")
        return data[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._finished.report.data]

    def __repr__(self) -> str:
        from symbiolab.terminal import report_text

        return report_text(self._finished.report)

    def _repr_html_(self) -> str:
        from sim.experiments.report.writing import notebook_html

        return notebook_html(self._finished.report)

    def _find(self, choice: ConditionChoice) -> Condition:
        conditions = {each.name: each for each in self._results.experiment.conditions}
        if not isinstance(choice, Mapping):
            return conditions[known_name("condition", choice, conditions)]
        found = [each for each in conditions.values() if _has(each, choice)]
        if len(found) != 1:
            example = dict(next(iter(conditions.values())).factors)
            raise UserError(
                f"{quoted(dict(choice), 80)} fits {len(found)} conditions. "
                f"Give the values of one, as in {example}."
            )
        return found[0]


def sweep(
    scenario: ScenarioLike | None = None,
    vary: Mapping[str, Iterable[Any]] | None = None,
    *,
    seeds: Seeds = DEFAULT_SEEDS,
    seed: int = 0,
    episodes: int | None = None,
    measure: str | None = None,
    learner: Learners | None = None,
    strategy: Strategies | None = None,
    settings: Mapping[str, Value] | None = None,
    changes: Mapping[str, Any] | None = None,
    start_from: Starts | None = None,
    world: WorldLike | None = None,
    **running: Unpack[RunArguments],
) -> Results:
    """Train every combination of the varied values, on the same seeds.

    `vary` maps a setting, "learner", "strategy", a weight or "scenario" to a list, range or array.
    "b.alpha" is agent b's alone, and "epsilon@500" applies after episode 500. `changes` holds such
    changes that every run makes. `out`, `jobs`, `cluster`, `max_hours` and `force` are as for the
    command, and the rest as for `Run`.
    """
    with _running(sweep, running, scenario) as run:
        if not (isinstance(vary, Mapping) and vary):
            raise UserError('vary must map names to values, as in {"alpha": [0.1, 0.3]}.')
        varied = {str(name): varied_values(name, values) for name, values in vary.items()}
        timed = {str(name): [value] for name, value in (changes or {}).items()}
        code = arguments.code_in(world=world) + classes_among(varied) + classes_among(timed)
        given = _with_episodes(settings, episodes)

        def build(source: ScenarioLike) -> Scenario:
            return arguments.set_up(source, learner, strategy, given, start_from, code)

        sources = [values for name, values in varied.items() if is_scenario(name)]
        built = scenarios_to_sweep(scenario, sources, build, NOTICES.warning)
        first = next(iter(built.values()))
        requests, later = factor_requests(varied, first), factor_requests(timed, first)
        fixed = factor_requests({name: [value] for name, value in given.items()}, first)
        inputs = [Factor.checked(each, first) for each in fixed]
        for name, chosen in ("learner", learner), ("strategy", strategy):
            if items := arguments.listed(name, chosen)[0]:
                inputs.append(Factor(None, name, (",".join(map(str, items)),)))
        return run(Sweep(built, requests, _seeds(seed, seeds), measure, inputs, later))


def tournament(
    scenario: ScenarioLike,
    strategies: Strategies | None = None,
    *,
    learners: Learners | None = None,
    seeds: Seeds = DEFAULT_SEEDS,
    seed: int = 0,
    episodes: int | None = None,
    learner: Learners | None = None,
    settings: Mapping[str, Value] | None = None,
    start_from: Starts | None = None,
    world: WorldLike | None = None,
    **running: Unpack[RunArguments],
) -> Results:
    """Play every entrant against every other, and find the equilibria.

    The entrants are `strategies`, or `learners`, or each learner with each strategy. Given neither,
    they are Mabu's six strategies. The results add `payoffs`, `equilibria` and `pareto_front`.
    """
    with _running(tournament, running, scenario) as run:
        entered, adapting = arguments.listed("strategy", strategies)
        names, loaded = arguments.listed("learner", learners)
        code = [*arguments.code_in(world=world), *adapting, *loaded]
        given = _with_episodes(settings, episodes)
        built = arguments.set_up(scenario, learner, None, given, start_from, code)
        texts = [str(plain_value("strategy", each, built)) for each in entered]
        made = Tournament(built, _seeds(seed, seeds), texts, names)
        for notice in idle_notices(given, [each.scenario for each in made.experiment.conditions]):
            NOTICES.warning("%s", notice)
        return run(made)


def dilemma(
    scenario: ScenarioLike,
    seeds: Seeds = DEFAULT_SEEDS,
    learner: Learners | None = None,
    *,
    seed: int = 0,
    episodes: int | None = None,
    settings: Mapping[str, Value] | None = None,
    start_from: Starts | None = None,
    world: WorldLike | None = None,
    **running: Unpack[RunArguments],
) -> Results:
    """Train mixes of mutualists and selfish agents, and say whether they face a social dilemma.

    The results add `is_dilemma`, which is None if the seeds cannot tell, and its `answer` in words.
    `rows` has one agent's reward if it is `selfish` and if it is a `mutualist`, for each number of
    mutualists among the `others`. Two agents also get their `payoffs`.
    """
    with _running(dilemma, running, scenario) as run:
        given, code = _with_episodes(settings, episodes), arguments.code_in(world=world)
        built = arguments.set_up(scenario, learner, None, given, start_from, code)
        made = DilemmaPlan(built, _seeds(seed, seeds))
        for notice in idle_notices(given, [each.scenario for each in made.experiment.conditions]):
            NOTICES.warning("%s", notice)
        return run(made)


def evaluate(
    *runs: RunLike | Iterable[RunLike],
    on: ScenarioLike | Iterable[ScenarioLike] | None = None,
    maps: int | None = None,
    seats: str | Sequence[arguments.Agent] | None = None,
    episodes: int = DEFAULT_EVALUATION_EPISODES,
    seeds: Seeds = 1,
    seed: int = 0,
    greedy: bool = False,
    cross_play: bool = True,
    settings: Mapping[str, Value] | None = None,
    learner: Learners = (),
    strategy: Strategies = (),
    world: WorldLike | None = None,
    **running: Unpack[RunArguments],
) -> Results:
    """Play the agents of some runs, or of their files, without learning.

    They play `on` one scenario or several, or else on the first run's map; or on as many random
    `maps` like it. `seats` names the agent that plays in each seat, as in "b,a". They explore as
    they last did, unless `greedy`. The results add `summary`; for several maps `maps`; and for
    several runs `cross_play[i][j]`: the total reward with a from run i and the rest from run j.
    `learner`, `strategy` and `world` only supply code of your own that a file needs.
    """
    with _running(evaluate, running, None) as run:
        listed = [each for given in runs for each in arguments.one_or_several(given)]
        code = arguments.code_in(learner=learner, strategy=strategy, world=world)
        agents = trained_agents_of(listed, on, code, settings or {}, seats, maps)
        chosen = _seeds(seed, seeds)
        return run(Evaluation(agents, chosen, episodes, greedy=greedy, cross_play=cross_play))


@contextmanager
def _running(
    called: Callable[..., Results], running: RunArguments, source: object
) -> Iterator[Callable[[ExperimentPlan], Results]]:
    """Check the `running` arguments of the function that was `called`. Yield a way to run its plan.

    Each notice in the block is logged once, and is also kept for the results.
    """
    own = [name for name in signature(called).parameters if name not in ("runs", "running")]
    for name in running.keys() - RunArguments.__annotations__:
        meant = known_name("argument", name, [*own, *RunArguments.__annotations__])
        raise UserError(f"unknown argument {name!r}. Write {meant}.")
    out, jobs = running.get("out"), running.get("jobs")
    options = RunOptions(
        None if out is None else Path(out),
        None if jobs is None else int(_JOBS.parse(jobs)),
        running.get("cluster"),
        float(_HOURS.parse(running.get("max_hours", DEFAULT_MAX_HOURS))),
        running.get("force", False),
        str(source) if isinstance(source, str | Path) else None,
    )
    notices: dict[str, None] = {}

    def keep(record: logging.LogRecord) -> bool:
        new = record.getMessage() not in notices
        notices[record.getMessage()] = None
        return new

    def warn(*texts: str) -> None:
        for text in filter(None, texts):
            NOTICES.warning("%s", text)
            notices[text] = None  # It is kept even if the user has silenced the logger.

    listener = Listener(lambda text: notify(arguments.in_python(text)), warn, notices, _progress)
    NOTICES.addFilter(keep)
    try:
        with arguments.mistakes_in_python():
            yield lambda plan: Results(execute(plan, options, listener))
    finally:
        NOTICES.removeFilter(keep)


def _progress(description: str, total: float) -> AbstractContextManager[Callable[[float], None]]:
    if sys.stderr and sys.stderr.isatty():
        return progress_bar(description, total)
    return nullcontext(lambda _: None)


def _seeds(first: int, seeds: Seeds) -> range:
    """Return the seeds, which are given as a count from `first` or as the numbers themselves."""
    if isinstance(seeds, Iterable) and not isinstance(seeds, str):
        listed = seeds if isinstance(seeds, range) else [int(SEED.parse(each)) for each in seeds]
        gapless = listed.step == 1 if isinstance(listed, range) else (np.diff(listed) == 1).all()
        if first or not (listed and gapless):
            raise UserError("seeds must be a count from seed, or else numbers that rise by 1.")
        first, seeds = listed[0], len(listed)
    return seed_range(int(SEED.parse(first)), int(_SEEDS.parse(seeds)))


def _with_episodes(settings: Mapping[str, Value] | None, episodes: int | None) -> dict[str, Value]:
    return {**(settings or {}), **({} if episodes is None else {"episodes": episodes})}


def varied_values(name: object, given: Any) -> list[Any]:
    """Return the values that are given for one name in `vary`, as a list."""
    if isinstance(given, str) and not is_scenario(str(name)):
        return [given]  # It may be a range, such as "0..1:0.25".
    if isinstance(given, str | Mapping) or not np.iterable(given) or not (values := list(given)):
        raise UserError(f"vary: {name} needs a list of values, not {quoted(given)}.")
    return values


def classes_among(factors: Mapping[str, list[Any]]) -> list[AnyPlugin]:
    """Load each learner or strategy that is given as a class."""
    code = []
    for name, values in factors.items():
        for value in values:
            if isinstance(value, type) and not is_scenario(name):
                with within(name):
                    code += arguments.listed(kind_of_code(name), value)[1]
    return code


def factor_requests(factors: Mapping[str, list[Any]], scenario: Scenario) -> list[FactorRequest]:
    """Return a request for each name. Scenarios are left out, as they are built separately."""
    return [
        FactorRequest(name, ())
        if is_scenario(name)
        else FactorRequest(name, tuple(plain_value(name, each, scenario) for each in values))
        for name, values in factors.items()
    ]


def plain_value(name: str, given: Any, scenario: Scenario) -> Value:
    """Return a value as a condition holds it: a class by its name, and weights as text."""
    if isinstance(given, type):
        return given.__name__
    if kind_of_code(name) == "strategy" and not isinstance(given, str):
        with within(name):
            if "." not in name:
                arguments.refuse_bare_row(given, len(scenario.agents))
            return matrix_text(given, len(scenario.agents))
    if isinstance(given, np.floating):  # Round it, or numpy.arange would give 0.30000000000000004.
        return float(np.format_float_positional(given, 15, fractional=False))
    given = given.item() if isinstance(given, np.generic) else given
    if not isinstance(given, Value):
        raise UserError(
            f"{name}: {quoted(given)} is not one value. For one agent's, use a name such as "
            "b.learner, and for a change after an episode one such as epsilon@500."
        )
    return given


def _has(condition: Condition, values: Mapping[str, Any]) -> bool:
    """Return whether a condition has these values. They may be in any form that `vary` takes."""
    return all(
        condition.factors.get(name)
        == plain_value(name, str(value) if isinstance(value, Path) else value, condition.scenario)
        for name, value in values.items()
    )
