"""The conditions that the engine checks after each step. sim.history.breakpoints words them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.compiling.fields import Span, field
from sim.compiling.records import Record, structured_type
from sim.engine.layout import MOVED, Agent, Turn, WorldState

EVENT, GAUGE_BELOW, CELL_ENTERED, LARGE_UPDATE, EPISODE, STEP = range(6)


class Watch(Record):
    kind: int = field(0)
    agents: int = field(0)  # a bit for each that counts
    number: int = field(0)  # events, a cell, an episode, a step, or a gauge's place in an agent
    before: int = field(0)  # the place of that gauge's reading before the step
    level: float = field(0.0)
    stops: bool = field(False)  # if not, the run goes on and only the latest hit is noted
    hit_step: int = field(0)
    hit_agent: int = field(0)

    def holds(self, world: WorldState, agent: Agent, turn: Turn, agent_words: Span[int]) -> bool:
        if not self.agents >> agent.index & 1:
            return False
        if self.kind == EVENT:
            return agent.events & self.number != 0
        if self.kind == GAUGE_BELOW:
            reading = agent_words[agent.index, self.number]
            return reading < self.level <= agent_words[agent.index, self.before]
        if self.kind == CELL_ENTERED:
            return agent.cell == self.number and agent.events & MOVED != 0
        if self.kind == EPISODE:
            return world.episode_step == 1 and world.episode + 1 - world.over == self.number
        if self.kind == STEP:
            return world.step == self.number
        return turn.updated != 0 and turn.largest_change >= self.level


Watches = NDArray[Any]  # of WATCH
WATCH = structured_type(Watch)
NO_WATCHES: Watches = np.zeros(0, WATCH)
