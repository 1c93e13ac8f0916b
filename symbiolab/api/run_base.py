"""The base class of the parts of `Run`. It has the timeline, and reads agents' names."""

from typing import TypeAlias

from sim.history.timeline import Timeline
from sim.running.edits import Agents
from sim.running.simulation import Simulation
from sim.scenarios.scenario import Scenario
from sim.support.errors import known_name

Agent: TypeAlias = str | int  # its letter, or its number from 0


class RunBase:
    _timeline: Timeline

    @property
    def scenario(self) -> Scenario:
        """Return the scenario that the run began with, but with its present map."""
        return self._simulation.scenario

    @property
    def actions(self) -> tuple[str, ...]:
        """Return the actions' names, in the order of their numbers."""
        return self.scenario.world.action_names

    @property
    def _simulation(self) -> Simulation:
        self._timeline.simulation.safety_net.require_trusted()
        return self._timeline.simulation

    def _agents(self, agent: Agent | None) -> Agents:
        """Return one agent's number as a tuple, or all agents' numbers for None."""
        everyone = tuple(range(len(self.scenario.agents)))
        if agent is None:
            return everyone
        return (int(agent) if agent in everyone else self.scenario.agent_index(agent),)

    def _agent(self, agent: Agent) -> int:
        return self._agents(agent)[0]

    def _action(self, action: str) -> int:
        return self.actions.index(known_name("action", action, self.actions))
