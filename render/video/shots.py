"""A shot says at which event a scene begins, where its camera looks, and what is lit."""

import math
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from functools import partial
from typing import Any, NamedTuple

from render.board.camera import agent_place, catch_up, centered_on, close_zoom
from render.drawing.box import Point
from render.panels.common.board import shows_routes
from render.session import Session
from render.state.view import EASE_SECONDS, SIDES, VALUES, Camera, Light
from sim.engine.layout import AGENT_NAMES, agent_label
from sim.history.breakpoints import Breakpoint, hits, to_watches
from sim.inspection.questions.no_return import finding_no_return
from sim.inspection.replays.budget import affordable_steps
from sim.inspection.replays.rescuers import Rescuers
from sim.plugins.failures import result_or_error
from sim.running.simulation import Simulation
from sim.scenarios.scenario import Scenario
from sim.support.errors import UserError, known_name, quoted, within
from sim.support.files import text_entry
from sim.support.settings import Setting
from sim.support.slicing import Job, SliceSizer, silently

EVENT, NO_RETURN = "event", "no-return"
ZOOM = Setting("zoom", "", 1.0, 1, 100)
_VALUES = ZOOM, Setting("before", "", 0, 0, 10**6), Setting("curve", "", False)
_LONGEST_LABEL, _MOST_LIT = 60, 64
_MOST_SEARCHED = 200_000  # steps
_FACT = re.compile(r"\{([\w-]+)\}")


@dataclass(frozen=True)
class Shot:
    zoom: float = 0  # With 0, a scene that follows something closes in, and any other does not.
    follow: str = ""
    spotlight: tuple[str, ...] = ()
    label: str = ""
    curve: bool = False  # On the stage, the learning curve stands beside the boards.
    at: str = ""
    before: int = 0  # steps

    def to_table(self) -> dict[str, Any]:
        table = {name: getattr(self, name) for name in SHOT_KEYS if getattr(self, name)}
        if lit := self.spotlight:
            table["spotlight"] = list(lit) if lit[1:] else lit[0]
        return table

    def check(self, session: Session) -> None:
        """Raise if the shot names something that the run does not have."""
        scenario = session.simulation.scenario
        if self.at:
            with within("at"):
                agent, event = _read_event(self.at, scenario)
            has_agent = not event or event.condition.of_an_agent
            session.view.event_agent = (agent or 0) if has_agent else None
        self._check_names(scenario, session.view.event_agent)

    def if_it_fits(self, scenario: Scenario) -> "Shot":
        """Return the shot or, if it names an agent or a cell of another map, a plain one."""
        try:
            self._check_names(scenario, None)
        except UserError:
            return Shot(curve=self.curve)
        return self

    def _check_names(self, scenario: Scenario, event_agent: int | None) -> None:
        for key, names in ("follow", filter(None, [self.follow])), ("spotlight", self.spotlight):
            for name in names:
                with within(key):
                    _subject(_split_side(name)[1], scenario, event_agent)


SHOT_KEYS = tuple(each.name for each in fields(Shot))


def read_shot(entries: Mapping[str, Any]) -> Shot:
    values: dict[str, Any] = {
        e.name: e.parse(entries[e.name]) for e in _VALUES if e.name in entries
    }
    values |= {name: text_entry(entries, name, "").strip() for name in ("label", "at")}
    lit = entries.get("spotlight", [])
    names = [_name("spotlight", each) for each in (lit if isinstance(lit, list) else [lit])]
    follow = _name("follow", entries.get("follow", ""))
    shot = Shot(**values, follow=follow, spotlight=tuple(filter(None, names)))
    if shot.label and not shot.spotlight:
        raise UserError('label needs a spotlight in the same scene, such as spotlight = "a".')
    if len(shot.label) > _LONGEST_LABEL:
        raise UserError(f"label has {len(shot.label):,} characters. The limit is {_LONGEST_LABEL}.")
    if len(names) > _MOST_LIT:
        raise UserError(f"spotlight has {len(names):,} names. The limit is {_MOST_LIT}.")
    if "before" in entries and not shot.at:
        raise UserError('before needs an event in the same scene, such as at = "stranded".')
    return shot


def shot_of_window(session: Session) -> Shot:
    """Return the shot that looks as the person's camera does."""
    camera, world = session.view.camera, session.simulation.world
    if camera.follows:
        return Shot(round(camera.zoom, 2), AGENT_NAMES[session.view.agent])
    sides = zip(camera.center, (world.column_count, world.row_count), strict=True)
    column, row = (min(max(int(share * count), 0), count - 1) for share, count in sides)
    return Shot(round(camera.zoom, 2), f"{row},{column}") if camera.zoom > 1 else Shot()


def _name(key: str, given: object) -> str:
    return str(given) if type(given) is int else text_entry({key: given}, key).strip()


def _split_side(name: str) -> tuple[str, str]:
    """Split "left.a" into its side and the rest. A name without a side is for every board."""
    side, dot, rest = name.partition(".")
    return (side, rest) if dot and side in SIDES else ("", name)


class _Subject(NamedTuple):
    """A subject is an agent, a cell, or a kind of thing that may belong to one agent."""

    agent: int | None = None
    cell: Point | None = None  # its column and row
    thing: str = ""


def _subject(name: str, scenario: Scenario, event_agent: int | None) -> _Subject:
    things = {each.name: each for each in scenario.world.legend}
    if name.lower() == EVENT:
        if event_agent is None:
            raise UserError(
                'no event has happened to an agent yet. Add one, as in at = "stranded".'
            )
        return _Subject(event_agent)
    if "," in name:
        row, column = Breakpoint.parse(f"cell-entered={name}", scenario).value  # type: ignore[misc]
        return _Subject(cell=(column, row))
    if name not in things and (len(name) == 1 or name.lstrip("-").isdigit()):
        return _Subject(scenario.agent_index(name))
    owner, thing = scenario.split_agent(name)
    try:
        thing = known_name("thing", thing, things)
    except UserError as error:
        raise UserError(f'{error} An agent is "a" or a number, and a cell is "3,4".') from None
    if owner is not None and not things[thing].owned:
        raise UserError(f"no agent owns a {thing}. Write {quoted(thing)} alone.")
    return _Subject(owner, thing=thing)


# Events


def _read_event(text: str, scenario: Scenario) -> tuple[int | None, Breakpoint | None]:
    """Return the agent that an event names, and its breakpoint. A point of no return has none."""
    if text.lower().endswith(NO_RETURN):
        agent, name = scenario.split_agent(text)
        known_name("event", name, [NO_RETURN])
        return agent, None
    event = Breakpoint.parse(text, scenario)
    return event.agent, event


def going_to_event(session: Session, shot: Shot) -> Job[None]:
    """Go on to the shot's event on the current board, and note to whom it happened."""
    if not shot.at:
        return
    run, view = session.run, session.view
    session.player.settle()
    with within("at"):
        agent, event = _read_event(shot.at, run.simulation.scenario)
        if event:
            step, agent = yield from _finding(session, event, shot.at)
        else:
            agent = view.agent if agent is None else agent
            found = yield from silently(finding_no_return(run.timeline, agent, Rescuers()))
            if found.step is None:
                raise UserError(f"{found.headline} Choose another agent, episode or event.")
            step = found.step
    view.event_agent = agent
    yield from silently(run.seeking(step))
    if lead := min(shot.before, run.simulation.world.episode_step, step - run.timeline.start):
        yield from silently(run.seeking(step - lead))


def _finding(session: Session, event: Breakpoint, text: str) -> Job[tuple[int, int | None]]:
    """Return the next step at which a breakpoint holds, and the agent that it holds for."""
    fork, watches = session.timeline.fork(), to_watches([event])
    first, sizer = fork.step, SliceSizer()
    most = min(_MOST_SEARCHED, affordable_steps(fork.simulation))
    while (left := first + most - fork.step) > 0:
        with sizer.slice() as steps:
            if fork.advance(min(steps, left), watches=watches):
                agents = [agent for _, agent in hits([event], fork.simulation)]
                return fork.step, agents[0] if agents and event.condition.of_an_agent else None
        yield 0.0
    raise UserError(
        f"{quoted(text)} does not happen in the {most:,} steps after step {first:,}. "
        "Choose another event, or start the scene at another step."
    )


# The camera


class CameraOperator:
    """An operator points each board's camera through one scene, a frame at a time."""

    def __init__(self, session: Session, shot: Shot, seconds: float, frames: int) -> None:
        self._session, self._shot = session, shot
        view, self._frame_seconds = session.view, seconds / frames
        self._ease_frames = frames * EASE_SECONDS / max(seconds, EASE_SECONDS)
        self._frame = 0
        self._from = [view.camera_of(each) for each in range(len(session.run.boards))]
        self._centers: dict[int, Point] = {}
        self._lying: dict[tuple[int, _Subject], list[Point]] = {}

    def aim(self, fill_in: Callable[[str, Session], str]) -> None:
        """Set the cameras for the next frame. `fill_in` puts the run's figures into a label."""
        session, self._frame = self._session, self._frame + 1
        if self._shot == Shot() and not session.view.scripted:
            return  # A clip of the window keeps the person's own camera.
        cameras = tuple(self._camera(each, fill_in) for each in range(len(session.run.boards)))
        session.view.scripted, session.view.camera = cameras, cameras[session.run.current]

    def _camera(self, board: int, fill_in: Callable[[str, Session], str]) -> Camera:
        session, shot = self._session, self._shot
        shown, event_agent = session.player.shown(board), session.view.event_agent

        def read(name: str) -> _Subject | None:
            side, name = _split_side(name)
            if not side or board == (0, len(session.run.boards) - 1)[SIDES.index(side)]:
                with suppress(UserError):  # A board may have a smaller map, or fewer agents.
                    return _subject(name, shown.scenario, event_agent)
            return None

        lit = list(filter(None, map(read, shot.spotlight)))
        followed = read(shot.follow) if shot.follow else next(iter(lit), None)
        agents = [e.agent for e in (followed, *lit) if e and e.agent is not None and not e.thing]
        near = agents[0] if agents else None
        find = partial(self._places, board, shown, near)
        camera = Camera(shot.zoom or (close_zoom(shown.world) if shot.follow and followed else 1.0))
        camera.subject, camera.curve = followed, float(shot.curve)
        before = self._from[board]
        goes_on = before.subject == followed
        if followed and (places := find(followed)):
            target = centered_on(shown.world, places[0])
            center = self._centers.get(board, before.center if goes_on else target)
            camera.center = catch_up(center, target, self._frame_seconds, session.player.speed)
            self._centers[board] = camera.center
        if lit and (places := find(lit[0])):
            places = [*places, *(place for each in lit[1:] for place in find(each))]
            words = fill_in(self._with_facts(board, shown, near, lit[0]), session)
            camera.light = Light(tuple(places[:_MOST_LIT]), words, lit[0], shot.label)
        if self._frame < self._ease_frames:
            camera.before = replace(before, center=camera.center) if goes_on else before
            camera.share = self._frame / self._ease_frames
        return camera

    def _places(
        self, board: int, shown: Simulation, near: int | None, subject: _Subject
    ) -> list[Point]:
        """Return where a subject is. Things stay where the scene found them, the nearest first."""
        world, player = shown.world, self._session.player
        if subject.cell:
            return [subject.cell]
        if subject.agent is not None and not subject.thing:
            if player.lapse and shows_routes(shown) and self._session.view.overlay != VALUES:
                row, column = world.layout.starts[subject.agent]  # A time-lapse draws it there.
                return [(column, row)]
            return [agent_place(world, player.phase, subject.agent)]
        if not self._lying.get((board, subject)):
            middle = (world.column_count - 1) / 2, (world.row_count - 1) / 2
            origin = middle if near is None else agent_place(world, 1, near)
            lying = world.lying(subject.thing)
            found: list[Point] = [(x, y) for y, x, whose in lying if subject.agent in (None, whose)]
            self._lying[board, subject] = sorted(found, key=partial(math.dist, origin))[:_MOST_LIT]
        return self._lying[board, subject]

    def _with_facts(self, board: int, shown: Simulation, near: int | None, lit: _Subject) -> str:
        """Return the label with the facts about its agent, such as {energy}, filled in."""
        index, world = near if lit.agent is None else lit.agent, shown.world
        if index is None or "{" not in self._shot.label:
            return self._shot.label
        # These are the figures that the board draws, which change only when a step arrives.
        agent = self._session.player.motion(board, shown).agents(world)[index]
        status = result_or_error(world.name, partial(world.status, agent))
        facts = {"agent": agent_label(index), "earned": f"{agent.score:,.6g}".replace("-", "−")}
        facts |= {each.name: str(agent[each.name]) for each in world.gauges}
        facts |= {} if isinstance(status, str) else {k: str(v) for k, v in status.items()}
        return _FACT.sub(lambda match: facts.get(match[1], match[0]), self._shot.label)
