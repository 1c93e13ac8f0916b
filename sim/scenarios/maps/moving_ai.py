"""Imports the Moving AI Lab's path-finding benchmark (Stern et al. 2019) into the goals world."""

from collections.abc import Sequence
from pathlib import PureWindowsPath
from typing import NamedTuple

from sim.engine.layout import AGENT_LETTERS
from sim.scenarios.advice import suited_settings
from sim.scenarios.reading import read_scenario
from sim.scenarios.scenario import Scenario
from sim.support.errors import UserError, counted, quoted, within
from sim.support.files import named_entries
from sim.support.settings import Setting
from sim.worlds.contract.maps import FLOOR, GOAL_NAMES, MAX_SIDE, WALL, Map, Position

_OBSTACLES = {"@": "in a wall", "O": "in a wall", "T": "in a tree", "W": "on water"}
_CELLS = dict.fromkeys(".GS", FLOOR) | dict.fromkeys(_OBSTACLES, WALL)
_COLUMNS = ("bucket", "map", "width", "height", "start x", "start y", "goal x", "goal y", "length")
_OTHER_MAP = "The row names another map, {}: give the .scen file made for this one."
_ANY_SIDE = 10**6


class MapFile(NamedTuple):
    name: str
    terrain: tuple[str, ...]  # its rows as written
    layout: Map


class ScenRow(NamedTuple):
    """One row of a .scen file, which is one agent's task."""

    line: int
    map_name: str
    start: Position
    goal: Position


def parse_map(text: str, file_name: str = "") -> MapFile:
    """Read a .map file."""
    lines = _numbered_lines(text)
    words = [line.lower().split() for _, line in lines[:4]]
    if [len(each) for each in words] != [2, 2, 2, 1] or words[3] != ["map"]:
        raise UserError(
            "this is not a Moving AI map, which starts with four lines: "
            "type octile, height H, width W, map."
        )
    header = named_entries(dict(words[:3]), "header line", ("type", "height", "width"))
    height = _whole_number("height", header.get("height", ""), 1, MAX_SIDE)
    width = _whole_number("width", header.get("width", ""), 1, MAX_SIDE)
    if len(rows := lines[4:]) != height:
        raise UserError(f"it has {len(rows):,} rows, but its height is {height}. Mend either.")
    for number, row in rows:
        if len(row) != width:
            raise UserError(f"line {number} has {len(row):,} cells, but its width is {width}.")
        for column, character in enumerate(row, 1):
            if character.upper() not in _CELLS:
                raise UserError(
                    f"line {number}, character {column} is {character!r}. "
                    f"Use only: {' '.join(_CELLS)}"
                )
    terrain = tuple(row for _, row in rows)
    layout = Map(tuple("".join(_CELLS[cell.upper()] for cell in row) for row in terrain))
    return MapFile(file_name, terrain, layout)


def parse_tasks(text: str, map_file: MapFile, count: int, first: int = 1) -> list[ScenRow]:
    """Read `count` rows of a .scen file, starting from its row `first`."""
    lines = _numbered_lines(text)
    if not lines or lines[0][1].lower().split()[0] != "version":
        raise UserError("this is not a Moving AI .scen file, which starts with a version line.")
    if len(rows := lines[first : first + count]) < count:
        raise UserError(
            f"it has {len(lines) - 1:,} rows, too few for {count} from row {first:,}. "
            "Lower --agents or --first-row."
        )
    tasks = []
    for number, row in rows:
        with within(f"line {number}"):
            tasks.append(_parse_row(number, row, map_file))
    return tasks


def to_scenario(map_file: MapFile, tasks: Sequence[ScenRow], name: str) -> Scenario:
    """Return a scenario with an agent and a goal for each task."""
    cells = [list(row) for row in map_file.layout.rows]
    lines: dict[Position, int] = {}
    regions = map_file.layout.regions()
    for task, start_name, goal_name in zip(tasks, AGENT_LETTERS, GOAL_NAMES, strict=False):
        with within(f"line {task.line}"):
            for (row, column), mark in (task.start, start_name), (task.goal, goal_name):
                if (row, column) in lines:
                    raise UserError(
                        f"x {column}, y {row} already has a start or goal from line "
                        f"{lines[row, column]}, and a cell can hold only one. "
                        "Lower --agents, or choose another --first-row."
                    )
                cells[row][column], lines[row, column] = mark, task.line
            if regions[task.goal] != regions[task.start]:
                raise UserError("no four-way path leads to its goal. Choose another --first-row.")
    agents = counted(len(tasks), "agent")
    description = f"A Moving AI map with {agents}. Any agent may claim any goal."
    picture = "\n".join(map("".join, cells))
    document = {"name": name, "description": description, "world": "goals", "map": picture}
    scenario = read_scenario(document)
    return scenario.with_assignments(suited_settings(scenario))


def _parse_row(number: int, row: str, map_file: MapFile) -> ScenRow:
    words = row.split()
    if len(words) < len(_COLUMNS):
        raise UserError(f"a row has the columns {', '.join(_COLUMNS)}, not {quoted(row)}.")
    # Counted from the end, as the map's name may hold spaces.
    _, *name, width, height, start_x, start_y, goal_x, goal_y, _ = words
    # A Windows path is split at either kind of slash.
    named = PureWindowsPath(" ".join(name)).name
    other_map = "" if named == map_file.name else _OTHER_MAP.format(quoted(named))
    size = _whole_number("width", width), _whole_number("height", height)
    if size != (actual := (map_file.layout.width, map_file.layout.height)):
        swapped = ", so the two are swapped" if size[::-1] == actual else ""
        raise UserError(
            f"it gives the map's width as {size[0]} and its height as {size[1]}, but they are "
            f"{actual[0]} and {actual[1]}{swapped}. {other_map or 'Mend those two columns.'}"
        )
    start = _parse_cell("start", start_x, start_y, map_file, other_map)
    return ScenRow(number, named, start, _parse_cell("goal", goal_x, goal_y, map_file, other_map))


def _parse_cell(kind: str, x: str, y: str, map_file: MapFile, other_map: str) -> Position:
    column = _whole_number(f"{kind} x", x, 0, map_file.layout.width - 1)
    row = _whole_number(f"{kind} y", y, 0, map_file.layout.height - 1)
    if not map_file.layout.is_open(row, column):
        letter = map_file.terrain[row][column]
        raise UserError(
            f"its {kind} at x {column}, y {row} is {_OBSTACLES[letter.upper()]} ({letter!r}), "
            f"where symbiolab's agents cannot go. {other_map or 'Choose another --first-row.'}"
        )
    return row, column


def _whole_number(name: str, text: str, low: int = 1, high: int = _ANY_SIDE) -> int:
    return int(Setting(name, "", low, low, high).parse(text))


def _numbered_lines(text: str) -> list[tuple[int, str]]:
    """Return the lines that are not blank, numbered as in an editor."""
    lines = enumerate(map(str.strip, text.splitlines()), 1)
    return [(number, line) for number, line in lines if line]
