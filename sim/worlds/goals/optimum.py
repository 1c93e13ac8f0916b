"""The optimum of a goals map: the fewest steps in which every agent could have a goal.

An agent that enters a free goal stays there, so a goal can be crossed only once another agent has
claimed it. Shortest paths that ignore this give a lower bound. The search is branch and bound: it
times each assignment of goals to agents that could beat the best assignment so far.
"""

from collections.abc import Callable, Generator, Iterator
from functools import cache
from math import inf

from sim.worlds.contract.declarations import Optimum
from sim.worlds.contract.maps import WALL, Map, Position

Distances = list[list[float]]  # to each goal; infinite where there is no way
MOST_ASSIGNMENTS = 720  # enough for every assignment of six goals
_LAYERS_PER_SLICE = 128


def searching_optimum(layout: Map) -> Iterator[Optimum | None]:
    """Yield None after each short slice of work, until the answer is known."""
    columns = []
    for goal in layout.goals:
        columns.append((yield from _measuring_paths(layout, goal)))
    direct = [list(row) for row in zip(*columns, strict=True)]
    from_starts, between = direct[: len(layout.starts)], direct[len(layout.starts) :]
    shortest = _crossing_freely(from_starts, between)

    @cache
    def bound(agent: int, taken: int) -> float:
        """Return the least possible longest path, if the agents from `agent` on get free goals."""
        return min(options(agent, taken))[0] if agent < len(shortest) else 0

    def options(agent: int, taken: int) -> list[tuple[float, int]]:
        """Return (bound, goal) for each goal whose bit is not set in `taken`."""
        return [
            (max(distance, bound(agent + 1, taken | 1 << goal)), goal)
            for goal, distance in enumerate(shortest[agent])
            if not taken >> goal & 1
        ]

    least, best = bound(0, 0), inf
    assignments = _assignments(options, len(shortest), lambda steps: max(steps, least) < best)
    for count, assignment in enumerate(assignments):
        yield None if count < MOST_ASSIGNMENTS else Optimum(int(least), exact=False)
        best = min(best, _finishing_time(assignment, from_starts, between))
    yield Optimum(None if best == inf else int(best), exact=True)


def _measuring_paths(layout: Map, goal: Position) -> Generator[None, None, list[float]]:
    """Find the steps to `goal` from each start and each goal, with no other goal on the way."""
    # This is a breadth-first search. A set of cells is one integer with a bit for each cell, so
    # four shifts give the whole next layer.
    stride = layout.width + 1
    bits = [1 << row * stride + column for row, column in (*layout.starts, *layout.goals)]
    goals, ends = sum(bits[len(layout.starts) :]), sum(bits)
    picture = WALL.join(layout.rows)[::-1]
    digits = {ord(each): "0" if each == WALL else "1" for each in set(picture)}
    unseen = int(picture.translate(digits), 2)
    found = [inf] * len(bits)
    layer, steps = 1 << goal[0] * stride + goal[1], 0
    while layer:
        unseen ^= layer
        if layer & ends:
            found = [steps if layer & bit else old for bit, old in zip(bits, found, strict=True)]
            layer ^= layer & goals if steps else 0
        layer = (layer << 1 | layer >> 1 | layer << stride | layer >> stride) & unseen
        steps += 1
        if steps % _LAYERS_PER_SLICE == 0:
            yield
    return found


def _crossing_freely(from_starts: Distances, between: Distances) -> Distances:
    """Return the shortest paths if agents could walk over every goal (Floyd–Warshall)."""
    rows = [row.copy() for row in between + from_starts]
    for crossed, onward in enumerate(rows[: len(between)]):
        for row in rows:
            row[:] = [min(old, row[crossed] + rest) for old, rest in zip(row, onward, strict=True)]
    return rows[len(between) :]


def _assignments(
    options: Callable[[int, int], list[tuple[float, int]]],
    agent_count: int,
    promising: Callable[[float], bool],
    chosen: tuple[int, ...] = (),
    longest: float = 0,
) -> Iterator[tuple[int, ...]]:
    """Yield each assignment of a goal to every agent, unless its bound is no longer promising."""
    if len(chosen) == agent_count:
        yield chosen
        return
    for steps, goal in sorted(options(len(chosen), sum(1 << goal for goal in chosen))):
        if promising(steps := max(steps, longest)):
            yield from _assignments(options, agent_count, promising, (*chosen, goal), steps)


def _finishing_time(
    assignment: tuple[int, ...], from_starts: Distances, between: Distances
) -> float:
    """Return when the last goal is claimed, if each agent may wait for others to open its way.

    Two agents may enter a goal together. Whichever wins it, the other goes on from the same cell.
    """
    arrivals = [row.copy() for row in from_starts]
    improved = True
    while improved:
        improved = False
        for owner, crossed in enumerate(assignment):
            for row in arrivals:
                opened = max(row[crossed], arrivals[owner][crossed])
                for goal in assignment:
                    if opened + between[crossed][goal] < row[goal]:
                        row[goal], improved = opened + between[crossed][goal], True
    return max(row[goal] for row, goal in zip(arrivals, assignment, strict=True))
