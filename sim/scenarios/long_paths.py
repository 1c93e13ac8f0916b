"""Settings that let agents learn a long way to a goal, and advice for runs that lack them."""

from typing import NamedTuple

from sim.engine.layout import NONE
from sim.learners.building import learner_settings
from sim.scenarios.scenario import Scenario
from sim.support.settings import NAGAYUKI_DECAY, Value

# A value travels back about one cell in a few episodes, and must then settle along rival paths.
_EPISODES_PER_STEP = 50
_TOO_MANY_CUT = 0.5
_LENGTHS = "max_steps", "episodes"


class Advice(NamedTuple):
    problem: str  # a sentence for the user
    settings: dict[str, Value]  # to offer, for all agents; empty if they are in use already


def advice_on_cut_episodes(scenario: Scenario, cut_share: float) -> Advice | None:
    """Return advice if `cut_share`, the share of recent episodes cut at max_steps, is too high."""
    if not (scenario.world.exclusive_goals and scenario.map.goals) or cut_share < _TOO_MANY_CUT:
        return None
    changes = {
        name: value
        for name, value in suited_settings(scenario).items()
        if _would_help(scenario, name, value)
    }
    steps = int(scenario.value("max_steps"))
    return Advice(f"Episodes are being cut at {steps:,} steps, before all have a goal.", changes)


def suited_settings(scenario: Scenario) -> dict[str, Value]:
    """Return Nagayuki's schedules, stretched to the length of the paths and starting from ε = 1."""
    layout, distance, area = scenario.map, 0, 0
    for start, own_goal in zip(layout.starts, layout.goals, strict=False):
        reached = layout.distances(start)
        own, any_goal = reached[own_goal], max(reached[goal] for goal in layout.goals)
        distance = max(distance, int(any_goal if own == NONE else own))
        area = max(area, int((reached != NONE).sum()))
    steps, episodes = scenario.catalog["max_steps"], int(scenario.default("episodes"))
    stretched = max(episodes, _EPISODES_PER_STEP * distance)
    decay = round(NAGAYUKI_DECAY ** (episodes / stretched), 9)
    # A random walk's mean time to a cell is at most 2 × edges × distance (Chandra et al. 1989).
    walk = 2 * (2 * area) * distance
    return {
        "max_steps": min(max(int(scenario.default(steps.name)), walk), int(steps.high)),
        "episodes": stretched,
        # Nothing is left to chance in a lone agent's world, so there is nothing to average.
        **({"alpha": 1.0} if len(layout.starts) == 1 else {}),
        "epsilon": 1.0,
        **dict.fromkeys(("epsilon_decay", "omega_decay", "theta_decay"), decay),
    }


def _would_help(scenario: Scenario, name: str, value: Value) -> bool:
    if name in _LENGTHS:
        return int(value) > int(scenario.value(name))
    return any(
        scenario.catalog[name] in learner_settings(scenario.learners[plan.learner].code)
        and scenario.value(name, agent) != value
        for agent, plan in enumerate(scenario.agents)
    )
