"""Measure time and memory at ten times the usual cells, trash and episodes, and with 8 agents."""

from random import Random

from benchmarks.measuring import report, seconds_for
from sim.engine.layout import AGENT_LETTERS
from sim.running.simulation import Simulation
from sim.scenarios.reading import read_scenario
from sim.scenarios.scenario import Scenario


def large_scenario(world: str, side: int, agents: int, trash: int) -> Scenario:
    """Return an open square map with everything placed at random."""
    things = AGENT_LETTERS[:agents] + "12345678"[:agents]
    if world == "garbage":
        things += "*" * trash + "+"
    cells = "".join(Random(0).sample(things.ljust(side * side, "."), side * side))
    rows = (cells[start : start + side] for start in range(0, side * side, side))
    return read_scenario({"world": world, "map": "\n".join(rows)})


def cost(scenario: Scenario, episodes: int) -> tuple[float, int]:
    """Return the seconds for one step of one agent, and the bytes of state at the end."""
    simulation = Simulation(scenario)
    seconds = seconds_for(lambda: simulation.train(episodes))
    return seconds / simulation.step / len(scenario.agents), simulation.state.size


def main() -> None:
    for world in "garbage", "goals":
        usual = large_scenario(world, 9, 2, 11)
        cost(usual, 10)
        cases = {
            "usual": (usual, 5000),
            "10 × cells": (large_scenario(world, 29, 2, 11), 5000),
            "10 × cells and trash": (large_scenario(world, 29, 2, 110), 5000),
            "100 × cells and trash": (large_scenario(world, 90, 2, 1100), 5000),
            "10 × episodes": (usual, 50_000),
            "8 agents": (large_scenario(world, 9, 8, 11), 5000),
        }
        base = min(cost(usual, 5000)[0] for _ in range(3))
        for name, (scenario, episodes) in cases.items():
            if world == "garbage" or "trash" not in name:
                seconds, size = min(cost(scenario, episodes) for _ in range(3))
                figures = f"{seconds / base:.2f} times, {size / 2**20:.1f} MB"
                report(f"{world}, {name}: time per agent's step, and state", figures)


if __name__ == "__main__":
    main()
