"""Steps per second of symbiolab's PettingZoo environments, beside Level-Based Foraging's.

    python -m benchmarks.environments [--peer-python PATH] [--json]

Each has two agents, takes random actions drawn beforehand, and resets when an episode ends.
lbforaging runs with Gymnasium's wrappers off. They take turns, and the median round counts.
"""

import argparse
import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

PEER = "Foraging-8x8-2p-2f-v3"
WORLDS = ("goals", "garbage")
TARGET = 3
WARM_UP_STEPS = 1000


def rate(take_step: Callable[[Any], None], actions: list[Any]) -> float:
    for joint in actions[:WARM_UP_STEPS]:
        take_step(joint)
    start = time.perf_counter()
    for joint in actions:
        take_step(joint)
    return len(actions) / (time.perf_counter() - start)


def random_actions(choices: int, steps: int) -> list[Any]:
    actions: list[Any] = np.random.default_rng(0).integers(choices, size=(steps, 2)).tolist()
    return actions


def our_rate(world: str, steps: int) -> float:
    import symbiolab

    environment = symbiolab.parallel_env(world)
    environment.reset(seed=0)

    def take_step(joint: dict[str, int]) -> None:
        environment.step(joint)
        if not environment.agents:
            environment.reset()

    actions = random_actions(len(environment.action_names), steps)
    return rate(take_step, [dict(zip(environment.agents, row, strict=True)) for row in actions])


def peer_rate(steps: int) -> float:
    import_module("lbforaging")  # registers its environments
    environment = import_module("gymnasium").make(PEER).unwrapped
    environment.reset(seed=0)

    def take_step(joint: list[int]) -> None:
        _, _, terminated, truncated, _ = environment.step(joint)
        if terminated or truncated:
            environment.reset()

    return rate(take_step, random_actions(environment.action_space[0].n, steps))


def measure(peer_python: str, steps: int, rounds: int) -> dict[str, float]:
    peer = [peer_python, __file__, "--peer-only", "--steps", str(steps)]
    rates: dict[str, list[float]] = {name: [] for name in (PEER, *WORLDS)}
    for _ in range(rounds):
        done = subprocess.run(peer, stdout=subprocess.PIPE, text=True, check=False)
        if done.returncode:
            sys.exit(f"{peer_python} could not run lbforaging. Name another with --peer-python.")
        rates[PEER].append(float(done.stdout.split()[-1]))
        for world in WORLDS:
            rates[world].append(our_rate(world, steps))
    return {name: statistics.median(found) for name, found in rates.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--peer-python", default=sys.executable, help="one that has lbforaging")
    parser.add_argument("--steps", type=int, default=30_000, help="in each round")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--peer-only", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.peer_only:
        print(peer_rate(options.steps))
        return
    rates = measure(options.peer_python, options.steps, options.rounds)
    if options.json:
        print(json.dumps({"steps_per_second": rates, "peer": PEER, "target": TARGET}))
        return
    print(f"{'lbforaging':<20}{rates[PEER]:>10,.0f} steps/s  {PEER}")
    for world in WORLDS:
        ratio = f"{rates[world] / rates[PEER]:.1f} times as fast (target: {TARGET})"
        print(f"{'symbiolab ' + world:<20}{rates[world]:>10,.0f} steps/s  {ratio}")


if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).parents[1]))  # A checkout then need not be installed.
    main()
