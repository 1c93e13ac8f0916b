"""Makes random maps from a seed, on which every agent can reach everything."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from random import Random
from typing import TypeVar

from sim.engine.layout import AGENT_LETTERS, MAX_AGENTS, MAX_PARTIES, is_crowd
from sim.plugins.built_in import WORLDS
from sim.plugins.plugin import WorldPlugin
from sim.scenarios.reading import read_map, read_scenario
from sim.scenarios.scenario import Scenario
from sim.support.errors import UserError, known_name, within
from sim.support.settings import SEED, Setting, Value
from sim.worlds.contract.declarations import Thing
from sim.worlds.contract.mapless import usual_map
from sim.worlds.contract.maps import FLOOR, MAX_SIDE, WALL, Map, Position
from sim.worlds.contract.population import POPULATION

Item = TypeVar("Item")

_MOST_CELLS = MAX_SIDE**2
_ATTEMPTS = 20
_SPARE = "spare_"


def map_options(world: WorldPlugin, like: Map | None = None) -> dict[str, Setting]:
    """Return the options of a world's random map. Their defaults come from `like`, or its own."""
    usual = like or read_map(usual_map(world.code), world)
    agents = len(usual.starts)
    found = [
        Setting("rows", "the map's height", usual.height, 1, MAX_SIDE),
        Setting("columns", "the map's width", usual.width, 1, MAX_SIDE),
        Setting("agents", "how many agents", agents, 1, MAX_AGENTS),
        Setting("walls", "how many walls", len(usual.find(WALL)), 0, _MOST_CELLS),
    ]
    for thing in world.code.legend:
        marks, count = thing.characters, len(usual.find_each(thing.characters))
        name = _option_name(thing)
        if len(marks) == 1:
            found.append(Setting(name, f"the count of {thing.many}", count, 0, _MOST_CELLS))
        elif marks and not thing.owned:
            words = f"{thing.many} beyond one for each agent"
            found.append(Setting(name, words, max(count - agents, 0), 0, len(marks) - 1))
    return {each.name: each for each in found}


def random_scenario(world: str | WorldPlugin, seed: int = 0, /, **chosen: Value) -> Scenario:
    """Return the world's usual scenario on a random map. `map_options` lists the options."""
    plugin = WORLDS[known_name("world", world, WORLDS)] if isinstance(world, str) else world
    seed, parts = int(SEED.parse(seed)), map_options(plugin)
    counts = {name: int(each.default_in(plugin.name)) for name, each in parts.items()}
    others = {name: part for each in WORLDS.values() for name, part in map_options(each).items()}
    known, asked = others | parts | {POPULATION.name: POPULATION}, dict[str, int]()
    for given, value in chosen.items():
        name = known_name("part of a map", given, known)
        count = int(known[name].parse(value))
        if (name := "agents" if name == POPULATION.name else name) in asked:
            raise UserError(f"the number of {name} is given twice. Keep only one.")
        if count and name not in parts:
            raise UserError(f"the {plugin.name} world has no {name}. Leave it out.")
        asked[name] = count
    agents = asked.get("agents", counts["agents"])
    counts = (_scaled(counts, asked) if is_crowd(agents) else counts) | asked
    recipe = ", ".join(f"{name} {count}" for name, count in counts.items() if count)
    with within("random map"):
        layout = _draw_map(Random(seed), plugin, counts | {"agents": min(agents, MAX_PARTIES)})
    document = {"world": plugin.name, "map": str(layout), "description": f"A random map: {recipe}."}
    loaded = [] if plugin.built_in else [plugin]
    name = f"random-{plugin.name}-{seed}"
    return read_scenario({**document, "population": agents}, name, loaded)


def _scaled(usual: dict[str, int], asked: dict[str, int]) -> dict[str, int]:
    """Return a crowd's counts: as much room for each agent as usual, and as thickly strewn."""
    if spare := [name for name in asked if name.startswith(_SPARE) and asked[name]]:
        raise UserError(f"a crowd has no {spare[0]}, but one for each agent. Leave it out.")
    stretch = math.sqrt(asked["agents"] / usual["agents"])
    sides = {
        side: asked.get(side, min(round(usual[side] * stretch), MAX_SIDE))
        for side in ("rows", "columns")
    }
    growth = math.prod(sides[side] / usual[side] for side in sides)
    counts = {name: 0 if name.startswith(_SPARE) else count for name, count in usual.items()}
    return {name: round(count * growth) for name, count in counts.items()} | sides


def on_random_map(scenario: Scenario, seed: int) -> Scenario:
    """Return the scenario on the random map of a seed, with the size and counts of its own map."""
    world = scenario.world_plugin
    options = map_options(world, scenario.map).items()
    counts = {name: each.default_in(world.name) for name, each in options}
    drawn = random_scenario(world, seed, **counts)
    name, settings = f"{scenario.name}-random-{seed}", {**scenario.settings, "new_maps": False}
    return replace(
        scenario, name=name, map=drawn.map, description=drawn.description, settings=settings
    )


def _option_name(thing: Thing) -> str:
    name = thing.many.replace(" ", "_")
    return _SPARE + name if len(thing.characters) > 1 else name


def _draw_map(random: Random, world: WorldPlugin, counts: dict[str, int]) -> Map:
    rows, columns, walls = counts["rows"], counts["columns"], counts["walls"]
    numbered, things = "", AGENT_LETTERS[: counts["agents"]]
    for thing in world.code.legend:
        marks, count = thing.characters, counts.get(_option_name(thing), 0)
        if len(marks) <= 1:
            things += marks * count
        elif (count := count + counts["agents"]) > len(marks):
            raise UserError(
                f"{count} {thing.many} are over the limit of {len(marks)}. Ask for fewer."
            )
        else:
            numbered += marks[:count]
    goal_count, goals_block = len(numbered), world.code.exclusive_goals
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
            shown = dict.fromkeys(free, FLOOR) | dict(zip(goals, numbered, strict=True))
            shown |= zip((cell for cell in free if cell not in goals), things, strict=False)
            for thing in world.code.legend:
                if thing.cluster > 1 and len(thing.characters) == 1:
                    _form_clusters(random, shown, thing.characters, thing.cluster)
            text = "".join(shown.get(cell, WALL) for cell in cells)
            return Map(tuple(text[row * columns : (row + 1) * columns] for row in range(rows)))
    raise UserError("goals keep blocking the way to other goals. Make the map larger or more open.")


def _form_clusters(random: Random, shown: dict[Position, str], mark: str, size: int) -> None:
    """Move the things with this mark into clusters of `size`, with gaps between if possible."""
    scattered = [cell for cell, there in shown.items() if there == mark]
    shown.update(dict.fromkeys(scattered, FLOOR))
    floor = _shuffled(random, (cell for cell, there in shown.items() if there == FLOOR))
    apart, left = set(floor), len(scattered)
    for first in (cell for cell in floor if cell in apart):
        cluster, edge = list[Position](), [first]
        while edge and len(cluster) < min(size, left):
            cluster.append(_pop_random(random, edge))
            edge += sorted(apart.intersection(_neighbours(cluster[-1])).difference(cluster, edge))
        if len(cluster) == min(size, left):
            shown.update(dict.fromkeys(cluster, mark))
            apart.difference_update(cluster, edge)
            left -= len(cluster)
    shown.update(dict.fromkeys([cell for cell in floor if shown[cell] == FLOOR][:left], mark))


def _open_cells(random: Random, cells: list[Position], walls: int) -> set[Position]:
    """Choose connected open cells. Every choice is equally likely, unless walls are very many."""
    for _ in range(_ATTEMPTS):
        kept = set(_shuffled(random, cells)[walls:])
        if _connected(kept):
            return kept
    return _pruned_tree(random, cells, walls)


def _pruned_tree(random: Random, cells: list[Position], walls: int) -> set[Position]:
    """Turn leaves of a random spanning tree into walls. That never disconnects the open cells."""
    branches: dict[Position, set[Position]] = {cell: set() for cell in cells}
    root = _pop_random(random, cells.copy())
    edges = [(root, cell) for cell in _neighbours(root)]
    while edges:
        parent, child = _pop_random(random, edges)
        if child in branches and not branches[child]:
            branches[parent].add(child)
            branches[child].add(parent)
            edges += [(child, cell) for cell in _neighbours(child)]
    leaves = [cell for cell in cells if len(branches[cell]) == 1]
    for _ in range(walls):
        leaf = _pop_random(random, leaves)
        (parent,) = branches.pop(leaf)
        branches[parent].remove(leaf)
        if len(branches[parent]) == 1:
            leaves.append(parent)
    return set(branches)


def _goals_out_of_the_way(free: list[Position], count: int) -> list[Position]:
    """Choose goals that do not block any path, as an agent stops at the first goal it enters."""
    goals: list[Position] = []
    floor = set(free)
    for cell in free:
        rest = floor - {cell}
        reachable = all(rest.intersection(_neighbours(goal)) for goal in (*goals, cell))
        if reachable and _connected(rest):
            goals.append(cell)
            floor = rest
            if len(goals) == count:
                break
    return goals


def _connected(cells: set[Position]) -> bool:
    unseen = cells.copy()
    frontier = [unseen.pop()]
    while frontier:
        found = unseen.intersection(_neighbours(frontier.pop()))
        unseen -= found
        frontier += found
    return not unseen


def _neighbours(cell: Position) -> Iterator[Position]:
    row, column = cell
    yield from ((row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1))


# Only random() gives the same numbers in every version of Python, so avoid shuffle and choice.
def _shuffled(random: Random, cells: Iterable[Position]) -> list[Position]:
    return sorted(sorted(cells), key=lambda _: random.random())


def _pop_random(random: Random, items: list[Item]) -> Item:
    return items.pop(int(random.random() * len(items)))
