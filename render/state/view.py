"""A view records what is being looked at. Nothing in it changes a run."""

from bisect import bisect_left
from copy import copy
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from render.drawing.box import Point
from render.drawing.theme import DEFAULT_THEME, Theme
from render.drawing.widgets import Scroll
from render.state.tracked_value import TrackedValue
from sim.history.comparison import Comparison
from sim.history.playhead import LogEntry
from sim.history.timeline import Timeline
from sim.inspection.questions.tables import Order
from sim.inspection.replays.stretches import RECENT_EPISODES
from sim.running.edits import Agents
from sim.running.simulation import Simulation
from sim.support.errors import known_name

WATCH, COMPARE, DEBUG = WINDOW_LAYOUTS = "watch", "compare", "debug"
BOARD, SIDE_BY_SIDE = "board", "side-by-side"  # for slides
STAGE = "stage"  # for lessons and films
LAYOUTS = (*WINDOW_LAYOUTS, BOARD, SIDE_BY_SIDE, STAGE)
# A framing says how much a picture or a clip takes in. Only the first has the controls.
WINDOW, LAYOUT, BOARDS, CURVE = FRAMINGS = "window", "layout", "board", "curve"
TEXT_SCALES = (0.8, 0.9, 1.0, 1.1, 1.2, 1.3)
TABS = "Why", "Settings", "Strategy", "Curve"
WHY, SETTINGS, STRATEGY, LEARNING = TABS
STEP, RIGHT, LIFE = "this-step", "right", "life"  # the pages of Debug that commands turn to
OFF, VALUES, ROUTES, SENSES = OVERLAYS = "off", "values", "routes", "senses"

EASE_SECONDS = 1.0  # A move of the camera takes this long.
_FEWEST_VISIBLE_STEPS = 20
SIDES = ("left", "right")


def layout_named(given: object) -> str:
    """Return the layout with this name. Storyboards may also call Debug "everything"."""
    name = known_name("layout", given, [*LAYOUTS, "everything"])
    return name if name in LAYOUTS else DEBUG


def tab_named(given: object, tabs: list[str]) -> str:
    """Return the tab with this name. Storyboards may also name "Update", which is part of Why."""
    name = known_name("tab", given, [*tabs, "Update"])
    return name if name in tabs else WHY


def overlay_named(given: object) -> str:
    """Return the overlay with this name. Storyboards may also call the routes "visits"."""
    return ROUTES if given == "visits" else known_name("overlay", given, OVERLAYS)


class Light(NamedTuple):
    """A light is a spotlight as it falls in one frame."""

    places: tuple[Point, ...]  # columns and rows. The first is ringed and labelled.
    label: str
    subject: object  # what the ring is on
    wording: str  # the label before its figures were filled in


@dataclass
class Camera:
    """A camera says which part of the map is on show."""

    zoom: float = 1.0
    center: Point = (0.5, 0.5)  # as fractions of the map's width and height
    follows: bool = False  # It keeps the chosen agent in the middle.
    before: "Camera | None" = None  # While it eases, this is where it comes from.
    share: float = 1.0  # of the time that the easing takes

    # Only a scene sets these.
    subject: object = None  # what it follows
    light: Light | None = None
    curve: float = 0.0  # 1 if the stage has the learning curve beside the boards

    @property
    def eased(self) -> float:
        """Return how much of its move the camera has made. It starts and stops gently."""
        return self.share * self.share * (3 - 2 * self.share) if self.before else 1.0

    @property
    def curve_share(self) -> float:
        before = self.before.curve_share if self.before else self.curve
        return before + (self.curve - before) * self.eased

    def begin_move(self) -> None:
        """Ease from the present picture to whatever is set next."""
        self.before, self.share = replace(self), 0.0

    def pass_time(self, seconds: float) -> None:
        self.share = min(self.share + seconds / EASE_SECONDS, 1.0)
        if self.share == 1:
            self.before = None


@dataclass
class TimelineView:
    """This holds the timeline's zoom, and the range of steps that is marked for export."""

    zoomed: tuple[int, int] | None = None  # the steps on show, or None for all of them
    zoomed_at: int = 0  # The zoom stays put until the run leaves this step.
    range_start: int | None = None
    range_end: int | None = None

    def marked_range(self, timeline: Timeline) -> tuple[int, int] | None:
        """Return the first and last steps to export. An end that is not marked is the present."""
        marks = self.range_start, self.range_end
        if marks == (None, None):
            return None
        first, last = sorted(
            timeline.step if mark is None else min(mark, timeline.end) for mark in marks
        )
        return first, last

    def clear_range(self) -> None:
        self.range_start = self.range_end = None

    def visible_steps(self, timeline: Timeline, end: int) -> tuple[int, int]:
        """Return the steps on show, up to `end`. A zoomed timeline pages along with the run."""
        first, last = self.zoomed or (timeline.start, end)
        span = min(last - first, end - timeline.start)
        if span and not first <= timeline.step <= last and self.zoomed_at != timeline.step:
            first += (timeline.step - first) // span * span
        first = max(timeline.start, min(first, end - span))
        return first, first + span

    def zoom(self, timeline: Timeline, end: int, notches: float, anchor: int) -> None:
        """Zoom in or out, keeping the step `anchor` in its place."""
        first, last = self.visible_steps(timeline, end)
        span = max(round((last - first) / 2 ** min(max(notches, -8), 8)), _FEWEST_VISIBLE_STEPS)
        first = anchor - round((anchor - first) / max(last - first, 1) * span)
        self.zoomed_at = timeline.step
        self.zoomed = None if span >= end - timeline.start else (first, first + span)


class Focus(NamedTuple):
    """A focus is the part of the view that a board needs: which agent, and which overlay."""

    agent: int = 0
    outlined: bool = False  # The agent is singled out on the board.
    overlay: str = OFF
    table: int | None = None
    episodes: int | tuple[int, int] = RECENT_EPISODES


@dataclass
class View:
    # The window as a whole
    theme: Theme = DEFAULT_THEME
    layout: str = DEBUG
    text_scale: float = 1.0
    auto_train: bool = True  # A swap trains its learner as a time-lapse.

    # The chosen agent
    agent: int = 0
    edits_one_agent: bool = False  # Edits go to this agent, and not to all.
    steering: bool = False  # The arrow keys move this agent.
    last_steer: LogEntry | None = None  # One undo takes it back together with the next.
    table: int | None = None  # for the overlay and the inspector; None is the one that decides

    # The board and the timeline
    overlay: str = OFF
    camera: Camera = field(default_factory=Camera)
    touching: bool = False  # A click on the board puts a thing down or takes it away.
    thing: str = ""  # the thing that it puts down
    timeline: TimelineView = field(default_factory=TimelineView)

    # Watch
    brush: str = ""  # the strategy that the mouse paints on a crowd, if it does
    saw_pay_for_others: bool = False  # From then on the arrows show earnings, and not weights.

    # Debug
    page: str = STEP
    tab: str = WHY
    tracked: TrackedValue | None = None  # None follows the value that the agent last chose by.
    episodes: int | tuple[int, int] = RECENT_EPISODES  # how many of the latest, or which
    browsed_table: str = ""
    order: Order = "visits"  # of the browsed table's states
    scroll: Scroll = field(default_factory=Scroll)
    shows_world_settings: bool = False  # in place of the learner's
    action_page: int = 0  # in the inspector, if the actions do not all fit

    # Pictures and clips
    framing: str = WINDOW
    caption: str | None = None  # It takes the place of the controls and the guide line.
    title_card: str = ""
    scripted: tuple[Camera, ...] = ()  # A scene has a camera for each board, `camera` among them.
    event_agent: int | None = None  # to whom the event happened at which a scene last began

    @property
    def is_presentation(self) -> bool:
        """Say whether the layout is one of those that have large type and many seeds."""
        return self.layout in (WATCH, COMPARE, STAGE)

    def camera_of(self, board: int) -> Camera:
        return self.scripted[min(board, len(self.scripted) - 1)] if self.scripted else self.camera

    def take_camera(self, board: int) -> None:
        """Give the person the camera where a scene has left it. Its light fades."""
        left, self.scripted = self.camera_of(board), ()
        self.camera = Camera(left.zoom, left.center, before=left, share=0.0)

    @property
    def is_touching(self) -> bool:
        """Say whether Touch is on, in a layout that has its tools."""
        return self.touching and self.layout in (WATCH, DEBUG)

    def is_painting(self, simulation: Simulation) -> bool:
        usable = self.layout == WATCH and simulation.scenario.is_crowd and not self.touching
        return bool(self.brush) and usable

    @property
    def has_curve_panel(self) -> bool:
        """Say whether Debug has room for the curve. Larger text takes that room."""
        return self.text_scale <= 1.1

    def has_strategy_panel(self, run: Comparison) -> bool:
        """Say whether Debug has room for the strategy pad. A second board takes that room too."""
        return self.has_curve_panel and not run.forked

    def tabs(self, run: Comparison) -> list[str]:
        """Return the inspector's tabs. A panel that has no room of its own becomes a tab."""
        panels = {STRATEGY: self.has_strategy_panel(run), LEARNING: self.has_curve_panel}
        return [tab for tab in TABS if not panels.get(tab)]

    def targets(self, simulation: Simulation) -> Agents:
        """Return the agents that an edit applies to."""
        return (self.agent,) if self.edits_one_agent else tuple(range(len(simulation.agents)))

    def learners_in_use(self, simulation: Simulation) -> list[str]:
        """Return the learners of the agents that an edit applies to."""
        one = self.edits_one_agent
        return [simulation.learner(self.agent).name] if one else list(simulation.state.users())

    def focus(self, simulation: Simulation) -> Focus:
        """Return the focus for one board, which may have fewer agents than the current board."""
        outlined = self.layout == DEBUG or self.overlay != OFF or self.edits_one_agent
        outlined |= self.camera.follows
        agent = min(self.agent, len(simulation.agents) - 1)
        return Focus(agent, outlined, self.overlay, self.table, self.episodes)

    def timeline_end(self, run: Comparison) -> int:
        """Return the last step on the timeline. In Debug, a branch may reach beyond the run."""
        branches = () if self.is_presentation else run.branches
        return max(each.end for each in (run.timeline.branch, *branches))

    def copy(self) -> "View":
        """Return a view of the same things that can change apart from this one. Nobody steers."""
        camera, timeline, scroll = copy(self.camera), copy(self.timeline), copy(self.scroll)
        return replace(self, steering=False, camera=camera, timeline=timeline, scroll=scroll)

    def take_window_settings(self, other: "View") -> None:
        """Copy everything that belongs to the window, and not to one run."""
        self.take_look(other)
        self.layout, self.auto_train = other.layout, other.auto_train

    def take_look(self, other: "View") -> None:
        self.theme, self.text_scale = other.theme, other.text_scale

    def show_list(self, name: str, value: object) -> None:
        """Set the field that chooses a list or its order, and scroll back to the top."""
        setattr(self, name, value)
        self.scroll.first_row = 0

    def show_values(self, table: int | None) -> None:
        self.overlay, self.table = VALUES, table

    def scale_text(self, notches: int) -> None:
        """Make the text larger or smaller. With no notches, return to the usual size."""
        place = bisect_left(TEXT_SCALES, self.text_scale) + notches
        self.text_scale = TEXT_SCALES[min(max(place, 0), len(TEXT_SCALES) - 1)] if notches else 1.0


def board_name(number: int, count: int) -> str:
    """Name a board by its side if there are two, and by its number if there are more."""
    return SIDES[number] if count == 2 else f"#{number + 1}"


def short_names(run: Comparison) -> list[str]:
    return [board_name(number, len(run.boards)) for number in range(len(run.boards))]


def describe_board(number: int, count: int) -> str:
    name = board_name(number, count)
    return f"the {name} side" if count == 2 else f"board {name}"
