"""A step of a crowd costs hundreds of times more, so a question about a crowd replays fewer steps.

The limits count steps, and not seconds, so that an answer is the same on every machine.
"""

from sim.running.simulation import FOREVER, Simulation

COPY_STEPS = 300  # Copying a crowd's run takes about as long as this many of its steps.
_WORK = 10_000_000  # in the units of `step_cost`. This takes a few seconds.
_ROUND_COUNTS = 1000, 500, 200, 100, 50, 20, 10, 5, 2


def affordable_steps(simulation: Simulation) -> int:
    """Return how many steps a question may replay. Only a crowd has a limit."""
    return _WORK // simulation.step_cost if simulation.scenario.is_crowd else FOREVER


def affordable_episodes(simulation: Simulation, wanted: int) -> int:
    """Return `wanted`, or else a smaller round number. A page replays these three times."""
    most = affordable_steps(simulation) // (3 * simulation.world.setting_max_steps)
    return wanted if wanted <= most else next((n for n in _ROUND_COUNTS if n <= most), 1)


def agents_on_show(simulation: Simulation, agent: int) -> list[int]:
    """Return the agents to show while one is inspected: all of a few, but of a crowd only it."""
    return [agent] if simulation.scenario.is_crowd else list(range(len(simulation.agents)))
