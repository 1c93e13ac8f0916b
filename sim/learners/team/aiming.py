"""Team's aiming method: each agent aims for the goal that it had in the group's best episode.

Sociality averages what a goal has cost the group, so a good goal looks bad when a partner
explores. The best episode does not have that fault. All agents see the same result, so they all
adopt a better plan in the same episode, as in Lauer and Riedmiller's distributed Q-learning.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import ClassVar

from sim.engine.layout import NONE
from sim.learners.contract.explanations import Aim, number
from sim.learners.contract.situation import Situation
from sim.learners.contract.transition import Transition
from sim.learners.sociality import AIM_TAKEN, ALREADY_THERE, CLAIMED, learn_every_goal
from sim.learners.team.memory import PLANNED, TRIAL, TeamMemory
from sim.support.settings import NAGAYUKI_DECAY, Setting, Value
from sim.worlds.contract.building import AnyWorld


class Aiming(TeamMemory):
    """Team as it learns when the setting `pooling` is false."""

    settings: ClassVar[Sequence[Setting]] = (
        Setting("trial", "the chance that team draws its aim by lot", 0.5, scheduled=True),
        Setting("trial_decay", "that chance's factor per episode", 0.9985),
    )

    @classmethod
    def defaults_in(cls, world: AnyWorld) -> Mapping[str, Value]:
        return {
            "alpha": 0.3 if world.setting("slip") else 1.0,  # at 1, one slip would erase a value
            "gamma": 0.9,
            "epsilon_decay": NAGAYUKI_DECAY,
            "initial_value": 1.0 * world.reward_scale,
            "credit": "caused",
        }

    @classmethod
    def table_views(cls, world: AnyWorld, setting: Callable[[str], Value]) -> Sequence[int]:
        return range(world.goal_count)

    def choose(self, now: Situation) -> int:
        """Act ε-greedily on the table of the aim."""
        aim = now.aim
        if now.episode_step == 0 or now.just_swapped:
            aim = self.draw_aim(now)
        else:
            self.note_taken(now)  # `learn` does this too, but a run may play without learning
        if now.goal != NONE:
            if aim != now.goal:
                aim, self.aim_reason = now.goal, ALREADY_THERE
        elif self.found_taken >> aim & 1:
            aim, self.aim_reason = self.most_valued_goal(now, aim), AIM_TAKEN
        now.aim_at(aim)
        self.record_set = False
        return now.epsilon_greedy(aim)

    def draw_aim(self, now: Situation) -> int:
        """Return the planned goal or, with chance `trial`, a random goal."""
        self.old_trial = 0.0 if now.evaluating else now.setting("trial")
        self.had_record, self.old_record = self.has_record, self.record
        self.whole_episode, self.found_taken = now.episode_step == 0, 0
        self.aim_reason = TRIAL if now.uniform() < self.old_trial else PLANNED
        return now.below(now.goal_count) if self.aim_reason == TRIAL else self.plan

    def most_valued_goal(self, now: Situation, aim: int) -> int:
        """Return the goal with the highest value here, among the goals not yet found taken."""
        most = -math.inf
        for goal in now.tables:
            if now.best_value(goal) > most and not self.found_taken >> goal & 1:
                aim, most = goal, now.best_value(goal)
        return aim

    def note_taken(self, now: Situation) -> None:
        for goal in now.tables:
            self.found_taken |= int(now.task_ended(goal)) << goal

    def learn(self, step: Transition) -> None:
        """Learn the way to every goal from every step, as sociality does."""
        learn_every_goal(step)
        self.note_taken(step)

    def end_episode(self, step: Transition) -> None:
        """Keep the best episode's goal. A tie counts too, so that the group can try equal plans."""
        judged = self.whole_episode and not math.isnan(step.cost)
        if judged and (step.cost <= self.record or not self.has_record):
            self.record = step.cost
            self.plan = step.aim if step.goal == NONE else step.goal
            self.has_record = self.record_set = True
        step.decay("trial", step.setting("trial_decay"))

    def adapt_to_map(self, world: AnyWorld) -> None:
        """Forget the best episode, which was played on the old map."""
        self.has_record = False
        self.plan = max(min(self.plan, world.goal_count - 1), 0)

    def explain_aim(self, world: AnyWorld, goal: int) -> Aim:
        unit, update = world.cost_name, ""
        planned = f"as in the group's best episode ({unit}: {self.old_record:,.0f})"
        reasons = {
            PLANNED: planned if self.had_record else "with no best episode yet",
            TRIAL: f"drawn by lot as a trial (chance {number(self.old_trial, 3)})",
            AIM_TAKEN: "which it values most of the rest, as it found its aim taken",
            ALREADY_THERE: CLAIMED,
        }
        if self.record_set:
            kept = world.goal_name(self.plan)
            update = f"No episode was better ({unit}: {world.cost:,.0f}): it keeps {kept}."
        return Aim(world.goal_name(goal), reasons[self.aim_reason], {}, update)
