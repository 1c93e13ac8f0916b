"""A storyboard, or any of its scenes, can name the run that it starts from."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from sim.history.comparison import Comparison
from sim.history.timeline import Timeline
from sim.plugins.loading import names_code
from sim.plugins.plugin import AnyPlugin
from sim.running.simulation import Simulation
from sim.running.transfer import with_population
from sim.scenarios.reading import default_scenario, load_scenario
from sim.scenarios.scenario import Scenario
from sim.storage.saved_runs import OpenedComparison, open_comparison
from sim.support.errors import UserError, within
from sim.support.files import RUN_SUFFIX, named_entries, text_entry
from sim.support.settings import SEED
from sim.worlds.contract.population import POPULATION

SET_UP = ("seed", "population", "learner", "strategy", "settings")


class StartingRun(NamedTuple):
    opened: OpenedComparison  # Each playing gets a copy of this run.
    source: Mapping[str, Any]  # the file's entries that describe it


def read_start(
    entries: Mapping[str, Any], folder: Path, loaded: Iterable[AnyPlugin]
) -> StartingRun:
    name = text_entry(entries, "scenario")
    set_up = {key: entries[key] for key in SET_UP if key in entries}
    if Path(name).suffix.lower() != RUN_SUFFIX:
        scenario = _read_scenario(entries, name, folder, loaded)
        seed = int(SEED.parse(entries.get("seed", SEED.default)))
        opened = OpenedComparison(Comparison(Timeline(Simulation(scenario, seed))), "")
    elif set_up:
        key = next(iter(set_up))
        raise UserError(f"{key}: a saved run has its own. Remove it, or change it in a scene.")
    else:
        with within("scenario"):
            opened = open_comparison(folder / name, loaded)
    return StartingRun(opened, {"scenario": _place(name, folder.absolute()), **set_up})


def seen_from(folder: Path, table: Mapping[str, Any]) -> dict[str, Any]:
    """Return a table to write in this folder. It names a scenario's file by a relative path."""
    if not isinstance(file := table.get("scenario"), Path):
        return dict(table)
    with suppress(ValueError):  # On Windows, no relative path leads to another drive.
        file = Path(os.path.relpath(file.resolve(), folder.resolve()))
    return {**table, "scenario": file.as_posix()}


def _place(name: str, folder: Path) -> Path | str:
    """Return the path of a scenario that is a file, or else its name."""
    return folder / name if Path(name).suffix and not names_code(name) else name


def _read_scenario(
    entries: Mapping[str, Any], name: str, folder: Path, loaded: Iterable[AnyPlugin]
) -> Scenario:
    with within("scenario"):
        own = [each for each in loaded if (each.kind, each.name) == ("world", name)]
        place = _place(name, folder)
        scenario = default_scenario(own[0], loaded) if own else load_scenario(place, loaded)
    if "population" in entries:
        count = int(POPULATION.parse(entries["population"]))
        with within("population"):
            scenario = with_population(scenario, count)
    if "learner" in entries:
        with within("learner"):
            scenario = scenario.with_learners(text_entry(entries, "learner"))
    if "strategy" in entries:
        with within("strategy"):
            scenario = scenario.with_strategies(text_entry(entries, "strategy"))
    with within("[settings]"):
        settings = named_entries(entries.get("settings", {}), "setting", scenario.setting_names)
        for name, value in settings.items():
            scenario = scenario.with_setting(name, value)
    return scenario
