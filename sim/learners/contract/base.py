"""The contract of a learner: what it declares, its rules, and how it explains itself."""

from collections.abc import Callable, Collection, Mapping, Sequence
from types import MappingProxyType
from typing import Any, ClassVar, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sim.compiling.reflection import overrides
from sim.engine.layout import FULL_VIEW, MADE_VIEW, OWN_VIEW
from sim.learners.contract.arrays import PARTS, Declared
from sim.learners.contract.explanations import Aim, LateUpdate, Update
from sim.learners.contract.observation import Observation
from sim.learners.contract.situation import Situation
from sim.learners.contract.transition import Transition
from sim.records.record import Sealed
from sim.support.settings import Setting, Value
from sim.worlds.contract.building import AnyWorld
from sim.worlds.contract.declarations import Measure

VIEW = Setting(
    "view", "whether q sees everything, or only its own cell", "full", choices=("full", "own")
)
SHARING = Setting(
    "parameter_sharing", "whether agents share a network, or each has its own", True, fixed=True
)
TABLE_KINDS = ("one", "tasks", "goals", "made", "none")


class Learner(Sealed):
    """Extend this class to write a learner. With nothing overridden, it is Q-learning.

    Each agent has an instance, which can keep only its declared fields on `self`. The fields are
    part of the simulation, so they are copied, rewound and saved with it. The window shows the
    first line of a subclass's docstring to say what the learner does.
    """

    tables: ClassVar[Literal["one", "tasks", "goals", "made", "none"]] = "one"
    """Its tables: one on the setting `view`, one per task or goal, one on `make_state`, or none."""
    side_tables: ClassVar[Sequence[str]] = ()
    """Names for further tables, which hold any numbers for each state and action."""
    shared_tables: ClassVar[bool] = False
    """Whether all agents with this learner use the same tables."""
    starting_memory: ClassVar[Mapping[str, ArrayLike]] = MappingProxyType({})
    """Numbers and arrays that are reached by name through `memory`, beside any fields."""
    settings: ClassVar[Sequence[Setting]] = ()
    """Its own settings, in addition to the settings that every learner has."""
    default_strategy: ClassVar[str] = "self-improvement"
    least_epsilon: ClassVar[float] = 0.0
    """What ε decays towards, if it has no tables."""
    view_radius: ClassVar[int] = 2
    """How many cells to each side its `inputs` cover, if it has no tables."""
    required_senses: ClassVar[Sequence[str]] = ()
    """The senses that it needs. A world that lacks any of them is refused."""
    reported_measures: ClassVar[Sequence[Measure]] = ()
    """Each names a number in its fields or memory, which experiments report for each agent."""
    goal_costs: ClassVar[str] = ""
    """The name of its array with a cost for each goal, if it prefers the goal of least cost."""
    compiles: ClassVar[bool] = True
    """Set this to False to run in plain Python, with no attempt to compile and no notice."""
    display_name: ClassVar[str] = ""
    combined_name: ClassVar[str] = "combined"
    """What the inspector calls the values that it gives to `epsilon_greedy_on`."""
    rules_version: ClassVar[int] = 1
    """Increase this whenever the same scenario, seed and edits start to give a different run."""
    earlier_rules: ClassVar[Mapping[int, Mapping[str, Value]]] = MappingProxyType({})
    """For each earlier `rules_version`, the settings that make this learner behave as it did."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        # These are read-only, so that a write which was meant for `step.memory` raises an error.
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

    def action_values(self, seen: Observation) -> Any:
        """Return a value for each action, if `tables` is "none". This must not learn or draw."""
        return [0.0] * seen.action_count

    # Declarations that depend on the world. From here on, no method is compiled.

    @classmethod
    def defaults_in(cls, world: AnyWorld) -> Mapping[str, Value]:
        """Return this learner's own defaults for any settings."""
        return {}

    @classmethod
    def shared_arrays(cls, world: AnyWorld, setting: Callable[[str], Value]) -> Declared:
        """Return, by name, the numbers and arrays that its agents share as `now.shared`."""
        return {}

    @classmethod
    def own_arrays(cls, world: AnyWorld, setting: Callable[[str], Value]) -> Declared:
        """Return, by name, the numbers and arrays that each agent has as `now.own`."""
        return {}

    @classmethod
    def array_parts(cls) -> list[str]:
        """Return which of "shared" and "own" it declares arrays for."""
        return [part for part in PARTS if overrides(cls, Learner, f"{part}_arrays")]

    @classmethod
    def table_views(cls, world: AnyWorld, setting: Callable[[str], Value]) -> Sequence[int]:
        """Return the view of each table. One that needs tables cannot run in a world with none."""
        if cls.tables == "none":
            return []
        if cls.tables == "one":
            return [OWN_VIEW if setting(VIEW.name) == "own" else FULL_VIEW]
        counts = {"tasks": world.task_count, "goals": world.goal_count}
        return range(counts[cls.tables]) if cls.tables in counts else [MADE_VIEW]

    @classmethod
    def idle_settings(cls, setting: Callable[[str], Value]) -> Collection[str]:
        """Return the names of the settings that have no effect, given the values of the others."""
        return ()

    @classmethod
    def _aims_for_the_group(cls, setting: Callable[[str], Value]) -> bool:
        """Say whether it picks its goal by how the group does, whatever its strategy."""
        return bool(cls.goal_costs)

    def adapt_to_map(self, world: AnyWorld) -> None:
        """Clear any fields that are no longer true, now that the map has been edited."""

    def adapt_to_seat(self, agents: Sequence[int], tasks: Sequence[int]) -> None:
        """Rename what its fields name, as agent i is now `agents[i]`, and task j is `tasks[j]`."""

    # How it explains itself.

    def explain_aim(self, world: AnyWorld, goal: int) -> Aim:
        """Say why it aimed at `goal` in the last step."""
        return Aim(world.goal_name(goal), "by its own rule", {}, "")

    def explain_updates(self, updates: list[Update | None]) -> list[Update | None]:
        """Return the last step's update of each table, with any details added for the inspector."""
        return updates

    def explain_late_update(self, world: AnyWorld, table: int) -> LateUpdate | None:
        """Say how the last step changed an earlier choice's value in a table."""
        return None

    def combine_tables(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        """Return one value for each action, from values with the shape (…, tables, actions)."""
        return np.asarray(values.max(axis=-2))
