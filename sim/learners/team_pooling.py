"""Team's pooled tables: an action is worth the mean of its values, and all share the error.

Each choice is updated twice: at once by its own error, and TRAIL steps later by the errors that
followed it. That is an eligibility trace, cut short and paid in one sum, so a step writes two
values in each table however long the trace is.
"""

import numpy as np

from sim.engine.compiled import rule
from sim.engine.layout import MAX_ACTIONS, MAX_TABLES, NONE, Field, Record, Tables
from sim.engine.tables import slot_of, table_number, view_of
from sim.learners.base import best_value, mixed_reward
from sim.support.settings import Setting

TRAIL = 8
MEANS = MAX_TABLES  # the row of an agent's `values` that holds them
# Shared errors can feed on each other if α and λ are set high. Values must stay finite even then.
_RUNAWAY_ERROR = 1e100

SETTINGS = (Setting("trace_decay", "λ, the share of an error that team passes a step back", 0.95),)
# The trail is a ring of the latest choices. It holds keys, as rows move when tables are rebuilt.
MEMORY: list[Field] = [
    ("trail_oldest", np.int64),
    ("trail_steps", np.int64, (TRAIL,)),  # 0 where the ring is still empty
    ("trail_keys", np.int64, (TRAIL, MAX_TABLES, 2)),
    ("trail_actions", np.int64, (TRAIL,)),
    ("trail_errors", np.float64, (TRAIL,)),
    ("trail_follows", np.int8, (TRAIL,)),  # straight on from the one before, in one episode
]
TRACE: list[Field] = [
    ("pooled", np.bool_),
    ("next_means", np.float64, (MAX_ACTIONS,)),
    ("old_value", np.float64, (MAX_TABLES,)),
    ("estimate", np.float64),  # the mean of those
    ("late_step", np.int64),  # whose choice had its late update, or 0
    ("late_action", np.int64),
    ("late_alpha", np.float64),
    ("late_decay", np.float64),  # γλ
    ("late_errors", np.float64, (TRAIL - 1,)),  # of the steps after it; 0 past its episode
    ("late_error", np.float64),  # their discounted sum
    ("late_old", np.float64, (MAX_TABLES,)),
    ("late_new", np.float64, (MAX_TABLES,)),
]


@rule
def pool(agent: Record) -> None:
    share = 1.0 / agent.table_count
    for action in range(MAX_ACTIONS):
        total = 0.0
        for table in range(agent.table_count):
            total += agent.values[table, action]
        agent.values[MEANS, action] = total * share


@rule
def learn(world: Record, agent: Record, mind: Record, tables: Tables) -> None:
    _update_late(world, agent, mind, tables)
    error = _update(world, agent, tables)
    _extend_trail(world, agent, mind, error)


@rule
def _update(world: Record, agent: Record, tables: Tables) -> float:
    """In every table, Q ← Q + α δ, where δ = r + γ max mean Q′ − mean Q. It returns δ."""
    count, total = agent.table_count, 0.0
    for action in range(MAX_ACTIONS):
        agent.next_means[action] = 0.0
    for table in range(count):
        total += tables.rows[agent.rows[table]].values[agent.action]
        following = tables.rows[agent.next_rows[table]]
        for action in range(MAX_ACTIONS):
            agent.next_means[action] += following.values[action]
    share, every_table = 1.0 / count, (1 << count) - 1
    next_value = 0.0 if world.terminated else best_value(agent.next_means, agent.legal) * share
    reward = mixed_reward(world, agent, agent.counted[agent.index])
    target = reward + agent.gamma * next_value
    agent.estimate = total * share
    error: float = target - agent.estimate
    if abs(error) > _RUNAWAY_ERROR:
        error = agent.alpha = 0.0
    for table in range(count):
        row = tables.rows[agent.rows[table]]
        agent.old_value[table] = row.values[agent.action]
        agent.new_value[table] = _move(world, row, agent.action, agent.alpha * error)

    agent.updated, agent.ended = every_table, every_table * world.terminated
    # These are the same for every table.
    agent.own_reward[0], agent.mixed_reward[0] = agent.counted[agent.index], reward
    agent.next_value[0], agent.target[0] = next_value, target
    return error


@rule
def _update_late(world: Record, agent: Record, mind: Record, tables: Tables) -> None:
    """For the oldest choice on the trail, Q ← Q + α Σ (γλ)ᵏ δₖ over the steps that followed it."""
    oldest = mind.trail_oldest
    agent.late_alpha, agent.late_decay = agent.alpha, agent.gamma * mind.trace_decay
    follows, weight, total = True, 1.0, 0.0
    for later in range(1, TRAIL):
        place = (oldest + later) % TRAIL
        follows &= mind.trail_follows[place] != 0
        agent.late_errors[later - 1] = mind.trail_errors[place] if follows else 0.0
        weight *= agent.late_decay
        total += weight * agent.late_errors[later - 1]
    agent.late_error, agent.late_action = total, mind.trail_actions[oldest]
    agent.late_step = mind.trail_steps[oldest] if total else 0
    if not agent.late_step:
        return
    for table in range(agent.table_count):
        number = table_number(agent.learner, agent.index, view_of(mind.first_view, table))
        key = mind.trail_keys[oldest, table]
        found = tables.slots[slot_of(tables, number, key[0], key[1])]
        if found != NONE:
            row = tables.rows[found]
            agent.late_old[table] = row.values[agent.late_action]
            agent.late_new[table] = _move(world, row, agent.late_action, agent.alpha * total)


@rule
def _move(world: Record, row: Record, action: int, change: float) -> float:
    if change:
        row.values[action] += change
        row.written[action] = world.step
    value: float = row.values[action]
    return value


@rule
def _extend_trail(world: Record, agent: Record, mind: Record, error: float) -> None:
    """This choice takes the oldest one's place."""
    place = mind.trail_oldest
    latest = mind.trail_steps[(place + TRAIL - 1) % TRAIL]
    mind.trail_follows[place] = world.episode_step > 1 and latest == world.step - 1
    mind.trail_steps[place] = world.step
    mind.trail_actions[place] = agent.action
    mind.trail_errors[place] = error
    for table in range(agent.table_count):
        mind.trail_keys[place, table, 0] = agent.saw[table, 0]
        mind.trail_keys[place, table, 1] = agent.saw[table, 1]
    mind.trail_oldest = (place + 1) % TRAIL


@rule
def largest_change(agent: Record) -> float:
    """Of a value, by either of the last step's updates."""
    late = abs(agent.late_new[0] - agent.late_old[0]) if agent.late_step else 0.0
    return float(max(abs(agent.new_value[0] - agent.old_value[0]), late))
