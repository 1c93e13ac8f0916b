"""Prints another library's joint steps per second. Run it where that library is installed."""

import sys
from importlib import import_module
from time import perf_counter
from typing import Any

OPEN_GRID = "a........A\n" + "..........\n" * 8 + "b........B\n"


def openspiel(least_steps: int = 15_000) -> float:
    """Time two tabular Q-learners on an open 10 × 10 `pathfinding` map."""
    game = import_module("pyspiel").load_game("pathfinding", {"grid": OPEN_GRID, "players": 2})
    environment = import_module("open_spiel.python.rl_environment").Environment(game)
    learning = import_module("open_spiel.python.algorithms.tabular_qlearner")
    agents = [learning.QLearner(player, game.num_distinct_actions()) for player in range(2)]
    steps, began = 0, perf_counter()
    while steps < least_steps:
        moment = environment.reset()
        while not moment.last():
            moment = environment.step([agent.step(moment).action for agent in agents])
            steps += 1
        for agent in agents:
            agent.step(moment)
    return steps / (perf_counter() - began)


def jaxmarl(steps: int = 200) -> float:
    """Time `coin_game` with random actions and no learning, at its best batch size."""
    jax, environment = import_module("jax"), import_module("jaxmarl").make("coin_game")
    choices = environment.action_space(environment.agents[0]).n

    def rate(batch: int) -> float:
        def step(states: Any, key: Any) -> tuple[Any, Any]:
            acting, moving = jax.random.split(key)
            drawn = jax.random.randint(acting, (2, batch), 0, choices)
            actions = dict(zip(environment.agents, drawn, strict=True))
            keys = jax.random.split(moving, batch)
            _, states, rewards, _, _ = jax.vmap(environment.step)(keys, states, actions)
            return states, sum(each.sum() for each in rewards.values())

        key = jax.random.PRNGKey(0)
        _, start = jax.vmap(environment.reset)(jax.random.split(key, batch))
        play = jax.jit(lambda states: jax.lax.scan(step, states, jax.random.split(key, steps))[1])
        play(start).block_until_ready()
        began = perf_counter()
        play(start).block_until_ready()
        return batch * steps / (perf_counter() - began)

    return max(map(rate, (256, 1024, 4096, 16_384)))


if __name__ == "__main__":
    print({"openspiel": openspiel, "jaxmarl": jaxmarl}[sys.argv[1]]())
