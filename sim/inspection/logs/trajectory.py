"""Steps of a run as columns of numbers, with a row for each step and agent."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.engine import grid
from sim.history.timeline import Timeline
from sim.running.recording import Columns, Recording, Taps, episodes_of, field_taps
from sim.running.simulation import Simulation
from sim.support.errors import UserError

MOST_ROWS = 20_000_000  # about 2 GB


def trajectory(timeline: Timeline, steps: int) -> Columns:
    """Advance the timeline, and return the steps taken. Edits that lie ahead are applied."""
    simulation, last = timeline.simulation, timeline.step + steps
    rows = steps * len(simulation.agents)
    if rows > MOST_ROWS:
        raise UserError(
            f"a trajectory holds at most {MOST_ROWS:,} rows, not {rows:,}. Take it in parts."
        )
    blank = _columns(simulation, Recording(simulation, _taps(simulation)).take())
    table, filled = {name: np.empty(rows, each.dtype) for name, each in blank.items()}, 0
    while timeline.step < last:
        stop = min(last, timeline.playhead.next_edit_step(timeline.log))
        recording, count = Recording(simulation, _taps(simulation)), len(simulation.agents)
        # An edit of the map can bring more agents.
        if (rows := filled + (last - timeline.step) * count) > len(table["step"]):
            table = {name: np.resize(each, rows) for name, each in table.items()}
        while timeline.step < stop:
            taken = min(recording.room, stop - timeline.step)
            with recording.running():
                timeline.advance(taken)
            for name, each in _columns(simulation, recording.take()).items():
                table[name][filled : filled + taken * count].reshape(taken, count)[:] = each
            filled += taken * count
    return {name: each[:filled] for name, each in table.items()}


def _taps(simulation: Simulation) -> Taps:
    world, agents = "step episode episode_step over terminated", "index action reward cell events"
    taps = field_taps(simulation, world, agents) | {"mixed_reward": simulation.turns["reward"]}
    gauges = (each.name for each in simulation.world.gauges)
    return taps | {f"gauge {name}": simulation.agents[name] for name in gauges}


def _columns(simulation: Simulation, seen: Columns) -> dict[str, NDArray[Any]]:
    """Return each column as (steps, agents), or as (steps, 1) where all agents share it."""
    cells: Any = np.ascontiguousarray(seen["cell"])
    events, world = np.ascontiguousarray(seen["events"]), simulation.world
    columns: dict[str, Any] = {
        "step": seen["step"][:, None],
        "episode": episodes_of(seen)[:, None],
        "episode_step": seen["episode_step"][:, None],
        "agent": seen["index"],
        **{name: seen[name] for name in ("action", "reward", "mixed_reward")},
        "row": grid.row_of(cells),
        "column": grid.column_of(cells),
        "terminated": (seen["terminated"] != 0)[:, None],
        "truncated": (seen["over"] > seen["terminated"])[:, None],
    }
    own = [(each.name, seen[f"gauge {each.name}"]) for each in world.gauges]
    own += [(each.name, events & bit != 0) for bit, each in world.event_bits().items()]
    for name, each in own:
        # A world may use the name of one of our columns.
        columns[f"{name}_" if name in columns else name] = each
    return columns
