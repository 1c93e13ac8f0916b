"""Goals scenarios from the Moving AI Lab's path-finding benchmark (Stern et al. 2019)."""

from collections.abc import Sequence
from typing import NamedTuple

from sim.engine.layout import AGENT_NAMES
from sim.scenarios.catalog import SETTINGS
from sim.scenarios.scenario import Scenario
from sim.support.errors import UserError, quoted, within
from sim.support.files import named_entries
from sim.support.settings import NAGAYUKI_DECAY, Setting, Value
from sim.worlds.maps import FLOOR, GOAL_NAMES, MAX_SIDE, WALL, Map, Position

_CELLS = dict.fromkeys(".GS", FLOOR) | dict.fromkeys("@OTW", WALL)
_COLUMNS = ("bucket", "map", "width", "height", "start x", "start y", "goal x", "goal y", "length")
_OTHER_MAP = "Give the .scen file made for this map."
# A value travels back about one cell in a few episodes, and must then settle along rival paths.
_EPISODES_PER_STEP = 50


class Task(NamedTuple):
    """One row of a .scen file."""

    line: int
    map_name: str
    start: Position
    goal: Position


def parse_map(text: str) -> Map:
    """The walls and floor of a .map file."""
    lines = _numbered(text)
    words = [line.lower().split() for _, line in lines[:4]]
    if [len(each) for each in words] != [2, 2, 2, 1] or words[3] != ["map"]:
        raise UserError(
            "this is not a Moving AI map, which starts with four lines: "
            "type octile, height H, width W, map."
        )
    header = named_entries(dict(words[:3]), "header line", ("type", "height", "width"))
    height, width = (
        _whole(name, header.get(name, ""), 1, MAX_SIDE) for name in ("height", "width")
    )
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
    return Map(tuple("".join(_CELLS[cell.upper()] for cell in row) for _, row in rows))


def parse_tasks(text: str, ground: Map, count: int, first: int = 1) -> list[Task]:
    """`count` rows of a .scen file, from its `first`."""
    lines = _numbered(text)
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
            tasks.append(_task(number, row, ground))
    return tasks


def to_scenario(ground: Map, tasks: Sequence[Task], name: str) -> Scenario:
    cells = [list(row) for row in ground.rows]
    lines: dict[Position, int] = {}
    longest = area = 0
    for task, start_name, goal_name in zip(tasks, AGENT_NAMES, GOAL_NAMES, strict=False):
        with within(f"line {task.line}"):
            for (row, column), mark in (task.start, start_name), (task.goal, goal_name):
                if (row, column) in lines:
                    raise UserError(
                        f"x {column}, y {row} already has a start or goal from line "
                        f"{lines[row, column]}, and a cell can hold only one. "
                        "Lower --agents, or choose another --first-row."
                    )
                cells[row][column], lines[row, column] = mark, task.line
            distances = ground.distances(task.start)
            if task.goal not in distances:
                raise UserError("no four-way path leads to its goal. Choose another --first-row.")
        longest, area = max(longest, distances[task.goal]), max(area, len(distances))
    agents = f"{len(tasks)} agent{'s' * (len(tasks) > 1)}"
    return Scenario.from_document(
        {
            "name": name,
            "description": f"A Moving AI map with {agents}. Any agent may claim any goal.",
            "world": "goals",
            "map": "\n".join(map("".join, cells)),
            "settings": _suited_settings(area, longest, len(tasks)),
        }
    )


def _suited_settings(area: int, distance: int, agent_count: int) -> dict[str, Value]:
    """Nagayuki's schedules, stretched to the length of the paths, and starting from ε = 1."""
    steps, episodes = SETTINGS["max_steps"], int(SETTINGS["episodes"].default_in("goals"))
    stretched = max(episodes, _EPISODES_PER_STEP * distance)
    decay = round(NAGAYUKI_DECAY ** (episodes / stretched), 9)
    # A random walk's mean time to a cell is at most 2 × edges × distance (Chandra et al. 1989).
    walk = 2 * (2 * area) * distance
    return {
        "max_steps": min(max(int(steps.default_in("goals")), walk), int(steps.high)),
        "episodes": stretched,
        # Nothing is left to chance in a lone agent's world, so there is nothing to average.
        **({"alpha": 1.0} if agent_count == 1 else {}),
        "epsilon": 1.0,
        **dict.fromkeys(("epsilon_decay", "omega_decay", "theta_decay"), decay),
    }


def _task(number: int, row: str, ground: Map) -> Task:
    words = row.split()
    if len(words) < len(_COLUMNS):
        raise UserError(f"a row has the columns {', '.join(_COLUMNS)}, not {quoted(row)}.")
    # Counted from the end, as the map's name may hold spaces.
    _, *name, width, height, start_x, start_y, goal_x, goal_y, _ = words
    if (width, height) != (str(ground.width), str(ground.height)):
        raise UserError(
            f"it is for a map of width {quoted(width)} and height {quoted(height)}, "
            f"not {ground.width} and {ground.height}. {_OTHER_MAP}"
        )
    start, goal = _cell("start", start_x, start_y, ground), _cell("goal", goal_x, goal_y, ground)
    return Task(number, " ".join(name), start, goal)


def _cell(kind: str, x: str, y: str, ground: Map) -> Position:
    column = _whole(f"{kind} x", x, 0, ground.width - 1)
    row = _whole(f"{kind} y", y, 0, ground.height - 1)
    if not ground.is_open(row, column):
        raise UserError(f"its {kind} at x {column}, y {row} is in a wall. {_OTHER_MAP}")
    return row, column


def _whole(name: str, text: str, low: int, high: int) -> int:
    return int(Setting(name, "", low, low, high).parse(text))


def _numbered(text: str) -> list[tuple[int, str]]:
    """The lines that are not blank, numbered as in an editor."""
    lines = enumerate(map(str.strip, text.splitlines()), 1)
    return [(number, line) for number, line in lines if line]
