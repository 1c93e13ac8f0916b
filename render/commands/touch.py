"""These commands change the episode under way, or type over a number. Each makes an edit.

The mouse on a board picks or moves an agent, sets a gauge, puts a thing down, or pans.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from render.board.crowd import positions
from render.board.geometry import Geometry
from render.commands.boards import Boards
from render.commands.edits import Edits
from render.commands.group import CommandGroup
from render.commands.navigator import Navigator
from render.drawing.box import Box, Point
from render.state.notices import Prompt
from render.state.tracked_value import WEIGHTS, TrackedValue
from render.state.view import DEBUG, WATCH, View
from render.worlds.built_in import look_of
from render.worlds.look import ROOMY
from sim.engine.grid import cell_at
from sim.engine.layout import NONE, agent_label
from sim.history.comparison import Comparison
from sim.running.edits import (
    ChangeWalls,
    Edit,
    Move,
    Put,
    Remove,
    SetGauge,
    SetMemory,
    SetNewMaps,
    SetValue,
)
from sim.running.edits.momentary import VALUE, gauge_range, loose_things, thing_in
from sim.running.simulation import Simulation
from sim.scenarios.maps.draft import MapDraft
from sim.strategies.weights import WEIGHT
from sim.support.errors import UserError
from sim.support.settings import Setting, Value
from sim.support.slicing import finish
from sim.worlds.contract.mapless import require_map
from sim.worlds.contract.maps import FLOOR, WALL, Map, Position

WALLS = "walls"  # can be in hand in any world
_REACH = 12  # A click this near to a crowd's small agent picks it.
_SLACK = 4  # A click may slip this far, and still not be a drag.


@dataclass
class Touch(CommandGroup):
    _edits: Edits

    def toggle(self) -> None:
        view = self._view
        if not view.is_touching:
            require_map(self._run.simulation.world, "touch")
        view.touching = not view.is_touching
        view.layout = WATCH if view.layout == WATCH else DEBUG
        if view.touching:
            self._player.settle()
            self._pause_in_debug()

    @property
    def thing_in_hand(self) -> str:
        """Return the thing that a click puts down."""
        names = [*(each.name for each in loose_things(self._run.simulation.world)), WALLS]
        return self._view.thing if self._view.thing in names else names[0]

    def take_in_hand(self, thing: str) -> None:
        self._view.thing = thing

    def move(self, agent: int, cell: Position, continuing: bool) -> None:
        self._make(Move((agent,), cell), continuing)

    def put_or_remove(self, cell: Position) -> None:
        simulation = self._run.simulation
        everyone = tuple(range(len(simulation.agents)))
        if (there := thing_in(simulation.world, cell)) and not there.trace_of:
            self._make(Remove(everyone, cell))
        else:
            self._make(Put(everyone, self.thing_in_hand, cell))

    def set_wall(self, cell: Position, wanted: bool, continuing: bool) -> None:
        """Build a wall or take one down. It stays in later episodes, and this episode goes on."""
        simulation = self._run.simulation
        layout, everyone = simulation.world.layout, tuple(range(len(simulation.agents)))
        added = (each for _, cells in layout.beyond for each in cells)  # These show as floor.
        if layout.picture[cell] != (FLOOR if wanted else WALL) or cell in added:
            raise UserError("A wall needs floor on which nothing starts. E edits the map.")
        draft = draft_of(simulation)
        known = draft.problems
        draft.paint([cell], WALL if wanted else FLOOR)
        if problems := [each for each in draft.problems if each not in known]:
            raise UserError(f"Not there. {problems[0]}")
        if simulation.world.setting("new_maps"):
            self._make(SetNewMaps(everyone, str(draft.map), on=False), continuing)
            self._notices.offer_undo("New maps are now off, and this map stays.")
        else:
            self._make(ChangeWalls(everyone, str(draft.map)), continuing)

    def slide_gauge(self, agent: int, name: str, share: float, continuing: bool) -> None:
        limits = gauge_range(self._run.simulation.world, name)
        value = round(limits.low + share * (limits.high - limits.low))
        self._make(SetGauge((agent,), name, value), continuing)

    def type_gauge(self, agent: int, name: str) -> None:
        def accept(value: Value) -> None:
            self._make(SetGauge((agent,), name, int(value)))

        world = self._run.simulation.world
        title = f"{agent_label(agent)}'s {name}"
        self._prompt(title, gauge_range(world, name), world.agents[agent][name], accept)

    def type_setting(self, setting: Setting) -> None:
        now = self._run.simulation.value(setting.name, self._view.agent)
        title = setting.name.replace("_", " ").capitalize()
        self._prompt(title, setting, now, partial(self._edits.change_setting, setting.name))

    def type_value(self, tracked: TrackedValue, name: str, now: float) -> None:
        def accept(given: Value) -> None:
            simulation, value = self._run.simulation, float(given)
            agent, place = tracked.agent, tracked.place
            if tracked.field == WEIGHTS:
                self._edits.set_weight(agent, place, value)
            elif tracked.field:
                learner = simulation.learner(agent).name
                self._make(SetMemory((agent,), learner, tracked.field, place, value))
            else:
                self._make(SetValue.at(simulation, agent, tracked.states, place, value))
                values = (*tracked.values[:place], value, *tracked.values[place + 1 :])
                self._view.tracked = replace(tracked, step=simulation.step, values=values)
            self._notices.offer_undo(f"From this step on, “{name}” stands at {VALUE.show(value)}.")

        limits = WEIGHT if tracked.field == WEIGHTS else VALUE
        self._prompt(f"“{name}”, from this step on", limits, now, accept)

    def _prompt(
        self, title: str, setting: Setting, now: Value, accept: Callable[[Value], None]
    ) -> None:
        self._player.halt()
        self._notices.prompt = Prompt(
            title,
            f"{now:.6g}" if setting.kind is float else str(now),
            f"Type {setting.allowed}.",
            lambda typed: accept(setting.parse(typed.replace("−", "-"))),
        )

    def _make(self, edit: Edit, continuing: bool = False) -> None:
        self._player.refuse_during_outcome()
        self._pause_in_debug()
        if self._player.playing and self._run.simulation.world.over and isinstance(edit, Put):
            self._player.step()  # Watch rests between episodes, and a click should not be lost.
        self._edits.make(edit, continuing=continuing)
        self._player.phase = 1.0

    def _pause_in_debug(self) -> None:
        """In Watch the run plays on, so that the agents are seen to cope."""
        if self._view.layout != WATCH or self._player.training:
            self._player.halt()


def draft_of(simulation: Simulation) -> MapDraft:
    """Return a draft of the map on show, without the agents that the seed has added to it."""
    scenario, world = simulation.scenario, simulation.world
    layout = Map(world.layout.rows) if world.setting("new_maps") else scenario.map
    return MapDraft(scenario.world_plugin, layout, scenario.population, simulation.seed)


def agents_in(simulation: Simulation, cell: Position | None) -> list[int]:
    return np.flatnonzero(simulation.agents["cell"] == cell_at(*cell)).tolist() if cell else []


@dataclass
class BoardMouse:
    run: Comparison
    view: View
    navigator: Navigator
    boards: Boards
    touch: Touch

    def handler(
        self, number: int, shown: Simulation, geometry: Geometry
    ) -> Callable[[Point, bool], None]:
        """Return the function that takes a press on a board, and then each move of the drag."""
        follow: Callable[[Point], None] | None = None

        def drag(point: Point, continuing: bool) -> None:
            nonlocal follow
            if not continuing:
                self.boards.switch(number)
                follow = self._press(shown, geometry, point)
            elif follow:
                follow(point)

        return drag

    def _press(
        self, shown: Simulation, geometry: Geometry, point: Point
    ) -> Callable[[Point], None] | None:
        """Act on a press, and return what a drag from there does."""
        view, cell = self.view, geometry.cell_under(point)
        owner, bar = _gauge_under(geometry, shown, point)
        if there := [owner] if bar else agents_in(shown, cell):
            # Clicks on a shared cell go through its agents in turn.
            agent = next((each for each in there if each > view.agent), there[0])
            in_debug = view.layout == DEBUG or view.is_touching
            step = self.run.timeline.step
            (
                self.navigator.pick
                if (bar and in_debug) or view.is_touching
                else self.navigator.inspect
            )(agent)
            return self._grab(geometry, view.agent, bar, point, step) if in_debug else None
        grabbed = geometry.whole.fractions(point)
        if cell and view.is_touching:
            if self.touch.thing_in_hand == WALLS:
                return self._build(geometry, cell)
            self.touch.put_or_remove(cell)
        elif shown.scenario.is_crowd and geometry.size < _REACH:
            centers = geometry.center(0, 0) + positions(shown.world, 1) * geometry.size
            gaps = np.hypot(*(centers - point).T)
            if gaps.min() <= _REACH:
                self.navigator.inspect(int(gaps.argmin()))
                return None
        return partial(geometry.pan, grabbed)

    def _build(self, geometry: Geometry, first: Position) -> Callable[[Point], None]:
        """Build a wall or take one down, and return a drag that does the same as it goes."""
        wanted = self.run.simulation.world.layout.is_open(*first)
        self.touch.set_wall(first, wanted, False)

        def drag(point: Point) -> None:
            layout, cell = self.run.simulation.world.layout, geometry.cell_under(point)
            if cell and cell[0] < layout.height and cell[1] < layout.width:
                with suppress(UserError):  # A stroke passes over the cells that it cannot change.
                    self.touch.set_wall(cell, wanted, True)

        return drag

    def _grab(
        self, geometry: Geometry, agent: int, bar: Box | None, pressed: Point, step: int
    ) -> Callable[[Point], None]:
        """Return a drag that moves an agent, or sets the gauge in `bar`, as a single edit."""
        edited = False

        def drag(point: Point) -> None:
            nonlocal edited
            world, cell = self.run.simulation.world, geometry.cell_under(point)
            if agent >= world.agent_count:
                return
            if bar:
                if edited or abs(point[0] - pressed[0]) > _SLACK:
                    share = bar.fractions(point)[0]
                    self.touch.slide_gauge(agent, world.gauges[0].name, share, edited)
                    edited = True
            elif cell and (edited or cell != geometry.cell_under(pressed)):
                if not edited and geometry.size < _REACH and math.dist(point, pressed) <= _SLACK:
                    return
                geometry.camera.follows = False  # or the map would slide away under the mouse
                if not edited and self.run.timeline.step < step:
                    # The press went back to a last choice, but a move is meant for the step left.
                    finish(self.run.seeking(step))
                free = world.layout.is_open(*cell) and not agents_in(self.run.simulation, cell)
                if free:
                    self.touch.move(agent, cell, edited)
                    edited = True

        return drag


def _gauge_under(geometry: Geometry, shown: Simulation, point: Point) -> tuple[int, Box | None]:
    """Return the agent whose gauge is drawn at a point, and the gauge's bar, if there is one."""
    look = look_of(type(shown.world))
    for agent in shown.agents if geometry.size >= ROOMY else ():
        bar = look.gauge_bar(geometry.center_of(agent.cell), geometry.figure)
        if bar and bar.inset(-3, -4).holds(point):
            return agent.index, bar
    return NONE, None
