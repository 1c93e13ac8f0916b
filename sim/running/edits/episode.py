"""Edits of the episode in progress. The next episode begins from the map, as usual."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from sim.engine import grid
from sim.engine.layout import NONE, agent_label
from sim.records.fields import Limit
from sim.records.record import fields_of
from sim.running.edits.base import BaseEdit, check_action
from sim.running.simulation import Simulation
from sim.support.errors import UserError, known_name
from sim.support.settings import Setting
from sim.worlds.contract.building import AnyWorld
from sim.worlds.contract.declarations import Thing
from sim.worlds.maps import Position

_WIDEST_GAUGE = 10**15


@dataclass(frozen=True)
class Steer(BaseEdit):
    """Choose an agent's next action for it. Its learner learns from the action as usual."""

    action: int
    kind: Literal["steer"] = "steer"

    def check(self, simulation: Simulation) -> None:
        check_action(simulation, self.action)

    def apply(self, simulation: Simulation) -> None:
        simulation.turns["steered"][list(self.agents)] = self.action

    def describe(self, simulation: Simulation) -> str:
        return f"steered {simulation.world.action_names[self.action]}"


@dataclass(frozen=True)
class Move(BaseEdit):
    """Place an agent in another cell. This is not a step into that cell, so it earns nothing."""

    cell: Position
    kind: Literal["move"] = "move"

    def check(self, simulation: Simulation) -> None:
        if len(self.agents) > 1:
            raise UserError("agents are moved one at a time. Name one.")
        _check_open(simulation, self.cell)

    def check_now(self, simulation: Simulation) -> None:
        _check_under_way(simulation)
        mover = simulation.agents[self.agents[0]]
        if mover.goal != NONE:
            raise UserError(
                f"{agent_label(mover.index)} has settled on "
                f"{simulation.world.goal_name(mover.goal)}. Go back to before it did."
            )
        target = grid.cell_at(*self.cell)
        for other in simulation.agents:
            if other.cell == target and mover.cell != target:
                raise UserError(f"{agent_label(other.index)} is in {self.cell}. Use another cell.")

    def apply(self, simulation: Simulation) -> None:
        simulation.agents[self.agents[0]].cell = grid.cell_at(*self.cell)

    def describe(self, simulation: Simulation) -> str:
        return f"moved to {self.cell}"


@dataclass(frozen=True)
class Put(BaseEdit):
    """Put a thing in an empty cell, or on the trace that such a thing left there."""

    thing: str
    cell: Position
    kind: Literal["put"] = "put"

    def check(self, simulation: Simulation) -> None:
        _check_loose(self._declared(simulation.world))
        _check_open(simulation, self.cell)

    def check_now(self, simulation: Simulation) -> None:
        _check_under_way(simulation)
        there = thing_in(simulation.world, self.cell)
        if there and there.trace_of != self._declared(simulation.world).name:
            raise UserError(f"{self.cell} is not empty ({there.name}). Use another cell.")

    def apply(self, simulation: Simulation) -> None:
        simulation.world.put(grid.cell_at(*self.cell), self._declared(simulation.world).name)

    def describe(self, simulation: Simulation) -> str:
        return f"{self.thing} put in {self.cell}"

    def _declared(self, world: AnyWorld) -> Thing:
        things = {each.name: each for each in world.legend}
        return things[known_name("thing", self.thing, things)]


@dataclass(frozen=True)
class Remove(BaseEdit):
    """Take away the thing in a cell."""

    cell: Position
    kind: Literal["remove"] = "remove"

    def check(self, simulation: Simulation) -> None:
        _check_open(simulation, self.cell)

    def check_now(self, simulation: Simulation) -> None:
        _check_under_way(simulation)
        if not (there := thing_in(simulation.world, self.cell)):
            raise UserError(f"{self.cell} holds nothing to remove. Use another cell.")
        _check_loose(there)

    def apply(self, simulation: Simulation) -> None:
        simulation.world.clear(grid.cell_at(*self.cell))

    def describe(self, simulation: Simulation) -> str:
        return f"{self.cell} cleared"


@dataclass(frozen=True)
class SetGauge(BaseEdit):
    """Set one of the world's gauges, such as a robot's energy."""

    name: str
    value: int
    kind: Literal["gauge"] = "gauge"

    def check(self, simulation: Simulation) -> None:
        # A setting that limits the gauge may have another value at another step.
        changing = [name for name, each in simulation.scenario.catalog.items() if not each.fixed]
        gauge_range(simulation.world, self.name, changing).parse(self.value)

    def check_now(self, simulation: Simulation) -> None:
        gauge_range(simulation.world, self.name).parse(self.value)
        _check_under_way(simulation)

    def apply(self, simulation: Simulation) -> None:
        name = gauge_range(simulation.world, self.name).name
        simulation.agents[name][list(self.agents)] = self.value

    def describe(self, simulation: Simulation) -> str:
        return f"{self.name} = {self.value:,}"


def loose_things(world: AnyWorld) -> list[Thing]:
    """Return the things that can be put down and removed. A map can have any number of them."""
    return [each for each in world.legend if len(each.characters) == 1 and not each.owned]


def thing_in(world: AnyWorld, cell: Position) -> Thing | None:
    return next((each for each in world.legend if world.has(grid.cell_at(*cell), each.name)), None)


def gauge_range(world: AnyWorld, name: str, ignored: Collection[str] = ()) -> Setting:
    """Return a gauge's name and range as a `Setting`. Limits by `ignored` settings are dropped."""
    if not world.gauges:
        raise UserError(f"agents have no {name} in the {world.name} world, which has no gauge.")
    name = known_name("gauge", name, [each.name for each in world.gauges])
    declared = fields_of(world.agent_class)[name]

    def limit(given: Limit, otherwise: int) -> float:
        if given is None or given in ignored:
            return otherwise
        return world.setting(given) if isinstance(given, str) else given

    low, high = limit(declared.low, -_WIDEST_GAUGE), limit(declared.high, _WIDEST_GAUGE)
    return Setting(name, "", 0, low, high)


def _check_loose(thing: Thing) -> None:
    if not thing.characters:
        raise UserError(f"only the world's rules put down and take away {thing.many}.")
    if len(thing.characters) > 1 or thing.owned:
        raise UserError(f"the map fixes where its {thing.many} are. Edit the map instead.")


def _check_open(simulation: Simulation, cell: Position) -> None:
    layout = simulation.scenario.map
    if not (0 <= cell[0] < layout.height and 0 <= cell[1] < layout.width):
        raise UserError(
            f"{cell} is off the map. Use rows 0 to {layout.height - 1} "
            f"and columns 0 to {layout.width - 1}."
        )
    if not layout.is_open(*cell):
        raise UserError(f"{cell} is a wall. Use an open cell, or edit the map.")


def _check_under_way(simulation: Simulation) -> None:
    if simulation.world.over:
        raise UserError(
            f"episode {simulation.episode:,} is over, and the next begins from the map. "
            "Take a step first, or go back one."
        )
