"""Runs a world for a caller, who gives the actions and reads the results as arrays."""

from typing import Any

import numpy as np

from sim.compiling.hooks import run_compiled
from sim.compiling.primitives import HookError, call_hook
from sim.engine.journal import take_back
from sim.engine.layout import NONE
from sim.engine.loop import Engine
from sim.learners.external.encodings import Form, Readings
from sim.plugins.failures import running_code_of
from sim.records.fields import Span, link
from sim.records.record import Record
from sim.running.simulation import Simulation
from sim.running.stepping.binding import active_world
from sim.running.stepping.stepper import Stepper

_SPARE_ROWS = 1 << 16


class _Report(Record):
    """Copies every agent's senses and rewards into arrays, in compiled code."""

    engine: Engine = link(Engine)
    readings: Readings = link(Readings)
    rewards: Span[float] = link(np.float64, 2)

    def begin_episode(self) -> None:
        """Do what `State.begin_episode` does, which is slow in Python when it draws a new map."""
        call_hook(self.engine.reset)
        for each in self.engine.controllers:
            each.turn.chooser, each.turn.steered, each.agent.events = NONE, NONE, 0

    def write(self) -> None:
        world = self.engine.world
        if world.stale:
            call_hook(self.engine.sense)
        for agent in world.agents:
            self.readings.read(agent)
            for party in range(world.party_count):
                self.rewards[agent.index, party] = agent.paid[party]
            self.rewards[agent.index, world.party_count] = agent.reward


class ExternalRun:
    """After `reset` or `step`, `encoding` can give observations, and `rewards` is up to date.

    An agent's row of `rewards` has what its action paid each party, and then its own total reward.
    """

    def __init__(self, simulation: Simulation, form: Form) -> None:
        self.simulation, self._form, state = simulation, form, simulation.state
        self.world, count = state.world, len(state.agents)
        self._stepper = self._new_stepper()
        self._steered = state.turns["steered"]
        with running_code_of(self.world.name):
            self.encoding = form.encoding(self.world)
        self.rewards = np.zeros((count, self.world.party_count + 1))
        report: Any = _Report._over()
        report.engine, report.readings = self._stepper.engine, self.encoding.readings
        report.rewards = self.rewards
        self._report: _Report = report

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.simulation, self._form)

    def reset(self) -> None:
        if self.simulation.scenario.world_plugin.built_in:
            run_compiled(self._report, "begin_episode")
        else:  # Compiled users' code could fail half way, and could not say where.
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

    def _new_stepper(self) -> Stepper:
        return Stepper(self.simulation.state, [active_world(self.simulation.state)])


class PartneredRun(ExternalRun):
    """The caller steers one agent. The others' learners choose their actions, and do not learn."""

    def __init__(self, simulation: Simulation, form: Form) -> None:
        super().__init__(simulation, form)
        self._rows = simulation.state.tables.used

    def observe(self) -> None:
        super().observe()
        self.world.stale = True  # The engine has yet to find the learners' rows for these senses.

    def reset(self) -> None:
        # Each new state gets a row, in which nothing is learned. These must not fill the memory.
        if self.simulation.state.tables.used > self._rows + _SPARE_ROWS:
            take_back(self.simulation.state.tables, self._rows)
        super().reset()

    def step_with(self, agent: int, action: int) -> None:
        self._steered[agent] = action
        self.simulation.advance(1)
        run_compiled(self._report, "write")

    def _new_stepper(self) -> Stepper:
        stepper = self.simulation.prepare()
        stepper.engine.frozen = True
        return stepper
