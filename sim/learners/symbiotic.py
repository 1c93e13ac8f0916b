"""Mabu's distributed Q-learning: one small table for each task, and the keenest one acts."""

from sim.engine.compiled import rule
from sim.engine.layout import Record, Tables
from sim.learners.base import Learner, best_next_value, choose_action, update


@rule
def choose(world: Record, agent: Record, mind: Record) -> None:
    # The paper prints ε as the chance of the greedy action, which leaves 95% of moves to chance.
    epsilon = 1.0 - mind.epsilon if mind.as_printed else mind.epsilon
    choose_action(world, agent, 0, world.task_count - 1, epsilon)


@rule
def learn(world: Record, agent: Record, tables: Tables) -> None:
    """Equation 1: only the winning table learns, from the best value in any table."""
    next_value = best_next_value(agent, tables, 0, world.task_count - 1)
    own_reward = agent.counted[agent.index]
    update(world, agent, tables, agent.table, own_reward, next_value, world.terminated)


SYMBIOTIC = Learner(
    name="symbiotic",
    title="Symbiotic",
    idea="Symbiotic agents keep a table per task and weigh each other's pay.",
    default_strategy="mutualism",
    views=lambda world, mind: range(world.task_count),
)
