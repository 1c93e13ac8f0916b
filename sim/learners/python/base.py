"""The class that a user's learner extends."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from sim.support.errors import UserError
from sim.support.settings import Setting

if TYPE_CHECKING:
    from sim.learners.python.experience import Situation, Transition

WHERE_STATE_GOES = "Declare it in starting_memory or side_tables, which rewind and are saved."


class PythonLearner:
    """A learner in plain Python. With nothing overridden, it is Q-learning.

    It keeps nothing on `self`. All that it knows lives in the simulation, and reaches it through
    each method's argument, so that it can be copied, rewound and saved. The first line of a
    subclass's docstring tells the window's user what it does.
    """

    tables: ClassVar[Literal["one", "tasks"]] = "one"
    """One table, on the view that the setting `view` picks, or one for each task."""
    side_tables: ClassVar[Sequence[str]] = ()
    """Names for further tables, which hold any numbers for each state and action."""
    starting_memory: ClassVar[Mapping[str, ArrayLike]] = MappingProxyType({})
    """Named numbers and arrays, of which each agent gets a copy."""
    settings: ClassVar[Sequence[Setting]] = ()
    """Its own, beside those that every learner has."""
    default_strategy: ClassVar[str] = "self-improvement"

    def choose(self, now: "Situation") -> int:
        """Return one of `now.legal`."""
        return now.epsilon_greedy()

    def learn(self, step: "Transition") -> None:
        """Called once all agents have acted."""
        step.update()

    def end_episode(self, step: "Transition") -> None:
        """Called after `learn`, on an episode's last step."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        # Frozen, so that a write meant for `step.memory` cannot land here unnoticed.
        arrays = {name: np.array(value) for name, value in cls.starting_memory.items()}
        for array in arrays.values():
            array.setflags(write=False)
        cls.starting_memory = MappingProxyType(arrays)

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise UserError(f"self.{name} would be lost on a rewind. {WHERE_STATE_GOES}")
