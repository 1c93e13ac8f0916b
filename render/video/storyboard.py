"""A storyboard is a TOML file that scripts a demo. It is checked whole before it is played."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import tomlkit

from assets import built_in
from render.drawing.theme import DEFAULT_THEME, THEMES
from render.seeds.sampler import Sampler
from render.session import Session
from render.state import view as views
from render.state.view import View
from render.video.measures import needs_a_game
from render.video.quiz import caption_entry
from render.video.scenes import DILEMMA, LONGEST_CLIP, Scene, read_scene
from render.video.starts import SET_UP, read_start, seen_from
from sim.plugins.plugin import AnyPlugin
from sim.scenarios.reading import built_in_scenarios
from sim.storage.saved_runs import OpenedComparison
from sim.support.errors import UserError, known_name, within
from sim.support.files import named_entries, read_toml, replacing
from sim.support.settings import Setting

_KEYS = ("title", "about", "lesson", "scenario", *SET_UP, "theme", "layout", "scene")
_LESSON = Setting("lesson", "", 0, 0, 999)


@dataclass(frozen=True)
class Storyboard:
    title: str
    start: OpenedComparison  # Each playing gets a copy of this run.
    theme: str
    layout: str
    source: Mapping[str, Any]  # the file's entries that describe `start`; empty for a new film
    scenes: tuple[Scene, ...] = ()
    about: str = ""
    lesson: int = 0  # its number in a course, if it has one

    @property
    def heading(self) -> str:
        return f"Lesson {self.lesson} · {self.title}" if self.lesson else self.title

    def with_scenes(self, scenes: Sequence[Scene]) -> "Storyboard":
        """Return a copy with these scenes. Raise if one of their changes could not be made."""
        if not scenes:
            raise UserError("there are no scenes. Begin each with a line that says [[scene]].")
        rehearsal = self.new_session()
        has_trained = rehearsal.timeline.furthest_simulation.episodes > 0
        for number, scene in enumerate(scenes, 1):
            with within(f"scene {number}"):
                if scene.start:
                    rehearsal.begin_again(scene.start.opened.comparison.copy())
                    has_trained = rehearsal.timeline.furthest_simulation.episodes > 0
                first = rehearsal.timeline.start
                if scene.step is not None and scene.step < first:
                    raise UserError(f"step: this run's history starts at step {first:,}.")
                if scene.seed and first:
                    raise UserError("seed: this run's history does not reach back to its start.")
                has_trained = has_trained and not scene.seed
                if scene.episode and not has_trained:
                    raise UserError("episode: none has ended yet. Train in an earlier scene.")
                has_trained = has_trained or bool(scene.train or scene.play or scene.step)
                scene.make_changes(rehearsal)
                scene.shot.check(rehearsal)
                _check_what_is_asked(scene, rehearsal)
        check_length(scenes)
        return replace(self, scenes=tuple(scenes))

    def new_session(self, sampler: Sampler | None = None) -> Session:
        view = View(THEMES[self.theme], self.layout)
        session = Session(self.start.comparison.copy(), view, sampler)
        session.slide.heading = self.heading
        return session


class CourseEntry(NamedTuple):
    name: str
    lesson: int
    title: str
    about: str


def course() -> list[CourseEntry]:
    """Return the built-in storyboards without loading their runs. The lessons come first."""
    found = []
    for name, path in built_in("storyboards").items():
        file = read_toml(path)
        found.append(CourseEntry(name, file.get("lesson", 0), file["title"], file.get("about", "")))
    return sorted(found, key=lambda each: (not each.lesson, each.lesson))


def _check_what_is_asked(scene: Scene, rehearsal: Session) -> None:
    if scene.show == DILEMMA and len(rehearsal.simulation.agents) == 1:
        raise UserError("show: a dilemma needs two agents or more. Choose another scenario.")
    for key, condition in scene.quiz.conditions():
        with within(key):
            condition.holds(rehearsal)  # This fails if it names no figure of the run.
            if key != "goal" and any(map(needs_a_game, condition.names)):
                raise UserError("only a task's goal has the figures of a game. Use steer = true.")
            if key == "goal" and "steps" in condition.names:
                raise UserError(
                    "steps starts again from 0 in every episode, so it cannot judge a task. "
                    "Write mean or, with steer = true, you.result."
                )
            if DILEMMA in condition.names and scene.show != DILEMMA and key != "goal":
                raise UserError(
                    f'the dilemma is measured where it is shown. Add show = "{DILEMMA}".'
                )


def check_length(scenes: Sequence[Scene]) -> None:
    if sum(scene.whole_seconds for scene in scenes) > LONGEST_CLIP:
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
    starting = partial(read_start, folder=path.parent, loaded=list(loaded))
    start, source = starting(entries)
    theme = known_name("theme", entries.get("theme", DEFAULT_THEME.name), THEMES)
    layout = views.layout_named(entries.get("layout", views.DEBUG))
    about, lesson = caption_entry(entries, "about"), int(_LESSON.parse(entries.get("lesson", 0)))
    scenes = []
    for number, table in enumerate(tables if isinstance(tables, list) else (), 1):
        with within(f"scene {number}"):
            scenes.append(read_scene(table, starting))
    return Storyboard(title, start, theme, layout, source, (), about, lesson).with_scenes(scenes)


def save_storyboard(storyboard: Storyboard, path: Path) -> None:
    """Write the file. It refers to its scenario or saved run by a relative path."""
    names = {"title": storyboard.title, "about": storyboard.about, "lesson": storyboard.lesson}
    top = {key: value for key, value in names.items() if value}
    top |= seen_from(path.parent, storyboard.source)
    top |= {"theme": storyboard.theme, "layout": storyboard.layout}
    scenes = [seen_from(path.parent, scene.to_table()) for scene in storyboard.scenes]
    with replacing(path) as draft:
        draft.write_text(tomlkit.dumps({**top, "scene": scenes}), encoding="utf-8")
