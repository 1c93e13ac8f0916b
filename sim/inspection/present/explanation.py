"""Why an agent did what it just did. Every number is read from the engine's trace."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from html import escape

import numpy as np

from sim.compiling.reflection import overrides
from sim.engine import layout
from sim.engine.layout import NONE, Agent, Turn, agent_label, own_party, party_label, view_of
from sim.inspection.present.choices import (
    chosen_row,
    describe_view,
    gives_values,
    keeps_tables,
    party_labels,
)
from sim.learners.contract.base import Learner
from sim.learners.contract.explanations import Aim, LateUpdate, Share, Update, number
from sim.plugins.failures import running_code_of
from sim.records.record import fields_of
from sim.running.simulation import Simulation
from sim.running.table_keys import view_names
from sim.strategies.base import Strategy
from sim.worlds.contract.base import has_bumped
from sim.worlds.contract.building import AnyWorld

MANNERS = {
    layout.GREEDY: "greedy",
    layout.TIE: "breaking a tie",
    layout.EXPLORING: "exploring",
    layout.STEERED: "steered",
    layout.ONLY_CHOICE: "its only choice",
    layout.OWN_RULE: "by its own rule",
}
TEXT_DIGITS, _NOTEBOOK_DIGITS = 10, 4
_BAR, _WINNING_BAR = "#56b4e9", "#e69f00"
_MOST_NUMBERS_SHOWN = 8  # of an array in a learner's memory
ValueRow = tuple[int | None, str, list[float | None]]


@dataclass(frozen=True)
class ConsultedTable:
    """What one table showed the agent in a step, and what the table learned from that step.

    A learner with no tables has one of these for its own values, with nothing seen or written.
    """

    name: str
    saw: list[str]
    values: list[float | None]  # before the update; None if it was not legal, or has no value
    written: list[int | None]  # the step that last wrote each value, which may be this step
    update: Update | None
    late_update: LateUpdate | None


@dataclass(frozen=True)
class Relationship:
    """The weight that an adapting strategy now puts on another agent's reward."""

    agent: str
    weight: float
    reason: str  # why the weight last changed, if the strategy says so
    called: str = "weight on"  # or "trust in", as the strategy names it

    def __str__(self) -> str:
        name = self.called.capitalize()
        return f"{name} {self.agent}: {number(self.weight, 3)}. {self.reason}".rstrip()


@dataclass(frozen=True)
class Explanation:
    """What one agent saw, chose and learned in one step."""

    step: int
    episode: int
    agent: str
    learner: str
    actions: tuple[str, ...]
    action: int
    did: str  # "went forward", or "tried to go forward" if that failed
    failure: str  # why the action failed, or empty
    manner: str
    reason: str  # for the choice, if the learner gave one
    epsilon: float | None  # None unless the choice was ε-greedy
    events: list[str]
    saw: list[str]
    tables: list[ConsultedTable]
    means: list[float | None]  # the tables' combined values, if the agent acted on those
    means_name: str
    winner: int | None  # the table that the agent acted on, unless it combined them
    best_action: int  # the greedy choice, which exploring or steering may have replaced
    best_actions: list[int]  # every action whose value ties with the best
    aim: Aim | None
    relationships: list[Relationship]  # with each other agent, if its strategy adapts
    # The last two are what a user's learner holds after the step.
    side_tables: dict[str, list[float]]  # the values in the first table's state
    memory: dict[str, str]

    @property
    def deciding(self) -> list[float | None]:
        """Return the values that the agent acted on."""
        return self.means or self.tables[self.winner or 0].values

    @property
    def has_values(self) -> bool:
        return any(each is not None for each in self.deciding)

    def rows(self) -> list[ValueRow]:
        """Return each table's number, name and values. Any combined values come last."""
        rows = ((index, each.name, each.values) for index, each in enumerate(self.tables))
        tables = [row for row in rows if any(each is not None for each in row[2])]
        return [*tables, (None, self.means_name, self.means)] if self.means else [*tables]

    def __str__(self) -> str:
        lines = *self._choice_lines(), "", *self._value_lines(), *self._outcome_lines()
        return "\n".join(line.rstrip() for line in lines)

    def _repr_html_(self) -> str:
        """Show the same text in a notebook, with the values as a table of bars."""
        rows = self._shown_rows()
        known = [value for _, values, _ in rows for value in values if value is not None]
        low, high = min([0.0, *known]), max([0.0, *known])
        head = "".join(f"<th>{escape(action)}</th>" for action in ("", *self.actions))
        body = ""
        for name, values, winner in rows:
            cells = (_bar_cell(value, low, high, at == winner) for at, value in enumerate(values))
            body += f"<tr><th>{escape(name)}</th>{''.join(cells)}</tr>"
        before, after = _html_text(self._choice_lines()), _html_text(self._outcome_lines())
        return f"<div>{before}<table><tr>{head}</tr>{body}</table>{after}</div>"

    def _shown_rows(self) -> list[tuple[str, Sequence[float | None], int | None]]:
        """Return the name, the values and any winning action of each row and each side table."""
        winners = {self.winner: self.best_action}
        rows = ((name, values, winners.get(index)) for index, name, values in self.rows())
        return [*rows, *((f"{name}, after", each, None) for name, each in self.side_tables.items())]

    def _choice_lines(self) -> list[str]:
        chance = "" if self.epsilon is None else f", ε = {number(self.epsilon, 3)}"
        who = f"Step {self.step:,}, episode {self.episode:,}: {self.agent} ({self.learner})"
        lines = [f"{who} chose {self.actions[self.action]}: {self.manner}{chance}"]
        if self.reason:
            lines.append(f"Reason: {self.reason}")
        if self.saw or self.tables[0].written:
            lines.append(f"Saw: {'; '.join(self.saw)}")
        if self.aim:
            lines.append(f"Aim: {self.aim.goal}, {self.aim.reason}")
            if w := ", ".join(f"{goal} {number(w, 6)}" for goal, w in self.aim.w.items()):
                lines.append(f"w: {w}")
        return lines

    def _outcome_lines(self) -> list[str]:
        lines = ["* the winner" if self.has_values else "Its learner gives its actions no values."]
        if self.memory:
            kept = "; ".join(f"{name} = {value}" for name, value in self.memory.items())
            lines += ["", f"Memory, after the step: {kept}"]
        if self.events:
            tried = f"{self.did}, but " if self.failure else ""
            lines += ["", f"It {tried}{' and '.join(self.events)}."]
        for table in self.tables:
            if late := table.late_update:
                where = f"in table “{table.name}” at {late.action}, chosen in step {late.step:,}"
                lines += ["", f"Learned late, {where}:", *_equation_lines(late)]
            if table.update:
                lines += ["", f"Learned, in table “{table.name}” at {self.actions[self.action]}:"]
                lines += _equation_lines(table.update)
        if self.aim and self.aim.update:
            lines += ["", self.aim.update]
        if self.relationships:
            lines += ["", *map(str, self.relationships)]
        return lines

    def _value_lines(self) -> list[str]:
        rows = self._shown_rows()
        if not rows:
            return []
        width = max(len(name) for name, _, _ in rows)
        lines = [" " * width + "".join(f"{action:>16} " for action in self.actions)]
        for name, values, winner in rows:
            cells = (
                f"{'·' if value is None else number(value, TEXT_DIGITS):>16}"
                + ("*" if action == winner else " ")
                for action, value in enumerate(values)
            )
            lines.append(f"{name:<{width}}{''.join(cells)}")
        return lines


def _bar_cell(value: float | None, low: float, high: float, won: bool) -> str:
    if value is None:
        return "<td>·</td>"
    span = high - low or 1
    left, width = 100 * (min(value, 0) - low) / span, 100 * abs(value) / span
    colour, text = (_WINNING_BAR if won else _BAR), number(value, _NOTEBOOK_DIGITS)
    bar = f"height:.5em;margin-left:{left:.1f}%;width:{width:.1f}%;background:{colour}"
    shown = f"<b>{text} *</b>" if won else text
    return f'<td style="min-width:6em">{shown}<div style="{bar}"></div></td>'


def _html_text(lines: list[str]) -> str:
    text = escape("\n".join(lines).strip())
    return f'<pre style="white-space:pre-wrap">{text}</pre>'


def _equation_lines(update: Update | LateUpdate) -> list[str]:
    equations = update.equations(TEXT_DIGITS)
    return [f"  {name:<7}{' + '.join(terms)} = {result}" for name, terms, result in equations]


def explain(simulation: Simulation, agent: int) -> Explanation | None:
    """Explain the agent's last step. Return None if it has not taken one."""
    world, body, turn = simulation.world, simulation.agents[agent], simulation.turns[agent]
    if turn.chooser == NONE:
        return None
    plugin = list(simulation.learners.values())[turn.chooser]
    learner, happened = simulation.state.memories(plugin.name)[agent], world.happened(body)
    indices, actions = range(turn.table_count), range(world.action_count)
    with running_code_of(plugin.name):
        updates = learner.explain_updates([_update(simulation, agent, each) for each in indices])
        lates = [
            learner.explain_late_update(world, each) if update else None
            for each, update in enumerate(updates)
        ]
        aim = None if turn.aim == NONE else learner.explain_aim(world, turn.aim)
    views, names = [view_of(turn.views, each) for each in indices], view_names(world, plugin.code)
    tables = [
        ConsultedTable(
            name=names[view],
            saw=_saw(simulation, turn, view),
            values=_legal_values(simulation, turn, index),
            written=[step or None for step in chosen_row(simulation, agent, view, view, "written")],
            update=updates[index],
            late_update=lates[index],
        )
        for index, view in enumerate(views)
    ]
    if not keeps_tables(plugin.code):
        values = [each if gives_values(plugin.code) else None for each in tables[0].values]
        tables = [replace(tables[0], saw=[], values=values, written=[])]
    means = _legal_values(simulation, turn, layout.COMBINED) if turn.combined else []
    if means:
        deciding = [means]
    elif aim:  # An agent with an aim looks only at that aim's table.
        deciding = [tables[turn.table].values]
    else:
        deciding = [each.values for each in tables]
    best = (means or tables[turn.table].values)[turn.best_action]
    best_actions = [each for each in actions if any(row[each] == best for row in deciding)]
    action, events = world.actions[body.action], event_words(world, body)
    failure = [each.words for each in happened if each.failure]
    if not failure and has_bumped(world, body):
        failure.append("hit a wall")
    if body.events & layout.SLIPPED:  # A slip is always the first of the events.
        failure.insert(0, events[0])
    did = action.did or f"chose {action.name}"
    sides = enumerate(plugin.code.side_tables, layout.FIRST_SIDE_VIEW)
    return Explanation(
        step=simulation.step,
        episode=simulation.episode,
        agent=agent_label(agent),
        learner=plugin.name,
        actions=world.action_names,
        action=body.action,
        did=f"tried to {action.tried or action.name}" if failure else did,
        failure=" and ".join(failure),
        manner=MANNERS[turn.manner],
        reason=_reason(turn),
        epsilon=None if turn.epsilon == NONE else turn.epsilon,
        events=events,
        saw=list(dict.fromkeys(phrase for table in tables for phrase in table.saw)),
        tables=tables,
        means=means,
        means_name=learner.combined_name,
        winner=None if turn.combined else turn.table,
        best_action=turn.best_action,
        best_actions=[] if best is None else best_actions,
        aim=aim,
        relationships=relationships(simulation, agent),
        side_tables={
            name: chosen_row(simulation, agent, view, views[0], "values") for view, name in sides
        },
        memory={} if plugin.built_in else _memory(learner),
    )


def relationships(simulation: Simulation, agent: int) -> list[Relationship]:
    """Return the agent's weight on each other party. The list is empty if weights are fixed."""
    if not (name := simulation.adaptation(agent)):
        return []
    strategy, found = simulation.state.strategies(name)[agent], []
    count = len(simulation.agents)
    for other, weight in enumerate(simulation.weights(agent)):
        if other != own_party(agent, count):
            label = party_label(other, agent, count)
            with running_code_of(name):
                reason = strategy.explain_weight(other, label)
            reason, called = _printable(str(reason or "")), weight_words(simulation, agent)
            found.append(Relationship(label, weight, reason, called))
    return found


def weight_name(code: type[Strategy]) -> str:
    """Return what a strategy calls its weights. A user's may use that name for something else."""
    return code.weight_name if overrides(code, Strategy, "weight_name") else Strategy.weight_name


def weight_words(simulation: Simulation, agent: int) -> str:
    """Return the words before another agent's letter: "weight on", or such as "trust in"."""
    strategy = simulation.adaptation(agent)
    name = weight_name(simulation.scenario.strategies[strategy].code) if strategy else "weight"
    return "weight on" if name == "weight" else f"{name} in"


def event_words(world: AnyWorld, body: Agent) -> list[str]:
    """Describe each event that happened to an agent in the last step."""
    events = [each.words for each in world.happened(body)]
    if body.events & layout.SLIPPED:
        events[0] += f" into “{world.action_names[body.slipped_into]}”"
    return events


def _saw(simulation: Simulation, turn: Turn, view: int) -> list[str]:
    words = turn.made if view == layout.MADE_VIEW else turn.words
    with running_code_of(simulation.world.name):
        return describe_view(simulation.world, view, words.tolist())


def _legal_values(simulation: Simulation, turn: Turn, row: int) -> list[float | None]:
    actions = range(simulation.world.action_count)
    return [turn.values[row, action] if turn.allowed >> action & 1 else None for action in actions]


def _update(simulation: Simulation, agent: int, table: int) -> Update | None:
    turn = simulation.turns[agent]
    if not turn.updated >> table & 1:
        return None
    trace, rewards = np.asarray(turn.updates)[table].tolist(), turn.counted.tolist()
    rewards[own_party(agent, len(simulation.agents))] = trace[layout.OWN_REWARD]
    names, payee = party_labels(simulation, agent), simulation.agents[agent]._payee
    if payee >= 0 and simulation.learner_state(agent).counts_caused:  # only in a crowd
        names[layout.OTHERS] = agent_label(payee)
    return Update(
        shares=[Share(name, turn.weights[each], rewards[each]) for each, name in enumerate(names)],
        reward=trace[layout.MIXED_REWARD],
        gamma=turn.gamma,
        next_value=None if turn.ended >> table & 1 else trace[layout.NEXT_VALUE],
        target=trace[layout.TARGET],
        alpha=trace[layout.RATE],
        old_value=trace[layout.OLD_VALUE],
        new_value=trace[layout.NEW_VALUE],
        pooled=[],
        mean=trace[layout.ESTIMATE] if turn.estimated >> table & 1 else None,
    )


def _reason(turn: Turn) -> str:
    """Return the reason that the learner gave, with its numbers in place of each {}."""
    if turn.manner == layout.STEERED:  # That reason was for a choice that was not carried out.
        return ""
    text = "".join(map(chr, turn.reason.tolist())).partition("\0")[0]
    numbers = iter(turn.reason_numbers.tolist())
    # str.format would be unsafe, because the text may come from a file.
    return _printable(re.sub(r"\{\}", lambda _: number(next(numbers, 0.0), 3), text))


def _printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text)


def _memory(learner: Learner) -> dict[str, str]:
    """Return the value of each saved field of a learner, as text."""
    found = {}
    for name, field in fields_of(type(learner)).items():
        if field.role.is_saved:
            values = np.ravel(learner[name]).tolist()
            first = values[:_MOST_NUMBERS_SHOWN]
            shown = [number(each, 6) if isinstance(each, float) else str(each) for each in first]
            text = ", ".join([*shown, "…"] if len(values) > len(shown) else shown)
            found[name] = f"[{text}]" if field.shape else text
    return found
