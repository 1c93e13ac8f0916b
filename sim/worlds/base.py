"""The contract of a world: what it declares, its rules, and its wording."""

import math
from collections.abc import Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.compiling.primitives import copy_span, refuse
from sim.engine import grid
from sim.engine.layout import (
    AIM_CHANGED,
    EXPLORED,
    FULL_VIEW,
    MAX_AGENTS,
    MAX_TALLIES,
    MAX_TASKS,
    MOVED,
    NONE,
    OWN_VIEW,
    SLIPPED,
    Agent,
    agent_label,
)
from sim.support.settings import Setting, Value
from sim.worlds.board import Body
from sim.worlds.classroom import Classroom
from sim.worlds.declarations import (
    MOVES,
    Action,
    Event,
    Gauge,
    Measure,
    Optimum,
    Sense,
    SenseKey,
    Tally,
    Task,
    Thing,
)
from sim.worlds.maps import Map
from sim.worlds.misuse import check_declarations
from sim.worlds.sensing import Sensing
from sim.worlds.terrain import map_part


class Plan(NamedTuple):
    """What follows from a world's declarations on one map."""

    name: str
    layout: Map
    tasks: tuple[Task, ...]
    sensing: Sensing


class World(Classroom[Body]):
    """Extend this class to write a world. The first line of its docstring says what the task is.

    All that changes lives in cells or in declared fields, so that it rewinds and is saved.
    """

    default_map: ClassVar[str] = ""
    """Its usual map. A random one has the same size and contents, unless told otherwise."""
    map_description: ClassVar[str] = ""
    legend: ClassVar[Sequence[Thing]] = ()
    actions: ClassVar[Sequence[Action]] = MOVES
    agent_class: ClassVar[type[Agent]] = Agent
    settings: ClassVar[Sequence[Setting]] = ()
    setting_defaults: ClassVar[Mapping[str, Value]] = MappingProxyType({})
    """Its own defaults for the settings that every world or every learner has."""
    events: ClassVar[Sequence[Event]] = ()
    tallies: ClassVar[Sequence[Tally]] = ()
    gauges: ClassVar[Sequence[Gauge]] = ()
    headline: ClassVar[str] = "reward"
    """What the learning curve follows: "reward", "steps" or a tally."""
    curve_title: ClassVar[str] = ""
    cost_name: ClassVar[str] = "minus the reward"
    default_learner: ClassVar[str] = "q"
    reward_scale: ClassVar[float] = 1.0
    """The size of its main reward."""
    exclusive_goals: ClassVar[bool] = False
    """Whether each agent must settle on a goal of its own."""
    judged_by_outcome: ClassVar[bool] = False
    """Whether a run's outcome is one more episode with no exploring, not its latest ones."""
    ties_in_reading_order: ClassVar[bool] = False
    """Whether `nearest` always prefers the upper and then the left, which favours some seats."""
    rules_version: ClassVar[int] = 1
    """Raise this whenever the same scenario, seed and edits come to give another run."""

    plan: Plan

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        check_declarations(cls, World)

    # Declarations that may depend on the map and the settings.

    def senses(self) -> Sequence[Sense]:
        """Return what an agent senses, beside its own `row` and `column`."""
        return ()

    def tasks(self) -> Sequence[Task]:
        """Return the parts of the job. Learners with a table for each task need some."""
        return ()

    def observed(self, agent: int) -> Sequence[SenseKey]:
        """Return the senses that make up an agent's observation in PettingZoo, in order."""
        views = self.plan.sensing.views
        return views[FULL_VIEW] or views[OWN_VIEW][::-1]

    def needs_upkeep(self) -> bool:
        """Say whether pay keeps coming only to agents that look after something, like a battery."""
        return False

    def outcome_measures(self) -> Sequence[Measure]:
        """Return what `measure_outcome` measures."""
        return ()

    @classmethod
    def check_map(cls, layout: Map) -> None:
        """Raise UserError for a map that the rules cannot run on."""

    @classmethod
    def map_problems(cls, layout: Map) -> Sequence[str]:
        """Return a sentence for each thing that makes a valid map pointless."""
        return ()

    def derive(self) -> None:
        """Work out, in Python, the fields of role DERIVED. They have been set to their starts."""

    # The rules, which are compiled.

    def reset(self) -> None:
        """Begin an episode. The map has been laid again, and the agents are at their starts."""

    def act(self) -> None:
        """Carry out every agent's `action`. Set `terminated` for a true ending."""
        for agent in self.agents:
            self.move(agent)

    def sense(self, agent: Body, /) -> None:
        """Set an agent's senses, and forbid actions. Moves into walls are forbidden already."""

    def may_see_change(self, agent: Body, /) -> bool:
        """Say whether the last step can have changed an agent's senses. Saying no saves time."""
        return True

    def end_episode(self) -> float:
        """Return what the episode cost the group, or NaN if that is not known."""
        return 0.0 - self.total_score()

    # Wording, and what a run comes to. These stay in Python.

    def describe_senses(self, seen: Mapping[SenseKey, int]) -> list[str]:
        """Return a phrase for each thing that one view saw as the last step began."""
        senses, phrases = self.plan.sensing.senses, []
        for key, value in seen.items():
            if key == ("row", 0) and ("column", 0) in seen:
                phrases.append(f"itself at {(value, seen['column', 0])}")
            elif key != ("column", 0) or ("row", 0) not in seen:
                phrases.append(senses[key].describe(value))
        return phrases

    def describe_episode(self) -> str:
        """Return the result of the episode on show, as a caption."""
        scores = (f"{agent_label(each.index)} {each.score:,.4g}" for each in self.agents)
        return f"Reward: {', '.join(scores)}".replace("-", "−")

    def status(self, agent: Body, /) -> dict[str, Value]:
        """Return what else there is to know of an agent, for `Run.agents` and step logs."""
        return {}

    def goal_cell(self, goal: int) -> int:
        """Return the cell that an agent with this aim makes for now, or NONE."""
        return NONE

    def outcome(self) -> dict[str, Any]:
        """Return what the outcome episode came to, if the world is judged by it."""
        return {"reward": [agent.score for agent in self.agents], "steps": self.episode_step}

    def measure_outcome(self) -> dict[str, float | None]:
        """Return each of `outcome_measures`, at the end of the outcome episode."""
        return {}

    def searching_optimum(self) -> Iterator[Optimum | None] | None:
        """Return a search for the fewest steps possible, which yields None until it knows them."""
        return None

    # What the rest of the program reads.

    @property
    def name(self) -> str:
        return self.plan.name

    @property
    def layout(self) -> Map:
        return self.plan.layout

    @property
    def description(self) -> str:
        return (type(self).__doc__ or "").strip().partition("\n")[0] or "A world written in Python."

    @property
    def action_names(self) -> tuple[str, ...]:
        return tuple(each.name for each in self.actions)

    @classmethod
    def event_bits(cls) -> dict[int, Event]:
        """Return every event that can happen here, by its bit in an agent's `events`."""
        return {
            SLIPPED: Event("slipped", "slipped"),
            MOVED: Event("moved", "moved", stops=False),
            **{MOVED << number: each for number, each in enumerate(cls.events, 1)},
            AIM_CHANGED: Event("aim-changed", "changed its aim"),
            EXPLORED: Event("exploring", "explored"),
        }

    @property
    def contents(self) -> NDArray[np.uint8]:
        """Return the `content` of every cell, as a view of (rows, columns)."""
        return map_part(np.asarray(self._cells), self.layout)

    def happened(self, agent: Agent) -> list[Event]:
        """Return what happened to an agent in the last step."""
        return [event for bit, event in self.event_bits().items() if agent.events & bit]

    def lying(self, thing: str) -> list[tuple[int, int, int]]:
        """Return the row, the column, and the owner or number of each such thing on the board."""
        kind, contents = self._thing(thing), self.contents
        first, last = self._CODES[kind : kind + 2]
        rows, columns = np.nonzero((first <= contents) & (contents < last))
        which = contents[rows, columns] - first
        return list(zip(rows.tolist(), columns.tolist(), which.tolist(), strict=True))

    def goal_name(self, goal: int) -> str:
        return self.plan.tasks[goal].goal

    # The hooks that the engine calls.

    def _begin_episode(self) -> None:
        self._lay_map()
        self.episode_step = self.taken_goals = 0
        self.over = self.terminated = False
        self.stale = True
        for agent in self.agents:
            agent.cell = self._starts[agent.index]
            agent.heading, agent.goal, agent.score = grid.NORTH, NONE, 0.0
            for payee in range(MAX_AGENTS):
                agent.earned[payee] = 0.0
            for tally in range(MAX_TALLIES):
                agent.tallies[tally] = 0.0
        if self.setting("random_starts"):
            self._draw_starts()
        self.reset()
        for agent in self.agents:
            self._check(agent)
            agent.cell_before, agent.heading_before = agent.cell, agent.heading

    def _take_step(self) -> None:
        for agent in self.agents:
            agent.cell_before, agent.heading_before = agent.cell, agent.heading
            agent.reward, agent.tasks_ended = 0.0, 0
            for payee in range(MAX_AGENTS):
                agent.paid[payee] = 0.0
            for task in range(MAX_TASKS):
                agent.task_pay[task] = 0.0
        self.step += 1
        self.episode_step += 1
        if self.setting("step_reward"):
            self._pay_for_step()
        if self.setting("slip"):
            self._slip()
        self.act()
        self.over = self.terminated or self.episode_step >= self.setting_max_steps
        if self.over:
            cost = self.end_episode()
            if cost is None:
                refuse("end_episode must return the group's cost, or math.nan.")
            self.cost_known = math.isfinite(cost)
            self.cost = cost if self.cost_known else 0.0
        for agent in self.agents:
            self._check(agent)
            agent.events |= MOVED * (agent.cell != agent.cell_before)
            agent.stale = self.may_see_change(agent)
        if self.setting("slip"):
            self._restore_choices()

    def _update_senses(self) -> None:
        for agent in self.agents:
            agent.stale |= self.stale
            if not agent.stale:
                continue
            legal = 0
            for action in range(len(self._HEADINGS)):
                heading = self._HEADINGS[action]
                blocked = (
                    heading != NONE
                    and self._cells[grid.neighbour(agent.cell, heading)] == grid.WALL
                )
                legal |= (not blocked) << action
            agent.legal = legal
            copy_span(agent.words, self._blank_words)
            self.set_sense(agent, "row", grid.row_of(agent.cell))
            self.set_sense(agent, "column", grid.column_of(agent.cell))
            if self._LEANS:
                self._sensing = agent.index
            if self.sense(agent) is not None:  # type: ignore[func-returns-value]
                refuse("sense must return nothing. Give each value with set_sense.")
        self.stale = False
        if self._LEANS:
            self._sensing = NONE

    def _check(self, agent: Agent) -> None:
        """Refuse what the engine would index with, were a rule to set it out of range."""
        if not self._CHECKED:
            return
        if self.is_wall(agent.cell) or agent.heading & ~3:
            where = "agent {} must be in an open cell, with a heading from 0 to 3, not {} and {}."
            refuse(where, agent.index, agent.cell, agent.heading)
        if not (NONE <= agent.goal < self.goal_count and 0 <= agent.action < self.action_count):
            refuse("an agent's goal or action is out of range. Give it a goal with settle().")


def listing(agents: Sequence[int]) -> str:
    """Return some agents' letters, as in "A, B and C"."""
    *others, last = map(agent_label, agents)
    return f"{', '.join(others)} and {last}" if others else last
