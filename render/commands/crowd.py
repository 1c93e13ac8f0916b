"""These commands paint a strategy on part of a crowd, and follow one of its agents."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from render.board.camera import agent_place, catch_up, centered_on
from render.board.crowd import positions
from render.board.geometry import Geometry
from render.commands.boards import Boards
from render.commands.edits import Edits
from render.commands.group import CommandGroup
from render.commands.navigator import Navigator
from render.drawing.box import Point
from render.state.view import WATCH
from sim.engine.curves import Floats
from sim.running.groups import present_groups
from sim.running.simulation import Simulation
from sim.strategies.weights import MUTUALISM, SELFISH
from sim.support.errors import UserError
from sim.worlds.contract.mapless import require_map

BRUSH_RADIUS = 42  # in layout units, so that zooming in gives a finer brush
_REACH = 12  # A click this near to an agent picks it, as a small one in motion is hard to hit.
_FOLLOWING_CELL = 26


def rarer_strategy(simulation: Simulation) -> str:
    """Return selfish or mutualism, whichever fewer of a crowd have. A tie gives mutualism."""
    groups, names = present_groups(simulation.state), simulation.scenario.groups
    return min(MUTUALISM, SELFISH, key=lambda name: np.count_nonzero(groups == names.index(name)))


@dataclass
class CrowdCommands(CommandGroup):
    _edits: Edits
    _navigator: Navigator
    _boards: Boards

    def toggle_brush(self) -> None:
        view, simulation = self._view, self._run.simulation
        if not simulation.scenario.is_crowd:
            raise UserError("Only a crowd is painted. Tab picks one agent, and S its strategy.")
        require_map(simulation.world, "paint on")
        view.brush = "" if view.is_painting(simulation) else rarer_strategy(simulation)
        if view.brush:
            view.layout, view.touching = WATCH, False

    def toggle_following(self) -> None:
        self._view.camera.follows = not self._view.camera.follows

    def update(self, seconds: float) -> None:
        """Move the camera towards the agent that it follows."""
        view, player = self._view, self._player
        if view.scripted and view.caption is None:
            view.take_camera(self._run.current)
        camera, world = view.camera, player.shown().world
        if camera.follows:
            target = centered_on(world, agent_place(world, player.phase, view.agent))
            # A move that has only just begun eases towards the agent itself.
            center = target if camera.share == 0 else camera.center
            camera.center = catch_up(center, target, seconds, player.speed)
        camera.pass_time(seconds)

    def handler(self, number: int, geometry: Geometry) -> Callable[[Point, bool], None]:
        """Return the function that takes a press on a crowd, and then each move of the drag."""
        follow: Callable[[Point], None] | None = None

        def drag(point: Point, continuing: bool) -> None:
            nonlocal follow
            if not continuing:
                self._boards.switch(number)
                follow = self._press(geometry, point)
            elif follow:
                follow(point)

        return drag

    def _press(self, geometry: Geometry, point: Point) -> Callable[[Point], None] | None:
        """Act on a press, and return what a drag from there does."""
        view = self._view
        if view.is_painting(self._run.simulation):
            return self._stroke(geometry, point)
        distances = self._distances(geometry, point)
        nearest = int(distances.argmin())
        if distances[nearest] > max(_REACH, geometry.size * 0.7):
            return partial(geometry.pan, geometry.whole.fractions(point))
        if view.camera.follows and nearest == view.agent:
            self._navigator.inspect(nearest)
            return None
        self._navigator.pick(nearest)
        view.camera.follows = True
        geometry.zoom_to(_FOLLOWING_CELL)
        return None

    def _stroke(self, geometry: Geometry, first: Point) -> Callable[[Point], None]:
        """Paint the agents under the brush, and return a drag that goes on as the same edit."""
        edited = False

        def paint(point: Point) -> None:
            nonlocal edited
            simulation, brush = self._run.simulation, self._view.brush
            if brush not in simulation.scenario.groups:
                return
            self._player.refuse_during_outcome()
            unpainted = present_groups(simulation.state) != simulation.scenario.groups.index(brush)
            under = np.flatnonzero(unpainted & (self._distances(geometry, point) <= BRUSH_RADIUS))
            if len(under):
                edit = self._edits.to_strategy(brush, tuple(under.tolist()))
                self._edits.make(self._edits.keeping_imitation(edit), continuing=edited)
                edited = True

        paint(first)
        return paint

    def _distances(self, geometry: Geometry, point: Point) -> Floats:
        """Return how far each agent is drawn from a point."""
        places = positions(self._player.shown().world, max(self._player.phase, 0))
        return np.asarray(np.hypot(*(geometry.center(0, 0) + places * geometry.size - point).T))
