"""Plain Q-learning (Watkins and Dayan 1992), on one table."""

from sim.engine.compiled import rule
from sim.engine.layout import FULL_VIEW, OWN_VIEW, Record, Tables
from sim.learners.base import Learner, best_next_value, choose_action, update
from sim.support.settings import Setting

VIEW = Setting(
    "view", "whether q sees everything, or only its own cell", "full", choices=("full", "own")
)


@rule
def choose(world: Record, agent: Record, mind: Record) -> None:
    choose_action(world, agent, 0, 0, mind.epsilon)


@rule
def learn(world: Record, agent: Record, tables: Tables) -> None:
    next_value = best_next_value(agent, tables, 0, 0)
    update(world, agent, tables, 0, agent.counted[agent.index], next_value, world.terminated)


def _views(world: Record, mind: Record) -> range:
    view = OWN_VIEW if VIEW.read(mind) == "own" else FULL_VIEW
    return range(view, view + 1)


Q = Learner(
    name="q",
    title="Q-learning",
    idea="Q-learning repeats whatever paid best in each situation.",
    default_strategy="self-improvement",
    views=_views,
    settings=(VIEW,),
)
