"""In the garbage world, robots with energy bars carry bags to bins."""

from render.drawing import widgets
from render.drawing.box import Box, Point
from render.drawing.canvas import Canvas
from render.drawing.shapes import Pen
from render.drawing.sprites import tile
from render.drawing.text import KEY
from render.drawing.theme import Color, Theme, mix
from render.worlds.look import ROOMY, Bearing, Look, Sensed, Sprite, faded
from sim.engine import grid
from sim.engine.layout import Turn
from sim.worlds.building import AnyWorld
from sim.worlds.declarations import Thing
from sim.worlds.garbage.senses import SIDES, direction
from sim.worlds.garbage.world import Garbage, Robot

_MOST_BAGS = 3


class GarbageLook(Look):
    world = Garbage
    agents_are = "robots"
    ground = ("charger",)

    def sprite(self, theme: Theme, thing: Thing, which: int, faint: bool = False) -> Sprite:
        if thing.name == "trash":
            return Sprite(trash, (theme, faded(theme, theme.trash, faint)))
        if thing.name == "charger":
            return Sprite(charger, (theme,), fills_cell=True)
        style = theme, theme.agents[which]
        return Sprite(place, style, self.label(thing, which), (0, 0.08), fills_cell=True)

    def key(self, theme: Theme) -> list[tuple[str, Sprite]]:
        bag, plug, box = ((each.name, self.sprite(theme, each, 0)) for each in self.code.legend)
        return [bag, box, plug, ("energy", Sprite(energy, (theme,)))]

    def decorate(
        self,
        canvas: Canvas,
        world: AnyWorld,
        agent: Robot,
        center: Point,
        size: float,
        phase: float,
    ) -> None:
        theme, (x, y) = canvas.theme, center
        bar = Box.around((x, y + size * 0.43), size * 0.72, max(size * 0.1, 2.5))
        color = theme.bad if agent.energy < world.setting("low_energy") else theme.good
        widgets.meter(canvas, bar, agent.energy / world.setting("energy"), color, theme.line)
        bags = agent.held if agent.held <= _MOST_BAGS else 1
        for bag in range(bags):
            spot = x + size * (0.33 - 0.24 * bag), y - size * 0.33
            canvas.shape(carried, spot, size * 0.42, theme)
        if agent.held > bags and size >= ROOMY:
            canvas.label(f"{agent.held}×", (x - size * 0.05, y - size * 0.38), KEY)

    def trouble(self, agent: Robot) -> str:
        return "stranded" * agent.stranded

    def was_blocked(self, world: AnyWorld, agent: Robot) -> bool:
        return any(each.name in ("hit-wall", "blocked") for each in world.happened(agent))

    def sensed(self, theme: Theme, world: AnyWorld, agent: Robot, turn: Turn) -> Sensed:
        cell, heading = agent.cell_before, agent.heading_before
        targets = [
            (agent.trash_before, theme.trash, "trash"),
            (world.nearest(cell, "charger"), theme.good, "charger"),
            *(
                (world.goal_cell(owner), theme.agents[owner], world.goal_name(owner))
                for owner in range(world.agent_count)
            ),
        ]
        return Sensed(
            f"four cells, and each thing's side as it faced {grid.HEADING_NAMES[heading]}",
            framed=[grid.neighbour(cell, way) for way in range(4)],
            bearings=[Bearing(*each, SIDES[direction(cell, heading, each[0])]) for each in targets],
        )

    def steering(self) -> str:
        return "↑ goes forward, ← and → turn, and Enter waits"


def trash(pen: Pen, theme: Theme, color: Color) -> None:
    pen.disc(color, (0, 0.14), 0.42)
    pen.slab(color, (-0.43, 0.08), (0.43, 0.56), 0.2)
    pen.polygon(color, [(-0.25, -0.55), (0, -0.47), (0.25, -0.55), (0.1, -0.24), (-0.1, -0.24)])
    pen.stroke(mix(color, theme.floor, 0.7), [(-0.12, -0.29), (0.12, -0.29)], 0.06)


def charger(pen: Pen, theme: Theme) -> None:
    tile(pen, mix(theme.floor, theme.good, 0.14), theme.good)
    bolt = [(0.16, -0.6), (-0.36, 0.1), (-0.04, 0.1), (-0.16, 0.6), (0.36, -0.12), (0.04, -0.12)]
    pen.polygon(theme.good, bolt)


def place(pen: Pen, theme: Theme, color: Color) -> None:
    tile(pen, mix(theme.floor, color, 0.16), color)
    pen.polygon(color, [(-0.44, -0.26), (0.44, -0.26), (0.35, 0.62), (-0.35, 0.62)])
    pen.slab(color, (-0.54, -0.48), (0.54, -0.35), 0.05)
    pen.slab(color, (-0.15, -0.61), (0.15, -0.42), 0.05)


def carried(pen: Pen, theme: Theme) -> None:
    pen.disc(theme.background, (0, 0), 0.8)
    trash(pen, theme, theme.trash)


def energy(pen: Pen, theme: Theme) -> None:
    pen.stroke(theme.line, [(-0.8, 0), (0.8, 0)], 0.4)
    pen.stroke(theme.good, [(-0.8, 0), (0.25, 0)], 0.4)
