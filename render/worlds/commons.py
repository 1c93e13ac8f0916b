"""In the commons, a tree bears an apple, is bare and green, or has died with its grove."""

from render.drawing.shapes import Pen
from render.drawing.theme import Color, Theme, mix
from render.worlds.look import Look, Sensed, Sprite, faded
from sim.engine import grid
from sim.engine.layout import Agent, Turn
from sim.worlds.commons.world import HEADINGS, Commons
from sim.worlds.contract.building import AnyWorld
from sim.worlds.contract.declarations import Thing

_BARK = 150, 111, 76
_LEAF = 62, 158, 92
_APPLE = 232, 62, 58
_WHITE = 255, 255, 255
_CROWN = ((0, -0.36), 0.42), ((-0.36, -0.06), 0.38), ((0.36, -0.06), 0.38), ((0, 0.02), 0.4)


class CommonsLook(Look):
    world = Commons

    def unit(self, world: AnyWorld) -> str:
        one_each = world.setting("apple_reward") == 1 and not world.setting("step_reward")
        return "apples" if world.headline == "reward" and one_each else super().unit(world)

    def sprite(self, theme: Theme, thing: Thing, which: int, faint: bool = False) -> Sprite:
        bark, leaf = faded(theme, _BARK, faint), faded(theme, _LEAF, faint)
        if thing.name == "apple":
            return Sprite(apple_tree, (bark, leaf, faded(theme, _APPLE, faint)), key_size=22)
        if thing.name == "bare tree":
            return Sprite(tree, (bark, mix(theme.floor, leaf, 0.6)), key_size=22)
        return Sprite(dead_tree, (mix(bark, theme.wall, 0.5),), key_size=22)

    def sensed(self, theme: Theme, world: AnyWorld, agent: Agent, turn: Turn) -> Sensed:
        return Sensed(framed=[grid.neighbour(agent.cell_before, each) for each in HEADINGS])


def tree(pen: Pen, bark: Color, leaf: Color) -> None:
    pen.polygon(bark, [(-0.08, 0.2), (0.08, 0.2), (0.14, 0.78), (-0.14, 0.78)])
    for center, radius in _CROWN:
        pen.disc(leaf, center, radius)


def apple_tree(pen: Pen, bark: Color, leaf: Color, fruit: Color) -> None:
    tree(pen, bark, leaf)
    # The pale rim shows the apple to people who cannot tell red from green.
    for color, radius in (mix(leaf, _WHITE, 0.75), 0.3), (fruit, 0.25):
        for side in -1, 1:
            pen.disc(color, (side * 0.05, -0.08), radius)
    pen.stroke(bark, [(0, -0.3), (0.06, -0.48)], 0.07)
    pen.disc(mix(fruit, _WHITE, 0.6), (-0.14, -0.17), 0.055)


def dead_tree(pen: Pen, bark: Color) -> None:
    pen.polygon(bark, [(-0.06, -0.1), (0.06, -0.1), (0.14, 0.78), (-0.14, 0.78)])
    pen.stroke(bark, [(0, 0), (0.03, -0.5)], 0.1)
    pen.stroke(bark, [(0, 0.28), (-0.32, 0), (-0.38, -0.3)], 0.09)
    pen.stroke(bark, [(0, 0.08), (0.3, -0.14), (0.42, -0.42)], 0.09)
