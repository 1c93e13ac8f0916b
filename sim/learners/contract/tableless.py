"""The objects that a learner with no tables is given. Its values come from its `action_values`."""

from sim.compiling.primitives import highest, refuse
from sim.engine.layout import MADE_VIEW, NONE
from sim.learners.contract.situation import Key, Situation
from sim.learners.contract.transition import Transition

_NO_TABLES = (
    "a learner whose tables are 'none' has no {}. Write a learn that keeps what it learns in "
    "arrays, or one that only says pass."
)


class TablelessSituation(Situation):
    def state(self, table: int = 0) -> Key:
        refuse(_NO_TABLES, "state()")
        return 0, 0  # numba needs a result's type

    @property
    def _table_count(self) -> int:
        return 1

    def _trace_values(self) -> None:
        """Trace its values as those of one table, which has no rows."""
        turn = self._turn
        turn.table_count, turn.views = 1, MADE_VIEW
        turn.made[0] = turn.made[1] = turn.made[2] = 0
        turn.rows[0] = turn.next_rows[0] = NONE
        self._observation._trace_values()


class TablelessTransition(Transition, TablelessSituation):
    def next_state(self, table: int = 0) -> Key:
        return self.state()

    def next_values(self, table: int = 0) -> list[float]:
        self._observation._write_values(self._turn.blank)
        return self._floats(self._turn.blank, self._table(table), 0)

    def best_next(self, table: int | None = None) -> float:
        if self._world.terminated:
            return 0.0
        self._observation._write_values(self._turn.blank)
        return highest(self._turn.blank, 0, 0, self._ACTIONS, self._agent.legal)

    def _chosen_row(self, table: int) -> int:
        refuse(_NO_TABLES, "table to update")
        return NONE
