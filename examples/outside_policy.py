"""A policy that is trained outside symbiolab, through PettingZoo, and then watched inside it.

It is a linear Q-function in NumPy that both agents share. A network would go in the same places.

    python examples/outside_policy.py
    symbiolab coins --learner examples/outside_policy.py:Linear
"""

from functools import cache
from pathlib import Path

import numpy as np

import symbiolab

WEIGHTS = Path("linear_coins.npy")
EPISODES, RATE, GAMMA, EPSILON = 200, 0.02, 0.8, 0.2


def train() -> np.ndarray:
    env, chance = symbiolab.parallel_env("coins", observations="flat"), np.random.default_rng(0)
    weights = np.zeros((env.action_space("agent_0").n, *env.observation_space("agent_0").shape))
    for episode in range(EPISODES):
        seen, infos = env.reset(seed=episode)
        while env.agents:
            actions = {}
            for agent in env.agents:
                exploring = chance.random() < EPSILON
                scores = chance.random(len(weights)) if exploring else weights @ seen[agent]
                actions[agent] = np.where(infos[agent]["action_mask"], scores, -np.inf).argmax()
            after, rewards, _, _, infos = env.step(actions)
            for agent, action in actions.items():
                best = (weights @ after[agent])[infos[agent]["action_mask"] == 1].max()
                error = rewards[agent] + GAMMA * best - weights[action] @ seen[agent]
                weights[action] += RATE * error * seen[agent]
            seen = after
    return weights


@cache
def trained_weights() -> np.ndarray:
    if not WEIGHTS.exists():
        raise symbiolab.UserError(f"{WEIGHTS} is missing. Run this file with Python to make it.")
    return np.load(WEIGHTS)


class Linear(symbiolab.Policy):
    """Linear agents were trained through PettingZoo, and learn no more."""

    observations = "flat"

    @classmethod
    def defaults_in(cls, world: symbiolab.World) -> dict[str, float]:
        return {"epsilon": 0.05}  # or it could stay for ever in a state that it seldom met

    def act(self, observation: np.ndarray, now: symbiolab.Situation) -> np.ndarray:
        return trained_weights() @ observation


if __name__ == "__main__":
    np.save(WEIGHTS, train())
    print(f"Wrote {WEIGHTS}")
