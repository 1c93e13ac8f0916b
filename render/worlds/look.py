"""The general look draws any world from its declarations. A world's own look extends it."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

from render.drawing import sprites
from render.drawing.box import Box, Point
from render.drawing.canvas import Canvas
from render.drawing.shapes import Shape
from render.drawing.theme import Color, Theme, mix
from sim.engine.layout import Turn, agent_label
from sim.records.record import Records
from sim.running.outcomes import headline_of
from sim.worlds.contract.base import World
from sim.worlds.contract.building import AnyWorld
from sim.worlds.contract.declarations import MOVES, Thing
from sim.worlds.contract.terrain import first_codes

ARRIVED = 0.6  # of a glide: what the step brought about shows from here on
ROOMY = 30  # cells this large have room for words
_FAINT = 0.35  # of its colour, for a thing under an overlay's arrows


class Sprite(NamedTuple):
    shape: Shape
    style: tuple[Any, ...]
    label: str = ""
    label_at: Point = 0, 0  # from the middle, in cells
    label_color: Color | None = None  # if it does not lie on the sprite's own colour
    fills_cell: bool = False
    label_size: float = 0.28  # in cells
    key_size: float = 17  # more for a shape that leaves much of its cell empty

    def draw(self, canvas: Canvas, center: Point, size: float) -> None:
        canvas.shape(self.shape, center, size, *self.style)
        if self.label:
            at = center[0] + size * self.label_at[0], center[1] + size * self.label_at[1]
            canvas.letter(self.label, at, max(size * self.label_size, 7.5), self.label_color)


class Bearing(NamedTuple):
    """A bearing is a line from an agent to something whose place it sensed."""

    cell: int
    color: Color
    name: str
    reading: str


class Sensed(NamedTuple):
    """This is what the senses overlay draws of an agent's last choice."""

    summary: str = ""  # without one, the senses are listed as the inspector words them
    ringed: Sequence[int] = ()  # cells
    framed: Sequence[int] = ()
    bearings: Sequence[Bearing] = ()


class Standing(NamedTuple):
    """This is how the episode stands, for the tally in large type."""

    words: str
    tokens: Sequence[tuple[Sprite, Color, int]] = ()  # so many of each; else, the scores are shown
    note: str = ""  # explains the tokens


def faded(theme: Theme, color: Color, faint: bool) -> Color:
    return mix(theme.floor, color, _FAINT) if faint else color


class Look:
    world: ClassVar[type[AnyWorld]]  # the one that a built-in look is for
    agents_are: ClassVar[str] = "agents"
    short_standing: ClassVar[bool] = False
    """Whether the words of its `standing` always leave half of a narrow line free."""
    ground: ClassVar[Sequence[str]] = ()
    """These things never change, and are drawn with the floor."""
    event_things: ClassVar[Mapping[str, str]] = {}
    """The thing whose picture stands for an event, where the two have different names."""

    def __init__(self, code: type[AnyWorld]) -> None:
        self.code = code
        self.facing = any(each.forward or each.turn for each in code.actions)
        # The thing that each content of a cell stands for, with its owner or number.
        self.things = {
            first + which: (thing, which)
            for thing, first in zip(code.legend, first_codes(code.legend), strict=False)
            for which in range(thing.kinds)
        }

    # Results

    def standing(self, theme: Theme, world: AnyWorld, agents: Records[Any]) -> Standing:
        """Return how the episode stands. The `agents` are those on show, during a glide too."""
        if self.code.describe_episode is not World.describe_episode:
            return Standing(world.describe_episode())
        tally = headline_of(world)
        if tally.name == "steps":
            return Standing(f"{world.episode_step:,} step{'s' * (world.episode_step != 1)}")
        parts = (
            each.score if tally.name == "reward" else world.tally(each, tally.name)
            for each in agents
        )
        name = tally.name.replace("_", " ").capitalize()
        return Standing(f"{name}: {sum(parts):,.6g}".replace("-", "−"))

    def unit(self, world: AnyWorld) -> str:
        """Return the word that follows a figure of the main measure."""
        return world.headline.replace("_", " ")

    def most(self, world: AnyWorld) -> float | None:
        """Return the highest that the main measure can be, if that is known."""
        return None

    # Things

    def sprite(self, theme: Theme, thing: Thing, which: int, faint: bool = False) -> Sprite:
        """Return a thing's picture. A `faint` one lies under an overlay."""
        named = {"yellow": theme.mark, "green": theme.good, "red": theme.bad, "blue": theme.heat}
        color = theme.agents[which] if thing.owned else named.get(thing.colour, theme.trash)
        style = thing.shape, faded(theme, color, faint), theme.floor
        ink = color if thing.shape == "ring" else None
        return Sprite(sprites.token, style, self.label(thing, which), label_color=ink, key_size=23)

    def sprite_in_play(
        self, theme: Theme, world: AnyWorld, agents: Records[Any], thing: Thing, which: int
    ) -> Sprite | None:
        """Return another picture for a thing, if the `agents` on show call for one."""
        return None

    def label(self, thing: Thing, which: int) -> str:
        if thing.owned:
            return agent_label(which)
        return thing.characters[which] if thing.kinds > 1 else ""

    def key(self, theme: Theme) -> list[tuple[str, Sprite]]:
        """Return the words and pictures that explain the board."""
        return [
            (each.name + ", in its owner's colour" * each.owned, self.sprite(theme, each, 0))
            for each in self.code.legend
        ]

    # Agents

    def draw_body(
        self, canvas: Canvas, center: Point, size: float, color: Color, angle: float
    ) -> None:
        if self.facing:
            canvas.shape(sprites.robot, center, size, canvas.theme, color, angle)
        else:
            canvas.shape(sprites.walker, center, size * 1.15, canvas.theme, color)

    def decorate(
        self, canvas: Canvas, world: AnyWorld, agent: Any, center: Point, size: float, phase: float
    ) -> None:
        """Draw whatever an agent carries or wears."""

    def gauge_bar(self, center: Point, size: float) -> Box | None:
        """Return where `decorate` draws an agent's first gauge, if it does."""
        return None

    def is_spent(self, agent: Any) -> bool:
        """Say whether an agent can do no more in this episode. It is then drawn dim."""
        return False

    def was_blocked(self, world: AnyWorld, agent: Any) -> bool:
        """Say whether an agent ran into something in the last step."""
        return any(each.failure for each in world.happened(agent))

    def sensed(self, theme: Theme, world: AnyWorld, agent: Any, turn: Turn) -> Sensed:
        """Return what an agent sensed as it made its last choice."""
        return Sensed(ringed=[agent.cell_before])

    def steering(self) -> str:
        """Say what the keys do while a person steers, where a list of them would read badly."""
        return "The arrows move it, and Enter waits" * (tuple(self.code.actions) == MOVES)
