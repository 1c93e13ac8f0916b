"""What every edit has."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

from sim.running.simulation import Simulation
from sim.support.errors import UserError

Agents = tuple[int, ...]


@dataclass(frozen=True)
class BaseEdit(ABC):
    """An edit is plain data. Saved runs store its fields by name, and know its class by `kind`."""

    words: ClassVar[str]  # for the timeline, with each {field} in braces

    agents: Agents

    def check(self, simulation: Simulation) -> None:  # noqa: B027
        """Raise if the edit could not be made at any step of this run, on its present map."""

    def check_now(self, simulation: Simulation) -> None:  # noqa: B027
        """Raise if the edit cannot be made at this step."""

    @abstractmethod
    def apply(self, simulation: Simulation) -> None:
        """Change the simulation. Call `apply_edit` instead, which makes the checks first."""

    def describe(self, simulation: Simulation) -> str:
        """Return the edit's words. Override this if they depend on the run."""
        return self.words.format_map(vars(self))


def check_action(simulation: Simulation, action: int) -> None:
    count = simulation.world.action_count
    if not 0 <= action < count:
        raise UserError(f"there is no action {action}. Use 0 to {count - 1}.")
