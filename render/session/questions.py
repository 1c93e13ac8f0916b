"""These functions put the panels' questions to the run, and keep each answer while it holds."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from render.session.answers import Answer
from render.session.session import Session
from render.session.study import Study
from sim.engine.tables import LARGE
from sim.history.replay import latest_episodes, part_of
from sim.history.timeline import Job, Result, Timeline
from sim.inspection import aliasing, browser, episodes, histories, provenance, remarks
from sim.inspection.endings import Ending, finding_endings
from sim.inspection.routes import Routes, following_routes
from sim.inspection.what_if import WhatIf, judging_last_choice
from sim.running.map_edit import ChangeMap

BROWSED_STATES = 200
_REFRESHES = 2  # in play, over the length of a range of episodes


class Lifetime(NamedTuple):
    counts: episodes.EventCounts
    remark: remarks.Remark | None


def at_rest(session: Session) -> bool:
    """Say whether the run stands still, so that a question about this step is worth asking."""
    player = session.player
    return not (player.playing or player.training or session.job)


def episodes_on_this_map(timeline: Timeline) -> tuple[int, int]:
    """Return the first and the last episode that a question about habits can reach."""
    first, last = timeline.origin.episodes + 1, timeline.furthest.episode
    for number, entry in enumerate(timeline.log):
        if isinstance(entry.edit, ChangeMap):
            if number >= timeline.playhead.applied:
                last = entry.episodes + 1
                break
            first = max(first, entry.episodes + 1)
    return min(first, last), last


def _reachable(timeline: Timeline, span: tuple[int, int]) -> tuple[int, int]:
    """Cut a range down to what can be reached. One that lies outside is refused when asked."""
    first, last = episodes_on_this_map(timeline)
    return span if span[1] < first or span[0] > last else (max(span[0], first), min(span[1], last))


def chosen_episodes(session: Session, timeline: Timeline | None = None) -> tuple[int, int]:
    given, timeline = session.view.episodes, timeline or session.timeline
    span = given if isinstance(given, tuple) else latest_episodes(timeline.simulation, given)
    return _reachable(timeline, span)


def _moment(session: Session, timeline: Timeline, span: tuple[int, int]) -> object:
    """Return what changes when the answer for some episodes does: in play, only now and then."""
    if not at_rest(session):
        return span[1] // (1 << ((span[1] - span[0]) // _REFRESHES).bit_length())
    return span, timeline.end if span[1] >= timeline.furthest.episode else None


def was_it_right(session: Session) -> Answer[WhatIf]:
    timeline, agent = session.timeline, session.view.agent
    question = partial(judging_last_choice, timeline, agent)
    return session.answers.ask(
        "right", timeline, question, agent, of_this_step=True, may_start=at_rest(session)
    )


def life(
    session: Session, study: Study, subject: histories.Subject
) -> Answer[histories.ValueHistory]:
    timeline = session.timeline
    topic = study.agent, study.states, study.kept, subject.names
    question = partial(histories.tracing, timeline, subject)
    return session.answers.ask(
        "life", timeline, question, topic, timeline.end, may_start=at_rest(session)
    )


def where_else(session: Session, study: Study) -> Answer[aliasing.Meetings]:
    timeline, state = session.timeline, study.states[0]
    # Up to the run's end, so that following a value back does not change the answer.
    ends_here = episodes_on_this_map(timeline)[1] == timeline.furthest.episode
    latest = timeline.furthest if ends_here else timeline.simulation
    span = _reachable(timeline, aliasing.usual_episodes(latest))
    question = partial(aliasing.meeting, timeline, state, study.place, span, study.cell)
    topic = state, study.place, study.cell
    return session.answers.ask("where", timeline, question, topic, span, may_start=at_rest(session))


def source(session: Session, study: Study) -> Answer[provenance.Chain]:
    timeline = session.timeline
    question = partial(following, timeline, study)
    return session.answers.ask("source", timeline, question, study, may_start=at_rest(session))


def following(timeline: Timeline, study: Study) -> Job[provenance.Chain]:
    combined = study.values[study.place] if len(study.states) > 1 else None
    step = min(study.step, timeline.end)
    return provenance.following_back(timeline, study.states[0], study.place, step, combined)


def routes(session: Session, board: int) -> Answer[list[Routes]]:
    timeline = session.run.boards[board]
    span = chosen_episodes(session, timeline)
    return session.answers.ask(
        f"routes {board}",
        timeline,
        partial(following_routes, timeline, span),
        session.view.episodes,
        _moment(session, timeline, span),
    )


def _of_chosen_episodes(
    session: Session, name: str, question: Callable[[Timeline, int, tuple[int, int]], Job[Result]]
) -> Answer[Result]:
    timeline, view, span = session.timeline, session.view, chosen_episodes(session)
    return session.answers.ask(
        name,
        timeline,
        partial(question, timeline, view.agent, span),
        (view.agent, view.episodes),
        _moment(session, timeline, span),
    )


def event_counts(session: Session) -> Answer[episodes.EventCounts]:
    return _of_chosen_episodes(session, "events", episodes.counting_events)


def decisions(session: Session) -> Answer[browser.Decisions]:
    return _of_chosen_episodes(session, "decisions", browser.counting_decisions)


def endings(session: Session) -> Answer[list[Ending]]:
    return _of_chosen_episodes(session, "endings", finding_endings)


def lifetime(session: Session) -> Answer[Lifetime]:
    timeline, agent = session.timeline, session.view.agent
    span, world = episodes_on_this_map(timeline), timeline.simulation.scenario.world

    def question() -> Job[Lifetime]:
        counts = yield from part_of(episodes.counting_events(timeline, agent, span), 0, 2)
        found = yield from part_of(following_routes(timeline, span), 1, 2)
        return Lifetime(counts, remarks.on_places(world, agent, found[agent]))

    return session.answers.ask(
        "lifetime", timeline, question, agent, timeline.end, may_start=at_rest(session)
    )


def states(session: Session, table: str) -> Answer[browser.Page]:
    timeline, view = session.timeline, session.view
    question = partial(
        browser.browsing, timeline.simulation, view.agent, table, view.order, BROWSED_STATES
    )
    topic = view.agent, table, view.order
    return session.answers.ask(
        "states", timeline, question, topic, of_this_step=True, may_start=at_rest(session)
    )


def lanes(session: Session) -> list[episodes.Lane] | None:
    """Return the episode's lanes, if they are at hand. Large tables are not copied for them."""
    timeline, simulation = session.timeline, session.simulation
    # The furthest state may be held without its tables.
    size = max(each.state.size for each in (simulation, timeline.furthest))
    part = timeline.step // (episodes.LANE_STEPS // 2)
    return session.answers.ask(
        "lanes",
        timeline,
        partial(episodes.listing_events, timeline),
        simulation.episode,
        (part, timeline.end if simulation.episode >= timeline.furthest.episode else None),
        may_start=at_rest(session) and size <= LARGE,
        quiet=True,
    ).result
