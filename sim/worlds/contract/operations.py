"""The methods with which a world's rules draw by chance, move and pay agents, and set senses.

Our compiled code does not check array bounds, so these methods check every number they are given.
"""

from typing import Any, ClassVar, Generic, TypeVar

import numpy as np

from sim.compiling import primitives
from sim.compiling.primitives import Names, declared_index, refuse, signed, unsigned, whole
from sim.engine import grid, senses, streams
from sim.engine.layout import FIXED, MOVED, NONE, SENSE_WORDS, SEVERAL, SLIPPED, Agent
from sim.records.fields import Span, link, span
from sim.records.record import Records
from sim.worlds.contract.cells import Cells

AgentType = TypeVar("AgentType", bound=Agent)


class Operations(Cells, Generic[AgentType]):
    """Senses, events and tallies are called by the names that the world declares for them."""

    agents: Records[AgentType] = link(Agent, 1)
    # Copies of two columns of `sense_plan`, which are faster to read on their own.
    _sense_words: Span[int] = link(np.int64, 1)
    _sense_shifts: Span[int] = link(np.int64, 1)
    _blank_words: Span[int] = span(0, SENSE_WORDS, role=FIXED)  # every sense packed as 0
    # See `floors_of` for these two.
    _floors: Span[int] = link(np.int64, 1)
    _floor_bounds: Span[int] = link(np.int64, 2)

    # building.py sets these from the world's declarations.
    _SENSES: ClassVar[Names]
    _WORDS: ClassVar[tuple[int, ...]]  # see `Sensing.words`
    _EVENTS: ClassVar[Names]
    _TALLIES: ClassVar[Names]
    _HEADINGS: ClassVar[tuple[int, ...]]  # each action's heading, or NONE

    def setting(self, name: str) -> Any:
        """Return a setting's present value."""
        return primitives.setting_of(self, name)

    # Chance

    def uniform(self) -> float:
        """Return a number in [0, 1) from the world's random stream."""
        return streams.uniform(self)

    def below(self, count: int) -> int:
        """Return one of 0 to `count` − 1, by the world's random stream."""
        if whole(count) < 1:
            refuse("below takes a whole number from 1, not {}.", count)
        return streams.below(self, whole(count))

    def draw_lots(self, cell: int) -> AgentType:
        """Return a random agent among the agents in a cell."""
        there = self.agents_in(cell)
        if not there:
            refuse("no agent is in that cell, so none can be drawn.")
        skipped = streams.below(self, there)
        drawn = self._stander[cell] if there == 1 and self._is_counted(cell) else 0
        drawn = drawn if self.agents[drawn].cell == cell else 0  # It may have left the other there.
        while self.agents[drawn].cell != cell or skipped:
            skipped -= self.agents[drawn].cell == cell
            drawn += 1
        return self.agents[drawn]

    # Acting

    def move(self, agent: Agent) -> None:
        """Move an agent as its action says, unless a wall is in the way. Cells can be shared."""
        heading = self._HEADINGS[agent.action] if 0 <= agent.action < self.action_count else NONE
        if heading != NONE and not self.is_wall(grid.neighbour(agent.cell, heading)):
            agent.heading = heading
            self._place_agent(agent, grid.neighbour(agent.cell, heading))

    def pay(self, causer: Agent, payee: int, amount: float) -> None:
        """Pay the agent numbered `payee` for what `causer` did."""
        if not (0 <= whole(payee) < self.agent_count and abs(amount) < np.inf):
            refuse("pay takes an agent's number and a finite amount, not {} and {}.", payee, amount)
        if self._CHECKED and not self.episode_step:
            refuse("no step has been taken that this could pay for. Pay in act.")
        party = self._party_of(payee, causer)
        causer.paid[party] += amount
        causer.earned[party] += amount
        if self._CROWD and payee != causer.index:
            causer._payee = payee if causer._payee == NONE or causer._payee == payee else SEVERAL
        self.agents[payee].reward += amount
        self.agents[payee].score += amount

    def pay_task(self, agent: Agent, task: int, amount: float, ends: bool = False) -> None:
        """Add to a task's own reward: what the step would pay an agent that had only that task."""
        if not (0 <= whole(task) < self.task_count and abs(amount) < np.inf):
            refuse("pay_task takes a task's number and a finite amount, not {}, {}.", task, amount)
        agent.task_pay[task] += amount
        agent.tasks_ended |= bool(ends) << task

    def settle(self, agent: Agent, goal: int) -> None:
        """Give an agent a goal for the rest of the episode, which ends all its tasks.

        In a crowd, a goal is a kind of thing that many can hold, so it stays free.
        """
        if not 0 <= whole(goal) < self.goal_count:
            refuse("there is no goal {}.", goal)
        agent.goal, agent.tasks_ended = goal, (1 << self.task_count) - 1
        self.taken_goals |= 0 if self._CROWD else 1 << goal

    def note(self, agent: Agent, event: str) -> None:
        """Record that an event has happened to an agent in this step."""
        agent.events |= MOVED << 1 + declared_index("event", event, self._EVENTS)

    def _note_if(self, agent: Agent, event: str, happened: bool) -> None:
        """Do as `note` does, without a branch that the processor could not predict."""
        agent.events |= happened * MOVED << 1 + declared_index("event", event, self._EVENTS)

    def count(self, agent: Agent, tally: str, amount: float = 1.0) -> None:
        """Add to one of an agent's tallies."""
        if not abs(amount) < np.inf:
            refuse("{} must be counted in finite amounts, not {}.", tally, amount)
        agent.tallies[declared_index("tally", tally, self._TALLIES)] += amount

    def tally(self, agent: Agent, tally: str) -> float:
        """Return an agent's count so far in this episode."""
        return agent.tallies[declared_index("tally", tally, self._TALLIES)]

    def total_score(self) -> float:
        """Return all that the agents have been paid in this episode."""
        total = 0.0
        for agent in self.agents:
            total += agent.score
        return total

    # Sensing

    def set_sense(self, agent: Agent, name: str, value: int, index: int = 0) -> None:
        """Set what an agent senses for its next choice. A sense that is not set reads 0."""
        found, change = declared_index("sense", name, self._SENSES), whole(value)
        slot, plan = found * senses.MAX_COPIES + whole(index), self.sense_plan
        if self._CHECKED:
            known = 0 <= whole(index) < senses.MAX_COPIES
            if not (known and plan[slot, senses.LOW] <= change <= plan[slot, senses.HIGH]):
                refuse("the sense {} (index {}) is not declared to reach {}.", name, index, value)
            change -= senses.read_sense(plan, agent.words, slot)  # it may have been set before
        # The packed value is the old value or 0, so adding the change sets it.
        word, shift = self._WORDS[found], self._sense_shifts[slot]
        word = self._sense_words[slot] if word == NONE else word
        agent.words[word] = signed(unsigned(agent.words[word]) + unsigned(change << shift))

    def forbid(self, agent: Agent, action: int) -> None:
        """Make an action illegal for an agent's next choice. The last action is always legal."""
        if not 0 <= whole(action) < self.action_count - 1:
            refuse("forbid takes the number of any action but the last, not {}.", action)
        agent.legal &= ~(1 << action)

    # The rules behind the settings that every world has: random_starts, step_reward and slip

    @property
    def is_left_to_chance(self) -> bool:
        """Say whether luck can change an episode's length, so that no optimum can be given."""
        return self._CROWD or any(map(self.setting, ("slip", "random_starts", "new_maps")))

    def _draw_starts(self) -> None:
        """Put each agent on a different random floor cell. The usual starts make enough cells."""
        for agent in self.agents:
            agent.cell = 0  # a corner of the border, in which they wait
        if self._CROWD:
            self._count_agents()
        for agent in self.agents:
            first, last = self._floor_bounds[agent.index, 0], self._floor_bounds[agent.index, 1]
            while not agent.cell:
                cell = self._floors[first + streams.below(self, last - first)]
                if not self.agents_in(cell):
                    self._place_agent(agent, cell)
        self._standing_is_right = False

    def _pay_for_step(self) -> None:
        for agent in self.agents:
            if agent.goal == NONE:
                self.pay(agent, agent.index, self.setting("step_reward"))
                for task in range(self.task_count):
                    self.pay_task(agent, task, self.setting("step_reward"))

    def _slip(self) -> None:
        """Replace some actions at random. Until the step ends, `slipped_into` holds the choice."""
        for agent in self.agents:
            if streams.uniform(self) < self.setting("slip"):
                agent.slipped_into, agent.action = agent.action, streams.one_of(self, agent.legal)
                agent.events |= SLIPPED if agent.action != agent.slipped_into else 0

    def _restore_choices(self) -> None:
        """Put the chosen actions back, because a learner updates the action that it chose."""
        for agent in self.agents:
            if agent.events & SLIPPED:
                agent.action, agent.slipped_into = agent.slipped_into, agent.action
