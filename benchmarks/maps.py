"""What random maps cost: `python -m benchmarks maps`, for docs/reference/speed.md."""

from statistics import median
from time import process_time

from benchmarks.measuring import report, seconds_for
from sim.plugins.built_in import WORLDS
from sim.running.simulation import Simulation
from sim.scenarios.reading import load_scenario
from sim.scenarios.scenario import Scenario
from symbiolab import Run, evaluate

EPISODES, REPEATS, MAPS = 20_000, 5, 100


def training_seconds(scenario: Scenario) -> tuple[float, float]:
    """Return the processor's time for a training on the scenario's map, and for one on new maps."""

    def seconds(new_maps: bool) -> float:
        simulation = Simulation(scenario.with_setting("new_maps", new_maps)).train(1)  # compiles
        began = process_time()
        simulation.train(EPISODES)
        return process_time() - began

    fixed, new = zip(*((seconds(False), seconds(True)) for _ in range(REPEATS)), strict=True)
    return median(fixed), median(new)


def main() -> None:
    for world in WORLDS:
        # With one step to an episode and one small table, only the drawing makes a difference.
        brief = load_scenario(world).with_learners("q")
        fixed, new = training_seconds(brief.with_assignments({"max_steps": 1, "view": "own"}))
        report(f"{world}: drawing a map", f"{(new - fixed) / EPISODES * 1e6:.1f} µs")
    fixed, new = training_seconds(load_scenario("garbage"))
    report(f"garbage: {EPISODES:,} episodes on one map; on new maps", f"{fixed:.2f} s; {new:.2f} s")
    run = Run("garbage").train()
    seconds = seconds_for(lambda: evaluate(run, maps=MAPS, jobs=1))
    report(f"garbage: evaluate on {MAPS} random maps, one worker", f"{seconds:.1f} s")


if __name__ == "__main__":
    main()
