"""The rules behind three settings that every world has: slip, step_reward and random_starts."""

import numpy as np

from sim.engine import streams
from sim.engine.layout import NONE, SLIPPED
from sim.records.fields import Span, link
from sim.worlds.contract.operations import AgentType, Operations


class CommonRules(Operations[AgentType]):
    """`World` calls each of these rules only while its setting is on."""

    # See `floors_of` for these two.
    _floors: Span[int] = link(np.int64, 1)
    _floor_bounds: Span[int] = link(np.int64, 2)

    @property
    def is_left_to_chance(self) -> bool:
        """Say whether luck can change an episode's length, so that no optimum can be given."""
        return bool(self.setting("slip") or self.setting("random_starts"))

    def _draw_starts(self) -> None:
        """Put each agent on a different random floor cell. The usual starts make enough cells."""
        for agent in self.agents:
            agent.cell = NONE
        for agent in self.agents:
            first, last = self._floor_bounds[agent.index, 0], self._floor_bounds[agent.index, 1]
            while agent.cell == NONE:
                cell = self._floors[first + streams.below(self, last - first)]
                agent.cell = NONE if self.agents_in(cell) else cell

    def _pay_for_step(self) -> None:
        for agent in self.agents:
            if agent.goal == NONE:
                self.pay(agent, agent.index, self.setting("step_reward"))
                for task in range(self.task_count):
                    self.pay_task(agent, task, self.setting("step_reward"))

    def _slip(self) -> None:
        """Replace some actions at random. Until the step ends, `slipped_into` holds the choice."""
        for agent in self.agents:
            if streams.uniform(self) < self.setting("slip"):
                agent.slipped_into, agent.action = agent.action, streams.one_of(self, agent.legal)
                agent.events |= SLIPPED if agent.action != agent.slipped_into else 0

    def _restore_choices(self) -> None:
        """Put the chosen actions back, because a learner updates the action that it chose."""
        for agent in self.agents:
            if agent.events & SLIPPED:
                agent.action, agent.slipped_into = agent.slipped_into, agent.action


Classroom = CommonRules  # SHIM
