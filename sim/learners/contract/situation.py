"""The object that a learner's `choose` is given."""

import math
from collections.abc import Sequence
from typing import Any, ClassVar

from sim.compiling import primitives
from sim.compiling.primitives import NOT_WHOLE, Names, bit_count, refusal, refuse, setting_of, whole
from sim.engine import layout, streams
from sim.engine.layout import COMBINED, NONE, view_of
from sim.engine.tables import HIGH, LOW, VALUES, VISITS, Tables
from sim.learners.contract.context import AgentContext, checked_index, finite
from sim.learners.contract.observation import Observation
from sim.records.fields import link
from sim.support.errors import UserError, quoted

Key = tuple[int, int]

_LEAST, _MOST = -(2**63), 2**63 - 1


class Situation(AgentContext):
    """What an agent knows when it chooses. Tables are numbered from 0."""

    _tables: Tables = link(Tables)
    _observation: Observation = link(Observation)

    _ACTIONS: ClassVar[tuple[int, ...]]
    _SIDE_TABLES: ClassVar[Names]
    _USUAL_TABLES: ClassVar[int]  # see `_is_usual`

    @property
    def legal(self) -> list[int]:
        """Return the actions to choose from."""
        return self._action_list(self._turn.allowed)

    @property
    def action_count(self) -> int:
        return len(self._ACTIONS)

    @property
    def tables(self) -> range:
        return range(self._table_count)

    @property
    def episode_step(self) -> int:
        """Return how many steps this episode has had."""
        return self._world.episode_step

    @property
    def max_steps(self) -> int:
        """Return the steps after which an episode is cut."""
        return self._world.setting_max_steps

    @property
    def just_swapped(self) -> bool:
        """Say whether another learner made this agent's choice in the step before."""
        return self._turn.after_swap

    def sense(self, name: str, index: int = 0) -> int:
        """Return one of the world's named senses, in the state that it chooses in."""
        return self._read_sense(self._turn.words, name, index)

    @property
    def observation(self) -> Observation:
        """Return all that it sees in the state that it chooses in."""
        return self._observation

    # Values

    def state(self, table: int = 0) -> Key:
        """Return the state that it chooses in, as a table sees it: two whole numbers."""
        return self._key(self._turn.rows[self._table(table)])

    def values(self, table: int = 0) -> list[float]:
        """Return each action's value in that state, before this step's learning."""
        return self._floats(self._turn.values, self._table(table), 0)

    def best_value(self, table: int = 0) -> float:
        """Return the highest value of a legal action in that state."""
        return primitives.highest(
            self._turn.values, self._table(table), 0, self._ACTIONS, self._turn.allowed
        )

    def read(self, state: Sequence[int], table: int | str = 0) -> list[float]:
        """Return each action's value in any state, from a table or a side table."""
        low, high = checked_key(state)
        row = self._tables.find(self._table_number(table), low, high)
        if row != NONE:
            return self._floats(self._tables.reals, row, VALUES)
        side = primitives.index_of(self._SIDE_TABLES, table) != NONE
        for action in range(len(self._ACTIONS)):
            self._turn.blank[0, action] = 0.0 if side else self._learner_state.setting_initial_value
        return self._floats(self._turn.blank, 0, 0)

    # Choosing

    def epsilon_greedy(self, table: int | None = None, epsilon: float | None = None) -> int:
        """Return the best action of one table or of all, or with chance ε any legal action."""
        chance = setting_of(self._learner_state, "epsilon") if epsilon is None else epsilon
        if table is None and self._table_count > 1:
            return self._epsilon_greedy(0, self._table_count, chance)
        first = 0 if table is None else self._table(table)
        return self._epsilon_greedy(first, first + 1, chance)

    def epsilon_greedy_on(self, values: Any, epsilon: float | None = None) -> int:
        """Choose as `epsilon_greedy` does, but by the given value for each action."""
        turn = self._turn
        if len(values) != len(self._ACTIONS):
            refuse("epsilon_greedy_on needs one value for each action, not {} values.", len(values))
        for action in range(len(self._ACTIONS)):
            turn.values[COMBINED, action] = finite("a value", values[action])
        chance = setting_of(self._learner_state, "epsilon") if epsilon is None else epsilon
        action = self._epsilon_greedy(COMBINED, COMBINED + 1, chance)
        turn.table, turn.combined = 0, True
        return action

    def draw_winner(self, value: float) -> int:
        """Draw a (table, action) pair that has this value. Return the action; the table wins."""
        return self._draw_winner(0, self._table_count, float(value))

    def explores(self, epsilon: float) -> bool:
        """Return True with chance ε, but never in the outcome episode or with one legal action."""
        turn = self._turn
        turn.epsilon = 0.0 if self._world.evaluating else finite("epsilon", epsilon)
        return bit_count(turn.allowed) > 1 and streams.uniform(turn) < turn.epsilon

    def random_action(self) -> int:
        """Return a random legal action, which the inspector shows as exploring."""
        turn = self._turn
        turn.suggested, turn.manner = streams.one_of(turn, turn.allowed), layout.EXPLORING
        return turn.suggested

    def because(
        self, reason: str, first: float = 0.0, second: float = 0.0, third: float = 0.0
    ) -> None:
        """Give the inspector the reason for this choice, with a {} for each number."""
        primitives.write_text(self._turn.reason, reason)
        numbers = self._turn.reason_numbers
        numbers[0], numbers[1], numbers[2] = first, second, third

    # Goals: the world's tasks that an agent can aim for

    @property
    def goal_count(self) -> int:
        return self._world.goal_count

    @property
    def goal(self) -> int:
        """Return the goal that it has settled on for this episode, or −1."""
        return self._agent.goal

    @property
    def aim(self) -> int:
        """Return the goal that it last aimed at, or −1."""
        return self._learner_state.aim

    def aim_at(self, goal: int) -> None:
        """Make a goal this agent's aim, which the window then shows."""
        goal, before = checked_index("goal", goal, self._world.goal_count), self._learner_state.aim
        if before != goal and before != NONE:
            self._agent.events |= layout.AIM_CHANGED
        self._learner_state.aim = self._turn.aim = goal

    def is_free(self, goal: int) -> bool:
        index = checked_index("goal", goal, self._world.goal_count)
        return not self._world.taken_goals >> index & 1

    def task_ended(self, task: int) -> bool:
        """Say whether the latest step ended a task, if that were the agent's only task."""
        index = checked_index("task", task, self._world.task_count)
        return self._agent.tasks_ended >> index & 1 != 0

    # The engine's hook, and the trace of the choice

    def _take_turn(self) -> None:
        if self._is_usual():
            self._choose()
        else:
            self._choose()

    def _is_usual(self) -> bool:
        """Say whether it has two parties and the number of tables that its hooks expect.

        A hook does the same either way. But it is compiled for each case, and for the usual one the
        compiler knows these numbers, and unrolls the loops over them.
        """
        expected = self._USUAL_TABLES
        return expected > 0 and self._table_count == expected and self._world.party_count == 2

    def _choose(self) -> None:
        self._start_trace()
        self._accept_choice(self._instance.choose(self))
        self._learner_state.last_step = self._world.step + 1

    def _start_trace(self) -> None:
        """Copy the state and the values that the agent chooses by."""
        turn, learner_state, agent = self._turn, self._learner_state, self._agent
        turn.chooser = turn.learner
        turn.allowed, turn.had_goal = agent.legal, agent.goal != NONE
        turn.after_swap = learner_state.last_step != self._world.step
        turn.table = turn.updated = turn.ended = turn.estimated = turn.reason[0] = 0
        turn.aim = turn.suggested = NONE
        turn.combined, turn.largest_change = False, 0.0
        primitives.copy_span(turn.words, agent.words)
        self._trace_values()

    def _trace_values(self) -> None:
        """Copy each table's values, and count the visit."""
        turn, learner_state, tables = self._turn, self._learner_state, self._tables
        turn.views, turn.table_count = learner_state.views, learner_state.table_count
        primitives.copy_span(turn.made, turn.next_made)
        for table in range(learner_state.table_count):
            row = turn.rows[table] = turn.next_rows[table]
            tables.wholes[row, VISITS] += 1
            primitives.copy_floats(turn.values, table, tables.reals, row, VALUES, self._ACTIONS)

    def _accept_choice(self, choice: Any) -> None:
        turn, action = self._turn, whole(choice)
        if not (0 <= action < len(self._ACTIONS) and turn.allowed >> action & 1):
            self._refuse_choice(choice)
        turn.choice = action
        if action != turn.suggested:
            self._trace_own_rule(action)
        elif turn.manner == layout.EXPLORING:
            self._agent.events |= layout.EXPLORED

    def _trace_own_rule(self, chosen: int) -> None:
        """Find the best table and action when ε-greedy did not choose. `chosen` wins a tie."""
        turn, best, best_is_chosen = self._turn, -math.inf, False
        for table in range(self._table_count):
            for action in range(len(self._ACTIONS)):
                value = turn.values[table, action]
                wins_tie = value == best and action == chosen and not best_is_chosen
                if (value > best or wins_tie) and turn.allowed >> action & 1:
                    best, best_is_chosen = value, action == chosen
                    turn.table, turn.best_action = table, action
        turn.manner = layout.OWN_RULE if bit_count(turn.allowed) > 1 else layout.ONLY_CHOICE
        turn.combined, turn.epsilon = False, NONE

    @refusal
    def _refuse_choice(self, choice: object) -> None:
        raise UserError(f"choose must return one of {self.legal}, not {quoted(choice)}.")

    # Helpers. `first` and `last` give a range of tables, as for `range`.

    def _epsilon_greedy(self, first: int, last: int, epsilon: float) -> int:
        best = -math.inf
        for table in range(first, last):
            value = primitives.highest(
                self._turn.values, table, 0, self._ACTIONS, self._turn.allowed
            )
            best = value if value > best else best
        action = self._draw_winner(first, last, best)
        return self.random_action() if self.explores(epsilon) else action

    def _draw_winner(self, first: int, last: int, value: float) -> int:
        turn, legal, pairs, winner = self._turn, self._turn.allowed, 0, first
        for table in range(first, last):
            places = primitives.places_of(turn.values, table, 0, self._ACTIONS, value)
            ties = turn.ties[table] = places & legal
            winner = winner if pairs else table  # ends as the first table that has the value
            pairs += bit_count(ties)
        if not pairs:
            refuse("no legal action has the value {}.", value)
        # Skip a random number of the pairs, going through the tables in order.
        skipped = streams.below(turn, pairs)
        while skipped >= bit_count(turn.ties[winner]):
            skipped, winner = skipped - bit_count(turn.ties[winner]), winner + 1
        turn.best_action = turn.suggested = streams.nth_bit(turn.ties[winner], skipped)
        turn.table, turn.combined = winner, False
        turn.manner = layout.TIE if pairs > 1 else layout.GREEDY
        if bit_count(legal) == 1:
            turn.manner = layout.ONLY_CHOICE
        return turn.suggested

    def _floats(self, numbers: Any, row: int, first: int) -> list[float]:
        return primitives.read_floats(numbers, row, first, self._ACTIONS)

    def _action_list(self, actions: int) -> list[int]:
        """Return the actions whose bits are set."""
        listed, count = [0] * bit_count(actions), 0  # appending is slow in compiled code
        for action in range(len(self._ACTIONS)):
            if actions >> action & 1:
                listed[count], count = primitives.numbered(action), count + 1
        return listed

    @property
    def _table_count(self) -> int:
        return self._learner_state.table_count

    def _table(self, table: int | str) -> int:
        return checked_index("table", table, self._table_count)

    def _key(self, row: int) -> Key:
        return self._tables.wholes[row, LOW], self._tables.wholes[row, HIGH]

    def _table_number(self, table: int | str) -> int:
        """Return the number under which the store keeps a table or a side table."""
        side = primitives.index_of(self._SIDE_TABLES, table)
        if side != NONE:
            return self._learner_state.first_table | layout.FIRST_SIDE_VIEW + side
        index = whole(table)
        if not 0 <= index < self._table_count:
            self._refuse_table(table)
        return self._learner_state.first_table | view_of(self._turn.views, index)

    @refusal
    def _refuse_table(self, table: int | str) -> None:
        if isinstance(table, str):
            raise UserError(f"there is no side table {quoted(table)}. Name it in side_tables.")
        self._table(table)


def checked_key(state: Sequence[int]) -> Key:
    low, high = (whole(state[0]), whole(state[1])) if len(state) == 2 else (NOT_WHOLE, NOT_WHOLE)
    fits = _LEAST <= low <= _MOST and _LEAST <= high <= _MOST
    if not fits or low == NOT_WHOLE or high == NOT_WHOLE:
        refuse("a state is two 64-bit whole numbers, not {}.", state)
    return low, high
