"""The edit that puts a run on another map, with its history and all that still fits."""

from dataclasses import dataclass, replace
from typing import Literal

from sim.compiling.primitives import setting_of, write_setting
from sim.running.simulation import Simulation
from sim.running.transfer import carried_over, with_map
from sim.scenarios.reading import read_map
from sim.scenarios.scenario import Scenario
from sim.support.errors import UserError

LONGEST_NAME = 80


@dataclass(frozen=True)
class ChangeMap:
    """Drop the episode under way, and begin it anew on another map. It concerns every agent."""

    agents: tuple[int, ...]
    map: str
    name: str = ""  # for the scenario from here on, if it is to change
    kind: Literal["map"] = "map"

    @classmethod
    def to(cls, simulation: Simulation, picture: object, name: str = "") -> "ChangeMap":
        return cls(tuple(range(len(simulation.agents))), str(picture), name)

    def changed(self, scenario: Scenario) -> Scenario:
        """Return the scenario that follows. It owes nothing to the state, so no file holds it."""
        changed = with_map(scenario, read_map(self.map, scenario.world_plugin))
        return replace(changed, name=self.name or scenario.name)

    def check(self, simulation: Simulation) -> None:
        if not self.name.isprintable() or len(self.name) > LONGEST_NAME:
            raise UserError(f"a map's name is one line of at most {LONGEST_NAME} characters.")
        moved = Simulation(self.changed(simulation.scenario))
        for agent in range(len(moved.agents)):
            moved.scenario.check_pairing(agent, _learner_for(simulation, agent))

    def apply(self, simulation: Simulation) -> None:
        moved = carried_over(simulation, self.changed(simulation.scenario))
        for agent, turn in enumerate(moved.turns):
            turn.learner = list(moved.learners).index(_learner_for(simulation, agent))
        for name in simulation.scenario.world_settings:
            write_setting(moved.world, name, setting_of(simulation.world, name))
        moved.refresh()
        moved.begin_episode()  # under the settings that it now has
        simulation.scenario, simulation.state = moved.scenario, moved.state

    def describe(self, simulation: Simulation) -> str:
        return f"map “{self.name}”" if self.name else "another map"


def _learner_for(simulation: Simulation, agent: int) -> str:
    """Return the learner that an agent goes on with. One that is added has the last one's."""
    return simulation.learner(min(agent, len(simulation.agents) - 1)).name
