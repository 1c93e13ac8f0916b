"""The learners. To add one, write its file, then name it in the list and the dispatch below."""

from sim.engine.compiled import rule
from sim.engine.layout import Record, Tables
from sim.learners import q, sociality, symbiotic, team
from sim.learners.base import decayed

# Saved runs know a learner by its place here, so new ones go last. Higher numbers are learners
# written in Python, for which the dispatch must do nothing.
LEARNERS = {
    learner.name: learner for learner in (q.Q, sociality.SOCIALITY, symbiotic.SYMBIOTIC, team.TEAM)
}
Q, SOCIALITY, SYMBIOTIC, TEAM = range(len(LEARNERS))


@rule
def choose(world: Record, agent: Record, mind: Record) -> None:
    if agent.learner == Q:
        q.choose(world, agent, mind)
    elif agent.learner == SOCIALITY:
        sociality.choose(world, agent, mind)
    elif agent.learner == SYMBIOTIC:
        symbiotic.choose(world, agent, mind)
    elif agent.learner == TEAM:
        team.choose(world, agent, mind)


@rule
def learn(world: Record, agent: Record, mind: Record, tables: Tables) -> None:
    if agent.learner == Q:
        q.learn(world, agent, tables)
    elif agent.learner == SOCIALITY:
        sociality.learn(world, agent, tables)
    elif agent.learner == SYMBIOTIC:
        symbiotic.learn(world, agent, tables)
    elif agent.learner == TEAM:
        team.learn(world, agent, mind, tables)


@rule
def end_episode(world: Record, agent: Record, mind: Record) -> None:
    if agent.learner == SOCIALITY:
        sociality.end_episode(world, agent, mind)
    elif agent.learner == TEAM:
        team.end_episode(world, agent, mind)
    mind.epsilon = decayed(mind.epsilon, mind.epsilon_decay)
    mind.episodes += 1


@rule
def has_pooled(agent: Record) -> bool:
    """Whether its last choice was made on the mean of its tables."""
    return bool(agent.chooser == TEAM and agent.pooled)


def has_aimed(agent: Record) -> bool:
    """Whether its last choice was made on the table of an aim."""
    return bool(agent.chooser in (SOCIALITY, TEAM) and not has_pooled(agent))


def takes_aim(learner: int, mind: Record) -> bool:
    return bool(learner == SOCIALITY or (learner == TEAM and not mind.pooling))
