"""Copies of an environment as one Stable-Baselines3 vector environment."""

from copy import deepcopy
from typing import Any

import numpy as np
from numpy.typing import NDArray
from stable_baselines3.common.vec_env import VecEnv  # type: ignore[import-not-found,unused-ignore]


class VectorEnvironment(VecEnv):  # type: ignore[misc,unused-ignore]
    """Has a row for each agent of each copy. A copy whose episode ends begins the next at once."""

    def __init__(self, environment: Any, copies: int) -> None:
        self._copies = [deepcopy(environment) for _ in range(copies)]
        self._agents = agents = list(environment.possible_agents)
        spaces = environment.observation_space(agents[0]), environment.action_space(agents[0])
        super().__init__(copies * len(agents), *spaces)

    def reset(self) -> Any:
        seed, rows, self.reset_infos = self._seeds[0], [], []  # `seed` stores one for each row.
        for number, each in enumerate(self._copies):
            seen, infos = each.reset(seed=None if seed is None else seed + number)
            rows += [seen[agent] for agent in self._agents]
            self.reset_infos += [infos[agent] for agent in self._agents]
        self._reset_seeds()
        return _stacked(rows)

    def step_async(self, actions: NDArray[Any]) -> None:
        self._actions = np.reshape(actions, (len(self._copies), len(self._agents))).tolist()

    def step_wait(self) -> Any:
        rows, rewards, ended, all_infos, agents = [], [], [], [], self._agents
        for each, actions in zip(self._copies, self._actions, strict=True):
            seen, reward, terminated, cut, infos = each.step(
                dict(zip(agents, actions, strict=True))
            )
            over = terminated[agents[0]] or cut[agents[0]]  # No agent leaves before the others.
            if over:
                last, (seen, first_infos) = seen, each.reset()
                for agent in agents:
                    infos[agent] |= {"terminal_observation": last[agent], **first_infos[agent]}
            for agent in agents:
                infos[agent]["TimeLimit.truncated"] = bool(over and not terminated[agent])
                rows.append(seen[agent])
                rewards.append(reward[agent])
                ended.append(over)
                all_infos.append(infos[agent])
        return _stacked(rows), np.array(rewards, np.float32), np.array(ended, bool), all_infos

    def close(self) -> None:
        for each in self._copies:
            each.close()

    def get_images(self) -> list[Any]:
        return [each.render() for each in self._copies]

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(each, attr_name) for each in self._environments(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        for each in self._environments(indices):
            setattr(each, attr_name, value)

    def env_method(
        self, method_name: str, *args: Any, indices: Any = None, **kwargs: Any
    ) -> list[Any]:
        return [method(*args, **kwargs) for method in self.get_attr(method_name, indices)]

    def env_is_wrapped(self, wrapper_class: type, indices: Any = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]  # It has no Gymnasium wrappers.

    def _environments(self, indices: Any) -> list[Any]:
        """Return the copy that each of these rows belongs to."""
        return [self._copies[row // len(self._agents)] for row in self._get_indices(indices)]


def _stacked(observations: list[Any]) -> Any:
    if isinstance(observations[0], dict):
        return {name: np.array([each[name] for each in observations]) for name in observations[0]}
    return np.array(observations)
