"""Writing a scenario as a file that people can read and edit."""

from pathlib import Path

import tomlkit

from sim.scenarios.scenario import Scenario
from sim.support.files import replacing


def scenario_text(scenario: Scenario) -> str:
    document = scenario.to_document()
    # Parsed, as tomlkit cannot otherwise start the picture on a line of its own.
    document["map"] = tomlkit.value(f'"""\n{document["map"]}"""')
    return tomlkit.dumps({key: value for key, value in document.items() if value})


def save_scenario(scenario: Scenario, path: Path) -> None:
    with replacing(path) as draft:
        draft.write_text(scenario_text(scenario), encoding="utf-8")
