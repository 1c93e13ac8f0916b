"""A study is the learned number whose life is on show. It stays put while the run is sought."""

from dataclasses import dataclass, replace

from sim.engine.grid import position
from sim.engine.layout import COMBINED, NONE, view_of
from sim.inspection import histories
from sim.inspection.choices import chosen_states, consulted_states
from sim.inspection.explanation import chosen_row
from sim.running.addresses import Address, first_table
from sim.running.simulation import Simulation
from sim.worlds.maps import Position

WEIGHTS = "weights"


@dataclass(frozen=True)
class Study:
    agent: int
    step: int  # after which the number stood as it was clicked
    place: int = 0  # an action, or one of the numbers in `kept`
    states: tuple[Address, ...] = ()  # several, if the learner combines their values
    values: tuple[float, ...] = ()  # of every action in those, as they were clicked
    allowed: int = -1  # a bit for each action
    cell: Position | None = None  # where it chose, if the number is from a choice
    kept: str = ""  # the name of what it keeps beside its tables, in place of `states`
    side: bool = False  # the state is in a side table, which has no updates to follow

    @classmethod
    def of_choice(
        cls, simulation: Simulation, agent: int, table: int | None = None, action: int | None = None
    ) -> "Study":
        """Return a value of the last choice, which is the one that it acted on unless given."""
        turn, body = simulation.turns[agent], simulation.agents[agent]
        action = body.action if action is None else action
        if table is None:
            states, row = (
                chosen_states(simulation, agent),
                COMBINED if turn.combined else turn.table,
            )
        else:
            states, row = [consulted_states(simulation, agent)[table]], table
        values = tuple(turn.values[row, each] for each in range(simulation.world.action_count))
        allowed, cell = turn.allowed | 1 << action, position(body.cell_before)
        return cls(agent, simulation.step - 1, action, tuple(states), values, allowed, cell)

    @classmethod
    def of_side_table(cls, simulation: Simulation, agent: int, view: int, action: int) -> "Study":
        study = cls.of_choice(simulation, agent, 0, action)
        state = study.states[0]._replace(
            table=first_table(simulation, simulation.turns[agent].chooser, agent) | view
        )
        values = chosen_row(
            simulation, agent, view, view_of(simulation.turns[agent].views, 0), "values"
        )
        return replace(study, states=(state,), values=tuple(values), allowed=-1, side=True)

    @classmethod
    def of_kept(cls, simulation: Simulation, agent: int, name: str) -> "Study":
        """Return the cost of its aim, its weight on the next agent, or else the first number."""
        aims = name == simulation.learner(agent).code.goal_costs
        place = (agent + 1) % len(simulation.agents) * (name == WEIGHTS)
        return cls(
            agent,
            simulation.step,
            max(simulation.turns[agent].aim, 0) if aims else place,
            kept=name,
        )

    @classmethod
    def usual(cls, simulation: Simulation, agent: int) -> "Study | None":
        """Return the costs that it aims by, if it has such, or else the value that it chose."""
        if simulation.turns[agent].chooser == NONE:
            return None
        if costs := simulation.learner(agent).code.goal_costs:
            return cls.of_kept(simulation, agent, costs)
        return cls.of_choice(simulation, agent)

    @property
    def is_one_entry(self) -> bool:
        """Say whether it is one table's value, whose updates tell what each cell is worth."""
        return len(self.states) == 1 and not self.side

    def value(self, simulation: Simulation, subject: histories.Subject) -> float:
        numbers = subject.views(simulation)[0] if self.kept else self.values
        return float(numbers[min(self.place, len(numbers) - 1)])

    def subject(self, simulation: Simulation) -> histories.Subject | None:
        """Return the number with its rivals, unless the agent's present learner keeps no such."""
        if self.kept:
            return histories.kept_numbers(simulation, self.agent).get(self.kept)
        return histories.state_values(simulation, self.agent, list(self.states), self.allowed)

    def name(self, simulation: Simulation, subject: histories.Subject) -> str:
        names = subject.names if self.kept else simulation.world.action_names
        return names[min(self.place, len(names) - 1)]

    def of_rival(self, simulation: Simulation, subject: histories.Subject, name: str) -> "Study":
        names = subject.names if self.kept else simulation.world.action_names
        return replace(self, place=names.index(name))
