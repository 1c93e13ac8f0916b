"""What a learner is handed when it learns."""

import math
from collections.abc import Sequence
from typing import Any

from sim.compiling.primitives import position, refuse, setting_of, whole, write_setting
from sim.compiling.rows import highest
from sim.engine import layout
from sim.engine.layout import NONE
from sim.engine.tables import VALUES, VISITS
from sim.learners.seat import Payoffs, among
from sim.learners.situation import Key, Situation, finite, key_from

# A schedule would stall among the subnormal numbers, whose arithmetic is slow.
_NEGLIGIBLE = 1e-300


class Transition(Situation, Payoffs):
    """A step just taken. What it shares with Situation still describes the state before it."""

    @property
    def action(self) -> int:
        """Return the action taken, which a person steering may have imposed."""
        return self._agent.action

    @property
    def reward(self) -> float:
        """Return every agent's reward, mixed by this agent's strategy."""
        return self._turn.reward

    @property
    def number(self) -> int:
        """Return which step of the run this is, from 1."""
        return self._world.step

    @property
    def last_actions(self) -> list[int]:
        return [each.last_action if self._world.episode_step > 1 else NONE for each in self._turns]

    @property
    def explored(self) -> bool:
        """Say whether ε-greedy drew the action at random."""
        return self._turn.manner == layout.EXPLORING

    @property
    def next_legal(self) -> list[int]:
        return self._listed(self._agent.legal)

    @property
    def had_goal(self) -> bool:
        """Say whether it had settled on a goal before this step."""
        return self._turn.had_goal

    @property
    def cost(self) -> float:
        """Return what the episode cost the group, or NaN if that is not known."""
        return self._world.cost if self._world.over and self._world.cost_known else math.nan

    def task_reward(self, task: int) -> float:
        """Return what this step would have paid it, were that task the only one."""
        return self._agent.task_pay[among("task", task, self._world.task_count)]

    def next_sense(self, name: str, index: int = 0) -> int:
        return self._read_sense(self._agent.words, name, index)

    def next_state(self, table: int = 0) -> Key:
        return self._key(self._turn.next_rows[self._table(table)])

    def next_values(self, table: int = 0) -> list[float]:
        return self._floats(self._tables.reals, self._turn.next_rows[self._table(table)], VALUES)

    def value_now(self, table: int = 0) -> float:
        """Return the value of the action taken, with any change made to it in this step."""
        return self._tables.reals[self._turn.rows[self._table(table)], VALUES + self._agent.action]

    def best_next(self, table: int | None = None) -> float:
        """Return the highest value of a legal action in the next state, in one table or in any."""
        first = 0 if table is None else self._table(table)
        last = self._turn.table_count if table is None else first + 1
        return self._best_next(self._turn, self._agent.legal, first, last)

    def best_next_on(self, values: Any) -> float:
        """Return as `best_next` does, from values that it has worked out for each action."""
        if len(values) != len(self._ACTIONS):
            refuse("best_next_on needs one value for each action, not {} values.", len(values))
        best = -math.inf
        for action in range(len(self._ACTIONS)):
            value = values[action] if self._agent.legal >> action & 1 else -math.inf
            best = value if value > best else best
        return 0.0 if self._world.terminated else float(best)

    def value_of(self, agent: int) -> float:
        """Return the value by which any agent chose its action in this step."""
        index = among("agent", agent, self._world.agent_count)
        turn = self._turns[index]
        row = layout.COMBINED if turn.combined else turn.table
        return turn.values[row, self._world.agents[index].action]

    def best_next_of(self, agent: int) -> float:
        """Return any agent's `best_next()` as it was before anyone's `update` in this step."""
        index = among("agent", agent, self._world.agent_count)
        turn, legal, best = self._turns[index], self._world.agents[index].legal, -math.inf
        for table in range(turn.table_count):
            row = turn.next_rows[table]
            top = highest(self._tables.reals, row, VALUES, self._ACTIONS, legal)
            for other in self._turns:
                if table < other.table_count and other.rows[table] == row:
                    top = highest(other.values, table, 0, self._ACTIONS, legal)
            best = top if top > best else best
        return 0.0 if self._world.terminated else best

    def update(
        self,
        table: int | None = None,
        *,
        rate: float | None = None,
        next_value: float | None = None,
        own_reward: float | None = None,
        ended: bool | None = None,
        estimate: float | None = None,
    ) -> None:
        """Q ← Q + rate × (r + γ × next_value − estimate), at the action taken.

        Unless given, the table is the one that it acted on, the rate is α, the next value is
        `best_next()`, and the estimate is Q itself. `own_reward` takes the place of the agent's
        own in the strategy's mix. If the task has `ended`, as at a true ending, no value follows.
        """
        turn = self._turn
        index = turn.table if table is None else self._table(table)
        reward, own = turn.reward, turn.counted[self._agent.index]
        if own_reward is not None:
            own = finite("own_reward", own_reward)
            reward = self._mixed(own)
        future = self.best_next() if next_value is None else finite("next_value", next_value)
        last = self._world.terminated if ended is None else ended
        step = setting_of(self._mind, "alpha") if rate is None else finite("rate", rate)
        old = self._tables.reals[turn.rows[index], VALUES + self._agent.action]
        belief = old if estimate is None else finite("estimate", estimate)
        turn.estimated |= (estimate is not None) << index
        turn.ended |= bool(last) << index
        self._update(index, own, reward, 0.0 if last else future, step, belief)

    def write(self, state: Sequence[int], action: int, value: float, table: int | str = 0) -> None:
        """Set a value in a side table, or of an earlier choice, as eligibility traces do."""
        row, column = self._row_to_change(state, table), among("action", action, len(self._ACTIONS))
        own = position(self._SIDE_TABLES, table) == NONE and column == self._agent.action
        if own and row == self._turn.rows[whole(table)]:
            refuse("this step's own value is written by update(), which can explain it.")
        self._set(row, column, finite("value", value))

    def add(self, state: Sequence[int], action: int, change: float, table: int | str = 0) -> float:
        """Add to a value of any state that it has chosen in, and return the old value."""
        row, column = self._row_to_change(state, table), among("action", action, len(self._ACTIONS))
        old = self._tables.reals[row, VALUES + column]
        if change:
            self._set(row, column, finite("the new value", old + change))
        self._note_change(change)
        return old

    def decay(self, name: str, factor: float, towards: float = 0.0) -> None:
        """Take a setting one episode further along its schedule."""
        gap = (setting_of(self._mind, name) - towards) * factor
        value = towards + (gap if abs(gap) > _NEGLIGIBLE else 0.0)
        write_setting(self._mind, name, finite(name, value))

    def _learn(self) -> None:
        self._weigh()
        self._turn.gamma = setting_of(self._mind, "gamma")
        self._kept.learn(self)
        if self._world.over:
            self._kept.end_episode(self)
            self.decay("epsilon", setting_of(self._mind, "epsilon_decay"))
            self._mind.episodes += 1

    def _update(
        self, table: int, own: float, reward: float, future: float, rate: float, estimate: float
    ) -> None:
        """Apply Mabu's equation 1, which is Nagayuki's equation 3, and write its trace."""
        turn, row, action = self._turn, self._turn.rows[table], self._agent.action
        if turn.updated >> table & 1:
            refuse("table {} was updated twice in one step. Update it once.", table)
        old, target = self._tables.reals[row, VALUES + action], reward + turn.gamma * future
        new = finite("the new value", old + rate * (target - estimate))
        if rate:
            self._set(row, action, new)
        self._note_change(new - old)
        turn.updated |= 1 << table
        trace = turn.updates
        trace[table, layout.OWN_REWARD], trace[table, layout.MIXED_REWARD] = own, reward
        trace[table, layout.NEXT_VALUE], trace[table, layout.TARGET] = future, target
        trace[table, layout.RATE], trace[table, layout.OLD_VALUE] = rate, old
        trace[table, layout.ESTIMATE], trace[table, layout.NEW_VALUE] = estimate, new

    def _mixed(self, own_reward: float) -> float:
        turn, total = self._turn, 0.0
        for payee in range(self._world.agent_count):
            counted = own_reward if payee == self._agent.index else turn.counted[payee]
            total += turn.weights[payee] * counted
        return total

    def _best_next(self, turn: layout.Turn, legal: int, first: int, last: int) -> float:
        best = -math.inf
        for table in range(first, last):
            top = highest(self._tables.reals, turn.next_rows[table], VALUES, self._ACTIONS, legal)
            best = top if top > best else best
        return 0.0 if self._world.terminated else best

    def _row_to_change(self, state: Sequence[int], table: int | str) -> int:
        tables, (low, high) = self._tables, key_from(state)
        if position(self._SIDE_TABLES, table) != NONE:
            row = tables.row_for(self._table_number(table), low, high, 0.0)
            tables.keep(row)
            tables.wholes[row, VISITS] = 1  # only visited rows are saved
            return row
        row = tables.find(self._table_number(table), low, high)
        if row == NONE or not tables.wholes[row, VISITS]:
            refuse("the agent has never chosen in state {}. Use a side table.", state)
        tables.keep(row)
        return row

    def _set(self, row: int, action: int, value: float) -> None:
        self._tables.reals[row, VALUES + action] = value
        self._tables.wholes[row, VALUES + len(self._ACTIONS) + action] = self._world.step

    def _note_change(self, change: float) -> None:
        size, largest = abs(change), self._turn.largest_change
        self._turn.largest_change = size if size > largest else largest
