"""A map is a picture made of text, with one character for each cell."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise
from typing import Any, NamedTuple, TypeAlias, cast

import numpy as np
from numpy.typing import NDArray

from sim.engine import grid
from sim.engine.grid import MAX_SIDE as MAX_SIDE
from sim.engine.layout import AGENT_LETTERS, NONE, agent_label, is_crowd
from sim.support.errors import UserError
from sim.worlds.contract.declarations import Thing

Position = tuple[int, int]  # (row, column) from the top left

FLOOR, WALL = ".#"
GOAL_NAMES = "12345678"


class UnknownCharacterError(UserError):
    def __init__(self, message: str, character: str = "") -> None:
        super().__init__(message)
        self.character = character


@dataclass(frozen=True)
class Map:
    rows: tuple[str, ...]
    # A crowd needs more starts and numbered things than there are characters. For a string of
    # such characters, this has the cells of the rest in order. The picture shows floor there.
    beyond: tuple[tuple[str, tuple[Position, ...]], ...] = ()

    @classmethod
    def parse(cls, text: str, legend: Sequence[Thing]) -> "Map":
        """Read a map, or raise UserError with the place of the first mistake."""
        rows = tuple(line.strip() for line in text.strip().splitlines())
        _check_shape(rows, legend)
        _check_characters(rows, legend)
        parsed = cls(tuple(row.lower() for row in rows))
        _check_sequence(parsed, AGENT_LETTERS, "start")
        if not parsed.starts:
            raise UserError("there is no start. Put an 'a' where the first agent begins.")
        for thing in legend:
            if len(thing.characters) > 1:
                _check_sequence(parsed, thing.characters, thing.name)
            if thing.owned and thing.characters:
                _check_owners(parsed, thing)
        return parsed

    def __str__(self) -> str:
        return "\n".join(self.rows)

    @property
    def height(self) -> int:
        return len(self.rows)

    @property
    def width(self) -> int:
        return len(self.rows[0])

    @cached_property
    def starts(self) -> list[Position]:
        return self.find_each(AGENT_LETTERS)

    @cached_property
    def goals(self) -> list[Position]:
        """Return the cells that are marked with digits, in the order of the digits."""
        return self.find_each(GOAL_NAMES)

    @cached_property
    def picture(self) -> NDArray[np.str_]:
        """Return the characters as an array of (rows, columns)."""
        return np.array(self.rows).view("U1").reshape(self.height, self.width)

    def find(self, character: str) -> list[Position]:
        """Return every cell that shows `character`, in reading order."""
        if character not in self._found:
            self._found[character] = [
                (row, found.start())
                for row, line in enumerate(self.rows)
                if character in line
                for found in re.finditer(re.escape(character), line)
            ]
        return self._found[character]

    def find_each(self, characters: str) -> list[Position]:
        shown = [cell for character in characters for cell in self.find(character)]
        return [*shown, *dict(self.beyond).get(characters, ())]

    def with_marks(self, marks: Mapping[str, Sequence[Position]]) -> "Map":
        """Return the map with these cells, in order, for each string of characters."""
        picture = np.where(np.isin(self.picture, list("".join(marks))), FLOOR, self.picture)
        for characters, cells in marks.items():
            for character, cell in zip(characters, cells, strict=False):
                picture[cell] = character
        rest = ((each, tuple(cells[len(each) :])) for each, cells in marks.items())
        rows = picture.view(f"U{self.width}").ravel().tolist()
        return Map(tuple(rows), tuple(each for each in rest if each[1]))

    def has_cell(self, row: int, column: int) -> bool:
        return 0 <= row < self.height and 0 <= column < self.width

    def is_open(self, row: int, column: int) -> bool:
        return self.has_cell(row, column) and self.rows[row][column] != WALL

    def distances(self, origin: Position) -> NDArray[np.int64]:
        """Return the fewest four-way moves to each cell, or NONE where there is no way."""
        stride = self.width + 2
        unseen = np.pad(self.picture != WALL, 1).ravel().tolist()
        found, layer = [NONE] * len(unseen), [(origin[0] + 1) * stride + origin[1] + 1]
        found[layer[0]], unseen[layer[0]] = 0, False
        for here in layer:
            for cell in here - stride, here + stride, here - 1, here + 1:
                if unseen[cell]:
                    found[cell], unseen[cell] = found[here] + 1, False
                    layer.append(cell)
        return np.reshape(found, (-1, stride))[1:-1, 1:-1]

    def regions(self, within: NDArray[np.bool_] | None = None) -> NDArray[np.int32]:
        """Number the connected regions of open cells, or of cells `within`. Other cells get 0."""
        from scipy.ndimage import label  # slow to load

        return np.asarray(label(self.picture != WALL if within is None else within)[0], np.int32)

    @cached_property
    def _found(self) -> dict[str, list[Position]]:
        return {}


def describe_place(cell: Position) -> str:
    """Say where a cell is in the picture, counting from 1 as a text editor does."""
    return f"line {cell[0] + 1}, character {cell[1] + 1}"


def _legend_text(legend: Sequence[Thing]) -> str:
    things = [
        f"{marks[0]}-{marks[-1]} {each.many}" if len(marks) > 1 else f"{marks} {each.name}"
        for each in legend
        if (marks := each.characters)
    ]
    return ", ".join([". floor", "# wall", "a-h starts", *things])


def _check_shape(rows: tuple[str, ...], legend: Sequence[Thing]) -> None:
    if not rows:
        raise UserError(f"it is empty. Draw it with: {_legend_text(legend)}.")
    width = max(map(len, rows))
    if max(len(rows), width) > MAX_SIDE:
        raise UserError(
            f"it has {len(rows):,} × {width:,} cells. The limit is {MAX_SIDE} × {MAX_SIDE}."
        )
    for number, line in enumerate(rows, 1):
        if len(line) != len(rows[0]):
            raise UserError(
                f"line {number} has {len(line)} cells, but line 1 has {len(rows[0])}. "
                "Make every line the same length."
            )


def _check_characters(rows: tuple[str, ...], legend: Sequence[Thing]) -> None:
    known = FLOOR + WALL + AGENT_LETTERS + "".join(each.characters for each in legend)
    unknown = re.compile(f"[^{re.escape(known + known.upper())}]")
    for row, line in enumerate(rows):
        if found := unknown.search(line):
            place = describe_place((row, found.start()))
            raise UnknownCharacterError(
                f"{place} is {found[0]!r}. Use only: {_legend_text(legend)}.", found[0]
            )


def _check_sequence(parsed: Map, names: str, kind: str) -> None:
    """Check that each name appears at most once, and that none is skipped."""
    present = [name for name in names if parsed.find(name)]
    for name, expected in zip(present, names, strict=False):
        if name != expected:
            raise UserError(
                f"there is a {kind} {name!r} but no {expected!r}. Name them in order, without gaps."
            )
        if len(cells := parsed.find(name)) > 1:
            raise UserError(
                f"{kind} {name!r} appears again at {describe_place(cells[1])}. Keep only one."
            )


def _check_owners(parsed: Map, thing: Thing) -> None:
    marks, agents = thing.characters, len(parsed.starts)
    if (count := len(parsed.find_each(marks))) < agents:
        raise UserError(f"agent {agent_label(count)} has no {thing.name}. Add a {marks[count]!r}.")
    if count > agents:
        raise UserError(
            f"{thing.name} {marks[agents]!r} has no owner. "
            f"Remove it, or add a start {AGENT_LETTERS[agents]!r}."
        )


# What a map's cells hold at the start of each episode, in the form that the rules read


CODE: TypeAlias = np.uint16
CELL: TypeAlias = np.int32


class Terrain(NamedTuple):
    cells: NDArray[CODE]  # the code of what each cell holds
    # Lists of cells, end to end: each thing's starting cells, and then all open cells.
    places: NDArray[CELL]
    bounds: NDArray[np.int64]  # where each of those lists starts, and where the last ends
    starts: NDArray[np.int64]  # each agent's cell


def first_codes(legend: Sequence[Thing], in_crowd: bool) -> tuple[int, ...]:
    """Return the first code that each thing has in a cell, and then the first unused code."""
    return tuple(accumulate((each.kinds(in_crowd) for each in legend), initial=grid.FIRST_THING))


def map_part(cells: NDArray[CODE], layout: Map) -> NDArray[CODE]:
    """Return a view of (rows, columns), without the border."""
    return cells.reshape(-1, grid.STRIDE)[1:-1, 1 : layout.width + 1]


@lru_cache(maxsize=16)
def terrain_of(layout: Map, legend: tuple[Thing, ...]) -> Terrain:
    cells = np.full((layout.height + 2) * grid.STRIDE, grid.WALL, CODE)
    inside, codes = map_part(cells, layout), first_codes(legend, is_crowd(len(layout.starts)))
    inside[layout.picture != WALL], parts = grid.EMPTY, []
    for thing, (first, last) in zip(legend, pairwise(codes), strict=True):
        if thing.is_numbered:
            beyond = dict(layout.beyond).get(thing.characters, ())
            marked = [*map(layout.find, thing.characters), *([cell] for cell in beyond)]
            for code, found in enumerate(marked, first):
                for cell in found:
                    inside[cell] = code
        else:
            inside[layout.picture == thing.characters] = first
        parts.append(np.flatnonzero((first <= cells) & (cells < last)))
    parts.append(np.flatnonzero(cells != grid.WALL))
    starts = np.array([grid.cell_at(*start) for start in layout.starts], np.int64)
    places = np.concatenate(parts).astype(CELL)
    return Terrain(cells, places, np.cumsum([0, *map(len, parts)]), starts)


@lru_cache(maxsize=16)
def map_of(codes: bytes, width: int, starts: tuple[int, ...], legend: tuple[Thing, ...]) -> Map:
    """Return the picture of a map, given the code of each cell in reading order."""
    cells = np.frombuffer(codes, CODE).reshape(-1, width)
    picture = np.where(cells == grid.WALL, WALL, FLOOR)
    marks = {AGENT_LETTERS: [grid.position(cell) for cell in starts]}
    bounds = pairwise(first_codes(legend, is_crowd(len(starts))))
    for thing, (first, last) in zip(legend, bounds, strict=True):
        there = (first <= cells) & (cells < last)
        if len(thing.characters) > 1:
            in_order = np.argwhere(there)[np.argsort(cells[there])]
            marks[thing.characters] = [(row, column) for row, column in in_order.tolist()]
        elif thing.characters:
            picture[there] = thing.characters
    return Map(tuple(picture.view(f"U{width}").ravel().tolist())).with_marks(marks)


@lru_cache(maxsize=16)
def floors_of(layout: Map) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Return a list of empty cells, and for each agent the range of it that the agent can reach."""
    empty = np.isin(layout.picture, [FLOOR, *AGENT_LETTERS])
    for characters, beyond in layout.beyond:
        empty[tuple(np.transpose(beyond))] = characters == AGENT_LETTERS
    cells, bounds = np.zeros(0, np.int64), np.zeros((len(layout.starts), 2), np.int64)
    for agent, start in enumerate(layout.starts):
        if not bounds[agent].any():
            reached = layout.distances(start) != NONE
            rows, columns = cast(Any, np.nonzero(reached & empty))
            sharers = [reached[each] for each in layout.starts]
            bounds[sharers] = len(cells), len(cells) + len(rows)
            cells = np.append(cells, grid.cell_at(rows, columns))
    return cells, bounds


@lru_cache(maxsize=16)
def goal_distances(layout: Map) -> list[list[float]]:
    """Return the steps from each start to each goal."""
    return [
        [math.inf if found[goal] == NONE else found[goal] for goal in layout.goals]
        for found in map(layout.distances, layout.starts)
    ]
