"""These commands run experiments. Each builds a plan, and `_run` runs it and prints its report.

The plans are imported only when they are needed, so that the command line starts quickly.
"""

import sys
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import typer

from sim.experiments.analysis.results import ResultSet
from sim.experiments.design.conditions import (
    DEFAULT_EVALUATION_EPISODES,
    DEFAULT_MAX_HOURS,
    DEFAULT_SEEDS,
    seed_range,
)
from sim.experiments.design.factors import Factor
from sim.experiments.report.contents import ExperimentPlan, Section
from sim.plugins.loading import load_listed
from sim.scenarios.scenario import Scenario
from sim.support.errors import UserError, within
from sim.support.files import RUN_SUFFIX, check_output, replacing
from symbiolab import terminal
from symbiolab.api.trained_agents import trained_agents_of
from symbiolab.commands import options
from symbiolab.commands.options import SET_UP, SetUp, argument, flag, option
from symbiolab.terminal import console, notify, warn

SCENARIO = argument(
    "SCENARIO", "A built-in name, such as goals; a TOML file; or a world, as FILE.py:Class."
)
EPISODES = option("N", "How long to train; by default, as the scenario says.", min=1, max=10**9)
_SEEDS_HELP = "How many runs, counting up from --seed."
CHANGE = option(
    "NAME@EPISODE=VALUE", "Change a setting, learner, strategy or weight after that episode."
)
OWN_CODE = option("FILE.py:Class", "Code of your own that the runs use.")


class RunFlags(NamedTuple):
    """The options that say where an experiment runs, and where its results go."""

    out: Path | None = option(
        "DIR",
        "Store each run here as it finishes, then a report with figures and CSV. "
        "The same command resumes.",
    )
    jobs: int | None = option("N", "How many workers; by default, one for each core.", min=1)
    cluster: str | None = option("ADDRESS", "Run on the Dask scheduler at this address.")
    max_hours: float = option(
        "HOURS", "Refuse a job that looks longer than this.", default=DEFAULT_MAX_HOURS, min=0
    )
    json: bool = options.JSON
    force: bool = options.FORCE


RUN_FLAGS = RunFlags()


def train(
    source: str = SCENARIO,
    episodes: int | None = EPISODES,
    seeds: int = option("N", _SEEDS_HELP, default=1, min=1),
    given: SetUp = SET_UP,
    change: list[str] | None = CHANGE,
    save: Path | None = option("RUN", f"Save the one run, as a {RUN_SUFFIX} file."),
    flags: RunFlags = RUN_FLAGS,
) -> None:
    """Train without a window, on one seed or many."""
    scenario = options.scenario_from(source, _with_episodes(given, episodes))
    if save:
        if seeds > 1:
            raise UserError("--save keeps one run. Leave out --seeds, or use --out for many.")
        if not options.is_saved_run(str(save)):
            raise UserError(f"{save}: a saved run's name must end in {RUN_SUFFIX}.")
        check_output(save, flags.force)
        if flags.cluster is not None:
            warn("--cluster has no effect: with --save, the run is trained on this machine.")
            flags = flags._replace(cluster=None)
    from sim.experiments.kinds.training import Training

    plan = Training(scenario, seed_range(given.seed or 0, seeds), options.factor_requests(change))
    _run(plan, flags, source, save)


def reproduce(
    out: Path | None = RUN_FLAGS.out,  # It is named here too, so that the help lists it first.
    seeds: int | None = option("N", "How many seeds; by default, each study's own number.", min=1),
    seed: int | None = SET_UP.seed,
    episodes: int | None = EPISODES,
    maps: int | None = option("N", "How many random maps to use with --out.", min=1, max=400),
    flags: RunFlags = RUN_FLAGS,
) -> None:
    """Run both papers' experiments, beside their figures. With --out, test their claims further."""
    if maps and not out:
        raise UserError("--maps: only the full report uses random maps. Add --out DIR.")
    from sim.experiments.kinds.reproduction import Reproduction

    _run(Reproduction(seed or 0, seeds, episodes, maps, full=out is not None), flags)


def sweep(
    vary: list[str] = option(
        "NAME=V1,V2",
        "A setting, learner, strategy, or a weight: own, others or weight_b; or scenario, "
        "start_from, population, or a count in a mix, such as count_mutualist. "
        "b.NAME is agent b's alone, NAME@500 applies after episode 500, and 0..1:0.25 is a "
        "range. Repeat it to vary more.",
        default=...,
    ),
    source: str | None = argument(
        "[SCENARIO]", "The scenario, unless --vary names several.", default=None
    ),
    measure: str | None = option("NAME", "What to show and plot, such as reward."),
    episodes: int | None = EPISODES,
    seeds: int = option("N", _SEEDS_HELP, default=DEFAULT_SEEDS, min=1),
    given: SetUp = SET_UP,
    change: list[str] | None = CHANGE,
    flags: RunFlags = RUN_FLAGS,
) -> None:
    """Train every combination of the varied values, over many seeds."""
    from sim.experiments.kinds.sweep import Sweep, scenarios_to_sweep

    inputs: list[Factor] = []

    def build(name: str, start: str | list[str] | None) -> Scenario:
        set_up = given._replace(starts=[start] if isinstance(start, str) else start)
        scenario, inputs[:] = options.scenario_and_inputs(name, _with_episodes(set_up, episodes))
        return scenario

    varied = options.factor_requests(vary)
    listed = [(name, text.split(",")) for name, _, text in (each.partition("=") for each in vary)]
    scenarios = scenarios_to_sweep(source, given.starts or None, listed, build, warn)
    chosen = seed_range(given.seed or 0, seeds)
    _run(
        Sweep(scenarios, varied, chosen, measure, inputs, options.factor_requests(change)),
        flags,
        source,
    )


def tournament(
    source: str = SCENARIO,
    episodes: int | None = EPISODES,
    seeds: int = option("N", _SEEDS_HELP, default=DEFAULT_SEEDS, min=1),
    seed: int | None = SET_UP.seed,
    world: str | None = SET_UP.world,
    learner: str | None = SET_UP.learner,
    strategies: str | None = option(
        "A,B,…", "The strategies that play, each as for --strategy; by default, Mabu's six."
    ),
    learners: str | None = option(
        "A,B,…", "Learners that play; with --strategies, each with each of those."
    ),
    strategy: str | None = typer.Option(None, hidden=True),
    assignments: list[str] | None = SET_UP.assignments,
    starts: list[str] | None = SET_UP.starts,
    population: int | None = SET_UP.population,
    flags: RunFlags = RUN_FLAGS,
) -> None:
    """Play every strategy, or learner, against every other, and find the equilibria."""
    if strategy is not None:
        raise UserError("--strategy: a tournament plays them all. Name some with --strategies.")
    given = SetUp(seed, world, learner, None, assignments, starts, population)
    scenario = options.scenario_from(source, _with_episodes(given, episodes))
    entrants: list[list[str]] = []
    lists = ("--strategies", "strategy", strategies), ("--learners", "learner", learners)
    for name, kind, listed in lists:
        with within(name):
            names, code = load_listed(kind, listed or "")
            scenario = scenario.with_loaded(code)
        entrants.append([] if listed is None else names.split(","))
    if learners is not None and learner is not None:
        warn("--learner has no effect: it is overridden by --learners.")
    from sim.experiments.kinds.tournament import Tournament

    _run(Tournament(scenario, seed_range(seed or 0, seeds), *entrants), flags, source)


def dilemma(
    source: str = SCENARIO,
    episodes: int | None = EPISODES,
    seeds: int = option("N", _SEEDS_HELP, default=DEFAULT_SEEDS, min=1),
    seed: int | None = SET_UP.seed,
    world: str | None = SET_UP.world,
    learner: str | None = SET_UP.learner,
    strategy: str | None = typer.Option(None, hidden=True),
    assignments: list[str] | None = SET_UP.assignments,
    starts: list[str] | None = SET_UP.starts,
    population: int | None = SET_UP.population,
    flags: RunFlags = RUN_FLAGS,
) -> None:
    """Mix mutualists with selfish agents, and say whether they face a social dilemma."""
    if strategy is not None:
        raise UserError("--strategy: this command sets the strategies itself. Leave it out.")
    given = SetUp(seed, world, learner, None, assignments, starts, population)
    given = _with_episodes(given, episodes)
    scenario = options.scenario_from(source, given)
    from sim.experiments.kinds.dilemma import DilemmaPlan

    names = [each.name for each in options.factor_requests(given.assignments)]
    _run(DilemmaPlan(scenario, seed_range(seed or 0, seeds), names), flags, source)


def evaluate(
    runs: list[str] = argument(
        "RUN…", "Saved runs, or pretrained: the network of --on, or of garbage."
    ),
    on: list[str] | None = option(
        "SCENARIO", "Where to play; by default, on the first run's map. Repeat it for more maps."
    ),
    maps: int | None = option("N", "Play on this many random maps like that one.", min=1),
    population: int | None = SET_UP.population,
    seats: str | None = option("A,B,…", "The run's agent for each seat, as in b,a; or for all."),
    episodes: int = option(
        "N", "How many episodes to play for each seed.", default=DEFAULT_EVALUATION_EPISODES, min=1
    ),
    seeds: int = option("N", _SEEDS_HELP, default=1, min=1),
    seed: int | None = SET_UP.seed,
    greedy: bool = flag("--greedy", "Turn off exploring, which otherwise goes on as in training."),
    cross_play: bool = typer.Option(
        True, help="Also play each run's A with the rest of each other run."
    ),
    world: str | None = SET_UP.world,
    learner: str | None = OWN_CODE,
    strategy: str | None = OWN_CODE,
    assignments: list[str] | None = SET_UP.assignments,
    each_episode: Path | None = option("FILE.csv", "Write the result of every episode here."),
    flags: RunFlags = RUN_FLAGS,
) -> None:
    """Play trained agents without learning, on any map, and with agents of other runs."""
    from sim.experiments.execution.episodes import episode_rows
    from sim.experiments.kinds.evaluation import Evaluation
    from sim.experiments.report.exports import write_csv

    refusal = "{}: trained agents have their own. Give only FILE.py:Class, for code."
    _, code = options.load_code(SetUp(seed, world, learner, strategy), refusal.format)
    if each_episode:
        check_output(each_episode, flags.force)
    agents = trained_agents_of(runs, on or None, code, assignments or (), seats, maps, population)

    def words(scenario: str) -> list[str]:
        pairs = {"world": world, "learner": learner, "strategy": strategy, "on": scenario or None}
        given = [*pairs.items(), ("maps", maps), ("population", population), ("seats", seats)]
        given += [*(("set", each) for each in assignments or ()), ("episodes", episodes)]
        named = ((f"--{name}", str(value)) for name, value in given if value is not None)
        return [*chain(*named), *(["--greedy"] if greedy else [])]

    again = [words(each) for each in on or [""] for _ in range(maps or 1)]
    chosen = seed_range(seed or 0, seeds)
    plan = Evaluation(agents, chosen, episodes, greedy=greedy, cross_play=cross_play, options=again)
    results = _run(plan, flags)
    if each_episode:
        with replacing(each_episode) as draft:
            write_csv(draft, list(episode_rows(results)).__iter__)
        notify(f"Wrote {each_episode}")


def _run(
    plan: ExperimentPlan, flags: RunFlags, source: str | None = None, save: Path | None = None
) -> ResultSet:
    from sim.experiments.execution.runner import Listener, RunOptions, execute
    from sim.experiments.report.exports import to_json
    from sim.experiments.store import REPORT

    shown: list[str] = []

    def preview(section: Section) -> None:
        terminal.print_section(console(), section)
        shown.append(section.title)

    out, jobs, cluster, max_hours, json, force = flags
    run_options = RunOptions(out, jobs, cluster, max_hours, force, source, save)
    if Path(sys.argv[0]).name == "main.py":
        run_options = run_options._replace(program=["python", sys.argv[0]])
    listener = Listener(notify, warn, terminal.NOTICES, terminal.progress_bar)
    finished = execute(plan, run_options, listener if json else listener._replace(preview=preview))
    if json:
        terminal.print_json(to_json(finished))
    else:
        terminal.print_report(console(), finished.report, shown)
    if out:
        notify(f"The report is {out / REPORT}")
    if failed := finished.results.failure_count:
        raise UserError(f"{failed:,} of {plan.experiment.run_count:,} runs failed, as named above.")
    return finished.results


def _with_episodes(given: SetUp, episodes: int | None) -> SetUp:
    more = [f"episodes={episodes}"] if episodes else []
    return given._replace(assignments=[*(given.assignments or ()), *more])
