"""A storyboard is a TOML file that scripts a demo. It is checked whole before it is played."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from assets import built_in
from render.drawing.theme import DEFAULT_THEME, THEMES
from render.session import boards, changes
from render.session import view as views
from render.session.player import DEFAULT_SPEED
from render.session.session import Session
from render.session.view import View
from sim.history.comparison import Comparison
from sim.history.timeline import LONGEST_CAPTION, Timeline
from sim.plugins.loading import names_code
from sim.plugins.plugin import AnyPlugin
from sim.running.simulation import SEED, Simulation
from sim.scenarios.reading import built_in_scenarios, default_scenario, load_scenario
from sim.scenarios.scenario import Scenario
from sim.storage.run_file import SUFFIX, OpenedComparison, open_comparison
from sim.support.errors import UserError, known_name, within
from sim.support.files import named_entries, read_toml, text_entry
from sim.support.settings import Setting

LONGEST_CLIP = 3600  # seconds
SPEED = Setting("speed", "", float(DEFAULT_SPEED), 0.1, 1_000_000)
_NUMBERS = {
    each.name: each
    for each in (
        Setting("seconds", "", 3.0, 0.1, LONGEST_CLIP),
        Setting("play", "", 0, 1, 10**9),
        Setting("train", "", 0, 1, 10**7),
        Setting("outcome", "", False),
        SPEED,
    )
}
_ACTIONS = ("play", "train", "outcome")
# In the order in which they are carried out.
_CHANGES = ("fork", "side", "agent", "learner", "strategy", "set", "overlay", "tab", "layout")
_SET_UP = ("seed", "learner", "strategy", "settings")
_KEYS = ("title", "scenario", *_SET_UP, "theme", "layout", "scene")


@dataclass(frozen=True)
class Scene:
    seconds: float
    title: str = ""
    caption: str | None = None
    changes: Mapping[str, Any] = field(default_factory=dict)
    play: int = 0  # steps
    train: int = 0  # episodes
    outcome: bool = False
    speed: float = DEFAULT_SPEED

    @classmethod
    def playing(cls, steps: int, speed: float) -> "Scene":
        if steps / speed > LONGEST_CLIP:
            raise UserError(
                f"{steps:,} steps at {speed:,g} a second take longer than the limit of an hour. "
                "Take fewer steps, or raise the speed."
            )
        return cls(steps / speed, play=steps, speed=speed)

    def make_changes(self, session: Session) -> None:
        session.view.only_that_agent = False
        for name in _CHANGES:
            if name in self.changes:
                with within(name):
                    _change(session, name, self.changes[name])


@dataclass(frozen=True)
class Storyboard:
    title: str
    start: OpenedComparison  # copied for each showing
    theme: str
    layout: str
    scenes: tuple[Scene, ...]

    def new_session(self) -> Session:
        view = View(THEMES[self.theme], self.layout)
        return Session(self.start.comparison.copy(), view)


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
    if not isinstance(tables, list) or not tables:
        raise UserError("there are no scenes. Begin each with a line that says [[scene]].")
    storyboard = Storyboard(
        _text(entries, "title") or path.stem,
        _read_start(entries, path.parent, list(loaded)),
        known_name("theme", entries.get("theme", DEFAULT_THEME.name), THEMES),
        views.layout_named(entries.get("layout", views.DEBUG)),
        (),
    )
    # A rehearsal without any steps finds every change that could not be made.
    rehearsal, scenes = storyboard.new_session(), []
    for number, table in enumerate(tables, 1):
        with within(f"scene {number}"):
            scenes.append(_read_scene(table))
            scenes[-1].make_changes(rehearsal)
    if sum(scene.seconds for scene in scenes) > LONGEST_CLIP:
        raise UserError("the scenes last longer than the limit of an hour. Shorten them.")
    return replace(storyboard, scenes=tuple(scenes))


def _read_start(
    entries: Mapping[str, Any], folder: Path, loaded: Iterable[AnyPlugin]
) -> OpenedComparison:
    name = text_entry(entries, "scenario")
    if Path(name).suffix.lower() != SUFFIX:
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
        if own:
            scenario = default_scenario(own[0], loaded)
        else:
            in_folder = Path(name).suffix and not names_code(name)
            scenario = load_scenario(folder / name if in_folder else name, loaded)
    if "learner" in entries:
        with within("learner"):
            scenario = scenario.with_learners(text_entry(entries, "learner"))
    if "strategy" in entries:
        with within("strategy"):
            scenario = scenario.with_strategies(text_entry(entries, "strategy"))
    with within("[settings]"):
        for name, value in named_entries(
            entries.get("settings", {}), "setting", scenario.setting_names
        ).items():
            scenario = scenario.with_setting(name, value)
    return scenario


def _read_scene(table: object) -> Scene:
    entries = named_entries(table, "field", ("title", "caption", *_NUMBERS, *_CHANGES))
    numbers: dict[str, Any] = {
        name: setting.parse(entries[name]) if name in entries else setting.default
        for name, setting in _NUMBERS.items()
    }
    actions = [name for name in _ACTIONS if numbers[name]]
    if len(actions) > 1:
        raise UserError(f"{' and '.join(actions)} cannot share a scene. Give each its own.")
    if "speed" in entries and not (numbers["play"] or numbers["outcome"]):
        raise UserError("speed needs play or outcome in the same scene.")
    if numbers["play"] and "seconds" not in entries:
        numbers["seconds"] = Scene.playing(numbers["play"], numbers["speed"]).seconds
    elif numbers["play"] and "speed" in entries:
        raise UserError("play takes either speed or seconds. Remove one.")
    elif numbers["play"]:
        numbers["speed"] = numbers["play"] / numbers["seconds"]
    given = {name: entries[name] for name in _CHANGES if name in entries}
    return Scene(
        title=_text(entries, "title"), caption=_text(entries, "caption"), changes=given, **numbers
    )


def _text(entries: Mapping[str, Any], name: str) -> str:
    words = text_entry(entries, name, "").strip()
    if len(words) > LONGEST_CAPTION:
        raise UserError(f"{name} has {len(words):,} characters. The limit is {LONGEST_CAPTION}.")
    return "\n".join(line.strip() for line in words.splitlines())


def _change(session: Session, name: str, given: object) -> None:
    view, simulation = session.view, session.simulation
    if name == "fork":
        if Setting(name, "", False).parse(given) != session.run.forked:
            boards.toggle_fork(session)
    elif name == "side":
        if not session.run.forked:
            raise UserError(
                "there is only one side. Put fork = true in this scene or an earlier one."
            )
        count = len(session.run.boards)
        places = dict(zip(views.SIDES, (0, count - 1), strict=True))
        places |= {str(number + 1): number for number in range(count)}
        boards.switch(session, places[known_name(name, given, places)])
    elif name == "agent":
        session.pick(simulation.scenario.agent_index(given))
        view.only_that_agent = True
    elif name == "learner":
        changes.swap(session, simulation.scenario.find_learner(given).name)
    elif name == "strategy":
        changes.set_strategy(session, given)
    elif name == "set":
        catalog = simulation.scenario.catalog
        for setting, value in named_entries(given, "setting", catalog).items():
            changes.change_setting(session, setting, catalog[setting].parse(value))
    elif name == "layout":
        view.layout = views.layout_named(given)
    else:
        choices = {"overlay": views.OVERLAYS, "tab": session.tabs}[name]
        setattr(view, name, known_name(name, given, choices))
