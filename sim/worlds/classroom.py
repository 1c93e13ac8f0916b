"""The rules behind three settings that every world has: slip, step_reward and random_starts."""

import numpy as np

from sim.compiling.fields import Span, link
from sim.engine import streams
from sim.engine.layout import NONE, SLIPPED
from sim.worlds.board import Board, Body


class Classroom(Board[Body]):
    """The world calls each of these rules only while its setting is on."""

    _floors: Span[int] = link(np.int64, 1)
    _floor_bounds: Span[int] = link(np.int64, 2)

    @property
    def is_left_to_chance(self) -> bool:
        """Say whether luck can beat or spoil the best plan, so that it is no yardstick."""
        return bool(self.setting("slip") or self.setting("random_starts"))

    def _draw_starts(self) -> None:
        """Draw each agent a cell of its own. There is always one, as its usual start is empty."""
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
        """Hand the rules other actions. `slipped_into` keeps the chosen ones meanwhile."""
        for agent in self.agents:
            if streams.uniform(self) < self.setting("slip"):
                agent.slipped_into, agent.action = agent.action, streams.one_of(self, agent.legal)
                agent.events |= SLIPPED * (agent.action != agent.slipped_into)

    def _restore_choices(self) -> None:
        """Give the learners back the actions that they chose, which are those that they update."""
        for agent in self.agents:
            if agent.events & SLIPPED:
                agent.action, agent.slipped_into = agent.slipped_into, agent.action
