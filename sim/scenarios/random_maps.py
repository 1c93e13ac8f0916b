"""Seeded random maps, on which every agent can reach everything."""

from collections.abc import Iterable, Iterator
from random import Random
from typing import TypeVar

from sim.engine.layout import AGENT_NAMES, MAX_AGENTS, MAX_GOALS
from sim.running.simulation import SEED
from sim.scenarios.scenario import Scenario
from sim.support.errors import UserError, known_name, within
from sim.support.settings import Setting, Value
from sim.worlds import WORLDS
from sim.worlds.maps import CHARGER, FLOOR, GOAL_NAMES, MAX_SIDE, TRASH, WALL, Map, Position

Item = TypeVar("Item")

_MOST_CELLS = MAX_SIDE**2
# The defaults are the sizes of the papers' tasks.
CONTENTS = {
    each.name: each
    for each in (
        Setting("rows", "the map's height", {"goals": 4, "garbage": 9}, 1, MAX_SIDE),
        Setting("columns", "the map's width", {"goals": 7, "garbage": 9}, 1, MAX_SIDE),
        Setting("agents", "how many agents", 2, 1, MAX_AGENTS),
        Setting("walls", "how many walls", {"goals": 0, "garbage": 4}, 0, _MOST_CELLS),
        Setting("trash", "pieces of trash", {"goals": 0, "garbage": 11}, 0, _MOST_CELLS),
        Setting("chargers", "how many chargers", {"goals": 0, "garbage": 1}, 0, _MOST_CELLS),
        Setting("spare_goals", "goals beyond one for each agent", 0, 0, MAX_GOALS - 1),
    )
}
_LACKING = {"goals": ("trash", "chargers"), "garbage": ("spare_goals",)}
_ATTEMPTS = 20


def random_scenario(world: str, seed: int = 0, **contents: Value) -> Scenario:
    """The world's usual scenario on a random map. CONTENTS names what can be chosen."""
    world, seed = known_name("world", world, WORLDS), int(SEED.parse(seed))
    counts = {name: int(each.default_in(world)) for name, each in CONTENTS.items()}
    for given, value in contents.items():
        name = known_name("part of a map", given, CONTENTS)
        counts[name] = int(CONTENTS[name].parse(value))
        if counts[name] and name in _LACKING[world]:
            raise UserError(f"the {world} world has no {name}. Leave it out.")
    recipe = ", ".join(f"{name} {count}" for name, count in counts.items() if count)
    with within("random map"):
        layout = _draw(Random(seed), counts, goals_block=world == "goals")
    document = {"world": world, "map": str(layout), "description": f"A random map: {recipe}."}
    return Scenario.from_document(document, f"random-{world}-{seed}")


def _draw(random: Random, counts: dict[str, int], *, goals_block: bool) -> Map:
    rows, columns, walls = counts["rows"], counts["columns"], counts["walls"]
    goal_count = counts["agents"] + counts["spare_goals"]
    if goal_count > MAX_GOALS:
        raise UserError(f"{goal_count} goals are over the limit of {MAX_GOALS}. Ask for fewer.")
    things = AGENT_NAMES[: counts["agents"]] + TRASH * counts["trash"]
    things += CHARGER * counts["chargers"]
    if (needed := walls + goal_count + len(things)) > rows * columns:
        raise UserError(
            f"{needed:,} things do not fit on {rows} × {columns} cells. "
            "Make the map larger, or ask for fewer."
        )
    cells = [(row, column) for row in range(rows) for column in range(columns)]
    for _ in range(_ATTEMPTS):
        free = _shuffled(random, _open_cells(random, cells, walls))
        goals = _goals_out_of_the_way(free, goal_count) if goals_block else free[:goal_count]
        if len(goals) == goal_count:
            shown = dict.fromkeys(free, FLOOR) | dict(zip(goals, GOAL_NAMES, strict=False))
            shown |= zip((cell for cell in free if cell not in goals), things, strict=False)
            text = "".join(shown.get(cell, WALL) for cell in cells)
            return Map(tuple(text[row * columns : (row + 1) * columns] for row in range(rows)))
    raise UserError("goals keep blocking the way to other goals. Make the map larger or more open.")


def _open_cells(random: Random, cells: list[Position], walls: int) -> set[Position]:
    """Uniform among the connected layouts, unless walls are so many that those are rare."""
    for _ in range(_ATTEMPTS):
        kept = set(_shuffled(random, cells)[walls:])
        if _connected(kept):
            return kept
    return _pruned_tree(random, cells, walls)


def _pruned_tree(random: Random, cells: list[Position], walls: int) -> set[Position]:
    """Wall up the leaves of a random spanning tree, which can never cut it in two."""
    branches: dict[Position, set[Position]] = {cell: set() for cell in cells}
    root = _take(random, cells.copy())
    edges = [(root, cell) for cell in _around(root)]
    while edges:
        parent, child = _take(random, edges)
        if child in branches and not branches[child]:
            branches[parent].add(child)
            branches[child].add(parent)
            edges += [(child, cell) for cell in _around(child)]
    leaves = [cell for cell in cells if len(branches[cell]) == 1]
    for _ in range(walls):
        leaf = _take(random, leaves)
        (parent,) = branches.pop(leaf)
        branches[parent].remove(leaf)
        if len(branches[parent]) == 1:
            leaves.append(parent)
    return set(branches)


def _goals_out_of_the_way(free: list[Position], count: int) -> list[Position]:
    """An agent stops at the first free goal that it enters, so none may lie behind another."""
    goals: list[Position] = []
    floor = set(free)
    for cell in free:
        rest = floor - {cell}
        if all(rest.intersection(_around(goal)) for goal in (*goals, cell)) and _connected(rest):
            goals.append(cell)
            floor = rest
            if len(goals) == count:
                break
    return goals


def _connected(cells: set[Position]) -> bool:
    unseen = cells.copy()
    frontier = [unseen.pop()]
    while frontier:
        found = unseen.intersection(_around(frontier.pop()))
        unseen -= found
        frontier += found
    return not unseen


def _around(cell: Position) -> Iterator[Position]:
    row, column = cell
    yield from ((row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1))


# Python promises a seed's sequence for random() alone, so nothing below uses shuffle or choice.
def _shuffled(random: Random, cells: Iterable[Position]) -> list[Position]:
    return sorted(sorted(cells), key=lambda _: random.random())


def _take(random: Random, items: list[Item]) -> Item:
    return items.pop(int(random.random() * len(items)))
