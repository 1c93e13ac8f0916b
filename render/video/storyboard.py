"""A storyboard is a TOML file that scripts a demo. It is checked whole before it is played."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import tomlkit

from assets import built_in
from render.drawing.theme import DEFAULT_THEME, THEMES
from render.seeds.sampler import Sampler
from render.session import Session
from render.state import view as views
from render.state.view import View
from render.video.scenes import LONGEST_CLIP, Scene, caption_entry, read_scene
from sim.history.comparison import Comparison
from sim.history.timeline import Timeline
from sim.plugins.loading import names_code
from sim.plugins.plugin import AnyPlugin
from sim.running.simulation import Simulation
from sim.scenarios.reading import built_in_scenarios, default_scenario, load_scenario
from sim.scenarios.scenario import Scenario
from sim.storage.saved_runs import OpenedComparison, open_comparison
from sim.support.errors import UserError, known_name, within
from sim.support.files import RUN_SUFFIX, named_entries, read_toml, replacing, text_entry
from sim.support.settings import SEED

_SET_UP = ("seed", "learner", "strategy", "settings")
_KEYS = ("title", "scenario", *_SET_UP, "theme", "layout", "scene")


@dataclass(frozen=True)
class Storyboard:
    title: str
    start: OpenedComparison  # Each playing gets a copy of this run.
    theme: str
    layout: str
    source: Mapping[str, Any]  # the file's entries that describe `start`; empty for a new film
    scenes: tuple[Scene, ...] = ()

    def with_scenes(self, scenes: Sequence[Scene]) -> "Storyboard":
        """Return a copy with these scenes. Raise if one of their changes could not be made."""
        if not scenes:
            raise UserError("there are no scenes. Begin each with a line that says [[scene]].")
        rehearsal = self.new_session()
        first = rehearsal.timeline.start
        has_trained = rehearsal.timeline.furthest_simulation.episodes > 0
        for number, scene in enumerate(scenes, 1):
            with within(f"scene {number}"):
                if scene.step is not None and scene.step < first:
                    raise UserError(f"step: this run's history starts at step {first:,}.")
                if scene.seed and first:
                    raise UserError("seed: this run's history does not reach back to its start.")
                has_trained = has_trained and not scene.seed
                if scene.episode and not has_trained:
                    raise UserError("episode: none has ended yet. Train in an earlier scene.")
                has_trained = has_trained or bool(scene.train or scene.play or scene.step)
                scene.make_changes(rehearsal)
        check_length(scenes)
        return replace(self, scenes=tuple(scenes))

    def new_session(self, sampler: Sampler | None = None) -> Session:
        view = View(THEMES[self.theme], self.layout)
        return Session(self.start.comparison.copy(), view, sampler)


def check_length(scenes: Sequence[Scene]) -> None:
    if sum(scene.seconds for scene in scenes) > LONGEST_CLIP:
        raise UserError("the scenes last longer than the limit of an hour. Shorten them.")


def is_storyboard(source: str | Path) -> bool:
    """Return whether `source` names a built-in storyboard, or a TOML file with its keys."""
    if source in built_in("storyboards"):
        return True
    with within(source):
        if source in built_in_scenarios() or Path(source).suffix.lower() != ".toml":
            return False
        return not {"scene", "scenario"}.isdisjoint(key.lower() for key in read_toml(Path(source)))


def load_storyboard(source: str | Path, loaded: Iterable[AnyPlugin] = ()) -> Storyboard:
    with within(source):
        path = built_in("storyboards").get(str(source), Path(source))
        return storyboard_from(read_toml(path), Path(source), loaded)


def storyboard_from(document: object, path: Path, loaded: Iterable[AnyPlugin] = ()) -> Storyboard:
    entries = named_entries(document, "key", _KEYS)
    tables = entries.get("scene")
    title = caption_entry(entries, "title") or path.stem
    start = _read_start(entries, path.parent, list(loaded))
    theme = known_name("theme", entries.get("theme", DEFAULT_THEME.name), THEMES)
    layout = views.layout_named(entries.get("layout", views.DEBUG))
    source = {"scenario": _place(text_entry(entries, "scenario"), path.parent.absolute())}
    source |= {key: entries[key] for key in _SET_UP if key in entries}
    scenes = []
    for number, table in enumerate(tables if isinstance(tables, list) else (), 1):
        with within(f"scene {number}"):
            scenes.append(read_scene(table))
    return Storyboard(title, start, theme, layout, source).with_scenes(scenes)


def save_storyboard(storyboard: Storyboard, path: Path) -> None:
    """Write the file. It refers to its scenario or saved run by a relative path."""
    start = dict(storyboard.source)
    if isinstance(file := start["scenario"], Path):
        with suppress(ValueError):  # On Windows, no relative path leads to another drive.
            file = Path(os.path.relpath(file.resolve(), path.parent.resolve()))
        start["scenario"] = file.as_posix()
    look = {"theme": storyboard.theme, "layout": storyboard.layout}
    scenes = [scene.to_table() for scene in storyboard.scenes]
    with replacing(path) as draft:
        text = tomlkit.dumps({"title": storyboard.title, **start, **look, "scene": scenes})
        draft.write_text(text, encoding="utf-8")


def _place(name: str, folder: Path) -> Path | str:
    """Return the path of a scenario that is a file, or else its name."""
    return folder / name if Path(name).suffix and not names_code(name) else name


def _read_start(
    entries: Mapping[str, Any], folder: Path, loaded: Iterable[AnyPlugin]
) -> OpenedComparison:
    name = text_entry(entries, "scenario")
    if Path(name).suffix.lower() != RUN_SUFFIX:
        scenario = _read_scenario(entries, name, folder, loaded)
        seed = int(SEED.parse(entries.get("seed", SEED.default)))
        return OpenedComparison(Comparison(Timeline(Simulation(scenario, seed))), "")
    for key in _SET_UP:
        if key in entries:
            raise UserError(f"{key}: a saved run has its own. Remove it, or change it in a scene.")
    with within("scenario"):
        return open_comparison(folder / name, loaded)


def _read_scenario(
    entries: Mapping[str, Any], name: str, folder: Path, loaded: Iterable[AnyPlugin]
) -> Scenario:
    with within("scenario"):
        own = [each for each in loaded if (each.kind, each.name) == ("world", name)]
        place = _place(name, folder)
        scenario = default_scenario(own[0], loaded) if own else load_scenario(place, loaded)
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
