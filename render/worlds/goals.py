"""In the goals world, a goal is a flag until it is claimed, and then takes its holder's colour."""

from collections import Counter
from collections.abc import Sequence
from itertools import compress
from typing import cast

from render.drawing.canvas import Canvas
from render.drawing.shapes import Pen, tick, tile
from render.drawing.theme import Color, Theme, mix
from render.worlds.look import Figure, Look, Sensed, Sprite, Standing
from sim.engine.grid import cell_at
from sim.engine.layout import FULL_VIEW, NONE, Turn, view_of
from sim.records.record import Records
from sim.support.errors import counted
from sim.worlds.contract.building import AnyWorld
from sim.worlds.contract.declarations import Thing
from sim.worlds.goals.world import Goals, Walker


class GoalsLook(Look):
    world = Goals

    def sprite(self, theme: Theme, thing: Thing, which: int, faint: bool = False) -> Sprite:
        return Sprite(free_goal, (theme,), self.label(thing, which), (0, -0.1), fills_cell=True)

    def sprite_in_play(
        self, theme: Theme, agents: Records[Walker], thing: Thing, which: int
    ) -> Sprite | None:
        for agent in agents if self.shows_owners else ():  # A crowd's claimed goals are gone.
            if agent.goal == which:
                style, label = (theme, theme.agents[agent.index]), self.label(thing, which)
                # The number moves to a corner, where the agent does not hide it.
                return Sprite(claimed_goal, style, label, (-0.36, -0.35), theme.text, True, 0.2)
        return None

    def contested(self, world: AnyWorld) -> tuple[list[int], list[int]]:
        return cast(Goals, world).contested()

    def standing(
        self, theme: Theme, world: AnyWorld, agents: Records[Walker], colors: Sequence[Color]
    ) -> Standing:
        done = list(compress(colors, agents["goal"] != NONE))
        flags = Counter([*done, *[theme.line] * (len(agents) - len(done))])
        words = f"{len(done)} of {len(agents)} {'has' if len(done) == 1 else 'have'} a goal"
        if len(agents) == 1:
            words = f"{counted(world.episode_step, 'step')} {'to a goal' if done else 'so far'}"
        elif world.over and (len(done) == len(agents) or not world.terminated):
            words = world.describe_episode()
        return Standing(
            words, [(Sprite(flag, (each,)), each, many) for each, many in flags.items()]
        )

    def key(self, theme: Theme) -> list[tuple[str, Sprite]]:
        return [("free goal", Sprite(free_goal, (theme,))), ("claimed", Sprite(claim, (theme,)))]

    def decorate(self, canvas: Canvas, world: AnyWorld, figure: Figure, phase: float) -> None:
        agent, center, size, _, _ = figure
        if agent.goal != NONE:
            corner = center[0] + size * 0.28, center[1] - size * 0.28
            canvas.shape(claim, corner, size * 0.3, canvas.theme)

    def sensed(self, theme: Theme, world: AnyWorld, agent: Walker, turn: Turn) -> Sensed:
        if view_of(turn.views, 0) != FULL_VIEW:
            return Sensed("" if world.is_crowd else "the ringed cells", [agent.cell_before])
        seen, parties = world.plan.sensing.read(turn.words, FULL_VIEW), range(world.party_count)
        cells = [cell_at(seen["agent_row", each], seen["agent_column", each]) for each in parties]
        return Sensed("the ringed cells", cells)


def free_goal(pen: Pen, theme: Theme) -> None:
    tile(pen, mix(theme.floor, theme.mark, 0.08), mix(theme.floor, theme.mark, 0.7))
    flag(pen, theme.mark)


def flag(pen: Pen, color: Color) -> None:
    pen.stroke(color, [(-0.44, -0.58), (-0.44, 0.62)], 0.08)
    pen.polygon(color, [(-0.44, -0.58), (0.58, -0.58), (0.4, -0.2), (0.58, 0.18), (-0.44, 0.18)])


def claimed_goal(pen: Pen, theme: Theme, color: Color) -> None:
    tile(pen, mix(theme.floor, color, 0.3), color)


def claim(pen: Pen, theme: Theme) -> None:
    pen.disc(theme.good, (0, 0), 1)
    tick(pen, theme.on_color)
