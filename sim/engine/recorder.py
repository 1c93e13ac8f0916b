"""The recorder copies chosen words of the state and the tables onto a tape after each step."""

import numpy as np

from sim.engine.tables import Tables
from sim.records.fields import Span, field, link
from sim.records.record import Record


class Recorder(Record):
    """Each step has its own line of the tape, so a step that is run again overwrites its line."""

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
