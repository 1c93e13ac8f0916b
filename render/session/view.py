"""A view says what is being looked at. Nothing in it changes a run."""

from dataclasses import dataclass, field

from render.drawing.box import Point
from render.drawing.theme import DEFAULT_THEME, Theme

EVERYTHING, BOARD, SIDE_BY_SIDE = LAYOUTS = "everything", "board", "side-by-side"
WHY, UPDATE, SETTINGS, STRATEGY = TABS = "Why", "Update", "Settings", "Strategy"
OFF, VALUES, VISITS, SENSES = OVERLAYS = "off", "values", "visits", "senses"
SIDES = ("left", "right")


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
    layout: str = EVERYTHING
    agent: int = 0  # in the inspector and the overlay
    only_that_agent: bool = False  # whom a swap applies to
    tab: str = WHY
    overlay: str = OFF
    table: int | None = None  # in the overlay and the Update tab; else, whichever decides
    action_page: int = 0  # in the inspector, where the actions do not all fit
    camera: Camera = field(default_factory=Camera)
    zoomed_steps: tuple[int, int] | None = None  # of the timeline; else, all of it
    zoomed_at: int = 0  # the step at the time: the zoom stays put until the run moves on
    range_start: int | None = None
    range_end: int | None = None
    caption: str | None = None  # shown in place of the guide line
    title_card: str = ""
    dragging_from: Point = (0.0, 0.0)
