"""A drawing is a map that may not be playable yet, kept in a scenario file named `draft`."""

from pathlib import Path
from typing import NamedTuple

from sim.engine.layout import AGENT_NAMES
from sim.plugins.built_in import WORLDS
from sim.scenarios.scenario import Scenario
from sim.scenarios.writing import save_scenario
from sim.support.errors import known_name, within
from sim.support.files import read_toml, text_entry
from sim.worlds.maps import CHARGER, FLOOR, GOAL_NAMES, TRASH, WALL, Map

NAME, SUFFIX = "draft", ".toml"
UNIQUE_MARKS = AGENT_NAMES + GOAL_NAMES  # a map has at most one of each
_TO_START = dict.fromkeys(map(ord, FLOOR + WALL + TRASH + CHARGER), AGENT_NAMES[0])


class Drawing(NamedTuple):
    world: str
    map: Map


def save_drawing(drawing: Drawing, path: Path) -> None:
    save_scenario(Scenario(NAME, drawing.world, drawing.map, ()), path)


def read_drawing(path: Path) -> Drawing | None:
    """Return the drawing in a file, or None if the file is of another kind."""
    if path.suffix.lower() != SUFFIX:
        return None
    with within(path):
        document = read_toml(path)
        if document.keys() != {"name", "world", "map"} or document["name"] != NAME:
            return None
        world = known_name("world", text_entry(document, "world"), WORLDS)
        picture = text_entry(document, "map").strip().lower()
        # Starts and goals may be missing, so the rest is checked with one start in the corner.
        ground = picture.translate(dict.fromkeys(map(ord, UNIQUE_MARKS), FLOOR))
        Map.parse(ground[:1].translate(_TO_START) + ground[1:])
    return Drawing(world, Map(tuple(line.strip() for line in picture.splitlines())))
