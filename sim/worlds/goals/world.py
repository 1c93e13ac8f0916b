"""Nagayuki's world: each agent must claim a goal, and the episode ends when all have.

Agents move at once and may share a cell. Entering a free goal claims it and pays the agent,
which then stays there. Agents that enter a goal together draw lots. A claimed goal is floor.

A crowd has too many goals for a task each. Its one task is to reach any free goal.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import Any

from sim.engine import grid
from sim.engine.layout import AGENT_NAMES, ITSELF, NONE, OTHERS, TRACE, Agent, agent_label
from sim.records.fields import field
from sim.support.errors import UserError, counted
from sim.support.settings import NAGAYUKI_DECAY, reward_setting
from sim.worlds.contract.base import World, agents_text
from sim.worlds.contract.declarations import Event, Measure, Optimum, Sense, SenseKey, Task, Thing
from sim.worlds.contract.maps import GOAL_NAMES, Map, goal_distances
from sim.worlds.contract.optimum import optimum
from sim.worlds.contract.sensing import cell_senses
from sim.worlds.goals.optimum import searching_optimum

UP, DOWN, LEFT, RIGHT, STAY = range(5)
_ANY_GOAL = 0  # the task of a crowd
_WAY = ("goal_down", "goal_right")  # the senses of that task


class Walker(Agent):
    arrival: int = field(0, 0, role=TRACE)  # the step of the episode in which it claimed its goal


class Goals(World[Walker]):
    """Each agent must claim a goal, and the group is done when the last has."""

    default_map = """
        ......2
        .......
        .......
        b...1.a
    """
    map_description = (
        "Nagayuki's task: the pair finishes in 4 steps only if A leaves its near goal to B."
    )
    legend = (Thing("goal", GOAL_NAMES),)
    agent_class = Walker
    settings = (reward_setting("goal_reward", "reward for claiming a goal", 1.0),)
    setting_defaults = MappingProxyType(
        {"episodes": 1000, "max_steps": 1000}
        | {"alpha": 0.3, "epsilon": 0.3, "epsilon_decay": NAGAYUKI_DECAY, "credit": "all"}
    )
    events = (Event("goal-claimed", "claimed a goal"),)
    headline, curve_title, cost_name = "steps", "Steps until all have a goal", "steps"
    default_learner = "sociality"
    exclusive_goals = judged_by_outcome = interchangeable_agents = True

    def senses(self) -> Sequence[Sense]:
        """Return the full view: every agent's cell, or in a crowd its own and the nearest's."""
        parties = range(self.party_count)
        cells = (cell_senses(self.layout, "agent_", index=each, agent="index") for each in parties)
        sides = zip(_WAY, (self.layout.height, self.layout.width), strict=True)
        way = [Sense(name, 1 - side, side - 1, view="tasks") for name, side in sides]
        return [*(sense for cell in cells for sense in cell), *(way if self._CROWD else ())]

    def tasks(self) -> Sequence[Task]:
        if self._CROWD:
            return [Task("for a free goal", _WAY, goal="a free goal")]
        names = (f"goal {number}" for number in GOAL_NAMES[: len(self.layout.goals)])
        return [Task(f"for {name}", ("row", "column"), goal=name) for name in names]

    def observed(self, agent: int) -> Sequence[SenseKey]:
        """Put the agent's own cell first, so that agents with one policy can find themselves."""
        own, count = self.party_of(agent, self.agents[agent]), self.party_count
        order = ((own + later) % count for later in range(count))
        cells = [(name, index) for index in order for name in ("agent_row", "agent_column")]
        return [*cells, *((name, 0) for name in _WAY if self._CROWD)]

    def local_senses(self) -> Sequence[SenseKey]:
        return []

    @classmethod
    def check_map(cls, layout: Map) -> None:
        if len(layout.goals) < len(layout.starts):
            raise UserError(
                f"every agent needs a goal, and goal '{len(layout.goals) + 1}' is missing. Add it."
            )

    @classmethod
    def map_problems(cls, layout: Map) -> Sequence[str]:
        regions = layout.regions()
        starts = [regions[cell] for cell in layout.starts]
        goals = [regions[cell] for cell in layout.goals]
        return [
            f"{agent_label(starts.index(region))} is walled in with too few goals."
            for region in dict.fromkeys(starts)
            if goals.count(region) < starts.count(region)
        ] + [
            f"No agent can reach goal {number}."
            for number, region in enumerate(goals, 1)
            if region not in starts
        ]

    def act(self) -> None:
        for agent in self.agents:
            self.move(agent)
        for agent in self.agents:
            goal = self.which(agent.cell, "goal")
            if goal != NONE and self._CROWD:
                winner = self.draw_lots(agent.cell)
                self.clear(agent.cell)  # so that `nearest` finds only the free goals
                self.pay_task(winner, _ANY_GOAL, self.setting("goal_reward"))
                self._claim(winner, _ANY_GOAL)
            elif goal != NONE:
                self.pay_task(agent, goal, self.setting("goal_reward"), ends=True)
                if not self.taken_goals >> goal & 1:
                    self._claim(self.draw_lots(agent.cell), goal)

    def _claim(self, winner: Walker, goal: int) -> None:
        self.settle(winner, goal)
        self.note(winner, "goal-claimed")
        self.pay(winner, winner.index, self.setting("goal_reward"))
        winner.arrival = self.episode_step
        self.terminated = True
        for agent in self.agents:
            self.terminated &= agent.goal != NONE

    def sense(self, agent: Walker) -> None:
        if self._CROWD:
            self._sense_cell(agent, ITSELF, agent.cell)
            self._sense_cell(agent, OTHERS, self.nearest_agent(agent))
            down, right = self.offset(agent.cell, self.nearest(agent.cell, "goal"))
            self.set_sense(agent, "goal_down", down)
            self.set_sense(agent, "goal_right", right)
        else:
            for other in self.agents:
                self._sense_cell(agent, other.index, other.cell)
        if agent.goal != NONE:
            for action in range(STAY):
                self.forbid(agent, action)

    def _sense_cell(self, agent: Walker, party: int, cell: int) -> None:
        self.set_sense(agent, "agent_row", grid.row_of(cell), party)
        self.set_sense(agent, "agent_column", grid.column_of(cell), party)

    def end_episode(self) -> float:
        return self.episode_step if self.terminated else math.nan

    def describe_senses(self, seen: Mapping[SenseKey, int]) -> list[str]:
        if ("agent_row", 0) not in seen:
            return super().describe_senses(seen)
        letters = map(agent_label, range(self.party_count))
        return [
            f"{who} at {seen['agent_row', party], seen['agent_column', party]}"
            for party, who in enumerate(("itself", "the nearest") if self._CROWD else letters)
        ]

    def describe_episode(self) -> str:
        length = counted(self.episode_step, "step")
        if lost := [agent.index for agent in self.agents if agent.goal == NONE]:
            return f"Cut after {length}: {agents_text(lost)} found no goal"
        yielded, took = self.contested()
        if yielded or took:
            verb = "yielded" if yielded else "took"
            return f"{length}: {agents_text(yielded or took)} {verb} the near goal"
        return f"{length}: every agent has a goal"

    def goal_cell(self, goal: int) -> int:
        return NONE if self._CROWD else grid.cell_at(*self.layout.goals[goal])

    def contested(self) -> tuple[list[int], list[int]]:
        if self._CROWD or self.setting("random_starts") or not self.terminated:
            return [], []
        return contested_goals(self.layout, self.agents["goal"].tolist())

    def outcome(self) -> dict[str, Any]:
        if self._CROWD:
            found = int((self.agents["goal"] != NONE).sum())
            return {"with_goal": found, "steps": self.episode_step}
        goals = [None if agent.goal == NONE else agent.goal + 1 for agent in self.agents]
        return {"goals": goals, "steps": self.episode_step}

    def outcome_measures(self) -> Sequence[Measure]:
        facts = {"finished": "all find a goal"}
        if not (self.setting("random_starts") or self._CROWD):
            facts |= {"took": "near goal taken", "yielded": "near goal yielded"}
        if not self.is_left_to_chance:
            facts["fastest"] = "fewest steps possible"
        return [
            *(Measure(name, label, share=True, yes_or_no=True) for name, label in facts.items()),
            Measure("finish_steps", "steps to finish"),
            *(
                Measure(f"finish_steps_{letter}", f"{letter.upper()}'s steps to finish")
                for letter in AGENT_NAMES[: 0 if self._CROWD else self.agent_count]
            ),
        ]

    def measure_outcome(self) -> dict[str, float | None]:
        finished, (yielded, took) = self.terminated, self.contested()
        best = optimum(self)
        found = {
            "finished": float(finished),
            "took": float(bool(took)),
            "yielded": float(bool(yielded)),
            "fastest": float(finished and best is not None and self.episode_step == best.steps),
            "finish_steps": float(self.episode_step) if finished else None,
        }
        for letter, agent in zip(AGENT_NAMES, self.agents, strict=False):
            found[f"finish_steps_{letter}"] = None if agent.goal == NONE else float(agent.arrival)
        return found

    def searching_optimum(self) -> Iterator[Optimum | None]:
        return searching_optimum(self.layout)


def contested_goals(layout: Map, goals: list[int]) -> tuple[list[int], list[int]]:
    """Return the agents that yielded a goal, and the agents that took a goal.

    An agent yields when it leaves its nearest goal to an agent that started farther from it. An
    agent takes a goal when it claims its own nearest goal, which was also another's nearest.
    """
    distances = goal_distances(layout)
    yielded, took = set(), set()
    for agent, own in enumerate(distances):
        near = own.index(min(own))
        if own[goals[agent]] > own[near] and near in goals:
            holder = goals.index(near)
            if own[near] < distances[holder][near]:
                yielded.add(agent)
            elif distances[holder][near] == min(distances[holder]):
                took.add(holder)
    return sorted(yielded), sorted(took)
