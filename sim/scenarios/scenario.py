"""A scenario: a world, a map, settings, and how each agent learns. All of it checked."""

import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any

from assets import built_in
from sim.engine.layout import AGENT_NAMES
from sim.learners import LEARNERS
from sim.learners.base import Learner
from sim.learners.python.loading import LoadedLearner, names_code
from sim.scenarios.catalog import SETTINGS, find_setting
from sim.strategies.weights import STRATEGIES, Weights, parse_strategy
from sim.support.errors import UserError, known_name, quoted, within
from sim.support.files import named_entries, read_toml, text_entry
from sim.support.settings import Setting, Value
from sim.worlds import WORLDS
from sim.worlds.base import World
from sim.worlds.maps import Map

DEFAULT_SCENARIO = "garbage"
_KEYS = ("world", "map", "name", "description", "settings", "agents", "code")


class MissingCodeError(UserError):
    """A document names a Python learner that was not given."""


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
    loaded: tuple[LoadedLearner, ...] = ()  # learners written in Python

    @classmethod
    def from_document(
        cls, document: object, name: str = "untitled", loaded: Iterable[LoadedLearner] = ()
    ) -> "Scenario":
        """From the tables of a scenario file, which may name `loaded` learners but load none."""
        _check_placement(document)
        entries = named_entries(document, "key", _KEYS)
        world = WORLDS[known_name("world", text_entry(entries, "world"), WORLDS)]
        picture = text_entry(entries, "map")
        with within("map"):
            layout = Map.parse(picture)
            world.check_map(layout)
        bare = cls(name, world.name, layout, ()).with_loaded(loaded)
        required_code(entries.get("code", {}), bare.loaded)
        with within("[settings]"):
            settings = _read_settings(entries.get("settings", {}), bare)
        letters = AGENT_NAMES[: len(layout.starts)]
        with within("[agents]"):
            tables = named_entries(entries.get("agents", {}), "agent", letters)
        agents = []
        for index, letter in enumerate(letters):
            with within(f"[agents.{letter}]"):
                agents.append(_read_agent(tables.get(letter, {}), bare, index, len(letters)))
        name = _one_line(text_entry(entries, "name", "")) or _one_line(name)
        description = _one_line(text_entry(entries, "description", ""))
        return cls(name, world.name, layout, tuple(agents), settings, description, bare.loaded)

    def to_document(self) -> dict[str, Any]:
        agents = {}
        for letter, plan in zip(AGENT_NAMES, self.agents, strict=False):
            weights = dict(zip(AGENT_NAMES, plan.strategy or (), strict=False))
            strategy = {"strategy": weights} if weights else {}
            agents[letter] = {"learner": plan.learner, **strategy, **plan.settings}
        code = {learner.name: learner.identity() for learner in self.loaded}
        return {
            "name": self.name,
            "description": self.description,
            "world": self.world_name,
            "map": f"{self.map}\n",
            "settings": dict(self.settings),
            "agents": agents,
            **({"code": code} if code else {}),
        }

    @property
    def world(self) -> World:
        return WORLDS[self.world_name]

    @property
    def episodes(self) -> int:
        return int(self.value("episodes"))

    @property
    def learners(self) -> Mapping[str, Learner]:
        """The built-in ones, then the loaded ones."""
        return LEARNERS | {learner.name: learner for learner in self.loaded}

    @property
    def catalog(self) -> Mapping[str, Setting]:
        """Every setting, with those of the loaded learners."""
        return SETTINGS | {each.name: each for learner in self.loaded for each in learner.settings}

    def find_learner(self, name: object) -> Learner:
        if names_code(str(name)):
            raise UserError(f"{quoted(name)} is code, which only --learner or Python can load.")
        return self.learners[known_name("learner", name, self.learners)]

    def find_setting(self, name: object, *, of_agent: bool = False) -> Setting:
        return find_setting(name, self.world, of_agent=of_agent, among=self.catalog)

    def value(self, name: str, agent: int | None = None, learner: str | None = None) -> Value:
        """A setting as a run starts: the agent's own, else the scenario's, else the default.

        An agent's default is that of the learner that it starts with, or of another.
        """
        setting = self.catalog[name]
        if agent is None:
            return self.settings.get(name, setting.default_in(self.world_name))
        plan = self.agents[agent]
        default = self.learners[learner or plan.learner].default_of(setting, self.world_name)
        return plan.settings.get(name, self.settings.get(name, default))

    def weights(self, agent: int, learner: str | None = None) -> Weights:
        """The strategy that an agent starts with, for its first learner or for another."""
        plan = self.agents[agent]
        learner = learner or plan.learner
        if plan.strategy and learner == plan.learner:
            return plan.strategy
        return STRATEGIES[self.learners[learner].default_strategy].weights(agent, len(self.agents))

    def with_loaded(self, learners: Iterable[LoadedLearner]) -> "Scenario":
        """Let agents use these learners too."""
        scenario = self
        for learner in learners:
            if learner in scenario.loaded:
                continue
            if learner.name.casefold() in map(str.casefold, scenario.learners):
                raise UserError(f"two learners are called {learner.name}. Rename one class.")
            for setting in learner.settings:
                if scenario.catalog.get(setting.name, setting) != setting:
                    raise UserError(f"two learners declare {setting.name} differently. Rename one.")
            scenario = replace(scenario, loaded=(*scenario.loaded, learner))
        return scenario

    def with_learners(self, names: str) -> "Scenario":
        """One name for all agents, or a comma-separated name for each. It never loads code."""
        agents = (
            replace(plan, learner=self.find_learner(name).name)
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
        setting = self.find_setting(name, of_agent=agent is not None)
        change = {setting.name: setting.parse(given)}
        agents = list(self.agents)
        if agent is not None:
            agents[agent] = replace(agents[agent], settings={**agents[agent].settings, **change})
            return replace(self, agents=tuple(agents))
        for index, plan in enumerate(agents):
            kept = {key: value for key, value in plan.settings.items() if key != setting.name}
            agents[index] = replace(plan, settings=kept)
        return replace(self, agents=tuple(agents), settings={**self.settings, **change})

    def with_assignments(self, assignments: Iterable[str] | Mapping[str, object]) -> "Scenario":
        """Apply each NAME=VALUE, or each entry. An agent's own value wins, in any order."""
        pairs: list[tuple[str, object]] = []
        for assignment in assignments:
            name, equals, text = assignment.partition("=")
            if isinstance(assignments, Mapping):
                pairs.append((assignment, assignments[assignment]))
            elif equals:
                pairs.append((name, text))
            else:
                raise UserError(f"{quoted(assignment)} has no value. Write NAME=VALUE.")
        scenario = self
        for name, value in sorted(pairs, key=lambda pair: "." in pair[0]):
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
    return built_in("scenarios")


def load_scenario(source: str | Path, loaded: Iterable[LoadedLearner] = ()) -> Scenario:
    """A built-in scenario by its name, or a TOML file."""
    path, known = Path(source), built_in_scenarios()
    with within(source):
        is_file = source not in known and path.is_file()
    if not is_file and not path.suffix and len(path.parts) <= 1:
        name = known_name("scenario", str(source), known)
        return Scenario.from_document(read_toml(known[name]), name, loaded)
    with within(source):
        return Scenario.from_document(read_toml(path), path.stem, loaded)


def required_code(code: object, loaded: Iterable[LoadedLearner]) -> list[LoadedLearner]:
    """Those of `loaded` that a document's `code` table names, in its order."""
    if not isinstance(code, Mapping) or not all(
        isinstance(each, Mapping) for each in code.values()
    ):
        raise UserError(
            "code is written by symbiolab. Remove it, and give --learner FILE.py:Class."
        )
    given = {learner.name: learner for learner in loaded}
    if not code.keys() <= given.keys():
        wanted = ",".join(f"{each.get('file', 'FILE.py')}:{name}" for name, each in code.items())
        raise MissingCodeError(
            "it uses a learner written in Python, and a file never loads code on its own. "
            f"If you trust that code, add --learner {quoted(wanted, 200)}."
        )
    return [given[name] for name in code]


def _check_placement(document: object) -> None:
    """A known key in the wrong table needs moving, where the nearest match would mislead."""
    if not isinstance(document, Mapping):
        return
    settings = document.get("settings")
    for key in "learner", "strategy":
        if key in document or (isinstance(settings, Mapping) and key in settings):
            raise UserError(f"{key} is set for each agent. Move it under [agents.a], and so on.")
    for key in SETTINGS:
        if key in document:
            raise UserError(f"{key} is a setting. Move it under [settings].")


def _one_line(text: str) -> str:
    """Fit for a title: no line breaks, nor anything that cannot be drawn or saved."""
    kept = (" " if unicodedata.category(letter) in ("Cc", "Cs") else letter for letter in text)
    return " ".join("".join(kept).split())


def _read_settings(
    table: object, scenario: Scenario, *, of_agent: bool = False
) -> dict[str, Value]:
    return {
        name: scenario.find_setting(name, of_agent=of_agent).parse(value)
        for name, value in named_entries(table, "setting", scenario.catalog).items()
    }


def _read_agent(table: object, scenario: Scenario, index: int, count: int) -> AgentPlan:
    entries = named_entries(table, "key", ["learner", "strategy", *scenario.catalog])
    learner = scenario.find_learner(entries.pop("learner", scenario.world.default_learner)).name
    strategy = None
    if "strategy" in entries:
        with within("strategy"):
            strategy = parse_strategy(entries.pop("strategy"), index, count)
    return AgentPlan(learner, strategy, _read_settings(entries, scenario, of_agent=True))
