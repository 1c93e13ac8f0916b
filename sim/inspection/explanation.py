"""Why an agent did what it just did. Every number is read from the engine's trace."""

from dataclasses import dataclass

import numpy as np

from sim.engine import layout as records
from sim.engine.events import PICKED_UP, describe_events
from sim.engine.layout import NONE, Record, agent_label
from sim.engine.tables import slot_of, table_number, view_of
from sim.inspection.aims import Aim, read_aim
from sim.inspection.updates import (
    Equation,
    LateUpdate,
    Update,
    number,
    read_late_update,
    read_update,
)
from sim.inspection.views import describe_view, table_name
from sim.learners import has_pooled
from sim.learners.team_pooling import MEANS
from sim.running.simulation import Simulation

MANNERS = {
    records.GREEDY: "greedy",
    records.TIE: "breaking a tie",
    records.EXPLORING: "exploring",
    records.STEERED: "steered",
    records.ONLY_CHOICE: "its only choice",
}
TEXT_DIGITS = 10


@dataclass(frozen=True)
class Table:
    name: str
    saw: list[str]
    values: list[float | None]  # before the update; None where the action was not legal
    written: list[int | None]  # the step that last wrote each value, this one included
    update: Update | None
    late_update: LateUpdate | None


@dataclass(frozen=True)
class Explanation:
    step: int
    episode: int
    agent: str
    learner: str
    actions: tuple[str, ...]
    action: int
    manner: str
    epsilon: float
    events: list[str]
    saw: list[str]
    tables: list[Table]
    means: list[float | None]  # over the tables, if it acted on those; else empty
    winner: int | None  # the table that it acted on, if one
    best_action: int  # the greedy choice, which exploring or steering may have replaced
    aim: Aim | None

    def rows(self) -> list[tuple[int | None, str, list[float | None]]]:
        """Each table's number, name and values, and then any means, which have no number."""
        tables = ((index, each.name, each.values) for index, each in enumerate(self.tables))
        return [*tables, *([(None, "mean", self.means)] if self.means else [])]

    def __str__(self) -> str:
        width = max(len(table.name) for table in self.tables)
        lines = [
            f"Step {self.step:,}, episode {self.episode:,}: {self.agent} ({self.learner}) chose "
            f"{self.actions[self.action]}: {self.manner}, ε = {number(self.epsilon, 3)}",
            f"Saw: {'; '.join(self.saw)}",
        ]
        if self.aim:
            w = ", ".join(f"{goal} {number(w, 6)}" for goal, w in self.aim.w.items())
            lines += [f"Aim: {self.aim.goal}, {self.aim.reason}", *([f"w: {w}"] if w else [])]
        lines += ["", " " * width + "".join(f"{action:>16} " for action in self.actions)]
        for index, name, values in self.rows():
            cells = (
                f"{'·' if value is None else number(value, TEXT_DIGITS):>16}"
                + ("*" if (index, action) == (self.winner, self.best_action) else " ")
                for action, value in enumerate(values)
            )
            lines.append(f"{name:<{width}}{''.join(cells)}")
        lines.append("* the winner")
        if self.events:
            lines += ["", f"It {' and '.join(self.events)}."]
        for table in self.tables:
            if late := table.late_update:
                where = f"in table “{table.name}” at {late.action}, chosen in step {late.step:,}"
                lines += ["", f"Learned late, {where}:", *_text(late.equations(TEXT_DIGITS))]
            if table.update:
                lines += ["", f"Learned, in table “{table.name}” at {self.actions[self.action]}:"]
                lines += _text(table.update.equations(TEXT_DIGITS))
        if self.aim and self.aim.update:
            lines += ["", self.aim.update]
        return "\n".join(line.rstrip() for line in lines)


def _text(equations: list[Equation]) -> list[str]:
    return [f"  {name:<7}{' + '.join(terms)} = {result}" for name, terms, result in equations]


def explain(simulation: Simulation, agent: int) -> Explanation | None:
    """The agent's last step, if it has taken one."""
    trace = simulation.agents[agent]
    if trace.chooser == NONE:
        return None
    tables = [_table(simulation, trace, index) for index in range(trace.table_count)]
    return Explanation(
        step=simulation.step,
        episode=simulation.episode,
        agent=agent_label(agent),
        learner=list(simulation.learners)[trace.chooser],
        actions=simulation.scenario.world.actions,
        action=int(trace.action),
        manner=MANNERS[trace.manner],
        epsilon=float(trace.epsilon),
        events=describe_events(trace.events),
        saw=list(dict.fromkeys(phrase for table in tables for phrase in table.saw)),
        tables=tables,
        means=_legal_values(simulation, trace, MEANS) if has_pooled(trace) else [],
        winner=None if has_pooled(trace) else int(trace.table),
        best_action=int(trace.best_action),
        aim=read_aim(simulation, trace),
    )


def _table(simulation: Simulation, trace: Record, index: int) -> Table:
    scenario, store = simulation.scenario, simulation.state.tables
    view, key = view_of(trace.first_view, index), tuple(trace.saw[index].tolist())
    with np.errstate(over="ignore"):
        slot = slot_of(store, table_number(trace.chooser, trace.index, view), *trace.saw[index])
    row = store.slots[slot]
    actions = range(len(scenario.world.actions))
    written = [0] * len(actions) if row == NONE else store.rows[row].written.tolist()
    return Table(
        name=table_name(scenario, view),
        saw=describe_view(scenario, view, key, _trash_was_left(simulation)),
        values=_legal_values(simulation, trace, index),
        written=[written[action] or None for action in actions],
        update=read_update(simulation, trace, index),
        late_update=read_late_update(simulation, trace, index),
    )


def _legal_values(simulation: Simulation, trace: Record, row: int) -> list[float | None]:
    values = enumerate(trace.values[row, : simulation.world.action_count].tolist())
    return [value if trace.allowed >> action & 1 else None for action, value in values]


def _trash_was_left(simulation: Simulation) -> bool:
    """On the floor, when the last step's choices were made."""
    agents = simulation.agents
    gathered = agents["held"].sum() + agents["delivered"].sum()
    return bool(
        gathered < len(simulation.state.terrain.trash) or (agents["events"] & PICKED_UP).any()
    )
