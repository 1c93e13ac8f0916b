"""Labels for a sweep's conditions, which name all that differs between them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from sim.engine.layout import AGENT_NAMES
from sim.experiments.design.conditions import (
    ScheduledChange,
    full_settings,
    show_factors,
    show_value,
)
from sim.experiments.design.factors import SCENARIO, Factor, Slot, deciders, weight_name
from sim.learners.building import learner_settings
from sim.scenarios.scenario import Scenario
from sim.support.settings import Value


def condition_labels(
    factors: Sequence[Factor],
    combinations: Sequence[Sequence[Value]],
    scenarios: Sequence[Scenario],
    base: Scenario,
) -> list[dict[str, str]]:
    """Return each condition's values by their factors' names, as in "q (strategy=harm)".

    A learner brings its own default strategy and settings. Those that differ between the conditions
    follow its name, unless a factor shows them already. So does what a varied scenario brings.
    """
    varied = deciders((each for each in factors if each.sets_start), base)
    played = [in_play(scenario) for scenario in scenarios]
    place = next((at for at, each in enumerate(factors) if each.target == SCENARIO), None)
    homes = [None if place is None else each[place] for each in combinations]
    at_home: dict[Value | None, list[dict[Slot, Value]]] = defaultdict(list)
    for home, values in zip(homes, played, strict=True):
        at_home[home].append(values)
    differing = {home: _differing(group) - varied.keys() for home, group in at_home.items()}
    # A scenario's name stands for its settings, but would hide a learner or a strategy.
    casts = [_cast(values, varied) for values in played]
    recast = {
        name for name in ("learner", "strategy") if len({each.get(name) for each in casts}) > 1
    }
    labels = []
    for combination, values, home, cast in zip(combinations, played, homes, casts, strict=True):
        label = {}
        for factor, value in zip(factors, combination, strict=True):
            brought = {
                agent: _brought(agent, values, differing[home], varied)
                for agent, name in values
                if name == "learner" and varied.get((agent, name)) == factor
            }
            extra = show_factors(merged(brought))
            if factor.target == SCENARIO:
                extra = show_factors({name: cast[name] for name in cast if name in recast})
            label[factor.name] = f"{show_value(value)} ({extra})" if extra else show_value(value)
        labels.append(label)
    return labels


def name_brought_changes(label: dict[str, str], changes: Sequence[ScheduledChange]) -> None:
    """Add to a label the changes that no factor shows, such as a strategy that a swap brings."""
    if brought := ", ".join(str(each) for each in changes if each.name not in label):
        name = next((each for each in label if "learner@" in each), next(iter(label)))
        words = label[name]
        label[name] = f"{words[:-1]}, {brought})" if words[-1] == ")" else f"{words} ({brought})"


def _differing(played: Sequence[Mapping[Slot, Value]]) -> set[Slot]:
    seen: dict[Slot, Value] = {}
    pairs = (pair for values in played for pair in values.items())
    return {slot for slot, value in pairs if seen.setdefault(slot, value) != value}


def _cast(values: Mapping[Slot, Value], varied: Mapping[Slot, Factor]) -> dict[str, Value]:
    """Return the learners and strategies that a scenario decides, as no factor does."""
    found: dict[str, list[str]] = defaultdict(list)
    for (agent, name), value in values.items():
        weights = {(agent, weight_name(payee)) for payee in range(len(AGENT_NAMES))}
        deciding = {(agent, "learner"), *(weights if name == "strategy" else ())}
        if name in ("learner", "strategy") and not deciding & varied.keys():
            found[name].append(str(value))
    return {
        name: "/".join(each if len(set(each)) > 1 else each[:1]) for name, each in found.items()
    }


def in_play(scenario: Scenario) -> dict[Slot, Value]:
    """Return each agent's learner, strategy and weights, and the settings that it reads."""
    settings, values = full_settings(scenario), {}
    weights = [weight_name(payee) for payee in range(len(scenario.agents))]
    for agent, plan in enumerate(scenario.agents):
        read = (each.name for each in learner_settings(scenario.learners[plan.learner].code))
        for name in "learner", "strategy", *weights, *read:
            values[agent, name] = settings[f"{AGENT_NAMES[agent]}.{name}"]
    return values


def _brought(
    agent: int, values: Mapping[Slot, Value], differing: set[Slot], varied: Mapping[Slot, Factor]
) -> dict[str, Value]:
    """Return what differs for one agent. If some weights are varied, the rest go one by one."""
    weights = {(agent, weight_name(payee)) for payee in range(len(AGENT_NAMES))}
    left_out = {(agent, "strategy")} if weights & varied.keys() else weights
    shown = differing - left_out
    return {slot[1]: value for slot, value in values.items() if slot[0] == agent and slot in shown}


def merged(brought: Mapping[int, Mapping[str, Value]]) -> dict[str, Value]:
    """Name a value once if all these agents share it, and else once for each agent."""
    found = {}
    for agent, own in brought.items():
        for name, value in own.items():
            shared = all(other.get(name) == value for other in brought.values())
            found[name if shared else f"{AGENT_NAMES[agent]}.{name}"] = value
    return found
