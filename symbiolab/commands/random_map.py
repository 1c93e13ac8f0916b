"""The `random-map` command."""

from pathlib import Path
from typing import Annotated, Any

import typer

from sim.plugins.built_in import WORLDS
from sim.plugins.loading import load_plugin, names_code
from sim.scenarios.maps.random_maps import map_options, random_scenario
from sim.scenarios.writing import save_scenario, scenario_text
from sim.support.errors import UserError
from sim.support.output_files import check_output
from sim.support.settings import Value
from symbiolab.commands import options
from symbiolab.terminal.output import notify


def _count(name: str) -> Any:
    """Return the option for one count of a map, whose help gives each world's default."""
    found = {world: map_options(plugin).get(name) for world, plugin in WORLDS.items()}
    parts = {world: each for world, each in found.items() if each}
    defaults = ", ".join(f"{each.default} for {world}" for world, each in parts.items())
    words = next(iter(parts.values())).help.capitalize()
    return typer.Option(metavar="N", help=f"{words}; else {defaults}.")


def random_map(
    world: Annotated[
        str, typer.Argument(metavar="WORLD", help=f"{', '.join(WORLDS)}, or FILE.py:Class.")
    ],
    output: Annotated[
        Path | None, typer.Option("-o", "--output", metavar="FILE.toml", help="Else, print it.")
    ] = None,
    seed: options.Seed = None,
    rows: Annotated[int | None, _count("rows")] = None,
    columns: Annotated[int | None, _count("columns")] = None,
    agents: Annotated[int | None, _count("agents")] = None,
    walls: Annotated[int | None, _count("walls")] = None,
    trash: Annotated[int | None, _count("trash")] = None,
    chargers: Annotated[int | None, _count("chargers")] = None,
    spare_goals: Annotated[int | None, _count("spare_goals")] = None,
    things: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=N", help="How many of another thing, as in hares=4."),
    ] = None,
    force: options.Force = False,
) -> None:
    """Make a scenario on a random map, on which every agent can reach everything."""
    counts = {"rows": rows, "columns": columns, "agents": agents, "walls": walls, "trash": trash}
    counts |= {"chargers": chargers, "spare_goals": spare_goals}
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
