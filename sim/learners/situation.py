"""What a learner is handed when it chooses, and when it makes a state of its own."""

import math
from collections.abc import Sequence
from typing import Any, ClassVar

from sim.compiling.fields import link
from sim.compiling.primitives import (
    NOT_WHOLE,
    Names,
    bit_count,
    copy_span,
    is_sequence,
    lowest_bit,
    numbered,
    position,
    refusal,
    refuse,
    setting_of,
    signed,
    whole,
    write_text,
)
from sim.compiling.records import Records
from sim.compiling.rows import copy_floats, floats, highest, places_of
from sim.engine import layout, streams
from sim.engine.layout import COMBINED, NONE, Turn, view_of
from sim.engine.tables import HIGH, LOW, VALUES, VISITS, Tables
from sim.learners.seat import Seat, among
from sim.support.errors import UserError, quoted

Key = tuple[int, int]

MADE_BITS = 16  # for each number in a state that a learner makes
_LEAST, _MOST = -(2**63), 2**63 - 1
_MOST_MADE, _MADE_PER_WORD, _MADE_LIMIT = 8, 64 // MADE_BITS, 1 << MADE_BITS - 1


class Observation(Seat):
    """What an agent senses in the state that it has just come to."""

    def sense(self, name: str, index: int = 0) -> int:
        return self._read_sense(self._agent.words, name, index)

    def _make_state(self) -> None:
        numbers, made = self._kept.make_state(self), self._turn.next_made
        if not is_sequence(numbers):
            refuse("make_state must return a tuple of whole numbers, not {}.", numbers)
        made[0], made[1], made[2] = 0, 0, len(numbers)
        for place in range(len(numbers)):
            number = whole(numbers[place])
            if place >= _MOST_MADE or not -_MADE_LIMIT <= number < _MADE_LIMIT:
                refuse("make_state returns up to 8 numbers from -32768 to 32767, not {}.", numbers)
            word, shift = place // _MADE_PER_WORD, place % _MADE_PER_WORD * MADE_BITS
            made[word] = signed(made[word] | (number & 2 * _MADE_LIMIT - 1) << shift)


class Situation(Seat):
    """What an agent knows when it chooses. Tables are numbered from 0."""

    _tables: Tables = link(Tables)
    _turns: Records[Turn] = link(Turn, 1)

    _ACTIONS: ClassVar[tuple[int, ...]]
    _SIDE_TABLES: ClassVar[Names]

    @property
    def legal(self) -> list[int]:
        """Return the actions to choose from."""
        return self._listed(self._turn.allowed)

    @property
    def action_count(self) -> int:
        return len(self._ACTIONS)

    @property
    def tables(self) -> range:
        return range(self._turn.table_count)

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

    # Values

    def state(self, table: int = 0) -> Key:
        """Return the state that it chooses in, as a table sees it: two whole numbers."""
        return self._key(self._turn.rows[self._table(table)])

    def values(self, table: int = 0) -> list[float]:
        """Return each action's value in that state, before this step's learning."""
        return self._floats(self._turn.values, self._table(table), 0)

    def best_value(self, table: int = 0) -> float:
        """Return the highest of those values among the legal actions."""
        return highest(self._turn.values, self._table(table), 0, self._ACTIONS, self._turn.allowed)

    def read(self, state: Sequence[int], table: int | str = 0) -> list[float]:
        """Return each action's value in any state, from a table or a side table."""
        row = self._find(state, table)
        if row != NONE:
            return self._floats(self._tables.reals, row, VALUES)
        side = position(self._SIDE_TABLES, table) != NONE
        for action in range(len(self._ACTIONS)):
            self._turn.blank[0, action] = 0.0 if side else self._mind.setting_initial_value
        return self._floats(self._turn.blank, 0, 0)

    # Choosing

    def epsilon_greedy(self, table: int | None = None, epsilon: float | None = None) -> int:
        """Return the best action of one table or of all, or with chance ε any legal one."""
        chance = setting_of(self._mind, "epsilon") if epsilon is None else epsilon
        if table is None:
            return self._choose_among(0, self._turn.table_count, chance)
        first = self._table(table)
        return self._choose_among(first, first + 1, chance)

    def epsilon_greedy_on(self, values: Any, epsilon: float | None = None) -> int:
        """Choose as `epsilon_greedy` does, by values that it has worked out for each action."""
        turn = self._turn
        if len(values) != len(self._ACTIONS):
            refuse("epsilon_greedy_on needs one value for each action, not {} values.", len(values))
        for action in range(len(self._ACTIONS)):
            turn.values[COMBINED, action] = finite("a value", values[action])
        chance = setting_of(self._mind, "epsilon") if epsilon is None else epsilon
        action = self._choose_among(COMBINED, COMBINED + 1, chance)
        turn.table, turn.combined = 0, True
        return action

    def because(
        self, reason: str, first: float = 0.0, second: float = 0.0, third: float = 0.0
    ) -> None:
        """Give the inspector the reason for this choice, with a {} for each number."""
        write_text(self._turn.reason, reason)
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
        return self._mind.aim

    def aim_at(self, goal: int) -> None:
        """Take a goal for its aim, which the window then shows."""
        mind, goal = self._mind, among("goal", goal, self._world.goal_count)
        if mind.aim != goal and mind.aim != NONE:
            self._agent.events |= layout.AIM_CHANGED
        mind.aim = self._turn.aim = goal

    def is_free(self, goal: int) -> bool:
        return not self._world.taken_goals >> among("goal", goal, self._world.goal_count) & 1

    def task_ended(self, task: int) -> bool:
        """Say whether the latest step ended a task, were that the only one."""
        return self._agent.tasks_ended >> among("task", task, self._world.task_count) & 1 != 0

    # What the engine calls, and what that is made of

    def _take_turn(self) -> None:
        turn, mind, agent, tables = self._turn, self._mind, self._agent, self._tables
        turn.chooser, turn.table_count, turn.views = turn.learner, mind.table_count, mind.views
        turn.allowed, turn.had_goal = agent.legal, agent.goal != NONE
        turn.after_swap = mind.last_step != self._world.step
        turn.updated = turn.ended = turn.estimated = turn.reason[0] = 0
        turn.aim = turn.suggested = NONE
        turn.combined, turn.largest_change = False, 0.0
        copy_span(turn.words, agent.words)
        copy_span(turn.made, turn.next_made)
        for table in range(mind.table_count):
            row = turn.rows[table] = turn.next_rows[table]
            tables.wholes[row, VISITS] += 1
            copy_floats(turn.values, table, tables.reals, row, VALUES, self._ACTIONS)
        self._commit(self._kept.choose(self))
        mind.last_step = self._world.step + 1

    def _commit(self, choice: Any) -> None:
        """Make `choice` the agent's action. Of one that ε-greedy did not give, little is known."""
        turn, action = self._turn, whole(choice)
        if not (0 <= action < len(self._ACTIONS) and turn.allowed >> action & 1):
            self._refuse_choice(choice)
        turn.choice = action
        if action == turn.suggested:
            if turn.manner == layout.EXPLORING:
                self._agent.events |= layout.EXPLORED
            return
        best, taken = -math.inf, False
        for table in range(turn.table_count):
            for each in range(len(self._ACTIONS)):
                value = turn.values[table, each]
                better = value > best or (value == best and each == action and not taken)
                if better and turn.allowed >> each & 1:
                    best, taken, turn.table, turn.best_action = value, each == action, table, each
        turn.manner = layout.OWN_RULE if turn.allowed & turn.allowed - 1 else layout.ONLY_CHOICE
        turn.combined, turn.epsilon = False, NONE

    @refusal
    def _refuse_choice(self, choice: object) -> None:
        raise UserError(f"choose must return one of {self.legal}, not {quoted(choice)}.")

    def _choose_among(self, first: int, last: int, epsilon: float) -> int:
        """Draw the best pair of table and action, and let exploring replace only the action."""
        turn, legal, best, ties, winner, tied = (
            self._turn,
            self._turn.allowed,
            -math.inf,
            0,
            first,
            0,
        )
        for table in range(first, last):
            top = highest(turn.values, table, 0, self._ACTIONS, legal)
            equal = places_of(turn.values, table, 0, self._ACTIONS, top) & legal
            # Written as sums, since a processor cannot guess which table will win.
            better, level = top > best, top >= best
            ties = ties * (not better) + bit_count(equal) * level
            winner, tied = winner + (table - winner) * better, tied + (equal - tied) * better
            turn.ties[table], best = equal * level, top if better else best
        skipped = streams.below(turn, ties)
        while skipped >= bit_count(tied):
            skipped, winner = skipped - bit_count(tied), winner + 1
            tied = turn.ties[winner]
        for _ in range(skipped):
            tied &= tied - 1
        turn.table, turn.best_action, turn.combined = winner, lowest_bit(tied), False
        turn.epsilon = 0.0 if self._world.evaluating else finite("epsilon", epsilon)
        turn.suggested, turn.manner = turn.best_action, layout.TIE if ties > 1 else layout.GREEDY
        if not legal & legal - 1:
            turn.manner = layout.ONLY_CHOICE
        elif streams.uniform(turn) < turn.epsilon:
            turn.suggested, turn.manner = streams.one_of(turn, legal), layout.EXPLORING
        return turn.suggested

    def _floats(self, numbers: Any, row: int, first: int) -> list[float]:
        return floats(numbers, row, first, self._ACTIONS)

    def _listed(self, actions: int) -> list[int]:
        listed, count = [0] * bit_count(actions), 0  # a list that grows is slow in machine code
        for action in range(len(self._ACTIONS)):
            if actions >> action & 1:
                listed[count], count = numbered(action), count + 1
        return listed

    def _table(self, table: int | str) -> int:
        return among("table", table, self._turn.table_count)

    def _key(self, row: int) -> Key:
        return self._tables.wholes[row, LOW], self._tables.wholes[row, HIGH]

    def _table_number(self, table: int | str) -> int:
        side = position(self._SIDE_TABLES, table)
        if side != NONE:
            return self._mind.first_table | layout.FIRST_SIDE_VIEW + side
        index = whole(table)
        if not 0 <= index < self._turn.table_count:
            self._refuse_table(table)
        return self._mind.first_table | view_of(self._turn.views, index)

    @refusal
    def _refuse_table(self, table: int | str) -> None:
        if isinstance(table, str):
            raise UserError(f"there is no side table {quoted(table)}. Name it in side_tables.")
        self._table(table)

    def _find(self, state: Sequence[int], table: int | str) -> int:
        low, high = key_from(state)
        return self._tables.find(self._table_number(table), low, high)


def key_from(state: Sequence[int]) -> Key:
    low, high = (whole(state[0]), whole(state[1])) if len(state) == 2 else (NOT_WHOLE, NOT_WHOLE)
    if (
        not (_LEAST <= low <= _MOST and _LEAST <= high <= _MOST)
        or low == NOT_WHOLE
        or high == NOT_WHOLE
    ):
        refuse("a state is two 64-bit whole numbers, not {}.", state)
    return low, high


def finite(name: str, given: float) -> float:
    if not math.isfinite(given):
        refuse("{} must be a finite number, not {}.", name, given)
    return float(given)
