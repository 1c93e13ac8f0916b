"""The label of a sweep's condition names everything that sets it apart from the others.

That can be more than the varied value, as a learner brings its own default strategy and settings.
The label then reads "q (strategy=harm)".
"""

from collections import defaultdict
from collections.abc import Collection, Hashable, Mapping, Sequence

from sim.engine.layout import AGENT_LETTERS, AGENT_NAMES
from sim.experiments.design.conditions import (
    Schedule,
    agents_settings,
    full_settings,
    show_factors,
    show_value,
    weight_names,
)
from sim.experiments.design.counts import counts_a_strategy
from sim.experiments.design.factors import ORIGINS, Factor, Slot, deciding_factors
from sim.scenarios.scenario import Scenario
from sim.strategies.weights import Stance
from sim.support.settings import Value

SlotValues = Mapping[Slot, Value]


def condition_labels(
    factors: Sequence[Factor],
    combinations: Sequence[Sequence[Value]],
    scenarios: Sequence[Scenario],
    base: Scenario,
) -> list[dict[str, str]]:
    """Return each factor's label in each of the `combinations`, which come to the `scenarios`."""
    varied = deciding_factors((each for each in factors if each.applies_at_start), base)
    for factor in (each for each in factors if counts_a_strategy(base, each.target)):
        varied |= {
            slot: factor for agent in range(len(base.agents)) for slot in _weight_slots(agent)
        }
    slots = [slot_values(scenario) for scenario in scenarios]
    # Settings are compared only among the conditions that have the same origin.
    places = [at for at, each in enumerate(factors) if each.target in ORIGINS]
    origins = [tuple(each[at] for at in places) for each in combinations]
    differing = differing_slots(origins, slots)
    # A scenario's name stands for its settings, but must not hide a learner or a strategy.
    players = [_players_of_scenario(values, varied) for values in slots]
    players_differ = {
        name for name in ("learner", "strategy") if len({each.get(name) for each in players}) > 1
    }

    def label(number: int, factor: Factor, value: Value) -> str:
        if places and factor is factors[places[-1]]:
            extra = {name: each for name, each in players[number].items() if name in players_differ}
        else:
            brought = {
                agent: _brought_by_learner(agent, slots[number], differing[origins[number]], varied)
                for agent, name in slots[number]
                if name == "learner" and varied.get((agent, name)) == factor
            }
            extra = merge_agents(brought)
        return f"{show_value(value)} ({show_factors(extra)})" if extra else show_value(value)

    return [
        {each.name: label(number, each, value) for each, value in zip(factors, values, strict=True)}
        for number, values in enumerate(combinations)
    ]


def add_changes(label: dict[str, str], schedule: Schedule, common: Collection[object]) -> None:
    """Add each change that is not `common` and that no factor shows, such as a new strategy."""
    own = (each for each in schedule.changes if each not in common and each.name not in label)
    if extra := ", ".join(map(str, own)):
        name = next((each for each in label if "learner@" in each), next(iter(label)))
        words = label[name]
        label[name] = f"{words[:-1]}, {extra})" if words[-1] == ")" else f"{words} ({extra})"


def slot_values(scenario: Scenario) -> dict[Slot, Value]:
    """Return each agent's learner, strategy and weights, and the settings that it reads.

    Agent 0 stands for the whole of a crowd.
    """

    def names(*players: tuple[str, str]) -> list[str]:
        read = (each.name for player in players for each in scenario.settings_of(*player))
        return ["learner", "strategy", *weight_names(scenario), *read]

    players = [(plan.learner, plan.adaptation) for plan in scenario.agents]
    if scenario.is_crowd:
        settings = full_settings(scenario)
        return {(0, name): settings[name] for name in names(*dict.fromkeys(players))}
    return {
        (agent, name): own[name]
        for agent, own in enumerate(agents_settings(scenario))
        for name in names(players[agent])
    }


def merge_agents(by_agent: Mapping[int, Mapping[str, Value]]) -> dict[str, Value]:
    """Name a value once if all these agents share it, and otherwise once for each agent."""
    found = {}
    for agent, own in by_agent.items():
        for name, value in own.items():
            shared = all(other.get(name) == value for other in by_agent.values())
            found[name if shared else f"{AGENT_NAMES[agent]}.{name}"] = value
    return found


def differing_slots(
    groups: Sequence[Hashable], conditions: Sequence[SlotValues]
) -> dict[Hashable, set[Slot]]:
    """For each group of conditions, return the slots that do not have one value throughout."""
    first_seen: dict[tuple[Hashable, Slot], Value] = {}
    differing = defaultdict(set)
    for group, values in zip(groups, conditions, strict=True):
        for slot, value in values.items():
            if first_seen.setdefault((group, slot), value) != value:
                differing[group].add(slot)
    return differing


def _players_of_scenario(values: SlotValues, varied: Mapping[Slot, Factor]) -> dict[str, Value]:
    """Return the learners and strategies that come from the scenario, and not from a factor."""
    found: dict[str, list[str]] = defaultdict(list)
    for (agent, name), value in values.items():
        deciding = {(agent, "learner"), *(_weight_slots(agent) if name == "strategy" else ())}
        if name in ("learner", "strategy") and not deciding & varied.keys():
            found[name].append(str(value))
    return {name: "/".join(each) if len(set(each)) > 1 else each[0] for name, each in found.items()}


def _brought_by_learner(
    agent: int, values: SlotValues, differing: set[Slot], varied: Mapping[Slot, Factor]
) -> dict[str, Value]:
    """Return an agent's values in the `differing` slots.

    Its strategy is shown by name, unless some weights are varied. Then the others are listed.
    """
    weights = _weight_slots(agent)
    hidden = {(agent, "strategy")} if weights & varied.keys() else weights
    shown = differing - varied.keys() - hidden
    return {slot[1]: value for slot, value in values.items() if slot[0] == agent and slot in shown}


def _weight_slots(agent: int) -> set[Slot]:
    names = *Stance._fields, *(f"weight_{letter}" for letter in AGENT_LETTERS)
    return {(agent, name) for name in names}
