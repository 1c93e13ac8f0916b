"""A world as a PettingZoo ParallelEnv. docs/pettingzoo.md lists what its numbers mean."""

import secrets
from collections.abc import Mapping
from functools import cached_property
from numbers import Integral
from operator import index, mul
from typing import TYPE_CHECKING, Any, ClassVar, TypeAlias

import numpy as np
from gymnasium import logger, spaces
from numpy.typing import NDArray
from pettingzoo import ParallelEnv  # type: ignore[import-untyped]
from pettingzoo.utils import BaseParallelWrapper  # type: ignore[import-untyped]

from sim.learners.external.encodings import FORMS
from sim.running.external import ExternalRun
from sim.scenarios.scenario import Scenario
from sim.support.errors import UserError, known_name, quoted
from sim.support.settings import SEED
from symbiolab.api import drawing
from symbiolab.api.arguments import Strategies, listed, with_strategies
from symbiolab.environments.states import StateVector

if TYPE_CHECKING:
    from symbiolab.environments.viewer import Viewer

Observation: TypeAlias = Any  # a dict of arrays, or one array
Observations: TypeAlias = dict[str, Observation]
Infos: TypeAlias = dict[str, dict[str, Any]]
StepResult: TypeAlias = tuple[
    Observations, dict[str, float], dict[str, bool], dict[str, bool], Infos
]


class Environment(ParallelEnv[str, Observation, int]):  # type: ignore[misc]
    """All agents stay until the episode ends, because a finished agent can still be rewarded."""

    metadata: ClassVar[dict[str, Any]] = {
        "name": "symbiolab_v0",
        "render_modes": ["human", "rgb_array"],
        "render_fps": 5,
    }
    # As in Gymnasium, an environment that is never given a seed draws one, and so does each copy.
    _seeded, _draws_seed = False, True

    def __init__(
        self, scenario: Scenario, render_mode: str | None = None, observations: str = "dict"
    ) -> None:
        if render_mode is not None:
            render_mode = known_name("render mode", render_mode, self.metadata["render_modes"])
        self.scenario, self.render_mode = scenario, render_mode
        self.possible_agents = [f"agent_{number}" for number in range(len(scenario.agents))]
        self.agents: list[str] = []
        self.action_names = scenario.world.action_names
        self.observations = known_name("form of observations", observations, FORMS)
        self._viewer: Viewer | None = None
        self._vector: StateVector | None = None
        self._masks_in_info = self.observations != "dict"
        self._run = ExternalRun(scenario, 0, self.observations)
        self.np_random = np.random.default_rng()  # for wrappers, such as SuperSuit's frame_skip
        self.observation_names = tuple(self._run.encoding.names)
        choices = len(self.action_names)
        self.action_spaces = {agent: spaces.Discrete(choices) for agent in self.possible_agents}
        self.observation_spaces = {agent: self._new_space() for agent in self.possible_agents}

    def __getstate__(self) -> dict[str, Any]:
        """Leave out the window and the views of the state. A copy makes its own."""
        return vars(self) | {"_viewer": None, "_vector": None, "_draws_seed": not self._seeded}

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
        """Start an episode. With no seed, the world's random stream goes on.

        An environment that never had a seed draws one first. So does a copy of it, unless the copy
        has already taken a step in the episode that it was copied from.
        """
        if seed is not None:
            self._start_run(seed)
            self._seeded = True
        elif self._draws_seed:
            self._start_run(secrets.randbelow(int(SEED.high) + 1))
        else:
            self._run.reset()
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

    def render(self) -> NDArray[np.uint8] | None:
        if self.render_mode is None:
            logger.warn('Nothing is drawn. Pass render_mode="rgb_array" or "human".')
            return None
        picture = drawing.picture(self._run.simulation)
        if self.render_mode == "rgb_array":
            return drawing.pixels(picture)
        if self._viewer is None:
            from symbiolab.environments.viewer import Viewer

            self._viewer = Viewer(f"symbiolab - {self.scenario.name}", picture.size)
        self._viewer.show(picture, self.metadata["render_fps"])
        return None

    def close(self) -> None:
        if self._viewer is not None:
            self._viewer.close()
            self._viewer = None

    def _start_run(self, seed: int) -> None:
        self._run = ExternalRun(self.scenario, _run_seed(seed), self.observations)
        self._run.observe()
        self._vector, self.np_random, self._draws_seed = None, np.random.default_rng(seed), False

    def _parse_actions(self, actions: Mapping[str, int]) -> list[int]:
        if not self.agents:
            raise UserError("no episode is under way. Call reset() first.")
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
            raise UserError(
                f"step needs a whole number from 0 to {choices - 1} for each of "
                f"{', '.join(self.agents)}, not {quoted(actions, 120)}."
            )
        return numbers

    @property
    def _state_vector(self) -> StateVector:
        self._vector = self._vector or StateVector(self._run.world)
        return self._vector

    def _new_space(self) -> spaces.Space[Any]:
        encoding = self._run.encoding
        if self._masks_in_info:
            return spaces.Box(0, 1, encoding.shape, np.float32)
        mask = spaces.MultiBinary(len(self.action_names))
        return spaces.Dict(observation=spaces.MultiDiscrete(encoding.sizes), action_mask=mask)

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


def _run_seed(seed: object) -> int:
    """Turn a Gymnasium seed into a run's seed. A seed that is too large is hashed."""
    if not isinstance(seed, Integral) or int(seed) < 0:
        raise UserError(f"seed must be a whole number from 0, not {quoted(seed)}.")
    if (number := int(seed)) <= SEED.high:
        return number
    return int(np.random.SeedSequence(number).generate_state(1)[0])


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
