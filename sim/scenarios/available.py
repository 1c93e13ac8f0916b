"""The classes and settings that a scenario can name: the built-in ones, and then the user's."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from sim.learners.contract.building import learner_settings
from sim.plugins.built_in import LEARNERS, STRATEGY_PLUGINS, WORLDS
from sim.plugins.plugin import AnyPlugin, LearnerPlugin, StrategyPlugin, WorldPlugin
from sim.strategies.base import adapts, strategy_settings
from sim.support.errors import UserError, known_name, quoted
from sim.support.settings import Setting
from sim.worlds.contract.building import world_settings

_PLAYERS = "learner", "strategy"


class Available:
    """The part of `Scenario` that depends only on its world and the classes that it has loaded."""

    if TYPE_CHECKING:

        @property
        def world_name(self) -> str: ...
        @property
        def loaded(self) -> tuple[AnyPlugin, ...]: ...

    @property
    def world_plugin(self) -> WorldPlugin:
        return (WORLDS | self._loaded("world"))[self.world_name]

    @cached_property
    def learners(self) -> Mapping[str, LearnerPlugin]:
        """Return the built-in learners and then the user's, by name."""
        return LEARNERS | self._loaded("learner")

    @cached_property
    def strategies(self) -> Mapping[str, StrategyPlugin]:
        """Return the built-in strategies and then the user's, by name."""
        # A user's world or learner may be older than a built-in strategy's setting of its name.
        others = (each.code for each in self.loaded if each.kind != "strategy")
        taken = {setting.name.casefold() for code in others for setting in code.settings}
        ours = {
            name: plugin
            for name, plugin in STRATEGY_PLUGINS.items()
            if taken.isdisjoint(each.name for each in plugin.code.settings)
        }
        return ours | self._loaded("strategy")

    @cached_property
    def adaptations(self) -> Mapping[str, StrategyPlugin]:
        """Return the strategies that change their weights during a run, by name."""
        return {name: each for name, each in self.strategies.items() if adapts(each.code)}

    @cached_property
    def world_settings(self) -> Mapping[str, Setting]:
        return {each.name: each for each in world_settings(self.world_plugin.code)}

    @cached_property
    def catalog(self) -> Mapping[str, Setting]:
        """Return every setting of the world and of all available learners and strategies."""
        return {each.name: each for _, each in self._agent_settings()} | dict(self.world_settings)

    def settings_of(self, learner: str, adaptation: str = "") -> tuple[Setting, ...]:
        """Return the settings of an agent that has this learner and this adapting strategy."""
        own = strategy_settings(self.strategies[adaptation].code) if adaptation else ()
        return (*learner_settings(self.learners[learner].code), *own)

    @cached_property
    def learners_by_setting(self) -> dict[str, list[str]]:
        """Return the names of the learners that have each setting."""
        return self._by_setting("learner")

    @cached_property
    def strategies_by_setting(self) -> dict[str, list[str]]:
        return self._by_setting("strategy")

    def known_setting(self, name: object, others: Iterable[str] = ()) -> str:
        """Return the name of the setting, or the one of `others`, that is meant. Or else raise."""
        names, found = dict.fromkeys([*others, *self.catalog]), ""
        with suppress(UserError):
            found = known_name("setting", name, [*names, *self.setting_names, *_PLAYERS])
        if found in names:
            return found
        if found in _PLAYERS:
            raise UserError(f"{found} is not a setting. Give it on its own, as --{found}.")
        if found:
            raise UserError(f"the {self.world_name} world has no {found}. Remove it.")
        words = str(name).replace("_", " ")  # A phrase, such as "learning rate", may describe one.
        for each in self.catalog.values():
            if " " in words.strip() and words in each.help:
                raise UserError(f"unknown setting {quoted(name)}. Did you mean {each.name!r}?")
        return known_name("setting", name, names)

    def find_setting(self, name: object, *, of_agent: bool = False) -> Setting:
        """Return the setting called `name`. With `of_agent`, raise if it is one of the world's."""
        found = self.known_setting(name)
        if of_agent and found in self.world_settings:
            raise UserError(f"{found} holds for all agents. Set it without naming one.")
        return self.catalog[found]

    @property
    def setting_names(self) -> list[str]:
        """Return the names in `catalog`, and those of the other built-in worlds' settings.

        Another world's setting then gets a clear error, and is not taken for a typing mistake.
        """
        others = (each.name for world in WORLDS.values() for each in world.code.settings)
        return list(dict.fromkeys([*self.catalog, *others]))

    def _agent_settings(self) -> Iterator[tuple[AnyPlugin, Setting]]:
        for learner in self.learners.values():
            yield from ((learner, each) for each in learner_settings(learner.code))
        for strategy in self.adaptations.values():
            yield from ((strategy, each) for each in strategy_settings(strategy.code))

    def _by_setting(self, kind: str) -> dict[str, list[str]]:
        names: dict[str, list[str]] = {}
        for plugin, setting in self._agent_settings():
            if plugin.kind == kind:
                names.setdefault(setting.name, []).append(plugin.name)
        return names

    def _loaded(self, kind: str) -> dict[str, AnyPlugin]:
        return {each.name: each for each in self.loaded if each.kind == kind}

    def _check_settings(self) -> None:
        """Raise if two classes declare different settings with the same name."""
        seen = {name.casefold(): each for name, each in self.world_settings.items()}
        for plugin, setting in self._agent_settings():
            other = seen.setdefault(setting.name.casefold(), setting)
            if other != setting or other.name in self.world_settings:
                raise UserError(
                    f"{plugin.name} and the world or another {plugin.kind} declare {setting.name} "
                    "differently. Rename one."
                )
            if plugin.kind == "strategy" and setting.name in self.learners_by_setting:
                raise UserError(f"{plugin.name} and a learner declare {setting.name}. Rename one.")
