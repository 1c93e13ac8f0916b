"""These commands change what is shown, and leave the run alone."""

from typing import Literal

from render.session import view as views
from render.session.session import Session

_FEWEST_VISIBLE_STEPS = 20


def cycle_target(session: Session) -> None:
    """Apply changes to all agents, then to each in turn."""
    count = len(session.simulation.agents)
    place = ((session.view.agent if session.view.only_that_agent else count) + 1) % (count + 1)
    session.view.only_that_agent = place < count
    if place < count:
        session.pick(place)


def cycle_overlay(session: Session) -> None:
    session.view.page = views.STEP  # the other pages draw on the board themselves
    tables = int(session.simulation.mind(session.view.agent).table_count)
    modes: list[tuple[str, int | None]] = [(name, None) for name in views.OVERLAYS]
    modes[2:2] = [(views.VALUES, table) for table in range(tables) if tables > 1]
    now = session.view.overlay, session.view.table
    place = modes.index(now if now in modes else (session.view.overlay, None)) + 1
    session.view.overlay, session.view.table = modes[place % len(modes)]


def cycle_tab(session: Session) -> None:
    if session.view.for_a_hall or session.view.page != views.STEP:
        session.view.layout, session.view.page = views.DEBUG, views.STEP
        return
    tabs = session.tabs
    place = tabs.index(session.view.tab) + 1 if session.view.tab in tabs else 1
    session.view.tab = tabs[place % len(tabs)]


def mark_range(session: Session, end: Literal["range_start", "range_end"]) -> None:
    setattr(session.view, end, session.timeline.step)


def visible_steps(session: Session) -> tuple[int, int]:
    """Return the stretch on the timeline. Zoomed in, it turns the page to follow the present."""
    timeline, end = session.timeline, _furthest_step(session)
    first, last = session.view.zoomed_steps or (timeline.start, end)
    span = min(last - first, end - timeline.start)
    if span and not first <= timeline.step <= last and session.view.zoomed_at != timeline.step:
        first += (timeline.step - first) // span * span
    first = max(timeline.start, min(first, end - span))
    return first, first + span


def zoom_timeline(session: Session, notches: float, anchor: int | None = None) -> None:
    """Zoom in or out about a step, which is the present unless given."""
    first, last = visible_steps(session)
    anchor = session.timeline.step if anchor is None else anchor
    span = max(round((last - first) / 2 ** min(max(notches, -8), 8)), _FEWEST_VISIBLE_STEPS)
    first = anchor - round((anchor - first) / max(last - first, 1) * span)
    whole = span >= _furthest_step(session) - session.timeline.start
    session.view.zoomed_at = session.timeline.step
    session.view.zoomed_steps = None if whole else (first, first + span)


def show_layout(session: Session, layout: str) -> None:
    session.view.layout = layout


def scale_text(session: Session, notches: int) -> None:
    """Make the text larger or smaller or, with no notches, its usual size."""
    scales, view = views.TEXT_SCALES, session.view
    place = min(max(sum(each < view.text_scale for each in scales) + notches, 0), len(scales) - 1)
    view.text_scale = scales[place] if notches else 1.0
    session.say(f"Text is at {view.text_scale:.0%} of its usual size.")


def _furthest_step(session: Session) -> int:
    branches = () if session.view.for_a_hall else session.run.branches
    return max(each.end for each in (session.timeline.branch, *branches))
