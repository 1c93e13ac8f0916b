"""The conditions that the engine checks after each step. sim.history.breakpoints words them."""

import numpy as np

from sim.engine import events
from sim.engine.compiled import rule
from sim.engine.layout import Record, Records, record_type
from sim.learners import has_pooled, team_pooling

EVENT, ENERGY_BELOW, CELL_ENTERED, LARGE_UPDATE, EPISODE, STEP = range(6)

WATCH = record_type(
    [
        ("kind", np.int64),
        ("agents", np.int64),  # a bit for each that counts
        ("number", np.int64),  # events, a cell, an episode or a step
        ("level", np.float64),
        ("stops", np.bool_),  # if not, the run goes on and only the latest hit is noted
        ("hit_step", np.int64),
        ("hit_agent", np.int64),
    ]
)
NO_WATCHES = np.zeros(0, WATCH)


@rule
def check(world: Record, agents: Records, watches: Records) -> bool:
    """Note every hit, and say whether to stop."""
    stop = False
    for watch in watches:
        for agent in agents:
            if watch.agents >> agent.index & 1 and _holds(world, agent, watch):
                watch.hit_step = world.step
                watch.hit_agent = agent.index
                stop |= watch.stops
                break
    return stop


@rule
def _holds(world: Record, agent: Record, watch: Record) -> bool:
    if watch.kind == EVENT:
        return bool(agent.events & watch.number)
    if watch.kind == ENERGY_BELOW:
        return bool(agent.energy < watch.level <= agent.energy_before)
    if watch.kind == CELL_ENTERED:
        return bool(agent.cell == watch.number and agent.events & events.MOVED != 0)
    if watch.kind == EPISODE:
        return bool(world.episode_step == 1 and world.episode + 1 - world.over == watch.number)
    if watch.kind == STEP:
        return bool(world.step == watch.number)
    if has_pooled(agent):
        return bool(agent.updated and team_pooling.largest_change(agent) >= watch.level)
    for table in range(agent.table_count):
        change = agent.new_value[table] - agent.values[table, agent.action]
        if agent.updated >> table & 1 and abs(change) >= watch.level:
            return True
    return False
