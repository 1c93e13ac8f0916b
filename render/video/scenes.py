"""A scene is one stretch of a clip: where it starts, what it changes, and what then happens."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

from render.session import Session
from render.state import view as views
from render.state.player import DEFAULT_SPEED
from render.state.view import SIDES
from sim.engine.layout import AGENT_NAMES
from sim.history.timeline import LONGEST_CAPTION
from sim.running.edits import SetStrategy
from sim.support.errors import UserError, known_name, quoted, within
from sim.support.files import named_entries, text_entry
from sim.support.settings import Setting

LONGEST_CLIP = 3600  # seconds
SPEED = Setting("speed", "", float(DEFAULT_SPEED), 0.1, 1_000_000)
SECONDS = Setting("seconds", "", 3.0, 0.1, LONGEST_CLIP)
_VALUES = {
    each.name: each
    for each in (
        SECONDS,
        Setting("step", "", 0, 0, 10**12),
        Setting("seed", "", "", choices=("median",)),
        Setting("episode", "", "", choices=("typical",)),
        Setting("play", "", 0, 1, 10**9),
        Setting("train", "", 0, 1, 10**7),
        Setting("outcome", "", False),
        Setting("plain", "", False),
        SPEED,
    )
}
_ACTIONS = ("play", "train", "outcome")
# A scene makes its changes in this order.
_CHANGES = (
    *("fork", "versus", "side", "agent", "learner", "strategy", "set"),
    *("overlay", "tab", "layout", "only"),
)
_NEXT_CHANGE = re.compile(r",(?=[^,=]*=)")


@dataclass(frozen=True)
class Scene:
    seconds: float
    title: str = ""
    caption: str | None = None
    plain: bool = False  # If so, the caption's placeholders are not filled in.
    step: int | None = None  # where the scene starts
    changes: Mapping[str, Any] = field(default_factory=dict)
    seed: str = ""  # "median" restarts each board on the seed with the median result
    episode: str = ""  # "typical" goes back to a typical episode, and by default plays it
    play: int = 0  # steps
    train: int = 0  # episodes
    outcome: bool = False
    speed: float = DEFAULT_SPEED

    @classmethod
    def playing(cls, steps: int, speed: float) -> "Scene":
        if steps / speed > LONGEST_CLIP:
            raise UserError(
                f"{steps:,} steps at {speed:,g} a second take longer than the limit of an hour. "
                "Take fewer steps, raise the speed, or make a film of the run."
            )
        return cls(steps / speed, play=steps, speed=speed)

    @property
    def _moves(self) -> bool:
        return bool(self.play or self.outcome or self.episode)

    @property
    def words(self) -> str:
        return self.title or self.caption or ""

    def frame_count(self, rate: int) -> int:
        return max(1, round(self.seconds * rate))

    def lasting(self, seconds: float) -> "Scene":
        """Return the same scene, played faster or slower so that it lasts `seconds`."""
        seconds = min(max(seconds, SECONDS.low), SECONDS.high)
        speed = min(max(self.speed * self.seconds / seconds, SPEED.low), SPEED.high)
        return replace(self, seconds=seconds, speed=speed if self._moves else self.speed)

    def make_changes(self, session: Session) -> None:
        session.view.edits_one_agent = False
        for name in _CHANGES:
            if name in self.changes:
                with within(name):
                    _change(session, name, self.changes[name])

    def to_table(self) -> dict[str, Any]:
        """Return the scene as a table for a storyboard file."""
        table: dict[str, Any] = {}
        for each in fields(self):
            value = getattr(self, each.name)
            if each.name == "changes":
                table |= value
            elif each.name == "speed":
                table |= {"speed": value} if self._moves else {}
            elif value != each.default and value != "":
                table[each.name] = value
        return table


def read_scene(table: object) -> Scene:
    entries = named_entries(table, "field", ("title", "caption", *_VALUES, *_CHANGES))
    values: dict[str, Any] = {
        name: each.parse(entries[name]) for name, each in _VALUES.items() if name in entries
    }
    actions = [name for name in _ACTIONS if values.get(name)]
    if len(actions) > 1:
        raise UserError(f"{' and '.join(actions)} cannot share a scene. Give each its own.")
    if "speed" in values and not any(map(values.get, ("play", "outcome", "episode"))):
        raise UserError("speed needs play or outcome in the same scene.")
    if steps := values.get("play"):
        if "seconds" not in values:
            values["seconds"] = Scene.playing(steps, values.get("speed", SPEED.default)).seconds
        elif "speed" not in values:
            values["speed"] = steps / values["seconds"]
        elif steps > values["speed"] * values["seconds"] * (1 + 1e-9):
            raise UserError("play needs more seconds at this speed. Remove speed or seconds.")
    given = {name: entries[name] for name in _CHANGES if name in entries}
    values |= {name: caption_entry(entries, name) for name in ("title", "caption")}
    values.setdefault("seconds", SECONDS.default)
    return Scene(**values, changes=given)


def caption_entry(entries: Mapping[str, Any], name: str) -> str:
    words = text_entry(entries, name, "").strip()
    if len(words) > LONGEST_CAPTION:
        raise UserError(f"{name} has {len(words):,} characters. The limit is {LONGEST_CAPTION}.")
    return "\n".join(line.strip() for line in words.splitlines())


def add_boards(session: Session, options: Iterable[str]) -> None:
    """Add a copy of the current board for each option, such as "learner=q,alpha=0.5"."""
    model = session.run.current
    for option in options:
        session.boards.switch(model)
        session.boards.add()
        for assignment in _NEXT_CHANGE.split(option):
            _assign(session, assignment)
        session.view.edits_one_agent = False


def _assign(session: Session, assignment: str) -> None:
    name, equals, value = assignment.partition("=")
    if not equals:
        raise UserError(f"{quoted(assignment)} has no value. Write NAME=VALUE.")
    scenario = session.simulation.scenario
    agent, name = scenario.split_agent(name.strip())
    name = known_name("setting", name, ["learner", "strategy", *scenario.catalog])
    made: dict[str, object] = {"set": {name: value}} if name in scenario.catalog else {name: value}
    whom = {} if agent is None else {"agent": AGENT_NAMES[agent]}
    Scene(0, changes=whom | made).make_changes(session)


def _change(session: Session, name: str, given: object) -> None:
    view, simulation = session.view, session.simulation
    if name == "fork":
        if Setting(name, "", False).parse(given) != session.run.forked:
            session.boards.toggle_fork()
    elif name == "versus":
        options = given if isinstance(given, list) else [given]
        add_boards(session, [text_entry({name: each}, name) for each in options])
    elif name == "side":
        if not session.run.forked:
            advice = "Put fork = true in this scene or an earlier one."
            raise UserError(f"there is only one side. {advice}")
        count = len(session.run.boards)
        places = dict(zip(SIDES, (0, count - 1), strict=True))
        places |= {str(number + 1): number for number in range(count)}
        session.boards.switch(places[known_name(name, given, places)])
    elif name == "agent":
        session.navigator.pick(simulation.scenario.agent_index(given))
        view.edits_one_agent = True
    elif name == "learner":
        if edit := session.edits.swapping_to(simulation.scenario.find_learner(given).name):
            session.edits.make(edit)
    elif name == "strategy":
        session.edits.make(SetStrategy.read(simulation.scenario, given, session.edits.targets))
    elif name == "set":
        catalog = simulation.scenario.catalog
        for setting, value in named_entries(given, "setting", catalog).items():
            session.edits.change_setting(setting, catalog[setting].parse(value))
    elif name == "layout":
        view.layout = views.layout_named(given)
    elif name == "overlay":
        view.overlay = views.overlay_named(given)
    elif name == "tab":
        view.tab = views.tab_named(given, view.tabs(session.run))
    else:
        view.framing = known_name(name, given, views.FRAMINGS)
