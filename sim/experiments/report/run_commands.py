"""For each run in a report, this module writes the command that opens the run in the window."""

import os
import re
import shlex
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

from sim.engine.layout import AGENT_NAMES
from sim.experiments.design.conditions import (
    Condition,
    Experiment,
    full_settings,
    show_value,
)
from sim.experiments.design.factors import strategy_text
from sim.experiments.store import SCENARIOS
from sim.plugins.mixes import mix_text, split_count
from sim.running.transfer import with_population
from sim.running.warm_starts import with_start
from sim.scenarios.reading import built_in_scenarios, default_scenario, load_scenario
from sim.scenarios.scenario import Scenario
from sim.scenarios.writing import scenario_text
from sim.strategies.weights import Weights, split_start
from sim.support.errors import UserError
from sim.support.settings import Value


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
        load = cache(load_scenario)
        for condition in experiment.conditions:
            scenario = condition.scenario
            if condition.command:
                self._commands[condition] = shell_line([*program, *condition.command])
            starts_are_saved = all(start.source for start in scenario.starts.values())
            if not (condition.schedule.learning and starts_are_saved):
                continue
            existing = _existing_scenarios(scenario, None if folder else source, load)
            any_strategy = bool(condition.schedule.mutualists)
            arguments = _arguments(existing | written, scenario, any_strategy)
            if arguments is None and folder:
                name = f"{SCENARIOS}/{len(self.files) + 1:03}.toml"
                self.files[name] = scenario_text(scenario)
                written[str(folder / name)] = scenario
                arguments = _arguments(written, scenario, any_strategy)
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
    if condition.schedule.mutualists:  # Only this command shuffles the seats.
        return ["dilemma", *arguments, "--episodes", episodes, "--seeds", "1"]
    if not condition.schedule.changes:
        return [*arguments, "--train", episodes]
    # The window cannot schedule changes, so such a run has a `train` command.
    words = ["train", *arguments]
    for change in condition.schedule.changes:
        parts = map(split_count, show_value(change.value).split(","))
        typed = ",".join(_as_typed(condition.scenario, name) + count for name, count in parts)
        words += ["--change", str(change._replace(value=typed))]
    return [*words, "--episodes", episodes]


def _existing_scenarios(
    scenario: Scenario, source: str | None, load: Callable[..., Scenario]
) -> dict[str, Scenario]:
    """Return the scenarios that a command could start from, by the argument that names each."""
    built_in = scenario.name if scenario.name in built_in_scenarios() else None
    world, found = scenario.world_plugin, {}
    if not world.built_in:
        found[world.argument] = default_scenario(world, scenario.loaded)
    for each in filter(None, [built_in, source]):
        with suppress(UserError):  # The file may name a learner that this condition replaced.
            found[each] = load(each, scenario.loaded)
    return found


def _arguments(
    bases: dict[str, Scenario], scenario: Scenario, any_strategy: bool
) -> list[str] | None:
    """Return the name of a base and the options that turn it into `scenario`, if any can."""
    for source, base in bases.items():
        if base.world_name != scenario.world_name or set(base.loaded) != set(scenario.loaded):
            continue
        sizing, count = [], len(scenario.agents)
        if len(base.agents) != count:
            with suppress(UserError):
                sizing, base = ["--population", str(count)], with_population(base, count)
        if (base.map, len(base.agents)) != (scenario.map, count):
            continue
        if (options := _options(base, scenario, any_strategy)) is not None:
            options = [*sizing, *options]
            world = scenario.world_plugin
            if not world.built_in and source != world.argument:
                options = ["--world", world.argument, *options]
            return [f".{os.sep}{source}" if source.startswith("-") else source, *options]
    return None


def _options(base: Scenario, wanted: Scenario, any_strategy: bool) -> list[str] | None:
    """Return the options that turn `base` into `wanted`, or None if no options can."""
    options, agents, had_starts = [], range(len(wanted.agents)), base.starts
    starts = {at: each for at, each in wanted.starts.items() if had_starts.get(at) != each}
    sources = {start.source for start in starts.values()}
    for agent, start in starts.items():
        options += ["--from", f"{AGENT_NAMES[agent]}={start.source}"]
        base = with_start(base, agent, start)
    if wanted.is_crowd and len(starts) == len(agents) and len(sources) == 1:
        options = ["--from", *sources]
    learners = [plan.learner for plan in wanted.agents]
    own = {each.kind for each in wanted.loaded}
    if "learner" in own or learners != [plan.learner for plan in base.agents]:
        options += ["--learner", _one_or_each(wanted, learners)]
        base = base.with_learners(",".join(learners))
    if any_strategy:
        pairs = zip(base.agents, wanted.agents, strict=True)
        plans = (replace(it, strategy=to.strategy, adaptation=to.adaptation) for it, to in pairs)
        base = replace(base, agents=tuple(plans))
    elif "strategy" in own or starts or _strategies(base) != _strategies(wanted):
        names = [strategy_text(wanted, agent) for agent in agents]
        typed = _one_or_each(wanted, names)
        options += [f"--strategy={typed}"] if typed.startswith("-") else ["--strategy", typed]
        base = base.with_strategies(names)
    had, target = _holders(base), _holders(wanted)
    for setting, holders in target.items():
        changed = {name: value for name, value in holders.items() if value != had[setting][name]}
        if changed and len(set(holders.values())) == 1:
            changed = {setting: next(iter(changed.values()))}
        for name, value in changed.items():
            options += ["--set", f"{name}={show_value(value)}"]
            base = base.with_setting(name, value)
    return options if full_settings(base) == full_settings(wanted) else None


def _holders(scenario: Scenario) -> dict[str, dict[str, Value]]:
    """Return each setting's values, by the names with which --set would change them."""
    agents = range(len(scenario.agents))
    return {
        name: {name: scenario.value(name)}
        if name in scenario.world_settings
        else {f"{AGENT_NAMES[agent]}.{name}": scenario.value(name, agent) for agent in agents}
        for name in scenario.catalog
    }


def _strategies(scenario: Scenario) -> list[tuple[Weights, str]]:
    plans = enumerate(scenario.agents)
    return [(scenario.weights(agent), plan.adaptation) for agent, plan in plans]


def _as_typed(scenario: Scenario, text: str) -> str:
    """Put FILE.py:Class in place of the name of a user's learner or strategy."""
    start, name = split_start(text)
    code = next((each.argument for each in scenario.loaded if each.name == name), name)
    return f"{start}+{code}" if start else code


def _one_or_each(scenario: Scenario, names: list[str]) -> str:
    typed = [_as_typed(scenario, name) for name in names]
    return mix_text(typed) if scenario.is_crowd or len(set(typed)) == 1 else ",".join(typed)
