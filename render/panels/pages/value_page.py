"""A page about one learned number has its title, the plot of its life, and where it is met."""

import math
from collections.abc import Callable
from functools import partial
from itertools import groupby
from typing import NamedTuple

import numpy as np

from render.board.annotations import Annotations
from render.charts.drawer import LABEL
from render.drawing import shapes, widgets
from render.drawing.box import Box, Point
from render.drawing.canvas import RIGHT, Canvas, Region
from render.drawing.text import KEY
from render.drawing.theme import Color, mix
from render.panels.pages.page import Page
from render.state.questions import Answer, Questions, episodes_on_this_map, within_this_map
from render.state.tracked_value import WEIGHTS, TrackedValue
from sim.charts.axis import compact
from sim.engine.curves import Floats
from sim.engine.layout import agent_label
from sim.inspection.present.explanation import weight_words
from sim.inspection.questions.aliasing import Aliasing, cell_name, finding_aliasing, usual_episodes
from sim.inspection.questions.value_history import (
    NO_BEST,
    LeadChange,
    Subject,
    ValueHistory,
    recording_history,
)
from sim.inspection.wording import episode_range, figure
from sim.running.simulation import Simulation
from sim.support.errors import counted

LEAST_PLOT = 76
_NAMES_WIDTH = 100
_MOST_LINES = 6
_AVERAGED = 6  # readings are averaged into each point
_FEWEST_EPISODES = 50  # A shorter run is plotted by its steps.
_OUTLYING = 3  # This percentage of a line may lie above the plot, and as much below it.


class ValuePage(Page):
    tracked: TrackedValue
    subject: Subject
    history: Answer[ValueHistory]
    meetings: Answer[Aliasing] | None = None  # the cells where the agent meets the same state

    def ask_where_else(self, questions: Questions) -> None:
        timeline, tracked = self.timeline, self.tracked
        if not tracked.is_one_entry or self.simulation.world.setting("new_maps"):
            return
        # The episodes run up to the run's end, so following a value back keeps the same answer.
        ends_here = episodes_on_this_map(timeline)[1] == timeline.furthest_simulation.episode
        latest = timeline.furthest_simulation if ends_here else timeline.simulation
        span = within_this_map(timeline, usual_episodes(latest))
        topic = state, action, cell = tracked.states[0], tracked.place, tracked.cell
        question = partial(finding_aliasing, timeline, state, action, span, cell)
        self.meetings = questions.about_the_run("where", question, topic, span)

    def ask_history(self, questions: Questions) -> None:
        tracked = self.tracked
        topic = tracked.agent, tracked.states, tracked.field, self.subject.names
        question = partial(recording_history, self.timeline, self.subject)
        self.history = questions.about_the_run("life", question, topic, self.timeline.end)

    @property
    def name(self) -> str:
        return self.tracked.name(self.simulation, self.subject)

    @property
    def value(self) -> float:
        return self.tracked.value(self.simulation, self.subject)

    def draw_title(self, canvas: Canvas, row: Box) -> None:
        name, value, field = self.name, figure(self.value), self.tracked.field
        if field == WEIGHTS:
            agent = self.tracked.agent
            on = "weight on" if name == agent_label(agent) else weight_words(self.simulation, agent)
            name = f"{on} {name}"
            titles = f"How its {name} came to be {value}", f"Its {name}: {value}"
        elif field:
            name = name if name.startswith(field) else f"{field} of {name}"
            titles = f"How {name} came to be {value}", f"{name}: {value}"
        else:
            titles = f"How “{name}” came to be worth {value}", f"“{name}”: {value}"
        canvas.regions.append(Region(row, self.subject.title))
        self.draw_heading(canvas, row, self.tracked.agent, *titles)

    def draw_plot(self, canvas: Canvas, box: Box) -> None:
        def choose(name: str) -> None:
            self.view.tracked = self.tracked.rival(self.simulation, self.subject, name)

        def seek(time: int, by_episode: bool) -> None:
            self.debugger.show_life(self.tracked)  # or the page would turn to that step's value
            (self.navigator.seek_episode if by_episode else self.navigator.seek)(time)

        if history := self.result(canvas, box, self.history):
            now, color = self.simulation, self.color(canvas, self.view.agent)
            _draw_plot(
                canvas, box, history, self.name, color, self.subject.best_is, now, choose, seek
            )

    def describe_meetings(self, meetings: Aliasing) -> tuple[str, str]:
        """Return a headline and details on whether the state hides a difference that counts."""
        count, when = len(meetings.places), episode_range(*meetings.episodes)
        if meetings.contrast:
            world = self.simulation.world
            here, there = (cell_name(world, each.cell) for each in meetings.contrast)
            low, high = (figure(each.target or 0.0) for each in meetings.contrast)
            return (
                f"It confuses two cells. To its table “{meetings.table}”, "
                f"{here} looks like {there}.",
                f"So it mixes up what this action is worth in each: {low} and {high}. "
                f"{meetings.source}",
            )
        if count < 2:
            return "", f"It met this state in {'one cell only' if count else 'no cell'}, in {when}."
        return "", f"It met this state in {count:,} cells, with no clear gap in worth between them."

    def meetings_on_the_board(self) -> Annotations | None:
        if not (self.meetings and self.meetings.result):
            return None
        return Annotations(
            f"Where {agent_label(self.tracked.agent)} meets this same state",
            f"Brighter is more often, in {episode_range(*self.meetings.result.episodes)}",
            origin=self.tracked.cell,
            meetings=self.meetings.result,
        )


class _Life(NamedTuple):
    history: ValueHistory
    plot: Box

    @property
    def by_episode(self) -> bool:
        return bool(self.history.episodes[-1] - self.history.episodes[0] >= _FEWEST_EPISODES)

    @property
    def times(self) -> Floats:
        return np.asarray(self.history.episodes if self.by_episode else self.history.steps, float)

    def x(self, moment: LeadChange) -> float:
        clock = self.history.episodes if self.by_episode else self.history.steps
        time = moment.episode if self.by_episode else moment.step
        share = float((time - clock[0]) / max(clock[-1] - clock[0], 1))
        return self.plot.x + share * self.plot.width

    def time_at(self, point: Point) -> int:
        times = self.times
        return round(float(times[0] + self.plot.fractions(point)[0] * (times[-1] - times[0])))

    def values_at(self, times: Floats) -> Floats:
        return self.history.values[np.searchsorted(self.times, times, side="right") - 1]

    def samples(self) -> Floats:
        """Return the means over narrow stretches of the plot, and then the last values."""
        count, values = max(int(self.plot.width / 3), 2), self.history.values
        marks = np.linspace(self.times[0], self.times[-1], count * _AVERAGED)
        finite = np.nan_to_num(np.vstack([self.values_at(marks), values[-1]]), posinf=0, neginf=0)
        return np.vstack([finite[:-1].reshape(count, _AVERAGED, -1).mean(axis=1), finite[-1]])


def _draw_plot(
    canvas: Canvas,
    box: Box,
    history: ValueHistory,
    tracked: str,
    color: Color,
    best_is: int,
    now: Simulation,
    choose: Callable[[str], None],
    seek: Callable[[int, bool], None],
) -> None:
    """Plot a value beside its rivals, over a band that shows which was best.

    The line named `tracked` has `color`, and a click on a name calls `choose`.
    A click on the plot calls `seek` with a time, and with whether that time is an episode.
    """
    theme, banded = canvas.theme, best_is != NO_BEST
    left = 34 if np.abs(history.values).max() > 0.1 else 56  # Small numbers have more digits.
    height = box.height - (36 if banded else 24)
    plot = Box(box.x + left, box.y + 6, box.width - left - _NAMES_WIDTH, height)
    life, last = _Life(history, plot), history.values[-1]
    ranked = sorted(
        range(len(last)), key=lambda each: (history.names[each] != tracked, -last[each] * best_is)
    )[: min(_MOST_LINES, max(int(plot.height // 13), 2))]
    rivals = [mix(theme.panel, each, 0.75) for each in (*theme.boards, theme.muted)]
    colors = {line: rivals[place % len(rivals)] for place, line in enumerate(sorted(ranked[1:]))}
    colors[ranked[0]] = color
    samples = life.samples()
    ticks = _ticks(samples[:, ranked], max(int(plot.height // 34), 2))

    def y_of(values: Floats) -> Floats:
        shares = np.clip((values - ticks[0]) / (ticks[-1] - ticks[0]), 0, 1)
        return np.asarray(plot.bottom - shares * plot.height)

    def draw() -> None:
        canvas.rect(box, theme.panel)
        for y in y_of(np.array(ticks)).tolist():
            canvas.line([(plot.x, y), (plot.right, y)], theme.line)
        across = np.linspace(plot.x, plot.right, len(samples)).tolist()
        lines = [
            (list(zip(across, y_of(samples[:, line]).tolist(), strict=True)), color)
            for line, color in colors.items()
        ]
        canvas.curves(plot.inset(-2), lines[:-1], 1.1)
        canvas.curves(plot.inset(-2), lines[-1:], 2)
        if banded:
            band = Box(plot.x, plot.bottom + 6, plot.width, 6)
            _draw_band(canvas, band, samples * best_is, colors)

    # The id comes first, so that the arrays of two histories are never compared.
    canvas.layer("life", (id(history), history, tuple(colors.items())), box, draw)
    for tick, y in zip(ticks, y_of(np.array(ticks)).tolist(), strict=True):
        canvas.text(compact(tick), Box(box.x - 12, y, left + 6, 0), LABEL, theme.muted, RIGHT)
    axis = Box(plot.x, box.bottom - 14, plot.width, 14)
    unit = "episode" if life.by_episode else "step"
    canvas.text(f"{unit} {life.times[0]:,.0f}", axis, LABEL, theme.muted)
    canvas.text(f"{life.times[-1]:,.0f}", axis, LABEL, theme.muted, RIGHT)
    if banded:
        corner = Box(plot.right + 8, plot.bottom + 11, _NAMES_WIDTH, 0)
        canvas.text(counted(history.change_count, "lead change"), corner, LABEL, theme.muted)

    floor = -math.inf
    ends = sorted(zip(y_of(samples[-1, ranked]).tolist(), ranked, strict=True))
    for place, (y, line) in enumerate(ends):
        floor = min(max(y, floor + 13), plot.bottom - 4 - (len(ends) - 1 - place) * 13)
        slot, name = Box(plot.right + 8, floor - 6.5, _NAMES_WIDTH - 4, 13), history.names[line]
        at_the_end = now.step >= history.steps[-1]  # Earlier, the last value would mislead.
        words = f"{name}: {figure(last[line])}" if at_the_end else name
        canvas.text(words, slot, KEY, colors[line])
        hint = f"“{name}” ends at {last[line]:.8g}. Click to study it."
        widgets.hotspot(canvas, slot, hint, partial(choose, name))

    x = life.x(LeadChange(now.step, now.episode, ""))
    if plot.x <= x <= plot.right:
        canvas.line([(x, plot.y), (x, plot.bottom)], theme.text)
    _answer_the_mouse(canvas, life, ranked, seek)


def _ticks(samples: Floats, most: int) -> list[float]:
    """Return round ticks that take in the lines' ends, but not their rare extremes."""
    low, high = np.percentile(samples, [_OUTLYING, 100 - _OUTLYING], axis=0)
    low, high = float(min(*low, *samples[-1])), float(max(*high, *samples[-1]))
    if high - low <= 1e-9 * abs(high) or high - low < 1e-300:
        low, high = min(low, 0), max(high, 0) or (1 if low >= 0 else 0)
    power = 10.0 ** math.floor(math.log10((high - low) / most))
    step = next(power * each for each in (1, 2, 5, 10, 20) if power * each * most >= high - low)
    return [step * each for each in range(math.floor(low / step), math.ceil(high / step) + 1)]


def _draw_band(canvas: Canvas, band: Box, merits: Floats, colors: dict[int, Color]) -> None:
    """Draw a strip in the colour of whichever line leads at each time. A tie is grey."""
    alone = (merits == merits.max(axis=1, keepdims=True)).sum(axis=1) == 1
    for leader, run in groupby(np.where(alone, merits.argmax(axis=1), -1).tolist()):
        piece, band = band.cut_left(band.width * (length := len(list(run))) / len(merits))
        merits = merits[length:]
        canvas.rect(piece, colors.get(leader, canvas.theme.line))


def _answer_the_mouse(
    canvas: Canvas, life: _Life, lines: list[int], seek: Callable[[int, bool], None]
) -> None:
    history, plot = life
    band = Box(plot.x, plot.bottom + 1, plot.width, 15)

    def drag(point: Point, _: bool) -> None:
        seek(life.time_at(point), life.by_episode)

    hint = ""
    if canvas.pointer and canvas.hovering(plot):
        time, x = life.time_at(canvas.pointer), canvas.pointer[0]
        values = life.values_at(np.array([time]))[0]
        listed = ", ".join(f"{history.names[each]} {figure(values[each])}" for each in lines)
        hint = f"{'Episode' if life.by_episode else 'Step'} {time:,}: {listed}. Click to go there."
        canvas.dashes((x, plot.y), (x, plot.bottom), canvas.theme.muted)
    canvas.regions.append(Region(plot, hint, drag=drag))
    if not history.changes:
        return

    def nearest(point: Point) -> LeadChange:
        return min(reversed(history.changes), key=lambda each: abs(life.x(each) - point[0]))

    hint = "The band has the colour of the one that led"
    if canvas.pointer and canvas.hovering(band):
        change = nearest(canvas.pointer)
        canvas.shape(shapes.diamond, (life.x(change), band.center[1]), 14, canvas.theme.text)
        when = f"step {change.step:,}, episode {change.episode:,}"
        hint = f"“{change.best}” took the lead in {when}. Click to go there."
    canvas.regions.append(Region(band, hint, click=lambda point: seek(nearest(point).step, False)))
