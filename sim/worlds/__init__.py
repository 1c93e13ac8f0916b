"""The worlds, and the steps of an episode that they share."""

from sim.engine.compiled import rule
from sim.engine.grid import NORTH
from sim.engine.layout import NONE, Record, Records, Terrain
from sim.worlds import garbage, garbage_senses, goals

WORLDS = {world.name: world for world in (goals.GOALS, garbage.GARBAGE)}
GOALS_KIND, GARBAGE_KIND = range(len(WORLDS))


@rule
def reset(world: Record, agents: Records, terrain: Terrain) -> None:
    if world.kind == GARBAGE_KIND:
        garbage.reset(world, agents, terrain)
    world.episode_step = 0
    world.over = world.terminated = False
    world.free_goals = (1 << world.goal_count) - 1
    world.stale = True
    for agent in agents:
        agent.cell = world.starts[agent.index]
        agent.heading = NORTH
        agent.goal = NONE
        agent.held = agent.delivered = 0
        agent.score = 0.0
        agent.stranded = False
        for payee in range(len(agent.earned)):
            agent.earned[payee] = 0.0


@rule
def act(world: Record, agents: Records, terrain: Terrain) -> None:
    for agent in agents:
        agent.cell_before = agent.cell
        agent.heading_before = agent.heading
        agent.energy_before = agent.energy
        agent.reward = 0.0
        agent.goals_ended = 0
        for index in range(len(agent.paid)):
            agent.paid[index] = 0.0
        for goal in range(len(agent.goal_pay)):
            agent.goal_pay[goal] = 0.0
    if world.kind == GOALS_KIND:
        goals.act(world, agents, terrain)
    else:
        garbage.act(world, agents, terrain)
    world.step += 1
    world.episode_step += 1
    world.over = world.terminated or world.episode_step >= world.max_steps
    if world.over:
        world.cost = _cost(world, agents, terrain)


@rule
def _cost(world: Record, agents: Records, terrain: Terrain) -> int:
    """How badly the group did, or NONE if a cut episode leaves that unknown."""
    if world.kind == GARBAGE_KIND:
        return garbage.undelivered(agents, terrain)
    steps: int = world.episode_step if world.terminated else NONE
    return steps


@rule
def may_see_change(agents: Records, agent: Record) -> bool:
    """Whether the last step can have changed its views. For a stranded robot, most do not."""
    changed = (agent.energy != agent.energy_before) | (agent.heading != agent.heading_before)
    for other in agents:
        changed |= other.cell != other.cell_before
    return bool(changed)


@rule
def sense(world: Record, agents: Records, terrain: Terrain, agent: Record) -> None:
    if world.kind == GOALS_KIND:
        goals.sense(world, agents, terrain, agent)
    else:
        garbage_senses.sense(world, terrain, agent)
