"""What every edit has."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from sim.running.simulation import Simulation
from sim.support.errors import UserError

Agents = tuple[int, ...]


@dataclass(frozen=True)
class BaseEdit(ABC):
    """An edit is plain data. Saved runs store its fields by name, and know its class by `kind`."""

    agents: Agents

    def check(self, simulation: Simulation) -> None:  # noqa: B027
        """Raise if the edit could not be made at any step of this run, on its present map."""

    def check_now(self, simulation: Simulation) -> None:  # noqa: B027
        """Raise if the edit cannot be made at this step."""

    @abstractmethod
    def apply(self, simulation: Simulation) -> None:
        """Change the simulation. Call `apply_edit` instead, which makes the checks first."""

    @abstractmethod
    def describe(self, simulation: Simulation) -> str:
        """Return a few words for the timeline."""


def check_action(simulation: Simulation, action: int) -> None:
    count = simulation.world.action_count
    if not 0 <= action < count:
        raise UserError(f"there is no action {action}. Use 0 to {count - 1}.")
