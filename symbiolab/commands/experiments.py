"""These commands run experiments. Each builds a plan, and `_run` runs it and prints its report.

The plans are imported only when they are needed, so that the command line starts quickly.
"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from sim.experiments.design.conditions import (
    DEFAULT_EVALUATION_EPISODES,
    DEFAULT_MAX_HOURS,
    DEFAULT_SEEDS,
    seed_range,
)
from sim.experiments.design.factors import Factor, FactorRequest, is_scenario
from sim.experiments.execution.plan import ExperimentPlan, Listener, RunOptions
from sim.experiments.report.contents import Section
from sim.plugins.loading import load_listed, names_code
from sim.plugins.plugin import AnyPlugin
from sim.scenarios.scenario import Scenario
from sim.support.errors import UserError, within
from sim.support.input_files import RUN_SUFFIX
from sim.support.output_files import check_output
from symbiolab.commands import options
from symbiolab.terminal.output import NOTICES, console, notify, print_json, progress_bar, warn
from symbiolab.terminal.reports import print_report, print_section

Episodes = Annotated[
    int | None, typer.Option(min=1, max=10**9, metavar="N", help="Else, the scenario's number.")
]
Seeds = Annotated[
    int, typer.Option(min=1, metavar="N", help="How many runs, counting up from --seed.")
]
Jobs = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="How many workers. Else, one for each core.")
]
Cluster = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on the Dask scheduler at this address.")
]
Out = Annotated[
    Path | None,
    typer.Option(
        metavar="DIR",
        help="Store each run here as it finishes, then a report with figures and CSV. "
        "The same command resumes.",
    ),
]
Changes = Annotated[
    list[str] | None,
    typer.Option(
        "--change",
        metavar="NAME@EPISODE=VALUE",
        help="Change a setting, learner, strategy or weight after that episode.",
    ),
]
OwnCode = Annotated[
    str | None, typer.Option(metavar="FILE.py:Class", help="Code of your own that the runs use.")
]
MaxHours = Annotated[
    float, typer.Option(min=0, metavar="HOURS", help="Refuse a job that looks longer than this.")
]


def train(
    source: options.ScenarioName,
    episodes: Episodes = None,
    seeds: Seeds = 1,
    seed: options.Seed = None,
    world: options.World = None,
    learner: options.Learner = None,
    strategy: options.Strategy = None,
    assignments: options.Assignments = None,
    starts: options.Starts = None,
    changes: Changes = None,
    save: Annotated[
        Path | None, typer.Option(metavar="RUN", help=f"Save the one run, as a {RUN_SUFFIX} file.")
    ] = None,
    out: Out = None,
    jobs: Jobs = None,
    cluster: Cluster = None,
    max_hours: MaxHours = DEFAULT_MAX_HOURS,
    json: options.Json = False,
    force: options.Force = False,
) -> None:
    """Train without a window, on one seed or many."""
    scenario = options.scenario_from(
        source,
        options.SetUp(world, learner, strategy, _with_episodes(assignments, episodes), starts),
    )
    if save:
        if seeds > 1:
            raise UserError("--save keeps one run. Leave out --seeds, or use --out for many.")
        if not options.is_saved_run(str(save)):
            raise UserError(f"{save}: a saved run's name must end in {RUN_SUFFIX}.")
        check_output(save, force)
        if cluster is not None:
            warn("--cluster has no effect: with --save, the run is trained on this machine.")
            cluster = None
    from sim.experiments.kinds.training import Training

    plan = Training(scenario, seed_range(seed or 0, seeds), _requests(changes))
    _run(plan, json, RunOptions(out, jobs, cluster, max_hours, force, source, save))


def reproduce(
    out: Out = None,
    seeds: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Else, each study's own number.")
    ] = None,
    seed: options.Seed = None,
    episodes: Episodes = None,
    maps: Annotated[
        int | None, typer.Option(min=1, max=400, metavar="N", help="Random maps, with --out.")
    ] = None,
    jobs: Jobs = None,
    cluster: Cluster = None,
    max_hours: MaxHours = DEFAULT_MAX_HOURS,
    json: options.Json = False,
    force: options.Force = False,
) -> None:
    """Run both papers' experiments, beside their figures. With --out, test their claims further."""
    if maps and not out:
        raise UserError("--maps: only the full report uses random maps. Add --out DIR.")
    from sim.experiments.kinds.reproduction import Reproduction

    plan = Reproduction(
        full=out is not None, first_seed=seed or 0, seeds=seeds, episodes=episodes, maps=maps
    )
    _run(plan, json, RunOptions(out, jobs, cluster, max_hours, force))


def sweep(
    vary: Annotated[
        list[str],
        typer.Option(
            metavar="NAME=V1,V2",
            help="A setting, learner, strategy, or a weight: own, others or weight_b; or scenario. "
            "b.NAME is agent b's alone, NAME@500 applies after episode 500, and 0..1:0.25 is a "
            "range. Repeat it to vary more.",
        ),
    ],
    source: Annotated[
        str | None, typer.Argument(metavar="[SCENARIO]", help="Unless --vary names several.")
    ] = None,
    measure: Annotated[
        str | None, typer.Option(metavar="NAME", help="What to show and plot, such as reward.")
    ] = None,
    episodes: Episodes = None,
    seeds: Seeds = DEFAULT_SEEDS,
    seed: options.Seed = None,
    world: options.World = None,
    learner: options.Learner = None,
    strategy: options.Strategy = None,
    assignments: options.Assignments = None,
    starts: options.Starts = None,
    changes: Changes = None,
    out: Out = None,
    jobs: Jobs = None,
    cluster: Cluster = None,
    max_hours: MaxHours = DEFAULT_MAX_HOURS,
    json: options.Json = False,
    force: options.Force = False,
) -> None:
    """Train every combination of the varied values, over many seeds."""
    from sim.experiments.kinds.sweep import Sweep, scenarios_to_sweep

    given = options.SetUp(world, learner, strategy, _with_episodes(assignments, episodes), starts)
    inputs: list[Factor] = []

    def build(name: str) -> Scenario:
        scenario, inputs[:] = options.scenario_and_inputs(name, given)
        return scenario

    varied = _requests(vary)
    sources = [list(map(str, each.values or [""])) for each in varied if is_scenario(each.name)]
    scenarios = scenarios_to_sweep(source, sources, build, warn)
    plan = Sweep(
        scenarios, varied, seed_range(seed or 0, seeds), measure, inputs, _requests(changes)
    )
    _run(plan, json, RunOptions(out, jobs, cluster, max_hours, force, source))


def tournament(
    source: options.ScenarioName,
    episodes: Episodes = None,
    seeds: Seeds = DEFAULT_SEEDS,
    seed: options.Seed = None,
    world: options.World = None,
    learner: options.Learner = None,
    strategies: Annotated[
        str | None,
        typer.Option(
            metavar="A,B,…", help="Those that play, each as for --strategy. Else, Mabu's six."
        ),
    ] = None,
    learners: Annotated[
        str | None,
        typer.Option(
            metavar="A,B,…", help="Learners that play; with --strategies, each with each of those."
        ),
    ] = None,
    strategy: Annotated[str | None, typer.Option(hidden=True)] = None,
    assignments: options.Assignments = None,
    starts: options.Starts = None,
    out: Out = None,
    jobs: Jobs = None,
    cluster: Cluster = None,
    max_hours: MaxHours = DEFAULT_MAX_HOURS,
    json: options.Json = False,
    force: options.Force = False,
) -> None:
    """Play every strategy, or learner, against every other, and find the equilibria."""
    if strategy is not None:
        raise UserError("--strategy: a tournament plays them all. Name some with --strategies.")
    scenario = options.scenario_from(
        source, options.SetUp(world, learner, None, _with_episodes(assignments, episodes), starts)
    )
    entrants: list[list[str]] = []
    for option, kind, listed in (
        ("--strategies", "strategy", strategies),
        ("--learners", "learner", learners),
    ):
        with within(option):
            names, code = load_listed(kind, listed or "")
            scenario = scenario.with_loaded(code)
        entrants.append([] if listed is None else names.split(","))
    if learners is not None and learner is not None:
        warn("--learner has no effect: it is overridden by --learners.")
    from sim.experiments.kinds.tournament import Tournament

    plan = Tournament(scenario, seed_range(seed or 0, seeds), *entrants)
    _run(plan, json, RunOptions(out, jobs, cluster, max_hours, force, source))


def evaluate(
    runs: Annotated[list[str], typer.Argument(metavar="RUN…", help="Saved runs.")],
    on: Annotated[
        str | None, typer.Option(metavar="SCENARIO", help="Else, the first run's world and map.")
    ] = None,
    episodes: Annotated[
        int, typer.Option(min=1, metavar="N", help="For each seed.")
    ] = DEFAULT_EVALUATION_EPISODES,
    seeds: Seeds = 1,
    seed: options.Seed = None,
    greedy: Annotated[
        bool, typer.Option("--greedy", help="No exploring. Else, they explore as they last did.")
    ] = False,
    cross_play: Annotated[
        bool, typer.Option(help="Also play each run's A with the rest of each other run.")
    ] = True,
    world: options.World = None,
    learner: OwnCode = None,
    strategy: OwnCode = None,
    assignments: options.Assignments = None,
    out: Out = None,
    jobs: Jobs = None,
    cluster: Cluster = None,
    max_hours: MaxHours = DEFAULT_MAX_HOURS,
    json: options.Json = False,
    force: options.Force = False,
) -> None:
    """Play trained agents without learning, on any map, and with agents of other runs."""
    from sim.experiments.kinds.evaluation import Evaluation
    from symbiolab.api.trained_agents import trained_agents_of

    named = {"world": world, "learner": learner, "strategy": strategy}
    code: list[AnyPlugin] = []
    for kind, listed in named.items():
        with within(f"--{kind}"):
            if listed is not None and not all(map(names_code, listed.split(","))):
                raise UserError("trained agents have their own. Give only FILE.py:Class, for code.")
            code += load_listed(kind, listed or "")[1]
    agents = trained_agents_of(runs, on, code, assignments or ())
    pairs = [*named.items(), ("on", on), *(("set", each) for each in assignments or ())]
    words = [word for name, value in pairs if value is not None for word in (f"--{name}", value)]
    words += ["--episodes", str(episodes)]
    if greedy:
        words.append("--greedy")
    chosen = seed_range(seed or 0, seeds)
    plan = Evaluation(agents, chosen, episodes, greedy=greedy, cross_play=cross_play, options=words)
    _run(plan, json, RunOptions(out, jobs, cluster, max_hours, force))


def _run(plan: ExperimentPlan, json: bool, run_options: RunOptions) -> None:
    from sim.experiments.execution.runner import execute
    from sim.experiments.store import REPORT

    shown: list[str] = []

    def preview(section: Section) -> None:
        print_section(console(), section)
        shown.append(section.title)

    if Path(sys.argv[0]).name == "main.py":
        run_options = run_options._replace(program=["python", sys.argv[0]])
    listener = Listener(notify, warn, NOTICES, progress_bar, None if json else preview)
    finished = execute(plan, run_options, listener)
    if json:
        print_json(finished.to_json())
    else:
        print_report(console(), finished.report, shown)
    if run_options.out:
        notify(f"The report is {run_options.out / REPORT}")
    if failed := finished.results.failure_count:
        raise UserError(f"{failed:,} of {plan.experiment.run_count:,} runs failed, as named above.")


def _requests(texts: list[str] | None) -> list[FactorRequest]:
    return [FactorRequest.from_text(text) for text in texts or ()]


def _with_episodes(assignments: list[str] | None, episodes: int | None) -> list[str] | None:
    return [*(assignments or ()), f"episodes={episodes}"] if episodes else assignments
