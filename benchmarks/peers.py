"""Prints another library's steps per second. Run it where that library is installed."""

import os
import sys
from functools import partial
from importlib import import_module
from random import Random
from time import perf_counter, process_time
from typing import Any

OPEN_GRID = "a........A\n" + "..........\n" * 8 + "b........B\n"
CROWD, CROWD_SIDE = 256, 102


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


def magent2(*, observing: bool, steps: int = 1000) -> float:
    """Time a crowd's random moves, in agent steps, through the arrays of the C++ engine.

    That is several times faster than its PettingZoo interface. The view is 5 × 5, as ours is.
    """
    os.environ["OMP_NUM_THREADS"] = "1"
    gridworld, numpy = import_module("magent2.gridworld"), import_module("numpy")
    config = gridworld.Config()
    config.set({"map_width": CROWD_SIDE, "map_height": CROWD_SIDE})
    ranges = {"view_range": gridworld.CircleRange(2), "attack_range": gridworld.CircleRange(0)}
    body = {"width": 1, "length": 1, "hp": 1, "speed": 1}
    config.add_group(config.register_agent_type("walker", body | ranges))
    world = gridworld.GridWorld(config)
    world.reset()
    (group,) = world.get_handles()
    world.add_agents(group, method="random", n=CROWD)
    choices = world.get_action_space(group)[0]
    actions = numpy.random.default_rng(0).integers(choices, size=(steps, CROWD), dtype="int32")
    began = process_time()
    for joint_action in actions:
        if observing:
            world.get_observation(group)
        world.set_action(group, joint_action)
        world.step()
        world.get_reward(group)
        world.clear_dead()
    return int(world.get_num(group)) * steps / (process_time() - began)


def magent2_battle(steps: int = 200) -> float:
    """Time its own world `battle`, with about as many agents, through PettingZoo."""
    environment = import_module("magent2.environments.battle_v4").parallel_env(map_size=57)
    environment.reset(seed=0)
    choices, draws = environment.action_space(environment.agents[0]).n, Random(0)
    actions = [{it: draws.randrange(choices) for it in environment.agents} for _ in range(steps)]
    taken, began = 0, process_time()
    for joint_action in actions:
        taken += len(environment.step(joint_action)[0])
    return taken / (process_time() - began)


def mesa(steps: int = 500) -> float:
    """Time a crowd's random moves, in agent steps. The agents sense nothing and earn nothing."""
    space, model = import_module("mesa.discrete_space"), import_module("mesa").Model(seed=0)
    grid = space.OrthogonalVonNeumannGrid((CROWD_SIDE, CROWD_SIDE), random=model.random)
    for cell in grid.all_cells:
        cell.neighborhood.select_random_cell()  # Mesa keeps each neighbourhood once it is made.
    for _ in range(CROWD):
        space.CellAgent(model).cell = grid.all_cells.select_random_cell()

    def move(agent: Any) -> None:
        agent.cell = agent.cell.neighborhood.select_random_cell()

    began = process_time()
    for _ in range(steps):
        model.agents.do(move)
    return CROWD * steps / (process_time() - began)


def symbiolab() -> None:
    """For each line of input that names a run, print its joint steps per second and its digest."""
    run = import_module("symbiolab").Run
    simulation = import_module("sim.running.simulation").Simulation
    for line in sys.stdin:
        world, learner, seed, steps = line.split()
        timed = simulation(run(world, learner=learner).scenario, int(seed))
        timed.advance(1000)  # compiles, or loads the cache
        began = process_time()
        timed.advance(int(steps))
        print(int(steps) / (process_time() - began), timed.digest(), flush=True)


if __name__ == "__main__":
    rates: dict[str, Any] = {"openspiel": openspiel, "jaxmarl": jaxmarl, "mesa": mesa}
    rates |= {"magent2": partial(magent2, observing=True), "magent2-battle": magent2_battle}
    rates |= {"magent2-blind": partial(magent2, observing=False)}
    if sys.argv[1] == "symbiolab":
        symbiolab()
    else:
        print(rates[sys.argv[1]]())
