"""Compare how fast `neural` learns with other libraries' networks, by one core's processor time.

    python -m benchmarks.learning [--peer-python PATH ...] [--seconds 100]

A peer that none of the given Pythons has is skipped. Those that play symbiolab's environment need
symbiolab's own requirements there too.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.measuring import report, use_one_core
from benchmarks.trainers import GOAL, WINDOW, timed
from sim.running.simulation import Simulation
from sim.scenarios.maps.random_maps import random_scenario
from sim.scenarios.reading import load_scenario
from sim.scenarios.scenario import Scenario

SEEDS, SPEED_SECONDS, SLICE = range(5), 3.0, 100  # The slice is in episodes.
LEAST_SHARE = 400_000 / 6_000_000  # `neural`'s agent steps, for each joint step of `symbiotic`


class Peer(NamedTuple):
    label: str
    modules: str  # that it needs
    target: int  # how many times as fast `neural` should be
    plays_ours: bool


PEERS = {
    "sb3": Peer("Stable-Baselines3, on ours", "stable_baselines3 pettingzoo numba", 10, True),
    "pufferlib": Peer("PufferLib, on ours", "pufferlib pettingzoo numba", 2, True),
    "pufferlib-alone": Peer("PufferLib, with an idle environment", "pufferlib", 2, False),
    "jaxmarl": Peer("JaxMARL's coin_game, with a bare PPO", "jaxmarl", 2, False),
}


def garbage(learner: str = "neural") -> Scenario:
    settings = {"new_maps": learner == "neural", "outcome_episodes": WINDOW}
    return load_scenario("garbage").with_learners(learner).with_assignments(settings)


def ours(
    scenario: Scenario, seconds: float, seed: int = 0, *, to_goal: bool = False
) -> dict[str, float]:
    Simulation(scenario).train(1)  # compiles, or loads the cache
    run = Simulation(scenario, seed)

    def update() -> int:
        before = run.step
        return (run.train(SLICE if to_goal else 10 * SLICE).step - before) * len(run.agents)

    def pieces() -> float:
        return float(run.state.recent_episodes().delivered.sum() / WINDOW)

    return timed(update, seconds, pieces) if to_goal else timed(update, seconds)


def theirs(python: str, peer: str, job: str, seconds: float) -> dict[str, float]:
    wide = int(garbage().value("network_width"))
    arguments = map(str, (peer, job, seconds, wide, wide // 2))
    printed = subprocess.check_output(
        [python, "-m", "benchmarks.trainers", *arguments],
        cwd=Path(__file__).parent.parent,
        env=os.environ | {"OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1", "JAX_PLATFORMS": "cpu"},
    )
    return dict(json.loads(printed.splitlines()[-1]))


def has_modules(python: str, modules: str) -> bool:
    check = "import sys, importlib.util as u; sys.exit(not all(map(u.find_spec, sys.argv[1:])))"
    return not subprocess.run([python, "-c", check, *modules.split()], check=False).returncode


def rate(figures: dict[str, float]) -> float:
    return figures["steps"] / figures["seconds"]


def compare_speed(pythons: dict[str, str]) -> None:
    joint, neural = rate(ours(garbage("symbiotic"), 1)) / 2, rate(ours(garbage(), SPEED_SECONDS))
    least = LEAST_SHARE * joint
    report("symbiotic", f"{joint:,.0f} joint steps/s")
    report("neural, on new maps", f"{neural:,.0f} agent steps/s", f"{least:,.0f}", neural >= least)
    for name, python in pythons.items():
        peer, found = PEERS[name], rate(theirs(python, name, "speed", SPEED_SECONDS))
        figure = f"{found:,.0f} agent steps/s; {neural / found:.1f} times"
        report(peer.label, figure, f"{peer.target} times", neural / found >= peer.target)
        if name == "jaxmarl":
            coins = random_scenario("coins", rows=3, columns=3, agents=2, walls=0)
            alike = rate(ours(coins.with_learners("neural"), SPEED_SECONDS))
            figure = f"{alike:,.0f} agent steps/s; {alike / found:.1f} times"
            report("neural, in Coins of the same size", figure)


def compare_time_to_goal(pythons: dict[str, str], seconds: float) -> None:
    """Each episode has a map that is new to the agents, so their last episodes are the test."""

    def show(label: str, found: dict[str, float]) -> None:
        spent = f"{found['seconds']:.1f} s, {found['steps'] / 1e6:.1f} million steps"
        report(f"to {GOAL} pieces: {label}", f"{found['pieces']:.1f} after {spent}")

    runs = [ours(garbage(), seconds, seed, to_goal=True) for seed in SEEDS]
    for seed, each in zip(SEEDS, runs, strict=True):
        show(f"neural, seed {seed}", each)
    report(f"to {GOAL} pieces: neural, the median", f"{median(it['seconds'] for it in runs):.1f} s")
    for name, python in pythons.items():
        if PEERS[name].plays_ours:
            show(PEERS[name].label, theirs(python, name, "goal", seconds))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--peer-python", action="append", default=[], help="may be repeated")
    parser.add_argument("--seconds", type=float, default=100, help="to reach the goal; 0 skips it")
    options, pythons = parser.parse_args(), {}
    use_one_core()
    for name, peer in PEERS.items():
        given = (*options.peer_python, sys.executable)
        if python := next((each for each in given if has_modules(each, peer.modules)), None):
            pythons[name] = python
        else:
            report(peer.label, "skipped: not installed")
    compare_speed(pythons)
    if options.seconds:
        compare_time_to_goal(pythons, options.seconds)


if __name__ == "__main__":
    main()
