"""Why an agent did what it just did. Every number is read from the engine's trace."""

from dataclasses import dataclass

import numpy as np

from sim import records
from sim.events import describe_events
from sim.inspection.views import describe_view, table_name
from sim.learners import LEARNERS, SOCIALITY, sociality
from sim.records import NONE, Record, agent_label
from sim.simulation import Simulation
from sim.tables import slot_of, table_number

MANNERS = {
    records.GREEDY: "greedy",
    records.TIE: "breaking a tie",
    records.EXPLORING: "exploring",
    records.STEERED: "steered",
    records.ONLY_CHOICE: "its only choice",
}
TEXT_DIGITS = 10


def number(value: float, digits: int) -> str:
    return f"{value + 0.0:.{digits}g}".replace("-", "−")


def _factor(value: float, digits: int) -> str:
    return f"({number(value, digits)})" if value < 0 else number(value, digits)


@dataclass(frozen=True)
class Share:
    agent: str
    weight: float
    reward: float


@dataclass(frozen=True)
class Update:
    shares: list[Share]
    reward: float
    gamma: float
    next_value: float | None  # None when the step ended the table's task
    target: float
    alpha: float
    old_value: float
    new_value: float

    def equations(self, digits: int) -> list[tuple[str, list[str], str]]:
        """Three lines, each a name, the terms to add up, and their sum."""
        # Among many agents, those who were paid nothing would only crowd the line.
        shares = [share for share in self.shares if share.reward or len(self.shares) <= 2]
        terms = [
            f"{_factor(share.weight, digits)}×{_factor(share.reward, digits)} ({share.agent})"
            for share in shares
        ]
        future = "0 (the end)"
        if self.next_value is not None:
            future = f"{number(self.gamma, digits)}×{_factor(self.next_value, digits)}"
        error = f"{number(self.target, digits)}−{_factor(self.old_value, digits)}"
        change = f"{number(self.alpha, digits)}×({error})"
        return [
            ("reward", terms or ["0 (nobody was paid)"], number(self.reward, digits)),
            ("target", [number(self.reward, digits), future], number(self.target, digits)),
            ("value", [number(self.old_value, digits), change], number(self.new_value, digits)),
        ]


@dataclass(frozen=True)
class Table:
    name: str
    saw: list[str]
    values: list[float | None]  # before the update; None where the action was not legal
    written: list[int | None]  # the step that last wrote each value, this one included
    update: Update | None


@dataclass(frozen=True)
class Aim:
    """Sociality's choice of goal."""

    goal: str
    reason: str
    w: dict[str, float]  # when the aim was drawn
    w_update: str  # empty, except at an episode's end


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
    winner: int  # the table that it acted on
    best_action: int  # the winning table's choice, which exploring or steering may have replaced
    aim: Aim | None

    def __str__(self) -> str:
        width = max(len(table.name) for table in self.tables)
        lines = [
            f"Step {self.step:,}, episode {self.episode:,}: {self.agent} ({self.learner}) chose "
            f"{self.actions[self.action]}: {self.manner}, ε = {number(self.epsilon, 3)}",
            f"Saw: {'; '.join(self.saw)}",
        ]
        if self.aim:
            w = ", ".join(f"{goal} {number(w, 6)}" for goal, w in self.aim.w.items())
            lines += [f"Aim: {self.aim.goal}, {self.aim.reason}", f"w: {w}"]
        lines += ["", " " * width + "".join(f"{action:>16} " for action in self.actions)]
        for index, table in enumerate(self.tables):
            cells = (
                f"{'·' if value is None else number(value, TEXT_DIGITS):>16}"
                + ("*" if (index, action) == (self.winner, self.best_action) else " ")
                for action, value in enumerate(table.values)
            )
            lines.append(f"{table.name:<{width}}{''.join(cells)}")
        lines.append("* the winner")
        if self.events:
            lines += ["", f"It {' and '.join(self.events)}."]
        for table in self.tables:
            if table.update:
                lines += ["", f"Learned, in table “{table.name}” at {self.actions[self.action]}:"]
                for name, terms, result in table.update.equations(TEXT_DIGITS):
                    lines.append(f"  {name:<7}{' + '.join(terms)} = {result}")
        if self.aim and self.aim.w_update:
            lines += ["", self.aim.w_update]
        return "\n".join(line.rstrip() for line in lines)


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
        winner=int(trace.table),
        best_action=int(trace.best_action),
        aim=_aim(simulation, trace) if trace.chooser == SOCIALITY else None,
    )


def _table(simulation: Simulation, trace: Record, index: int) -> Table:
    scenario, store = simulation.scenario, simulation.state.tables
    view, key = int(trace.first_view) + index, tuple(trace.saw[index].tolist())
    with np.errstate(over="ignore"):
        slot = slot_of(store, table_number(trace.chooser, trace.index, view), *trace.saw[index])
    row = store.slots[slot]
    actions = range(len(scenario.world.actions))
    values, allowed = trace.values[index].tolist(), int(trace.allowed)
    written = [0] * len(actions) if row == NONE else store.rows[row].written.tolist()
    return Table(
        name=table_name(scenario, view),
        saw=describe_view(scenario, view, key),
        values=[values[action] if allowed >> action & 1 else None for action in actions],
        written=[written[action] or None for action in actions],
        update=_update(simulation, trace, index) if trace.updated >> index & 1 else None,
    )


def _update(simulation: Simulation, trace: Record, table: int) -> Update:
    rewards = trace.counted.tolist()
    rewards[trace.index] = float(trace.own_reward[table])
    return Update(
        shares=[
            Share(agent_label(agent), float(trace.weights[agent]), rewards[agent])
            for agent in range(len(simulation.agents))
        ],
        reward=float(trace.mixed_reward[table]),
        gamma=float(trace.gamma),
        next_value=None if trace.ended >> table & 1 else float(trace.next_value[table]),
        target=float(trace.target[table]),
        alpha=float(trace.alpha if trace.chooser < len(LEARNERS) else trace.rates[table]),
        old_value=float(trace.values[table, trace.action]),
        new_value=float(trace.new_value[table]),
    )


def _aim(simulation: Simulation, trace: Record) -> Aim:
    name = simulation.scenario.world.goal_name
    reasons = {
        sociality.LEAST_W: f"as its w is least (chance ω = {number(trace.omega, 3)})",
        sociality.ANOTHER: f"to try another (chance 1 − ω = {number(1 - trace.omega, 3)})",
        sociality.AIM_TAKEN: "the free goal of least w, as its aim was taken",
        sociality.ALREADY_THERE: "which it has claimed",
    }
    w_update = ""
    if (goal := trace.w_updated) != NONE:
        theta, old, cost, new = (
            number(value, 5)
            for value in (trace.theta, trace.w[goal], simulation.world.cost, trace.new_w)
        )
        w_update = f"w of {name(goal)}: {theta}×{old} + (1−{theta})×{cost} = {new}"
    w = {name(goal): float(trace.w[goal]) for goal in range(simulation.world.goal_count)}
    return Aim(name(trace.table), reasons[trace.aim_reason], w, w_update)
