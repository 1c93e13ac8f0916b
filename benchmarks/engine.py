"""Compare the engine's speed with OpenSpiel's and JaxMARL's, by medians of turns on one core."""

import argparse
import subprocess
from pathlib import Path
from statistics import median

from benchmarks.measuring import report, steps_per_second, use_one_core
from benchmarks.peers import OPEN_GRID
from sim.scenarios.reading import load_scenario, read_scenario

ROUNDS = 5
STEPS = 5_000_000
GARBAGE, GOALS = "garbage, symbiotic", "open 10 × 10 goals, q"
TARGETS = (GARBAGE, "openspiel", 300), (GARBAGE, "jaxmarl", 2.5), (GOALS, "openspiel", 2000)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer-python", required=True)
    peers = [parser.parse_args().peer_python, "-P", str(Path(__file__).with_name("peers.py"))]
    use_one_core()
    open_map = {"world": "goals", "map": OPEN_GRID.replace("A", "1").replace("B", "2")}
    ours = {
        GARBAGE: load_scenario("garbage"),
        GOALS: read_scenario(open_map).with_learners("q"),
    }
    rates: dict[str, list[float]] = {name: [] for name in (*ours, "openspiel", "jaxmarl")}
    for seed in range(ROUNDS):
        for name, found in rates.items():
            if name in ours:
                found.append(steps_per_second(ours[name], STEPS, seed))
            else:
                found.append(float(subprocess.check_output([*peers, name]).split()[-1]))
    for name, found in rates.items():
        report(name, f"{median(found):,.0f} steps/s")
    for name, peer, target in TARGETS:
        ratio = median(rates[name]) / median(rates[peer])
        report(f"{name} against {peer}", f"{ratio:,.2f} times", f"{target:,}", ratio >= target)


if __name__ == "__main__":
    main()
