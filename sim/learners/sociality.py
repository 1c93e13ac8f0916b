"""Nagayuki's learner, with the equations numbered as in section 4.2 of that paper.

The agent has a table Qʲ for each goal j, and a number wⱼ for how long the group takes when the
agent goes there. In each episode it aims for one goal, usually the goal with the least w. So it
learns to leave a near goal to another agent if the group then finishes sooner.
"""

import math
from collections.abc import Sequence

import numpy as np

from sim.engine.layout import MAX_GOALS, NONE, TRACE
from sim.learners.contract.base import Learner
from sim.learners.contract.explanations import Aim, number
from sim.learners.contract.situation import Situation
from sim.learners.contract.transition import Transition
from sim.records.fields import array, field
from sim.support.settings import NAGAYUKI_DECAY, Setting
from sim.worlds.contract.building import AnyWorld

LEAST_W, ANOTHER, AIM_TAKEN, ALREADY_THERE = range(4)  # the values of `aim_reason`
CLAIMED = "which it has claimed"


class Sociality(Learner):
    """Sociality aims for the goal that has served the group best."""

    tables = "goals"
    goal_costs = "w"
    settings = (
        Setting("omega", "ω, the chance of aiming for the least w", 0.5, scheduled=True),
        Setting("omega_decay", "the factor per episode on ω's gap to its limit", NAGAYUKI_DECAY),
        Setting("theta", "θ, the share of the old w that an update keeps", 0.3, scheduled=True),
        Setting("theta_decay", "θ's factor per episode", NAGAYUKI_DECAY),
    )

    w = array(np.zeros(MAX_GOALS))
    whole_episode: bool = field(False)  # it has played this episode from the first step
    # For the inspector: the values when the aim was drawn, and the last update of w.
    aim_reason: int = field(LEAST_W, LEAST_W, ALREADY_THERE, role=TRACE)
    old_w = array(np.zeros(MAX_GOALS), role=TRACE)
    old_omega: float = field(0.0, role=TRACE)
    old_theta: float = field(0.0, role=TRACE)
    w_updated: int = field(NONE, NONE, "last goal", role=TRACE)
    new_w: float = field(0.0, role=TRACE)

    def choose(self, now: Situation) -> int:
        """Apply equation 5, where h actions share the highest value in the aim's table:

        π(a | s) = (1 − ε) / h + ε / |A|   if a has the highest value
        π(a | s) = ε / |A|                 otherwise
        """
        aim = self.draw_aim(now) if now.episode_step == 0 or now.just_swapped else now.aim
        # The paper does not say what happens to an aim once goals are claimed. This is our rule.
        if now.goal != NONE:
            if aim != now.goal:
                aim, self.aim_reason = now.goal, ALREADY_THERE
        elif not now.is_free(aim):
            aim, self.aim_reason = self.least_w(now, only_free=True), AIM_TAKEN
        now.aim_at(aim)
        self.w_updated = NONE
        return now.epsilon_greedy(aim)

    def draw_aim(self, now: Situation) -> int:
        """Return the goal with the least w with chance ω, and otherwise any other goal."""
        omega = omega_limit(now) if now.evaluating else now.setting("omega")
        aim, self.aim_reason = self.least_w(now, only_free=False), LEAST_W
        if now.goal_count > 1 and now.uniform() >= omega:
            other = now.below(now.goal_count - 1)
            aim, self.aim_reason = other if other < aim else other + 1, ANOTHER
        self.whole_episode, self.old_omega = now.episode_step == 0, omega
        for goal in range(now.goal_count):
            self.old_w[goal] = self.w[goal]
        return aim

    def least_w(self, now: Situation, only_free: bool) -> int:
        least, found = math.inf, 0
        for goal in range(now.goal_count):
            if self.w[goal] < least and (now.is_free(goal) or not only_free):
                least, found = self.w[goal], goal
        return found

    def learn(self, step: Transition) -> None:
        learn_every_goal(step)

    def end_episode(self, step: Transition) -> None:
        """Apply equation 4: wⱼ ← θ wⱼ + (1 − θ) y, where y is what the episode cost the group."""
        theta = step.setting("theta")
        if self.whole_episode and not math.isnan(step.cost):
            goal = step.aim if step.goal == NONE else step.goal
            self.w[goal] = theta * self.w[goal] + (1.0 - theta) * step.cost
            self.w_updated, self.old_theta, self.new_w = goal, theta, self.w[goal]
        step.decay("omega", step.setting("omega_decay"), omega_limit(step))
        step.decay("theta", step.setting("theta_decay"))

    def adapt_to_map(self, world: AnyWorld) -> None:
        self.w[world.goal_count :] = 0

    def adapt_to_seat(self, agents: Sequence[int], tasks: Sequence[int]) -> None:
        goals = list(tasks[:MAX_GOALS])
        self.w[goals] = self.w[: len(goals)].copy()

    def explain_aim(self, world: AnyWorld, goal: int) -> Aim:
        omega, name, update = self.old_omega, world.goal_name, ""
        reasons = {
            LEAST_W: f"as its w is least (chance ω = {number(omega, 3)})",
            ANOTHER: f"to try another (chance 1 − ω = {number(1 - omega, 3)})",
            AIM_TAKEN: "the free goal of least w, as its aim was taken",
            ALREADY_THERE: CLAIMED,
        }
        if (judged := self.w_updated) != NONE:
            parts = self.old_theta, self.old_w[judged], world.cost, self.new_w
            theta, old, cost, new = (number(each, 5) for each in parts)
            update = f"w of {name(judged)}: {theta}×{old} + (1−{theta})×{cost} = {new}"
        w = {name(each): float(self.old_w[each]) for each in range(world.goal_count)}
        return Aim(name(goal), reasons[self.aim_reason], w, update)


def omega_limit(now: Situation) -> float:
    """Return the value that ω tends to. As printed it is 0, so a worse goal is always chosen."""
    return 0.0 if now.setting("as_printed") else 1.0


def learn_every_goal(step: Transition) -> None:
    """Apply equations 6 and 7, which are the same update for each goal j:

    Qʲ(cⱼ, a) ← (1 − α) Qʲ(cⱼ, a) + α (r + γ max Qʲ(cⱼ′, a′))

    cⱼ is the state in a task space with no goal but j, and r is the reward in that space.
    """
    if step.had_goal:
        return
    for goal in step.tables:
        step.update(
            table=goal,
            rate=step.setting("alpha"),
            own_reward=step.task_reward(goal),
            next_value=step.best_next(goal),
            ended=step.task_ended(goal),
        )
