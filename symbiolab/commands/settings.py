from sim.learners import LEARNERS
from sim.scenarios.catalog import AGENT_SETTINGS, SETTINGS, world_settings
from sim.worlds import WORLDS
from symbiolab.commands.output import console


def settings() -> None:
    """List every setting, with its defaults and its range."""
    from rich.table import Table

    table = Table("setting", *WORLDS, "allowed", "meaning", box=None)
    table.columns[0].no_wrap = True
    for setting in SETTINGS.values():
        defaults = (
            setting.show(setting.default_in(world.name))
            if setting.name in AGENT_SETTINGS or setting in world_settings(world)
            else ""
            for world in WORLDS.values()
        )
        table.add_row(setting.name, *defaults, setting.allowed, setting.help)
        for learner in LEARNERS.values():
            if setting.name in learner.defaults:
                own = (setting.show(learner.default_of(setting, world)) for world in WORLDS)
                table.add_row(f"  for {learner.name}", *own)
    console().print(table)
