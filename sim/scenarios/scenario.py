"""A scenario: a world, a map, settings, and how each agent learns."""

import operator
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from sim.engine.layout import AGENT_NAMES, FULL_VIEW, MAX_TABLES, is_crowd
from sim.engine.tables import Rows
from sim.learners.contract.base import VIEW
from sim.plugins.crowds import check_for_crowd
from sim.plugins.failures import running_code_of
from sim.plugins.loading import names_code
from sim.plugins.mixes import one_each
from sim.plugins.plugin import AnyPlugin, LearnerPlugin
from sim.scenarios.agent_tables import agent_tables
from sim.scenarios.available import Available
from sim.strategies.weights import (
    OTHER_WEIGHTS,
    STRATEGIES,
    Stance,
    Weights,
    describe_strategy,
    gives_weights,
    known_strategy,
    parse_strategy,
    split_start,
    stance_of,
    starting_stance,
    weights_text,
)
from sim.support.errors import UserError, known_name, quoted
from sim.support.memo import memoized
from sim.support.settings import Value
from sim.worlds.contract.building import AnyWorld, build_world
from sim.worlds.contract.maps import Map
from sim.worlds.contract.population import marks_needed, populated

PRETRAINED = "pretrained"  # the source of the warm starts that come with the program


def agent_number(given: object, count: int) -> int:
    """Return the number of one of `count` agents, given its letter or that number."""
    typed = str(given).strip().removeprefix("#")
    if typed in map(str, range(count)):
        return int(typed)
    if is_crowd(count) and typed.casefold() not in AGENT_NAMES[:count]:
        raise UserError(f"there is no agent {quoted(given)}. Use a to h, or 0 to {count - 1}.")
    return AGENT_NAMES.index(
        known_name("agent", typed if is_crowd(count) else given, AGENT_NAMES[:count])
    )


def split_source(source: str) -> tuple[str, str]:
    """Split `RUN[:a]` into the run, and the letter of one of its agents or else ""."""
    path, _, letter = source.rpartition(":")
    return (path, letter) if path and (len(letter) == 1 or letter in AGENT_NAMES) else (source, "")


@dataclass(frozen=True)
class WarmStart:
    """What an agent learned in another run. It never changes, so many runs can share it."""

    learner: str
    digest: str  # a hash of the fields below, which stands for them in comparisons
    source: str = field(compare=False)  # the saved run, as --from takes it, or "" if not saved
    learned_in: "Scenario" = field(compare=False, repr=False)  # gives the rows' keys their meaning
    rows: Rows = field(compare=False, repr=False)
    memory: Mapping[str, Any] = field(compare=False, repr=False)  # the learner's fields
    settings: Mapping[str, Value] = field(compare=False, repr=False)  # their latest values
    leaning: int = field(compare=False, repr=False)  # how it broke ties in `World.nearest`

    @property
    def name(self) -> str:
        path, letter = split_source(self.source)
        return Path(path).stem + (f":{letter}" if letter else "") or "an unsaved run"

    def decays(self, setting: str) -> bool:
        return self.settings.get(f"{setting}_decay") != 1


@dataclass(frozen=True)
class AgentPlan:
    """The learner, strategy, settings and warm start with which one agent begins."""

    learner: str
    strategy: Weights | None = None  # None stands for the default strategy of the learner
    settings: Mapping[str, Value] = field(default_factory=dict)
    adaptation: str = ""  # the name of a strategy that changes those weights
    start: WarmStart | None = None

    def start_for(self, learner: str | None = None) -> WarmStart | None:
        """Return the warm start if it is for `learner`, which by default is the first learner."""
        fits = self.start and self.start.learner == (learner or self.learner)
        return self.start if fits else None

    def with_learner(self, learner: str) -> "AgentPlan":
        """Return the plan with this learner. A pretrained network goes only with its own."""
        is_idle = self.start and self.start.source == PRETRAINED and not self.start_for(learner)
        return replace(self, learner=learner, start=None if is_idle else self.start)


@dataclass(frozen=True)
class Scenario(Available):
    """A scenario never changes. Each `with_` method checks its input, and returns a new one."""

    name: str
    world_name: str
    map: Map  # as it was drawn. It may have fewer letters than there are agents.
    agents: tuple[AgentPlan, ...]
    settings: Mapping[str, Value] = field(default_factory=dict)
    description: str = ""
    loaded: tuple[AnyPlugin, ...] = ()  # the user's own world, learners and strategies
    # For a run that was saved under earlier rules, this turns today's world class into the old one.
    earlier_world: Callable[[type[AnyWorld]], type[AnyWorld]] | None = None

    def __getstate__(self) -> dict[str, Any]:
        """Leave the cached properties out of a pickle."""
        return {each.name: getattr(self, each.name) for each in fields(self)}

    def to_document(self) -> dict[str, Any]:
        """Return the tables of a scenario file. They do not include warm starts."""
        tables = [self._table_of(agent) for agent in range(len(self.agents))]
        code = {plugin.name: plugin.identity() for plugin in self.loaded}
        return {
            "name": self.name,
            "description": self.description,
            "world": self.world_name,
            "map": f"{self.map}\n",
            **({"population": len(self.agents)} if self.population else {}),
            "settings": dict(self.settings),
            "agents": agent_tables(tables),
            **({"code": code} if code else {}),
        }

    def _table_of(self, agent: int) -> dict[str, Any]:
        plan, strategy = self.agents[agent], dict[str, Any]()
        if plan.strategy and (plan.adaptation or self.is_crowd):
            strategy["strategy"] = self.strategy_text(agent)
        elif plan.strategy:
            strategy["strategy"] = dict(zip(AGENT_NAMES, plan.strategy, strict=False))
        return {"learner": plan.learner, **strategy, **plan.settings}

    @property
    def population(self) -> int:
        """Return the number of agents if the map has too few letters for them, and else 0."""
        return len(self.agents) if len(self.agents) > len(self.map.starts) else 0

    @property
    def is_crowd(self) -> bool:
        return is_crowd(len(self.agents))

    def layout(self, seed: int) -> Map:
        """Return the map with all its agents, as a run with this seed has it."""
        if not self.population:
            return self.map
        return populated(self.map, marks_needed(self.world_class), self.population, seed)

    @cached_property
    def groups(self) -> tuple[str, ...]:
        """Return the names of a crowd's groups, as sim.engine.groups numbers them."""
        own = (name for name, each in self.adaptations.items() if each.code.names_group)
        return (*STRATEGIES, OTHER_WEIGHTS, *own) if self.is_crowd else ()

    @property
    def world_class(self) -> type[AnyWorld]:
        code = self.world_plugin.code
        return self.earlier_world(code) if self.earlier_world else code

    @cached_property
    def world(self) -> AnyWorld:
        """Return the world before its first episode. Scenarios share it, so do not change it."""
        values = tuple((each.name, self.value(each.name)) for each in self.world_settings.values())
        return _world(self.world_plugin.name, self.world_class, self.layout(0), values)

    @property
    def episodes(self) -> int:
        return int(self.value("episodes"))

    def read_strategy(self, given: object, agent: int) -> tuple[Weights, str]:
        """Return an agent's weights, and the name of the strategy that adapts them or else "".

        In `selfish+imitation`, the first strategy gives the weights with which the second starts.
        """
        count = len(self.agents)
        if isinstance(given, str) and names_code(given):
            raise UserError(f"{quoted(given)} is code, which only --strategy or Python can load.")
        if isinstance(given, str) and all(parts := split_start(given)):
            name = known_strategy(parts[1], self.strategies)
            weights, other = self.read_strategy(parts[0], agent)
            if other or name not in self.adaptations:
                raise UserError(
                    f"{quoted(given)} must be fixed weights and then a strategy that changes them, "
                    "as in selfish+reciprocity."
                )
            return weights, name
        if gives_weights(given):
            return parse_strategy(given, agent, count), ""
        name = known_strategy(given, self.strategies)
        weights = starting_stance(self.strategies[name].code).weights(agent, count)
        return weights, name if name in self.adaptations else ""

    # How a run starts

    def value(self, name: str, agent: int | None = None, learner: str | None = None) -> Value:
        """Return the value that a setting has when a run starts.

        The first of these that exists is used: the agent's own value, the scenario's, that of the
        agent's warm start, and the default for `learner` or else for the agent's first learner.
        """
        plan = None if agent is None else self.agents[agent]
        if plan and name in plan.settings:
            return plan.settings[name]
        if name in self.settings:
            return self.settings[name]
        if plan and (start := plan.start_for(learner)) and name in start.settings:
            return start.settings[name]
        return self.default(name, learner or (plan.learner if plan else None))

    def default(self, name: str, learner: str | None = None) -> Value:
        """Return a setting's default: the learner's, or else the world's, or else the usual one."""
        if (name, learner) not in self._defaults:
            self._defaults[name, learner] = self._find_default(name, learner)
        return self._defaults[name, learner]

    @cached_property
    def _defaults(self) -> dict[tuple[str, str | None], Value]:
        return {}

    def _find_default(self, name: str, learner: str | None) -> Value:
        setting, learners = self.catalog[name], self.learners_by_setting.get(name, [])
        if learner is not None and learners:
            # If this learner lacks the setting, use the first learner that has it.
            owner = learner if learner in learners else learners[0]
            world = self.world  # Built here, so that an error in it is not blamed on the learner.
            with running_code_of(owner):
                own = self.learners[owner].code.defaults_in(world)
                if name in own:
                    return setting.parse(own[name])
        if name in (usual := self.world_class.setting_defaults):
            return setting.parse(usual[name])
        if name == VIEW.name and not self.world.plan.sensing.views[FULL_VIEW]:
            return "own"  # An empty view would be one state, wherever the agent stood.
        return setting.default_in(self.world_name)

    def weights(self, agent: int, learner: str | None = None) -> Weights:
        """Return the weights that an agent starts with, for its first learner or for another."""
        plan = self.agents[agent]
        learner = learner or plan.learner
        if plan.strategy and learner == plan.learner:
            return plan.strategy
        name = known_strategy(self.learners[learner].code.default_strategy)
        return STRATEGIES[name].weights(agent, len(self.agents))

    @cached_property
    def starts(self) -> dict[int, WarmStart]:
        """Return the warm start of each agent that has one."""
        return {agent: plan.start for agent, plan in enumerate(self.agents) if plan.start}

    def stance(self, agent: int) -> Stance:
        return stance_of(self.weights(agent), agent, len(self.agents))

    def strategy_name(self, agent: int) -> str:
        named = self.agents[agent].adaptation
        return named or describe_strategy(self.weights(agent), agent, len(self.agents))

    def strategy_text(self, agent: int) -> str:
        """Return the strategy with which an agent starts, as `read_strategy` takes it."""
        weights, name, count = self.weights(agent), self.agents[agent].adaptation, len(self.agents)
        if name and starting_stance(self.strategies[name].code).weights(agent, count) == weights:
            return name
        return weights_text(weights, agent, count) + (f"+{name}" if name else "")

    def check_pairing(self, agent: int, name: str) -> None:
        """Raise if the learner called `name`, or the agent's strategy, cannot work here."""
        code, world = self.learners[name].code, self.world
        self.check_adaptation(self.agents[agent].adaptation)
        if self.is_crowd:
            check_for_crowd(self.learners[name])
        for sense in code.required_senses:
            if sense not in world.plan.sensing.names:
                raise UserError(
                    f"{name} needs the sense {sense!r}, which the {self.world_name} world lacks. "
                    "Use another learner."
                )
        with running_code_of(name):
            views = code.table_views(world, lambda setting: self.value(setting, agent, name))
        if code.tables != "none" and not 0 < len(views) <= MAX_TABLES:
            raise UserError(
                f"{name} keeps a table for each task or goal, and the {self.world_name} world "
                "declares none. Use another learner."
            )

    def check_adaptation(self, name: str) -> None:
        """Raise unless `name` is empty, or an adapting strategy that can work here."""
        if name and name not in self.adaptations:
            raise UserError(f"this run has no strategy {name}.")
        if name and self.is_crowd:
            check_for_crowd(self.adaptations[name])

    # Changed copies

    def with_loaded(self, plugins: Iterable[AnyPlugin]) -> "Scenario":
        """Make a user's classes available. A world that is not this scenario's is ignored."""
        scenario = self
        for plugin in plugins:
            other_world = plugin.kind == "world" and plugin.name != self.world_name
            if other_world or plugin in scenario.loaded:
                continue
            if plugin.name.casefold() in (each.name.casefold() for each in scenario.loaded):
                raise UserError(f"two classes are called {plugin.name}. Rename one.")
            scenario = replace(scenario, loaded=(*scenario.loaded, plugin))
        scenario._check_settings()
        return scenario

    def find_learner(self, name: object) -> LearnerPlugin:
        if names_code(name):
            raise UserError(f"{quoted(name)} is code, which only --learner or Python can load.")
        if name == PRETRAINED and name not in self.learners:
            raise UserError(
                f"{PRETRAINED} is not a learner, but a run to start from. "
                f"Use --from '{PRETRAINED}', or write start_from in place of learner."
            )
        return self.learners[known_name("learner", name, [*self.learners, "FILE.py:Class"])]

    def with_learners(self, names: str) -> "Scenario":
        """Take names with commas between, as `one_each` reads them. This loads no code."""
        each = self.one_each(names.split(","))
        found = {name: self.find_learner(name).name for name in dict.fromkeys(each)}
        plans = map(AgentPlan.with_learner, self.agents, map(found.__getitem__, each))
        return replace(self, agents=tuple(plans))

    def with_strategies(self, given: str | list[Any]) -> "Scenario":
        """Take strategies in a list or with commas between, as `one_each` reads them."""
        each, plans = self.one_each(given.split(",") if isinstance(given, str) else given), []
        for agent, plan in enumerate(self.agents):
            weights, adaptation = self.read_strategy(each[agent], agent)
            plans.append(replace(plan, strategy=weights, adaptation=adaptation))
        return replace(self, agents=tuple(plans))

    def with_strategy(self, agent: int, weights: Weights, adaptation: str = "") -> "Scenario":
        return self.with_plan(agent, strategy=weights, adaptation=adaptation)

    def with_plan(self, agent: int, **changes: Any) -> "Scenario":
        plans = list(self.agents)
        plans[agent] = replace(plans[agent], **changes)
        return replace(self, agents=tuple(plans))

    def without_starts(self, agents: Iterable[int] | None = None) -> "Scenario":
        """Remove warm starts. Agents keep a start's settings, apart from those that decay."""
        plans = list(self.agents)
        for agent in range(len(self.agents)) if agents is None else agents:
            if start := self.agents[agent].start:
                brought = {
                    name: value
                    for name, value in start.settings.items()
                    if name not in self.settings
                    and value != self.default(name, start.learner)
                    and not (self.catalog[name].scheduled and start.decays(name))
                }
                settings = {**brought, **self.agents[agent].settings}
                plans[agent] = replace(plans[agent], start=None, settings=settings)
        return (
            self
            if all(map(operator.is_, plans, self.agents))
            else replace(self, agents=tuple(plans))
        )

    def with_setting(self, name: str, given: object) -> "Scenario":
        """Change a setting for everyone or, as in `b.alpha`, for one agent."""
        agent, name = self.split_agent(name)
        setting = self.find_setting(name, of_agent=agent is not None)
        change = {setting.name: setting.parse(given)}
        if agent is not None:
            return self.with_plan(agent, settings={**self.agents[agent].settings, **change})
        agents = []
        for plan in self.agents:
            kept = {key: value for key, value in plan.settings.items() if key != setting.name}
            agents.append(replace(plan, settings=kept))
        return replace(self, agents=tuple(agents), settings={**self.settings, **change})

    def with_assignments(self, given: Iterable[str] | Mapping[str, object]) -> "Scenario":
        """Apply a dict, or texts of the form NAME=VALUE. A value for one agent is applied last."""
        pairs = given.items() if isinstance(given, Mapping) else map(_split, given)
        scenario = self
        for name, value in sorted(pairs, key=lambda pair: "." in pair[0]):
            scenario = scenario.with_setting(name, value)
        return scenario

    def agent_index(self, letter: object) -> int:
        """Return an agent's number, given its letter or that number."""
        return agent_number(letter, len(self.agents))

    def split_agent(self, name: str) -> tuple[int | None, str]:
        """Split a name such as `b.alpha` into the agent's number, or None, and the rest."""
        letter, dot, rest = name.rpartition(".")
        return (self.agent_index(letter) if dot else None), rest

    def one_each(self, parts: list[Any]) -> list[Any]:
        """Return an item for each agent, given one for all, one for each, or a mix by counts."""
        return one_each(parts, len(self.agents))


def _split(assignment: str) -> tuple[str, str]:
    name, equals, value = assignment.partition("=")
    if not equals:
        raise UserError(f"{quoted(assignment)} has no value. Write NAME=VALUE.")
    return name, value


@memoized
def _world(
    name: str, code: type[AnyWorld], layout: Map, values: tuple[tuple[str, Value], ...]
) -> AnyWorld:
    with running_code_of(name):
        return build_world(name, code, layout, dict(values))
