"""The commons, simplified from Perolat et al. (2017).

Trees that touch by a side form a grove. The more apples a grove has, the faster new apples grow,
and a grove with no apples is dead for the rest of the episode. So it pays to leave the last
apples, but only if the other agents leave them too.
"""

from collections.abc import Mapping, Sequence
from types import MappingProxyType

import numpy as np
from numpy.typing import NDArray

from sim.engine import grid
from sim.engine.layout import DERIVED, MAX_AGENTS, NONE, Agent
from sim.records.fields import Span, field, span
from sim.support.errors import UserError
from sim.support.settings import Setting, reward_setting
from sim.worlds.contract.base import World
from sim.worlds.contract.declarations import Event, Sense, SenseKey, Tally, Task, Thing
from sim.worlds.contract.maps import Map, describe_place
from sim.worlds.contract.searching import place_of

TREE = "*"
MAX_TREES = 2048
TAKE_ANY, SPARE_THE_LAST = range(2)
FEW = 2  # a grove with at most this many apples is down to its last apples
MOST_SEEN = 5  # an agent cannot count more apples than this
DIRECTIONS = ("up", "down", "left", "right")
HEADINGS = (grid.NORTH, grid.SOUTH, grid.WEST, grid.EAST)  # of the DIRECTIONS
UP, DOWN, LEFT, RIGHT = range(4)
NO_APPLE, SPARE_APPLE, LAST_APPLE = range(3)  # the values of the sense "beside"
_BESIDE = ("no apple", "an apple", "one of a grove's last apples")


def groves_of(layout: Map) -> NDArray[np.int32]:
    """Return the number of each tree's grove, from 0, with the trees in reading order."""
    trees = layout.picture == TREE
    return np.asarray(layout.regions(trees)[trees] - 1)


def _direction(down: int, right: int) -> int:
    """Return the direction of the larger part of an offset. Up or down wins a tie."""
    sideways, lengthways = RIGHT if right > 0 else LEFT, DOWN if down > 0 else UP
    return sideways if abs(right) > abs(down) else lengthways


def _numbers(count: int) -> Span[int]:
    """Declare some numbers in few bytes, as every copy of a run's state has them."""
    return span(0, count, role=DERIVED, dtype=np.int16)


class Commons(World[Agent]):
    """Apples grow back only while their grove has some left."""

    default_map = """
        a.........b
        ..*.....*..
        .***...***.
        ..*.....*..
        ...........
        ..*.....*..
        .***...***.
        ..*.....*..
        c.........d
    """
    map_description = (
        "A tragedy of the commons, in neither paper: selfish agents strip every grove."
    )
    legend = (
        Thing("apple", TREE, colour="red", cluster=MOST_SEEN),
        Thing("bare tree", shape="ring", colour="green", trace_of="apple"),
        Thing("dead tree", shape="ring", colour="grey", trace_of="apple"),
    )
    settings = (
        reward_setting("apple_reward", "reward for eating an apple", 1.0),
        Setting("regrow", "a bare tree's chance of an apple, for each in its grove", 0.02),
    )
    setting_defaults = MappingProxyType(
        {"max_steps": 200, "gamma": 0.99, "epsilon": 0.1, "epsilon_decay": 0.998, "credit": "all"}
    )
    events = (Event("apple", "ate an apple"), Event("grove-stripped", "left its grove bare"))
    tallies = (
        Tally("apples", "apples eaten", "apples eaten by {}"),
        Tally("groves", "groves alive at the end"),
    )
    interchangeable_agents = True
    rules_version = 2
    _HAS_MARKS = True  # A tree's cell has its grove's number + 1, and any other cell has 0.

    tree_groves: Span[int] = _numbers(MAX_TREES)  # each tree's grove
    grove_apples: Span[int] = _numbers(MAX_TREES)  # how many each grove has
    grown_groves: Span[int] = _numbers(MAX_TREES)  # each new apple's grove
    changing: Span[int] = _numbers(MAX_TREES + 4)  # the trees that may change in this step
    eaters: Span[int] = _numbers(MAX_AGENTS)  # the agents that ate in this step
    grown_count: int = field(0, role=DERIVED)
    # Every tree is dead and no apple is left, so nothing can change until the next episode.
    barren: bool = field(False, role=DERIVED)

    def senses(self) -> Sequence[Sense]:
        return [
            *(Sense.one_of("beside", _BESIDE, index=side) for side in range(len(DIRECTIONS))),
            Sense.one_of("apple", ("none", *DIRECTIONS), label="nearest apple"),
            Sense("grove", 0, MOST_SEEN),
        ]

    def tasks(self) -> Sequence[Task]:
        goals = {"take any": "any apple", "spare the last": "spare apples"}
        return [Task(name, ("beside", "apple", "grove"), goal=goal) for name, goal in goals.items()]

    @classmethod
    def check_map(cls, layout: Map) -> None:
        if (count := len(layout.find(TREE))) > MAX_TREES:
            raise UserError(f"it has {count:,} trees. The limit is {MAX_TREES:,}.")

    @classmethod
    def map_problems(cls, layout: Map) -> Sequence[str]:
        regions, trees, groves = layout.regions(), layout.find(TREE), groves_of(layout)
        if {regions[start] for start in layout.starts}.isdisjoint(regions[each] for each in trees):
            return ["There is no tree that an agent can reach."]
        alone = np.flatnonzero(np.bincount(groves)[groves] == 1)
        return [
            f"The tree at {describe_place(trees[each])} touches no other, so it cannot regrow."
            for each in alone[:1]
        ]

    def needs_upkeep(self) -> bool:
        return bool(self.setting("regrow"))

    def derive(self) -> None:
        for tree, grove in enumerate(groves_of(self.layout).tolist()):
            self.tree_groves[tree] = grove
        self._mark_groves()
        self._count_apples()

    def reset(self) -> None:
        if self.setting("new_maps"):
            self._find_groves()
            self._mark_groves()
        self._count_apples()

    def act(self) -> None:
        for agent in self.agents:
            self.move(agent)
        if self.barren:
            return
        eaters = 0
        for agent in self.agents:
            if self.has(agent.cell, "apple"):
                eater = agent if self.agents_in(agent.cell) == 1 else self.draw_lots(agent.cell)
                self._eat(eater)
                self.eaters[eaters], eaters = eater.index, eaters + 1
        for each in range(eaters):  # only now, so that all who eat at once are judged alike
            grove = self._grove_at(self.agents[self.eaters[each]].cell)
            if grove != NONE:
                self.grove_apples[grove] -= 1
        for each in range(eaters):
            eater = self.agents[self.eaters[each]]
            grove = self._grove_at(eater.cell)
            if grove != NONE and not self.grove_apples[grove]:
                self.note(eater, "grove-stripped")
        self._regrow()
        if eaters:
            self.barren = not self.present_count("apple")

    def _eat(self, agent: Agent) -> None:
        pay, spare = self.setting("apple_reward"), self._apples_with(agent.cell) > FEW
        self.pay(agent, agent.index, pay)
        self.pay_task(agent, TAKE_ANY, pay)
        self.pay_task(agent, SPARE_THE_LAST, pay if spare else -pay)
        self.count(agent, "apples")
        self.note(agent, "apple")
        self.clear(agent.cell)

    def _regrow(self) -> None:
        """Let each empty tree grow an apple by chance. If none grows, mark it as bare or dead."""
        for each in range(self._list_changing()):
            tree = self.changing[each]
            cell, grove = self._places[tree], self.tree_groves[tree]
            apples = self.grove_apples[grove]
            if not apples:
                if not self.has(cell, "dead tree"):
                    self.put(cell, "dead tree")
            elif not self.agents_in(cell) and self.uniform() < self.setting("regrow") * apples:
                self._grow(cell, grove)
            elif not self.has(cell, "bare tree"):
                self.put(cell, "bare tree")
        # New apples count only now, so that a grove's trees all have the same chance.
        for each in range(self.grown_count):
            self.grove_apples[self.grown_groves[each]] += 1
        self.grown_count = 0

    def _list_changing(self) -> int:
        """List the trees that have no apple and are not dead for good. Return how many they are."""
        count = 0
        for tree in range(self.starting_count("apple")):
            cell = self._places[tree]  # The trees are the first of the places.
            is_dead = self.has(cell, "dead tree") & (not self.grove_apples[self.tree_groves[tree]])
            self.changing[count] = tree  # It is overwritten unless it is counted.
            count += not (is_dead | self.has(cell, "apple"))
        return count

    def _grow(self, cell: int, grove: int) -> None:
        """Put an apple on a tree. The rules for older saved runs override this method."""
        self.put(cell, "apple")
        self.grown_groves[self.grown_count] = grove
        self.grown_count += 1

    def sense(self, agent: Agent) -> None:
        if self.barren:
            return
        for side in range(len(HEADINGS)):
            apples = self._apples_with(self.neighbour(agent.cell, HEADINGS[side]))
            beside = SPARE_APPLE if apples > FEW else LAST_APPLE if apples else NO_APPLE
            self.set_sense(agent, "beside", beside, side)
        nearest = self.nearest(agent.cell, "apple")
        down, right = self.offset(agent.cell, nearest)
        if down or right:
            self.set_sense(agent, "apple", 1 + _direction(down, right))  # 0 stands for "none"
        self.set_sense(agent, "grove", min(self._apples_with(nearest), MOST_SEEN))

    def end_episode(self) -> float:
        self.count(self.agents[0], "groves", self._living_groves())  # only the sum is shown
        return 0.0 - self.total_score()

    # Counting the apples in each grove

    def _count_apples(self) -> None:
        self.barren = False
        # A grove's number is at most its first tree's, so it is cleared before it is counted.
        for tree in range(self.starting_count("apple")):
            self.grove_apples[tree] = 0
            there = self.has(self.starting_cell("apple", tree), "apple")
            self.grove_apples[self.tree_groves[tree]] += 1 if there else 0

    def _apples_with(self, cell: int) -> int:
        """Return how many apples are in the grove of the apple in a cell, or 0 with no apple."""
        grove = self._grove_at(cell)
        apples = self.grove_apples[max(grove, 0)]
        apples = 1 if grove == NONE else apples  # A person may put an apple on the floor.
        return apples * self.has(cell, "apple")

    def _grove_at(self, cell: int) -> int:
        return self._marks[cell] - 1

    def _mark_groves(self) -> None:
        for row in range(self.row_count if self.setting("new_maps") else 0):
            for cell in range(grid.cell_at(row, 0), grid.cell_at(row, self.column_count)):
                self._marks[cell] = 0
        for tree in range(self.starting_count("apple")):
            self._marks[self._places[tree]] = self.tree_groves[tree] + 1

    def _find_groves(self) -> None:
        """Number the groves of a new map as `groves_of` does, which cannot be compiled."""
        trees, groves, count = self.starting_count("apple"), self.tree_groves, 0
        for tree in range(trees):  # At first, each tree points to an earlier one of its grove.
            groves[tree], cell = tree, self.starting_cell("apple", tree)
            for heading in grid.NORTH, grid.WEST:
                if self.has(self.neighbour(cell, heading), "apple"):
                    ours = self._first_tree(tree)
                    theirs = self._first_tree(
                        place_of(self.neighbour(cell, heading), self._places, 0, tree)
                    )
                    groves[max(ours, theirs)] = min(ours, theirs)
        for tree in range(trees):
            is_first = groves[tree] == tree
            groves[tree] = count if is_first else groves[groves[tree]]
            count += 1 if is_first else 0

    def _first_tree(self, tree: int) -> int:
        while self.tree_groves[tree] != tree:
            tree = self.tree_groves[tree]
        return tree

    def _living_groves(self) -> int:
        count = 0
        for grove in range(self.starting_count("apple")):
            if self.grove_apples[grove]:
                count += 1
        return count

    # Descriptions

    def describe_senses(self, seen: Mapping[SenseKey, int]) -> list[str]:
        if ("grove", 0) not in seen:
            return super().describe_senses(seen)
        if not (apples := seen["grove", 0]):
            return ["no apple anywhere"]
        found = ((seen["beside", index], side) for index, side in enumerate(DIRECTIONS))
        beside = ", ".join(f"{_BESIDE[kind]} {side}" for kind, side in found if kind)
        return [
            f"next to it: {beside or _BESIDE[NO_APPLE]}",
            self.plan.sensing.senses["apple", 0].describe(seen["apple", 0]),
            f"its grove has {apples}{' or more' if apples == MOST_SEEN else ''}",
        ]

    def describe_episode(self) -> str:
        eaten = round(sum(self.tally(agent, "apples") for agent in self.agents))
        groves = max(self.tree_groves.tolist()) + 1 if self.starting_count("apple") else 0
        return f"{eaten} eaten; {self._living_groves()} of {groves} groves alive"
