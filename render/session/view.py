"""A view says what is being looked at. Nothing in it changes a run."""

from dataclasses import dataclass, field, replace

from render.drawing.box import Point
from render.drawing.theme import DEFAULT_THEME, Theme
from render.session.study import Study
from sim.history.replay import RECENT_EPISODES
from sim.inspection.browser import Order
from sim.running.simulation import Simulation
from sim.support.errors import known_name

WATCH, COMPARE, DEBUG = WINDOW_LAYOUTS = "watch", "compare", "debug"
BOARD, SIDE_BY_SIDE = "board", "side-by-side"  # for slides
LAYOUTS = (*WINDOW_LAYOUTS, BOARD, SIDE_BY_SIDE)
# How much a picture or a clip takes in. Only the first has the controls.
WINDOW, LAYOUT, BOARDS, CURVE = FRAMINGS = "window", "layout", "board", "curve"
TEXT_SCALES = (0.8, 0.9, 1.0, 1.1, 1.2, 1.3)
TABS = "Why", "Update", "Settings", "Strategy", "Curve"
WHY, UPDATE, SETTINGS, STRATEGY, LEARNING = TABS
STEP, RIGHT, LIFE, HABITS, TABLES = PAGES = "this-step", "right", "life", "habits", "tables"
OFF, VALUES, ROUTES, SENSES = OVERLAYS = "off", "values", "routes", "senses"
SIDES = ("left", "right")


def layout_named(given: object) -> str:
    """Return a layout. Storyboards may call the one with every panel "everything"."""
    name = known_name("layout", given, [*LAYOUTS, "everything"])
    return name if name in LAYOUTS else DEBUG


def overlay_named(given: object) -> str:
    """Return an overlay. Storyboards may call the routes "visits"."""
    return ROUTES if given == "visits" else known_name("overlay", given, OVERLAYS)


def board_name(number: int, count: int) -> str:
    """Return the short name of one of `count` boards: its side if there are two."""
    return SIDES[number] if count == 2 else f"#{number + 1}"


def describe_board(number: int, count: int) -> str:
    name = board_name(number, count)
    return f"the {name} side" if count == 2 else f"board {name}"


@dataclass
class Camera:
    zoom: float = 1.0
    center: Point = (0.5, 0.5)  # as fractions of the map's width and height


@dataclass
class View:
    theme: Theme = DEFAULT_THEME
    layout: str = DEBUG
    text_scale: float = 1.0
    auto_train: bool = True  # a swap trains its learner as a time-lapse
    shows_aims: bool = True  # in Watch, where a learner has them; else, who works for whom
    saw_pay_for_others: bool = False  # so Watch's arrows show earnings, and not weights
    agent: int = 0  # in the inspector and the overlay
    only_that_agent: bool = False  # whom a swap applies to
    page: str = STEP  # of Debug
    tab: str = WHY
    study: Study | None = None  # on the page of a value's life; else, what it has just chosen by
    episodes: int | tuple[int, int] = RECENT_EPISODES  # how many of the latest, or which
    browsed: str = ""  # the table on the page of tables
    order: Order = "visits"
    first_row: int = 0  # of a list that is scrolled
    of_the_world: bool = False  # whose settings are listed; else, the learner's
    touching: bool = False  # a click on the board puts a thing down or takes it away
    thing: str = ""
    overlay: str = OFF
    table: int | None = None  # in the overlay and the Update tab; else, whichever decides
    action_page: int = 0  # in the inspector, where the actions do not all fit
    camera: Camera = field(default_factory=Camera)
    zoomed_steps: tuple[int, int] | None = None  # of the timeline; else, all of it
    zoomed_at: int = 0  # the step at the time: the zoom stays put until the run moves on
    range_start: int | None = None
    range_end: int | None = None
    caption: str | None = None  # shown in place of the guide line
    only: str = WINDOW
    title_card: str = ""

    @property
    def for_a_hall(self) -> bool:
        """Say whether its layout is one with large type and many seeds."""
        return self.layout in (WATCH, COMPARE)

    def of_board(self, simulation: Simulation) -> "View":
        """Return the view for a board, which may have fewer agents than the current one."""
        last = len(simulation.agents) - 1
        return self if self.agent <= last else replace(self, agent=last)

    def follow(self, other: "View") -> None:
        """Take over all that belongs to the window, and not to one run."""
        self.look_like(other)
        self.layout, self.auto_train = other.layout, other.auto_train

    def look_like(self, other: "View") -> None:
        self.theme, self.text_scale = other.theme, other.text_scale
