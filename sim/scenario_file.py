"""Writing a scenario as a file that people can read and edit."""

from pathlib import Path

from sim.files import replacing
from sim.scenario import Scenario


def save_scenario(scenario: Scenario, path: Path) -> None:
    from sim.experiments.reopening import scenario_text

    with replacing(path) as draft:
        draft.write_text(scenario_text(scenario), encoding="utf-8")
