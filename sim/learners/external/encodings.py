"""The forms of observation for learners in other libraries. PettingZoo and `Policy` use them."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.engine import grid, senses
from sim.engine.layout import Agent, WorldState
from sim.learners.contract.base import Learner
from sim.learners.contract.inputs import MOST_RADIUS, local_senses_of
from sim.learners.external.surroundings import Surroundings
from sim.records.fields import Span, field, link
from sim.records.record import Record
from sim.support.errors import UserError, known_name
from sim.support.settings import Setting
from sim.worlds.contract.building import AnyWorld
from sim.worlds.contract.declarations import Sense, SenseKey

Planes = NDArray[np.float32]

_MOST_ONE_HOT = 1024  # a sense with more values than this becomes one scaled number
RADIUS = Learner.view_radius
_RADIUS = Setting("radius", "", RADIUS, 0, MOST_RADIUS)


class Readings(Record):
    """Each agent's observed senses, counted from their lowest values, and its legal actions."""

    world: WorldState = link(WorldState)
    count: int = field(0)  # how many senses each agent observes
    slots: Span[int] = link(np.int64, 2)
    inputs: Span[int] = link(np.int64, 2)
    masks: Span[int] = link(np.int8, 2)

    def read(self, agent: Agent) -> None:
        plan, index = self.world.sense_plan, agent.index
        for place in range(self.count):
            slot = self.slots[index, place]
            value = senses.read_sense(plan, agent.words, slot)
            self.inputs[index, place] = value - plan[slot, senses.LOW]
        for action in range(self.world.action_count):
            self.masks[index, action] = agent.legal >> action & 1


class Encoding:
    """The form "dict", and the base of the others. Call `readings.read` before `encode`."""

    def __init__(self, world: AnyWorld) -> None:
        self.world, sensing, count = world, world.plan.sensing, world.agent_count
        observed = self._observed()
        self.senses = [sensing.senses[key] for key in observed[0]]
        size = {key: each.high - each.low + 1 for key, each in sensing.senses.items()}
        sizes = [[size[key] for key in keys] for keys in observed]
        self.sizes: NDArray[np.int64] = np.max(sizes, axis=0)  # how many values each sense has
        self.inputs = np.zeros((count, len(self.senses)), np.int64)
        self.masks = np.zeros((count, world.action_count), np.int8)
        readings: Any = Readings._over()
        readings.slots = np.array([list(map(sensing.slot, keys)) for keys in observed], np.int64)
        readings.world, readings.count = world, len(self.senses)
        readings.inputs, readings.masks = self.inputs, self.masks
        self.readings: Readings = readings
        self._highest = np.maximum(self.sizes - 1, 1).astype(np.float64)
        self.names = [_name(each) for each in self.senses]  # a name for each entry of the last axis
        self.shape: tuple[int, ...] = (len(self.names),)

    def encode(self, agents: range) -> Any:
        """Return a new observation for each of these agents."""
        own = slice(agents.start, agents.stop)
        inputs, masks, places = self.inputs[own].copy(), self.masks[own].copy(), range(len(agents))
        return [{"observation": inputs[each], "action_mask": masks[each]} for each in places]

    def _observed(self) -> list[list[SenseKey]]:
        world = self.world
        observed = [list(world.observed(agent)) for agent in range(world.agent_count)]
        _check_observed(observed, world.plan.sensing.senses)
        return observed

    def _scaled(self, agents: range) -> NDArray[np.float64]:
        return np.asarray(self.inputs[agents.start : agents.stop] / self._highest)


class FlatEncoding(Encoding):
    """The form "flat": one vector, in which each sense is one-hot."""

    def __init__(self, world: AnyWorld) -> None:
        super().__init__(world)
        self._hot = self.sizes <= _MOST_ONE_HOT
        widths = np.where(self._hot, self.sizes, 1)
        self.names = [
            f"{_name(sense)} = {sense.low + value}" if hot else _name(sense)
            for sense, hot, width in zip(self.senses, self._hot, widths, strict=True)
            for value in range(width)
        ]
        self.shape, self._all_hot = (len(self.names),), bool(self._hot.all())
        rows = np.arange(world.agent_count)[:, None] * len(self.names)
        self._starts = rows + np.cumsum(widths) - widths  # in the flattened array of all vectors

    def encode(self, agents: range) -> Any:
        vectors = np.zeros((len(agents), *self.shape), np.float32)
        starts, inputs = self._starts[: len(agents)], self.inputs[agents.start : agents.stop]
        if self._all_hot:
            vectors.put(starts + inputs, 1)
        else:
            places = starts + np.where(self._hot, inputs, 0)
            vectors.put(places, np.where(self._hot, 1, self._scaled(agents)))
        return vectors


class GridEncoding(Encoding):
    """The form "grid": the map as (rows, columns, planes). The observer is always agent 0 in it."""

    def __init__(self, world: AnyWorld) -> None:
        super().__init__(world)
        count = world.agent_count
        others = ["others"] if world.is_crowd else [f"agent +{each}" for each in range(1, count)]
        owners = ["itself", *others]
        self._things = ThingPlanes(world, owners)
        turns = any(each.turn or each.forward for each in world.actions)
        facing = [f"facing {heading}" for heading in grid.HEADING_NAMES] if turns else []
        self._first_agent = len(self._things.names)
        self._first_heading = self._first_agent + len(owners) if turns else 0
        self._agent_planes = self._first_agent + _owner_planes(world)
        sensed = (f"senses {name}" for name in self.names)
        self.names = [*self._things.names, *owners, *facing, *sensed]
        self.shape = (world.row_count, world.column_count, len(self.names))

    def encode(self, agents: range) -> Any:
        planes = np.zeros((len(agents), *self.shape), np.float32)
        self._things.mark(planes, agents)
        cells: Any = self.world.agents["cell"]
        rows, columns = np.asarray(grid.row_of(cells)), np.asarray(grid.column_of(cells))
        places, own = np.arange(len(agents)), slice(agents.start, agents.stop)
        planes[places[:, None], rows, columns, self._agent_planes[own]] = 1
        if self._first_heading:
            planes[:, rows, columns, self._first_heading + self.world.agents["heading"]] = 1
        planes[places, rows[own], columns[own], -len(self.senses) :] = self._scaled(agents)
        return planes


class LocalEncoding(Encoding):
    """The form "local": the cells round the agent, in one shape for any map."""

    def __init__(self, world: AnyWorld, radius: int) -> None:
        super().__init__(world)
        declared = world.plan.sensing.senses
        sensed = [f"senses {_name(declared[key])}" for key in local_senses_of(world)]
        self._surroundings = Surroundings(world, radius, sensed)
        self.names, self.shape = self._surroundings.names, self._surroundings.shape

    def encode(self, agents: range) -> Any:
        return self._surroundings.read(agents)

    def _observed(self) -> list[list[SenseKey]]:
        return [[]] * self.world.agent_count  # `Surroundings` reads the senses itself.


class ThingPlanes:
    """The planes that show a map: one for walls, and one for each owner or number of each thing.

    A crowd's numbered things share a plane. With no `owners`, so do the things that have one, and
    a cell then holds the owner's number, counted from 1, as a share of all the agents.
    """

    def __init__(self, world: AnyWorld, owners: list[str]) -> None:
        self._contents, count = world.contents, world.agent_count
        self.names = ["wall"]
        # For each observer, the plane of each code that a cell can hold; −1 for none.
        self._planes = np.full((count, world._CODES[-1]), -1)
        self._planes[:, grid.WALL] = 0
        self._values = np.ones(world._CODES[-1], np.float32)
        for thing, code in zip(world.legend, world._CODES, strict=False):
            kinds = np.arange(count if thing.owned else thing.kinds(world.is_crowd))
            if thing.owned and owners:
                planes, names = _owner_planes(world), [f"{thing.name} of {it}" for it in owners]
            elif thing.owned:
                planes, names = np.zeros_like(kinds), [thing.name]
                self._values[code : code + count] = (kinds + 1) / count
            elif thing.is_numbered and not world.is_crowd:
                planes, names = kinds, [f"{thing.name} {each + 1}" for each in kinds]
            else:
                planes, names = np.zeros_like(kinds), [thing.name]
            self._planes[:, code : code + len(kinds)] = len(self.names) + planes
            self.names += names

    def mark(self, planes: Planes, observers: range) -> None:
        """Mark where the things are, in an array of (observers, rows, columns, planes)."""
        contents = self._contents.ravel()
        (cells,) = contents.nonzero()
        found = self._planes[observers.start : observers.stop].take(contents[cells], axis=1)
        firsts = np.arange(0, planes.size, planes[0].size)[:, None] + cells * planes.shape[3]
        shown = found[0] >= 0  # This is the same for every observer.
        planes.put((firsts + found)[:, shown], self._values[contents[cells[shown]]])


def _owner_planes(world: AnyWorld) -> NDArray[np.int64]:
    """Return, for each observer, the plane of each agent. Its own plane is the first."""
    agents = np.arange(world.agent_count)
    offsets = (agents - agents[:, None]) % len(agents)
    return np.asarray(np.minimum(offsets, world.party_count - 1))


_WITHOUT_RADIUS = {"dict": Encoding, "flat": FlatEncoding, "grid": GridEncoding}
FORMS = (*_WITHOUT_RADIUS, "local")


class Form(NamedTuple):
    """A form of observation. Only "local" uses the radius."""

    name: str
    radius: int

    @classmethod
    def parse(cls, name: object, radius: object) -> "Form":
        return cls(known_name("form of observations", name, FORMS), int(_RADIUS.parse(radius)))

    def encoding(self, world: AnyWorld) -> Encoding:
        if self.name in _WITHOUT_RADIUS:
            return _WITHOUT_RADIUS[self.name](world)
        return LocalEncoding(world, self.radius)


def _name(sense: Sense) -> str:
    return f"{sense.name} {sense.index}" if sense.index else sense.name


def _check_observed(observed: list[list[SenseKey]], declared: dict[SenseKey, Sense]) -> None:
    if not observed[0] or any(len(keys) != len(observed[0]) for keys in observed):
        raise UserError("observed must give every agent as many senses, and at least one.")
    for key in (key for keys in observed for key in keys if key not in declared):
        raise UserError(f"observed names {key!r}. Give a declared sense, as in ('row', 0).")
