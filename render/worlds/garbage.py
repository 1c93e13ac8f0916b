"""In the garbage world, robots with energy bars carry bags to collecting places."""

from collections import Counter
from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from render.drawing import widgets
from render.drawing.box import Box, Point
from render.drawing.canvas import Canvas
from render.drawing.shapes import Pen, tile
from render.drawing.theme import Color, Theme, mix
from render.worlds.look import (
    ROOMY,
    Bearing,
    Figure,
    Look,
    Sensed,
    Sprite,
    Standing,
    faded,
    tallies,
)
from sim.engine import grid
from sim.engine.layout import Turn
from sim.records.record import Records
from sim.worlds.contract.building import AnyWorld
from sim.worlds.contract.declarations import Thing
from sim.worlds.garbage.senses import SIDES, direction
from sim.worlds.garbage.world import Garbage, Robot

_PLACE = "collecting place"
_MOST_BAGS = 3
# Where a robot carries its bags, for each heading. They cover neither its eyes, letter nor bar.
_BAG_SPOTS = (
    ((-0.37, -0.2), (0.37, -0.2), (0.37, 0.12)),
    ((-0.34, -0.34), (-0.04, -0.4), (-0.4, 0.02)),
    ((-0.16, -0.38), (0.16, -0.38), (0.4, -0.14)),
    ((0.34, -0.34), (0.04, -0.4), (0.4, 0.02)),
)
_BIN_HOLDS = 12
_PULSES = 8
_BOLT = [(0.16, -0.6), (-0.36, 0.1), (-0.04, 0.1), (-0.16, 0.6), (0.36, -0.12), (0.04, -0.12)]


class GarbageLook(Look):
    world = Garbage
    agents_noun = "robots"
    spent_event = "stranded"
    short_standing = True
    fixed_things = ("charger",)
    event_things: ClassVar = {"pick-up": "trash", "charged": "charger"}

    def sprite(self, theme: Theme, thing: Thing, which: int, faint: bool = False) -> Sprite:
        if thing.name == "trash":
            return Sprite(trash, (theme, faded(theme, theme.trash, faint)))
        if thing.name == "charger":
            return Sprite(charger, (theme,), fills_cell=True)
        return self._bin(theme, thing, which, ())

    def sprite_in_play(
        self, theme: Theme, agents: Records[Robot], thing: Thing, which: int
    ) -> Sprite | None:
        if not (thing.owned and self.shows_owners):
            return None
        brought = agents["brought"][:, which].tolist()
        return self._bin(theme, thing, which, _pieces(theme, brought))

    def _bin(self, theme: Theme, thing: Thing, which: int, pieces: tuple[Color, ...]) -> Sprite:
        if not self.shows_owners:
            return Sprite(plain_place, (theme,), fills_cell=True)
        style, letter = (theme, theme.agents[which], pieces), self.label(thing, which)
        return Sprite(bin_tile, style, letter, (0.3, -0.3), fills_cell=True, label_size=0.26)

    def key(self, theme: Theme) -> list[tuple[str, Sprite]]:
        legend = self.world_class.legend
        bag, plug, box = ((each.name, self.sprite(theme, each, 0)) for each in legend)
        return [bag, box, plug, ("energy", Sprite(energy, (theme,)))]

    def standing(
        self, theme: Theme, world: AnyWorld, agents: Records[Robot], colors: Sequence[Color]
    ) -> Standing:
        count, brought = round(tallies(world, agents, "delivered").sum()), Counter[Color]()
        for color, pieces in zip(colors, agents["brought"].sum(axis=1).tolist(), strict=False):
            brought[color] += pieces
        in_order = sorted(brought.items()) if world.is_crowd else brought.items()
        # A run from an older file does not say who brought what before it was saved.
        counts = [*in_order, (theme.trash, count - brought.total())]
        words = f"{count:,} delivered"
        if not world.setting("regrow"):
            gathered = tallies(world, world.agents, "delivered") + world.agents["held"]
            whole = round(gathered.sum()) + int(np.count_nonzero(world.contents == self.codes[0]))
            words = f"{count:,} of {whole:,} delivered"
            counts.append((theme.line, whole - count))
        tokens = [(Sprite(trash, (theme, color)), color, many) for color, many in counts]
        return Standing(words, tokens, "coloured by who brought it")

    def unit(self, world: AnyWorld) -> str:
        return "pieces" if world.headline == "delivered" else super().unit(world)

    def upper_bound(self, world: AnyWorld) -> float | None:
        limited = world.headline == "delivered" and not world.setting("regrow")
        return world.starting_count("trash") if limited else None

    def decorate(self, canvas: Canvas, world: AnyWorld, figure: Figure, phase: float) -> None:
        agent, center, size, _, _ = figure
        theme, (x, y) = canvas.theme, center
        if any(each.name == "charged" for each in world.happened(agent)):
            canvas.shape(charging, center, size * 1.3, theme, round(phase * _PULSES) / _PULSES)
        bar = self.gauge_bar(center, size)
        color = theme.mark if agent.energy < world.setting("low_energy") else theme.good
        widgets.meter(canvas, bar, agent.energy / world.setting("energy"), color)
        bags = agent.held if agent.held <= _MOST_BAGS else 1
        spots = [(x + size * across, y + size * down) for across, down in _BAG_SPOTS[agent.heading]]
        for spot in spots[:bags]:
            canvas.shape(carried, spot, size * 0.6, theme)
        if agent.held > bags and size >= ROOMY:
            canvas.letter(str(agent.held), (spots[0][0], spots[0][1] + size * 0.04), size * 0.2)

    def load(self, theme: Theme, agents: Records[Robot]) -> tuple[Sprite, list[int]]:
        return Sprite(carried, (theme,)), np.flatnonzero(agents["held"]).tolist()

    def gauge_bar(self, center: Point, size: float) -> Box:
        return Box.around((center[0], center[1] + size * 0.44), size * 0.72, max(size * 0.1, 2.5))

    def was_blocked(self, world: AnyWorld, agent: Robot) -> bool:
        return any(each.name in ("hit-wall", "blocked") for each in world.happened(agent))

    def sensed(self, theme: Theme, world: AnyWorld, agent: Robot, turn: Turn) -> Sensed:
        cell, heading = agent.cell_before, agent.heading_before
        targets = [(agent.trash_before, theme.trash, "trash")]
        targets.append((world.nearest(cell, "charger"), theme.good, "charger"))
        places = [grid.cell_at(*each) for each in world.layout.goals]
        if world.is_crowd:
            places = [places[agent.index], world.nearest(cell, _PLACE, places[agent.index])]
        for party, place in enumerate(places):
            targets.append((place, self.owner_color(theme, party), world.goal_name(party)))
        return Sensed(
            f"four cells, and each thing's side as it faced {grid.HEADING_NAMES[heading]}",
            framed=[grid.neighbour(cell, way) for way in range(4)],
            bearings=[Bearing(*each, SIDES[direction(cell, heading, each[0])]) for each in targets],
        )

    def steering_help(self) -> str:
        return "↑ goes forward, ← and → turn, and Enter waits"


def trash(pen: Pen, theme: Theme, color: Color) -> None:
    pen.disc(color, (0, 0.14), 0.42)
    pen.slab(color, (-0.43, 0.08), (0.43, 0.56), 0.2)
    pen.polygon(color, [(-0.25, -0.55), (0, -0.47), (0.25, -0.55), (0.1, -0.24), (-0.1, -0.24)])
    pen.stroke(mix(color, theme.floor, 0.7), [(-0.12, -0.29), (0.12, -0.29)], 0.06)


def charger(pen: Pen, theme: Theme) -> None:
    tile(pen, mix(theme.floor, theme.good, 0.14), theme.good)
    pen.polygon(theme.good, _BOLT)


def charging(pen: Pen, theme: Theme, pulse: float) -> None:
    """Draw a ring that closes in on a robot, and a bolt beside its energy bar."""
    pen.disc(theme.good, (0, 0), 1 - 0.24 * pulse, 0.03 + 0.04 * pulse)
    pen.disc(theme.background, (-0.62, 0.5), 0.27)
    pen.polygon(theme.good, [(-0.62 + x * 0.42, 0.5 + y * 0.42) for x, y in _BOLT])


def _pieces(theme: Theme, brought: list[int]) -> tuple[Color, ...]:
    """Return the colour of each piece in a place. A full place shows the robots' shares."""
    colors = [theme.agents[robot] for robot, count in enumerate(brought) for _ in range(count)]
    shown = min(len(colors), _BIN_HOLDS)
    return tuple(colors[int((each + 0.5) * len(colors) / shown)] for each in range(shown))


def bin_tile(pen: Pen, theme: Theme, color: Color, pieces: tuple[Color, ...]) -> None:
    tile(pen, mix(theme.floor, color, 0.16), color)
    sides = [(-0.62, -0.42), (-0.5, 0.74), (0.5, 0.74), (0.62, -0.42)]
    pen.polygon(mix(theme.floor, theme.background, 0.7), sides)
    for number, piece in enumerate(pieces):
        row, column = divmod(number, 3)
        pen.disc(piece, ((column - 1) * (0.29 + 0.015 * row), 0.53 - row * 0.27), 0.135)
    pen.stroke(color, sides, 0.09)
    pen.stroke(color, [(-0.72, -0.5), (0.72, -0.5)], 0.11)
    pen.stroke(color, [(-0.18, -0.66), (0.1, -0.66)], 0.11)
    pen.disc(color, (0.6, -0.6), 0.36)


def plain_place(pen: Pen, theme: Theme) -> None:
    """Draw a place that stays in the background, as a crowd has many."""
    edge = mix(theme.floor, theme.muted, 0.75)
    tile(pen, mix(theme.floor, theme.background, 0.6), mix(theme.floor, theme.muted, 0.45))
    pen.stroke(edge, [(-0.42, -0.36), (-0.32, 0.52), (0.32, 0.52), (0.42, -0.36)], 0.12)
    pen.stroke(edge, [(-0.54, -0.42), (0.54, -0.42)], 0.14)


def carried(pen: Pen, theme: Theme) -> None:
    pen.disc(theme.floor, (0, 0.14), 0.53)
    trash(pen, theme, theme.trash)


def energy(pen: Pen, theme: Theme) -> None:
    pen.stroke(theme.line, [(-0.8, 0), (0.8, 0)], 0.4)
    pen.stroke(theme.good, [(-0.8, 0), (0.25, 0)], 0.4)
