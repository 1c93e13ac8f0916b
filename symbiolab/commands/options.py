"""The arguments that commands share, and what they come to."""

from pathlib import Path
from typing import Annotated

import typer

from sim.experiments.factors import Factor, override_notices
from sim.history.comparison import Comparison
from sim.history.timeline import Timeline
from sim.learners import LEARNERS
from sim.learners.python.loading import LoadedLearner, load_learners
from sim.running.simulation import SEED, Simulation
from sim.scenarios.scenario import Scenario, load_scenario
from sim.storage.run_file import SUFFIX, OpenedComparison, OpenedRun, open_comparison
from sim.strategies.weights import STRATEGIES
from sim.support.errors import UserError, within
from symbiolab.commands.output import warn

_EACH = "One for all agents, or one for each, with commas between."
LAST_STEP = 10**15

ScenarioName = Annotated[
    str, typer.Argument(metavar="SCENARIO", help="A built-in name, such as goals, or a TOML file.")
]
Source = Annotated[
    str, typer.Argument(metavar="SOURCE", help=f"A scenario, or a saved run (*{SUFFIX}).")
]
Seed = Annotated[
    int | None,
    typer.Option(min=SEED.low, max=SEED.high, metavar="N", help="The seed; 0 unless given."),
]
Learner = Annotated[
    str | None,
    typer.Option(metavar="NAME", help=f"{', '.join(LEARNERS)}, or FILE.py:Class. {_EACH}"),
]
Strategy = Annotated[
    str | None,
    typer.Option(metavar="NAME", help=f"{', '.join(STRATEGIES)}, or OWN:OTHERS weights. {_EACH}"),
]
Assignments = Annotated[
    list[str] | None,
    typer.Option(
        "--set",
        metavar="NAME=VALUE",
        help="Change a setting; b.NAME is agent b's alone. The settings command lists them.",
    ),
]
Train = Annotated[
    int, typer.Option(min=0, max=10**9, metavar="EPISODES", help="Train for this long first.")
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]
Force = Annotated[bool, typer.Option("--force", help="Replace output that already exists.")]


def scenario_from(
    source: str, learner: str | None, strategy: str | None, assignments: list[str] | None
) -> Scenario:
    return scenario_and_inputs(source, learner, strategy, assignments)[0]


def scenario_and_inputs(
    source: str, learner: str | None, strategy: str | None, assignments: list[str] | None
) -> tuple[Scenario, list[Factor]]:
    """Return the scenario and the inputs that changed it, and report any that is overridden."""
    if is_saved_run(source):
        raise UserError(f"{source}: this command takes a scenario, not a saved run.")
    learner, loaded = _learners_from(learner)
    scenario = load_scenario(source, loaded)
    if learner is not None:
        with within("--learner"):
            scenario = scenario.with_learners(learner)
    if strategy is not None:
        with within("--strategy"):
            scenario = scenario.with_strategies(strategy)
    with within("--set"):
        changed = scenario.with_assignments(assignments or ())
        inputs = [Factor.parse(each, scenario) for each in assignments or ()]
    choices = {"learner": learner, "strategy": strategy}
    inputs += [Factor(None, name, (value,)) for name, value in choices.items() if value]
    warn(*override_notices(inputs, scenario))
    return changed, inputs


def run_from(
    source: str,
    seed: int | None,
    learner: str | None,
    strategy: str | None,
    assignments: list[str] | None,
) -> OpenedRun:
    return comparison_from(source, seed, learner, strategy, assignments).as_one_run()


def comparison_from(
    source: str,
    seed: int | None,
    learner: str | None,
    strategy: str | None,
    assignments: list[str] | None,
) -> OpenedComparison:
    """Return every board of a saved run, or a new run of a scenario."""
    if not is_saved_run(source):
        scenario = scenario_from(source, learner, strategy, assignments)
        return OpenedComparison(Comparison(Timeline(Simulation(scenario, seed or 0))), "")
    if (seed, strategy) != (None, None) or assignments:
        raise UserError(
            f"{source}: a saved run has its own seed, learners and settings. "
            "Leave out --seed, --strategy and --set."
        )
    return saved_run_from(Path(source), learner)


def saved_run_from(path: Path, learner: str | None) -> OpenedComparison:
    """Open a saved run. Here --learner only supplies the code that the run was made with."""
    _, loaded = _learners_from(learner)
    opened = open_comparison(path, loaded)
    used = opened.comparison.simulation.scenario.loaded
    if learner is not None and (not loaded or any(each not in used for each in loaded)):
        raise UserError(
            f"{path}: a saved run has its own learners. "
            "Leave out --learner, or give only the Python learners that it was made with."
        )
    return opened


def _learners_from(learner: str | None) -> tuple[str | None, tuple[LoadedLearner, ...]]:
    with within("--learner"):
        return (None, ()) if learner is None else load_learners(learner)


def is_saved_run(source: str) -> bool:
    return Path(source).suffix.lower() == SUFFIX


def check_reachable(timeline: Timeline, step: int, option: str) -> None:
    if step < timeline.start:
        raise UserError(f"{option}: this run's history starts at step {timeline.start:,}.")
