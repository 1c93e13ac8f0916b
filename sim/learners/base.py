"""The contract of a learner: what it declares, its rules, and how it explains itself."""

from collections.abc import Callable, Collection, Mapping, Sequence
from types import MappingProxyType
from typing import Any, ClassVar, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sim.compiling.records import Sealed
from sim.engine.layout import FULL_VIEW, MADE_VIEW, OWN_VIEW
from sim.learners.explanations import Aim, LateUpdate, Update
from sim.learners.situation import Observation, Situation
from sim.learners.transition import Transition
from sim.support.settings import Setting, Value
from sim.worlds.building import AnyWorld
from sim.worlds.declarations import Measure

VIEW = Setting(
    "view", "whether q sees everything, or only its own cell", "full", choices=("full", "own")
)
TABLE_KINDS = ("one", "tasks", "goals", "made")


class Learner(Sealed):
    """Extend this class to write a learner. With nothing overridden, it is Q-learning.

    Each agent has an instance, whose declared fields are all that it can keep on `self`. They live
    in the simulation, so that they are copied, rewound and saved with it. The first line of a
    subclass's docstring tells the window's user what it does.
    """

    tables: ClassVar[Literal["one", "tasks", "goals", "made"]] = "one"
    """One on the view that `view` picks, one for each task or goal, or one on `make_state`."""
    side_tables: ClassVar[Sequence[str]] = ()
    """Names for further tables, which hold any numbers for each state and action."""
    shared_tables: ClassVar[bool] = False
    """Whether all agents with this learner use the same tables."""
    starting_memory: ClassVar[Mapping[str, ArrayLike]] = MappingProxyType({})
    """Numbers and arrays that are reached by name through `memory`, beside any fields."""
    settings: ClassVar[Sequence[Setting]] = ()
    """Its own, beside those that every learner has."""
    default_strategy: ClassVar[str] = "self-improvement"
    required_senses: ClassVar[Sequence[str]] = ()
    """A world that lacks one of these is refused."""
    reported_measures: ClassVar[Sequence[Measure]] = ()
    """Each names a number in its fields or memory, which experiments report for each agent."""
    goal_costs: ClassVar[str] = ""
    """The name of an array that it keeps with a number for each goal, if it prefers the least."""
    compiles: ClassVar[bool] = True
    """Say False to have it run in plain Python, with no attempt to compile it and no notice."""
    display_name: ClassVar[str] = ""
    combined_name: ClassVar[str] = "combined"
    """What the inspector calls the values that it gives to `epsilon_greedy_on`."""
    rules_version: ClassVar[int] = 1
    """Raise this whenever the same scenario, seed and edits come to give another run."""
    earlier_rules: ClassVar[Mapping[int, Mapping[str, Value]]] = MappingProxyType({})
    """Its own settings under which it runs just as an earlier `rules_version` did, by version."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        # Frozen, so that a write meant for `step.memory` cannot land here unnoticed.
        arrays = {name: np.array(value) for name, value in cls.starting_memory.items()}
        for each in arrays.values():
            each.setflags(write=False)
        cls.starting_memory = MappingProxyType(arrays)

    # The rules, which are compiled.

    def choose(self, now: Situation) -> int:
        """Return one of `now.legal`."""
        return now.epsilon_greedy()

    def learn(self, step: Transition) -> None:
        """Learn from a step, once all agents have acted."""
        step.update()

    def end_episode(self, step: Transition) -> None:
        """Learn from a whole episode, after `learn` on its last step."""

    def make_state(self, seen: Observation) -> tuple[int, ...]:
        """Return up to eight small whole numbers as the state, if `tables` is "made"."""
        return (0,)

    # Declarations that depend on the world. These and the rest stay in Python.

    @classmethod
    def defaults_in(cls, world: AnyWorld) -> Mapping[str, Value]:
        """Return its own defaults for any settings."""
        return {}

    @classmethod
    def table_views(cls, world: AnyWorld, setting: Callable[[str], Value]) -> Sequence[int]:
        """Return the view of each of its tables. With none, it cannot run in this world."""
        if cls.tables == "one":
            return [OWN_VIEW if setting(VIEW.name) == "own" else FULL_VIEW]
        counts = {"tasks": world.task_count, "goals": world.goal_count}
        return range(counts[cls.tables]) if cls.tables in counts else [MADE_VIEW]

    @classmethod
    def idle_settings(cls, setting: Callable[[str], Value]) -> Collection[str]:
        """Return those of its settings that have no effect as the others stand."""
        return ()

    @classmethod
    def was_mended_for(cls, setting: Callable[[str], Value]) -> bool:
        """Say whether its rules have changed for these settings since saved runs of format 1."""
        return False

    def adapt_to_map(self, world: AnyWorld) -> None:
        """Drop whatever in its fields no longer holds, now that the map has been edited."""

    # How it explains itself.

    def explain_aim(self, world: AnyWorld, goal: int) -> Aim:
        """Say why it aimed at `goal` in the last step."""
        return Aim(world.goal_name(goal), "by its own rule", {}, "")

    def explain_updates(self, updates: list[Update | None]) -> list[Update | None]:
        """Add what it knows to the last step's update of each table, for the inspector."""
        return updates

    def explain_late_update(self, world: AnyWorld, table: int) -> LateUpdate | None:
        """Say how the last step changed an earlier choice's value in a table."""
        return None

    def combine_tables(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        """Return what each action is worth to it, from values of (…, tables, actions)."""
        return np.asarray(values.max(axis=-2))
