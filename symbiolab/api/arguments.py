"""This module reads the arguments of a Python caller, in all their forms, and checks them."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias, cast

import numpy as np
from numpy.typing import NDArray

from sim.engine.layout import AGENT_LETTERS
from sim.history.timeline import Timeline
from sim.learners.contract.base import Learner
from sim.plugins.loading import load_listed, plugin_from_class
from sim.plugins.plugin import NOTICES, AnyPlugin
from sim.running.edits import Agents
from sim.running.seating import seated_from
from sim.running.simulation import Simulation
from sim.running.transfer import started_from, with_population
from sim.running.warm_starts import check_starts
from sim.scenarios.maps.random_maps import random_scenario
from sim.scenarios.reading import (
    built_in_scenarios,
    default_scenario,
    load_scenario,
    read_scenario,
    scenario_or_world,
)
from sim.scenarios.scenario import PRETRAINED, Scenario, split_source
from sim.storage.pretrained import pretrained_run
from sim.storage.saved_runs import open_run
from sim.strategies.base import Strategy
from sim.strategies.weights import Stance, is_row
from sim.support.errors import LearnerError, UserError, known_name, quoted, within
from sim.support.files import RUN_SUFFIX
from sim.worlds.contract.building import AnyWorld

Agent: TypeAlias = str | int  # its letter, or its number from 0
WorldLike: TypeAlias = str | type[AnyWorld]
ScenarioLike: TypeAlias = WorldLike | Path | Mapping[str, object] | Scenario
LearnerLike: TypeAlias = str | type[Learner]
Counts: TypeAlias = Mapping[Any, int | None]  # how many agents have each; None stands for the rest
Learners: TypeAlias = LearnerLike | Sequence[LearnerLike] | Counts
StrategyLike: TypeAlias = str | Mapping[str, float] | Sequence[float] | type[Strategy]
Strategies: TypeAlias = StrategyLike | Sequence[StrategyLike] | NDArray[Any] | Counts
# Messages name the command line's options. These are the names that Python callers know them by.
# Any other option just loses its dashes, so --max-hours becomes max_hours.
_ARGUMENTS = {
    "--set": "settings",
    "--from": "start_from",
    "--change": "changes",
    "--force": "force=True",
    "--no-cross-play": "cross_play=False",
}


class RunBase:
    """The part of `Run` that has the timeline, and reads the names of agents and actions."""

    _timeline: Timeline

    @property
    def scenario(self) -> Scenario:
        """Return the scenario that the run began with, but with its present map."""
        return self._simulation.scenario

    @property
    def actions(self) -> tuple[str, ...]:
        """Return the actions' names, in the order of their numbers."""
        return self.scenario.world.action_names

    @property
    def _simulation(self) -> Simulation:
        self._timeline.simulation.safety_net.require_trusted()
        return self._timeline.simulation

    def _agents(self, agent: Agent | None) -> Agents:
        """Return one agent's number as a tuple, or all agents' numbers for None."""
        if agent is None:
            return tuple(range(len(self.scenario.agents)))
        return (seat_of(self.scenario, agent),)

    def _agent(self, agent: Agent) -> int:
        return self._agents(agent)[0]

    def _action(self, action: str) -> int:
        return self.actions.index(known_name("action", action, self.actions))


RunLike: TypeAlias = str | Path | RunBase
Start: TypeAlias = RunLike | tuple[RunLike, Agent]  # with one of the run's agents
Starts: TypeAlias = Start | Mapping[str, Start] | Mapping[int, Start]


def seat_of(scenario: Scenario, agent: Agent) -> int:
    """Return the number of an agent that is given by its letter or its number."""
    return int(agent) if agent in range(len(scenario.agents)) else scenario.agent_index(agent)


def scenarios() -> dict[str, str]:
    """Return the built-in scenarios' names, each with its description."""
    return {name: load_scenario(name).description for name in built_in_scenarios()}


def random_map(world: WorldLike, seed: int = 0, **counts: int) -> Scenario:
    """Return a world's usual scenario on a random map, as the command `random-map` makes it.

    `counts` may give `rows`, `columns`, `agents`, `walls` and the world's things, such as `trash`.
    `population` is the same as `agents`.
    """
    names, loaded = listed("world", world)
    if len(names) != 1:
        raise UserError(f"{quoted(world)} is not a world. Give one name or class.")
    return random_scenario(loaded[0] if loaded else names[0], seed, **counts)


def scenario_of(source: ScenarioLike, loaded: Iterable[AnyPlugin] = ()) -> Scenario:
    """Return the scenario for a name, a file, a dict or the class of a world."""
    refuse_pretrained("scenario", source)
    if isinstance(source, Scenario):
        return source.with_loaded(loaded)
    if isinstance(source, type):
        return default_scenario(plugin_from_class("world", source), loaded)
    if isinstance(source, str | Path):
        return scenario_or_world(source, loaded)
    if not isinstance(source, Mapping):
        raise UserError(
            f"{quoted(source)} is not a scenario. Give one name, file, dict or class of a world. "
            "A sweep can vary it."
        )
    return read_scenario(source, loaded=loaded)


def set_up(
    source: ScenarioLike,
    learner: Learners | None = None,
    strategy: Strategies | None = None,
    settings: Mapping[str, object] | None = None,
    start_from: Starts | None = None,
    spare: Iterable[AnyPlugin] = (),
    population: int | None = None,
) -> Scenario:
    """Return a scenario with the changes that the arguments of `Run` ask for."""
    names, loaded = listed("learner", learner)
    strategies, adapting = listed("strategy", strategy)
    code, runs = [*loaded, *adapting, *spare], runs_in(start_from)
    scenario = scenario_of(source, [*code, *(each for each in code_of(runs) if each not in code)])
    if population is not None:
        scenario = with_population(scenario, population)
    if isinstance(start_from, Mapping):
        scenario = with_starts(scenario, start_from.items())
    elif start_from is not None:
        scenario = with_starts(scenario, [(None, start_from)])
    if learner is not None:
        scenario = with_learners(scenario, ",".join(names), has_starts=start_from is not None)
    if strategy is not None:
        scenario = with_strategies(scenario, strategies)
    scenario = scenario.with_assignments(settings or {})
    for notice in check_starts(scenario):
        NOTICES.warning("%s", notice)
    return scenario


def with_learners(scenario: Scenario, names: str, *, has_starts: bool) -> Scenario:
    """Give the agents their learners. `has_starts` says that the user also asked for starts."""
    changed = scenario.with_learners(names)
    if has_starts and scenario.starts and not changed.starts:
        # These learners drop every pretrained network. Keep one, for `check_starts` to refuse.
        agent, start = next(iter(scenario.starts.items()))
        return changed.with_plan(agent, start=start)
    return changed


def with_starts(scenario: Scenario, starts: Iterable[tuple[Agent | None, Start]]) -> Scenario:
    """Warm-start agents from (letter, run) pairs. A letter of None stands for all other agents."""
    everyone, runs = range(len(scenario.agents)), dict[int | None, Start]()
    for letter, run in starts:
        if (agent := None if letter is None else seat_of(scenario, letter)) in runs:
            raise UserError(
                f"two runs are given for {'all agents' if letter is None else letter}. Keep one."
            )
        runs[agent] = run
    # Agents may start from one file, which can be large.
    opened = cache(lambda run: trained(run, scenario.loaded, scenario.world_name))
    for agent, run in runs.items():
        agents = [each for each in everyone if each not in runs] if agent is None else [agent]
        run, theirs = _run_and_agent(run)
        simulation, source = opened(_as_run(run))
        with within(source or repr(run)):
            if theirs != "":
                scenario = seated_from(scenario, simulation, agents, theirs, source)
            else:
                scenario = started_from(scenario, simulation, agents, source)
    return scenario


def runs_in(start_from: Starts | None) -> list[RunLike]:
    starts = start_from.values() if isinstance(start_from, Mapping) else [start_from]
    return [_run_and_agent(each)[0] for each in starts]


def _run_and_agent(start: Any) -> tuple[RunLike, Agent]:
    """Split (run, "a") or "RUN:a". For "", each agent starts from its namesake."""
    if isinstance(start, tuple) and len(start) == 2:
        return start
    return split_source(start) if isinstance(start, str) else (start, "")


def _as_run(given: object) -> RunLike:
    if not isinstance(given, RunLike):
        raise UserError(
            f'{quoted(given)} is not a run. Give a Run, the path of a saved one, or "{PRETRAINED}".'
        )
    return given


def refuse_pretrained(kind: str, given: object) -> None:
    """Raise if "pretrained" stands in the place of a learner, a scenario or a file."""
    if isinstance(given, str) and given == PRETRAINED and not Path(given).is_file():
        raise UserError(
            f"{PRETRAINED} is not a {kind}, but a run to start from, as in "
            f'Run("garbage", start_from="{PRETRAINED}").'
        )


def trained(run: RunLike, loaded: Iterable[AnyPlugin], world: str) -> tuple[Simulation, str]:
    """Return the present state of a `Run` or a saved run, and its path or else "".

    The word "pretrained" stands for the run that comes with `world`.
    """
    if _as_run(run) == PRETRAINED:
        return pretrained_run(world), PRETRAINED
    if isinstance(run, RunBase):
        return run._simulation, ""
    if Path(run).suffix.lower() != RUN_SUFFIX:
        near = get_close_matches(str(run).casefold(), [PRETRAINED], cutoff=0.75)
        hint = f" Did you mean {PRETRAINED!r}?" if near else f" Or give {PRETRAINED!r}."
        raise UserError(f"{run}: this must be a saved run, whose name ends in {RUN_SUFFIX}.{hint}")
    return open_run(Path(run), loaded, check=False).timeline.simulation, str(run)


def code_of(runs: Iterable[object]) -> list[AnyPlugin]:
    """Return the user's classes from each item that is a `Run`. A path brings no classes."""
    held = (run.scenario.loaded for run in runs if isinstance(run, RunBase))
    return list(dict.fromkeys(each for loaded in held for each in loaded))


def one_or_several(given: object) -> list[Any]:
    """Return the items of a collection, or a list with one item. A text or dict is one item."""
    several = isinstance(given, Iterable) and not isinstance(given, str | Mapping)
    return list(cast(Iterable[Any], given)) if several else [given]


def refuse_bare_row(given: object, agent_count: int) -> None:
    """Raise for one list of weights for several agents. It could be mistaken for OWN:OTHERS."""
    if is_row(given) and agent_count > 1:
        raise UserError(
            f'{quoted(given)} does not say whose weights these are. Write "OWN:OTHERS", '
            "or a matrix with a row for each agent."
        )


def with_strategies(scenario: Scenario, strategies: list[Any]) -> Scenario:
    """Give all agents one strategy, or each its own."""
    if len(strategies) == 1:
        refuse_bare_row(strategies[0], len(scenario.agents))
    return scenario.with_strategies(strategies)


def listed(kind: str, given: object) -> tuple[list[Any], list[AnyPlugin]]:
    """Read one or several learners, strategies or worlds, and load any that are a user's code.

    Return them as a list, in which each class is replaced by its name, and the loaded classes.
    """
    if given is None:
        return [], []
    items: list[Any] = []
    loaded: list[AnyPlugin] = []
    if _is_mix(kind, given):
        for each, count in cast(Counts, given).items():
            named, classes = listed(kind, each)
            items += [f"{name}={count}" if count is not None else name for name in named]
            loaded += classes
        return items, loaded
    several = one_or_several(given.tolist() if isinstance(given, np.ndarray) else given)
    for each in [several] if is_row(several) else several:
        refuse_pretrained(kind, each)
        if isinstance(each, str):
            names, code = load_listed(kind, each)
            items, loaded = items + names.split(","), loaded + list(code)
        elif (isinstance(each, Mapping) or is_row(each)) and kind == "strategy":
            items.append(each)
        else:
            loaded.append(plugin_from_class(kind, each))
            items.append(loaded[-1].name)
    return items, loaded


def _is_mix(kind: str, given: object) -> bool:
    """Say whether something is a dict of counts, and not one of weights."""
    if kind == "world" or not (isinstance(given, Mapping) and given):
        return False
    weights = (*Stance._fields, *AGENT_LETTERS)
    has_weight = any(str(key).strip().casefold() in weights for key in given)
    has_fraction = any(isinstance(each, float) and -1 <= each <= 1 for each in given.values())
    return kind == "learner" or not (has_weight or has_fraction)


def code_in(**by_kind: object) -> list[AnyPlugin]:
    """Load the user's classes from the arguments `learner`, `strategy` and `world`."""
    return [plugin for kind, given in by_kind.items() for plugin in listed(kind, given)[1]]


def notice_built_in(**by_kind: object) -> None:
    """Warn of a built-in learner or strategy in an argument that only supplies a user's code."""
    for kind, given in by_kind.items():
        items, loaded = listed(kind, given)
        if items and not loaded:
            NOTICES.warning(
                "%s=%s has no effect here: it only supplies your own code for a saved run. "
                "Give a Run that has this %s.",
                *(kind, quoted(given), kind),
            )


def in_python(message: str) -> str:
    """Replace each option in a message with the argument that stands for it in Python."""

    def argument(found: re.Match[str]) -> str:
        option, is_before_value = found.groups()
        name = _ARGUMENTS.get(option, option[2:].replace("-", "_"))
        return f"{name}=" if is_before_value else name

    return re.sub(r"(?<![^\s(])(--[a-z][a-z-]*)( (?='))?", argument, message)


@contextmanager
def mistakes_in_python() -> Iterator[None]:
    """Pass the message of any `UserError` in the block through `in_python`."""
    try:
        yield
    except LearnerError:
        raise
    except UserError as error:
        raise UserError(in_python(str(error))) from None
