"""A scenario: a world, a map, settings, and how each agent learns. All of it checked."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any

from sim.catalog import SETTINGS, find_setting
from sim.errors import UserError, known_name, quoted, within
from sim.files import named_entries, read_toml, text_entry
from sim.learners import LEARNERS
from sim.maps import Map
from sim.records import AGENT_NAMES
from sim.settings import Value
from sim.strategies import STRATEGIES, Weights, parse_strategy
from sim.worlds import WORLDS
from sim.worlds.base import World

DEFAULT_SCENARIO = "garbage"
_KEYS = ("world", "map", "name", "description", "settings", "agents")


@dataclass(frozen=True)
class AgentPlan:
    learner: str
    strategy: Weights | None = None  # for the learner that it starts with
    settings: Mapping[str, Value] = field(default_factory=dict)


@dataclass(frozen=True)
class Scenario:
    name: str
    world_name: str
    map: Map
    agents: tuple[AgentPlan, ...]
    settings: Mapping[str, Value] = field(default_factory=dict)
    description: str = ""

    @classmethod
    def from_document(cls, document: object, name: str = "untitled") -> "Scenario":
        """From the tables of a scenario file."""
        entries = named_entries(document, "key", _KEYS)
        world = WORLDS[known_name("world", text_entry(entries, "world"), WORLDS)]
        picture = text_entry(entries, "map")
        with within("map"):
            layout = Map.parse(picture)
            world.check_map(layout)
        with within("[settings]"):
            settings = _read_settings(entries.get("settings", {}), world)
        letters = AGENT_NAMES[: len(layout.starts)]
        with within("[agents]"):
            tables = named_entries(entries.get("agents", {}), "agent", letters)
        agents = []
        for index, letter in enumerate(letters):
            with within(f"[agents.{letter}]"):
                agents.append(_read_agent(tables.get(letter, {}), world, index, len(letters)))
        name, description = (
            text_entry(entries, "name", name),
            text_entry(entries, "description", ""),
        )
        return cls(name, world.name, layout, tuple(agents), settings, description)

    def to_document(self) -> dict[str, Any]:
        agents = {}
        for letter, plan in zip(AGENT_NAMES, self.agents, strict=False):
            weights = dict(zip(AGENT_NAMES, plan.strategy or (), strict=False))
            strategy = {"strategy": weights} if weights else {}
            agents[letter] = {"learner": plan.learner, **strategy, **plan.settings}
        return {
            "name": self.name,
            "description": self.description,
            "world": self.world_name,
            "map": f"{self.map}\n",
            "settings": dict(self.settings),
            "agents": agents,
        }

    @property
    def world(self) -> World:
        return WORLDS[self.world_name]

    @property
    def episodes(self) -> int:
        return int(self.value("episodes"))

    def value(self, name: str, agent: int | None = None) -> Value:
        """A setting as a run starts: the agent's own, else the scenario's, else the default."""
        own = {} if agent is None else self.agents[agent].settings
        return own.get(name, self.settings.get(name, SETTINGS[name].default_in(self.world_name)))

    def weights(self, agent: int, learner: str | None = None) -> Weights:
        """The strategy that an agent starts with, for its first learner or for another."""
        plan = self.agents[agent]
        learner = learner or plan.learner
        if plan.strategy and learner == plan.learner:
            return plan.strategy
        return STRATEGIES[LEARNERS[learner].default_strategy].weights(agent, len(self.agents))

    def with_learners(self, names: str) -> "Scenario":
        """One name for all agents, or a comma-separated name for each."""
        agents = (
            replace(plan, learner=known_name("learner", name, LEARNERS))
            for plan, name in zip(self.agents, self._one_each(names), strict=True)
        )
        return replace(self, agents=tuple(agents))

    def with_strategies(self, names: str) -> "Scenario":
        agents = (
            replace(self.agents[index], strategy=parse_strategy(name, index, len(self.agents)))
            for index, name in enumerate(self._one_each(names))
        )
        return replace(self, agents=tuple(agents))

    def with_setting(self, name: str, given: object) -> "Scenario":
        """Change a setting for everyone or, as in `b.alpha`, for one agent."""
        agent, name = self.split_agent(name)
        setting = find_setting(name, self.world, of_agent=agent is not None)
        change = {setting.name: setting.parse(given)}
        agents = list(self.agents)
        if agent is not None:
            agents[agent] = replace(agents[agent], settings={**agents[agent].settings, **change})
            return replace(self, agents=tuple(agents))
        for index, plan in enumerate(agents):
            kept = {key: value for key, value in plan.settings.items() if key != setting.name}
            agents[index] = replace(plan, settings=kept)
        return replace(self, agents=tuple(agents), settings={**self.settings, **change})

    def with_assignments(self, assignments: Iterable[str]) -> "Scenario":
        """Apply each NAME=VALUE in turn."""
        scenario = self
        for assignment in assignments:
            name, equals, value = assignment.partition("=")
            if not equals:
                raise UserError(f"{quoted(assignment)} has no value. Write NAME=VALUE.")
            scenario = scenario.with_setting(name, value)
        return scenario

    def agent_index(self, letter: object) -> int:
        return AGENT_NAMES.index(known_name("agent", letter, AGENT_NAMES[: len(self.agents)]))

    def split_agent(self, name: str) -> tuple[int | None, str]:
        """Take the agent, if any, off a name such as `b.alpha`."""
        letter, dot, rest = name.rpartition(".")
        return (self.agent_index(letter) if dot else None), rest

    def _one_each(self, names: str) -> list[str]:
        parts, count = names.split(","), len(self.agents)
        if len(parts) not in (1, count):
            raise UserError(
                f"{len(parts)} names do not fit {count} agent{'s' * (count > 1)}. "
                "Give one for all, or one for each."
            )
        return parts * count if len(parts) == 1 else parts


def built_in_scenarios() -> dict[str, Traversable]:
    paths = sorted((files("assets") / "scenarios").iterdir(), key=lambda path: path.name)
    return {path.name.removesuffix(".toml"): path for path in paths}


def load_scenario(source: str | Path) -> Scenario:
    """A built-in scenario by its name, or a TOML file."""
    path, built_in = Path(source), built_in_scenarios()
    with within(source):
        is_file = source not in built_in and path.is_file()
    if not is_file and not path.suffix and len(path.parts) <= 1:
        name = known_name("scenario", str(source), built_in)
        return Scenario.from_document(read_toml(built_in[name]), name)
    with within(source):
        return Scenario.from_document(read_toml(path), path.stem)


def _read_settings(table: object, world: World, *, of_agent: bool = False) -> dict[str, Value]:
    return {
        name: find_setting(name, world, of_agent=of_agent).parse(value)
        for name, value in named_entries(table, "setting", SETTINGS).items()
    }


def _read_agent(table: object, world: World, index: int, count: int) -> AgentPlan:
    entries = named_entries(table, "key", ["learner", "strategy", *SETTINGS])
    learner = known_name("learner", entries.pop("learner", world.default_learner), LEARNERS)
    strategy = None
    if "strategy" in entries:
        with within("strategy"):
            strategy = parse_strategy(entries.pop("strategy"), index, count)
    return AgentPlan(learner, strategy, _read_settings(entries, world, of_agent=True))
