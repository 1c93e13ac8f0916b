"""The edit that gives agents a pretrained network.

It holds the network itself. So a saved run replays as it went, whatever a later release ships.
"""

import base64
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from typing import Literal

import numpy as np

from sim.compiling.primitives import write_setting
from sim.learners.contract.arrays import SHARED
from sim.learners.contract.building import learner_settings
from sim.records.fields import Role
from sim.records.record import column
from sim.running.alike import models
from sim.running.edits.base import Agents
from sim.running.edits.set_up import SwapLearner
from sim.running.learner_arrays import arrays_keys, sharers
from sim.running.simulation import Simulation
from sim.running.state import OTHER_SHAPE, check_network, reset_fields
from sim.running.warm_starts import warm_start
from sim.scenarios.pretrained import LEARNER, has_network, pretrained_path, usual_scenario
from sim.scenarios.scenario import PRETRAINED, Scenario, WarmStart
from sim.support.errors import UserError
from sim.support.settings import Value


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
        for agent in set(models(scenario)):
            if (start := scenario.agents[agent].start) and start.source == PRETRAINED:
                check_network(scenario, agent, start)

    def apply(self, simulation: Simulation) -> None:
        state, name = simulation.state, self.learner
        simulation.scenario = state.scenario = scenario = self._changed(simulation.scenario)
        named, value = set(self.agents), cache(scenario.value)
        for agent in self._reached(scenario):
            for key in arrays_keys(scenario, name, agent):
                state.arrays.pop(key, None)  # They are made again, from the warm start.
            reset_fields(state.memories(name)[agent], Role.STATE)
            model = models(scenario)[agent if agent in named else self.agents[0]]
            record = state.learner_states(name)[agent]
            for setting in learner_settings(scenario.learners[name].code):
                write_setting(record, setting.name, value(setting.name, model, name))
        super().apply(simulation)

    def describe(self, simulation: Simulation) -> str:
        return f"{super().describe(simulation)}, {PRETRAINED}"

    def _reached(self, scenario: Scenario) -> list[int]:
        """Return the edit's agents, and those that would share their network."""
        sharing = sharers(scenario, self.learner)
        return sorted({*self.agents, *(sharing if sharing.intersection(self.agents) else ())})

    def _changed(self, scenario: Scenario) -> Scenario:
        pretrained_path(scenario.world_name)  # This raises for a user's world.
        if self.learner != LEARNER:
            raise UserError(f"only {LEARNER} has a {PRETRAINED} network.")
        start = _unpacked(scenario.world_name, self.settings, self.arrays)
        replaced = (each for each in self.agents if not has_network(scenario.agents[each]))
        scenario = scenario.without_starts(replaced)
        plans = list(scenario.agents)
        for agent in self.agents:
            plans[agent] = replace(plans[agent], start=start)
        return replace(scenario, agents=tuple(plans))


@lru_cache(maxsize=4)
def _unpacked(
    world: str, settings: tuple[tuple[str, Value], ...], arrays: tuple[tuple[str, str], ...]
) -> WarmStart:
    """Unpack an edit's arrays into a run of their own, check them, and take its warm start."""
    run = Simulation(usual_scenario(world, {}).with_assignments(dict(settings)))
    network = run.state.arrays_of(LEARNER, 0)[SHARED]
    for name, text in arrays:
        target = column(type(network), network._bytes[None], name)
        if len(data := base64.b64decode(text)) != target.nbytes:
            raise UserError(OTHER_SHAPE)
        target[:] = np.frombuffer(data, target.dtype).reshape(target.shape)
        if target.dtype.kind != "f" or not np.isfinite(target).all():
            raise UserError(f"the pretrained network's {name} must hold finite floats.")
    return warm_start(run, 0, PRETRAINED)
