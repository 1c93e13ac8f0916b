"""These are the options that commands share, and the ways to turn them into a scenario or a run.

A command declares an option as the default of a parameter. If that default is a named tuple of
options, such as `SET_UP`, the command takes all of them, and gets their values in one such tuple.
"""

from collections.abc import Callable, Sequence
from inspect import Signature, signature
from pathlib import Path
from typing import Any, NamedTuple

import typer

from sim.experiments.design.factors import Factor, FactorRequest, override_notices
from sim.history.comparison import Comparison
from sim.history.timeline import Timeline
from sim.plugins.built_in import LEARNERS, STRATEGY_PLUGINS
from sim.plugins.loading import load_listed, names_code
from sim.plugins.plugin import KINDS, AnyPlugin
from sim.running.simulation import Simulation
from sim.running.transfer import with_population
from sim.running.warm_starts import check_starts
from sim.scenarios.advice import idle_notices
from sim.scenarios.reading import scenario_or_world
from sim.scenarios.scenario import Scenario
from sim.storage.saved_runs import OpenedComparison, open_comparison
from sim.support.errors import UserError, within
from sim.support.files import RUN_SUFFIX
from sim.support.settings import SEED
from sim.worlds.contract.population import POPULATION
from symbiolab.api.arguments import with_learners, with_starts
from symbiolab.terminal import warn

_EACH = "One for all agents; or, with commas between, one for each or a mix as NAME=COUNT."
LAST_STEP = 10**15


def option(metavar: str, help: str | None = None, default: object = None, **limits: Any) -> Any:
    """Declare an option that is named as its parameter is. A default of `...` makes it required."""
    return typer.Option(default, metavar=metavar, help=help, **limits)


def flag(name: str, help: str) -> Any:
    return typer.Option(False, name, help=help)


def argument(metavar: str, help: str, default: object = ...) -> Any:
    """Declare an argument. With no default, it is required."""
    return typer.Argument(default, metavar=metavar, help=help)


def output_file(metavar: str, help: str | None = None, default: object = ...) -> Any:
    return typer.Option(default, "-o", "--output", metavar=metavar, help=help)


class SetUp(NamedTuple):
    """The options that set up a new run, or that supply the code which a saved run needs."""

    seed: int | None = None
    world: str | None = None
    learner: str | None = None
    strategy: str | None = None
    assignments: list[str] | None = None
    starts: list[str] | None = None
    population: int | None = None


SET_UP = SetUp(
    seed=option("N", "The seed; 0 unless given.", min=SEED.low, max=SEED.high),
    world=option("FILE.py:Class", "A world of your own that a file names."),
    learner=option("NAME", f"{', '.join(LEARNERS)}, or FILE.py:Class. {_EACH}"),
    strategy=option(
        "NAME", f"{', '.join(STRATEGY_PLUGINS)}, OWN:OTHERS weights, or FILE.py:Class. {_EACH}"
    ),
    assignments=typer.Option(
        None,
        "--set",
        metavar="NAME=VALUE",
        help="Change a setting; b.NAME is agent b's alone. The settings command lists them.",
    ),
    starts=typer.Option(
        None,
        "--from",
        metavar="[b=]RUN[:a]",
        help="All agents, or b, start with what they learned in this saved run, or what a did. "
        "RUN can be pretrained, the network that comes with the world.",
    ),
    population=option(
        "N",
        "How many agents there are. The seed places those that have no letter on the map.",
        min=POPULATION.low,
        max=POPULATION.high,
    ),
)
SOURCE = argument("SOURCE", f"A scenario, or a saved run (*{RUN_SUFFIX}).")
TRAIN = option("EPISODES", "Train for this long first.", default=0, min=0, max=10**9)
JSON = flag("--json", "Print one JSON object and nothing else.")
FORCE = flag("--force", "Replace output that already exists.")


def with_groups_spread(command: Callable[..., None]) -> Callable[..., None]:
    """Return the command as typer needs it, with a parameter for each option in a group."""
    own = signature(command).parameters
    groups = {
        name: each.annotation for name, each in own.items() if isinstance(each.default, tuple)
    }
    spread = {}
    for name, parameter in own.items():
        if name in groups:
            for field, member in signature(groups[name]).parameters.items():
                spread[field] = member.replace(default=getattr(parameter.default, field))
        else:
            spread[name] = parameter

    def call(**values: Any) -> None:
        for name, group in groups.items():
            values[name] = group(*(values[field] for field in group._fields))
        command(**{name: values[name] for name in own})

    vars(call)["__signature__"] = Signature(list(spread.values()))
    call.__doc__ = command.__doc__
    return call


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
    (_, world, learner, strategy, assignments, starts, population), loaded = load_code(given)
    scenario = scenario_or_world(source, loaded)
    if population is not None:
        scenario = with_population(scenario, population)
    if world not in (None, scenario.world_name):
        raise UserError(f"--world: {source} is in the {scenario.world_name} world. Leave it out.")
    with within("--from"):
        scenario = with_starts(scenario, map(_split_start, starts or ()))
    if learner is not None:
        with within("--learner"):
            if len(scenario.agents) == 1 and "," in learner and "=" not in learner:
                raise UserError(
                    f"a list has a learner for each agent, and {scenario.name} has one agent. "
                    f"To compare them, use sweep with --vary learner={given.learner}, "
                    "or the window with --versus."
                )
            scenario = with_learners(scenario, learner, has_starts=bool(starts))
    if strategy is not None:
        with within("--strategy"):
            scenario = scenario.with_strategies(strategy)
    with within("--set"):
        changed = scenario.with_assignments(assignments or ())
        inputs = [Factor.checked(each, scenario) for each in factor_requests(assignments)]
    choices = {"learner": learner, "strategy": strategy}
    inputs += [Factor(None, name, (value,)) for name, value in choices.items() if value]
    with within("--from"):
        warn(*override_notices(inputs, scenario), *check_starts(changed))
    return changed, inputs


def factor_requests(texts: list[str] | None) -> list[FactorRequest]:
    return [FactorRequest.from_text(text) for text in texts or ()]


def _split_start(text: str) -> tuple[str | None, str]:
    """Split `[b=]RUN[:a]` into the agent's letter, or None, and the rest."""
    letter, equals, path = text.partition("=")
    return (letter, path) if equals and len(letter) == 1 else (None, text)


def timeline_from(source: str, given: SetUp) -> Timeline:
    timeline, notice = comparison_from(source, given).as_one_run()
    warn(notice)
    return timeline


def comparison_from(source: str, given: SetUp, spare: Sequence[AnyPlugin] = ()) -> OpenedComparison:
    """Return every board of a saved run, or a new run of a scenario.

    `spare` is the user's code that other boards are to have.
    """
    if not is_saved_run(source):
        simulation = Simulation(scenario_from(source, given).with_loaded(spare), given.seed or 0)
        return OpenedComparison(Comparison(Timeline(simulation)), "")
    if given.population is not None:
        raise UserError(f"{source}: a saved run has its own agents. Leave out --population.")
    if given.starts:
        raise UserError(f"--from starts a new run, and {source} is a saved one. Give a scenario.")
    built_in_strategy = given.strategy and not names_code(given.strategy)
    if given.seed is not None or given.assignments or built_in_strategy:
        raise UserError(
            f"{source}: a saved run has its own seed, learners and settings. "
            "Leave out --seed, --strategy and --set."
        )
    return saved_run_from(Path(source), given, spare)


def saved_run_from(
    path: Path, given: SetUp, spare: Sequence[AnyPlugin] = (), *, check: bool = True
) -> OpenedComparison:
    """Open a saved run. Here the options only supply the code that the run was made with."""
    _, loaded = load_code(given)
    opened = open_comparison(path, [*loaded, *spare], check=check)
    used = opened.comparison.simulation.scenario.loaded
    if new := [each.name for each in spare if each not in used]:
        raise UserError(f"{path} began without {new[0]}. To compare with it, give a scenario.")
    for kind, plural in zip(KINDS, ("world", "learners", "strategies"), strict=True):
        code = [each for each in loaded if each.kind == kind]
        supplies_its_code = code and all(each in used for each in code)
        if getattr(given, kind) is not None and not supplies_its_code:
            raise UserError(
                f"{path}: a saved run has its own {plural}. "
                f"Leave out --{kind}, or give only the Python {plural} that it was made with."
            )
    return opened


def load_code(
    given: SetUp, refusal: Callable[[str], str] | None = None
) -> tuple[SetUp, list[AnyPlugin]]:
    """Load each FILE.py:Class, and return the options with the classes' names in their place.

    With `refusal`, only code is allowed. It gives the message for an option that names no code.
    """
    names: dict[str, Any] = {}
    loaded: list[AnyPlugin] = []
    for kind in KINDS:
        if (listed := getattr(given, kind)) is not None:
            if refusal and not all(map(names_code, listed.split(","))):
                raise UserError(refusal(f"--{kind}"))
            with within(f"--{kind}"):
                names[kind], code = load_listed(kind, listed)
            loaded += code
    return given._replace(**names), loaded


def is_saved_run(source: str) -> bool:
    return Path(source).suffix.lower() == RUN_SUFFIX


def check_reachable(timeline: Timeline, step: int, option: str) -> None:
    if step < timeline.start:
        raise UserError(f"{option}: this run's history starts at step {timeline.start:,}.")
