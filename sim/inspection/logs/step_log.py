"""A stretch of a run as CSV: a row for each table that each agent consulted in each step."""

import codecs
from pathlib import Path

from sim.history.timeline import Timeline
from sim.inspection.logs.step_rows import StepRows
from sim.inspection.replays.stretches import Stretch, replaying
from sim.running.recording import Columns, Taps
from sim.running.simulation import Simulation
from sim.support.errors import UserError
from sim.support.output_files import replacing
from sim.support.slicing import Job

MAX_STEPS = 1_000_000


def writing_step_log(
    timeline: Timeline, first: int, last: int, path: Path, slice_seconds: float | None = None
) -> Job[None]:
    """Write steps `first` to `last`, both included. The timeline stays where it is."""
    first = max(first, timeline.start + 1)
    if not 0 <= last - first < MAX_STEPS:
        raise UserError(
            f"a step log holds 1 to {MAX_STEPS:,} steps, not {first:,} to {last:,}. "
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
