"""The numbers that one trained run comes to."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from sim.engine.curves import Floats, learning_curve, recent_episodes
from sim.engine.layout import AGENT_NAMES, NONE, agent_label
from sim.history.breakpoints import Breakpoint, to_watches
from sim.running.outcomes import contested_goals
from sim.running.simulation import FOREVER, Simulation
from sim.scenarios.scenario import Scenario
from sim.worlds.optimum import yardstick

CURVE_POINTS = 64
Values = dict[str, float | None]  # None where a measure is undefined for the run


class Measure(NamedTuple):
    name: str
    label: str
    share: bool = False  # shown as a percentage
    yes_or_no: bool = False  # of each run, so that its mean is a proportion

    def show(self, value: float) -> str:
        if self.share:
            return f"{value:.1%}"
        return f"{value:,.{0 if abs(value) >= 1000 else 1 if abs(value) >= 100 else 2}f}"


def measures_of(scenario: Scenario) -> dict[str, Measure]:
    """All that is measured in a scenario, its main measure first."""
    return _measures(scenario.world_name, len(scenario.agents))


def main_measure(scenario: Scenario) -> Measure:
    return next(iter(measures_of(scenario).values()))


@lru_cache
def _measures(world: str, agent_count: int) -> dict[str, Measure]:
    agents = range(agent_count)

    def with_agents(total: Measure, label: str) -> Iterator[Measure]:
        yield total
        for agent in agents:
            name = f"{total.name}_{AGENT_NAMES[agent]}"
            yield total._replace(name=name, label=label.format(agent_label(agent)))

    steps = Measure("steps", "steps per episode")
    if world == "garbage":
        found = [
            *with_agents(Measure("delivered", "delivered in total"), "delivered to {}'s place"),
            *with_agents(Measure("stranded", "ends stranded", share=True), "{} ends stranded"),
            steps,
        ]
    else:
        found = [
            steps,
            Measure("finished", "all find a goal", True, True),
            Measure("took", "near goal taken", True, True),
            Measure("yielded", "near goal yielded", True, True),
            Measure("fastest", "fewest steps possible", True, True),
            *with_agents(Measure("finish_steps", "steps to finish"), "{}'s steps to finish"),
        ]
    found += with_agents(Measure("reward", "reward in total"), "{}'s reward")
    found.append(Measure("equality", "equality (1 − Gini)"))
    found += (
        Measure(
            earned_name(causer, payee), f"earned by {agent_label(causer)} for {agent_label(payee)}"
        )
        for causer in agents
        for payee in agents
    )
    return {each.name: each for each in found}


def measure(simulation: Simulation) -> Values:
    """Means over the last `outcome_episodes` episodes, and what the outcome episode shows."""
    recent = recent_episodes(simulation.state)
    rewards = recent.score.mean(axis=0).tolist()
    values: Values = {"steps": float(recent.steps.mean()), "equality": equality(rewards)}
    values |= _by_agent("reward", rewards, sum(rewards))
    for (causer, payee), amount in np.ndenumerate(recent.earned.mean(axis=0)):
        values[earned_name(causer, payee)] = float(amount)
    if simulation.scenario.world_name == "garbage":
        delivered, stranded = recent.delivered.mean(axis=0), recent.stranded.mean(axis=0)
        values |= _by_agent("delivered", delivered.tolist(), float(delivered.sum()))
        values |= _by_agent("stranded", stranded.tolist(), float(stranded.mean()))
    else:
        values |= _outcome_episode(simulation)
    return {name: values[name] for name in measures_of(simulation.scenario)}


def equality(rewards: Sequence[float]) -> float | None:
    """1 − Gini: 1 when all are paid alike, 1/n when one has it all. Undefined for losses."""
    if min(rewards) < 0:
        return None
    gaps = sum(abs(first - second) for first in rewards for second in rewards)
    return 1 - gaps / (2 * len(rewards) * sum(rewards)) if gaps else 1.0


def curve_parts(scenario: Scenario) -> list[str]:
    """The measures that a run's curve follows. They sum to the main measure."""
    if scenario.world_name == "garbage":
        return [f"delivered_{letter}" for letter in AGENT_NAMES[: len(scenario.agents)]]
    return ["steps"]


def short_curve(simulation: Simulation) -> Floats:
    """(points, 1 + parts): the episodes ended, then each of `curve_parts`."""
    curve = learning_curve(simulation.state)
    garbage = simulation.scenario.world_name == "garbage"
    parts = curve.delivered if garbage else curve.steps[:, None]
    sizes = np.diff(curve.episodes, prepend=0)
    firsts = np.arange(0, len(sizes), -(-len(sizes) // CURVE_POINTS))
    merged = np.add.reduceat(sizes, firsts)
    means = np.add.reduceat(parts * sizes[:, None], firsts) / merged[:, None]
    return np.column_stack([merged.cumsum(), means.round(4)])


def _outcome_episode(simulation: Simulation) -> Values:
    played, layout = simulation.outcome_copy(), simulation.scenario.map
    claim = to_watches([Breakpoint.parse("goal-claimed", simulation.scenario)])
    arrivals: list[float | None] = [None] * len(played.agents)
    while played.advance(FOREVER, simulation.episodes + 1, claim):
        for agent in np.flatnonzero(played.agents["goal"] != NONE):
            arrivals[agent] = arrivals[agent] or float(played.world.episode_step)
    finished = None not in arrivals
    steps = float(played.world.episode_step) if finished else None
    yielded, took = (
        contested_goals(layout, played.agents["goal"].tolist()) if finished else ([], [])
    )
    return _by_agent("finish_steps", arrivals, steps) | {
        "finished": float(finished),
        "took": float(bool(took)),
        "yielded": float(bool(yielded)),
        "fastest": float(finished and steps == yardstick(layout).steps),
    }


def _by_agent(name: str, each: Sequence[float | None], total: float | None) -> Values:
    return {name: total} | {f"{name}_{AGENT_NAMES[agent]}": own for agent, own in enumerate(each)}


def earned_name(causer: int, payee: int) -> str:
    return f"earned_{AGENT_NAMES[causer]}_for_{AGENT_NAMES[payee]}"
