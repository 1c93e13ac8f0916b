"""Copies of an environment as one Stable-Baselines3 vector environment."""

from typing import Any

import supersuit  # type: ignore[import-untyped]
from numpy.typing import NDArray
from stable_baselines3.common.vec_env import VecEnv  # type: ignore[import-not-found,unused-ignore]


class VectorEnvironment(VecEnv):  # type: ignore[misc,unused-ignore]
    """Has a row for each agent of each copy. Unlike SuperSuit's, it seeds and marks truncation."""

    def __init__(self, environment: Any, copies: int) -> None:
        one = supersuit.pettingzoo_env_to_vec_env_v1(environment)
        self._vector = vector = supersuit.concat_vec_envs_v1(one, copies)
        super().__init__(vector.num_envs, vector.observation_space, vector.action_space)

    def reset(self) -> Any:
        # `seed` stores a seed for each row. SuperSuit needs only the first, and adds 1 per copy.
        observations, self.reset_infos = self._vector.reset(seed=self._seeds[0])
        self._reset_seeds()
        return observations

    def step_async(self, actions: NDArray[Any]) -> None:
        self._vector.step_async(actions)

    def step_wait(self) -> Any:
        observations, rewards, terminated, truncated, infos = self._vector.step_wait()
        for info, ended, cut in zip(infos, terminated, truncated, strict=True):
            info["TimeLimit.truncated"] = bool(cut and not ended)
        return observations, rewards, (terminated | truncated).astype(bool), infos

    def close(self) -> None:
        self._vector.close()

    def get_images(self) -> list[Any]:
        return [each.render() for each in self._vector.vec_envs]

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
        rows = [each.par_env for each in self._vector.vec_envs for _ in range(each.num_envs)]
        return [rows[index] for index in self._get_indices(indices)]
