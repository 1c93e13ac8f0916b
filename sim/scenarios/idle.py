"""Settings that were given, and that nothing in play uses."""

from collections.abc import Iterable, Sequence
from functools import partial
from types import FunctionType

from sim.compiling.sources import instructions, reachable
from sim.learners.base import Learner
from sim.learners.building import learner_settings
from sim.plugins.failures import running_code_of
from sim.scenarios.scenario import Scenario
from sim.support.errors import UserError

# Every learner has this setting, but the engine does not read it for them.
_READ_BY_SOME = "as_printed"


def idle_notices(names: Iterable[str], scenarios: Sequence[Scenario]) -> list[str]:
    """Return a notice for each setting, such as `b.view`, that has no effect in any scenario."""
    notices = []
    for name in dict.fromkeys(names):
        if not any(_is_used(name, scenario) for scenario in scenarios):
            plans = (each.agents[agent] for each in scenarios for agent in _agents(name, each))
            learners = " or ".join(dict.fromkeys(plan.learner for plan in plans))
            notices.append(f"Nothing in play uses {name}: with {learners}, it has no effect here.")
    return notices


def _agents(name: str, scenario: Scenario) -> Sequence[int]:
    agent, _ = scenario.split_agent(name)
    return range(len(scenario.agents)) if agent is None else [agent]


def _is_used(given: str, scenario: Scenario) -> bool:
    try:
        name = scenario.find_setting(scenario.split_agent(given)[1]).name
    except UserError:  # it is a setting of a learner that only another scenario has
        return False
    if name in scenario.world_settings:
        return True
    for agent in _agents(given, scenario):
        learner = scenario.agents[agent].learner
        code = scenario.learners[learner].code
        with running_code_of(learner):
            idle = code.idle_settings(partial(scenario.value, agent=agent))
        has = any(each.name == name for each in learner_settings(code)) and name not in idle
        if has and (name != _READ_BY_SOME or _mentions(code, name)):
            return True
    return False


def _mentions(code: type[Learner], name: str) -> bool:
    functions = (each for each in reachable(code, ours=True) if isinstance(each, FunctionType))
    return any(step.argval == name for each in functions for step in instructions(each.__code__))
