"""Steps of a run as columns of numbers, with a row for each step and agent."""

from copy import copy
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.engine import grid
from sim.engine.tables import build_tables, used_rows
from sim.history.timeline import Timeline
from sim.learners.external.encodings import Form
from sim.running.external import ExternalRun
from sim.running.recording import Columns, Recording, Taps, episodes_of, field_taps
from sim.running.simulation import Simulation
from sim.running.state import State
from sim.support.errors import UserError

MOST_ROWS = 20_000_000  # about 2 GB
_MOST_OBSERVED_BYTES = 2 << 30
_OBSERVED = "observation", "action_mask", "next_observation", "next_action_mask"


def trajectory(timeline: Timeline, steps: int, form: Form | None = None) -> Columns:
    """Advance the timeline, and return the steps taken. Edits that lie ahead are applied."""
    simulation, last = timeline.simulation, timeline.step + steps
    blank = _columns(simulation, Recording(simulation, _taps(simulation)).take())
    table = {name: np.empty(0, each.dtype) for name, each in blank.items()}
    observed = _Replay(simulation, form).blank if form else {}
    row_bytes = sum(each.itemsize * prod(each.shape[1:]) for each in observed.values())
    most = min(MOST_ROWS, _MOST_OBSERVED_BYTES // max(row_bytes, 1))
    if (rows := steps * len(simulation.agents)) > most:
        raise UserError(
            f"a trajectory holds at most {most:,} rows, not {rows:,}. Take it in parts."
        )
    table, filled = table | observed, 0
    while timeline.step < last:
        stop = min(last, timeline.playhead.next_edit_step(timeline.log))
        recording, count = Recording(simulation, _taps(simulation)), len(simulation.agents)
        replay = _Replay(simulation, form) if form else None
        if replay and replay.blank["observation"].shape != observed["observation"].shape:
            raise UserError(
                f"the edit at step {timeline.step:,} changes the shape of the observations. "
                "End one trajectory there, and start another."
            )
        # An edit of the map can bring more agents.
        if (rows := filled + (last - timeline.step) * count) > len(table["step"]):
            table = {name: _lengthened(each, rows) for name, each in table.items()}
        while timeline.step < stop:
            taken = min(recording.room, stop - timeline.step)
            with recording.running():
                timeline.advance(taken)
            part = {
                name: each[filled : filled + taken * count].reshape(taken, count, *each.shape[1:])
                for name, each in table.items()
            }
            for name, each in _columns(simulation, recording.take()).items():
                part[name][:] = each
            if replay:
                replay.fill(part)
            filled += taken * count
    return {name: each[:filled] for name, each in table.items()}


class _Replay:
    """Takes a run's actions again in a copy of its world, by the code that PettingZoo uses."""

    def __init__(self, simulation: Simulation, form: Form) -> None:
        twin, state = copy(simulation), simulation.state
        no_tables = build_tables(used_rows(state.tables)[:0])
        twin.state = State(state.scenario, state.data.copy(), no_tables, state.blueprint)
        twin.world.stale = True
        self._run, self._is_dict = ExternalRun(twin, form), form.name == "dict"
        self._run.observe()
        columns = zip(_OBSERVED, 2 * self._observe(), strict=True)
        self.blank = {name: each[:0].copy() for name, each in columns}  # columns with no rows

    def fill(self, part: Columns) -> None:
        """Write the observations for the actions in `part`. Its columns are (steps, agents, …)."""
        before, mask_before, after, mask_after = (part[name] for name in _OBSERVED)
        run, seen = self._run, self._observe()
        for step, actions in enumerate(part["action"].tolist()):
            if run.world.over:
                run.reset()
                seen = self._observe()
            before[step], mask_before[step] = seen
            run.step(actions)
            after[step], mask_after[step] = seen = self._observe()

    def _observe(self) -> tuple[NDArray[Any], NDArray[Any]]:
        encoding = self._run.encoding
        seen = encoding.inputs if self._is_dict else encoding.encode(range(len(encoding.masks)))
        return seen, encoding.masks


def _lengthened(column: NDArray[Any], rows: int) -> NDArray[Any]:
    longer = np.empty((rows, *column.shape[1:]), column.dtype)
    longer[: len(column)] = column
    return longer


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
        columns[f"{name}_" if name in columns or name in _OBSERVED else name] = each
    return columns
