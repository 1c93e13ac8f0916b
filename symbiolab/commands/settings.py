"""The `settings` command."""

from typing import Annotated

import typer

from sim.learners.contract.building import learner_settings
from sim.plugins.built_in import WORLDS
from sim.scenarios.scenario import Scenario
from sim.support.settings import Setting
from symbiolab.commands import options
from symbiolab.terminal.output import console


def settings(
    source: Annotated[
        str | None, typer.Argument(metavar="SCENARIO", help="Else, every built-in world.")
    ] = None,
    world: options.World = None,
    learner: options.Learner = None,
) -> None:
    """List every setting, with its range and the value that it starts at."""
    from rich.table import Table

    given = options.SetUp(world, learner)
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
