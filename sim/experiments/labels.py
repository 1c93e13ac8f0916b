"""Labels for a sweep's conditions, which name all that differs between them."""

from collections.abc import Mapping, Sequence

from sim.engine.layout import AGENT_NAMES
from sim.experiments.design import full_settings, show_factors, show_value
from sim.experiments.factors import Factor, Slot, deciders, weight_name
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
    follow its name, unless a factor shows them already.
    """
    varied = deciders((each for each in factors if each.sets_start), base)
    played = [in_play(scenario) for scenario in scenarios]
    seen: dict[Slot, Value] = {}
    differing = {
        slot
        for values in played
        for slot, value in values.items()
        if slot not in varied and seen.setdefault(slot, value) != value
    }
    labels = []
    for combination, values in zip(combinations, played, strict=True):
        label = {}
        for factor, value in zip(factors, combination, strict=True):
            brought = {
                agent: _brought(agent, values, differing, varied)
                for (agent, name), decider in varied.items()
                if name == "learner" and decider == factor
            }
            extra = show_factors(merged(brought))
            label[factor.name] = f"{show_value(value)} ({extra})" if extra else show_value(value)
        labels.append(label)
    return labels


def in_play(scenario: Scenario) -> dict[Slot, Value]:
    """Return each agent's strategy and weights, and the settings that its learner reads."""
    settings, values = full_settings(scenario), {}
    weights = [weight_name(payee) for payee in range(len(scenario.agents))]
    for agent, plan in enumerate(scenario.agents):
        read = (each.name for each in learner_settings(scenario.learners[plan.learner].code))
        for name in "strategy", *weights, *read:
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
