"""Runs a world without learners. The caller gives the actions, and reads the results as arrays."""

from typing import Any

import numpy as np

from sim.compiling.hooks import run_compiled
from sim.compiling.primitives import HookError, call_hook
from sim.engine.loop import Engine
from sim.learners.external.encodings import FORMS, Readings
from sim.plugins.failures import running_code_of
from sim.records.fields import Span, link
from sim.records.record import Record
from sim.running.simulation import Simulation
from sim.running.stepping.binding import active_world
from sim.running.stepping.stepper import Stepper
from sim.scenarios.scenario import Scenario


class _Report(Record):
    """Copies every agent's senses and rewards into arrays, in compiled code."""

    engine: Engine = link(Engine)
    readings: Readings = link(Readings)
    rewards: Span[float] = link(np.float64, 2)

    def write(self) -> None:
        world = self.engine.world
        if world.stale:
            call_hook(self.engine.sense)
        for agent in world.agents:
            self.readings.read(agent)
            for payee in range(world.agent_count):
                self.rewards[agent.index, payee] = agent.paid[payee]
            self.rewards[agent.index, world.agent_count] = agent.reward


class ExternalRun:
    """After `reset` or `step`, `encoding` can give observations, and `rewards` is up to date.

    An agent's row of `rewards` has what its action paid each agent, and then its own total reward.
    """

    def __init__(self, scenario: Scenario, seed: int, form: str) -> None:
        self.__setstate__((Simulation(scenario, seed), form))

    def __getstate__(self) -> tuple[Simulation, str]:
        return self.simulation, self._form

    def __setstate__(self, given: tuple[Simulation, str]) -> None:
        self.simulation, self._form = given
        state = self.simulation.state
        self.world, count = state.world, len(state.agents)
        self._stepper = Stepper(state, [active_world(state)])
        self._steered = state.turns["steered"]
        with running_code_of(self.world.name):
            self.encoding = FORMS[self._form](self.world)
        self.rewards = np.zeros((count, count + 1))
        report: Any = _Report._over()
        report.engine, report.readings = self._stepper.engine, self.encoding.readings
        report.rewards = self.rewards
        self._report: _Report = report

    def reset(self) -> None:
        self.simulation.begin_episode()
        self.observe()

    def observe(self) -> None:
        """Read the present state, without a step or a reset."""
        try:
            run_compiled(self._report, "write")
        except HookError:
            # Plain Python either gives the senses, or raises an error that names the line.
            with running_code_of(self.world.name):
                self.world._update_senses()
            run_compiled(self._report, "write")

    def step(self, actions: list[int]) -> None:
        self._steered[:] = actions
        self._stepper.step()
        run_compiled(self._report, "write")
