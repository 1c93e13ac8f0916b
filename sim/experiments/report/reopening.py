"""From a number back to its run: the command that opens that run in the window."""

import os
import re
import shlex
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path

from sim.engine.layout import AGENT_NAMES
from sim.experiments.design.conditions import (
    Condition,
    Experiment,
    ScheduledChange,
    full_settings,
    show_value,
)
from sim.experiments.design.factors import strategy_text
from sim.experiments.store import SCENARIOS
from sim.running.warm_starts import with_start
from sim.scenarios.reading import built_in_scenarios, default_scenario, load_scenario
from sim.scenarios.scenario import Scenario
from sim.scenarios.writing import scenario_text
from sim.strategies.weights import Weights
from sim.support.errors import UserError


class Reopener:
    """A maker of commands, which start from a built-in scenario if they can, else from a file."""

    def __init__(
        self,
        experiment: Experiment,
        program: Sequence[str],
        folder: Path | None,
        source: str | None = None,
    ) -> None:
        """Plan the commands. They open files in the results `folder`, or else `source`."""
        self.files: dict[str, str] = {}  # that the folder must hold, by name
        self._commands: dict[Condition, str] = {}
        written: dict[str, Scenario] = {}
        for condition in experiment.conditions:
            scenario = condition.scenario
            if condition.command:
                self._commands[condition] = shell_line([*program, *condition.command])
            if not condition.course.learning or not all(
                start.source for start in scenario.starts.values()
            ):
                continue
            arguments = _from_any(_at_hand(scenario, None if folder else source), scenario)
            arguments = arguments or _from_any(written, scenario)
            if arguments is None and folder:
                name = f"{SCENARIOS}/{len(self.files) + 1:03}.toml"
                self.files[name] = scenario_text(scenario)
                written[str(folder / name)] = scenario
                arguments = _from_any(written, scenario)
            if arguments and condition.course.changes:
                # The window takes no changes to come, so `train --save` is the way to it.
                changes = (_change_option(scenario, each) for each in condition.course.changes)
                words = [*program, "train", *arguments, *chain.from_iterable(changes)]
                self._commands[condition] = shell_line(
                    [*words, "--episodes", str(scenario.episodes)]
                )
            elif arguments:
                words = [*program, *arguments, "--train", str(scenario.episodes)]
                self._commands[condition] = shell_line(words)

    def command(self, condition: Condition, seed: int) -> str | None:
        """Return the command that opens a run, or None if no file holds its scenario or starts."""
        start = self._commands.get(condition)
        return start and f"{start} --seed {seed}"


def shell_line(words: Sequence[str], *, windows: bool = os.name == "nt") -> str:
    if not windows:
        return shlex.join(words)
    # No Windows path holds a double quote, and within them cmd and PowerShell take & and ; as text.
    return " ".join(word if re.fullmatch(r"[\w.:=/\\-]+", word) else f'"{word}"' for word in words)


def _change_option(scenario: Scenario, change: ScheduledChange) -> list[str]:
    code = {each.name: each.argument for each in scenario.loaded}
    return ["--change", str(change._replace(value=code.get(str(change.value), change.value)))]


def _at_hand(scenario: Scenario, source: str | None) -> dict[str, Scenario]:
    built_in = scenario.name if scenario.name in built_in_scenarios() else None
    world, found = scenario.world_plugin, {}
    if not world.built_in:
        found[world.argument] = default_scenario(world, scenario.loaded)
    for each in filter(None, [built_in, source]):
        with suppress(UserError):  # it may name a learner that this condition has replaced
            found[each] = load_scenario(each, scenario.loaded)
    return found


def _from_any(bases: dict[str, Scenario], scenario: Scenario) -> list[str] | None:
    for source, base in bases.items():
        same_task = (base.world_name, base.map) == (scenario.world_name, scenario.map)
        if not same_task or set(base.loaded) != set(scenario.loaded):
            continue
        if (options := _options(base, scenario)) is not None:
            world = scenario.world_plugin
            options[:0] = ["--world", world.argument] * (
                not world.built_in and source != world.argument
            )
            return [f".{os.sep}{source}" if source.startswith("-") else source, *options]
    return None


def _options(base: Scenario, wanted: Scenario) -> list[str] | None:
    """Return the options that turn `base` into `wanted`, or None if no options can."""
    options, agents = [], range(len(wanted.agents))
    sources = {AGENT_NAMES[agent]: start.source for agent, start in wanted.starts.items()}
    for letter, source in sources.items():
        options += ["--from", f"{letter}={source}"]
    for agent, start in wanted.starts.items():
        base = with_start(base, agent, start)
    learners = [plan.learner for plan in wanted.agents]
    own = {each.kind for each in wanted.loaded}
    if "learner" in own or learners != [plan.learner for plan in base.agents]:
        options += [
            "--learner",
            _one_or_each([wanted.learners[name].argument for name in learners]),
        ]
        base = base.with_learners(",".join(learners))
    if "strategy" in own or sources or _strategies(base) != _strategies(wanted):
        names = [strategy_text(wanted, agent) for agent in agents]
        known = wanted.strategies
        typed = _one_or_each([known[name].argument if name in known else name for name in names])
        options += [f"--strategy={typed}"] if typed.startswith("-") else ["--strategy", typed]
        base = base.with_strategies(names)
    had, target = full_settings(base), full_settings(wanted)
    for setting in wanted.catalog:
        holders = {name: target[name] for name in target if name.rpartition(".")[2] == setting}
        changed = {name: value for name, value in holders.items() if value != had[name]}
        if changed and len(set(holders.values())) == 1:
            changed = {setting: next(iter(changed.values()))}
        for name, value in changed.items():
            options += ["--set", f"{name}={show_value(value)}"]
            base = base.with_assignments(options[-1:])
    return options if full_settings(base) == target else None


def _strategies(scenario: Scenario) -> list[tuple[Weights, str]]:
    plans = enumerate(scenario.agents)
    return [(scenario.weights(agent), plan.adaptation) for agent, plan in plans]


def _one_or_each(names: list[str]) -> str:
    return names[0] if len(set(names)) == 1 else ",".join(names)
