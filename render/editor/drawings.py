"""A drawing is a map that may not be playable yet, kept in a scenario file named `draft`."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from sim.engine.layout import AGENT_LETTERS
from sim.plugins.plugin import AnyPlugin, WorldPlugin
from sim.scenarios.maps.draft import MapDraft
from sim.scenarios.reading import find_world
from sim.scenarios.scenario import Scenario
from sim.scenarios.writing import scenario_text
from sim.support.errors import within
from sim.support.files import read_toml, replacing, text_entry
from sim.worlds.contract.maps import FLOOR, WALL, Map
from sim.worlds.contract.population import POPULATION

NAME, SUFFIX = "draft", ".toml"


class Drawing(NamedTuple):
    world: WorldPlugin
    map: Map
    population: int = 0  # if the map has too few letters for its agents

    @classmethod
    def of(cls, draft: MapDraft) -> "Drawing":
        return cls(draft.world, draft.map, draft.population)


def save_drawing(drawing: Drawing, path: Path) -> None:
    text = scenario_text(Scenario(NAME, drawing.world.name, drawing.map, ()))
    text += f"population = {drawing.population}\n" if drawing.population else ""
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")


def read_drawing(path: Path, loaded: Iterable[AnyPlugin] = ()) -> Drawing | None:
    """Return the drawing in a file, or None if the file is of another kind."""
    if path.suffix.lower() != SUFFIX:
        return None
    with within(path):
        document = read_toml(path)
        if document.keys() - {"population"} != {"name", "world", "map"} or document["name"] != NAME:
            return None
        world = find_world(text_entry(document, "world"), list(loaded))
        picture = text_entry(document, "map").strip().lower()
        given = document.get("population")
        population = 0 if given is None else int(POPULATION.parse(given))
        # Starts and goals may be missing, so the rest is checked with one start in the corner.
        unique = MapDraft(world, Map(())).unique
        ground = picture.translate(dict.fromkeys(map(ord, unique), FLOOR))
        legend = [each for each in world.code.legend if len(each.characters) == 1]
        known = FLOOR + WALL + "".join(each.characters for each in legend)
        to_start = dict.fromkeys(map(ord, known), AGENT_LETTERS[0])
        unowned = [replace(each, owned=False) for each in legend]
        Map.parse(ground[:1].translate(to_start) + ground[1:], unowned)
    return Drawing(world, Map(tuple(line.strip() for line in picture.splitlines())), population)
