"""What the engine can look at after each step: breakpoints, and numbers to record.

sim.history.breakpoints makes the watches from the user's text.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.engine.layout import MOVED, NONE, Agent, Turn, WorldState
from sim.engine.tables import Tables
from sim.records.fields import Span, field, link
from sim.records.record import Record, fields_of

EVENT, GAUGE_BELOW, CELL_ENTERED, LARGE_UPDATE, EPISODE, STEP = range(6)


class Watch(Record):
    """A condition that the engine checks for each agent after each step."""

    kind: int = field(0)
    agent: int = field(0)  # the agent that is watched, or NONE for all
    number: int = field(0)  # by kind: event bits, a cell, an episode, a step or a gauge's offset
    before: int = field(0)  # the offset of the field that holds the gauge's previous value
    level: float = field(0.0)
    stops: bool = field(False)  # if not, the run goes on and only the latest hit is noted
    hit_step: int = field(0)
    hit_agent: int = field(0)

    def holds(self, world: WorldState, agent: Agent, turn: Turn, agent_words: Span[int]) -> bool:
        if self.agent != NONE and self.agent != agent.index:
            return False
        if self.kind == EVENT:
            return agent.events & self.number != 0
        if self.kind == GAUGE_BELOW:
            reading = agent_words[agent.index, self.number]
            return reading < self.level <= agent_words[agent.index, self.before]
        if self.kind == CELL_ENTERED:
            return agent.cell == self.number and agent.events & MOVED != 0
        if self.kind == EPISODE:
            current = world.episode if world.over else world.episode + 1
            return world.episode_step == 1 and current == self.number
        if self.kind == STEP:
            return world.step == self.number
        return turn.updated != 0 and turn.largest_change >= self.level


Watches = NDArray[Any]  # an array with the dtype WATCH
WATCH = np.dtype([(name, each.dtype) for name, each in fields_of(Watch).items()])
NO_WATCHES: Watches = np.zeros(0, WATCH)


class Recorder(Record):
    """Copies chosen words of the state and the tables onto a tape after each step.

    Each step has its own line of the tape, so a step that is run again overwrites its line.
    """

    first_step: int = field(0)  # the step that goes on line 0
    state: Span[int] = link(np.int64, 1)
    places: Span[int] = link(np.int64, 1)  # which words of the state to copy
    entries: Span[int] = link(np.int64, 2)  # which words of the tables, as (row, column)
    tape: Span[int] = link(np.int64, 2)  # a line holds the places, and then the entries

    def record(self, step: int, tables: Tables) -> None:
        line, count = step - self.first_step, len(self.places)
        for column in range(count):
            self.tape[line, column] = self.state[self.places[column]]
        for entry in range(len(self.entries)):
            word = tables.wholes[self.entries[entry, 0], self.entries[entry, 1]]
            self.tape[line, count + entry] = word
