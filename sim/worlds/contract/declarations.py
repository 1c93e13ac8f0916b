"""What a world declares about itself. The rest of the program knows a world only by these."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, NamedTuple, TypeAlias, get_args

from sim.engine.grid import EAST, NORTH, SOUTH, WEST
from sim.engine.layout import AIM_CHANGED, EXPLORED, MAX_AGENTS, MAX_PARTIES, MOVED, SLIPPED
from sim.engine.senses import MAX_COPIES
from sim.support.errors import UserError, counted
from sim.worlds.contract.expectations import TEXT, WHOLE, WORDS, Expected, check_fields, list_of

SenseKey: TypeAlias = tuple[str, int]  # a sense's name and index
Shape = Literal["disc", "ring", "square", "diamond", "triangle", "star"]
Colour = Literal["yellow", "green", "red", "blue", "grey"]
NamesAgent = Literal["", "index", "value"]
VIEWS = ("full", "own", "tasks", "self")

_LIMIT = WHOLE._replace(words="a whole number (scale and round what has fractions)")
_VIEW = Expected(f"one of {', '.join(VIEWS)}", lambda given: given in VIEWS)
_AGENT = Expected('"index" or "value"', lambda given: given in get_args(NamesAgent))
_PACKING = Expected("two whole numbers", lambda given: given is None or _is_pair(given, WHOLE))
_SENSE_NAMES = list_of(
    'names, as in ["down", "right"]', lambda each: TEXT.fits(each) or _is_pair(each, TEXT)
)


class TooManyError(UserError):
    """A world declares more senses or tasks than there is room for."""


def _is_pair(given: object, first: Expected) -> bool:
    pair = given if isinstance(given, tuple) and len(given) == 2 else (None, None)
    return first.fits(pair[0]) and WHOLE.fits(pair[1])


class _Checked(type):
    """Checks each new declaration. An error in `__post_init__` would not name the user's line."""

    def __call__(cls, *arguments: Any, **options: Any) -> Any:
        made = super().__call__(*arguments, **options)
        made._check()
        return made


class _Declared(metaclass=_Checked):
    def _check(self) -> None:
        check_fields(self)


@dataclass(frozen=True)
class Action(_Declared):
    """An action of an agent. A world's last action is always legal, and replaces illegal ones."""

    name: str
    _: KW_ONLY
    did: str = ""  # as in "Why it went up"
    tried: str = ""  # as in "It tried to go up"
    keys: tuple[str, ...] = ()  # the keys that choose it: Up, Down, Left, Right or Enter
    heading: int | None = None  # the direction in which `World.move` takes the agent
    forward: bool = False  # it moves the agent in the direction that it faces
    turn: int = 0  # quarter turns clockwise


def _move(name: str, heading: int) -> Action:
    keys = (name.capitalize(),)
    return Action(name, did=f"went {name}", tried=f"go {name}", keys=keys, heading=heading)


MOVES = (
    *(_move("up", NORTH), _move("down", SOUTH), _move("left", WEST), _move("right", EAST)),
    Action("stay", did="stayed", keys=("Enter",)),
)


@dataclass(frozen=True)
class Thing(_Declared):
    """A thing can lie in a cell. If it has several `characters`, a map uses each only once."""

    name: str
    characters: str = ""  # that stand for it on a map; empty if only the rules put it down
    _: KW_ONLY
    shape: Shape = "disc"
    colour: Colour = "yellow"
    owned: bool = False  # it belongs to an agent and has its colour; a map has one for each agent
    plural: str = ""
    cluster: int = 1  # a random map puts this many side by side
    trace_of: str = ""  # the thing that leaves it behind, and that a person may put in its place

    @property
    def is_numbered(self) -> bool:
        """Say whether each such thing has an owner or a number."""
        return self.owned or len(self.characters) > 1

    def kinds(self, in_crowd: bool) -> int:
        """Return how many different codes it has in a cell."""
        if in_crowd and self.is_numbered:
            return MAX_AGENTS
        return MAX_PARTIES if self.owned else max(len(self.characters), 1)

    @property
    def many(self) -> str:
        """Return its name in the plural."""
        return self.plural or f"{self.name}s"


@dataclass(frozen=True)
class Sense(_Declared):
    """A sense is a whole number from `low` to `high` that an agent reads before it chooses."""

    name: str
    low: int
    high: int
    _: KW_ONLY
    index: int = 0  # tells apart senses that have the same name
    label: str = ""
    words: Sequence[str] = ()  # a word for each value
    # With "tasks", only the tasks that name it see it. "self" is for the agent's own condition.
    view: Literal["full", "own", "tasks", "self"] = "full"
    packing: tuple[int, int] | None = None  # how many bits it takes, and a bias to add first
    # Its `index` is an agent's number; or its highest values stand for the agents, in order.
    agent: NamesAgent = ""

    def _check(self) -> None:
        check_fields(self, low=_LIMIT, high=_LIMIT, view=_VIEW, packing=_PACKING, agent=_AGENT)
        if not -(2**31) <= self.low <= 0 <= self.high < 2**31:
            raise UserError(f"the range of {self.name} must hold 0, and lie within ±2³¹.")
        if not 0 <= self.index < MAX_COPIES:
            raise TooManyError(f"the index of {self.name} must be below {MAX_COPIES}.")

    @classmethod
    def one_of(
        cls,
        name: str,
        words: Sequence[str],
        *,
        index: int = 0,
        label: str = "",
        agent: NamesAgent = "",
    ) -> "Sense":
        WORDS.check(words, "one_of takes a name and")
        return cls(
            name, 0, len(words) - 1, index=index, label=label, words=tuple(words), agent=agent
        )

    @property
    def key(self) -> SenseKey:
        return self.name, self.index

    def describe(self, value: int) -> str:
        shown = dict(enumerate(self.words, self.low)).get(value, str(value).replace("-", "−"))
        return f"{self.label or self.name.replace('_', ' ')} {shown}"


@dataclass(frozen=True)
class Task(_Declared):
    """A task is a part of the job. It has its own view and reward, so it can have its own table."""

    name: str
    senses: Sequence[str | SenseKey]  # a name without an index stands for every index
    _: KW_ONLY
    goal: str = ""  # its name as a goal, if agents can aim for it; such tasks must come first
    agent: int | None = None  # the agent that it serves, if every agent has such a task

    def _check(self) -> None:
        check_fields(self, senses=_SENSE_NAMES)


@dataclass(frozen=True)
class Event(_Declared):
    """An event is something that can happen to an agent in a step."""

    name: str
    words: str  # as in "It picked up trash"
    _: KW_ONLY
    stops: bool = True  # it is offered as a breakpoint
    failure: bool = False  # it explains why the action did nothing


# The events of every world, by their bits. The inspector tells a world's own between the two.
MOVE_EVENTS = {SLIPPED: Event("slipped", "slipped"), MOVED: Event("moved", "moved", stops=False)}
CHOICE_EVENTS = {
    AIM_CHANGED: Event("aim-changed", "changed its aim"),
    EXPLORED: Event("exploring", "explored"),
}


@dataclass(frozen=True)
class Tally(_Declared):
    """A tally is a number that is counted for each agent, from 0 in each episode."""

    name: str
    label: str  # for the whole group's count
    each: str = ""  # the label for one agent's count, with {} for its letter; empty hides it
    _: KW_ONLY
    line: str = "{}"  # the name of one agent's line on a curve
    share: bool = False  # each agent's count is 0 or 1, and the group's count is the mean
    per: str = ""  # the name of another tally, if this tally is shown as a share of that


@dataclass(frozen=True)
class Gauge(_Declared):
    """A gauge is an agent's whole-number field that a breakpoint can watch falling."""

    name: str
    before: str  # the field that keeps its value from before the last step
    usual: int  # the level that the window suggests for a breakpoint


class Measure(NamedTuple):
    """A measure is one number that describes the result of a trained run."""

    name: str
    label: str
    share: bool = False  # shown as a percentage
    yes_or_no: bool = False  # it is 0 or 1 for each run, so its mean is a proportion

    def show(self, value: float) -> str:
        if self.share:
            return f"{value:.1%}"
        decimals = 0 if abs(value) >= 1000 else 1 if abs(value) >= 100 else 2
        return f"{value:,.{decimals}f}"


class Optimum(NamedTuple):
    """The fewest steps in which an episode could end."""

    steps: int | None  # None if no plan gives every agent a goal
    exact: bool  # if not, it is a lower bound

    def __str__(self) -> str:
        if self.steps is None:
            return "no plan gives every agent a goal"
        name = "best possible" if self.exact else "lower bound"
        return f"{name}: {counted(self.steps, 'step')}"
