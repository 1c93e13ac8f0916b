"""Makes a scenario from a built-in name, a TOML file or a dict, and checks it.

A file never causes code to be loaded. Only a FILE.py:Class that the user gives does that.
"""

import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from assets import built_in
from sim.engine.layout import AGENT_NAMES
from sim.plugins.built_in import WORLDS
from sim.plugins.failures import located
from sim.plugins.loading import load_plugin, names_code
from sim.plugins.plugin import KINDS, AnyPlugin, WorldPlugin
from sim.scenarios.agent_tables import ALL, MIXED_KEYS
from sim.scenarios.pretrained import LEARNER as NETWORK_LEARNER
from sim.scenarios.pretrained import with_pretrained
from sim.scenarios.scenario import PRETRAINED, AgentPlan, Scenario
from sim.support.errors import UserError, known_name, quoted, within
from sim.support.files import RUN_SUFFIX, named_entries, read_toml, text_entry
from sim.support.settings import Value
from sim.worlds.contract.mapless import usual_map
from sim.worlds.contract.maps import Map, UnknownCharacterError
from sim.worlds.contract.mistakes import result_of
from sim.worlds.contract.population import POPULATION, with_letters_for

DEFAULT_SCENARIO = "garbage"
_KEYS = (
    *("world", "map", "population", "start_from", "name", "description"),
    *("settings", "agents", "code"),
)


class MissingCodeError(UserError):
    """A document names a user's code that was not given."""


def built_in_scenarios() -> list[str]:
    """Return the names of the built-in scenarios. A world's name stands for its default map."""
    return [*WORLDS, *built_in("scenarios")]


def load_scenario(source: str | Path, loaded: Iterable[AnyPlugin] = ()) -> Scenario:
    """Return a built-in scenario by its name, or read one from a TOML file."""
    path, known = Path(source), built_in_scenarios()
    if names_code(source):
        raise UserError(f"{quoted(str(source), 200)} is code, which a file never loads on its own.")
    with within(source):
        if path.suffix.lower() == RUN_SUFFIX:
            raise UserError("this is a saved run. Open it, or start agents from it with --from.")
        is_file = source not in known and path.is_file()
    if is_file or path.suffix or len(path.parts) > 1:
        with within(source):
            return read_scenario(read_toml(path), path.stem, loaded)
    if source == PRETRAINED:
        raise UserError(f"{source} is not a scenario. Name one, as in {known[0]} --from {source}.")
    name = known_name("scenario", str(source), known)
    if name in WORLDS:
        return default_scenario(WORLDS[name], loaded)
    return read_scenario(read_toml(built_in("scenarios")[name]), name, loaded)


def scenario_or_world(source: str | Path, loaded: Iterable[AnyPlugin] = ()) -> Scenario:
    """Do as `load_scenario` does, but also accept a user's world as FILE.py:Class."""
    if names_code(source):
        return default_scenario(load_plugin("world", str(source)), loaded)
    return load_scenario(source, loaded)


def default_scenario(world: WorldPlugin, loaded: Iterable[AnyPlugin] = ()) -> Scenario:
    """Return the scenario of a world on its default map."""
    with within(f"{world.name}'s default_map"):
        layout = read_map(usual_map(world.code), world)
    document = {"world": world.name, "map": str(layout), "description": world.code.map_description}
    own = [] if world.built_in else [world]
    return read_scenario(document, world.name, [*own, *loaded])


def read_scenario(
    document: object, name: str = "untitled", loaded: Iterable[AnyPlugin] = ()
) -> Scenario:
    """Read the tables of a scenario file. Any user's class that they name must be in `loaded`."""
    _check_placement(document)
    entries, loaded = named_entries(document, "key", _KEYS), list(loaded)
    required_code(entries.get("code", {}), loaded)
    world = find_world(text_entry(entries, "world"), loaded)
    picture = text_entry(entries, "map")
    with within("map"):
        layout = read_map(picture, world)
    count = int(POPULATION.parse(entries.get("population", len(layout.starts))))
    layout, plans = with_letters_for(layout, world.code, count), (AgentPlan("q"),) * count
    bare = Scenario(name, world.name, layout, plans).with_loaded(loaded)
    bare.layout(0)  # This raises if the agents do not fit on the map.
    with within("[settings]"):
        settings = _read_settings(entries.get("settings", {}), bare, of_agent=False)
    is_pretrained = _is_pretrained(entries)
    usual = NETWORK_LEARNER if is_pretrained else world.code.default_learner
    scenario = replace(
        _with_agents(bare.with_learners(usual), entries.get("agents", {})),
        name=_one_line(text_entry(entries, "name", "")) or _one_line(name),
        settings=settings,
        description=_one_line(text_entry(entries, "description", "")),
    )
    with within("start_from"):
        return with_pretrained(scenario) if is_pretrained else scenario


def read_map(picture: str, world: WorldPlugin) -> Map:
    """Parse a map, and check that it suits the world."""
    try:
        layout = Map.parse(picture, world.code.legend)
    except UnknownCharacterError as error:
        for name, other in WORLDS.items():
            marks = [each.characters for each in other.code.legend]
            if world.built_in and error.character in marks:
                place = str(error).partition(". Use only")[0]
                raise UserError(
                    f"{place}, which the {world.name} world lacks. "
                    f'Remove it, or set world = "{name}".'
                ) from None
        raise
    try:
        result_of("check_map", world.code.check_map, layout)
    except UserError:  # The map is wrong. Any other error is a fault in the world's code.
        raise
    except Exception as error:
        raise located(world.name, error) from error
    return layout


def required_code(code: object, loaded: Iterable[AnyPlugin]) -> list[AnyPlugin]:
    """Return the classes that a document's `code` table names. Raise if one is not in `loaded`."""
    if not (isinstance(code, Mapping) and all(isinstance(code[key], Mapping) for key in code)):
        raise UserError(
            "code is written by symbiolab. Remove it, and give --learner FILE.py:Class."
        )
    given = {plugin.name: plugin for plugin in loaded}
    if code.keys() <= given.keys():
        return [given[name] for name in code]
    options = {}
    for kind in KINDS:
        classes = [
            f"{each.get('file', 'FILE.py')}:{name}"
            for name, each in code.items()
            if each.get("kind", "learner") == kind
        ]
        if classes:
            options[kind] = f"--{kind} {quoted(','.join(classes), 200)}"
    raise MissingCodeError(
        f"it uses a {' and a '.join(options)} written in Python, and a file never loads code on "
        f"its own. If you trust that code, add {' '.join(options.values())}."
    )


def find_world(name: str, loaded: list[AnyPlugin]) -> WorldPlugin:
    worlds = WORLDS | {each.name: each for each in loaded if each.kind == "world"}
    if names_code(name):
        raise UserError(
            f"world is {quoted(name)}, and a file never loads code on its own. "
            "Write the class's name alone, and add --world FILE.py:Class."
        )
    try:
        return worlds[known_name("world", name, worlds)]
    except UserError as error:
        if "Did you mean" in str(error):
            raise
        raise UserError(f"{error} A world of your own needs --world FILE.py:Class.") from None


def _check_placement(document: object) -> None:
    """Raise if a known key is in the wrong table. Suggesting a similar name would mislead."""
    if not isinstance(document, Mapping):
        return
    settings = document.get("settings")
    for key in MIXED_KEYS:
        if key in document or (isinstance(settings, Mapping) and key in settings):
            raise UserError(
                f"{key} is set for each agent. Move it under [agents.a], or [agents.all]."
            )
    for key in Scenario("", DEFAULT_SCENARIO, Map(()), ()).setting_names:
        if key in document:
            raise UserError(f"{key} is a setting. Move it under [settings].")


def _one_line(text: str) -> str:
    """Return text without line breaks, and without characters that cannot be drawn or saved."""
    kept = (" " if unicodedata.category(letter) in ("Cc", "Cs") else letter for letter in text)
    return " ".join("".join(kept).split())


def _read_settings(table: object, scenario: Scenario, *, of_agent: bool) -> dict[str, Value]:
    return {
        name: scenario.find_setting(name, of_agent=of_agent).parse(value)
        for name, value in named_entries(table, "setting", scenario.setting_names).items()
    }


def _is_pretrained(entries: Mapping[str, object]) -> bool:
    given = text_entry(entries, "start_from", PRETRAINED)
    if given.strip().casefold() != PRETRAINED:
        raise UserError(
            f'start_from can only be "{PRETRAINED}", as a file never loads other files. '
            f"Give {quoted(given)} with --from."
        )
    return "start_from" in entries


def _with_agents(scenario: Scenario, tables: object) -> Scenario:
    """Apply `[agents.all]`, and then each agent's own table."""
    names = AGENT_NAMES[: len(scenario.agents)]
    with within("[agents]"):
        tables = named_entries(tables, "agent", (ALL, *names))
    with within(f"[agents.{ALL}]"):
        entries = _agent_entries(tables.pop(ALL, {}), scenario)
        if "learner" in entries:
            scenario = scenario.with_learners(text_entry(entries, "learner"))
        if (given := entries.get("strategy")) is not None:
            with within("strategy"):
                scenario = scenario.with_strategies(given if isinstance(given, str) else [given])
        shared = _agent_settings(entries, scenario)
    plans = [replace(plan, settings=shared) for plan in scenario.agents]
    for name, table in tables.items():
        with within(f"[agents.{name}]"):
            agent = names.index(name)
            plans[agent] = _read_agent(table, scenario, agent, plans[agent])
    return replace(scenario, agents=tuple(plans))


def _agent_entries(table: object, scenario: Scenario) -> dict[str, object]:
    return named_entries(table, "key", [*MIXED_KEYS, *scenario.setting_names])


def _agent_settings(entries: Mapping[str, object], scenario: Scenario) -> dict[str, Value]:
    settings = {name: value for name, value in entries.items() if name not in MIXED_KEYS}
    return _read_settings(settings, scenario, of_agent=True)


def _read_agent(table: object, scenario: Scenario, agent: int, plan: AgentPlan) -> AgentPlan:
    entries = _agent_entries(table, scenario)
    learner = scenario.find_learner(entries.get("learner", plan.learner)).name
    weights, adaptation = plan.strategy, plan.adaptation
    if "strategy" in entries:
        with within("strategy"):
            weights, adaptation = scenario.read_strategy(entries["strategy"], agent)
    settings = {**plan.settings, **_agent_settings(entries, scenario)}
    return AgentPlan(learner, weights, settings, adaptation)
