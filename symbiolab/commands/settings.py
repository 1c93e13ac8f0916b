from typing import Annotated

import typer

from sim.learners.building import learner_settings
from sim.plugins.built_in import WORLDS
from symbiolab.commands import options
from symbiolab.commands.output import console


def settings(
    source: Annotated[
        str | None, typer.Argument(metavar="SCENARIO", help="Else, every built-in world.")
    ] = None,
    world: options.World = None,
    learner: options.Learner = None,
) -> None:
    """List every setting, with its defaults and its range."""
    from rich.table import Table

    given = options.SetUp(world, learner)
    scenarios = [options.scenario_from(each, given) for each in ([source] if source else WORLDS)]
    table = Table(
        "setting", *(each.world_name for each in scenarios), "allowed", "meaning", box=None
    )
    table.columns[0].no_wrap = True
    for name, setting in {
        name: one for each in scenarios for name, one in each.catalog.items()
    }.items():
        usual = [
            setting.show(each.default(name)) if name in each.catalog else "" for each in scenarios
        ]
        table.add_row(name, *usual, setting.allowed, setting.help)
        for plugin in scenarios[0].learners.values():
            if setting in learner_settings(plugin.code):
                own = [setting.show(each.default(name, plugin.name)) for each in scenarios]
                if own != usual:
                    table.add_row(f"  for {plugin.name}", *own)
    console().print(table)
