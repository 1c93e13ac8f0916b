"""What an agent sees at this moment: its senses, the cells round it, and the nearest things.

A place is given as (ahead, right) from the agent. In a world whose agents do not turn, ahead is up.
"""

from typing import Any, ClassVar

import numpy as np

from sim.compiling import primitives
from sim.compiling.primitives import Names, declared_index, refuse, unsigned, whole
from sim.engine import grid
from sim.engine.layout import FIXED, NONE, mean_of_others
from sim.engine.senses import read_sense
from sim.learners.contract.context import AgentContext, finite
from sim.learners.contract.inputs import (
    BANDS,
    COUNT,
    FULL,
    GAUGE_LEVELS,
    HIGH_CODE,
    KIND,
    LEVELS,
    LOW_CODE,
    LOWEST,
    OFFSET,
    OWNER,
    SIGHT,
    SLOT,
    STEP,
    WEIGHT_LEVELS,
    Inputs,
)
from sim.records.fields import Span, field, link
from sim.worlds.contract.cells import Cells
from sim.worlds.contract.searching import NO_RANK, SIDEWAYS, rank_of, ranked_cell

MADE_BITS = 16  # for each number in a state that a learner makes
_MOST_MADE, _MADE_PER_WORD, _MADE_LIMIT = 8, 64 // MADE_BITS, 1 << MADE_BITS - 1
_BAND_OF = np.searchsorted(BANDS, np.arange(2 * grid.MAX_SIDE), "right") - 1  # by distance
_BAND_COUNT, _WEIGHT_COUNT = len(BANDS), len(WEIGHT_LEVELS)
_SIGNED_COUNT = 2 * _BAND_COUNT - 1
_UP_LEFT, _UP_RIGHT, _DOWN_LEFT, _DOWN_RIGHT = grid.LEANINGS
# By heading: of equally near things, it prefers the one farthest ahead, and then to the right.
_ORDERS = (_UP_RIGHT, SIDEWAYS | _DOWN_RIGHT, _DOWN_LEFT, SIDEWAYS | _UP_LEFT)
_INPUT_BITS = 22  # An agent's number is packed above an input's, to sort by it.


class Observation(AgentContext):
    """What an agent senses in the state that it has just reached."""

    _world: Cells = link(Cells)
    _agent_words: Span[int] = link(np.int64, 2)  # the agents' fields, among them the gauges
    # These are copied from the world's `Inputs`.
    _codes: Span[int] = link(np.int64, 2)
    _targets: Span[int] = link(np.int64, 2)
    _local_senses: Span[int] = link(np.int64, 2)
    _gauges: Span[int] = link(np.int64, 2)
    _bands: Span[int] = link(np.int64, 1)
    _radius: int = field(0, role=FIXED)
    _most_on: int = field(0, role=FIXED)
    _can_turn: bool = field(False, role=FIXED)
    _hidden_from: int = field(0)  # To see what some inputs add, the inspector hides this range.
    _hidden_to: int = field(0)

    _SIGHTS: ClassVar[Names]

    def _fit(self, inputs: Inputs) -> None:
        self["_codes"], self["_targets"], self["_bands"] = inputs.codes, inputs.targets, _BAND_OF
        self["_local_senses"], self["_gauges"] = inputs.senses, inputs.gauges
        self._radius, self._most_on, self._can_turn = inputs.radius, inputs.most_on, inputs.turns

    @property
    def action_count(self) -> int:
        return self._world.action_count

    def sense(self, name: str, index: int = 0) -> int:
        return self._read_sense(self._agent.words, name, index)

    # The cells round it

    def sight(self, name: str) -> int:
        """Return the number by which `look` and `view` give a sight, such as "wall"."""
        return declared_index("sight", name, self._SIGHTS)

    def look(self, ahead: int, right: int) -> int:
        """Return the sight in a cell. Another agent hides what it stands on. Outside is wall."""
        if max(abs(whole(ahead)), abs(whole(right))) > grid.MAX_SIDE:
            refuse("look takes two whole numbers of cells, not {} and {}.", ahead, right)
        cell = self._cell_at(whole(ahead), whole(right))
        return self._sight_in(cell) if self._other_in(cell) == NONE else self._agent_sight

    def view(self, radius: int) -> list[int]:
        """Return the sights in a square round it, in reading order from its front left."""
        sides = range(-radius, radius + 1)
        return [self.look(-behind, right) for behind in sides for right in sides]

    def offset_to(self, sight: str) -> tuple[int, int]:
        """Return how far ahead and right the nearest such sight is, or (0, 0) if there is none."""
        if self.sight(sight) < grid.FIRST_THING:
            refuse("offset_to finds a thing or another agent, not {}.", sight)
        cell = self._nearest_cell(self.sight(sight), NONE)
        return (0, 0) if cell == NONE else self._offset_of(cell)

    # All of that, with its weights and senses, as inputs that are on or off

    @property
    def inputs(self) -> list[int]:
        """Return the number of each input that is on. `Inputs` names them."""
        room = np.zeros(self._most_on, np.int64)
        return [int(room[place]) for place in range(self.write_inputs(room))]

    def write_inputs(self, room: Any) -> int:
        """Put `inputs` at the start of an array of whole numbers, and return how many they are."""
        if len(room) < self._most_on:
            refuse("write_inputs needs room for {} numbers, not {}.", self._most_on, len(room))
        count, first = self._write_senses(room)
        for sight in range(grid.FIRST_THING, self._agent_sight + 1):
            cell = NONE
            for turn in range(self._target(sight, COUNT)):
                cell = NONE if turn and cell == NONE else self._nearest_cell(sight, cell)
                count = count if cell == NONE else self._write_offset(room, count, first, cell)
                first += 2 * _SIGNED_COUNT + _BAND_COUNT
        count = self._write_view(room, count, first)
        return self._without_hidden(room, count) if self._hidden_to else count

    def _write_senses(self, room: Any) -> tuple[int, int]:
        """Write its weights, last action and senses. Return the inputs on, and those in all."""
        weights, own = self._learner_state.weights, self.own_party
        others = mean_of_others(weights, own, self._world.party_count)
        room[0], room[1] = _weight_level(weights[own]), _WEIGHT_COUNT + _weight_level(others)
        room[2] = 2 * _WEIGHT_COUNT + (self._agent.action + 1 if self._world.episode_step else 0)
        first, senses = 2 * _WEIGHT_COUNT + 1 + self.action_count, self._local_senses
        for each in range(len(senses)):
            value = read_sense(self._world.sense_plan, self._agent.words, senses[each, SLOT])
            level, step = value - senses[each, LOWEST], senses[each, STEP]
            room[3 + each] = first + (level if step == 1 else level // step)
            first += senses[each, LEVELS]
        count, gauges = 3 + len(senses), self._gauges
        for each in range(len(gauges)):
            reading = self._agent_words[self._agent.index, gauges[each, OFFSET]]
            level = int(GAUGE_LEVELS * (reading / (gauges[each, FULL] + 1)))
            room[count + each] = first + max(0, min(level, GAUGE_LEVELS - 1))
            first += GAUGE_LEVELS
        return count + len(gauges), first

    def _write_offset(self, room: Any, count: int, first: int, cell: int) -> int:
        ahead, right = self._offset_of(cell)
        room[count] = first + self._signed_band(ahead)
        room[count + 1] = first + _SIGNED_COUNT + self._signed_band(right)
        room[count + 2] = first + 2 * _SIGNED_COUNT + self._bands[abs(ahead) + abs(right)]
        return count + 3

    def _write_view(self, room: Any, count: int, first: int) -> int:
        """Write an input for each thing and each other agent in view. Return the new count."""
        radius, sights, base = self._radius, self._agent_sight, first - 1
        for behind in range(-radius, radius + 1):
            for right in range(-radius, radius + 1):
                sight = self._sight_in(self._cell_in_view(behind, right))
                room[count] = base + sight  # It is overwritten if the cell is empty.
                count += sight != grid.EMPTY
                base += sights
        if self._world._standing_is_right:
            return self._write_crowd(room, count, first)
        for other in self._world.agents:
            ahead, right = self._offset_of(other.cell)
            if max(abs(ahead), abs(right)) <= radius and other.index != self._agent.index:
                place = (radius - ahead) * (2 * radius + 1) + radius + right
                count = _with(room, count, first + (place + 1) * sights - 1)
        return count

    def _write_crowd(self, room: Any, count: int, first: int) -> int:
        """Write the agents in view by their numbers, as above, but without going through all."""
        radius, start, number = self._radius, count, first - 1
        for behind in range(-radius, radius + 1):
            for right in range(-radius, radius + 1):
                number += self._agent_sight
                other = self._other_in(self._cell_in_view(behind, right))
                if other != NONE:
                    entry, place = other << _INPUT_BITS | number, count
                    while place > start and room[place - 1] > entry:
                        room[place], place = room[place - 1], place - 1
                    room[place], count = entry, count + 1
        for place in range(start, count):
            room[place] = int(room[place]) & (1 << _INPUT_BITS) - 1
        return count

    def _without_hidden(self, room: Any, count: int) -> int:
        kept = 0
        for place in range(count):
            if not self._hidden_from <= room[place] < self._hidden_to:
                room[kept], kept = room[place], kept + 1
        return kept

    def _signed_band(self, offset: int) -> int:
        band = self._bands[abs(offset)]
        return _BAND_COUNT - 1 + (-band if offset < 0 else band)

    # Geometry

    @property
    def _agent_sight(self) -> int:
        return grid.WALL + len(self._targets)

    @property
    def _heading(self) -> int:
        return self._agent.heading if self._can_turn else grid.NORTH

    def _cell_at(self, ahead: int, right: int) -> int:
        """Return the cell at an offset from the agent, or a border cell if it is outside."""
        down, across = (right, ahead) if self._heading & 1 else (-ahead, right)
        sign, cell, world = 1 - (self._heading & 2), self._agent.cell, self._world
        row, column = grid.row_of(cell) + sign * down, grid.column_of(cell) + sign * across
        inside = unsigned(row) < unsigned(world.row_count)
        inside &= unsigned(column) < unsigned(world.column_count)
        return grid.cell_at(row, column) if inside else 0

    def _cell_in_view(self, behind: int, right: int) -> int:
        """Do as `_cell_at` does for a cell that is near. Beside the map, the rows hold wall."""
        ahead_step = grid.neighbour(0, self._heading)
        right_step = grid.neighbour(0, self._heading + 1)
        cell = self._agent.cell - behind * ahead_step + right * right_step
        return cell if unsigned(cell) < unsigned(len(self._world._cells)) else 0

    def _offset_of(self, cell: int) -> tuple[int, int]:
        sign, own = 1 - (self._heading & 2), self._agent.cell
        down = sign * (grid.row_of(cell) - grid.row_of(own))
        across = sign * (grid.column_of(cell) - grid.column_of(own))
        return (across, down) if self._heading & 1 else (-down, across)

    def _sight_in(self, cell: int) -> int:
        code = self._world._cells[cell]
        owner = self._codes[code, OWNER]
        return self._codes[code, SIGHT] + ((owner != NONE) & (owner != self._agent.index))

    def _other_in(self, cell: int) -> int:
        """Return the first other agent in a cell, or NONE."""
        world, own, first = self._world, self._agent.index, 0
        if world._standing_is_right:
            if world._standing[cell] == (cell == self._agent.cell):
                return NONE
            first = world._stander[cell]
        for other in range(first, world.agent_count):
            if world.agents[other].cell == cell and other != own:
                return other
        return NONE

    def _nearest_cell(self, sight: int, after: int) -> int:
        """Return the cell of the nearest such sight that ranks behind the cell `after`, or NONE."""
        world, order = self._world, _ORDERS[self._heading]
        kind, low, high = (
            self._target(sight, KIND),
            self._target(sight, LOW_CODE),
            self._target(sight, HIGH_CODE),
        )
        if kind == NONE:
            return world._nearest_other(self._agent, order)
        if self._codes[low, OWNER] != NONE and self._codes[low, SIGHT] == sight:
            return self._nearest_own(kind, low + self._agent.index, order)
        while True:
            after = world._nearest_thing(self._agent.cell, kind, (low, high), order, after)
            if after == NONE or (self._sight_in(after) == sight and not self._is_taken(after)):
                return after

    def _target(self, sight: int, column: int) -> int:
        return self._targets[sight - grid.FIRST_THING, column]

    def _nearest_own(self, kind: int, code: int, order: int) -> int:
        world, best = self._world, NO_RANK
        for place in range(world._present_bounds[kind], world._present_bounds[kind + 1]):
            cell = world._present[place]
            if world._cells[cell] == code and not self._is_taken(cell):
                best = min(best, rank_of(self._agent.cell, cell, order))
        return NONE if best == NO_RANK else ranked_cell(best, order)

    def _is_taken(self, cell: int) -> bool:
        """Say whether another agent has settled in a cell, so that its goal is not to be had."""
        if self._world.taken_goals:
            for other in self._world.agents:
                if other.cell == cell and other.goal != NONE and other.index != self._agent.index:
                    return True
        return False

    # The engine's hooks

    def _make_state(self) -> None:
        """Call the learner's `make_state`, and pack the result into the two words of a key."""
        numbers, made = self._instance.make_state(self), self._turn.next_made
        if not primitives.is_sequence(numbers):
            refuse("make_state must return a tuple of whole numbers, not {}.", numbers)
        made[0], made[1], made[2] = 0, 0, len(numbers)
        for place in range(len(numbers)):
            number = whole(numbers[place])
            if place >= _MOST_MADE or not -_MADE_LIMIT <= number < _MADE_LIMIT:
                refuse("make_state returns up to 8 numbers from -32768 to 32767, not {}.", numbers)
            word, shift = place // _MADE_PER_WORD, place % _MADE_PER_WORD * MADE_BITS
            made[word] = primitives.signed(made[word] | (number & 2 * _MADE_LIMIT - 1) << shift)

    def _write_values(self, target: Span[float]) -> None:
        """Call the learner's `action_values`, and put them in the first row of `target`."""
        values, count = self._instance.action_values(self), self._world.action_count
        if not primitives.is_sequence(values) or len(values) != count:
            refuse("action_values must return one value for each action, not {}.", values)
        for action in range(count):
            target[0, action] = finite("an action's value", values[action]) + 0.0  # never −0.0

    def _trace_values(self) -> None:
        self._write_values(self._turn.values)


def _weight_level(weight: float) -> int:
    """Return the place in WEIGHT_LEVELS of the level that is nearest to a weight."""
    return int((weight + 1) * (_WEIGHT_COUNT - 1) / 2 + 0.5)


def _with(room: Any, count: int, number: int) -> int:
    """Add an input unless it is on already, as agents may share a cell. Return the new count."""
    for place in range(count):
        if room[place] == number:
            return count
    room[count] = number
    return count + 1
