"""The numbers that one trained run comes to."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from sim.engine.curves import Floats
from sim.engine.layout import AGENT_NAMES, agent_label
from sim.plugins.failures import running_code_of
from sim.running.outcomes import play_outcome
from sim.running.simulation import Simulation
from sim.scenarios.scenario import Scenario
from sim.worlds.declarations import Measure

Values = dict[str, float | None]  # None where a measure is undefined for the run


class Limits(NamedTuple):
    """The least and the most that a measure can be."""

    low: float
    high: float


SHARE, COUNT, UNLIMITED = Limits(0, 1), Limits(0, np.inf), Limits(-np.inf, np.inf)


def measures_of(scenario: Scenario) -> dict[str, Measure]:
    """Return all that is measured in a scenario, its main measure first."""
    if "measures" not in vars(scenario):  # experiments ask for each run and column
        found = {each.name: each for each in _measures(scenario)}
        vars(scenario)["measures"] = {
            scenario.world.headline: found[scenario.world.headline]
        } | found
    return vars(scenario)["measures"]  # type: ignore[no-any-return]


def main_measure(scenario: Scenario) -> Measure:
    return measures_of(scenario)[scenario.world.headline]


def limits_of(scenario: Scenario, name: str) -> Limits:
    found = measures_of(scenario)[name]
    if found.share or found.yes_or_no or name == "equality":
        return SHARE
    world = scenario.world
    if not scenario.world_plugin.built_in:  # a user's world may count negative amounts
        return COUNT if name == "steps" else UNLIMITED
    counts = {"steps", *(each.name for each in world.outcome_measures())}
    for tally in world.tallies:
        counts |= {tally.name, *(own_name(tally.name, each) for each in range(world.agent_count))}
    return COUNT if name in counts else UNLIMITED


def _measures(scenario: Scenario) -> Iterator[Measure]:
    world, agents = scenario.world, range(len(scenario.agents))

    def with_agents(total: Measure, label: str) -> Iterator[Measure]:
        yield total
        for agent in agents if label else ():
            yield Measure(
                own_name(total.name, agent), label.replace("{}", agent_label(agent)), total.share
            )

    for tally in world.tallies:
        yield from with_agents(
            Measure(tally.name, tally.label, tally.share or bool(tally.per)), tally.each
        )
    yield Measure("steps", "steps per episode")
    with running_code_of(world.name):
        own = list(world.outcome_measures())
    yield from own
    yield from with_agents(Measure("reward", "reward in total"), "{}'s reward")
    yield Measure("equality", "equality (1 − Gini)")
    for causer in agents:
        for payee in agents:
            label = f"earned by {agent_label(causer)} for {agent_label(payee)}"
            yield Measure(earned_name(causer, payee), label)
    for agent, plan in enumerate(scenario.agents):
        for other in agents if plan.adaptation else ():
            label = f"{agent_label(agent)}'s last weight on {agent_label(other)}"
            yield Measure(_weight_name(agent, other), label)
        for each in scenario.learners[plan.learner].code.reported_measures:
            yield each._replace(
                name=own_name(each.name, agent), label=f"{agent_label(agent)}: {each.label}"
            )


def measure(simulation: Simulation) -> Values:
    """Return means over the last `outcome_episodes` episodes, and the outcome episode's result."""
    recent, world = simulation.state.recent_episodes(), simulation.world
    rewards = recent.score.mean(axis=0).tolist()
    values: Values = {"steps": float(recent.steps.mean())}
    values["equality"] = defined(equality(np.array(rewards)).item())
    values |= _by_agent("reward", rewards, sum(rewards))
    for (causer, payee), amount in np.ndenumerate(recent.earned.mean(axis=0)):
        values[earned_name(causer, payee)] = float(amount)
    means = {name: each.mean(axis=0) for name, each in recent.tallies.items()}
    for tally in world.tallies:
        own = means[tally.name]
        if tally.per:
            shares = map(_share, own.tolist(), means[tally.per].tolist())
            values |= _by_agent(tally.name, list(shares), _share(own.sum(), means[tally.per].sum()))
        else:
            values |= _by_agent(
                tally.name, own.tolist(), float(own.mean() if tally.share else own.sum())
            )
    if world.outcome_measures():
        played = play_outcome(simulation).world
        with running_code_of(world.name):
            values |= played.measure_outcome()
    for agent in range(len(simulation.agents)):
        for other, weight in enumerate(simulation.weights(agent)):
            values[_weight_name(agent, other)] = weight
        for each in (learner := simulation.memory(agent)).reported_measures:
            values[own_name(each.name, agent)] = defined(learner[each.name])
    return {name: values.get(name) for name in measures_of(simulation.scenario)}


def equality(rewards: Floats) -> Floats:
    """Return 1 − Gini along the last axis: 1 if all are paid alike, 1/n if one has it all.

    Losses give NaN.
    """
    gaps = np.abs(rewards[..., None] - rewards[..., None, :]).sum(axis=(-1, -2))
    most = 2 * rewards.shape[-1] * rewards.sum(axis=-1)
    gini = np.divide(gaps, most, out=np.zeros(np.shape(gaps)), where=most > 0)
    return np.where(rewards.min(axis=-1) < 0, np.nan, 1 - gini)


def defined(value: float) -> float | None:
    return float(value) if np.isfinite(value) else None


def curve_parts(scenario: Scenario) -> list[str]:
    """Return the measures that a run's curve follows. They sum to the main measure."""
    name = scenario.world.headline
    return (
        [name]
        if name == "steps"
        else [own_name(name, each) for each in range(len(scenario.agents))]
    )


def _share(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None


def own_name(name: str, agent: int) -> str:
    return f"{name}_{AGENT_NAMES[agent]}"


def _by_agent(name: str, each: Sequence[float | None], total: float | None) -> Values:
    return {name: total} | {own_name(name, agent): own for agent, own in enumerate(each)}


def _weight_name(agent: int, other: int) -> str:
    return f"weight_{AGENT_NAMES[agent]}_on_{AGENT_NAMES[other]}"


def earned_name(causer: int, payee: int) -> str:
    return f"earned_{AGENT_NAMES[causer]}_for_{AGENT_NAMES[payee]}"
