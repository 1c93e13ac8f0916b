"""A stretch of a run as CSV: a row for each table that each agent consulted in each step.

For speed, each group of columns is made for all rows of a slice together, as a list of texts, and
the lists are then joined. A `RowCache` makes the words for each distinct case only once.
"""

import codecs
from collections.abc import Sequence
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.engine import grid, layout
from sim.engine.layout import NONE, VIEW_BITS, agent_label
from sim.engine.senses import MASK, SHIFT, WORD
from sim.history.timeline import Timeline
from sim.inspection.logs.recorded_methods import MethodInputs, RowCache, Wholes
from sim.inspection.present.choices import describe_view
from sim.inspection.present.explanation import MANNERS, event_words
from sim.inspection.replays.stretches import Stretch, replaying
from sim.inspection.wording import cells, number_cells
from sim.learners.contract.base import Learner
from sim.learners.contract.explanations import LateUpdate
from sim.plugins.failures import running_code_of
from sim.running.recording import Columns, Taps, episodes_of, field_taps
from sim.running.simulation import Simulation
from sim.running.table_keys import view_names
from sim.support.errors import UserError
from sim.support.files import replacing
from sim.support.slicing import Job

MAX_STEPS = 1_000_000
# The names of the columns
_STEP = ("step", "episode", "episode_step", "agent", "learner", "action", "manner", "epsilon")
_PLACE = ("events", "row", "column")
_TABLE = ("reward", "table", "won", "saw")
_UPDATE = ("mixed_reward", "gamma", "next_value", "target", "alpha", "old_value", "new_value")
_LATE = ("step", "action", "error", "alpha", "old_value", "new_value")

_TURN_FIELDS = "chooser table_count views allowed table combined updated"  # that shape the rows
_NOT_LATE = cells(*[None] * len(_LATE)) + b"\r\n"


def writing_step_log(
    timeline: Timeline, first: int, last: int, path: Path, slice_seconds: float | None = None
) -> Job[None]:
    """Write steps `first` to `last`, both included. The timeline stays where it is."""
    first = max(first, timeline.start + 1)
    # A crowd's log may have as many rows as that of the most agents that are no crowd.
    most = min(MAX_STEPS, MAX_STEPS * layout.MAX_PARTIES // len(timeline.simulation.agents))
    if not 0 <= last - first < most:
        raise UserError(
            f"a step log holds 1 to {most:,} steps, not {first:,} to {last:,}. "
            "Choose another range."
        )
    edited = {entry.step for entry in timeline.log}
    rows, after_edits = None, False

    def taps(simulation: Simulation) -> Taps:
        nonlocal rows, after_edits
        earlier, after_edits = rows, True
        rows = StepRows(simulation, earlier.status_names if earlier else None)
        if not earlier:
            # The byte-order mark makes spreadsheets read the file as UTF-8.
            file.write(codecs.BOM_UTF8 + rows.header())
        return rows.taps(simulation)

    def take(simulation: Simulation, seen: Columns) -> None:
        nonlocal after_edits
        # The log shows a step as its edits left it. That line comes next, in a slice of its own.
        if simulation.step in edited and not after_edits:
            seen = {name: each[:-1] for name, each in seen.items()}
        after_edits = False
        assert rows
        file.write(rows.text(seen))

    with replacing(path) as draft, draft.open("wb") as file:
        yield from replaying(
            timeline, Stretch(first, last), taps, take, with_edits=True, slice_seconds=slice_seconds
        )


class StepRows:
    """Makes rows until the simulation's next edit, after which a new StepRows is needed."""

    def __init__(self, simulation: Simulation, status_names: Sequence[str] | None = None) -> None:
        """`status_names` are the columns that the world's `status` fills, if already known."""
        self._spare = spare = simulation.state.copy(sharing_tables=True)
        self._world, self._learners = spare.world, list(simulation.learners.values())
        self.status_names = self._ask_status_names() if status_names is None else status_names
        self._status = MethodInputs(spare, "status", "agents")
        self._senses = MethodInputs(spare, "describe_senses")
        self._choices, self._events = RowCache(self._choice_cells), RowCache(self._event_cell)
        self._statuses, self._tables = RowCache(self._status_cells), RowCache(self._table_cells)
        self._saw = RowCache(self._saw_cell)
        # These are only for the learners that make late updates, by their number.
        self._lates: dict[int, tuple[MethodInputs, RowCache]] = {}
        for number in {*simulation.turns["chooser"], *simulation.turns["learner"]} - {NONE}:
            learner = self._learners[number]
            if learner.code.explain_late_update is not Learner.explain_late_update:
                inputs = MethodInputs(spare, "explain_late_update", f"learners/{learner.name}")
                cache = RowCache(partial(self._late_of, learner.name, inputs))
                self._lates[number] = inputs, cache
        self._masks = self._view_masks()
        # Views with the same senses have the same words, so they share the first such view.
        views, self._first_alike = self._world.plan.sensing.views, np.arange(len(self._masks))
        for view, keys in views.items():
            self._first_alike[view] = next(other for other in views if views[other] == keys)

    def header(self) -> bytes:
        values = [f"value_{action}" for action in self._world.action_names]
        after = [*_TABLE, *values, *_UPDATE, "mean", *(f"late_{name}" for name in _LATE)]
        # A world may use the name of one of our columns.
        ours = {*_STEP, *_PLACE, *after}
        status = [f"{name}_" if name in ours else name for name in self.status_names]
        return cells(*_STEP, *_PLACE, *status, *after)[1:] + b"\r\n"

    def taps(self, simulation: Simulation) -> Taps:
        turns = simulation.turns
        coming = (simulation.learner_state(agent).table_count for agent in range(len(turns)))
        tables = max(*turns["table_count"], *coming)
        world, agents = "step episode episode_step over", "action events slipped_into cell reward"
        shown = "epsilon manner gamma ended estimated words made"
        taps = field_taps(simulation, world, agents, f"{_TURN_FIELDS} {shown}")
        taps["values"] = turns["values"][:, :tables, : self._world.action_count]
        taps["updates"] = turns["updates"][:, :tables]
        for inputs in self._status, self._senses, *(each for each, _ in self._lates.values()):
            taps |= inputs.taps(simulation.state)
        return taps

    def text(self, seen: Columns) -> bytes:
        """Return the rows for a slice that was recorded with `taps`."""
        # A turn is one agent's part in one step. `lines` and `agents` have an item for each turn.
        lines, agents = np.nonzero(seen["chooser"] != NONE)
        if not len(lines):
            return b""
        turn = {name: seen[name][lines, agents] for name in _TURN_FIELDS.split()}
        # A row is one table of one turn. The arrays from here on have an item for each row.
        slots = np.arange(seen["values"].shape[2])
        turns, tables = np.nonzero(slots < turn["table_count"][:, None])
        line, agent = lines[turns], agents[turns]
        views = turn["views"][turns] >> tables * VIEW_BITS & (1 << VIEW_BITS) - 1
        won = (turn["combined"][turns] != 0) | (turn["table"][turns] == tables)
        values = seen["values"][line, agent, tables]
        values[turn["allowed"][turns, None] >> np.arange(values.shape[1]) & 1 == 0] = np.nan
        updated = np.flatnonzero(turn["updated"][turns] >> tables & 1)
        updates = _objects([cells(*[None] * (len(_UPDATE) + 1))]).repeat(len(turns))
        update_cells = _update_cells(seen, line[updated], agent[updated], tables[updated])
        updates[updated] = _objects(update_cells)
        lates = _objects([_NOT_LATE]).repeat(len(turns))
        for number, (inputs, cache) in self._lates.items():
            own = np.flatnonzero((turn["chooser"] == number) & (turn["updated"] != 0))
            keys = inputs.keys(seen, lines[own], agents[own])
            found = cache.of(turn["updated"][own], keys)
            rows = updated[turn["chooser"][turns[updated]] == number]
            late = _objects([each for updates in found for each in updates])
            lates[rows[late.astype(bool)]] = _objects(_late_cells(list(filter(None, late))))
        return _joined_by_row(
            _objects(self._turn_cells(seen, lines, agents))[turns].tolist(),
            # One packed number is quicker to look up than three.
            self._tables.of((turn["chooser"][turns] << VIEW_BITS | views) << 1 | won),
            self._saw_cells(seen, line, agent, views),
            number_cells(values),
            updates.tolist(),
            lates.tolist(),
        )

    # The columns that all rows of one turn share

    def _turn_cells(self, seen: Columns, lines: Wholes, agents: Wholes) -> list[bytes]:
        def of(name: str) -> Any:
            return seen[name][lines, agents]

        steps = np.column_stack([seen["step"], episodes_of(seen), seen["episode_step"]])
        epsilon = np.where(of("epsilon") == NONE, np.nan, of("epsilon"))
        with running_code_of(self._world.name):
            statuses = self._statuses.of(self._status.keys(seen, lines, agents))
        pieces = zip(
            _objects(number_cells(steps))[lines].tolist(),
            self._choices.of(agents, of("chooser"), of("action"), of("manner")),
            number_cells(epsilon[:, None]),
            self._events.of(of("events"), of("slipped_into")),
            number_cells(np.column_stack([grid.row_of(of("cell")), grid.column_of(of("cell"))])),
            statuses,
            number_cells(of("reward")[:, None]),
            strict=True,
        )
        return list(map(b"".join, pieces))

    def _choice_cells(self, key: list[int]) -> bytes:
        agent, learner, action, manner = key
        names = self._learners[learner].name, self._world.action_names[action], MANNERS[manner]
        return cells(agent_label(agent), *names, None)

    def _event_cell(self, key: list[int]) -> bytes:
        body = self._spare.agents[0]
        body.events, body.slipped_into = key
        return cells("; ".join(event_words(self._world, body)), None)

    def _ask_status_names(self) -> list[str]:
        with running_code_of(self._world.name):
            statuses = [dict(self._world.status(agent)) for agent in self._spare.agents]
        return list(dict.fromkeys(name for each in statuses for name in each))

    def _status_cells(self, key: list[int]) -> bytes:
        status = dict(self._world.status(self._spare.agents[self._status.restore(key)]))
        if new := [name for name in status if name not in self.status_names]:
            raise UserError(
                f"status gave {new[0]!r} only after a step log had begun. Give the same names in "
                "every step, with None where there is no value."
            )
        return cells(*map(status.get, self.status_names), None)

    # The columns of each table

    def _table_cells(self, key: list[int]) -> bytes:
        rest, won = divmod(key[0], 2)
        learner, view = divmod(rest, 1 << VIEW_BITS)
        return cells(view_names(self._world, self._learners[learner].code)[view], bool(won))

    def _view_masks(self) -> Wholes:
        """Return, for each view, the bits that it sees in each word of an agent's senses."""
        sensing = self._world.plan.sensing
        masks = np.zeros((layout.MADE_VIEW + 1, layout.SENSE_WORDS), np.int64)
        for view, keys in sensing.views.items():
            plan = sensing.sense_plan[[sensing.slot(key) for key in keys]]
            np.bitwise_or.at(masks[view], plan[:, WORD], plan[:, MASK] << plan[:, SHIFT])
        return masks

    def _saw_cells(self, seen: Columns, line: Wholes, agent: Wholes, views: Wholes) -> list[bytes]:
        words = seen["words"][line, agent] & self._masks[views]
        made = np.flatnonzero(views == layout.MADE_VIEW)
        words[made, : seen["made"].shape[2]] = seen["made"][line[made], agent[made]]
        inputs = self._senses.keys(seen, line, agent)
        with running_code_of(self._world.name):
            return self._saw.of(self._first_alike[views], words, inputs)

    def _saw_cell(self, key: list[int]) -> bytes:
        view, words = key[0], key[1 : 1 + layout.SENSE_WORDS]
        self._senses.restore(key[1 + layout.SENSE_WORDS :])
        return cells("; ".join(describe_view(self._world, view, words)), None)

    def _late_of(self, name: str, inputs: MethodInputs, key: list[int]) -> list[LateUpdate | None]:
        """Ask the learner for the late update of each table that was updated."""
        learner, updated = self._spare.memories(name)[inputs.restore(key[1:])], key[0]
        tables = (table for table in range(updated.bit_length()) if updated >> table & 1)
        with running_code_of(name):
            return [learner.explain_late_update(self._world, table) for table in tables]


def _late_cells(updates: list[LateUpdate]) -> list[bytes]:
    numbers = number_cells(np.array(list(map(attrgetter(*_LATE[2:]), updates)), float))
    actions = {action: cells(action) for action in {each.action for each in updates}}
    return [
        b",%d%b,%b\r\n" % (each.step, actions[each.action], text)
        for each, text in zip(updates, numbers, strict=True)
    ]


def _update_cells(seen: Columns, lines: Wholes, agents: Wholes, tables: Wholes) -> list[bytes]:
    def flagged(name: str) -> Any:
        return seen[name][lines, agents] >> tables & 1

    trace = seen["updates"][lines, agents, tables].T
    numbers = (
        trace[layout.MIXED_REWARD],
        seen["gamma"][lines, agents],
        np.where(flagged("ended"), np.nan, trace[layout.NEXT_VALUE]),
        *trace[[layout.TARGET, layout.RATE, layout.OLD_VALUE, layout.NEW_VALUE]],
        np.where(flagged("estimated"), trace[layout.ESTIMATE], np.nan),
    )
    # The empty first cell gives the comma after the values.
    return number_cells(np.column_stack([np.full(len(lines), np.nan), *numbers]))


def _objects(items: Sequence[object]) -> NDArray[np.object_]:
    return np.fromiter(items, object, len(items))


def _joined_by_row(*pieces: list[bytes]) -> bytes:
    """Join the first text of each list, then the second of each, and so on."""
    whole = [b""] * (len(pieces) * len(pieces[0]))
    for place, piece in enumerate(pieces):
        whole[place :: len(pieces)] = piece
    return b"".join(whole)
