"""Team runs one of two methods, and the setting `pooling` says which.

By default it pools its tables where the tasks are parts of one job, as in the garbage world. It
aims for one goal where each agent must claim a different goal.
"""

from collections.abc import Callable, Collection, Mapping, Sequence

from sim.learners.contract.situation import Situation
from sim.learners.contract.transition import Transition
from sim.learners.team.aiming import Aiming
from sim.learners.team.pooling import Pooling
from sim.support.settings import Setting, Value
from sim.worlds.contract.building import AnyWorld

POOLING = Setting(
    "pooling", "whether team acts on the mean of its tables, or aims for one goal", True, fixed=True
)


class Team(Pooling, Aiming):
    """Team agents credit whole stretches of steps, and so look further ahead."""

    tables = "tasks"
    default_strategy = "mutualism"
    settings = (POOLING, *Pooling.settings, *Aiming.settings)
    rules_version = 2

    # Compiled code can call a parent's method only through a name on `self`.
    choose_pooling, learn_pooling = Pooling.choose, Pooling.learn
    choose_aiming, learn_aiming, finish_aiming = Aiming.choose, Aiming.learn, Aiming.end_episode

    def choose(self, now: Situation) -> int:
        return self.choose_pooling(now) if now.setting("pooling") else self.choose_aiming(now)

    def learn(self, step: Transition) -> None:
        if step.setting("pooling"):
            self.learn_pooling(step)
        else:
            self.learn_aiming(step)

    def end_episode(self, step: Transition) -> None:
        if not step.setting("pooling"):
            self.finish_aiming(step)

    @classmethod
    def defaults_in(cls, world: AnyWorld) -> Mapping[str, Value]:
        method, sensing = Aiming if world.exclusive_goals else Pooling, world.plan.sensing
        return {
            **method.defaults_in(world),
            "pooling": method is Pooling,
            "own_condition": sensing.has_condition,
            "stranding_ends": "stranded" in sensing.names,
            "epsilon": 0.1,
        }

    @classmethod
    def table_views(cls, world: AnyWorld, setting: Callable[[str], Value]) -> Sequence[int]:
        return (Pooling if setting("pooling") else Aiming).table_views(world, setting)

    @classmethod
    def idle_settings(cls, setting: Callable[[str], Value]) -> Collection[str]:
        used, unused = (Pooling, Aiming) if setting("pooling") else (Aiming, Pooling)
        return [*(each.name for each in unused.settings), *used.idle_settings(setting)]

    @classmethod
    def _aims_for_the_group(cls, setting: Callable[[str], Value]) -> bool:
        return not setting("pooling")

    def adapt_to_map(self, world: AnyWorld) -> None:
        Pooling.adapt_to_map(self, world)
        Aiming.adapt_to_map(self, world)

    def adapt_to_seat(self, agents: Sequence[int], tasks: Sequence[int]) -> None:
        """Keep its goal, but forget the best episode, which was played from another seat."""
        self.plan, self.has_record = tasks[self.plan], False
