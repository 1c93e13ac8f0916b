"""The commands that run many seeds."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from sim.experiments.design import seed_range
from sim.plugins.loading import load_listed
from sim.storage.run_file import SUFFIX
from sim.support.errors import UserError, within
from sim.support.files import check_output
from symbiolab.commands import options
from symbiolab.commands.output import warn
from symbiolab.commands.random_map import random_map
from symbiolab.commands.runner import RunnerOptions, run_experiment

_USUAL_SEEDS = 20  # as in Mabu's paper
_USUAL_HOURS = 12.0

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
    save: Annotated[
        Path | None, typer.Option(metavar="RUN", help=f"Save the one run, as a {SUFFIX} file.")
    ] = None,
    out: Out = None,
    jobs: Jobs = None,
    cluster: Cluster = None,
    max_hours: MaxHours = _USUAL_HOURS,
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
            raise UserError(f"{save}: a saved run's name must end in {SUFFIX}.")
        check_output(save, force)
        if cluster is not None:
            warn("--cluster has no effect: with --save, the run is trained on this machine.")
            cluster = None
    from sim.experiments.training import Training

    runner_options = RunnerOptions(out, jobs, cluster, max_hours, json, force, source, save)
    run_experiment(Training(scenario, seed_range(seed or 0, seeds)), runner_options)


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
    max_hours: MaxHours = _USUAL_HOURS,
    json: options.Json = False,
    force: options.Force = False,
) -> None:
    """Run both papers' experiments, beside their figures. With --out, test their claims further."""
    if maps and not out:
        raise UserError("--maps: only the full report uses random maps. Add --out DIR.")
    from sim.experiments.reproduction import Reproduction

    plan = Reproduction(
        full=out is not None, first_seed=seed or 0, seeds=seeds, episodes=episodes, maps=maps
    )
    run_experiment(plan, RunnerOptions(out, jobs, cluster, max_hours, json, force))


def sweep(
    source: options.ScenarioName,
    vary: Annotated[
        list[str],
        typer.Option(
            metavar="NAME=V1,V2",
            help="A setting, learner, strategy, or a weight: own, others or weight_b. "
            "b.NAME is agent b's alone. Repeat it to vary more.",
        ),
    ],
    measure: Annotated[
        str | None, typer.Option(metavar="NAME", help="What to show and plot, such as reward.")
    ] = None,
    episodes: Episodes = None,
    seeds: Seeds = _USUAL_SEEDS,
    seed: options.Seed = None,
    world: options.World = None,
    learner: options.Learner = None,
    strategy: options.Strategy = None,
    assignments: options.Assignments = None,
    starts: options.Starts = None,
    out: Out = None,
    jobs: Jobs = None,
    cluster: Cluster = None,
    max_hours: MaxHours = _USUAL_HOURS,
    json: options.Json = False,
    force: options.Force = False,
) -> None:
    """Train every combination of the varied values, over many seeds."""
    assignments = _with_episodes(assignments, episodes)
    scenario, inputs = options.scenario_and_inputs(
        source, options.SetUp(world, learner, strategy, assignments, starts)
    )
    from sim.experiments.sweep import Sweep

    plan = Sweep(scenario, vary, seed_range(seed or 0, seeds), measure, inputs)
    run_experiment(plan, RunnerOptions(out, jobs, cluster, max_hours, json, force, source))


def tournament(
    source: options.ScenarioName,
    episodes: Episodes = None,
    seeds: Seeds = _USUAL_SEEDS,
    seed: options.Seed = None,
    world: options.World = None,
    learner: options.Learner = None,
    strategies: Annotated[
        str | None,
        typer.Option(
            metavar="A,B,…", help="Those that play, each as for --strategy. Else, Mabu's six."
        ),
    ] = None,
    strategy: Annotated[str | None, typer.Option(hidden=True)] = None,
    assignments: options.Assignments = None,
    starts: options.Starts = None,
    out: Out = None,
    jobs: Jobs = None,
    cluster: Cluster = None,
    max_hours: MaxHours = _USUAL_HOURS,
    json: options.Json = False,
    force: options.Force = False,
) -> None:
    """Play every strategy against every strategy, and find the equilibria."""
    if strategy is not None:
        raise UserError("--strategy: a tournament plays them all. Name some with --strategies.")
    scenario = options.scenario_from(
        source, options.SetUp(world, learner, None, _with_episodes(assignments, episodes), starts)
    )
    field: list[str] = []
    if strategies is not None:
        with within("--strategies"):
            names, code = load_listed("strategy", strategies)
            scenario, field = scenario.with_loaded(code), names.split(",")
    from sim.experiments.tournament import Tournament

    plan = Tournament(scenario, seed_range(seed or 0, seeds), field)
    run_experiment(plan, RunnerOptions(out, jobs, cluster, max_hours, json, force, source))


def _with_episodes(assignments: list[str] | None, episodes: int | None) -> list[str] | None:
    return [*(assignments or ()), f"episodes={episodes}"] if episodes else assignments


COMMANDS: dict[str, Callable[..., None]] = {
    "train": train,
    "reproduce": reproduce,
    "sweep": sweep,
    "tournament": tournament,
    "random-map": random_map,
}
