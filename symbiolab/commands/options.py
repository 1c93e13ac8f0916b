"""The options that commands share, and the functions that turn them into a scenario or a run."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer

from sim.experiments.design.factors import Factor, override_notices
from sim.history.comparison import Comparison
from sim.history.timeline import Timeline
from sim.plugins.built_in import LEARNERS, STRATEGY_PLUGINS
from sim.plugins.loading import load_listed, names_code
from sim.plugins.plugin import KINDS, AnyPlugin
from sim.running.simulation import Simulation
from sim.running.warm_starts import check_starts
from sim.scenarios.advice import idle_notices
from sim.scenarios.reading import scenario_or_world
from sim.scenarios.scenario import Scenario
from sim.storage.opening import OpenedComparison, OpenedRun, open_comparison
from sim.support.errors import UserError, within
from sim.support.input_files import RUN_SUFFIX
from sim.support.settings import SEED
from symbiolab.api.arguments import with_starts
from symbiolab.terminal.output import warn

_EACH = "One for all agents, or one for each, with commas between."
LAST_STEP = 10**15

ScenarioName = Annotated[
    str,
    typer.Argument(
        metavar="SCENARIO",
        help="A built-in name, such as goals; a TOML file; or a world, as FILE.py:Class.",
    ),
]
Source = Annotated[
    str, typer.Argument(metavar="SOURCE", help=f"A scenario, or a saved run (*{RUN_SUFFIX}).")
]
Seed = Annotated[
    int | None,
    typer.Option(min=SEED.low, max=SEED.high, metavar="N", help="The seed; 0 unless given."),
]
World = Annotated[
    str | None,
    typer.Option(metavar="FILE.py:Class", help="A world of your own that a file names."),
]
Learner = Annotated[
    str | None,
    typer.Option(metavar="NAME", help=f"{', '.join(LEARNERS)}, or FILE.py:Class. {_EACH}"),
]
Strategy = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help=f"{', '.join(STRATEGY_PLUGINS)}, OWN:OTHERS weights, or FILE.py:Class. {_EACH}",
    ),
]
Assignments = Annotated[
    list[str] | None,
    typer.Option(
        "--set",
        metavar="NAME=VALUE",
        help="Change a setting; b.NAME is agent b's alone. The settings command lists them.",
    ),
]
Starts = Annotated[
    list[str] | None,
    typer.Option(
        "--from",
        metavar="[b=]RUN",
        help="All agents, or b, start with what they learned in this saved run.",
    ),
]
Train = Annotated[
    int, typer.Option(min=0, max=10**9, metavar="EPISODES", help="Train for this long first.")
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]
Force = Annotated[bool, typer.Option("--force", help="Replace output that already exists.")]


class SetUp(NamedTuple):
    """The options that change a scenario, or that supply the code which a saved run needs."""

    world: str | None = None
    learner: str | None = None
    strategy: str | None = None
    assignments: Sequence[str] | None = None
    starts: Sequence[str] | None = None


def scenario_from(source: str, given: SetUp) -> Scenario:
    """Return the scenario as the options change it. Warn of settings that have no effect."""
    scenario, inputs = scenario_and_inputs(source, given)
    settings = (each.name for each in inputs if each.target in scenario.catalog)
    warn(*idle_notices(settings, [scenario]))
    return scenario


def scenario_and_inputs(source: str, given: SetUp) -> tuple[Scenario, list[Factor]]:
    """Return the scenario and the options that changed it. Warn if one overrides another."""
    if is_saved_run(source):
        raise UserError(f"{source}: this command takes a scenario, not a saved run.")
    (world, learner, strategy, assignments, starts), loaded = _with_code(given)
    scenario = scenario_or_world(source, loaded)
    if world not in (None, scenario.world_name):
        raise UserError(f"--world: {source} is in the {scenario.world_name} world. Leave it out.")
    with within("--from"):
        scenario = with_starts(scenario, map(_split_start, starts or ()))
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
    with within("--from"):
        warn(*override_notices(inputs, scenario), *check_starts(changed))
    return changed, inputs


def _split_start(text: str) -> tuple[str | None, str]:
    """Split `[b=]RUN` into the agent's letter, or None, and the path."""
    letter, equals, path = text.partition("=")
    return (letter, path) if equals and len(letter) == 1 else (None, text)


def run_from(source: str, seed: int | None, given: SetUp) -> OpenedRun:
    return comparison_from(source, seed, given).as_one_run()


def comparison_from(source: str, seed: int | None, given: SetUp) -> OpenedComparison:
    """Return every board of a saved run, or a new run of a scenario."""
    if not is_saved_run(source):
        simulation = Simulation(scenario_from(source, given), seed or 0)
        return OpenedComparison(Comparison(Timeline(simulation)), "")
    if given.starts:
        raise UserError(f"--from starts a new run, and {source} is a saved one. Give a scenario.")
    built_in_strategy = given.strategy and not names_code(given.strategy)
    if seed is not None or given.assignments or built_in_strategy:
        raise UserError(
            f"{source}: a saved run has its own seed, learners and settings. "
            "Leave out --seed, --strategy and --set."
        )
    return saved_run_from(Path(source), given)


def saved_run_from(path: Path, given: SetUp, *, check: bool = True) -> OpenedComparison:
    """Open a saved run. Here the options only supply the code that the run was made with."""
    _, loaded = _with_code(given)
    opened = open_comparison(path, loaded, check=check)
    used = opened.comparison.simulation.scenario.loaded
    for kind, plural in zip(KINDS, ("world", "learners", "strategies"), strict=True):
        code = [each for each in loaded if each.kind == kind]
        supplies_its_code = code and all(each in used for each in code)
        if getattr(given, kind) is not None and not supplies_its_code:
            raise UserError(
                f"{path}: a saved run has its own {plural}. "
                f"Leave out --{kind}, or give only the Python {plural} that it was made with."
            )
    return opened


def _with_code(given: SetUp) -> tuple[SetUp, list[AnyPlugin]]:
    """Load each FILE.py:Class, and return the options with the classes' names in their place."""
    names: dict[str, Any] = {}
    loaded: list[AnyPlugin] = []
    for kind in KINDS:
        if (listed := getattr(given, kind)) is not None:
            with within(f"--{kind}"):
                names[kind], code = load_listed(kind, listed)
            loaded += code
    return given._replace(**names), loaded


def is_saved_run(source: str) -> bool:
    return Path(source).suffix.lower() == RUN_SUFFIX


def check_reachable(timeline: Timeline, step: int, option: str) -> None:
    if step < timeline.start:
        raise UserError(f"{option}: this run's history starts at step {timeline.start:,}.")
