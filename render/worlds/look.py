"""The general look draws any world from its declarations. A world's own look extends it."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pygame
from numpy.typing import NDArray

from render.drawing import shapes
from render.drawing.box import Box, Point
from render.drawing.canvas import Canvas
from render.drawing.shapes import Shape
from render.drawing.theme import Color, Theme, mix
from sim.engine.layout import Turn, agent_label
from sim.records.record import Records
from sim.running.outcomes import headline_of
from sim.support.errors import counted
from sim.worlds.contract.base import World, has_bumped
from sim.worlds.contract.building import AnyWorld
from sim.worlds.contract.declarations import MOVES, Thing
from sim.worlds.contract.maps import first_codes

ARRIVED = 0.6  # When an agent has glided this share of the way, the step's effects are shown.
ROOMY = 30  # Cells of this size have room for words.
_FAINT = 0.35  # A thing under an overlay's arrows keeps this share of its colour.


class Sprite(NamedTuple):
    """A sprite is the picture of a thing: a shape, that shape's arguments, and perhaps a label."""

    shape: Shape
    style: tuple[Any, ...]
    label: str = ""
    label_at: Point = 0, 0  # from the middle, in cells
    label_color: Color | None = None  # None suits a label on top of the sprite's own colour
    fills_cell: bool = False
    label_size: float = 0.28  # in cells
    key_size: float = 17  # its size in the board's key

    def draw(self, canvas: Canvas, center: Point, size: float) -> None:
        canvas.shape(self.shape, center, size, *self.style)
        if self.label:
            at = center[0] + size * self.label_at[0], center[1] + size * self.label_at[1]
            canvas.letter(self.label, at, max(size * self.label_size, 7.5), self.label_color)


class Figure(NamedTuple):
    """A figure is an agent as it is drawn in one frame, perhaps between two cells."""

    agent: Any
    center: Point
    size: float
    angle: float
    dim: bool


class Bearing(NamedTuple):
    """A bearing is a line from an agent to something whose place it sensed."""

    cell: int
    color: Color
    name: str
    reading: str


class Sensed(NamedTuple):
    """This is what the senses overlay draws of an agent's last choice."""

    summary: str = ""  # if this is empty, the inspector's words are used
    ringed: Sequence[int] = ()  # cells
    framed: Sequence[int] = ()
    bearings: Sequence[Bearing] = ()


class Standing(NamedTuple):
    """A standing is the result of the episode so far, which Watch shows in large type."""

    words: str
    tokens: Sequence[tuple[Sprite, Color, int]] = ()  # icons and their counts, in place of scores
    note: str = ""  # explains the tokens


def tallies(world: AnyWorld, agents: Records[Any], name: str) -> NDArray[np.float64]:
    """Return each agent's count so far in this episode."""
    return agents["tallies"][:, [each.name for each in world.tallies].index(name)]


def faded(theme: Theme, color: Color, faint: bool) -> Color:
    return mix(theme.floor, color, _FAINT) if faint else color


class Look:
    world: ClassVar[type[AnyWorld]]  # the built-in world that this look is for
    agents_noun: ClassVar[str] = "agents"  # what the window's hints call the agents
    spent_event: ClassVar[str] = (
        ""  # the adjective for a spent agent, which names its event and field
    )
    short_standing: ClassVar[bool] = False  # whether a standing always fits half of a narrow line
    fixed_things: ClassVar[Sequence[str]] = ()  # these never change, and are drawn with the floor
    event_things: ClassVar[Mapping[str, str]] = {}  # for an event, the thing that is its icon

    def __init__(self, world_class: type[AnyWorld]) -> None:
        self.world_class, legend = world_class, world_class.legend
        self.agents_turn = any(each.forward or each.turn for each in world_class.actions)
        usual = first_codes(legend, in_crowd=False)
        self.codes: tuple[int, ...] = getattr(world_class, "_CODES", usual)
        self.shows_owners = self.codes == usual  # A crowd has too many for a colour and a label.
        # For each code that a cell can hold: the thing, and its owner or number.
        self.things = {
            code: (thing, code - first)
            for thing, (first, last) in zip(legend, pairwise(self.codes), strict=True)
            for code in range(first, last)
        }

    def alike(self, codes: NDArray[Any]) -> NDArray[Any]:
        """Return cells' codes, with one code for all the things that are drawn alike."""
        if self.shows_owners:
            return codes
        firsts = np.array([*range(self.codes[0]), *self.codes])
        return np.asarray(np.repeat(firsts[:-1], np.diff(firsts))[codes])

    # Results

    def standing(
        self, theme: Theme, world: AnyWorld, agents: Records[Any], colors: Sequence[Color]
    ) -> Standing:
        """Return the result so far, given the `agents` as they are now shown, and their colours."""
        if self.world_class.describe_episode is not World.describe_episode:
            return Standing(world.describe_episode())
        name = headline_of(world).name
        if name == "steps":
            return Standing(counted(world.episode_step, "step"))
        total = (agents["score"] if name == "reward" else tallies(world, agents, name)).sum()
        return Standing(f"{name.replace('_', ' ').capitalize()}: {total:,.6g}".replace("-", "−"))

    def unit(self, world: AnyWorld) -> str:
        """Return the unit of the main measure, such as "pieces"."""
        return world.headline.replace("_", " ")

    def upper_bound(self, world: AnyWorld) -> float | None:
        """Return the highest that the main measure can be, if that is known."""
        return None

    def contested(self, world: AnyWorld) -> tuple[list[int], list[int]]:
        """Return the agents that have yielded a near goal, and those that have taken one."""
        return [], []

    # Things

    def sprite(self, theme: Theme, thing: Thing, which: int, faint: bool = False) -> Sprite:
        """Return a thing's picture. A `faint` one lies under an overlay."""
        named = {"yellow": theme.mark, "green": theme.good, "red": theme.bad, "blue": theme.heat}
        color = named.get(thing.colour, theme.trash)
        color = self.owner_color(theme, which) if thing.owned else color
        style = thing.shape, faded(theme, color, faint), theme.floor
        ink = color if thing.shape == "ring" else None
        return Sprite(shapes.token, style, self.label(thing, which), label_color=ink, key_size=23)

    def sprite_in_play(
        self, theme: Theme, agents: Records[Any], thing: Thing, which: int
    ) -> Sprite | None:
        """Return a picture that shows what the agents have done to a thing, if there is one."""
        return None

    def owner_color(self, theme: Theme, owner: int) -> Color:
        return theme.agents[owner] if self.shows_owners else theme.muted

    def label(self, thing: Thing, which: int) -> str:
        if not self.shows_owners:
            return ""
        if thing.owned:
            return agent_label(which)
        return thing.characters[which] if thing.is_numbered else ""

    def key(self, theme: Theme) -> list[tuple[str, Sprite]]:
        """Return the words and pictures that explain the board."""
        note = ", in its owner's colour" if self.shows_owners else ""
        return [
            (each.name + note if each.owned else each.name, self.sprite(theme, each, 0))
            for each in self.world_class.legend
        ]

    # Agents

    def body(self, canvas: Canvas, size: float, color: Color, angle: float) -> pygame.Surface:
        """Return the picture of an agent."""
        if self.agents_turn:
            return canvas.picture(shapes.robot, size, canvas.theme, color, angle)
        return canvas.picture(shapes.walker, size * 1.15, canvas.theme, color)

    def draw_body(
        self, canvas: Canvas, center: Point, size: float, color: Color, angle: float
    ) -> None:
        canvas.stamp(self.body(canvas, size, color, angle), center)

    def load(self, theme: Theme, agents: Records[Any]) -> tuple[Sprite, list[int]] | None:
        """Return what `decorate` shows from afar: an icon, and the agents that carry it."""
        return None

    def decorate(self, canvas: Canvas, world: AnyWorld, figure: Figure, phase: float) -> None:
        """Draw whatever an agent carries or wears."""

    def gauge_bar(self, center: Point, size: float) -> Box | None:
        """Return where `decorate` draws an agent's first gauge, if it does."""
        return None

    def is_spent(self, agent: Any) -> bool:
        """Say whether an agent can do no more in this episode. It is then drawn dim."""
        return bool(self.spent_event and agent[self.spent_event])

    def spent(self, agents: Records[Any]) -> NDArray[np.bool_]:
        """Return `is_spent` for every agent."""
        return np.asarray(agents[self.spent_event] if self.spent_event else [0] * len(agents), bool)

    def was_blocked(self, world: AnyWorld, agent: Any) -> bool:
        """Say whether an agent ran into something in the last step."""
        return has_bumped(world, agent) or any(each.failure for each in world.happened(agent))

    def sensed(self, theme: Theme, world: AnyWorld, agent: Any, turn: Turn) -> Sensed:
        """Return what an agent sensed as it made its last choice."""
        return Sensed(ringed=[agent.cell_before])

    def steering_help(self) -> str:
        """Say which keys steer an agent. If this is empty, the window lists the actions."""
        usual = tuple(self.world_class.actions) == MOVES
        return "The arrows move it, and Enter waits" if usual else ""
