"""Mixes an environment's rewards by Mabu's strategies, for learners outside symbiolab."""

from collections.abc import Mapping
from operator import mul

from pettingzoo import ParallelEnv  # type: ignore[import-untyped]
from pettingzoo.utils import BaseParallelWrapper  # type: ignore[import-untyped]

from sim.support.errors import UserError
from symbiolab.api.arguments import Strategies, listed, with_strategies
from symbiolab.environments.parallel import Observation, StepResult, check_environment


class StrategyWrapper(BaseParallelWrapper[str, Observation, int]):  # type: ignore[misc]
    """Mixes the rewards as the setting `credit` says, and keeps each unmixed reward in `info`."""

    def __init__(
        self, environment: ParallelEnv[str, Observation, int], strategy: Strategies | None
    ) -> None:
        inner = check_environment("with_strategy", environment)
        super().__init__(environment)
        scenario = inner.scenario
        if strategy is not None:
            given, code = listed("strategy", strategy)
            scenario = with_strategies(scenario.with_loaded(code), given)
        if adapting := [plan.adaptation for plan in scenario.agents if plan.adaptation]:
            raise UserError(
                f"{adapting[0]} changes its weights, and with_strategy takes fixed ones."
            )
        self._mixes = {
            agent: (scenario.weights(number), scenario.value("credit", number) == "caused")
            for number, agent in enumerate(inner.possible_agents)
        }

    def step(self, actions: Mapping[str, int]) -> StepResult:
        observations, rewards, terminated, truncated, infos = self.env.step(dict(actions))
        if not rewards:  # The episode had ended.
            return observations, rewards, terminated, truncated, infos
        everyone = [rewards[agent] for agent in self._mixes]
        mixed = {}
        for agent, (weights, caused) in self._mixes.items():
            mixed[agent] = sum(map(mul, weights, infos[agent]["paid"] if caused else everyone))
            infos[agent]["unmixed_reward"] = rewards[agent]
        return observations, mixed, terminated, truncated, infos
