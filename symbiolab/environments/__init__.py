"""This package offers the worlds to other libraries' learners. Read parallel.py first.

Those libraries are imported only when they are needed.
"""

from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from sim.learners.external.encodings import RADIUS, Form
from sim.running.transfer import with_population
from sim.scenarios.scenario import Scenario
from sim.support.settings import Setting, Value
from symbiolab.api.arguments import (
    Agent,
    Learners,
    ScenarioLike,
    Starts,
    Strategies,
    WorldLike,
    code_in,
    code_of,
    mistakes_in_python,
    notice_built_in,
    runs_in,
    scenario_of,
)

if TYPE_CHECKING:
    from symbiolab.environments.parallel import Environment, StrategyWrapper
    from symbiolab.environments.sb3 import VectorEnvironment
    from symbiolab.environments.single import SingleAgentEnvironment

_COPIES = Setting("copies", "", 1, 1, 10_000)


def parallel_env(
    scenario: ScenarioLike,
    render_mode: str | None = None,
    *,
    observations: str = "dict",
    radius: int = RADIUS,
    population: int | None = None,
    world: WorldLike | None = None,
    **settings: Value,
) -> "Environment":
    """Return a scenario's world as a PettingZoo ParallelEnv, with settings such as max_steps=50.

    `render_mode` is None, "rgb_array" or "human". `observations` is "dict", "flat" for one vector,
    "grid" for planes of the map, or "local" for planes of the cells within `radius` of the agent.
    `population` is the number of agents. The rewards are unmixed: see `with_strategy`.
    """
    _require("parallel_env", "PettingZoo")
    from symbiolab.environments.base import refuse_misspelt
    from symbiolab.environments.parallel import Environment

    made = scenario_of(scenario, code_in(world=world))
    refuse_misspelt(parallel_env, settings, made)
    made = _populated(made, population)
    return Environment(
        made.with_assignments(settings), render_mode, Form.parse(observations, radius)
    )


def gym_env(
    scenario: ScenarioLike,
    agent: Agent = "a",
    partners: Starts | None = None,
    observations: str = "flat",
    *,
    radius: int = RADIUS,
    population: int | None = None,
    strategy: Strategies | None = None,
    greedy: bool = False,
    render_mode: str | None = None,
    learner: Learners = (),
    world: WorldLike | None = None,
    **settings: Value,
) -> "SingleAgentEnvironment":
    """Return a Gymnasium environment for one agent, among trained partners who do not learn.

    `partners` is a `Run`, a saved run's path or "pretrained", in any form that `start_from` takes.
    With `greedy` they do not explore. The agent's reward is its own, unless a `strategy` mixes it.
    `learner` and `world` load your classes for a saved run. The rest is as for `parallel_env`.
    """
    _require("gym_env", "Gymnasium")
    from symbiolab.environments.base import refuse_misspelt, reward_mixes
    from symbiolab.environments.single import SingleAgentEnvironment, with_partners

    form = Form.parse(observations, radius)
    with mistakes_in_python():
        code = code_in(learner=learner, world=world)
        notice_built_in(learner=learner)
        made = scenario_of(scenario, dict.fromkeys([*code, *code_of(runs_in(partners))]))
        refuse_misspelt(gym_env, settings, made)
        made = _populated(made, population)
        made, seat = with_partners(made, agent, partners, settings)
    mix = None if strategy is None else reward_mixes("gym_env", made, strategy)[seat]
    return SingleAgentEnvironment(made, seat, form, mix, bool(greedy), render_mode)


def with_strategy(environment: Any, strategy: Strategies | None = None) -> "StrategyWrapper":
    """Wrap a `parallel_env` so that each agent's reward is mixed by its strategy.

    Give one strategy for all agents, a list with one for each, or none to use the scenario's.
    """
    from symbiolab.environments.parallel import StrategyWrapper

    return StrategyWrapper(environment, strategy)


def sb3_env(environment: Any, copies: int = 1) -> "VectorEnvironment":
    """Return copies of a `parallel_env`, wrapped or not, as a Stable-Baselines3 VecEnv.

    All agents share one policy. The algorithm's `seed` reaches every copy.
    """
    _require("sb3_env", "Stable-Baselines3")
    from symbiolab.environments.parallel import check_environment
    from symbiolab.environments.sb3 import VectorEnvironment

    check_environment("sb3_env", environment)
    return VectorEnvironment(environment, int(_COPIES.parse(copies)))


def _populated(scenario: Scenario, population: int | None) -> Scenario:
    if population is None:
        return scenario
    if "population" in scenario.catalog:  # A user's world may have a setting of this name.
        return scenario.with_setting("population", population)
    return with_population(scenario, population)


def _require(function: str, library: str) -> None:
    module = library.lower().replace("-", "_")
    if find_spec(module) is None:
        raise ModuleNotFoundError(
            f"{function} needs {library}. Install it with: pip install {library.lower()}",
            name=module,
        )
