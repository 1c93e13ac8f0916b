"""The recorder copies chosen words of the state and the tables onto a tape after each step."""

import numpy as np

from sim.compiling.fields import Span, field, link
from sim.compiling.records import Record
from sim.engine.tables import Tables


class Recorder(Record):
    """A step has its own line of the tape, so one that is taken back and run again does no harm."""

    first_step: int = field(0)  # the one that goes on line 0
    state: Span[int] = link(np.int64, 1)
    places: Span[int] = link(np.int64, 1)  # in the state
    entries: Span[int] = link(np.int64, 2)  # a row and a column of the tables, for each
    tape: Span[int] = link(np.int64, 2)  # a line holds the places, and then the entries

    def record(self, step: int, tables: Tables) -> None:
        line, count = step - self.first_step, len(self.places)
        for column in range(count):
            self.tape[line, column] = self.state[self.places[column]]
        for entry in range(len(self.entries)):
            word = tables.wholes[self.entries[entry, 0], self.entries[entry, 1]]
            self.tape[line, count + entry] = word
