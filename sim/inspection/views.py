"""A view's key in words, and the names of a learner's tables."""

from sim.engine.grid import CELL_BITS, FIRST_GOAL, HEADING_NAMES, position
from sim.engine.layout import FULL_VIEW, OWN_VIEW, agent_label
from sim.scenarios.scenario import Scenario
from sim.worlds import garbage_senses as senses
from sim.worlds.goals import CELLS_PER_WORD

SIDES = ("ahead", "behind", "right", "left")
_CONTENTS = ("nothing", "obstacle", "trash", "charger")
_LEVELS = ("low", "middle", "high", "unknown")
_CELL = (1 << CELL_BITS) - 1


def table_name(scenario: Scenario, view: int) -> str:
    names = dict(enumerate(scenario.world.task_names(scenario.map)))
    return {**names, OWN_VIEW: "own cell"}.get(view, "full view")


def describe_view(
    scenario: Scenario, view: int, key: tuple[int, int], trash_left: bool = True
) -> list[str]:
    """One phrase for each input that the view holds."""
    count = len(scenario.agents)
    if scenario.world_name == "goals":
        if view != FULL_VIEW:
            return [f"itself at {position(key[0])}"]
        cells = (
            key[agent // CELLS_PER_WORD] >> agent % CELLS_PER_WORD * CELL_BITS & _CELL
            for agent in range(count)
        )
        return [f"{agent_label(agent)} at {position(cell)}" for agent, cell in enumerate(cells)]
    if view == OWN_VIEW:
        heading = HEADING_NAMES[key[0] >> CELL_BITS & 3]
        return [f"itself at {position(key[0] & _CELL)}", f"facing {heading}"]
    seen = -1 if view == FULL_VIEW else senses.task_inputs(view, count)
    inputs = dict(garbage_inputs(scenario, key[0]))
    if not trash_left:
        inputs[senses.TRASH_AT] = "no trash, which reads as ahead"
    return [words for start, words in inputs.items() if seen >> start & 1]


def garbage_inputs(scenario: Scenario, key: int) -> list[tuple[int, str]]:
    """Each of Mabu's inputs: where it starts in the key, and its reading."""
    places = [scenario.world.goal_name(place) for place in range(len(scenario.agents))]
    contents = dict(enumerate([*_CONTENTS[:FIRST_GOAL], *places]))
    cells = [contents.get(key >> senses.CELLS_AT + 4 * side & 15, "?") for side in range(4)]
    beside = [
        f"{cell} {side}" for cell, side in zip(cells, SIDES, strict=True) if cell != "nothing"
    ]
    inputs = [(senses.CELLS_AT, f"next to it: {', '.join(beside) or 'nothing'}")]
    for start, target in direction_inputs(scenario):
        inputs.append((start, f"{target} {SIDES[key >> start & 3]}"))
    inputs.append((senses.HELD_AT, f"holding {key >> senses.HELD_AT & 0xFF}"))
    inputs.append((senses.ENERGY_AT, f"energy {_LEVELS[key >> senses.ENERGY_AT & 3]}"))
    return inputs


def direction_inputs(scenario: Scenario) -> list[tuple[int, str]]:
    places = range(len(scenario.agents))
    return [
        (senses.TRASH_AT, "nearest trash"),
        (senses.CHARGER_AT, "charger"),
        *((senses.PLACES_AT + 2 * place, scenario.world.goal_name(place)) for place in places),
    ]
