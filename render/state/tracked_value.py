"""A tracked value is the learned number whose life is on show. Seeking does not change it."""

from dataclasses import dataclass, replace

from sim.engine.grid import position
from sim.engine.layout import COMBINED, NONE, own_party, view_of
from sim.history.timeline import Timeline
from sim.inspection.present.choices import (
    chose_by_tables,
    chosen_row,
    chosen_states,
    consulted_states,
)
from sim.inspection.questions.provenance import Chain, following_back
from sim.inspection.questions.value_history import Subject, kept_numbers, state_values
from sim.running.addresses import Address, first_table
from sim.running.simulation import Simulation
from sim.support.slicing import Job
from sim.worlds.contract.maps import Position

WEIGHTS = "weights"


@dataclass(frozen=True)
class TrackedValue:
    """This is an action's value in a state, or else a number in one of the learner's fields."""

    agent: int
    step: int  # The number had the clicked value after this step.
    place: int = 0  # an action, or an index into the field
    states: tuple[Address, ...] = ()  # several if their values are combined; none for a network
    values: tuple[float, ...] = ()  # of every action, at the time of the click
    allowed: int = -1  # a bit for each action
    cell: Position | None = None  # where the agent stood, if the number is from a choice
    field: str = ""  # the name of the field, in place of `states`
    in_side_table: bool = False  # A side table's updates cannot be followed.

    @classmethod
    def of_choice(
        cls, simulation: Simulation, agent: int, table: int | None = None, action: int | None = None
    ) -> "TrackedValue":
        """Return a value from the agent's last choice. By default, it is the one acted on."""
        turn, body = simulation.turns[agent], simulation.agents[agent]
        action = body.action if action is None else action
        if not chose_by_tables(simulation, agent):
            states, row = list[Address](), turn.table
        elif table is None:
            states = chosen_states(simulation, agent)
            row = COMBINED if turn.combined else turn.table
        else:
            states, row = [consulted_states(simulation, agent)[table]], table
        values = tuple(turn.values[row, each] for each in range(simulation.world.action_count))
        allowed, cell = turn.allowed | 1 << action, position(body.cell_before)
        return cls(agent, simulation.step - 1, action, tuple(states), values, allowed, cell)

    @classmethod
    def of_side_table(
        cls, simulation: Simulation, agent: int, view: int, action: int
    ) -> "TrackedValue":
        chosen, turn = cls.of_choice(simulation, agent, 0, action), simulation.turns[agent]
        state = chosen.states[0]._replace(table=first_table(simulation, turn.chooser, agent) | view)
        values = chosen_row(simulation, agent, view, view_of(turn.views, 0), "values")
        return replace(
            chosen, states=(state,), values=tuple(values), allowed=-1, in_side_table=True
        )

    @classmethod
    def of_field(cls, simulation: Simulation, agent: int, name: str) -> "TrackedValue":
        """Return a field's most telling number, such as the cost of the agent's present aim."""
        place = 0
        if name == simulation.learner(agent).code.goal_costs:
            place = max(simulation.turns[agent].aim, 0)
        elif name == WEIGHTS:
            place = (own_party(agent, len(simulation.agents)) + 1) % simulation.world.party_count
        return cls(agent, simulation.step, place, field=name)

    @classmethod
    def usual(cls, simulation: Simulation, agent: int) -> "TrackedValue | None":
        """Return the cost of the agent's aim if it has aims, or else the value that it chose."""
        if simulation.turns[agent].chooser == NONE:
            return None
        if costs := simulation.learner(agent).code.goal_costs:
            return cls.of_field(simulation, agent, costs)
        return cls.of_choice(simulation, agent)

    @property
    def is_one_entry(self) -> bool:
        """Say whether this is a single entry of a table, whose updates can be followed."""
        return len(self.states) == 1 and not self.in_side_table

    def subject(self, simulation: Simulation) -> Subject | None:
        """Return the number together with its rivals, or None if the present learner lacks it."""
        if self.field:
            return kept_numbers(simulation, self.agent).get(self.field)
        if not self.states:
            return None
        return state_values(simulation, self.agent, list(self.states), self.allowed)

    def value(self, simulation: Simulation, subject: Subject) -> float:
        numbers = subject.views(simulation)[0] if self.field else self.values
        return float(numbers[min(self.place, len(numbers) - 1)])

    def name(self, simulation: Simulation, subject: Subject) -> str:
        names = subject.names if self.field else simulation.world.action_names
        return names[min(self.place, len(names) - 1)]

    def rival(self, simulation: Simulation, subject: Subject, name: str) -> "TrackedValue":
        names = subject.names if self.field else simulation.world.action_names
        return replace(self, place=names.index(name))

    def following_back(self, timeline: Timeline) -> Job[Chain]:
        """Follow the value back, update by update, to the reward that paid for it."""
        combined = self.values[self.place] if len(self.states) > 1 else None
        step = min(self.step, timeline.end)
        return following_back(timeline, self.states[0], self.place, step, combined)
