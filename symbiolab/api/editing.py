"""The edits of a `Run`. Each applies from the next step, to all agents unless one is named."""

import operator
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, Self

from sim.engine.layout import AGENT_NAMES
from sim.inspection.present.choices import chosen_states
from sim.plugins.plugin import NOTICES
from sim.running import edits
from sim.running.edits import ChangeMap, Move, Put, Remove, SetGauge, SetMemory, SetValue
from sim.running.edits.episode import gauge_range
from sim.running.edits.values import VALUE
from sim.running.transfer import current_scenario
from sim.scenarios.advice import idle_notices
from sim.support.errors import UserError, quoted, within
from sim.support.settings import Setting, Value
from sim.support.slicing import finish
from sim.worlds.maps import Position
from symbiolab.api import arguments
from symbiolab.api.arguments import LearnerLike, Strategies
from symbiolab.api.run_base import Agent, RunBase

_PLACE = Setting("the place", "", 0, 0, 10**15)


class Editing(RunBase):
    """The part of `Run` that changes the run. Every change can be undone."""

    def swap(self, learner: LearnerLike, agent: Agent | None = None) -> Self:
        """Use another learner. Swapping back continues with what the old learner had learned."""
        name = self.scenario.find_learner(",".join(self._known("learner", learner))).name
        return self._edit(edits.SwapLearner(self._agents(agent), name))

    def set_strategy(self, strategy: Strategies, agent: Agent | None = None) -> Self:
        """Use another strategy, in any form that `Run` takes."""
        given, agents = self._known("strategy", strategy), self._agents(agent)
        if len(given) == 1:
            arguments.refuse_bare_row(given[0], len(agents))
        wanted = self.scenario.with_strategies(given)
        groups: dict[str, edits.Agents] = defaultdict(tuple)
        for each in agents:
            groups[wanted.agents[each].adaptation] += (each,)
        for number, (adaptation, group) in enumerate(groups.items()):
            edit = edits.SetStrategy(group, tuple(map(wanted.weights, group)), adaptation)
            self._timeline.edit(edit, continuing=number > 0)
        return self

    def set(self, name: str, value: Value) -> Self:
        """Change a setting, for one agent if named as in "b.alpha"."""
        agent, name = self.scenario.split_agent(name)
        setting = self.scenario.find_setting(name, of_agent=agent is not None)
        change = edits.ChangeSetting(self._agents(agent), setting.name, setting.parse(value))
        self._edit(change)._report_idle([name if agent is None else f"{AGENT_NAMES[agent]}.{name}"])
        return self

    def steer(self, action: str, agent: Agent | None = None) -> Self:
        """Force the next action. The agent learns from it as if it had chosen that action."""
        return self._edit(edits.Steer(self._agents(agent), self._action(action)))

    def forget(self, agent: Agent | None = None) -> Self:
        """Clear what the current learner has learned."""
        return self._edit(edits.Forget(self._agents(agent)))

    def move(self, agent: Agent, cell: Position) -> Self:
        """Move an agent to a (row, column), in the present episode."""
        return self._edit(Move(self._agents(agent), _position(cell)))

    def put(self, thing: str, cell: Position) -> Self:
        """Put a thing such as "trash" in an empty (row, column), for the rest of the episode."""
        return self._edit(Put(self._agents(None), str(thing), _position(cell)))

    def remove(self, cell: Position) -> Self:
        """Take away the thing in a (row, column), for the rest of the episode."""
        return self._edit(Remove(self._agents(None), _position(cell)))

    def set_gauge(self, name: str, amount: int, agent: Agent | None = None) -> Self:
        """Set one of the world's gauges, in the present episode."""
        gauge = gauge_range(self._simulation.world, name)
        return self._edit(SetGauge(self._agents(agent), gauge.name, int(gauge.parse(amount))))

    def set_energy(self, amount: int, agent: Agent | None = None) -> Self:
        """Set the gauge "energy", in the present episode."""
        return self.set_gauge("energy", amount, agent)

    def set_value(self, action: str, value: float, agent: Agent, table: str | None = None) -> Self:
        """Replace an action's value in the state of the agent's last choice.

        By default, this changes the table that the agent acted on, or all tables that it combined.
        """
        simulation, index = self._simulation, self._agent(agent)
        states = chosen_states(simulation, index, table)
        return self._edit(SetValue.at(simulation, index, states, self._action(action), value))

    def set_memory(self, name: str, value: float, agent: Agent, place: int = 0) -> Self:
        """Replace a number that the agent's learner keeps. In an array, `place` is its index."""
        index, number = self._agent(agent), float(VALUE.parse(value))
        learner = self._simulation.learner(index).name
        return self._edit(SetMemory((index,), learner, name, int(_PLACE.parse(place)), number))

    def set_map(self, picture: str, name: str = "") -> Self:
        """Restart the episode on another map. The agents keep the tables that still fit."""
        with within("the map"):
            return self._edit(ChangeMap.to(self._simulation, picture, str(name)))

    def undo(self) -> Self:
        """Take back the last edit, and go to the step where it was made."""
        finish(self._timeline.undoing())
        return self

    def _known(self, kind: str, given: object) -> list[Any]:
        """Return learners or strategies as a list of names. Raise if the run lacks a class."""
        items, loaded = arguments.listed(kind, given)
        for plugin in loaded:
            if plugin not in self.scenario.loaded:
                spares = "spare_learners" if kind == "learner" else "spare_strategies"
                raise UserError(f"this run began without {plugin.name}. Give it in Run's {spares}.")
        return items

    def _report_idle(self, names: Iterable[str]) -> None:
        for notice in idle_notices(names, [current_scenario(self._simulation)]):
            NOTICES.warning("%s", notice)

    def _edit(self, edit: edits.Edit) -> Self:
        self._timeline.edit(edit)
        return self


def _position(given: Any) -> Position:
    try:
        row, column = map(operator.index, given)
    except (TypeError, ValueError):
        raise UserError(
            f"a cell is (row, column), counted from 0 at the top left, not {quoted(given)}."
        ) from None
    return row, column
