"""Our own learner, in neither paper. It has two ways of using its tables.

It pools them (team_pooling.py) where the tasks are parts of one job, as in the garbage world. It
follows one of them to an aim (team_aims.py) where the agents must share the tasks out.
"""

from sim.engine.compiled import rule
from sim.engine.layout import OWN_VIEW, VIEW_COUNT, Record, Tables
from sim.learners import team_aims, team_pooling
from sim.learners.base import Learner, choose_action
from sim.learners.team_pooling import MEANS
from sim.support.settings import NAGAYUKI_DECAY, Setting

POOLING = Setting(
    "pooling",
    "whether team acts on the mean of its tables, or aims for one goal",
    {"goals": False, "garbage": True},
    fixed=True,
)
OWN_CELL = Setting(
    "own_cell", "whether team pools a table of its own cell with its task tables", True, fixed=True
)


@rule
def choose(world: Record, agent: Record, mind: Record) -> None:
    agent.pooled = mind.pooling
    if mind.pooling:
        team_pooling.pool(agent)
    else:
        team_aims.take_aim(world, agent, mind)
    table = MEANS if mind.pooling else mind.aim
    choose_action(world, agent, table, table, mind.epsilon)
    agent.table = 0 if mind.pooling else mind.aim


@rule
def learn(world: Record, agent: Record, mind: Record, tables: Tables) -> None:
    if mind.pooling:
        team_pooling.learn(world, agent, mind, tables)
    else:
        team_aims.learn(world, agent, mind, tables)


@rule
def end_episode(world: Record, agent: Record, mind: Record) -> None:
    if not mind.pooling:
        team_aims.end_episode(world, agent, mind)


def _views(world: Record, mind: Record) -> range:
    if not mind.pooling:
        return range(world.goal_count)
    if mind.own_cell:
        return range(OWN_VIEW, VIEW_COUNT + world.task_count)  # wraps round; see `view_of`
    return range(world.task_count)


TEAM = Learner(
    name="team",
    title="Team",
    idea="Team agents pool their tables, or keep their part in the best episode.",
    default_strategy="mutualism",
    views=_views,
    settings=(POOLING, OWN_CELL, *team_pooling.SETTINGS, *team_aims.SETTINGS),
    defaults={
        "alpha": {"goals": 1.0, "garbage": 0.1},
        "gamma": {"goals": 0.9, "garbage": 0.97},
        "epsilon": 0.1,
        "epsilon_decay": {"goals": NAGAYUKI_DECAY, "garbage": 0.999},
        "initial_value": {"goals": 1.0, "garbage": 400.0},
        "credit": "caused",
    },
    memory=team_pooling.MEMORY + team_aims.MEMORY,
    trace=team_pooling.TRACE + team_aims.TRACE,
)
