"""Mabu's world: robots on limited energy bring trash to collecting places.

Robots act in a random order and block each other. Entering a trash cell with a free hand picks
the piece up. Entering a place delivers all that is held, and pays the place's owner. A step that
ends on a charger restores some energy. With `regrow`, which is ours, trash comes back.
"""

from collections.abc import Mapping, Sequence
from types import MappingProxyType

import numpy as np

from sim.engine import grid
from sim.engine.layout import (
    DERIVED,
    FIXED,
    MAX_AGENTS,
    MAX_PARTIES,
    NONE,
    OTHERS,
    TRACE,
    Agent,
    agent_label,
)
from sim.records.fields import Span, field, span
from sim.support.settings import Setting, Value, reward_setting
from sim.worlds.contract import declarations
from sim.worlds.contract.base import World, agents_text
from sim.worlds.contract.declarations import Action, Event, Sense, SenseKey, Tally, Task, Thing
from sim.worlds.contract.maps import GOAL_NAMES, Map
from sim.worlds.garbage import senses

FORWARD, TURN_RIGHT, TURN_LEFT, WAIT = range(4)
TRASH, CHARGER = "*+"
_MOST_ENERGY = 1_000_000
_LOW_ENERGY = 30
_FIRST_PLACE = grid.FIRST_THING + 2  # the code of the first robot's place
_FACTOR_BITS = 48  # with this precision, `_battery_level` is exact up to _MOST_ENERGY


class Robot(Agent):
    energy: int = field(0, 0, "energy")
    held: int = field(0, 0, "capacity")
    stranded: bool = field(False, role=TRACE)
    brought: Span[int] = span(0, MAX_PARTIES, role=TRACE, low=0)  # to each party's place
    energy_before: int = field(0, role=TRACE)
    trash_before: int = field(NONE, role=TRACE)  # the cell of the nearest piece when it chose
    searched_from: int = field(NONE, role=DERIVED)  # the cell in which the next four were found
    nearest_trash: int = field(0, role=DERIVED)
    # The `direction` of the nearest trash, the nearest charger and each place, for every heading.
    to_trash: int = field(0, role=DERIVED)
    to_charger: int = field(0, role=DERIVED)
    to_places: Span[int] = span(0, MAX_PARTIES, role=DERIVED, dtype=np.uint8)
    blocked_sides: int = field(0, role=DERIVED)  # in a crowd, when it last sensed


def _facing(robot: Robot, directions: int) -> int:
    """Return the direction for the way that a robot faces, of those for every heading."""
    return directions >> 2 * robot.heading & 3


class Garbage(World[Robot]):
    """Robots on batteries deliver trash, and each place pays its owner."""

    # The paper's map is lost. Of about 1,000 maps, this gave the results nearest to the paper's.
    default_map = """
        ..b..+...
        .........
        ....*...2
        .1*..#.**
        .*.......
        ......***
        ..*#....*
        ..*..#...
        ....#.a..
    """
    map_description = (
        "Mabu's task, on a map calibrated to the paper's results: two robots, 11 pieces of trash."
    )
    legend = (
        Thing("trash", TRASH, colour="grey", plural="trash"),
        Thing("charger", CHARGER, colour="green"),
        Thing("collecting place", GOAL_NAMES, owned=True),
    )
    actions = (
        Action("forward", did="went forward", tried="go forward", keys=("Up",), forward=True),
        Action("right", did="turned right", tried="turn right", keys=("Right",), turn=1),
        Action("left", did="turned left", tried="turn left", keys=("Left",), turn=-1),
        Action("wait", did="waited", keys=("Enter", "Down")),
    )
    agent_class = Robot
    settings = (
        Setting("energy", "a full battery, as at the start", 100, 1, _MOST_ENERGY, fixed=True),
        Setting("forward_cost", "energy to go forward, blocked or not", 3, 0, _MOST_ENERGY),
        Setting("turn_cost", "energy to turn", 1, 0, _MOST_ENERGY),
        Setting("wait_cost", "energy to wait", 0, 0, _MOST_ENERGY),
        Setting("charge_rate", "most energy gained in a step on a charger", 10, 0, _MOST_ENERGY),
        Setting("low_energy", "energy below this is seen as low", _LOW_ENERGY, 0, _MOST_ENERGY),
        Setting("high_energy", "energy above this is seen as high", 70, 0, _MOST_ENERGY),
        Setting("capacity", "pieces that a robot can hold", 2, 1, 99, fixed=True),
        reward_setting("pickup_reward", "reward for picking up a piece", 10.0),
        reward_setting("delivery_reward", "reward to a place's owner for each piece", 100.0),
        reward_setting("charge_reward", "reward for each unit of energy gained", 0.1),
        Setting("regrow", "the chance in each step that a piece comes back to its cell", 0.0),
        Setting("start_at_place", "whether robots start at their own places", False, fixed=True),
    )
    setting_defaults = MappingProxyType({"episodes": 5000})
    ties_in_reading_order = interchangeable_agents = True
    events = (
        Event("hit-wall", "was blocked by a wall", stops=False, failure=True),
        Event("blocked", "was blocked by another agent", failure=True),
        Event("too-tired", "had too little energy to act", stops=False, failure=True),
        Event("pick-up", "picked up trash"),
        Event("delivery-own", "delivered to its own place"),
        Event("delivery-other", "delivered to another's place"),
        Event("charged", "charged", stops=False),
        Event("stranded", "became stranded"),
    )
    tallies = (
        Tally("delivered", "delivered in total", "delivered to {}'s place", line="to {}"),
        Tally("stranded", "ends stranded", "{} ends stranded", share=True),
    )
    gauges = (declarations.Gauge("energy", "energy_before", _LOW_ENERGY),)
    headline, curve_title, cost_name = "delivered", "Trash delivered per episode", "trash left"
    default_learner = "symbiotic"
    reward_scale = 100.0

    setting_start_at_place: bool = field(False, role=FIXED)  # The scenario gives it.
    saw_no_trash: bool = field(False, role=TRACE)  # when the robots last chose
    level_factor: int = field(0, role=DERIVED)  # see `_battery_level`
    directions: Span[int] = span(0, 9, role=DERIVED)  # for each `bearing`
    costs: Span[int] = span(0, 4, role=DERIVED)  # of each action
    order: Span[int] = span(0, MAX_AGENTS, role=DERIVED)  # in which the robots act in this step
    place_cells: Span[int] = span(0, MAX_AGENTS, role=DERIVED)

    def senses(self) -> Sequence[Sense]:
        return senses.inputs(self.agent_count, self.setting("capacity"))

    def tasks(self) -> Sequence[Task]:
        return senses.tasks(self.agent_count)

    def observed(self, agent: int) -> Sequence[SenseKey]:
        return senses.in_table_order(self.party_count)

    def local_senses(self) -> Sequence[SenseKey]:
        return [("held", 0), ("battery", 0), ("stranded", 0)]

    @classmethod
    def map_problems(cls, layout: Map) -> Sequence[str]:
        regions = layout.regions()
        starts = [regions[cell] for cell in layout.starts]
        places = [regions[cell] for cell in layout.goals]
        found = [
            f"{agent_label(starts.index(region))} cannot reach any collecting place."
            for region in dict.fromkeys(starts)
            if region not in places
        ] + [
            f"No agent can reach {senses.place_name(owner)}."
            for owner, region in enumerate(places)
            if region not in starts
        ]
        if set(starts).isdisjoint(regions[layout.picture == TRASH].tolist()):
            found.append("There is no trash that an agent can reach.")
        return found

    def needs_upkeep(self) -> bool:
        return bool(self.setting("regrow"))

    def reset(self) -> None:
        for robot in self.agents:
            robot.energy, robot.held, robot.stranded = self.setting("energy"), 0, False
            robot.searched_from = NONE
            for party in range(self.party_count):
                robot.brought[party] = 0
        if self.setting("new_maps"):
            for number in range(self.agent_count):
                cell = self.starting_cell("collecting place", number)
                self.place_cells[self.which(cell, "collecting place")] = cell
        if self.setting("start_at_place"):
            for robot in self.agents:
                robot.cell = self.place_cells[robot.index]

    def act(self) -> None:
        self.saw_no_trash = not self.has(self.agents[0].nearest_trash, "trash")
        self._shuffle_order()
        for turn in range(self.agent_count):
            robot = self.agents[self.order[turn]]
            robot.energy_before, robot.trash_before = robot.energy, robot.nearest_trash
            self._perform(robot)
            if self.has(robot.cell, "charger"):
                self._charge(robot)
            stranded = self._is_stranded(robot)
            self._note_if(robot, "stranded", stranded > robot.stranded)
            robot.stranded = stranded
        if self.setting("regrow"):
            self._regrow()

    def _shuffle_order(self) -> None:
        for index in range(self.agent_count):
            other = self.below(index + 1)
            self.order[index] = self.order[other]
            self.order[other] = index

    def _perform(self, robot: Robot) -> None:
        cost = self.costs[robot.action]
        is_able = cost <= robot.energy  # Multiplying by this is faster than an `if`.
        self._note_if(robot, "too-tired", not is_able)
        robot.energy -= cost * is_able
        turn = int(robot.action == TURN_RIGHT) - int(robot.action == TURN_LEFT)
        robot.heading = (robot.heading + turn * is_able) & 3
        if is_able & (robot.action == FORWARD):
            self._go_forward(robot)

    def _go_forward(self, robot: Robot) -> None:
        ahead = grid.neighbour(robot.cell, robot.heading)
        if self.is_wall(ahead):
            self.note(robot, "hit-wall")
        elif self.agents_in(ahead):
            self.note(robot, "blocked")
        else:
            self._place_agent(robot, ahead)
            owner = self.which(ahead, "collecting place")
            if self.has(ahead, "trash") and robot.held < self.setting("capacity"):
                self.clear(ahead)
                robot.held += 1
                self.note(robot, "pick-up")
                self._pay_for_chore(robot, self.setting("pickup_reward"))
            elif owner != NONE and robot.held:
                self._deliver(robot, owner)

    def _deliver(self, robot: Robot, owner: int) -> None:
        amount, party = robot.held * self.setting("delivery_reward"), self.party_of(owner, robot)
        self.pay(robot, owner, amount)
        self.pay_task(robot, party, amount)
        self.count(self.agents[owner], "delivered", robot.held)
        robot.brought[party] += robot.held
        robot.held = 0
        self.note(robot, "delivery-own" if owner == robot.index else "delivery-other")

    def _charge(self, robot: Robot) -> None:
        gained = min(self.setting("charge_rate"), self.setting("energy") - robot.energy)
        if gained > 0:
            robot.energy += gained
            self.note(robot, "charged")
            self._pay_for_chore(robot, gained * self.setting("charge_reward"))

    def _pay_for_chore(self, robot: Robot, amount: float) -> None:
        """Pay for picking up or charging, which is the same whichever place a robot works for."""
        self.pay(robot, robot.index, amount)
        for place in range(self.goal_count):
            self.pay_task(robot, place, amount)

    def _is_stranded(self, robot: Robot) -> bool:
        return (robot.energy < self.costs[FORWARD]) & (not self.has(robot.cell, "charger"))

    def _regrow(self) -> None:
        before = self.present_count("trash")
        for number in range(self.starting_count("trash")):
            cell = self.starting_cell("trash", number)
            bare = self.content(cell) == grid.EMPTY and not self.agents_in(cell)
            if bare and self.uniform() < self.setting("regrow"):
                self.put(cell, "trash")
        if self.present_count("trash") > before:
            self.stale = True
            for robot in self.agents:
                robot.nearest_trash = 0  # a cell with no trash, so that it searches again

    def sense(self, robot: Robot) -> None:
        """Set the inputs of the paper's Table 1, by their numbers there, and then our own."""
        self._find_nearest(robot)
        self._sense_neighbours(robot)  # 1 to 4
        self.set_sense(robot, "trash", _facing(robot, robot.to_trash))  # 5
        self.set_sense(robot, "charger", _facing(robot, robot.to_charger))  # 6
        for party in range(self.party_count):  # 7 and 8
            self.set_sense(robot, "place", _facing(robot, robot.to_places[party]), party)
        self.set_sense(robot, "held", robot.held)  # 9
        self.set_sense(robot, "energy", self._energy_level(robot))  # 10

        self.set_sense(robot, "heading", robot.heading)
        self.set_sense(robot, "battery", self._battery_level(robot))
        self.set_sense(robot, "stranded", self._is_stranded(robot))

    def _sense_neighbours(self, robot: Robot) -> None:
        """Sense what the cell on each side holds. Another robot looks like a wall."""
        ahead, right = grid.neighbour(0, robot.heading), grid.neighbour(0, robot.heading + 1)
        crowded = self._CROWD or self._has_neighbour(robot)
        if self._CROWD:
            robot.blocked_sides = self._blocked_sides(robot)
        self._sense_beside(robot, senses.AHEAD, robot.cell + ahead, crowded)
        self._sense_beside(robot, senses.BEHIND, robot.cell - ahead, crowded)
        self._sense_beside(robot, senses.RIGHT, robot.cell + right, crowded)
        self._sense_beside(robot, senses.LEFT, robot.cell - right, crowded)

    def _sense_beside(self, robot: Robot, side: int, cell: int, crowded: bool) -> None:
        content = self.content(cell)
        if self._CROWD and content >= _FIRST_PLACE:
            content = _FIRST_PLACE + self.party_of(content - _FIRST_PLACE, robot)
        blocked = crowded and self.agents_in(cell) > 0
        self.set_sense(robot, "beside", grid.WALL if blocked else content, side)

    def _place(self, robot: Robot, party: int) -> int:
        """Return the cell of a party's place. For the others in a crowd, it is the nearest."""
        if not self._CROWD:
            return self.place_cells[party]
        own = self.place_cells[robot.index]
        return self.nearest(robot.cell, "collecting place", own) if party == OTHERS else own

    def _energy_level(self, robot: Robot) -> int:
        level = senses.HIGH if robot.energy > self.setting("high_energy") else senses.MIDDLE
        return senses.LOW if robot.energy < self.setting("low_energy") else level

    def end_episode(self) -> float:
        for robot in self.agents:
            if robot.stranded:
                self.count(robot, "stranded")
        return float(self._undelivered())

    def _undelivered(self) -> int:
        left = self.present_count("trash")
        for robot in self.agents:
            left += robot.held
        return left

    # Shortcuts that make a step faster. None of them changes a rule.

    def derive(self) -> None:
        levels = senses.BATTERY_LEVELS << _FACTOR_BITS
        self.level_factor = levels // (self.setting("energy") + 1) + 1
        for action, name in enumerate(("forward_cost", "turn_cost", "turn_cost", "wait_cost")):
            self.costs[action] = self.setting(name)
        for bearing, directions in senses.directions_by_bearing().items():
            self.directions[bearing] = directions
        for owner, cell in enumerate(self.layout.goals):
            self.place_cells[owner] = grid.cell_at(*cell)
        for robot in self.agents:  # an edit may have given a stranded robot energy
            robot.stranded = robot.stranded and self._is_stranded(robot)

    def may_see_change(self, robot: Robot) -> bool:
        changed = (robot.energy != robot.energy_before) | (robot.heading != robot.heading_before)
        if self._CROWD:
            changed |= self._blocked_sides(robot) != robot.blocked_sides
            changed |= not self.has(robot.nearest_trash, "trash")
            return changed | (robot.cell != robot.cell_before)
        for other in self.agents:
            changed |= other.cell != other.cell_before
        return changed

    def _find_nearest(self, robot: Robot) -> None:
        """Update a robot's nearest things, but search only if they may have changed."""
        moved = robot.searched_from != robot.cell
        if moved or not self.has(robot.nearest_trash, "trash"):
            robot.nearest_trash = self.nearest(robot.cell, "trash")
            robot.to_trash = self._directions(robot, robot.nearest_trash)
        if moved:
            robot.to_charger = self._directions(robot, self.nearest(robot.cell, "charger"))
            for party in range(self.party_count):
                robot.to_places[party] = self._directions(robot, self._place(robot, party))
            robot.searched_from = robot.cell

    def _directions(self, robot: Robot, target: int) -> int:
        return self.directions[senses.bearing(robot.cell, target)]

    def _blocked_sides(self, robot: Robot) -> int:
        """Return a bit for each heading in which another robot is beside this robot."""
        sides = 0
        for heading in range(4):
            sides |= (self.agents_in(grid.neighbour(robot.cell, heading)) > 0) << heading
        return sides

    def _has_neighbour(self, robot: Robot) -> bool:
        """Say whether another robot is beside this robot. This is faster than four `agents_in`."""
        found = False
        for other in self.agents:
            gap = abs(other.cell - robot.cell)
            found |= (gap == 1) | (gap == grid.STRIDE)
        return found

    def _battery_level(self, robot: Robot) -> int:
        """Return 10 × energy // (full energy + 1), by a multiplication, as dividing is slow."""
        return robot.energy * self.level_factor >> _FACTOR_BITS

    # Descriptions

    def describe_senses(self, seen: Mapping[SenseKey, int]) -> list[str]:
        if ("beside", 0) not in seen:
            shown = {key: value for key, value in seen.items() if key != ("stranded", 0)}
            phrases = super().describe_senses(shown)
            return [*phrases, "stranded"] if seen.get(("stranded", 0)) else phrases
        declared = self.plan.sensing.senses
        return senses.describe_inputs(declared, seen, self.party_count, not self.saw_no_trash)

    def describe_episode(self) -> str:
        count = round(sum(self.tally(robot, "delivered") for robot in self.agents))
        delivered = f"{count} of {count + self._undelivered()} delivered"
        stranded = [robot.index for robot in self.agents if robot.stranded]
        return f"{delivered}; {agents_text(stranded)} stranded" if stranded else delivered

    def status(self, robot: Robot) -> dict[str, Value]:
        heading = grid.HEADING_NAMES[robot.heading]
        return {"heading": heading, "energy": robot.energy, "held": robot.held}

    def goal_cell(self, goal: int) -> int:
        return NONE if self._CROWD else grid.cell_at(*self.layout.goals[goal])
