"""A world with no learner in it: actions come from outside, and plain numbers go back."""

from typing import Any

import numpy as np

from sim.compiling.fields import Span, link
from sim.compiling.hooks import run_compiled
from sim.compiling.primitives import HookError, call
from sim.compiling.records import Record
from sim.engine import senses
from sim.engine.loop import Engine
from sim.engine.watches import NO_WATCHES
from sim.plugins.failures import running_code_of
from sim.running.simulation import FOREVER, Simulation
from sim.running.stepper import Stepper
from sim.running.wiring import world_use
from sim.scenarios.scenario import Scenario


def input_sizes(scenario: Scenario) -> list[int]:
    """Return how many values each number of an observation can take."""
    declared = scenario.world.plan.sensing.senses
    with running_code_of(scenario.world_name):
        return [declared[key].high - declared[key].low + 1 for key in scenario.world.observed(0)]


class _Report(Record):
    engine: Engine = link(Engine)
    slots: Span[int] = link(np.int64, 2)  # of each agent's observed senses
    inputs: Span[int] = link(np.int64, 2)
    masks: Span[int] = link(np.int8, 2)
    rewards: Span[float] = link(np.float64, 2)

    def write(self) -> None:
        world = self.engine.world
        if world.stale:
            call(self.engine.sense)
        for agent in world.agents:
            index = agent.index
            for place in range(self.slots[index, 0]):
                slot = self.slots[index, place + 1]
                lowest = world.sense_plan[slot, senses.LOW]
                self.inputs[index, place] = (
                    senses.read_sense(world.sense_plan, agent.words, slot) - lowest
                )
            for action in range(world.action_count):
                self.masks[index, action] = agent.legal >> action & 1
            for payee in range(world.agent_count):
                self.rewards[index, payee] = agent.paid[payee]
            self.rewards[index, world.agent_count] = agent.reward


class ExternalRun:
    """After `reset` or `step`, each array has a row for each agent, to be copied by the caller.

    A row of `rewards` holds what the agent's action paid each agent, and then all that it got.
    """

    def __init__(self, scenario: Scenario, seed: int) -> None:
        self._connect(Simulation(scenario, seed))

    def __reduce__(self) -> tuple[Any, ...]:
        return object.__new__, (type(self),), self.simulation

    def __setstate__(self, simulation: Simulation) -> None:
        self._connect(simulation)

    def _connect(self, simulation: Simulation) -> None:
        self.simulation, state = simulation, simulation.state
        self.world, count = state.world, len(state.agents)
        self._stepper = Stepper(state, [world_use(state)])
        self._steered = state.turns["steered"]
        with running_code_of(self.world.name):
            observed = [self.world.observed(agent) for agent in range(count)]
            slots = [[len(keys), *map(self.world.plan.sensing.slot, keys)] for keys in observed]
        self.inputs = np.zeros((count, len(observed[0])), np.int64)
        self.masks = np.zeros((count, self.world.action_count), np.int8)
        self.rewards = np.zeros((count, count + 1))
        report: Any = _Report._over()
        report.engine, report.slots = self._stepper.wiring.engine, np.array(slots, np.int64)
        report.inputs, report.masks, report.rewards = self.inputs, self.masks, self.rewards
        self._report: _Report = report

    def reset(self) -> None:
        self.simulation.begin_episode()
        self.observe()

    def observe(self) -> None:
        """Fill the arrays with the state as it is, as for the episode that a new run has begun."""
        try:
            run_compiled(self._report, "write")
        except HookError:
            with running_code_of(self.world.name):  # which can say why
                self.world._update_senses()
            run_compiled(self._report, "write")

    def step(self, actions: list[int]) -> None:
        self._steered[:] = actions
        self._stepper.advance(self.world.step + 1, FOREVER, NO_WATCHES)
        run_compiled(self._report, "write")
