"""What an agent sees before its coming choice, what it makes of that, and which inputs sway it."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.compiling.primitives import HookError, call_hook
from sim.learners.contract.building import learner_inputs
from sim.learners.contract.inputs import InputGroup, Inputs
from sim.plugins.failures import running_code_of
from sim.running.simulation import Simulation
from sim.running.stepping.binding import EngineBinding, active_plugins
from sim.support.errors import UserError


class SeenGroup(NamedTuple):
    """A group of inputs, of which some are on."""

    group: InputGroup
    words: list[str]  # for each that is on, such as "trash" or "2 ahead"


class Sway(NamedTuple):
    """How an agent's values depend on one group of inputs."""

    seen: SeenGroup
    values_without: NDArray[np.float64]  # with those inputs off; −∞ for an action that is not legal
    lead: float  # what they add to the action's lead over the best other legal action


class Perception:
    """One agent's view of the state in which it will next choose. This works on a copy."""

    def __init__(self, simulation: Simulation, agent: int) -> None:
        state, self._agent = simulation.state.copy(sharing_tables=True, only=agent), agent
        self._state, self._learner = state, simulation.learner(agent)
        if state.world.over:
            state.begin_episode()
        in_play = list(active_plugins(state, agent))
        self._binding = EngineBinding(state, in_play, simulation.kept_plain, only=agent)
        self.inputs: Inputs = learner_inputs(self._learner.code, simulation.scenario.world)
        state.world.stale = True
        with running_code_of(state.world.name):
            state.world._update_senses()

    def view(self) -> list[list[str]]:
        """Return the name of the sight in each cell round it. The first row is farthest ahead."""
        radius, seen = self.inputs.radius, self._binding.observations[self._agent]
        names = np.array([self.inputs.sights[each] for each in seen.view(radius)])
        return list(names.reshape(2 * radius + 1, -1).tolist())

    def seen(self) -> list[SeenGroup]:
        """Return each group that has an input on."""
        on = set(self._binding.observations[self._agent].inputs)
        found = []
        for group in self.inputs.groups:
            named = zip(group.inputs, group.words, strict=True)
            if words := [text for each, text in named if each in on]:
                found.append(SeenGroup(group, words))
        return found

    def values(self, hidden: range = range(0)) -> NDArray[np.float64]:
        """Return its `action_values` with the `hidden` inputs off, and −∞ for an illegal action."""
        if self._learner.code.tables != "none":
            raise UserError(f"{self._learner.name} reads its values from tables, not from inputs.")
        try:
            self._trace_values(self._binding, hidden)
        except HookError:  # Plain Python gives the answer, or else the error with its line.
            self._binding.take_error()
            try:
                self._trace_values(self._binding.in_plain_python(), hidden)
            except HookError as error:
                raise self._binding.in_plain_python().take_error() or error from None
        state, actions = self._state, np.arange(self._state.world.action_count)
        values = np.asarray(state.turns[self._agent].values)[0, actions]
        return np.where(state.agents[self._agent].legal >> actions & 1, values, -np.inf)

    def sways(self, action: int | None = None) -> list[Sway]:
        """Turn off each group in turn. Those that most favour `action`, or the best, come first."""
        values = self.values()
        chosen = int(values.argmax()) if action is None else action
        found = []
        for seen in self.seen():
            without = self.values(seen.group.inputs)
            found.append(Sway(seen, without, _lead(values, chosen) - _lead(without, chosen)))
        return sorted(found, key=lambda each: -each.lead)

    def _trace_values(self, binding: EngineBinding, hidden: range) -> None:
        seen: Any = binding.observations[self._agent]
        seen._hidden_from, seen._hidden_to = hidden.start, hidden.stop
        try:
            call_hook(binding.engine.controllers[self._agent].action_values)
        finally:
            seen._hidden_from = seen._hidden_to = 0


def _lead(values: NDArray[np.float64], action: int) -> float:
    """Return how much more an action is worth than the best other, or 0 if there is no choice."""
    rival = np.delete(values, action).max(initial=-np.inf)
    return float(values[action] - rival) if np.isfinite([values[action], rival]).all() else 0.0
