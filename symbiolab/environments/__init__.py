"""This package offers the worlds to other libraries' learners. Read parallel.py first.

Those libraries are imported only when they are needed.
"""

from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from sim.support.settings import Setting, Value
from symbiolab.api.arguments import ScenarioLike, Strategies, WorldLike, code_in, scenario_of

if TYPE_CHECKING:
    from symbiolab.environments.parallel import Environment, StrategyWrapper
    from symbiolab.environments.sb3 import VectorEnvironment

_COPIES = Setting("copies", "", 1, 1, 10_000)


def parallel_env(
    scenario: ScenarioLike,
    render_mode: str | None = None,
    *,
    observations: str = "dict",
    world: WorldLike | None = None,
    **settings: Value,
) -> "Environment":
    """Return a scenario's world as a PettingZoo ParallelEnv, with settings such as max_steps=50.

    `render_mode` is None, "rgb_array" or "human". `observations` is "dict", "flat" for one vector,
    or "grid" for planes of the map. The rewards are unmixed: see `with_strategy`.
    """
    _require("parallel_env", "PettingZoo")
    from symbiolab.environments.parallel import Environment

    made = scenario_of(scenario, code_in(world=world)).with_assignments(settings)
    return Environment(made, render_mode, observations)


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
    _require("sb3_env", "SuperSuit")
    _require("sb3_env", "Stable-Baselines3")
    from symbiolab.environments.parallel import check_environment
    from symbiolab.environments.sb3 import VectorEnvironment

    check_environment("sb3_env", environment)
    return VectorEnvironment(environment, int(_COPIES.parse(copies)))


def _require(function: str, library: str) -> None:
    module = library.lower().replace("-", "_")
    if find_spec(module) is None:
        raise ModuleNotFoundError(
            f"{function} needs {library}. Install it with: pip install {library.lower()}",
            name=module,
        )
