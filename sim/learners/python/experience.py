"""What a Python learner is handed: its agent's part of the simulation, for one step.

Compiled code checks no bounds, so every number that the learner passes is checked here.
"""

import math
import operator
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, SupportsIndex, TypeVar

from sim.engine import events
from sim.engine.layout import EXPLORING, GREEDY, NONE, ONLY_CHOICE, TIE, VIEW_COUNT, Record, Records
from sim.engine.tables import table_number
from sim.learners.python import kernels
from sim.learners.python.loading import LoadedLearner
from sim.running.state import memory_of
from sim.support.errors import UserError, known_name, quoted
from sim.support.settings import LEARNING_SETTINGS

if TYPE_CHECKING:
    from sim.running.simulation import Simulation

Key = tuple[int, int]
Option = TypeVar("Option")
Journal = dict[int, Records]  # rows as they were before this step changed them


class Situation:
    """What an agent knows when it chooses. Actions and tables are numbered from 0."""

    def __init__(self, simulation: "Simulation", agent: int, learner: LoadedLearner) -> None:
        self._simulation, self._learner = simulation, learner
        self._world, self._trace = simulation.world, simulation.agents[agent]
        self._mind = simulation.state.minds[agent, self._trace["learner"]]
        self._agent, self._suggested = agent, NONE
        self._table_count = int(self._trace["table_count"])
        self._action_count = int(self._world["action_count"])

    @property
    def agent(self) -> int:
        return self._agent

    @property
    def legal(self) -> list[int]:
        """The actions to choose from."""
        return self._actions(self._trace["allowed"])

    @property
    def tables(self) -> range:
        return range(self._table_count)

    @property
    def episodes(self) -> int:
        """How many this agent has finished with this learner."""
        return int(self._mind["episodes"])

    @property
    def evaluating(self) -> bool:
        """True in the outcome episode, which calls for no exploring."""
        return bool(self._world["evaluating"])

    @property
    def memory(self) -> Record:
        """This agent's copy of `starting_memory`, to read and write by name."""
        state, scenario = self._simulation.state, self._simulation.scenario
        return memory_of(state, scenario, self._agent, int(self._trace["learner"]))[0]

    def setting(self, name: str) -> Any:
        """Its current value for this agent."""
        settings = {each.name: each for each in LEARNING_SETTINGS + self._learner.settings}
        found = settings.get(name) or settings[known_name("setting", name, settings)]
        return found.read(self._mind)

    def uniform(self) -> float:
        """A number in [0, 1) from the agent's random stream."""
        return kernels.uniform(self._simulation.agents, self._agent)

    def pick(self, options: Sequence[Option]) -> Option:
        """One of `options`, by the agent's random stream."""
        return options[kernels.below(self._simulation.agents, self._agent, len(options))]

    def state(self, table: int = 0) -> Key:
        """The state that it chooses in, as a table sees it: two whole numbers."""
        low, high = self._trace["saw"][self._table(table)].tolist()
        return low, high

    def values(self, table: int = 0) -> list[float]:
        """Each action's value in that state, before this step's learning."""
        values: list[float] = self._trace["values"][self._table(table)].tolist()
        return values[: self._action_count]

    def read(self, state: Sequence[int], table: int | str = 0) -> list[float]:
        """Each action's value in any state, from a table or a side table."""
        tables = self._simulation.state.tables
        row = kernels.find_row(tables, *self._address(state, table))
        if row == NONE:
            blank = 0.0 if isinstance(table, str) else float(self._mind["initial_value"])
            return [blank] * self._action_count
        values: list[float] = tables.rows[row]["values"].tolist()
        return values[: self._action_count]

    def epsilon_greedy(self, table: int | None = None, epsilon: float | None = None) -> int:
        """The best action of one table or of all, or with chance ε any legal one."""
        chance = _finite("epsilon", self._mind["epsilon"] if epsilon is None else epsilon)
        self._trace["events"] &= ~events.EXPLORED
        kernels.choose_action(self._simulation.state, self._agent, *self._span(table), chance)
        self._suggested = int(self._trace["action"])
        return self._suggested

    def _commit(self, choice: SupportsIndex) -> None:
        """Make `choice` the agent's action, and tell the inspector what kind of choice it was."""
        legal, trace = self.legal, self._trace
        if not hasattr(choice, "__index__") or choice not in legal:
            raise UserError(f"choose must return one of {legal}, not {quoted(choice)}.")
        action = operator.index(choice)
        if action == self._suggested:
            return
        values = {
            (table, each): self.values(table)[each] for table in self.tables for each in legal
        }
        top = max(values.values())
        best = [pair for pair, value in values.items() if value == top]
        taken = [pair for pair in best if pair[1] == action]
        trace["table"], trace["best_action"] = (taken or best)[0]
        trace["action"] = action
        trace["epsilon"] = 0.0 if self.evaluating else self._mind["epsilon"]
        trace["events"] = trace["events"] & ~events.EXPLORED | (0 if taken else events.EXPLORED)
        manner = (TIE if len(best) > 1 else GREEDY) if taken else EXPLORING
        trace["manner"] = ONLY_CHOICE if len(legal) == 1 else manner

    def _actions(self, bits: SupportsIndex) -> list[int]:
        mask = int(bits)
        return [action for action in range(self._action_count) if mask >> action & 1]

    def _table(self, table: int) -> int:
        return _among("table", table, self._table_count)

    def _span(self, table: int | None) -> tuple[int, int]:
        return (0, self._table_count - 1) if table is None else (self._table(table),) * 2

    def _address(self, state: Sequence[int], table: int | str) -> tuple[int, int, int]:
        if isinstance(table, str):
            names = self._learner.code.side_tables
            if table not in names:
                raise UserError(f"there is no side table {quoted(table)}. Name it in side_tables.")
            view = VIEW_COUNT + names.index(table)
        else:
            view = int(self._trace["first_view"]) + self._table(table)
        key = [operator.index(word) for word in state]
        if len(key) != 2 or not all(-(2**63) <= word < 2**63 for word in key):
            raise UserError(f"a state is two 64-bit whole numbers, not {quoted(state)}.")
        return table_number(int(self._trace["learner"]), self._agent, view), key[0], key[1]


class Transition(Situation):
    """A step just taken. What it shares with Situation still describes the state before it."""

    def __init__(
        self, simulation: "Simulation", agent: int, learner: LoadedLearner, journal: Journal
    ) -> None:
        super().__init__(simulation, agent, learner)
        self._journal = journal
        self._reward = kernels.weigh_rewards(simulation.state, agent)

    @property
    def action(self) -> int:
        """The one taken, which a person steering may have imposed."""
        return int(self._trace["action"])

    @property
    def reward(self) -> float:
        """Every agent's reward, mixed by this agent's strategy."""
        return self._reward

    @property
    def rewards(self) -> list[float]:
        """Each agent's reward, unmixed, as the setting `credit` counts it."""
        rewards: list[float] = self._trace["counted"][: self._world["agent_count"]].tolist()
        return rewards

    @property
    def terminated(self) -> bool:
        """The episode came to a true end, so there is no next value."""
        return bool(self._world["terminated"])

    @property
    def truncated(self) -> bool:
        """The episode ran out of steps."""
        return bool(self._world["over"]) and not self.terminated

    @property
    def next_legal(self) -> list[int]:
        return self._actions(self._trace["legal"])

    def next_state(self, table: int = 0) -> Key:
        low, high = self._trace["keys"][self._trace["first_view"] + self._table(table)].tolist()
        return low, high

    def best_next(self, table: int | None = None) -> float:
        """The highest value of a legal action in the next state, in one table or in any."""
        if self.terminated:
            return 0.0
        return kernels.best_next_value(self._simulation.state, self._agent, *self._span(table))

    def update(
        self,
        table: int | None = None,
        *,
        rate: float | None = None,
        next_value: float | None = None,
        own_reward: float | None = None,
    ) -> None:
        """Q ← Q + rate × (r + γ × next_value − Q), at the action taken.

        Unless given, the table is the one that it acted on, the rate is α, and the next value is
        `best_next()`. `own_reward` takes the place of the agent's own in the strategy's mix.
        """
        trace = self._trace
        table = self._table(trace["table"] if table is None else table)
        if trace["updated"] >> table & 1:
            raise UserError(f"table {table} was updated twice in one step. Update it once.")
        numbers = (
            _finite("own_reward", self.rewards[self._agent] if own_reward is None else own_reward),
            _finite("next_value", self.best_next() if next_value is None else next_value),
            _finite("rate", self._mind["alpha"] if rate is None else rate),
        )
        self._keep(int(trace["rows"][table]))
        kernels.update(self._simulation.state, self._agent, table, *numbers)
        _finite("the new value", trace["new_value"][table])

    def write(self, state: Sequence[int], action: int, value: float, table: int | str = 0) -> None:
        """Set a value in a side table, or of an earlier choice, as eligibility traces do."""
        simulation, address = self._simulation, self._address(state, table)
        action, value = _among("action", action, self._action_count), _finite("value", value)
        row = kernels.find_row(simulation.state.tables, *address)
        if isinstance(table, str):
            if row == NONE:
                simulation.make_room(1)
                row = kernels.add_row(simulation.state.tables, *address)
        elif row == NONE or not simulation.state.tables.rows[row]["visits"]:
            raise UserError(f"the agent has never chosen in state {state}. Use a side table.")
        elif (row, action) == (self._trace["rows"][table], self.action):
            raise UserError("this step's own value is written by update(), which can explain it.")
        record = self._keep(row)
        record["values"][action], record["written"][action] = value, self._world["step"]
        record["visits"] = max(record["visits"], 1)  # only visited rows are saved

    def _keep(self, row: int) -> Record:
        rows = self._simulation.state.tables.rows
        if row not in self._journal:
            self._journal[row] = rows[row : row + 1].view("u1").copy()
        return rows[row]


def _among(kind: str, given: SupportsIndex, count: int) -> int:
    number = operator.index(given)
    if not 0 <= number < count:
        raise UserError(f"there is no {kind} {number}. Use 0 to {count - 1}.")
    return number


def _finite(name: str, given: float) -> float:
    if not math.isfinite(given):
        raise UserError(f"{name} must be a finite number, not {given}.")
    return float(given)
