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
    FULL_VIEW,
    MOVED,
    NONE,
    OWN_VIEW,
    SLIPPED,
    Agent,
    agent_label,
    is_crowd,
)
from sim.support.settings import Setting, Value
from sim.worlds.contract import declarations
from sim.worlds.contract.declarations import Event, Gauge, Sense, SenseKey, Tally, Task, Thing
from sim.worlds.contract.maps import CODE, Map, map_of, map_part
from sim.worlds.contract.mistakes import check_declarations
from sim.worlds.contract.operations import AgentType, Operations
from sim.worlds.contract.sensing import Sensing


class WorldPlan(NamedTuple):
    """The parts of a world that are fixed once its map and its settings are known."""

    name: str
    layout: Map  # the scenario's map, with any agents that the run's seed has placed
    tasks: tuple[Task, ...]
    sensing: Sensing


class World(Operations[AgentType]):
    """Extend this class to write a world. The first line of its docstring says what the task is.

    Everything that changes must be in cells or in declared fields, so that it rewinds and is saved.
    """

    default_map: ClassVar[str] = ""
    """Its usual map. By default, a random map has the same size and contents."""
    map_description: ClassVar[str] = ""
    legend: ClassVar[Sequence[Thing]] = ()
    actions: ClassVar[Sequence[declarations.Action]] = declarations.MOVES
    has_idle_action: ClassVar[bool] = True
    """Whether the last action does nothing. Either way, it is always legal."""
    may_bump_walls: ClassVar[bool] = False
    """Whether a move into a wall is legal. The agent then stays where it is."""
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
    """Whether a run is judged by one more episode with no exploring, or by its latest episodes."""
    ties_in_reading_order: ClassVar[bool] = False
    """Whether `nearest` always prefers the upper and then the left, which favours some starts."""
    interchangeable_agents: ClassVar[bool] = False
    """Whether a policy fits every seat, as each sense or task that names an agent has `agent`."""
    rules_version: ClassVar[int] = 1
    """Increase this whenever the same scenario, seed and edits start to give a different run."""

    plan: WorldPlan
    _cell_memory: NDArray[np.uint8]  # the bytes of its cells: see `cell_memory`

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        check_declarations(cls, World)

    # Declarations that may depend on the map and the settings.

    def senses(self) -> Sequence[Sense]:
        """Return what an agent senses, beside its own `row` and `column`."""
        return ()

    def tasks(self) -> Sequence[Task]:
        """Return the parts of the job. Learners with a table for each task need at least one."""
        return ()

    def observed(self, agent: int) -> Sequence[SenseKey]:
        """Return the senses that make up an agent's observation in PettingZoo, in order."""
        views = self.plan.sensing.views
        return views[FULL_VIEW] or views[OWN_VIEW][::-1]

    def local_senses(self) -> Sequence[SenseKey]:
        """Return the senses that a network gets, beside the cells and things round the agent.

        Leave out those that depend on the map's size or on who is who, so that it fits any map.
        """
        return [key for key in self.plan.sensing.senses if key[0] not in ("row", "column")]

    def needs_upkeep(self) -> bool:
        """Say whether agents must look after something, such as a battery, to keep being paid."""
        return False

    def outcome_measures(self) -> Sequence[declarations.Measure]:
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
        """Compute the fields of role DERIVED, which have been reset. This is not compiled.

        It is not called for each episode, so with `new_maps`, `reset` must follow the map.
        """

    # The rules, which are compiled.

    def reset(self) -> None:
        """Begin an episode. The cells have been reset, and the agents are at their starts."""

    def act(self) -> None:
        """Carry out every agent's `action`. Set `terminated` to end the episode."""
        for agent in self.agents:
            self.move(agent)

    def sense(self, agent: AgentType, /) -> None:
        """Set an agent's senses, and forbid actions. Moves into walls are forbidden already."""

    def may_see_change(self, agent: AgentType, /) -> bool:
        """Say whether the last step may have changed an agent's senses. False skips `sense`."""
        return True

    def end_episode(self) -> float:
        """Return what the episode cost the group, or NaN if that is not known."""
        return 0.0 - self.total_score()

    # Descriptions and results. These methods are not compiled.

    def describe_senses(self, seen: Mapping[SenseKey, int]) -> list[str]:
        """Return a phrase for each sense that one view saw at the start of the last step."""
        senses, phrases = self.plan.sensing.senses, []
        for key, value in seen.items():
            if key == ("row", 0) and ("column", 0) in seen:
                phrases.append(f"itself at {(value, seen['column', 0])}")
            elif key != ("column", 0) or ("row", 0) not in seen:
                phrases.append(senses[key].describe(value))
        return phrases

    def describe_episode(self) -> str:
        """Return the result of the current episode, as a caption."""
        if self._CROWD:
            return f"Reward: {self.total_score():,.6g} in all".replace("-", "−")
        scores = (f"{agent_label(each.index)} {each.score:,.4g}" for each in self.agents)
        return f"Reward: {', '.join(scores)}".replace("-", "−")

    def status(self, agent: AgentType, /) -> dict[str, Value]:
        """Return more facts about an agent, for `Run.agents` and step logs."""
        return {}

    def goal_cell(self, goal: int) -> int:
        """Return the cell that an agent with this aim should go to now, or NONE."""
        return NONE

    def outcome(self) -> dict[str, Any]:
        """Return the result of the outcome episode, if the world is `judged_by_outcome`."""
        return {"reward": [agent.score for agent in self.agents], "steps": self.episode_step}

    def measure_outcome(self) -> dict[str, float | None]:
        """Return each of `outcome_measures`, at the end of the outcome episode."""
        return {}

    def searching_optimum(self) -> Iterator[declarations.Optimum | None] | None:
        """Return a search for the fewest steps possible. It yields None until it has the answer."""
        return None

    # What the rest of the program reads.

    @property
    def name(self) -> str:
        return self.plan.name

    @property
    def layout(self) -> Map:
        """Return the episode's map, which is the scenario's unless `new_maps` is set."""
        if not self.setting("new_maps"):
            return self.plan.layout
        codes = map_part(np.asarray(self._starting_cells), self.plan.layout)
        return map_of(codes.tobytes(), self.column_count, tuple(self._starts), tuple(self.legend))

    @property
    def description(self) -> str:
        return (type(self).__doc__ or "").strip().partition("\n")[0] or "A world written in Python."

    @property
    def action_names(self) -> tuple[str, ...]:
        return tuple(each.name for each in self.actions)

    @classmethod
    def event_bits(cls) -> dict[int, Event]:
        """Return every event that can happen here, by its bit in an agent's `events`."""
        own = {MOVED << number: each for number, each in enumerate(cls.events, 1)}
        return declarations.MOVE_EVENTS | own | declarations.CHOICE_EVENTS

    @property
    def contents(self) -> NDArray[CODE]:
        """Return the `content` of every cell, as a view of (rows, columns)."""
        return map_part(np.asarray(self._cells), self.plan.layout)

    def happened(self, agent: Agent) -> list[Event]:
        """Return what happened to an agent in the last step."""
        return [event for bit, event in self.event_bits().items() if agent.events & bit]

    def lying(self, thing: str) -> list[tuple[int, int, int]]:
        """Return the row, the column, and the owner or number of each such thing on the map."""
        kind, contents = self._thing(thing), self.contents
        first, last = self._CODES[kind : kind + 2]
        rows, columns = np.nonzero((first <= contents) & (contents < last))
        which = contents[rows, columns] - first
        return list(zip(rows.tolist(), columns.tolist(), which.tolist(), strict=True))

    def goal_name(self, goal: int) -> str:
        return self.plan.tasks[goal].goal

    # The hooks that the engine calls.

    def _begin_episode(self) -> None:
        self._reset_cells()
        self.episode_step = self.taken_goals = 0
        self.over = self.terminated = False
        self.stale, self._standing_is_right = True, False
        for agent in self.agents:
            agent.cell = self._starts[agent.index]
            agent.heading, agent.goal, agent.score = grid.NORTH, NONE, 0.0
            for payee in range(len(agent.earned)):
                agent.earned[payee] = 0.0
            for tally in range(len(agent.tallies)):
                agent.tallies[tally] = 0.0
        if self.setting("random_starts") and not self.setting("new_maps"):
            self._draw_starts()
        self.reset()
        for agent in self.agents:
            self._check(agent)
            agent.cell_before, agent.heading_before = agent.cell, agent.heading

    def _is_pair(self) -> bool:
        """Say whether this is one of our worlds with two agents.

        A hook does the same either way. But it is compiled for each case, and for a pair the
        compiler unrolls every loop over the agents.
        """
        is_pair = len(self.agents) == self.agent_count == self.party_count == 2
        return is_pair and not (self._CHECKED or self._CROWD)

    def _take_step(self) -> None:
        if self._is_pair():
            self._apply_rules()
        else:
            self._apply_rules()

    def _update_senses(self) -> None:
        if self._is_pair():
            self._sense_all()
        else:
            self._sense_all()

    def _apply_rules(self) -> None:
        for agent in self.agents:
            agent.cell_before, agent.heading_before = agent.cell, agent.heading
            agent.reward, agent.tasks_ended, agent._payee = 0.0, 0, NONE
            for payee in range(len(agent.paid)):
                agent.paid[payee] = 0.0
            for task in range(len(agent.task_pay)):
                agent.task_pay[task] = 0.0
        self.step += 1
        self.episode_step += 1
        if self.setting("step_reward"):
            self._pay_for_step()
        if self.setting("slip"):
            self._slip()
        if self._CHECKED:  # Users' rules may set an agent's cell without telling us.
            self._standing_is_right = False
        self.act()
        self.over = self.terminated or self.episode_step >= self.setting_max_steps
        if self.over:
            cost = self.end_episode()
            if cost is None:
                refuse("end_episode must return the group's cost, or math.nan.")
            self.cost_known = math.isfinite(cost)
            self.cost = cost if self.cost_known else 0.0
        total = 0.0
        for agent in self.agents:
            self._check(agent)
            total += agent.reward
            agent.events |= MOVED if agent.cell != agent.cell_before else 0
            agent.stale = self.may_see_change(agent)
        self._total_reward = total
        if self.setting("slip"):
            self._restore_choices()

    def _sense_all(self) -> None:
        if self._CROWD:
            self._count_agents()
        for agent in self.agents:
            agent.stale |= self.stale
            if not agent.stale:
                continue
            agent.legal = self._legal_actions(agent.cell)
            copy_span(agent.words, self._blank_words)
            self.set_sense(agent, "row", grid.row_of(agent.cell))
            self.set_sense(agent, "column", grid.column_of(agent.cell))
            if self._LEANS:
                self._sensing = agent._leaning
            if self.sense(agent) is not None:  # type: ignore[func-returns-value]
                refuse("sense must return nothing. Give each value with set_sense.")
        self.stale = False
        if self._LEANS:
            self._sensing = NONE

    def _legal_actions(self, cell: int) -> int:
        """Return a bit for each action that the walls allow."""
        legal = (1 << len(self._HEADINGS)) - 1 if self.may_bump_walls else 0
        for action in range(len(self._HEADINGS)):
            heading = self._HEADINGS[action]
            blocked = heading != NONE and self._cells[grid.neighbour(cell, heading)] == grid.WALL
            legal |= 0 if blocked else 1 << action
        return legal

    def _check(self, agent: Agent) -> None:
        """Raise if a rule has put an agent's field out of range, as the engine indexes with it."""
        if not self._CHECKED:
            return
        if self.is_wall(agent.cell) or agent.heading & ~3:
            where = "agent {} must be in an open cell, with a heading from 0 to 3, not {} and {}."
            refuse(where, agent.index, agent.cell, agent.heading)
        if not (NONE <= agent.goal < self.goal_count and 0 <= agent.action < self.action_count):
            refuse("an agent's goal or action is out of range. Give it a goal with settle().")


def has_bumped(world: World[Any], agent: Agent) -> bool:
    """Say whether an agent chose to walk into a wall in the last step, and so stayed put."""
    heading = world.actions[agent.action].heading
    if heading is None or not world.may_bump_walls or agent.events & (MOVED | SLIPPED):
        return False
    return world.is_wall(grid.neighbour(agent.cell_before, heading))


def agents_text(agents: Sequence[int]) -> str:
    """Return some agents' letters, as in "A, B and C", or how many they are if that is shorter."""
    if is_crowd(len(agents)):
        return f"{len(agents)} agents"
    *others, last = map(agent_label, agents)
    return f"{', '.join(others)} and {last}" if others else last
