"""This page shows what an agent does over many episodes, and the board shows where it goes."""

from functools import partial

from render.board.findings import Findings
from render.commands import command_button
from render.drawing import widgets
from render.drawing.box import Box
from render.drawing.canvas import RIGHT, Canvas
from render.drawing.text import BODY, FIGURES, SMALL
from render.drawing.theme import Color, mix
from render.drawing.widgets import Button
from render.panels.lanes import draw_event
from render.panels.questions import parts
from render.session import navigation, questions
from render.session.session import Session
from sim.engine.layout import MOVED, agent_label
from sim.inspection import remarks
from sim.inspection.episodes import KINDS, EventCounts
from sim.inspection.wording import episode_range, figure
from sim.worlds.declarations import Event
from sim.worlds.maps import Position

_ROW, _TALLEST_ROW = 22, 34
_COLUMN = 84


def routes_on_the_board(session: Session, marked: Position | None = None) -> Findings:
    who, found = agent_label(session.view.agent), questions.routes(session, session.run.current)
    when = episode_range(*found.result[0].episodes) if found.result else ""
    return Findings(
        f"Where {who} really went",
        f"Wider is more often, in {when}" if when else found.problem,
        routes=found.result or (),
        marked=marked,
    )


def draw_habits(canvas: Canvas, box: Box, session: Session) -> Findings:
    agent, body = session.view.agent, widgets.panel(canvas, box)
    row, body = body.cut_top(parts.BUTTONS, 8)
    answer = questions.event_counts(session)
    span = answer.result.episodes if answer.result else questions.chosen_episodes(session)
    when = episode_range(*span)
    parts.draw_title(
        canvas, parts.draw_range(canvas, row, session), agent, f"Its habits in {when}", "Its habits"
    )
    row, body = body.cut_bottom(parts.BUTTONS, 6)
    _draw_footer(canvas, row, session)
    findings = routes_on_the_board(session)
    counts = parts.awaited(canvas, body, session, answer)
    if not counts:
        return findings
    endings, whole = questions.endings(session).result, questions.lifetime(session)
    remark = remarks.on_endings(counts.agent, endings or []) or remarks.Remark("")
    if not remark.headline and whole.result and whole.result.remark:
        remark = whole.result.remark
    costs = remarks.on_costs(session.simulation, agent) if endings else ""
    rewards = remarks.on_rewards(session.simulation.world, counts)
    detail = " ".join(filter(None, [remark.detail, costs, rewards]))
    if remark.headline or detail:
        body = parts.draw_finding(canvas, body, remark.headline, detail).cut_top(8)[1]
    if not whole.result and (whole.job or whole.cancelled):
        row, body = body.cut_bottom(parts.BUTTONS, 4)
        parts.awaited(canvas, row, session, whole)
    _draw_events(canvas, body, session, counts, whole.result.counts if whole.result else None)
    return findings._replace(marked=remark.cell)


def _draw_footer(canvas: Canvas, row: Box, session: Session) -> None:
    row = widgets.button_row(canvas, row, [command_button("worst-choice")], from_right=True)
    words = "Play a recent episode:" if row.width > 400 else "Play:"
    row = row.cut_left(canvas.text(words, row, BODY, canvas.theme.muted).width, 8)[1]
    widgets.button_row(canvas, row, [command_button(f"{kind}-episode") for kind in KINDS], gap=4)


def _draw_events(
    canvas: Canvas, box: Box, session: Session, counts: EventCounts, whole: EventCounts | None
) -> None:
    theme, world = canvas.theme, session.simulation.world
    events = [
        each
        for bit, each in world.event_bits().items()
        if bit != MOVED and (each in world.events or counts.counts[each.name])
    ]
    events.sort(key=lambda each: (each not in world.events, each.failure))
    head, box = box.cut_top(20)
    titles = ("an episode", "step's pay", "in the run")
    _draw_figures(canvas, head, [(each, theme.muted) for each in titles], head=True)
    canvas.text("how often it", head, SMALL, theme.muted)
    episodes = counts.episodes[1] - counts.episodes[0] + 1
    # Exploring and failing can be so common that they would dwarf the world's own events.
    barred = [each for each in events if each in world.events and not each.failure]
    most = max([1, *(counts.counts[each.name] for each in barred)])
    height = min(max(box.height // max(len(events), 1), _ROW), _TALLEST_ROW)
    for event, row in parts.scrolled(canvas, box, session, events, height):
        count = counts.counts[event.name]
        ever = whole.counts[event.name] if whole else None
        _offer_last(canvas, row, session, event, counts if count or not whole else whole)
        missing = theme.muted if event.failure else theme.mark
        cells = [
            (f"{count / episodes:,.2f}", theme.text) if count else ("never", missing),
            (
                f"{counts.rewards[event.name] / count:z,.2f}".replace("-", "−") if count else "",
                theme.text,
            ),
            ("never", missing) if ever == 0 else (f"{ever:,}" if ever else "", theme.muted),
        ]
        icon, label = _draw_figures(canvas, row, cells).cut_left(20, 8)
        draw_event(canvas, icon.center, 16, world, event, counts.payees[event.name])
        if label.width > 300 and event in barred:
            bar, label = label.cut_right(label.width - 220)
            color = mix(theme.panel, theme.agents[session.view.agent], 0.6)
            widgets.meter(
                canvas, Box.around(bar.center, bar.width, 6), count / most, color, theme.panel
            )
        canvas.text(event.words, label)


def _offer_last(
    canvas: Canvas, row: Box, session: Session, event: Event, counts: EventCounts
) -> None:
    if step := counts.last_steps[event.name]:
        hint = (
            f"It {event.words} in {figure(counts.counts[event.name])} steps of "
            f"{episode_range(*counts.episodes)}. Click to go to the last."
        )
        go = partial(navigation.seek, session, step)
        widgets.list_row(canvas, row.inset(-4, 0), Button("", hint=hint, action=go))


def _draw_figures(
    canvas: Canvas, row: Box, cells: list[tuple[str, Color]], *, head: bool = False
) -> Box:
    width = _COLUMN if row.width >= parts.ROOMY else _COLUMN * 0.8
    for words, color in reversed(cells):
        cell, row = row.cut_right(width)
        canvas.text(words, cell, SMALL if head else FIGURES, color, RIGHT)
    return row
