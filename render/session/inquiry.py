"""These commands turn to a question, or take the run to what an answer has found."""

import re
from functools import partial

from render.session import navigation, questions
from render.session import view as views
from render.session.notice import Notice
from render.session.prompt import Prompt
from render.session.session import Session, Suspects
from render.session.study import Study
from sim.history.replay import latest_episodes
from sim.history.timeline import Job
from sim.inspection.episodes import Kind, finding_episode
from sim.inspection.misjudgements import SEARCHED_EPISODES, finding_misjudgements
from sim.inspection.wording import figure
from sim.support.errors import UserError, quoted


def show_page(session: Session, page: str) -> None:
    """Turn to one of Debug's pages. Those about one step stop the run on it."""
    view = session.view
    view.layout, view.page, view.study, view.first_row = views.DEBUG, page, None, 0
    session.answers.resume()
    if page != views.STEP:
        session.player.settle()
    if page in (views.RIGHT, views.LIFE, views.TABLES):
        session.halt()


def show_life(session: Session, study: Study) -> None:
    navigation.check_is_the_run(session)
    show_page(session, views.LIFE)
    session.view.study = study


def show_settings(session: Session) -> None:
    show_page(session, views.STEP)
    session.view.tab = views.SETTINGS


def ask_for_episodes(session: Session) -> None:
    first, last = questions.chosen_episodes(session)
    session.prompt = Prompt(
        "Episodes to look at",
        f"{first} to {last}",
        "The first and the last, or just one.",
        partial(_choose_episodes, session),
    )


def _choose_episodes(session: Session, typed: str) -> None:
    most = session.timeline.furthest.episode
    found = re.fullmatch(
        r"\s*([0-9]+)(?:(?:\s*(?:to|-|–)\s*|\s+)([0-9]+))?\s*", typed.replace(",", "")
    )
    if not found or not 1 <= int(found[1]) <= int(found[2] or found[1]) <= most:
        raise UserError(
            f"Give episodes from 1 to {most:,}, as in “1 to {most}”, not {quoted(typed)}."
        )
    session.view.episodes = int(found[1]), int(found[2] or found[1])


def play_episode(session: Session, kind: Kind) -> None:
    session.jump("Seeking", _playing_episode(session, kind))


def _playing_episode(session: Session, kind: Kind) -> Job[None]:
    episode = yield from finding_episode(session.timeline, kind)
    yield from session.run.seeking(episode.first_step)
    session.controlled = None
    session.player.play_to(episode.last_step)
    log, end = session.timeline.log, session.timeline.end
    session.notice = Notice(
        str(episode), holds=lambda: session.timeline.log is log and session.timeline.end == end
    )


def find_worst_choice(session: Session, agents: list[int] | None = None) -> None:
    """Go to the latest episodes' choice in which belief and fact differ most."""
    session.jump("Searching", _finding_worst(session, agents or [session.view.agent]))


def _finding_worst(session: Session, agents: list[int]) -> Job[None]:
    timeline = session.timeline
    if timeline.step <= timeline.start:
        raise UserError("No choice has been made yet. Play or train first.")
    span = latest_episodes(timeline.simulation, SEARCHED_EPISODES)
    found = yield from finding_misjudgements(timeline, agents, span)
    if not found:
        raise UserError("It has had no choice to make in these episodes.")
    yield from _going_to_suspect(session, Suspects(timeline.log, span, found), 0)


def go_to_suspect(session: Session, suspects: Suspects, rank: int) -> None:
    session.jump("Seeking", _going_to_suspect(session, suspects, rank % len(suspects.found)))


def _going_to_suspect(session: Session, suspects: Suspects, rank: int) -> Job[None]:
    yield from session.run.seeking(suspects.found[rank].step)
    session.suspects, view = suspects, session.view
    session.pick(suspects.found[rank].agent)
    view.layout, view.page, view.study = views.DEBUG, views.RIGHT, None


def go_to_reward(session: Session, study: Study) -> None:
    """Follow a value back, and go to the update in which the reward behind it was paid."""
    session.jump("Following", _going_to_reward(session, study))


def _going_to_reward(session: Session, study: Study) -> Job[None]:
    chain = yield from questions.following(session.timeline, study)
    session.view.page, session.view.study = views.LIFE, study
    if not chain.links:
        session.say(chain.origin.value)
        return
    left, last = session.timeline.step, chain.links[-1]
    yield from session.run.seeking(last.step)
    session.timeline.bookmarks = {left: "", **session.timeline.bookmarks}
    session.notice = Notice(
        f"Here {last.agent} got {figure(last.update.reward)} for “{last.action}”. "
        f"{chain.origin.value} The step that you left has a bookmark.",
        holds=lambda: session.timeline.step == last.step,
    )
