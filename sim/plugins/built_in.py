"""The built-in worlds, learners and strategies, as plug-ins by name."""

from dataclasses import dataclass
from typing import Any

from sim.learners.neural import Neural
from sim.learners.q import Q
from sim.learners.sociality import Sociality
from sim.learners.symbiotic import Symbiotic
from sim.learners.team.learner import Team
from sim.plugins.plugin import Code, LearnerPlugin, Plugin, StrategyPlugin, WorldPlugin
from sim.strategies.base import Strategy
from sim.strategies.imitation import Imitation
from sim.strategies.reciprocity import Reciprocity
from sim.strategies.weights import STRATEGIES
from sim.worlds.coins.world import Coins
from sim.worlds.commons.world import Commons
from sim.worlds.garbage.world import Garbage
from sim.worlds.goals.world import Goals


@dataclass(frozen=True)
class _BuiltIn(Plugin[Code]):
    """A built-in plug-in is sent to another process by its name."""

    def __reduce__(self) -> tuple[Any, ...]:
        return _find, (self.kind, self.name)


def _find(kind: str, name: str) -> Plugin[Any]:
    registry: dict[str, Any] = {"world": WORLDS, "learner": LEARNERS, "strategy": STRATEGY_PLUGINS}
    return registry[kind][name]  # type: ignore[no-any-return]


def _by_name(*classes: type[Code]) -> dict[str, Plugin[Code]]:
    return {code.__name__.lower(): _BuiltIn(code.__name__.lower(), code) for code in classes}


def _constant_strategy(name: str) -> StrategyPlugin:
    weights = {"own_weight": STRATEGIES[name].own, "others_weight": STRATEGIES[name].others}
    members = {**weights, "__module__": Strategy.__module__}
    return _BuiltIn(name, type(name.title().replace("-", ""), (Strategy,), members))


# The window offers them in this order.
WORLDS: dict[str, WorldPlugin] = _by_name(Goals, Garbage, Coins, Commons)
LEARNERS: dict[str, LearnerPlugin] = _by_name(Q, Sociality, Symbiotic, Team, Neural)
STRATEGY_PLUGINS = {name: _constant_strategy(name) for name in STRATEGIES}
STRATEGY_PLUGINS |= _by_name(Reciprocity, Imitation)
# Users had classes with these names before we did. Such a class takes the name over in its runs.
LATER_CLASSES = (Neural.__name__, Imitation.__name__)
