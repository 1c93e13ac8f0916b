"""This page shows what an agent does over many episodes, and the board shows where it goes."""

from functools import partial
from typing import NamedTuple

from render.board.annotations import Annotations
from render.commands.table import command_button
from render.drawing import widgets
from render.drawing.box import Box
from render.drawing.canvas import RIGHT, Canvas, Region
from render.drawing.text import BODY, FIGURES, SMALL
from render.drawing.theme import Color, mix
from render.panels.debug.lanes import draw_event
from render.panels.pages import parts
from render.panels.pages.page import Page
from render.state.questions import Questions, chosen_episodes, episodes_on_this_map
from sim.engine.layout import MOVED
from sim.history.timeline import Timeline
from sim.inspection.questions import remarks
from sim.inspection.questions.events import EventCounts, counting_events
from sim.inspection.questions.habits import KINDS, following_routes
from sim.inspection.questions.standouts import Standouts, finding_standouts
from sim.inspection.replays.budget import affordable_steps
from sim.inspection.wording import episode_range, figure
from sim.support.slicing import Job, part_of
from sim.worlds.contract.declarations import Event

_ROW, _TALLEST_ROW = 22, 34
_COLUMN = 84
_LEAST_LIST = 90


class _Lifetime(NamedTuple):
    counts: EventCounts
    remark: remarks.Remark | None  # on a place that the agent has never entered


def _is_too_long(timeline: Timeline) -> bool:
    """Say whether the run is of a crowd, and too long to replay twice in a few seconds."""
    return 2 * (timeline.end - timeline.start) > affordable_steps(timeline.simulation)


def _counting_lifetime(timeline: Timeline, agent: int) -> Job[_Lifetime | None]:
    if _is_too_long(timeline):
        return None
    span, world = episodes_on_this_map(timeline), timeline.simulation.world
    counts = yield from part_of(counting_events(timeline, agent, span), 0, 2)
    routes = yield from part_of(following_routes(timeline, span, [agent]), 1, 2)
    return _Lifetime(counts, remarks.on_places(world, agent, routes[0]))


class HabitsPage(Page):
    pauses = False

    def ask(self, questions: Questions) -> None:
        timeline, agent = self.timeline, self.view.agent
        self._counts = questions.about_episodes("events", counting_events)
        self._routes = questions.routes(self.player.run.current)
        if self._counts.result:  # These only add to the counts.
            self._standouts = questions.about_episodes("standouts", finding_standouts)
            self._endings = questions.about_episodes("endings", remarks.finding_endings)
            question = partial(_counting_lifetime, timeline, agent)
            self._lifetime = questions.about_the_run("lifetime", question, agent, timeline.end)

    def draw(self, canvas: Canvas, box: Box) -> Annotations:
        agent, known = self.view.agent, self._counts.result
        span = known.episodes if known else chosen_episodes(self.timeline, self.view.episodes)
        row, body = widgets.panel(canvas, box).cut_top(parts.BUTTONS, 8)
        row = parts.draw_episode_choice(canvas, row, self.view, self.simulation)
        self.draw_heading(canvas, row, agent, f"Its habits in {episode_range(*span)}", "Its habits")
        row, body = body.cut_bottom(parts.BUTTONS, 6)
        _draw_footer(canvas, row)
        notes = parts.routes_on_the_board(agent, self._routes)
        if not (counts := self.result(canvas, body, self._counts)):
            return notes
        whole, (remark, detail) = self._lifetime, self._what_stands_out(counts)
        if remark.headline or detail:
            height = parts.finding_height(canvas, body.width, remark.headline, detail)
            if body.height - height < _LEAST_LIST:
                canvas.regions.append(Region(body._replace(height=_ROW), detail))
                detail = ""
            body = parts.draw_finding(canvas, body, remark.headline, detail).cut_top(8)[1]
        if not whole.result and (whole.job or whole.cancelled):
            row, body = body.cut_bottom(parts.BUTTONS, 4)
            self.result(canvas, row, whole)
        self._draw_events(canvas, body, counts, whole.result.counts if whole.result else None)
        return notes._replace(marked=remark.cell)

    def _what_stands_out(self, counts: EventCounts) -> tuple[remarks.Remark, str]:
        """Return the main finding, with any cell to mark, and the sentences that follow it."""
        found = self._standouts.result or Standouts([], [])
        endings, whole = self._endings.result or [], self._lifetime.result
        sentences, cell = found.faults[:2], None
        if ending := remarks.on_endings(counts.agent, endings):
            costs = remarks.on_costs(self.simulation, self.view.agent)
            sentences += [ending.headline, ending.detail, costs]
        elif whole and whole.remark:
            sentences += [whole.remark.headline, whole.remark.detail]
            cell = whole.remark.cell
        else:
            sentences += found.facts[: 1 if sentences else 2]
        sentences.append(remarks.on_rewards(self.simulation.world, counts))
        headline, *rest = [each for each in sentences if each] or [""]
        return remarks.Remark(headline, cell=cell), " ".join(rest)

    def _draw_events(
        self, canvas: Canvas, box: Box, counts: EventCounts, whole: EventCounts | None
    ) -> None:
        theme, world, agent = canvas.theme, self.simulation.world, self.view.agent
        color = mix(theme.panel, self.color(canvas, agent), 0.6)
        events = [
            each
            for bit, each in world.event_bits().items()
            if bit != MOVED and (each in world.events or counts.counts[each.name])
        ]
        events.sort(key=lambda each: (each not in world.events, each.failure))
        head, box = box.cut_top(20)
        left_out = _is_too_long(self.timeline)
        titles = ("an episode", "its reward", "in the run")[: 2 if left_out else 3]
        _draw_figures(canvas, head, [(each, theme.muted) for each in titles], head=True)
        canvas.text("how often it", head, SMALL, theme.muted)
        episodes = counts.episodes[1] - counts.episodes[0] + 1
        # Exploring and failing can be so common that they would dwarf the world's own events.
        barred = [each for each in events if each in world.events and not each.failure]
        most = max([1, *(counts.counts[each.name] for each in barred)])
        height = min(max(box.height // max(len(events), 1), _ROW), _TALLEST_ROW)
        for event, row in widgets.scrolled(canvas, box, self.view.scroll, events, height):
            count = counts.counts[event.name]
            ever = whole.counts[event.name] if whole else None
            self._offer_last(canvas, row, event, counts if count or not whole else whole)
            missing = theme.muted if event.failure else theme.mark
            pay = f"{counts.rewards[event.name] / count:z,.2f}".replace("-", "−") if count else ""
            cells = [
                (f"{count / episodes:,.2f}", theme.text) if count else ("never", missing),
                (pay, theme.text),
                ("never", missing) if ever == 0 else (f"{ever:,}" if ever else "", theme.muted),
            ]
            icon, label = _draw_figures(canvas, row, cells[: len(titles)]).cut_left(20, 8)
            draw_event(canvas, icon.center, 16, world, event, agent, counts.payees[event.name])
            if label.width > 300 and event in barred:
                bar, label = label.cut_right(label.width - 220)
                bar = Box.around(bar.center, bar.width, 6)
                canvas.rect(bar, theme.panel, 3)  # over the light of a hovered row
                canvas.rect(bar._replace(width=bar.width * (count / most)), color, 3)
            canvas.text(event.words, label)

    def _offer_last(self, canvas: Canvas, row: Box, event: Event, counts: EventCounts) -> None:
        if step := counts.last_steps[event.name]:
            hint = (
                f"It {event.words} in {figure(counts.counts[event.name])} steps of "
                f"{episode_range(*counts.episodes)}. Click to go to the last."
            )
            widgets.list_row(canvas, row.inset(-4, 0), hint, partial(self.navigator.seek, step))


def _draw_footer(canvas: Canvas, row: Box) -> None:
    if not canvas.has_controls:
        return
    words = "Play a recent episode:"
    row = row.cut_left(canvas.text(words, row, BODY, canvas.theme.muted).width, 8)[1]
    widgets.button_row(canvas, row, [command_button(f"{kind}-episode") for kind in KINDS], gap=4)


def _draw_figures(
    canvas: Canvas, row: Box, cells: list[tuple[str, Color]], *, head: bool = False
) -> Box:
    width = _COLUMN if row.width >= parts.ROOMY else _COLUMN * 0.8
    for words, color in reversed(cells):
        cell, row = row.cut_right(width)
        canvas.text(words, cell, SMALL if head else FIGURES, color, RIGHT)
    return row
