"""The mouse on a board picks or moves an agent, sets a gauge, puts a thing down, or pans."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from render.board.geometry import Geometry
from render.commands.boards import Boards
from render.commands.navigator import Navigator
from render.commands.touch import Touch
from render.drawing.box import Box, Point
from render.state.view import DEBUG, View
from render.worlds.built_in import look_of
from render.worlds.look import ROOMY
from sim.engine.grid import position
from sim.engine.layout import NONE
from sim.history.comparison import Comparison
from sim.running.simulation import Simulation
from sim.worlds.contract.maps import Position

_SLACK = 4  # A click may slip this far, and still not be a drag.


def agents_in(simulation: Simulation, cell: Position | None) -> list[int]:
    return [agent.index for agent in simulation.agents if position(agent.cell) == cell]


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
            self.navigator.pick(next((each for each in there if each > view.agent), there[0]))
            in_debug, view.layout = view.layout == DEBUG, DEBUG
            return self._grab(geometry, view.agent, bar, point) if in_debug else None
        grabbed = geometry.whole.fractions(point)
        if cell and view.touching and view.layout == DEBUG:
            self.touch.put_or_remove(cell)
        return partial(geometry.pan, grabbed)

    def _grab(
        self, geometry: Geometry, agent: int, bar: Box | None, pressed: Point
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
