"""The edit that gives agents a pretrained network.

It holds the network itself. So a saved run replays as it went, whatever a later release ships.
"""

import base64
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from sim.compiling.primitives import write_setting
from sim.learners.contract.arrays import SHARED
from sim.learners.contract.building import learner_settings
from sim.records.fields import Role
from sim.records.record import column
from sim.running.edits.base import Agents
from sim.running.edits.set_up import SwapLearner
from sim.running.learner_arrays import array_fields, arrays_keys, fits, shares
from sim.running.simulation import Simulation
from sim.running.state import reset_fields
from sim.running.transfer import PRETRAINED, warm_start
from sim.scenarios.scenario import AgentPlan, Scenario, WarmStart
from sim.support.errors import UserError
from sim.support.settings import Value

_OTHER_SHAPE = (
    "the pretrained network has another shape than this run needs. "
    "Leave the settings that shape its senses and its layers at their defaults."
)


@dataclass(frozen=True)
class UsePretrained(SwapLearner):
    """Give agents a learner, and start it again from these shared arrays, as a warm start would."""

    settings: tuple[tuple[str, Value], ...] = ()
    arrays: tuple[tuple[str, str], ...] = field(default=(), repr=False)  # their bytes, in Base64
    kind: Literal["pretrained"] = "pretrained"  # type: ignore[assignment]

    @classmethod
    def of(cls, start: WarmStart, agents: Agents) -> "UsePretrained":
        """Return the edit that gives agents a warm start. Arrays of zeros are left out."""
        arrays = tuple(
            (name.partition("/")[2], base64.b64encode(np.asarray(each).tobytes()).decode())
            for name, each in start.memory.items()
            if name.startswith(f"{SHARED}/") and np.any(each)
        )
        return cls(agents, start.learner, settings=tuple(start.settings.items()), arrays=arrays)

    def check(self, simulation: Simulation) -> None:
        super().check(simulation)
        scenario = self._changed(simulation.scenario)
        for agent, start in scenario.starts.items():
            fields = array_fields(scenario, agent, start.learner).get(SHARED, {})
            if start.source == PRETRAINED and not fits(fields, SHARED, start.memory):
                raise UserError(_OTHER_SHAPE)

    def apply(self, simulation: Simulation) -> None:
        state, name = simulation.state, self.learner
        simulation.scenario = state.scenario = scenario = self._changed(simulation.scenario)
        for agent in self._reached(scenario):
            for key in arrays_keys(scenario, name, agent):
                state.arrays.pop(key, None)  # They are made again, from the warm start.
            reset_fields(state.memories(name)[agent], Role.STATE)
            model = agent if agent in self.agents else self.agents[0]
            for setting in learner_settings(scenario.learners[name].code):
                value = scenario.value(setting.name, model, name)
                write_setting(state.learner_states(name)[agent], setting.name, value)
        super().apply(simulation)

    def describe(self, simulation: Simulation) -> str:
        return f"{super().describe(simulation)}, {PRETRAINED}"

    def _reached(self, scenario: Scenario) -> list[int]:
        """Return the edit's agents, and those that would share their network."""
        everyone = range(len(scenario.agents))
        sharers = {each for each in everyone if shares(scenario, each, self.learner)}
        return sorted({*self.agents, *(sharers if sharers.intersection(self.agents) else ())})

    def _changed(self, scenario: Scenario) -> Scenario:
        start = self._start(scenario)
        for agent in self.agents:
            scenario = scenario.without_starts([agent]) if _has_other(scenario, agent) else scenario
            scenario = scenario.with_plan(agent, start=start)
        return scenario

    def _start(self, scenario: Scenario) -> WarmStart:
        """Unpack the arrays into a run of their own, check them, and take its warm start."""
        plans = (AgentPlan(self.learner),) * len(scenario.agents)
        of_world = {name: scenario.value(name) for name in scenario.world_settings}
        blank = replace(scenario, agents=plans, settings=of_world)
        run = Simulation(blank.with_assignments(dict(self.settings)))
        network = run.state.arrays_of(self.learner, 0)[SHARED]
        for name, text in self.arrays:
            target = column(type(network), network._bytes[None], name)
            if len(data := base64.b64decode(text)) != target.nbytes:
                raise UserError(_OTHER_SHAPE)
            target[:] = np.frombuffer(data, target.dtype).reshape(target.shape)
            if target.dtype.kind != "f" or not np.isfinite(target).all():
                raise UserError(f"the pretrained network's {name} must hold finite floats.")
        return warm_start(run, 0, PRETRAINED)


def _has_other(scenario: Scenario, agent: int) -> bool:
    start = scenario.agents[agent].start
    return bool(start and start.source != PRETRAINED)
