"""Team's aims: each agent remembers the group's best episode, and the goal that it had in it.

Sociality averages what a goal has cost the group, and so blames it for its partners' trials. The
best episode owes nothing to those. All agents see the same result, so they take up a better plan
in the same episode without a word (as in Lauer and Riedmiller's distributed Q-learning).
"""

import numpy as np

from sim.engine import events
from sim.engine.compiled import rule
from sim.engine.layout import NONE, Field, Record, Tables
from sim.engine.streams import below, uniform
from sim.learners import sociality
from sim.learners.base import best_value, decayed
from sim.learners.sociality import AIM_TAKEN, ALREADY_THERE
from sim.support.settings import Setting

# Why it has its aim, beside the two reasons that it shares with sociality.
PLANNED, TRIAL = sociality.LEAST_W, sociality.ANOTHER

SETTINGS = (
    Setting("trial", "the chance that team draws its aim by lot", 0.5, scheduled=True),
    Setting("trial_decay", "that chance's factor per episode", 0.9985),
)
MEMORY: list[Field] = [
    *sociality.AIM_MEMORY,
    ("has_record", np.bool_),
    ("record", np.float64),  # the least that an episode has cost the group
    ("plan", np.int64),  # its goal in that episode
    ("found_taken", np.int64),  # a bit for each goal that it stood on in vain in this episode
]
TRACE: list[Field] = [
    ("aim_reason", np.int64),
    ("trial", np.float64),
    ("old_record", np.float64),  # as it stood when the aim was drawn, or NONE
    ("record_set", np.bool_),
]


@rule
def take_aim(world: Record, agent: Record, mind: Record) -> None:
    previous = mind.aim
    if world.episode_step == 0 or mind.last_step != world.step:
        _draw_aim(world, agent, mind)
    elif world.evaluating:
        mind.found_taken |= agent.goals_ended  # which `learn` notes in any other episode
    if agent.goal != NONE:
        if mind.aim != agent.goal:
            mind.aim, agent.aim_reason = agent.goal, ALREADY_THERE
    elif mind.found_taken >> mind.aim & 1:
        mind.aim, agent.aim_reason = _most_valued_goal(agent, mind), AIM_TAKEN
    if mind.aim != previous and mind.last_step:
        agent.events |= events.AIM_CHANGED
    agent.record_set = False


@rule
def _draw_aim(world: Record, agent: Record, mind: Record) -> None:
    agent.trial = 0.0 if world.evaluating else mind.trial
    agent.old_record = mind.record if mind.has_record else NONE
    mind.aim, agent.aim_reason = mind.plan, PLANNED
    if uniform(agent) < agent.trial:
        mind.aim, agent.aim_reason = below(agent, agent.table_count), TRIAL
    mind.whole_episode = world.episode_step == 0
    mind.found_taken = 0


@rule
def _most_valued_goal(agent: Record, mind: Record) -> int:
    """From where it stands, among those that may still be free."""
    best, most = mind.aim, -np.inf
    for goal in range(agent.table_count):
        value = best_value(agent.values[goal], agent.legal)
        if value > most and not mind.found_taken >> goal & 1:
            best, most = goal, value
    return int(best)


@rule
def learn(world: Record, agent: Record, mind: Record, tables: Tables) -> None:
    """The way to every goal is learned from every step, as sociality learns it."""
    sociality.learn(world, agent, tables)
    mind.found_taken |= agent.goals_ended


@rule
def end_episode(world: Record, agent: Record, mind: Record) -> None:
    """An episode that equals the record counts too, so the group can drift to a better plan."""
    judged = mind.whole_episode and world.cost != NONE
    if judged and (world.cost <= mind.record or not mind.has_record):
        mind.record = world.cost
        mind.plan = mind.aim if agent.goal == NONE else agent.goal
        mind.has_record = agent.record_set = True
    mind.trial = decayed(mind.trial, mind.trial_decay)
