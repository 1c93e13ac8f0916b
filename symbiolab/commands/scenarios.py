"""These commands make scenarios, and list their settings."""

from pathlib import Path
from typing import Any

from sim.engine.layout import MAX_PARTIES
from sim.learners.contract.building import learner_settings
from sim.plugins.built_in import WORLDS
from sim.plugins.loading import load_plugin, names_code
from sim.scenarios.maps import moving_ai
from sim.scenarios.maps.random_maps import map_options, random_scenario
from sim.scenarios.scenario import Scenario
from sim.scenarios.writing import save_scenario, scenario_text
from sim.support.errors import UserError, within
from sim.support.files import check_output, read_text
from sim.support.settings import Setting, Value
from symbiolab.commands import options
from symbiolab.commands.options import SetUp, argument, option, output_file
from symbiolab.terminal import console, notify


def _count(name: str) -> Any:
    """Return the option for one count of a map, whose help gives each world's default."""
    found = {world: map_options(plugin).get(name) for world, plugin in WORLDS.items()}
    parts = {world: each for world, each in found.items() if each}
    defaults = ", ".join(f"{each.default} for {world}" for world, each in parts.items())
    words = next(iter(parts.values())).help.capitalize()
    return option("N", f"{words}; by default, {defaults}.")


def random_map(
    world: str = argument("WORLD", f"{', '.join(WORLDS)}, or FILE.py:Class."),
    output: Path | None = output_file(
        "FILE.toml", "The file to write; by default, it is printed.", default=None
    ),
    seed: int | None = options.SET_UP.seed,
    rows: int | None = _count("rows"),
    columns: int | None = _count("columns"),
    agents: int | None = _count("agents"),
    population: int | None = option("N", "The same as --agents. A crowd gets a larger map."),
    walls: int | None = _count("walls"),
    trash: int | None = _count("trash"),
    chargers: int | None = _count("chargers"),
    spare_goals: int | None = _count("spare_goals"),
    things: list[str] | None = option("NAME=N", "How many of another thing, as in hares=4."),
    force: bool = options.FORCE,
) -> None:
    """Make a scenario on a random map, on which every agent can reach everything."""
    counts = {"rows": rows, "columns": columns, "agents": agents, "walls": walls, "trash": trash}
    counts |= {"chargers": chargers, "spare_goals": spare_goals, "population": population}
    given: dict[str, Value] = {name: count for name, count in counts.items() if count is not None}
    for name, _, count in (each.partition("=") for each in things or ()):
        if name in given:
            raise UserError(f"--things: {name} is given twice. Keep only one.")
        given[name] = count
    plugin = load_plugin("world", world) if names_code(world) else world
    scenario = random_scenario(plugin, seed or 0, **given)
    if output is None:
        print(scenario_text(scenario), end="")
        return
    check_output(output, force)
    save_scenario(scenario, output)
    notify(f"Wrote {output}")


def import_map(
    map_file: Path = argument("FILE.map", "A Moving AI map."),
    scen: Path = option("FILE.scen", "Its starts and goals.", default=...),
    output: Path = output_file("FILE.toml"),
    agents: int = option("K", "One for each row taken.", default=1, min=1, max=MAX_PARTIES),
    first_row: int = option("N", "The .scen row to start from.", default=1, min=1),
    force: bool = options.FORCE,
) -> None:
    """Turn a Moving AI path-finding instance into a goals scenario."""
    if output.suffix.lower() != ".toml":
        raise UserError(f"{output}: a scenario file's name ends in .toml. Choose another.")
    with within(map_file):
        ground = moving_ai.parse_map(read_text(map_file), map_file.name)
    with within(scen):
        routes = moving_ai.parse_tasks(read_text(scen), ground, agents, first_row)
        scenario = moving_ai.to_scenario(ground, routes, map_file.stem)
    check_output(output, force)
    save_scenario(scenario, output)
    if (named := routes[0].map_name) != map_file.name:
        notify(
            f"{scen} names the map {named}, not {map_file.name}. Check that they belong together."
        )
    notify(
        f"Wrote {output}: {scenario.episodes:,} episodes of up to "
        f"{scenario.value('max_steps'):,} steps."
    )


def settings(
    source: str | None = argument("SCENARIO", "By default, every built-in world.", default=None),
    world: str | None = options.SET_UP.world,
    learner: str | None = options.SET_UP.learner,
) -> None:
    """List every setting, with its range and the value that it starts at."""
    from rich.table import Table

    given = SetUp(world=world, learner=learner)
    scenarios = [options.scenario_from(each, given) for each in ([source] if source else WORLDS)]
    table = Table("setting", *(each.name for each in scenarios), "allowed", "meaning", box=None)
    table.columns[0].no_wrap = True
    declared = (setting for each in scenarios for setting in each.catalog.values())
    # Two worlds can have different settings with the same name.
    found = {(each.name, each.help): each for each in declared}
    for setting in found.values():
        usual = [_shown(each, setting) for each in scenarios]
        table.add_row(setting.name, *usual, setting.allowed, setting.help)
        for plugin in scenarios[0].learners.values():
            if setting in learner_settings(plugin.code):
                own = [_shown(each, setting, plugin.name) for each in scenarios]
                if own != usual:
                    table.add_row(f"  for {plugin.name}", *own)
    console().print(table)


def _shown(scenario: Scenario, setting: Setting, learner: str | None = None) -> str:
    known = scenario.catalog.get(setting.name) == setting
    return setting.show(scenario.value(setting.name, learner=learner)) if known else ""
