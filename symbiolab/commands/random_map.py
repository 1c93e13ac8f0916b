from pathlib import Path
from typing import Annotated, Any

import typer

from sim.scenarios.random_maps import CONTENTS, random_scenario
from sim.scenarios.writing import save_scenario, scenario_text
from sim.support.files import check_output
from sim.worlds import WORLDS
from symbiolab.commands import options
from symbiolab.commands.output import notify


def _count(name: str) -> Any:
    setting = CONTENTS[name]
    defaults = ", ".join(f"{setting.default_in(world)} for {world}" for world in WORLDS)
    return typer.Option(metavar="N", help=f"{setting.help.capitalize()}; else {defaults}.")


def random_map(
    world: Annotated[str, typer.Argument(metavar="WORLD", help=" or ".join(WORLDS))],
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
    force: options.Force = False,
) -> None:
    """Make a scenario on a random map, on which every agent can reach everything."""
    counts = zip(
        CONTENTS, (rows, columns, agents, walls, trash, chargers, spare_goals), strict=True
    )
    given = {name: count for name, count in counts if count is not None}
    scenario = random_scenario(world, seed or 0, **given)
    if output is None:
        print(scenario_text(scenario), end="")
        return
    check_output(output, force)
    save_scenario(scenario, output)
    notify(f"Wrote {output}")
