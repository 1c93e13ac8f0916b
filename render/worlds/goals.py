"""In the goals world, a goal is a flag until it is claimed, and then takes its holder's colour."""

from render.drawing import shapes
from render.drawing.box import Point
from render.drawing.canvas import Canvas
from render.drawing.shapes import Pen
from render.drawing.sprites import tile
from render.drawing.theme import Color, Theme, mix
from render.worlds.look import ARRIVED, Look, Sensed, Sprite
from sim.engine.layout import FULL_VIEW, NONE, Turn, view_of
from sim.worlds.building import AnyWorld
from sim.worlds.declarations import Thing
from sim.worlds.goals.world import Goals, Walker


class GoalsLook(Look):
    world = Goals

    def sprite(self, theme: Theme, thing: Thing, which: int, faint: bool = False) -> Sprite:
        return Sprite(free_goal, (theme,), self.label(thing, which), (0, -0.1), fills_cell=True)

    def sprite_in_play(
        self, theme: Theme, world: AnyWorld, thing: Thing, which: int, phase: float
    ) -> Sprite | None:
        for agent in world.agents:
            if agent.goal == which and _has_claimed(world, agent, phase):
                return Sprite(claimed_goal, (theme, theme.agents[agent.index]), fills_cell=True)
        return None

    def key(self, theme: Theme) -> list[tuple[str, Sprite]]:
        return [("free goal", Sprite(free_goal, (theme,))), ("claimed", Sprite(claim, (theme,)))]

    def decorate(
        self,
        canvas: Canvas,
        world: AnyWorld,
        agent: Walker,
        center: Point,
        size: float,
        phase: float,
    ) -> None:
        if _has_claimed(world, agent, phase):
            corner = center[0] + size * 0.28, center[1] - size * 0.28
            canvas.shape(claim, corner, size * 0.3, canvas.theme)

    def sensed(self, theme: Theme, world: AnyWorld, agent: Walker, turn: Turn) -> Sensed:
        seen = world.agents if view_of(turn.views, 0) == FULL_VIEW else [agent]
        return Sensed("the ringed cells", [each.cell_before for each in seen])


def _has_claimed(world: AnyWorld, agent: Walker, phase: float) -> bool:
    return agent.goal != NONE and (phase >= ARRIVED or agent.arrival < world.episode_step)


def free_goal(pen: Pen, theme: Theme) -> None:
    tile(pen, mix(theme.floor, theme.mark, 0.08), mix(theme.floor, theme.mark, 0.7))
    pen.stroke(theme.mark, [(-0.44, -0.58), (-0.44, 0.62)], 0.08)
    pen.polygon(
        theme.mark, [(-0.44, -0.58), (0.58, -0.58), (0.4, -0.2), (0.58, 0.18), (-0.44, 0.18)]
    )


def claimed_goal(pen: Pen, theme: Theme, color: Color) -> None:
    tile(pen, mix(theme.floor, color, 0.3), color)


def claim(pen: Pen, theme: Theme) -> None:
    pen.disc(theme.good, (0, 0), 1)
    shapes.tick(pen, theme.on_color)
