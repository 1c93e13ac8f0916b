"""Commands that change what is shown, and leave the run alone."""

from typing import Literal

from render.session import view as views
from render.session.background import Band
from render.session.session import Session
from sim.history.band import other_seeds
from sim.support.errors import UserError

_FEWEST_VISIBLE_STEPS = 20


def cycle_target(session: Session, direction: int = 1) -> None:
    """All agents, then each in turn."""
    count = len(session.simulation.agents)
    place = ((session.view.agent if session.view.only_that_agent else count) + direction) % (
        count + 1
    )
    session.view.only_that_agent = place < count
    if place < count:
        session.pick(place)


def cycle_overlay(session: Session, direction: int) -> None:
    tables = int(session.simulation.mind(session.view.agent).table_count)
    modes: list[tuple[str, int | None]] = [(name, None) for name in views.OVERLAYS]
    modes[2:2] = [(views.VALUES, table) for table in range(tables) if tables > 1]
    now = session.view.overlay, session.view.table
    place = modes.index(now if now in modes else (session.view.overlay, None)) + direction
    session.view.overlay, session.view.table = modes[place % len(modes)]


def cycle_tab(session: Session) -> None:
    place = views.TABS.index(session.view.tab) + 1
    session.view.tab = session.tabs[place if place < len(session.tabs) else 0]


def mark_range(session: Session, end: Literal["range_start", "range_end"]) -> None:
    setattr(session.view, end, session.timeline.step)


def visible_steps(session: Session) -> tuple[int, int]:
    """The stretch on the timeline. Zoomed in, it turns the page to keep up with the present."""
    timeline = session.timeline
    first, last = session.view.zoomed_steps or (timeline.start, timeline.end)
    span = min(last - first, timeline.end - timeline.start)
    if span and not first <= timeline.step <= last and session.view.zoomed_at != timeline.step:
        first += (timeline.step - first) // span * span
    first = max(timeline.start, min(first, timeline.end - span))
    return first, first + span


def zoom_timeline(session: Session, anchor: int, notches: float) -> None:
    first, last = visible_steps(session)
    span = max(round((last - first) / 2 ** min(max(notches, -8), 8)), _FEWEST_VISIBLE_STEPS)
    first = anchor - round((anchor - first) / max(last - first, 1) * span)
    whole = span >= session.timeline.end - session.timeline.start
    session.view.zoomed_at = session.timeline.step
    session.view.zoomed_steps = None if whole else (first, first + span)


def toggle_band(session: Session) -> None:
    if session.band:
        session.drop_band()
        return
    simulation = session.simulation
    if session.timeline.start:
        raise UserError("This run began on another map or rules, so no other seed can match it.")
    episodes = max(session.timeline.furthest.episodes, simulation.scenario.episodes)
    session.band = Band(
        other_seeds(simulation.scenario, simulation.seed, session.timeline.log, episodes)
    )
