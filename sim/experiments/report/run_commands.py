"""For each run in a report, this module writes the command that opens the run in the window."""

import os
import re
import shlex
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from sim.engine.layout import AGENT_NAMES
from sim.experiments.design.conditions import Condition, Experiment, full_settings, show_value
from sim.experiments.design.factors import strategy_text
from sim.experiments.store import SCENARIOS
from sim.running.transfer import with_start
from sim.scenarios.reading import built_in_scenarios, default_scenario, load_scenario
from sim.scenarios.scenario import Scenario
from sim.scenarios.writing import scenario_text
from sim.strategies.weights import Weights
from sim.support.errors import UserError


class RunCommands:
    """A command starts from a built-in scenario if options can turn that into the run's scenario.

    Otherwise it names a scenario file in the results `folder`, or else the user's own `source`.
    """

    def __init__(
        self,
        experiment: Experiment,
        program: Sequence[str],
        folder: Path | None,
        source: str | None = None,
    ) -> None:
        self.files: dict[str, str] = {}  # the scenario files that the folder must hold, by name
        self._commands: dict[Condition, str] = {}
        written: dict[str, Scenario] = {}
        for condition in experiment.conditions:
            scenario = condition.scenario
            if condition.command:
                self._commands[condition] = shell_line([*program, *condition.command])
            starts_are_saved = all(start.source for start in scenario.starts.values())
            if not (condition.schedule.learning and starts_are_saved):
                continue
            existing = _existing_scenarios(scenario, None if folder else source)
            arguments = _arguments(existing, scenario) or _arguments(written, scenario)
            if arguments is None and folder:
                name = f"{SCENARIOS}/{len(self.files) + 1:03}.toml"
                self.files[name] = scenario_text(scenario)
                written[str(folder / name)] = scenario
                arguments = _arguments(written, scenario)
            if arguments:
                self._commands[condition] = shell_line([*program, *_trained(condition, arguments)])

    def command(self, condition: Condition, seed: int) -> str | None:
        """Return the command that opens a run, or None if a file that it needs does not exist."""
        start = self._commands.get(condition)
        return start and f"{start} --seed {seed}"


def shell_line(words: Sequence[str], *, windows: bool = os.name == "nt") -> str:
    if not windows:
        return shlex.join(words)
    # Inside double quotes, cmd and PowerShell take & and ; as text. No path holds a double quote.
    return " ".join(word if re.fullmatch(r"[\w.:=/\\-]+", word) else f'"{word}"' for word in words)


def _trained(condition: Condition, arguments: list[str]) -> list[str]:
    """Add the words that train the scenario which `arguments` set up."""
    episodes = str(condition.scenario.episodes)
    if not condition.schedule.changes:
        return [*arguments, "--train", episodes]
    # The window cannot schedule changes, so such a run has a `train` command.
    words, code = ["train", *arguments], {e.name: e.argument for e in condition.scenario.loaded}
    for change in condition.schedule.changes:
        words += ["--change", str(change._replace(value=code.get(str(change.value), change.value)))]
    return [*words, "--episodes", episodes]


def _existing_scenarios(scenario: Scenario, source: str | None) -> dict[str, Scenario]:
    """Return the scenarios that a command could start from, by the argument that names each."""
    built_in = scenario.name if scenario.name in built_in_scenarios() else None
    world, found = scenario.world_plugin, {}
    if not world.built_in:
        found[world.argument] = default_scenario(world, scenario.loaded)
    for each in filter(None, [built_in, source]):
        with suppress(UserError):  # The file may name a learner that this condition replaced.
            found[each] = load_scenario(each, scenario.loaded)
    return found


def _arguments(bases: dict[str, Scenario], scenario: Scenario) -> list[str] | None:
    """Return the name of a base and the options that turn it into `scenario`, if any can."""
    for source, base in bases.items():
        same_task = (base.world_name, base.map) == (scenario.world_name, scenario.map)
        if not same_task or set(base.loaded) != set(scenario.loaded):
            continue
        if (options := _options(base, scenario)) is not None:
            world = scenario.world_plugin
            if not world.built_in and source != world.argument:
                options = ["--world", world.argument, *options]
            return [f".{os.sep}{source}" if source.startswith("-") else source, *options]
    return None


def _options(base: Scenario, wanted: Scenario) -> list[str] | None:
    """Return the options that turn `base` into `wanted`, or None if no options can."""
    options, agents = [], range(len(wanted.agents))
    for agent, start in wanted.starts.items():
        options += ["--from", f"{AGENT_NAMES[agent]}={start.source}"]
        base = with_start(base, agent, start)
    learners = [plan.learner for plan in wanted.agents]
    own = {each.kind for each in wanted.loaded}
    if "learner" in own or learners != [plan.learner for plan in base.agents]:
        typed = _one_or_each([wanted.learners[name].argument for name in learners])
        options += ["--learner", typed]
        base = base.with_learners(",".join(learners))
    if "strategy" in own or wanted.starts or _strategies(base) != _strategies(wanted):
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
            base = base.with_setting(name, value)
    return options if full_settings(base) == target else None


def _strategies(scenario: Scenario) -> list[tuple[Weights, str]]:
    plans = enumerate(scenario.agents)
    return [(scenario.weights(agent), plan.adaptation) for agent, plan in plans]


def _one_or_each(names: list[str]) -> str:
    return names[0] if len(set(names)) == 1 else ",".join(names)
