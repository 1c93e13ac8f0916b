"""In Coins, the coin stands on its edge, in its owner's colour and with its owner's letter."""

from render.drawing.shapes import BLACK, Pen, corners
from render.drawing.theme import Color, Theme, mix
from render.worlds.look import Bearing, Look, Sensed, Sprite
from sim.engine import grid
from sim.engine.layout import FULL_VIEW, Agent, Turn
from sim.worlds.coins.world import Coins
from sim.worlds.contract.building import AnyWorld
from sim.worlds.contract.declarations import Thing

_FACE = -0.06  # the face lies left of the middle, to leave room for the edge
_NARROWED = 0.8
_GOLD = 244, 200, 84  # The gold rim makes a small coin look different from an agent.


class CoinsLook(Look):
    world = Coins

    def sprite(self, theme: Theme, thing: Thing, which: int, faint: bool = False) -> Sprite:
        # It is never faint, because all the values in an overlay are about this coin.
        style = (self.owner_color(theme, which),)
        return Sprite(coin, style, self.label(thing, which), (_FACE / 2, 0), key_size=25)

    def sensed(self, theme: Theme, world: AnyWorld, agent: Agent, turn: Turn) -> Sensed:
        seen = world.plan.sensing.read(turn.words, FULL_VIEW)
        row, column = grid.position(agent.cell_before)
        cell = grid.cell_at(row + seen["coin_down", 0], column + seen["coin_right", 0])
        bearing = Bearing(cell, self.owner_color(theme, seen["owner", 0]), "", "the coin")
        return Sensed(ringed=[agent.cell_before], bearings=[bearing])


def coin(pen: Pen, color: Color) -> None:
    def oval(fill: Color, x: float, radius: float) -> None:
        pen.polygon(fill, [(x + a * _NARROWED, b) for a, b in corners(64, radius)])

    edge, groove = mix(_GOLD, BLACK, 0.28), mix(_GOLD, BLACK, 0.5)
    for slice_ in range(8):
        oval(edge, _FACE + slice_ * 0.02, 0.56)
    for a, b in corners(28, 0.55)[2:13]:
        x = _FACE + a * _NARROWED
        pen.stroke(groove, [(x, b), (x + 0.13, b)], 0.025)
    oval(_GOLD, _FACE, 0.56)
    oval(groove, _FACE, 0.44)
    oval(color, _FACE + 0.01, 0.41)
    for x, y, size in [(0.56, -0.58, 0.2), (-0.64, 0.52, 0.12)]:
        pen.polygon(_GOLD, [(x + a, y + b) for a, b in corners(8, size, size * 0.28)])
