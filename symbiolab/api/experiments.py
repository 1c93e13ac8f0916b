"""These are the experiment commands as Python functions."""

import logging
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from inspect import signature
from pathlib import Path
from typing import Any, TypeAlias, TypedDict, Unpack

import numpy as np

from sim.experiments.design.conditions import (
    DEFAULT_EVALUATION_EPISODES,
    DEFAULT_MAX_HOURS,
    DEFAULT_SEEDS,
    seed_range,
)
from sim.experiments.design.factors import Factor
from sim.experiments.execution.runner import Listener, RunOptions, execute
from sim.experiments.kinds.dilemma import DilemmaPlan
from sim.experiments.kinds.evaluation import Evaluation
from sim.experiments.kinds.sweep import Sweep, scenarios_to_sweep
from sim.experiments.kinds.tournament import Tournament
from sim.experiments.report.contents import ExperimentPlan
from sim.plugins.plugin import NOTICES
from sim.scenarios.advice import idle_notices
from sim.scenarios.scenario import Scenario
from sim.support.errors import UserError, known_name
from sim.support.settings import SEED, Setting, Value
from symbiolab.api import arguments
from symbiolab.api.arguments import Learners, RunLike, ScenarioLike, Starts, Strategies, WorldLike
from symbiolab.api.factors import classes_among, factor_requests, plain_value, varied_values
from symbiolab.api.results import Results
from symbiolab.api.trained_agents import trained_agents_of
from symbiolab.terminal import notify, progress_bar

Seeds: TypeAlias = int | Iterable[int]

_SEEDS = Setting("seeds", "", 1, 1, 10**9)
_JOBS = Setting("jobs", "", 1, 1, 10**6)
_HOURS = Setting("max_hours", "", DEFAULT_MAX_HOURS, 0, float("inf"))


class RunArguments(TypedDict, total=False):
    """Where an experiment runs and is kept. Each works like the option with the same name."""

    out: str | Path | None
    jobs: int | None
    cluster: str | None
    max_hours: float
    force: bool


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
    population: int | None = None,
    start_from: Starts | None = None,
    world: WorldLike | None = None,
    **running: Unpack[RunArguments],
) -> Results:
    """Train every combination of the varied values, on the same seeds.

    `vary` maps a setting, "learner", "strategy", a weight or "scenario" to a list, range or array.
    So does "start_from", "population", or a count in a mix, such as "count_mutualist".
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

        def build(source: ScenarioLike, start: Starts | None) -> Scenario:
            return arguments.set_up(source, learner, strategy, given, start, code, population)

        built = scenarios_to_sweep(scenario, start_from, [*varied.items()], build, NOTICES.warning)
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
    population: int | None = None,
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
        built = arguments.set_up(scenario, learner, None, given, start_from, code, population)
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
    population: int | None = None,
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
        built = arguments.set_up(scenario, learner, None, given, start_from, code, population)
        made = DilemmaPlan(built, _seeds(seed, seeds), given)
        for notice in idle_notices(given, [each.scenario for each in made.experiment.conditions]):
            NOTICES.warning("%s", notice)
        return run(made)


def evaluate(
    *runs: RunLike | Iterable[RunLike],
    on: ScenarioLike | Iterable[ScenarioLike] | None = None,
    maps: int | None = None,
    population: int | None = None,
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
        arguments.notice_built_in(learner=learner, strategy=strategy)
        agents = trained_agents_of(listed, on, code, settings or {}, seats, maps, population)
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
