"""Nagayuki's learner: a table for each goal, and a number w for how the group fares with it.

Each episode the agent aims for one goal, mostly the one with the least w. So it learns to leave
a near goal to another agent if the group then finishes sooner.
"""

import numpy as np

from sim.engine import events
from sim.engine.compiled import rule
from sim.engine.layout import MAX_GOALS, NONE, Field, Record, Tables
from sim.engine.streams import one_of, uniform
from sim.learners.base import Learner, best_next_value, choose_action, decayed, update
from sim.support.settings import NAGAYUKI_DECAY, Setting

# Why it has its aim.
LEAST_W, ANOTHER, AIM_TAKEN, ALREADY_THERE = range(4)
AIM_MEMORY: list[Field] = [("aim", np.int64), ("whole_episode", np.bool_)]


@rule
def choose(world: Record, agent: Record, mind: Record) -> None:
    """Equation 5: ε-greedy on the aim's table."""
    previous = mind.aim
    if world.episode_step == 0 or mind.last_step != world.step:
        _draw_aim(world, agent, mind)
    if agent.goal != NONE:
        if mind.aim != agent.goal:
            mind.aim, agent.aim_reason = agent.goal, ALREADY_THERE
    elif not world.free_goals >> mind.aim & 1:
        mind.aim, agent.aim_reason = _least_w(world, mind, world.free_goals), AIM_TAKEN
    if mind.aim != previous and mind.last_step:
        agent.events |= events.AIM_CHANGED
    agent.w_updated = NONE
    choose_action(world, agent, mind.aim, mind.aim, mind.epsilon)


@rule
def _draw_aim(world: Record, agent: Record, mind: Record) -> None:
    omega = _omega_limit(mind) if world.evaluating else mind.omega
    every_goal = (1 << world.goal_count) - 1
    mind.aim, agent.aim_reason = _least_w(world, mind, every_goal), LEAST_W
    if world.goal_count > 1 and uniform(agent) >= omega:
        mind.aim, agent.aim_reason = one_of(agent, every_goal & ~(1 << mind.aim)), ANOTHER
    mind.whole_episode = world.episode_step == 0
    agent.omega = omega
    for goal in range(world.goal_count):
        agent.w[goal] = mind.w[goal]


@rule
def _least_w(world: Record, mind: Record, goals: int) -> int:
    least = NONE
    for goal in range(world.goal_count):
        if goals >> goal & 1 and (least == NONE or mind.w[goal] < mind.w[least]):
            least = goal
    return least


@rule
def _omega_limit(mind: Record) -> float:
    # As printed, ω falls to 0, so the agent ends up always choosing a worse goal.
    return 0.0 if mind.as_printed else 1.0


@rule
def learn(world: Record, agent: Record, tables: Tables) -> None:
    """Equations 6 and 7: each table learns from every step, as if its goal were the only one."""
    if agent.goal != NONE and not agent.events & events.CLAIMED:
        return
    for goal in range(world.goal_count):
        next_value = best_next_value(agent, tables, goal, goal)
        ended = agent.goals_ended >> goal & 1 == 1
        update(world, agent, tables, goal, agent.goal_pay[goal], next_value, ended)


@rule
def end_episode(world: Record, agent: Record, mind: Record) -> None:
    """Equation 4: w ← θ w + (1 − θ) y, where y is what the episode cost the group."""
    if mind.whole_episode and world.cost != NONE:
        goal = mind.aim if agent.goal == NONE else agent.goal
        mind.w[goal] = mind.theta * mind.w[goal] + (1.0 - mind.theta) * world.cost
        agent.w_updated, agent.theta, agent.new_w = goal, mind.theta, mind.w[goal]
    limit = _omega_limit(mind)
    mind.omega = limit + decayed(mind.omega - limit, mind.omega_decay)
    mind.theta = decayed(mind.theta, mind.theta_decay)


SOCIALITY = Learner(
    name="sociality",
    title="Sociality",
    idea="Sociality aims for the goal that has served the group best.",
    default_strategy="self-improvement",
    views=lambda world, mind: range(world.goal_count),
    settings=(
        Setting("omega", "ω, the chance of aiming for the least w", 0.5, scheduled=True),
        Setting("omega_decay", "the factor per episode on ω's gap to its limit", NAGAYUKI_DECAY),
        Setting("theta", "θ, the share of the old w that an update keeps", 0.3, scheduled=True),
        Setting("theta_decay", "θ's factor per episode", NAGAYUKI_DECAY),
    ),
    memory=[("w", np.float64, (MAX_GOALS,)), *AIM_MEMORY],
    trace=[
        ("aim_reason", np.int64),
        ("omega", np.float64),
        ("w", np.float64, (MAX_GOALS,)),  # as they stood when the aim was drawn
        ("w_updated", np.int64),
        ("theta", np.float64),
        ("new_w", np.float64),
    ],
)
