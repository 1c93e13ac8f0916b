"""A digest is a hash of everything in a state that decides how the run goes on.

It does not depend on the order of the tables' rows, on traces, or on learners that were never used.
"""

import hashlib
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.engine.layout import NONE
from sim.engine.tables import table_number, table_parts, visited_rows
from sim.records.fields import Role
from sim.records.record import Record, fields_of
from sim.running.state import State
from sim.support.memo import memoized

# These fields are indices that depend on which classes are loaded, so names are hashed instead.
_NUMBERED = ("learner", "strategy")


def digest(state: State) -> str:
    result = hashlib.sha256()
    for part in _content(state):
        result.update(part.encode() if isinstance(part, str) else np.ascontiguousarray(part).data)
    return result.hexdigest()


def _content(state: State) -> Iterator[str | NDArray[Any]]:
    scenario, rows = state.scenario, visited_rows(state.tables)
    names, adaptations = list(scenario.learners), list(scenario.adaptations)
    yield from (f"{scenario.world_name}\n{scenario.map}", _words(state.world))
    yield state.world.contents.astype("<u2" if scenario.is_crowd else np.uint8)
    hashed: set[Record] = set()  # A crowd's shared arrays are hashed once.
    for index, (agent, turn) in enumerate(zip(state.agents, state.turns, strict=True)):
        yield from (_words(agent), _words(turn), names[turn.learner])
        for name in sorted(names):
            learner_state = state.learner_states(name)[index]
            if learner_state.last_step or name == names[turn.learner]:
                yield from (name, _words(learner_state), _words(state.memories(name)[index]))
                arrays = state.arrays_of(name, index).values()
                yield from (_words(each) for each in arrays if each not in hashed)
                hashed.update(arrays if scenario.is_crowd else ())
                if learner_state.strategy != NONE:
                    adaptation = adaptations[learner_state.strategy]
                    yield from (adaptation, _words(state.strategies(adaptation)[index]))
    for name in sorted(names):
        number = names.index(name)
        bounds = table_number(number, 0, 0), table_number(number + 1, 0, 0)
        first, last = np.searchsorted(rows["table"], bounds)
        if len(own := rows[first:last]):
            yield from (name, *table_parts(own["table"])[1:], own["key"], own["values"])


def _words(record: Record) -> NDArray[np.int64]:
    words, hashed = record._bytes.view(np.int64), _state_words(type(record))
    return words if len(hashed) == len(words) else words[hashed]


@memoized
def _state_words(kind: type[Record]) -> NDArray[np.int64]:
    """Return the index of each word of a record that is hashed."""
    engine = kind.__module__.startswith("sim.engine")
    words: list[int] = []
    for name, each in fields_of(kind).items():
        if each.role is Role.STATE and not (engine and name in _NUMBERED):
            words += range(each.offset, each.offset + each.words)
    return np.array(words, np.int64)
