"""A world as a PettingZoo ParallelEnv. docs/reference/pettingzoo.md lists what its numbers mean."""

from collections.abc import Mapping
from copy import copy
from functools import cached_property
from operator import index
from typing import Any, TypeAlias

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import ParallelEnv  # type: ignore[import-untyped]
from pettingzoo.utils import BaseParallelWrapper  # type: ignore[import-untyped]

from sim.learners.external.encodings import Form
from sim.running.external import ExternalRun
from sim.running.simulation import Simulation
from sim.scenarios.scenario import Scenario
from sim.support.errors import UserError, quoted
from symbiolab.api.arguments import Strategies
from symbiolab.environments.base import NO_EPISODE, BaseEnvironment, party_rewards, reward_mixes
from symbiolab.environments.states import StateVector

Observation: TypeAlias = Any  # a dict of arrays, or one array
Observations: TypeAlias = dict[str, Observation]
Infos: TypeAlias = dict[str, dict[str, Any]]
StepResult: TypeAlias = tuple[
    Observations, dict[str, float], dict[str, bool], dict[str, bool], Infos
]


class Environment(BaseEnvironment[ExternalRun], ParallelEnv[str, Observation, int]):  # type: ignore[misc]
    """All agents stay until the episode ends, because a finished agent can still be rewarded."""

    def __init__(self, scenario: Scenario, render_mode: str | None, form: Form) -> None:
        super().__init__(scenario, render_mode, form)
        self.possible_agents = [f"agent_{number}" for number in range(len(scenario.agents))]
        self.agents: list[str] = []
        self._vector: StateVector | None = None
        self.np_random = np.random.default_rng()  # for wrappers, such as SuperSuit's frame_skip
        choices = len(self.action_names)
        self.action_spaces = {agent: spaces.Discrete(choices) for agent in self.possible_agents}
        # A Box's bounds are as large as an observation, so all agents share them.
        box = self._new_space() if self._masks_in_info else None
        self.observation_spaces = {
            agent: self._new_space() if box is None else copy(box) for agent in self.possible_agents
        }

    def __getstate__(self) -> dict[str, Any]:
        """Leave out the views of the state. A copy makes its own."""
        return super().__getstate__() | {"_vector": None}

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    @cached_property
    def state_space(self) -> spaces.Box:
        return spaces.Box(self._state_vector.low, self._state_vector.high, dtype=np.float32)

    def state(self) -> NDArray[np.float32]:
        """Return the whole world as one vector, which is the same for every form of observation."""
        return self._state_vector.read()

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, Infos]:
        """Start an episode. With no seed, the world's random stream goes on."""
        self._begin_episode(seed)
        self.agents = list(self.possible_agents)
        infos: Infos = {agent: {} for agent in self.agents}
        return self._observe(infos), infos

    def step(self, actions: Mapping[str, int]) -> StepResult:
        """Take one step. An action that its mask rules out acts as the world's last action."""
        agents, world = self.agents, self._run.world
        if not agents and isinstance(actions, Mapping) and not actions:
            return {}, {}, {}, {}, {}  # SuperSuit's black_death needs this after the end.
        self._run.step(self._parse_actions(actions))
        self._draws_seed = False
        rewards, infos = {}, {}
        for agent, row in zip(agents, self._run.rewards.tolist(), strict=True):
            rewards[agent] = row.pop()
            infos[agent] = {"paid": row}
        over = world.over
        if over:
            self.agents = []
        terminated = dict.fromkeys(agents, over and world.terminated)
        truncated = dict.fromkeys(agents, over and not world.terminated)
        return self._observe(infos), rewards, terminated, truncated, infos

    def _new_run(self, simulation: Simulation) -> ExternalRun:
        return ExternalRun(simulation, self._form)

    def _start_run(self, seed: int) -> None:
        super()._start_run(seed)
        self._vector, self.np_random = None, np.random.default_rng(seed)

    def _parse_actions(self, actions: Mapping[str, int]) -> list[int]:
        if not self.agents:
            raise UserError(NO_EPISODE)
        try:
            numbers = [index(actions[agent]) for agent in self.agents]
        except (LookupError, TypeError):
            numbers = []
        choices = len(self.action_names)
        if (
            not numbers
            or len(actions) > len(numbers)
            or min(numbers) < 0
            or max(numbers) >= choices
        ):
            agents = self.agents
            names = f"{agents[0]} to {agents[-1]}" if self.scenario.is_crowd else ", ".join(agents)
            raise UserError(
                f"step needs a whole number from 0 to {choices - 1} for each of "
                f"{names}, not {quoted(actions, 120)}."
            )
        return numbers

    @property
    def _state_vector(self) -> StateVector:
        self._vector = self._vector or StateVector(self._run.world)
        return self._vector

    def _observe(self, infos: Infos) -> Observations:
        if self.render_mode == "human":
            self.render()
        encoding, agents = self._run.encoding, self.possible_agents
        # Indexing an array is quicker than iterating over it.
        found, observations = encoding.encode(range(len(agents))), {}
        masks = encoding.masks.copy() if self._masks_in_info else None
        for row, agent in enumerate(agents):
            observations[agent] = found[row]
            if masks is not None:
                infos[agent]["action_mask"] = masks[row]
        return observations


def check_environment(function: str, environment: object) -> Environment:
    """Return our environment inside any wrappers, or raise an error that names the `function`."""
    inner = getattr(environment, "unwrapped", None)
    if not isinstance(inner, Environment):
        raise UserError(f"{function} takes an environment from symbiolab.parallel_env.")
    return inner


class StrategyWrapper(BaseParallelWrapper[str, Observation, int]):  # type: ignore[misc]
    """Mixes the rewards as the setting `credit` says, and keeps each unmixed reward in `info`."""

    def __init__(
        self, environment: ParallelEnv[str, Observation, int], strategy: Strategies | None
    ) -> None:
        inner = check_environment("with_strategy", environment)
        super().__init__(environment)
        mixes = reward_mixes("with_strategy", inner.scenario, strategy)
        self._mixes = dict(zip(inner.possible_agents, mixes, strict=True))

    def step(self, actions: Mapping[str, int]) -> StepResult:
        observations, rewards, terminated, truncated, infos = self.env.step(dict(actions))
        if not rewards:  # The episode had ended.
            return observations, rewards, terminated, truncated, infos
        mixed, wholes = {}, party_rewards([rewards[agent] for agent in self._mixes])
        for (agent, mix), whole in zip(self._mixes.items(), wholes, strict=True):
            mixed[agent] = mix.of(infos[agent]["paid"], whole)
            infos[agent]["unmixed_reward"] = rewards[agent]
        return observations, mixed, terminated, truncated, infos
