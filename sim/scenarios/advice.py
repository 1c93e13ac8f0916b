"""Advice on settings: those that have no effect, and those that suit long paths to a goal."""

from collections.abc import Iterable, Sequence
from functools import partial
from types import FunctionType
from typing import NamedTuple

from sim.compiling.reflection import instructions, reachable
from sim.engine.layout import NONE
from sim.learners.contract.base import Learner
from sim.plugins.failures import running_code_of
from sim.scenarios.scenario import Scenario
from sim.support.errors import UserError
from sim.support.settings import NAGAYUKI_DECAY, Value

# Every learner has this setting, but it has an effect only if the learner's code reads it.
_READ_BY_SOME = "as_printed"
# A value moves back by one cell in a few episodes. The values of other paths must then settle too.
_EPISODES_PER_STEP = 50
_TOO_MANY_CUT = 0.5
_LENGTHS = "max_steps", "episodes"


class Advice(NamedTuple):
    problem: str  # a sentence for the user
    settings: dict[str, Value]  # better values for all agents, without those already in use


def idle_notices(names: Iterable[str], scenarios: Sequence[Scenario]) -> list[str]:
    """Return a notice for each setting, such as `b.view`, that has no effect in any scenario."""
    notices = []
    for name in dict.fromkeys(names):
        if not any(_is_used(name, scenario) for scenario in scenarios):
            plans = (each.agents[agent] for each in scenarios for agent in _agents_of(name, each))
            learners = " or ".join(dict.fromkeys(plan.learner for plan in plans))
            owners = scenarios[0].strategies_by_setting.get(name.rpartition(".")[2])
            cause = f"without {' or '.join(owners)}" if owners else f"with {learners}"
            notices.append(f"Nothing in play uses {name}: {cause}, it has no effect here.")
    return notices


def _agents_of(name: str, scenario: Scenario) -> Sequence[int]:
    """Return the agents that a setting's name is for: agent b for `b.view`, and all for `view`."""
    agent, _ = scenario.split_agent(name)
    return range(len(scenario.agents)) if agent is None else [agent]


def _is_used(given: str, scenario: Scenario) -> bool:
    try:
        name = scenario.find_setting(scenario.split_agent(given)[1]).name
    except UserError:  # The setting belongs to a learner that only another scenario has.
        return False
    if name in scenario.world_settings:
        return True
    for agent in _agents_of(given, scenario):
        learner = scenario.agents[agent].learner
        if scenario.agents[agent].adaptation in scenario.strategies_by_setting.get(name, ()):
            return True
        code = scenario.learners[learner].code
        with running_code_of(learner):
            idle = code.idle_settings(partial(scenario.value, agent=agent))
        declared = learner in scenario.learners_by_setting.get(name, ())
        if declared and name not in idle and (name != _READ_BY_SOME or _mentions(code, name)):
            return True
    return False


def _mentions(code: type[Learner], name: str) -> bool:
    functions = (each for each in reachable(code, ours=True) if isinstance(each, FunctionType))
    return any(step.argval == name for each in functions for step in instructions(each.__code__))


def advice_on_cut_episodes(scenario: Scenario, cut_share: float) -> Advice | None:
    """Return advice if `cut_share`, the share of recent episodes cut at max_steps, is too high."""
    if not (scenario.world.exclusive_goals and scenario.map.goals) or cut_share < _TOO_MANY_CUT:
        return None
    suited = suited_settings(scenario).items()
    changes = {name: value for name, value in suited if _would_help(scenario, name, value)}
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
        # With one agent the world is deterministic, so values need no averaging.
        **({"alpha": 1.0} if len(layout.starts) == 1 else {}),
        "epsilon": 1.0,
        **dict.fromkeys(("epsilon_decay", "omega_decay", "theta_decay"), decay),
    }


def _would_help(scenario: Scenario, name: str, value: Value) -> bool:
    if name in _LENGTHS:
        return int(value) > int(scenario.value(name))
    owners, plans = scenario.learners_by_setting[name], enumerate(scenario.agents)
    return any(plan.learner in owners and scenario.value(name, at) != value for at, plan in plans)
