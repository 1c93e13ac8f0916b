"""Writes a scenario as a TOML file that people can read and edit."""

from pathlib import Path

import tomlkit

from sim.scenarios.pretrained import starts_pretrained
from sim.scenarios.scenario import PRETRAINED, Scenario
from sim.support.files import replacing


def scenario_text(scenario: Scenario) -> str:
    document = scenario.to_document()
    # tomlkit starts the map on a new line only if it has parsed the map in that form.
    document["map"] = tomlkit.value(f'"""\n{document["map"]}"""')
    if starts_pretrained(scenario):
        document["start_from"] = PRETRAINED
    # The map can be long, so it comes after the other single values.
    document["map"] = document.pop("map")
    return tomlkit.dumps({key: value for key, value in document.items() if value})


def save_scenario(scenario: Scenario, path: Path) -> None:
    with replacing(path) as draft:
        draft.write_text(scenario_text(scenario), encoding="utf-8")
