"""The object that a learner's `learn` and `end_episode` are given."""

import math
from collections.abc import Sequence
from typing import Any, ClassVar

from sim.compiling.primitives import highest, index_of, refuse, setting_of, whole, write_setting
from sim.engine import layout
from sim.engine.layout import NONE
from sim.engine.tables import VALUES, VISITS
from sim.learners.contract.context import Payoffs, checked_index, finite
from sim.learners.contract.observation import Observation
from sim.learners.contract.situation import Key, Situation, checked_key
from sim.learners.equations import mixed_reward, q_target, q_update

# A decaying setting stops here, because arithmetic on subnormal floats is slow.
_NEGLIGIBLE = 1e-300


class Transition(Situation, Payoffs):
    """A step that was just taken. The members of Situation still describe the state before it."""

    _LEAST_EPSILON: ClassVar[float]

    @property
    def action(self) -> int:
        """Return the action that was taken. If a person steered, it is that person's action."""
        return self._agent.action

    @property
    def winner(self) -> int:
        """Return the table that gave the best action when the agent chose."""
        return self._turn.table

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
        return self._action_list(self._agent.legal)

    @property
    def had_goal(self) -> bool:
        """Say whether it had settled on a goal before this step."""
        return self._turn.had_goal

    @property
    def cost(self) -> float:
        """Return what the episode cost the group, or NaN if that is not known."""
        return self._world.cost if self._world.over and self._world.cost_known else math.nan

    @property
    def learns_last(self) -> bool:
        """Say whether every other agent that shares its arrays has learned from this step."""
        return self._learner_state.learns_last

    @property
    def observation(self) -> Observation:
        refuse("the cells have changed since it chose. Keep what it saw in `choose`.")
        return self._observation  # numba needs a result's type

    @property
    def next_observation(self) -> Observation:
        return self._observation

    def sense_of(self, agent: int, name: str, index: int = 0) -> int:
        turn = self._turns[checked_index("agent", agent, self._world.agent_count)]
        return self._read_sense(turn.words, name, index)

    def task_reward(self, task: int) -> float:
        """Return what this step would have paid the agent, if that were its only task."""
        return self._agent.task_pay[checked_index("task", task, self._world.task_count)]

    def next_sense(self, name: str, index: int = 0) -> int:
        return self._read_sense(self._agent.words, name, index)

    def next_state(self, table: int = 0) -> Key:
        return self._key(self._turn.next_rows[self._table(table)])

    def next_values(self, table: int = 0) -> list[float]:
        return self._floats(self._tables.reals, self._turn.next_rows[self._table(table)], VALUES)

    def value_now(self, table: int = 0) -> float:
        """Return the value of the action taken, with any change made to it in this step."""
        return self._tables.reals[self._chosen_row(self._table(table)), VALUES + self._agent.action]

    def best_next(self, table: int | None = None) -> float:
        """Return the highest value of a legal action in the next state, in one table or in any."""
        first = 0 if table is None else self._table(table)
        last = self._table_count if table is None else first + 1
        best, rows = -math.inf, self._turn.next_rows
        for each in range(first, last):
            top = highest(self._tables.reals, rows[each], VALUES, self._ACTIONS, self._agent.legal)
            best = top if top > best else best
        return 0.0 if self._world.terminated else best

    def best_next_on(self, values: Any) -> float:
        """Return what `best_next` would, but from the given value for each action."""
        if len(values) != len(self._ACTIONS):
            refuse("best_next_on needs one value for each action, not {} values.", len(values))
        best = -math.inf
        for action in range(len(self._ACTIONS)):
            value = values[action] if self._agent.legal >> action & 1 else -math.inf
            best = value if value > best else best
        return 0.0 if self._world.terminated else float(best)

    def value_of(self, agent: int) -> float:
        """Return the value by which any agent chose its action in this step."""
        index = checked_index("agent", agent, self._world.agent_count)
        turn = self._turns[index]
        row = layout.COMBINED if turn.combined else turn.table
        return turn.values[row, self._world.agents[index].action]

    def best_next_of(self, agent: int) -> float:
        """Return any agent's `best_next()` as it was before anyone's `update` in this step."""
        index = checked_index("agent", agent, self._world.agent_count)
        turn, legal, best = self._turns[index], self._world.agents[index].legal, -math.inf
        for table in range(turn.table_count):
            row = turn.next_rows[table]
            if row == NONE:
                refuse("agent {} has no tables, from which to read its next value.", agent)
            top = highest(self._tables.reals, row, VALUES, self._ACTIONS, legal)
            # A shared row may have been updated already, but a turn still has its old values.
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
        """Apply Q ← Q + rate × (r + γ × next_value − estimate) to the action that was taken.

        By default the table is the winner, the rate is α, the next value is `best_next()`, and the
        estimate is Q itself. `own_reward` replaces this agent's reward in the strategy's mix. If
        the task has `ended`, the next value is 0. By default it ends when the episode terminates.
        """
        turn, action = self._turn, self._agent.action
        index = turn.table if table is None else self._table(table)
        reward = turn.reward
        own = real = turn.counted[self.own_party]
        if own_reward is not None:
            own = finite("own_reward", own_reward)
            reward = reward if own == real else self._reward_with(own)
        future = self.best_next() if next_value is None else finite("next_value", next_value)
        has_ended = self._world.terminated if ended is None else ended
        alpha = setting_of(self._learner_state, "alpha") if rate is None else finite("rate", rate)
        old = self._tables.reals[self._chosen_row(index), VALUES + action]
        belief = old if estimate is None else finite("estimate", estimate)
        if turn.updated >> index & 1:
            refuse("table {} was updated twice in one step. Update it once.", index)

        future = 0.0 if has_ended else future
        target = q_target(reward, turn.gamma, future)
        new = finite("the new value", q_update(old, alpha, target, belief))
        if alpha:
            self._set(turn.rows[index], action, new)

        self._trace_change(new - old)
        self._trace_flags(index, bool(has_ended), estimate is not None)
        self._trace_numbers(index, (own, reward, future, target, alpha, old, belief, new))

    def write(self, state: Sequence[int], action: int, value: float, table: int | str = 0) -> None:
        """Set a value in a side table, or the value of an earlier choice."""
        row = self._row_to_change(state, table)
        column = checked_index("action", action, len(self._ACTIONS))
        own = index_of(self._SIDE_TABLES, table) == NONE and column == self._agent.action
        if own and row == self._turn.rows[whole(table)]:
            refuse("this step's own value is written by update(), which can explain it.")
        self._set(row, column, finite("value", value))

    def add(self, state: Sequence[int], action: int, change: float, table: int | str = 0) -> float:
        """Add to a value of any state that it has chosen in, and return the old value."""
        row = self._row_to_change(state, table)
        column = checked_index("action", action, len(self._ACTIONS))
        old = self._tables.reals[row, VALUES + column]
        if change:
            self._set(row, column, finite("the new value", old + change))
        self._trace_change(change)
        return old

    def decay(self, name: str, factor: float, towards: float = 0.0) -> None:
        """Multiply the gap between a setting and `towards` by `factor`."""
        gap = (setting_of(self._learner_state, name) - towards) * factor
        value = towards + (gap if abs(gap) > _NEGLIGIBLE else 0.0)
        write_setting(self._learner_state, name, finite(name, value))

    def _learn(self) -> None:
        """Run the learner's part of a step. This is the hook that the engine calls."""
        if self._is_usual():
            self._learn_from_step()
        else:
            self._learn_from_step()

    def _learn_from_step(self) -> None:
        self._mix_rewards()
        self._turn.gamma = setting_of(self._learner_state, "gamma")
        self._instance.learn(self)
        if self._world.over:
            self._instance.end_episode(self)
            least = min(self._LEAST_EPSILON, setting_of(self._learner_state, "epsilon"))
            self.decay("epsilon", setting_of(self._learner_state, "epsilon_decay"), least)
            self._learner_state.episodes += 1

    def _reward_with(self, own_reward: float) -> float:
        """Return the mixed reward, with `own_reward` in place of this agent's real reward."""
        turn, own = self._turn, self.own_party
        real, turn.counted[own] = turn.counted[own], own_reward
        reward = mixed_reward(turn.weights, turn.counted, self._world.party_count)
        turn.counted[own] = real
        return reward

    def _chosen_row(self, table: int) -> int:
        return self._turn.rows[table]

    def _row_to_change(self, state: Sequence[int], table: int | str) -> int:
        tables, (low, high) = self._tables, checked_key(state)
        if index_of(self._SIDE_TABLES, table) != NONE:
            row = tables.row_for(self._table_number(table), low, high, 0.0)
            tables.back_up(row)
            tables.wholes[row, VISITS] = 1  # only visited rows are saved
            return row
        row = tables.find(self._table_number(table), low, high)
        if row == NONE or not tables.wholes[row, VISITS]:
            refuse("the agent has never chosen in state {}. Use a side table.", state)
        tables.back_up(row)
        return row

    def _set(self, row: int, action: int, value: float) -> None:
        self._tables.reals[row, VALUES + action] = value
        self._tables.wholes[row, VALUES + len(self._ACTIONS) + action] = self._world.step

    # The trace, from which the inspector explains an update

    def _trace_change(self, change: float) -> None:
        size, largest = abs(change), self._turn.largest_change
        self._turn.largest_change = size if size > largest else largest

    def _trace_flags(self, table: int, ended: bool, estimated: bool) -> None:
        turn, bit = self._turn, 1 << table
        turn.updated |= bit
        turn.ended |= bit if ended else 0
        turn.estimated |= bit if estimated else 0

    def _trace_numbers(self, table: int, numbers: tuple[float, ...]) -> None:
        """Store an update's numbers, given in the order of the columns OWN_REWARD to NEW_VALUE."""
        for column in range(len(numbers)):
            self._turn.updates[table, column] = numbers[column]
