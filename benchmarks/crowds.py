"""Time crowds against two agents and against MAgent2 and Mesa, and small runs against a release.

Every figure is by one core's processor time, and every ratio is from turns taken in one run.
"""

import argparse
import os
import subprocess
import sys
import tarfile
from contextlib import ExitStack
from io import BytesIO
from itertools import product
from pathlib import Path
from statistics import fmean, median
from tempfile import TemporaryDirectory
from time import process_time

import symbiolab
from benchmarks.measuring import report, use_one_core
from benchmarks.peers import CROWD
from sim.running.simulation import Simulation
from sim.scenarios.scenario import Scenario

ROOT = Path(__file__).parent.parent
PEERS = str(ROOT / "benchmarks" / "peers.py")
RELEASED = "a0f07fe"
NEW_RULES = ("commons",)  # Their runs differ from the release's: see CHANGELOG.md.
STAG_HUNT = f"{ROOT / 'examples' / 'stag_hunt.py'}:StagHunt"
HYSTERETIC = f"{ROOT / 'examples' / 'hysteretic.py'}:Hysteretic"
ROUNDS, PAIR_MAPS, RELEASE_ROUNDS = 3, 6, 11
# The cells and things for each agent, as on each world's usual map.
DENSITIES: dict[str, tuple[float, dict[str, float]]] = {
    "garbage": (40.5, {"walls": 2, "trash": 5.5, "chargers": 0.5}),
    "commons": (24.75, {"walls": 0, "apples": 5}),
    STAG_HUNT: (12.5, {"walls": 0, "stags": 0.5, "hares": 1}),
}


def scenario_for(world: str, learner: str, agents: int, seed: int) -> Scenario:
    cells, things = DENSITIES[world]
    side = round((cells * agents) ** 0.5)
    counts = {name: round(each * agents) for name, each in things.items()}
    drawn = symbiolab.random_map(world, seed, agents=agents, rows=side, columns=side, **counts)
    return symbiolab.Run(drawn, learner=learner).scenario


def agent_rate(scenario: Scenario, steps: int, seed: int) -> float:
    """Return the agent steps per second of a run that learns from nothing."""
    simulation = Simulation(scenario, seed)
    simulation.advance(1)  # compiles, or loads the cache
    began = process_time()
    simulation.advance(steps)
    return steps * len(scenario.agents) / (process_time() - began)


def against_pairs(world: str, learner: str, steps: int, *, has_target: bool = True) -> float:
    """Report a crowd's time for an agent's step, as a multiple of a pair's. Return its rate."""
    pairs = [scenario_for(world, learner, 2, seed) for seed in range(PAIR_MAPS)]
    agent_rate(pairs[0], steps, 0)
    rates, ratios = [], []
    for seed in range(ROUNDS):
        pair_time = fmean(1 / agent_rate(each, steps, seed) for each in pairs)
        rates.append(agent_rate(scenario_for(world, learner, CROWD, seed), steps, seed))
        ratios.append(1 / rates[-1] / pair_time)
    name = ", ".join(each.rpartition(":")[2] for each in (world, learner))
    figures = f"{1e9 / median(rates):,.0f} ns, {median(ratios):.2f} times"
    met = median(ratios) <= 1.5 if has_target else None
    report(f"{name}: an agent's step among {CROWD}, against 2", figures, "1.5", met)
    return median(rates)


def against_peers(python: str, rates: dict[str, float]) -> None:
    for peer in "mesa", "magent2-battle", "magent2", "magent2-blind":
        outputs = (subprocess.check_output([python, "-P", PEERS, peer]) for _ in range(ROUNDS))
        theirs = median(float(each.split()[-1]) for each in outputs)
        report(peer, f"{theirs:,.0f} agent steps/s")
        for world, ours in rates.items():
            figures = f"{ours:,.0f}, {ours / theirs:.2f} times"
            report(f"  {world}, q, learning", figures, "2", ours >= 2 * theirs)


def against_release(released: Path) -> None:
    """Time every built-in pair of a world and a learner that the release has, in both trees."""
    with ExitStack() as stack:
        workers = [stack.enter_context(_worker(tree)) for tree in (released, ROOT)]
        worlds = "garbage", "goals", "coins", "commons"
        for world, learner in product(worlds, ("q", "symbiotic", "sociality", "team")):
            is_usual = (world, learner) == ("garbage", "symbiotic")
            steps, target = (500_000, 1.15) if is_usual else (100_000, 1.0)
            ratios = []
            for seed in range(RELEASE_ROUNDS):
                job = f"{world} {learner} {seed} {steps}"
                (before, digest), (now, new_digest) = (_ask(each, job) for each in workers)
                if digest != new_digest and world not in NEW_RULES:
                    raise SystemExit(f"{job} no longer gives the released result.")
                ratios.append(float(now) / float(before))
            name, ratio = f"{world}, {learner}: steps/s against {RELEASED}", median(ratios)
            report(name, f"{ratio:.2f} times", f"{target}", ratio >= target)


def _worker(tree: Path) -> "subprocess.Popen[str]":
    command, pipe = [sys.executable, "-B", "-P", PEERS, "symbiolab"], subprocess.PIPE
    environment = os.environ | {"PYTHONPATH": str(tree)}
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, env=environment)


def _ask(worker: "subprocess.Popen[str]", job: str) -> list[str]:
    assert worker.stdin
    assert worker.stdout
    print(job, file=worker.stdin, flush=True)
    return worker.stdout.readline().split()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer-python", help="a Python that has MAgent2 and Mesa")
    parser.add_argument("--only", choices=("crowds", "release"))
    options = parser.parse_args()
    use_one_core()
    if options.only != "release":
        rates = {}
        for world in "garbage", "commons":
            rates[world] = against_pairs(world, "q", 10_000)
            against_pairs(world, "symbiotic", 10_000)
            against_pairs(world, "neural", 1000)
        against_pairs("garbage", HYSTERETIC, 5000, has_target=False)
        against_pairs(STAG_HUNT, "q", 2000, has_target=False)
        if options.peer_python:
            against_peers(options.peer_python, rates)
    if options.only != "crowds":
        archive = subprocess.check_output(["git", "archive", RELEASED], cwd=ROOT)
        with TemporaryDirectory() as folder, tarfile.open(fileobj=BytesIO(archive)) as files:
            files.extractall(folder, filter="data")
            against_release(Path(folder))


if __name__ == "__main__":
    main()
