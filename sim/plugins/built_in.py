"""The built-in worlds, learners and strategies, as plug-ins by name."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from sim.learners.built_in import BUILT_IN_LEARNERS
from sim.plugins.plugin import Code, LearnerPlugin, Plugin, StrategyPlugin, WorldPlugin
from sim.strategies.built_in import BUILT_IN_STRATEGIES
from sim.worlds.built_in import BUILT_IN_WORLDS


@dataclass(frozen=True)
class _BuiltIn(Plugin[Code]):
    """A built-in plug-in is sent to another process by its name."""

    def __reduce__(self) -> tuple[Any, ...]:
        return _find, (self.kind, self.name)


def _find(kind: str, name: str) -> Plugin[Any]:
    registry: dict[str, Any] = {"world": WORLDS, "learner": LEARNERS, "strategy": STRATEGY_PLUGINS}
    return registry[kind][name]  # type: ignore[no-any-return]


def _by_name(classes: Iterable[type[Code]]) -> dict[str, Plugin[Code]]:
    return {code.__name__.lower(): _BuiltIn(code.__name__.lower(), code) for code in classes}


WORLDS: dict[str, WorldPlugin] = _by_name(BUILT_IN_WORLDS)
LEARNERS: dict[str, LearnerPlugin] = _by_name(BUILT_IN_LEARNERS)
STRATEGY_PLUGINS: dict[str, StrategyPlugin] = {
    name: _BuiltIn(name, code) for name, code in BUILT_IN_STRATEGIES.items()
}
