"""Team's aims: each agent remembers the group's best episode, and the goal that it had in it.

Sociality averages what a goal has cost the group, and so blames it for its partners' trials. The
best episode owes nothing to those. All agents see the same result, so they take up a better plan
in the same episode without a word (as in Lauer and Riedmiller's distributed Q-learning).
"""

import math

from sim.compiling.fields import field
from sim.engine.layout import NONE, TRACE
from sim.learners.base import Learner
from sim.learners.explanations import Aim, number
from sim.learners.situation import Situation
from sim.learners.sociality import AIM_TAKEN, ALREADY_THERE, CLAIMED, learn_every_goal
from sim.learners.transition import Transition
from sim.support.settings import Setting
from sim.worlds.building import AnyWorld

PLANNED, TRIAL = range(2)  # why it has its aim, beside the two reasons that sociality has too

SETTINGS = (
    Setting("trial", "the chance that team draws its aim by lot", 0.5, scheduled=True),
    Setting("trial_decay", "that chance's factor per episode", 0.9985),
)


class Aiming(Learner):
    whole_episode: bool = field(False)
    has_record: bool = field(False)
    record: float = field(0.0)  # the least that an episode has cost the group
    plan: int = field(0, 0, "last goal")  # its goal in that episode
    found_taken: int = field(0)  # a bit for each goal that it stood on in vain in this episode
    # For the inspector: how things stood when the aim was drawn.
    aim_reason: int = field(PLANNED, PLANNED, ALREADY_THERE, role=TRACE)
    old_trial: float = field(0.0, role=TRACE)
    had_record: bool = field(False, role=TRACE)
    old_record: float = field(0.0, role=TRACE)
    record_set: bool = field(False, role=TRACE)

    def choose_by_aim(self, now: Situation) -> int:
        aim = now.aim
        if now.episode_step == 0 or now.just_swapped:
            aim = self.draw_aim(now)
        else:
            self.note_taken(now)  # as it may be playing without learning
        if now.goal != NONE:
            if aim != now.goal:
                aim, self.aim_reason = now.goal, ALREADY_THERE
        elif self.found_taken >> aim & 1:
            aim, self.aim_reason = self.most_valued_goal(now, aim), AIM_TAKEN
        now.aim_at(aim)
        self.record_set = False
        return now.epsilon_greedy(aim)

    def draw_aim(self, now: Situation) -> int:
        self.old_trial = 0.0 if now.evaluating else now.setting("trial")
        self.had_record, self.old_record = self.has_record, self.record
        self.whole_episode, self.found_taken = now.episode_step == 0, 0
        self.aim_reason = TRIAL if now.uniform() < self.old_trial else PLANNED
        return now.below(now.goal_count) if self.aim_reason == TRIAL else self.plan

    def most_valued_goal(self, now: Situation, aim: int) -> int:
        """Return the best goal from where it stands, among those that may still be free."""
        most = -math.inf
        for goal in now.tables:
            if now.best_value(goal) > most and not self.found_taken >> goal & 1:
                aim, most = goal, now.best_value(goal)
        return aim

    def note_taken(self, now: Situation) -> None:
        for goal in now.tables:
            self.found_taken |= now.task_ended(goal) << goal

    def learn_aims(self, step: Transition) -> None:
        """Learn the way to every goal from every step, as sociality does."""
        learn_every_goal(step)
        self.note_taken(step)

    def judge_aim(self, step: Transition) -> None:
        """Count an episode that equals the record too, so the group can drift to a better plan."""
        judged = self.whole_episode and not math.isnan(step.cost)
        if judged and (step.cost <= self.record or not self.has_record):
            self.record = step.cost
            self.plan = step.aim if step.goal == NONE else step.goal
            self.has_record = self.record_set = True
        step.decay("trial", step.setting("trial_decay"))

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
