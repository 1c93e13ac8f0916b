"""An address names one state of one table. Unlike a row number, it stays valid as rows move."""

from typing import NamedTuple

from sim.engine.layout import NONE, view_of
from sim.engine.senses import key_of
from sim.engine.tables import HIGH, LOW, TABLE, make_room, table_parts
from sim.running.simulation import Simulation
from sim.running.table_keys import view_names


class Address(NamedTuple):
    table: int  # the table's number
    low: int  # the state's key has two words
    high: int

    @classmethod
    def of_choice(cls, simulation: Simulation, agent: int, table: int) -> "Address":
        """Return the state of an agent's last choice, in the nth table that it read."""
        turn = simulation.turns[agent]
        view = view_of(turn.views, table)
        key = key_of(simulation.world, turn.words, turn.made, view)
        return cls(first_table(simulation, turn.chooser, agent) | view, *key)

    @classmethod
    def of_row(cls, simulation: Simulation, row: int) -> "Address":
        wholes = simulation.state.tables.wholes
        return cls(wholes[row, TABLE], wholes[row, LOW], wholes[row, HIGH])

    def find(self, simulation: Simulation) -> int:
        """Return the state's row number, or NONE if it has no row."""
        return simulation.state.tables.find(*self)

    def row(self, simulation: Simulation) -> int:
        """Return the state's row number, adding a row if needed. An unvisited row has no effect."""
        if (found := self.find(simulation)) != NONE:
            return found
        tables = simulation.state.tables
        make_room(tables, 1, simulation.world.setting("memory_limit"))
        return tables.row_for(*self, self.initial_value(simulation))

    def initial_value(self, simulation: Simulation) -> float:
        learner, agent, _ = table_parts(self.table)
        learner_states = simulation.state.learner_states(list(simulation.learners)[learner])
        return learner_states[int(agent)].setting_initial_value

    def table_name(self, simulation: Simulation) -> str:
        learner, _, view = table_parts(self.table)
        return view_names(simulation.world, list(simulation.learners.values())[learner].code)[view]

    def readers(self, simulation: Simulation) -> list[tuple[int, int]]:
        """Return (agent, n) for each agent that now reads this table as its nth table."""
        return [
            (agent, place)
            for agent in range(len(simulation.agents))
            for place, number in enumerate(tables_in_use(simulation, agent))
            if number == self.table
        ]


def first_table(simulation: Simulation, learner: int, agent: int) -> int:
    """Return the number of an agent's table on view 0. Add a view to get that view's table."""
    return simulation.state.learner_states(list(simulation.learners)[learner])[agent].first_table


def tables_in_use(simulation: Simulation, agent: int) -> list[int]:
    """Return the number of each table that the agent's present learner reads."""
    state = simulation.learner_state(agent)
    return [state.first_table | view_of(state.views, table) for table in range(state.table_count)]
