"""What the worlds share: their description, and how an action pays an agent."""

from collections.abc import Callable
from dataclasses import dataclass

from sim.engine.compiled import rule
from sim.engine.layout import Record, Records
from sim.support.settings import Setting
from sim.worlds.maps import Map


@dataclass(frozen=True)
class World:
    name: str
    task: str  # for someone who has read neither paper
    actions: tuple[str, ...]  # the last one does nothing
    default_learner: str
    settings: tuple[Setting, ...]
    check_map: Callable[[Map], None]
    goal_name: Callable[[int], str]
    task_names: Callable[[Map], list[str]]


@rule
def pay(agents: Records, causer: Record, payee: int, amount: float) -> None:
    causer.paid[payee] += amount
    causer.earned[payee] += amount
    agents[payee].reward += amount
    agents[payee].score += amount
