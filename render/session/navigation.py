"""These commands move through a run's history."""

from render.session import view as views
from render.session.notice import Notice
from render.session.session import Session
from render.session.study import Study
from sim.history.branches import Branch
from sim.history.breakpoints import to_watches
from sim.history.timeline import Job
from sim.inspection.provenance import finding_last_write
from sim.running.simulation import FOREVER
from sim.support.errors import UserError


def seek(session: Session, step: int) -> None:
    session.jump("Seeking", session.run.seeking(step))


def step_back(session: Session) -> None:
    if session.player.outcomes:
        session.player.step_back_in_outcome()
    else:
        seek(session, session.timeline.step - 1)


def next_episode(session: Session) -> None:
    seek_episode(session, session.simulation.episodes + 1)


def previous_episode(session: Session) -> None:
    seek_episode(session, session.simulation.episode - 1)


def seek_episode(session: Session, episode: int) -> None:
    """Go to an episode's last state, where its result is."""
    session.jump("Seeking", session.run.seeking(FOREVER if episode > 0 else 0, max(episode, 1)))


def undo(session: Session, *, redo: bool = False) -> None:
    session.jump("Undoing", _leaving_branch(session, session.run.undoing(redo=redo)))


def switch_branch(session: Session, branch: Branch, step: int) -> None:
    session.jump("Switching", _leaving_branch(session, session.run.switching(branch, step)))


def delete_branch(session: Session, branch: Branch) -> None:
    session.drop_job()
    session.run.delete(branch)
    session.offer_undo("The branch is deleted. Undo brings it back.")


def search(session: Session, *, forward: bool) -> None:
    """Go to the next step, or the last, at which a breakpoint holds."""
    if not session.player.breakpoints:
        raise UserError("There is no breakpoint to search for. Press B and pick one.")
    session.jump("Searching", _searching_forward(session) if forward else _searching_back(session))


def check_is_the_run(session: Session) -> None:
    if session.player.outcomes:
        raise UserError("This is a copy of the run. Press Esc to go back to the run itself.")


def jump_to_write(session: Session, study: Study) -> None:
    """Go to the last update of a value before it was clicked, and show its sums."""
    session.jump("Seeking", _seeking_write(session, study))


def toggle_bookmark(session: Session) -> None:
    timeline, step = session.timeline, session.timeline.step
    caption = timeline.bookmarks.get(step)
    timeline.toggle_bookmark()
    if caption:
        session.offer_undo("The bookmark is cleared. Undo brings back its caption.")
    elif caption is None:
        words = f"Step {step:,} has a bookmark, for the run's film."
        session.notice = Notice(
            words, command="caption-last", holds=lambda: timeline.bookmarks.get(step) == ""
        )


def bookmark_before(session: Session, step: int) -> int:
    """Return the last bookmark before a step, or else the last of all."""
    marks = sorted(session.timeline.bookmarks)
    if not marks:
        raise UserError("There is no bookmark yet. Press K to set one.")
    return max((mark for mark in marks if mark < step), default=marks[-1])


def cycle_bookmarks(session: Session) -> None:
    seek(session, bookmark_before(session, session.timeline.step))


def _leaving_branch(session: Session, job: Job[None]) -> Job[None]:
    left = session.timeline.branch
    yield from job
    session.drop_bands()
    session.last_steer = None

    def is_kept() -> bool:
        return any(each.log is left.log for each in session.run.branches)

    if is_kept():
        words = "The future that you left is kept as a branch."
        session.notice = Notice(words, command="branches", holds=is_kept)


def _searching_back(session: Session) -> Job[None]:
    if (yield from session.run.searching_back(to_watches(session.player.breakpoints))):
        session.player.note_stop()
    else:
        session.say(f"No breakpoint held before step {session.timeline.step:,}.")


def _searching_forward(session: Session) -> Job[None]:
    yield from session.run.searching_forward(to_watches(session.player.breakpoints))
    session.player.note_stop()


def _seeking_write(session: Session, study: Study) -> Job[None]:
    state = study.states[0]
    step = yield from finding_last_write(session.timeline, state, study.place, study.step)
    if step is None:
        session.say("Nothing had written that value yet: it is the starting one.")
    elif step < session.timeline.start:
        session.say(f"That value was written at step {step:,}, before this run's history starts.")
    else:
        left = session.timeline.step
        yield from session.run.seeking(step)
        session.timeline.bookmarks = {left: "", **session.timeline.bookmarks}
        session.view.page, session.view.tab = views.STEP, views.UPDATE
        session.view.table = dict(state.readers(session.simulation)).get(study.agent)
        session.notice = Notice(
            "This update wrote it. The step that you left has a bookmark.",
            holds=lambda: session.timeline.step == step,
        )
