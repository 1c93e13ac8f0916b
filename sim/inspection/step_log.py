"""A stretch of a run as CSV: a row for each table that each agent consulted in each step."""

import csv
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sim.engine.grid import position
from sim.history.timeline import Job, Timeline
from sim.inspection.explanation import explain
from sim.plugins.failures import running_code_of
from sim.running.simulation import Simulation
from sim.support.errors import UserError
from sim.support.files import replacing

MAX_STEPS = 100_000
_UPDATE_COLUMNS = ("gamma", "next_value", "target", "alpha", "old_value", "new_value", "mean")
_LATE_COLUMNS = ("step", "action", "error", "alpha", "old_value", "new_value")


def writing_step_log(timeline: Timeline, first: int, last: int, path: Path) -> Job[None]:
    """Write steps `first` to `last`, both included. The timeline stays where it is."""
    first = max(first, timeline.start + 1)
    if not 0 <= last - first < MAX_STEPS:
        raise UserError(
            f"a step log holds 1 to {MAX_STEPS:,} steps, not {first:,} to {last:,}. "
            "Choose another range."
        )
    log = timeline.log
    playhead = yield from timeline.visiting(first)
    # The byte-order mark makes spreadsheets read the file as UTF-8.
    with replacing(path) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, next(step_rows(playhead.simulation)).keys())
        writer.writeheader()
        for step in range(first, last + 1):
            playhead.advance(log, step - playhead.step)
            writer.writerows(step_rows(playhead.simulation))
            yield (step - first) / (last + 1 - first)


def step_rows(simulation: Simulation) -> Iterator[dict[str, Any]]:
    for index, agent in enumerate(simulation.agents):
        explanation = explain(simulation, index)
        if explanation is None:
            continue
        row, column = position(agent.cell)
        with running_code_of(simulation.world.name):
            status = dict(simulation.world.status(agent))
        step = {
            "step": explanation.step,
            "episode": explanation.episode,
            "episode_step": simulation.world.episode_step,
            "agent": explanation.agent,
            "learner": explanation.learner,
            "action": explanation.actions[explanation.action],
            "manner": explanation.manner,
            "epsilon": explanation.epsilon,
            "events": "; ".join(explanation.events),
            "row": row,
            "column": column,
            **status,
            "reward": agent.reward,
        }
        for number, table in enumerate(explanation.tables):
            values = zip(explanation.actions, table.values, strict=True)
            yield {
                **step,
                "table": table.name,
                "won": explanation.winner in (number, None),
                "saw": "; ".join(table.saw),
                **{f"value_{action}": value for action, value in values},
                "mixed_reward": table.update.reward if table.update else None,
                **{name: getattr(table.update, name, None) for name in _UPDATE_COLUMNS},
                **{
                    f"late_{name}": getattr(table.late_update, name, None) for name in _LATE_COLUMNS
                },
            }
