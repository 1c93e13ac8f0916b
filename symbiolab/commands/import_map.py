"""The `import-map` command."""

from pathlib import Path
from typing import Annotated

import typer

from sim.engine.layout import MAX_AGENTS
from sim.scenarios.maps import moving_ai
from sim.scenarios.writing import save_scenario
from sim.support.errors import UserError, within
from sim.support.input_files import read_text
from sim.support.output_files import check_output
from symbiolab.commands import options
from symbiolab.terminal.output import notify


def import_map(
    map_file: Annotated[Path, typer.Argument(metavar="FILE.map", help="A Moving AI map.")],
    scen: Annotated[Path, typer.Option(metavar="FILE.scen", help="Its starts and goals.")],
    output: Annotated[Path, typer.Option("-o", "--output", metavar="FILE.toml")],
    agents: Annotated[
        int, typer.Option(min=1, max=MAX_AGENTS, metavar="K", help="One for each row taken.")
    ] = 1,
    first_row: Annotated[
        int, typer.Option(min=1, metavar="N", help="The .scen row to start from.")
    ] = 1,
    force: options.Force = False,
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
