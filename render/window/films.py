"""The window keeps a film's draft for each run, and saves it whenever it has been edited."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from weakref import WeakKeyDictionary

from render.session.session import Session
from render.video.draft import Draft
from render.video.film import LEAST_TRAINING, film_of
from render.video.scenes import Scene
from render.video.storyboard import load_storyboard, save_storyboard
from render.window.studio import Studio
from sim.history.comparison import Comparison
from sim.history.timeline import Job
from sim.storage.run_file import save_run
from sim.support.errors import UserError
from sim.support.files import RUN_SUFFIX


def _version(run: Comparison, theme: str) -> tuple[object, int]:
    """Return what a film of the run depends on, and the episodes that the run has."""
    marks = [(board.log, board.bookmarks) for board in run.boards], theme
    return marks, min(board.furthest.episodes for board in run.boards)


def _is_outdated(draft: Draft, session: Session) -> bool:
    """Say whether the run has changed. Playing on a little does not undo someone's editing."""
    marks, episodes = _version(session.run, session.view.theme.name)
    then, earlier = draft.version or (None, 0)
    return marks != then or abs(episodes - earlier) >= LEAST_TRAINING


class Films:
    def __init__(self, studio: Studio) -> None:
        self._studio = studio
        self._drafts: WeakKeyDictionary[Session, Draft] = WeakKeyDictionary()
        self._saved: WeakKeyDictionary[Draft, tuple[Path | None, tuple[Scene, ...]]] = (
            WeakKeyDictionary()
        )

    def with_draft(
        self, session: Session, then: Callable[[Draft], object], *, afresh: bool = False
    ) -> None:
        """Hand over the run's edited draft while it fits the run, or else a new one."""
        draft = self._drafts.get(session) or self._reopened(session)
        is_theirs = draft and (draft.edited or draft in self._saved)
        if draft and is_theirs and not afresh and not _is_outdated(draft, session):
            then(draft)
            return
        if draft and draft in self._saved:
            path = self._studio.folder / session.run.film
            session.say(f"This film is new. The scenes that you edited are in {path}")

        def job() -> Job[None]:
            version = _version(session.run, session.view.theme.name)
            storyboard = yield from film_of(session.run, session.view.theme.name)
            self._drafts[session] = Draft(storyboard, version)
            then(self._drafts[session])

        session.jump("Planning", job())

    def _reopened(self, session: Session) -> Draft | None:
        """Return the film that was saved for the run in another window, if it is at hand."""
        if not (name := Path(session.run.film).name):
            return None
        try:
            storyboard = load_storyboard(
                self._studio.folder / name, session.simulation.scenario.loaded
            )
        except UserError:
            return None
        theirs, ours = (each.timeline.origin for each in (storyboard.start.comparison, session.run))
        if theirs.playhead.simulation.digest() != ours.playhead.simulation.digest():
            return None  # another run's, with the same name
        draft = Draft(storyboard, _version(storyboard.start.comparison, storyboard.theme))
        # It may have been edited by hand, so further edits go to a new file.
        self._drafts[session], self._saved[draft] = draft, (None, storyboard.scenes)
        return draft

    def save_if_edited(self, draft: Draft, session: Session) -> None:
        if draft.kept != self._saved.get(draft, (None, draft.storyboard.scenes))[1]:
            self.save(draft, session)

    def save(self, draft: Draft, session: Session) -> None:
        """Write the storyboard, each time to the same new file, with its run beside it."""
        studio = self._studio
        path = self._saved.get(draft, (None,))[0] or studio.new_path(session, ".toml")
        if draft.version:
            session.run.film = draft.storyboard.start.comparison.film = path.name
        if not draft.storyboard.source:
            run = studio.new_path(session, RUN_SUFFIX)
            studio.save_later(
                run, lambda path: save_run(draft.storyboard.start.comparison.copy(), path)
            )
            draft.storyboard = replace(draft.storyboard, source={"scenario": run})
        storyboard = draft.result()
        studio.save_later(path, lambda path: save_storyboard(storyboard, path))
        self._saved[draft] = path, draft.kept
