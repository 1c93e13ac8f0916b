"""Numbers and names all that an agent can see, as the inputs of a network or a tile coder.

Each input is on or off. They come in groups, such as "what is 1 ahead" or "its load". The inputs do
not depend on the map or on the number of agents, so one network fits them all.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sim.compiling.primitives import NONE, SETTING_PREFIX, Names
from sim.compiling.reflection import overrides
from sim.engine import grid
from sim.records.record import fields_of
from sim.support.memo import memoized
from sim.worlds.contract.base import World
from sim.worlds.contract.building import AnyWorld
from sim.worlds.contract.declarations import Sense, SenseKey

MOST_RADIUS = 7
WEIGHT_LEVELS = (-1.0, -0.5, 0.0, 0.5, 1.0)
# The least distance in each band. Far things need only be roughly placed.
BANDS = (0, 1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 14, 18)
GAUGE_LEVELS = 25
_MOST_LEVELS = 32  # A sense with more values than this has an input for each range of them.

# The columns of the arrays `senses`, `codes`, `gauges` and `targets` of `Inputs`.
SLOT, LOWEST, STEP, LEVELS = range(4)
SIGHT, OWNER = range(2)
OFFSET, FULL = range(2)
KIND, COUNT, LOW_CODE, HIGH_CODE = range(4)


class InputGroup(NamedTuple):
    name: str  # such as "1 ahead, 2 left" or "nearest trash"
    inputs: range
    words: Sequence[str]  # for each of its inputs
    cell: tuple[int, int] | None = None  # for a cell of the view: how far ahead, and to the right


class Inputs:
    """The inputs of a world. `len` gives their number, and at most `most_on` are on at once."""

    def __init__(self, world: AnyWorld, radius: int = 2) -> None:
        self.radius = radius
        self.turns = any(each.turn or each.forward for each in world.actions)
        self.groups: list[InputGroup] = []
        self._list_sights(world)
        sides = ("ahead", "behind") if self.turns else ("up", "down"), ("right", "left")

        # `Observation.write_inputs` goes through the groups in this order.
        for name in "its weight on itself", "its weight on the others":
            self._add(name, [f"{each:g}".replace("-", "−") for each in WEIGHT_LEVELS])
        self._add("its last action", ["none", *world.action_names])
        sensing, local = world.plan.sensing, local_senses_of(world)
        self.senses = np.zeros((len(local), 4), np.int64)
        for row, key in zip(self.senses, local, strict=True):
            sense = sensing.senses[key]
            step = (sense.high - sense.low) // _MOST_LEVELS + 1
            words = [_level(sense, low, step) for low in range(sense.low, sense.high + 1, step)]
            row[:] = sensing.slot(key), sense.low, step, len(words)
            copies = sum(name == sense.name for name, _ in sensing.senses)
            number = f" {sense.index}" if copies > 1 else ""
            self._add(sense.label or sense.name.replace("_", " ") + number, words)
        self._add_gauges(world)
        offsets = [each for side in sides for each in _signed_bands(*side)]
        offsets += [f"{each} away" for each in _bands()]
        for name, count in zip(
            self.sights[grid.FIRST_THING :], self.targets[:, COUNT], strict=True
        ):
            for order in ("nearest", "second nearest")[:count]:
                self._add(f"{order} {name}", offsets)
        first_cell = len(self.groups)
        for ahead in range(radius, -radius - 1, -1):
            for right in range(-radius, radius + 1):
                parts = zip((ahead, right), sides, strict=True)
                name = ", ".join(f"{abs(by)} {side[by < 0]}" for by, side in parts if by)
                self._add(name or "here", self.sights[grid.WALL :], (ahead, right))
        # An offset has three inputs on. A cell can have two: for a thing, and for an agent on it.
        cells = len(self.groups) - first_cell
        self.most_on = first_cell + 2 * int(self.targets[:, COUNT].sum()) + 2 * cells

    def __len__(self) -> int:
        return self.groups[-1].inputs.stop if self.groups else 0

    @property
    def names(self) -> list[str]:
        return [f"{group.name}: {words}" for group in self.groups for words in group.words]

    def _add(self, name: str, words: Sequence[str], cell: tuple[int, int] | None = None) -> None:
        self.groups.append(InputGroup(name, range(len(self), len(self) + len(words)), words, cell))

    def _add_gauges(self, world: AnyWorld) -> None:
        """Add a group for each gauge whose field declares its greatest value."""
        rows = []
        for gauge in world.gauges:
            declared = fields_of(world.agent_class)[gauge.name]
            is_setting = f"{SETTING_PREFIX}{declared.high}" in fields_of(type(world))
            full = world.setting(str(declared.high)) if is_setting else declared.high
            if isinstance(full, int) and full > 0:
                rows.append((declared.offset, full))
                ends = pairwise(range(0, 101, 100 // GAUGE_LEVELS))
                self._add(gauge.name, [f"{low}–{high}%" for low, high in ends])
        self.gauges = np.array(rows, np.int64).reshape(-1, 2)

    def _list_sights(self, world: AnyWorld) -> None:
        """List what a cell can look like. An owned thing is the viewer's own, or else another's."""
        sights, targets = ["nothing", "wall"], []
        codes = [(grid.EMPTY, NONE), (grid.WALL, NONE)]
        for kind, thing in enumerate(world.legend):
            owners = range(thing.kinds(world._CROWD))
            both = len(codes), len(codes) + len(owners)
            codes += [(len(sights), each if thing.owned else NONE) for each in owners]
            names = [f"{thing.name} of {whose}" for whose in ("its own", "another's")]
            sights += names if thing.owned else [thing.name]
            targets += [(kind, 1, *both)] * 2 if thing.owned else [(kind, 2, *both)]
        self.sights = Names([*sights, "other agent"])
        self.codes = np.array(codes, np.int64)
        # For each sight after "wall": its kind, how many of it have an offset, and its codes.
        self.targets = np.array([*targets, (NONE, 1, 0, 0)], np.int64)


@memoized
def inputs_of(world: AnyWorld, radius: int) -> Inputs:
    """Return the inputs of a scenario's world, which all its runs share."""
    return Inputs(world, radius)


def _level(sense: Sense, low: int, step: int) -> str:
    if step > 1:
        return f"{low} to {min(low + step - 1, sense.high)}".replace("-", "−")
    return dict(enumerate(sense.words, sense.low)).get(low, str(low).replace("-", "−"))


def _bands() -> list[str]:
    pairs = pairwise(BANDS)
    closed = [str(low) if high == low + 1 else f"{low} to {high - 1}" for low, high in pairs]
    return [*closed, f"{BANDS[-1]} or more"]


def _signed_bands(plus: str, minus: str) -> list[str]:
    far = _bands()[1:]
    before = (f"{each} {minus}" for each in reversed(far))
    return [*before, f"0 {plus}", *(f"{each} {plus}" for each in far)]


def local_senses_of(world: AnyWorld) -> Sequence[SenseKey]:
    """Return a world's `local_senses`, or the usual ones if it means something else by that."""
    has_its_own = overrides(type(world), World, "local_senses")
    return world.local_senses() if has_its_own else World.local_senses(world)
