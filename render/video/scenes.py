"""A scene is one stretch of a clip: where it starts, what it changes, and what then happens."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

from render.session import Session
from render.state import view as views
from render.state.player import DEFAULT_SPEED
from render.state.slide import ANSWERED, ASKING, PLAYING, WHOLE
from render.state.view import SIDES
from render.video import quiz as quizzes
from render.video.measures import counts_events
from render.video.quiz import Quiz, caption_entry, read_quiz
from render.video.reading import reading_seconds
from render.video.shots import SHOT_KEYS, Shot, read_shot
from render.video.starts import SET_UP, StartingRun
from sim.engine.layout import AGENT_NAMES
from sim.running.edits import SetStrategy
from sim.storage.pretrained import has_pretrained, to_pretrained
from sim.support.errors import UserError, known_name, quoted, within
from sim.support.files import named_entries, text_entry
from sim.support.settings import Setting

LONGEST_CLIP = 3600  # seconds
SPEED = Setting("speed", "", float(DEFAULT_SPEED), 0.1, 1_000_000)
USUAL_SECONDS = 3.0
SECONDS = Setting("seconds", "", USUAL_SECONDS, 0.1, LONGEST_CLIP)
DILEMMA, NO_RETURN = "dilemma", "no-return"
_SHOWN = DILEMMA, views.STEP, views.RIGHT, NO_RETURN, views.LIFE, "habits"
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
        Setting("wait", "", False),
        Setting("show", "", "", choices=_SHOWN),
        SPEED,
    )
}
_ACTIONS = ("play", "train", "outcome")
# A scene makes its changes in this order.
_CHANGES = (
    *("fork", "versus", "side", "agent", "learner", "start_from", "strategy", "set"),
    *("overlay", "tab", "layout", "only"),
)
_KEYS = "title", "caption", "scenario", *SET_UP, *_VALUES, *_CHANGES, *quizzes.KEYS, *SHOT_KEYS
_FIELDS = tuple(dict.fromkeys(_KEYS))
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
    start: StartingRun | None = None  # It replaces the run on show.
    show: str = ""  # the dilemma or a page of Debug, for this scene only
    wait: bool = False  # The window goes on only when the speaker does.
    quiz: Quiz = field(default_factory=Quiz)
    shot: Shot = field(default_factory=Shot)
    stage: str = WHOLE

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
    def acts(self) -> bool:
        return self._moves or bool(self.train)

    @property
    def words(self) -> str:
        return self.title or self.caption or self.quiz.ask or self.quiz.task

    @property
    def all_words(self) -> str:
        quiz = self.quiz
        texts = self.title, self.caption, quiz.ask, *quiz.labels, quiz.reveal, quiz.task
        return " ".join(filter(None, texts))

    @property
    def stages(self) -> list["Scene"]:
        """Return the scenes to play for this one: a question is asked, played, and answered."""
        quiz = self.quiz
        if self.stage != WHOLE or not quiz.ask:
            return [self]
        still = replace(self, play=0, train=0, outcome=False, wait=True)
        reading = _reading_seconds(self.caption or "", quiz.ask, *quiz.labels)
        # The curve of the training to come would be empty, or would give the answer away.
        shot = replace(self.shot, curve=False) if self.train else self.shot
        asking = replace(still, stage=ASKING, seconds=reading, show="", shot=shot)
        playing = [replace(self, stage=PLAYING, wait=False, show="")] if self.acts else []
        seconds = max(_reading_seconds(quiz.reveal), 0 if self.acts else self.seconds)
        caption = quiz.reveal or self.caption
        return [asking, *playing, replace(still, stage=ANSWERED, seconds=seconds, caption=caption)]

    @property
    def whole_seconds(self) -> float:
        """Return its length, with the time to read a question and its answer."""
        return sum(each.seconds for each in self.stages)

    def frame_count(self, rate: int) -> int:
        return sum(max(1, round(each.seconds * rate)) for each in self.stages)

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
            elif each.name == "start":
                table |= value.source if value else {}
            elif each.name in ("quiz", "shot"):
                table |= value.to_table()
            elif each.name == "speed":
                table |= {"speed": value} if self._moves else {}
            elif value != each.default and value != "":
                table[each.name] = value
        return table


def _reading_seconds(*texts: str) -> float:
    return max(reading_seconds(*texts), USUAL_SECONDS)


def read_scene(table: object, read_start: Callable[[Mapping[str, Any]], StartingRun]) -> Scene:
    entries = named_entries(table, "field", _FIELDS)
    start = _take_start(entries, read_start)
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
    quiz = read_quiz(entries, _FIELDS)
    if "seconds" not in entries:
        words = values["title"], values["caption"], quiz.task
        values["seconds"] = max(values.get("seconds", USUAL_SECONDS), reading_seconds(*words))
    scene = Scene(**values, changes=given, start=start, quiz=quiz, shot=read_shot(entries))
    _check_together(scene)
    return scene


def _take_start(
    entries: dict[str, Any], read_start: Callable[[Mapping[str, Any]], StartingRun]
) -> StartingRun | None:
    """Take from a scene's entries those that set up another run, and return that run."""
    names = [name for name in SET_UP if name in entries]
    if "scenario" not in entries:
        if name := next((each for each in names if each not in (*_VALUES, *_CHANGES)), ""):
            cure = "Add scenario, or write set." if name == "settings" else "Add scenario."
            raise UserError(f"{name} belongs to a new run. {cure}")
        return None

    def sets_up(name: str) -> bool:
        if name == "seed":
            return not isinstance(entries[name], str)
        for_all = {"agent", "side", "fork"}.isdisjoint(entries) and isinstance(entries[name], str)
        return for_all or name not in _CHANGES

    return read_start({name: entries.pop(name) for name in ["scenario", *filter(sets_up, names)]})


def _check_together(scene: Scene) -> None:
    quiz, moves = scene.quiz, scene.play or scene.train or scene.outcome
    if scene.title and (quiz.ask or quiz.task):
        raise UserError("title would hide the question or task. Give it a scene of its own.")
    if quiz.task and (moves or scene.show):
        raise UserError("task leaves the run to the student. Play, train or show in another scene.")
    if scene.show == NO_RETURN and moves and not quiz.ask:
        raise UserError(f"show: {NO_RETURN} holds one step. Play or train in another scene.")
    for key, condition in quiz.conditions():
        if (scene.train or scene.outcome) and any(map(counts_events, condition.names)):
            raise UserError(f"{key}: events are counted in steps of play. Use play, or a tally.")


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
    name = known_name("setting", name, ["learner", "strategy", "start_from", *scenario.catalog])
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
    elif name == "start_from":
        known_name(name, given, ["pretrained"])
        if not has_pretrained(simulation.scenario):
            raise UserError("no pretrained network fits this world and its settings. Remove it.")
        session.edits.make(to_pretrained(simulation, session.edits.targets))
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
