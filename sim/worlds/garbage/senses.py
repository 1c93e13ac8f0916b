"""What a robot sees: Mabu's inputs (Table 1), and its view for each task (Table 2)."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import product

from sim.engine import grid
from sim.engine.layout import agent_label, owner_words
from sim.worlds.contract.declarations import Sense, SenseKey, Task

SIDES = ("ahead", "behind", "right", "left")
AHEAD, BEHIND, RIGHT, LEFT = range(4)
LOW, MIDDLE, HIGH = range(3)  # the values of the sense "energy"
BATTERY_LEVELS = 10
_BATTERY = tuple(f"{10 * level}–{10 * level + 10}%" for level in range(BATTERY_LEVELS))
_CONTENTS = ("nothing", "obstacle", "trash", "charger")


def place_name(owner: int) -> str:
    return f"{agent_label(owner)}'s place"


def inputs(robots: int, capacity: int) -> list[Sense]:
    places = [f"{owner} place" for owner in owner_words(robots)]
    contents = (*_CONTENTS, *places)
    beside = Sense("beside", 0, len(contents) - 1, words=contents, packing=(4, 0), agent="value")
    return [
        *(replace(beside, index=side) for side in range(len(SIDES))),
        Sense.one_of("trash", SIDES, label="nearest trash"),
        Sense.one_of("charger", SIDES),
        Sense.one_of("energy", ("low", "middle", "high")),
        Sense("held", 0, capacity, label="holding", packing=(8, 0)),
        *(
            Sense.one_of("place", SIDES, index=each, label=name, agent="index")
            for each, name in enumerate(places)
        ),
        Sense("heading", 0, 3, label="facing", words=grid.HEADING_NAMES, view="own"),
        # These two are ours, and none of the paper's views has them.
        Sense("battery", 0, BATTERY_LEVELS - 1, words=_BATTERY, view="self"),
        Sense("stranded", 0, 1, words=("no", "yes"), view="self"),
    ]


def in_table_order(parties: int) -> list[SenseKey]:
    """Return the inputs in the order of Table 1."""
    counts = {"beside": 4, "trash": 1, "charger": 1, "place": parties, "held": 1, "energy": 1}
    return [(name, index) for name, count in counts.items() for index in range(count)]


def tasks(robots: int) -> list[Task]:
    """Return the tasks of Table 2: one for each party's place, and one for charging."""
    found = []
    for party, owner in enumerate(owner_words(robots)):
        view = "beside", "trash", ("place", party), "held"
        found.append(Task(f"for {owner} benefit", view, goal=f"{owner} place", agent=party))
    return [*found, Task("charging", ("beside", "charger", "energy"))]


def direction(cell: int, heading: int, target: int) -> int:
    """Return on which side of a robot a target mostly lies. Ahead or behind wins a tie."""
    down = grid.row_of(target) - grid.row_of(cell)
    across = grid.column_of(target) - grid.column_of(cell)
    ahead, right = (across, down) if heading & 1 else (-down, across)  # facing right, or up
    if heading & 2:  # facing left, or down
        ahead, right = -ahead, -right
    lengthways, sideways = BEHIND if ahead < 0 else AHEAD, LEFT if right < 0 else RIGHT
    return sideways if abs(right) > abs(ahead) else lengthways


def bearing(cell: int, target: int) -> int:
    """Return one of nine numbers, for the side of each diagonal on which a target lies.

    Targets with the same bearing have the same `direction`, whichever way a robot faces.
    """
    down = grid.row_of(target) - grid.row_of(cell)
    across = grid.column_of(target) - grid.column_of(cell)
    falling, rising = down - across, down + across
    return 3 * (int(falling >= 0) + int(falling > 0)) + int(rising >= 0) + int(rising > 0)


def directions_by_bearing() -> dict[int, int]:
    """Return the `direction` for each bearing, with two bits for each heading."""
    middle = grid.cell_at(1, 1)
    return {
        bearing(middle, target): sum(direction(middle, it, target) << 2 * it for it in range(4))
        for target in (grid.cell_at(*each) for each in product(range(3), repeat=2))
    }


def describe_inputs(
    senses: Mapping[SenseKey, Sense], seen: Mapping[SenseKey, int], parties: int, trash_left: bool
) -> list[str]:
    contents = dict(enumerate(senses["beside", 0].words))
    beside = [
        f"{contents.get(content, '?')} {side}"
        for index, side in enumerate(SIDES)
        if (content := seen["beside", index])
    ]
    phrases = {key: senses[key].describe(value) for key, value in seen.items()}
    if ("trash", 0) in seen and not trash_left:
        phrases["trash", 0] = "no trash, which reads as ahead"
    rest = (phrases[key] for key in in_table_order(parties)[len(SIDES) :] if key in phrases)
    return [f"next to it: {', '.join(beside) or 'nothing'}", *rest]
